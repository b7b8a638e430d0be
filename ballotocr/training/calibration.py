"""Makes confidence mean something: probabilities and thresholds come from marks that the classifiers never learnt."""

from dataclasses import replace
from math import ceil
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from ballotocr.marks.model import Stage
from ballotocr.marks.tiles import NAMES
from ballotocr.methods.base import Classifier
from ballotocr.methods.perceptron import softmax
from ballotocr.training.corpus import MIX
from ballotocr.training.trial import Trial

ON_BALLOTS = {
    "tick": 0.26,
    "circle": 0.24,
    "cross": 0.26,
    "slash": 0.07,
    "backslash": 0.05,
    "dash": 0.06,
    "filled": 0.04,
    "other": 0.02,
}
"""The shares that probabilities assume. Odd marks are far rarer on ballots than in a corpus."""

WEIGHTS = np.array([ON_BALLOTS[name] / MIX[name] for name in NAMES])


class Budget(NamedTuple):
    """What one stage may let through on held-out marks, which are rougher than a count's: see `render`."""

    wrong: float  # share of all ticks, circles, crosses and bars
    odd_counted: float  # share of all odd marks
    least_threshold: float  # however few faults the held-out marks happen to show


STRUCTURE_BUDGET = Budget(wrong=1 / 10_000, odd_counted=0.003, least_threshold=0.998)
NMF_BUDGET = Budget(wrong=1 / 3_000, odd_counted=0.014, least_threshold=0.97)
ROUNDING = 1e-9  # keeps those that tied just below a threshold from rounding up to it when rescaled


def calibrate(name: str, classifier: Classifier, scores: np.ndarray, shapes: np.ndarray) -> Stage:
    """Fits the scale, biases and doubt under which the true shapes are likeliest.

    The fit spreads the doubt over all shapes. The stage gives it to `other`, so that it never adds to a vote.
    """
    centred = scores - scores.max(axis=1, keepdims=True).astype(float)
    unit = max(-float(np.median(np.sort(centred, axis=1)[:, -2])), 1e-9)  # the usual lead over the second best
    centred /= unit
    weights, truth = WEIGHTS[shapes] / WEIGHTS[shapes].sum(), np.eye(len(NAMES))[shapes]

    def loss_and_slope(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        scale, doubt = np.exp(parameters[:2])
        probabilities = softmax(scale * centred + parameters[2:])
        right = (probabilities * truth).sum(axis=1)
        likelihood = (1 - doubt) * right + doubt / len(NAMES)
        pull = weights / likelihood
        by_score = ((1 - doubt) * pull * right)[:, None] * (probabilities - truth)
        slope = [scale * (by_score * centred).sum(), doubt * pull @ (right - 1 / len(NAMES)), *by_score.sum(axis=0)]
        return -weights @ np.log(likelihood), np.array(slope)

    bounds = [(-3, 6), (np.log(1e-5), np.log(0.5)), *[(-10, 10)] * len(NAMES)]
    found = minimize(loss_and_slope, [1.5, -7, *np.zeros(len(NAMES))], jac=True, bounds=bounds).x
    return Stage(name, classifier, float(np.exp(found[0]) / unit), found[2:], float(np.exp(found[1])))


def threshold_of(trial: Trial, reaching: np.ndarray, budget: Budget) -> float:
    """The least threshold at which the faults among the marks `reaching` a stage stay within its budget."""
    allowed = ceil(budget.wrong * trial.is_mark.sum()), ceil(budget.odd_counted * trial.is_odd.sum())
    return max(trial[reaching].threshold_within(*allowed), budget.least_threshold)


def capped(stage: Stage, threshold: float, highest: float) -> tuple[Stage, float]:
    """The same decisions under a threshold of at most `highest`, by adding to the stage's doubt.

    Both stages share one threshold, and a weak NMF stage must not send the structural stage's marks to review.
    """
    if threshold <= highest:
        return stage, threshold
    return replace(stage, doubt=1 - (1 - stage.doubt) * highest / (threshold + ROUNDING)), highest
