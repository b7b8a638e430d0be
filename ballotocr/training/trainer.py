"""Trains a model: the structural stage, then the features and classifier for the marks that it leaves."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ballotocr.marks.gradients import histograms
from ballotocr.marks.model import Model, Stage
from ballotocr.methods import DEFAULT_CLASSIFIER, DEFAULT_METHOD, make_classifier, make_method
from ballotocr.methods.arrays import spread_subset
from ballotocr.methods.base import UNLABELLED, Classifier, Estimator, Transformer
from ballotocr.methods.loop import Progress, quietly
from ballotocr.training.calibration import NMF_BUDGET, STRUCTURE_BUDGET, calibrate, capped, threshold_of
from ballotocr.training.corpus import Corpus, draw_corpus
from ballotocr.training.samples import Part, Sample
from ballotocr.training.trial import Trial
from ballotocr.training.workers import workers

Steps = Callable[[str], Progress]
"""Starts a named step of the work, and returns what to tell of its progress."""

MOST_FOR_BASIS = 8_000  # marks; more do not change the basis, and the classifier still learns from all
MOST_HELD_OUT = 100_000  # calibration marks: enough to see one error in 10,000


def silently(step: str) -> Progress:
    return quietly


@dataclass(frozen=True)
class Recipe:
    method: str = DEFAULT_METHOD
    classifier: str = DEFAULT_CLASSIFIER
    rank: int = 96
    seed: int = 0


class Corpora(NamedTuple):
    train: Corpus
    calibration: Corpus
    test: Corpus


class Structure(NamedTuple):
    """A trained structural stage, which any number of pairings can share."""

    stage: Stage
    settles_at: float

    def leaves(self, corpus: Corpus) -> Trial:
        """Its reading of a corpus, in which `settled` is False for the marks that it passes on."""
        trial = Trial(corpus.shapes, self.stage.probabilities(corpus.measures), np.ones(len(corpus), bool))
        return replace(trial, settled=trial.confidence >= self.settles_at)


def draw_corpora(
    samples: Sequence[Sample], size: int, seed: int = 0, steps: Steps = silently, test: Corpus | None = None
) -> Corpora:
    """`size` training marks, and held-out ones that share no writer and no synthetic mark with them."""
    rngs = np.random.default_rng(seed).spawn(3)

    def corpus(part: Part, count: int, rng: np.random.Generator) -> Corpus:
        own = [sample for sample in samples if sample.part == part]
        return draw_corpus(own, count, rng, pool, steps(f"Drawing {part} marks"))

    held_out = min(size, MOST_HELD_OUT * 3)
    with workers() as pool:
        return Corpora(
            corpus("train", size, rngs[0]),
            corpus("calibration", held_out // 3, rngs[1]),
            test or corpus("test", held_out // 6, rngs[2]),
        )


def train(corpora: Corpora, recipe: Recipe, steps: Steps = silently, structure: Structure | None = None) -> Model:
    """Training marks may be UNLABELLED, for the semi-supervised methods and classifiers."""
    structure = structure or train_structure(corpora, recipe.seed, steps)
    method = make_method(recipe.method, rank=recipe.rank, seed=recipe.seed)
    classifier = make_classifier(recipe.classifier, seed=recipe.seed)
    for_basis = _share_of(corpora.train, method, MOST_FOR_BASIS)
    method.fit(for_basis.features(histograms), for_basis.shapes, steps(f"Fitting {recipe.method}"))
    lessons = _share_of(corpora.train, classifier)
    codes = encode(lessons, method, steps("Encoding marks"))
    classifier.fit(codes, lessons.shapes, steps(f"Fitting {recipe.classifier}"))
    return assemble(structure, recipe, method, classifier, corpora.calibration, steps)


def train_structure(corpora: Corpora, seed: int = 0, steps: Steps = silently) -> Structure:
    # A perceptron settles more marks than probability trees or a table do: see benchmarks/structure.py.
    classifier = make_classifier("perceptron", width=128, epochs=20, noise=0.04, decay=0.05, seed=seed)
    classifier.fit(corpora.train.measures, corpora.train.shapes, steps("Fitting the structural stage"))
    return calibrated_structure(classifier, corpora.calibration)


def calibrated_structure(classifier: Classifier, held_out: Corpus) -> Structure:
    stage = calibrate("perceptron", classifier, classifier.decision_function(held_out.measures), held_out.shapes)
    trial = Structure(stage, 0).leaves(held_out)
    return Structure(stage, min(threshold_of(trial, trial.settled, STRUCTURE_BUDGET), 1))


def assemble(
    structure: Structure, recipe: Recipe, method: Transformer, classifier: Classifier, held_out: Corpus, steps: Steps
) -> Model:
    """Calibrates the NMF stage on the held-out marks that reach it, and sets the review threshold."""
    trial = structure.leaves(held_out)
    unsure = held_out[~trial.settled]
    scores = unsure.features(
        lambda tiles: classifier.decision_function(method.transform(histograms(tiles))), steps("Calibrating")
    )
    nmf = calibrate(recipe.classifier, classifier, scores, unsure.shapes)
    trial.probabilities[~trial.settled] = nmf.calibrated(scores)
    nmf, threshold = capped(nmf, threshold_of(trial, ~trial.settled, NMF_BUDGET), structure.settles_at)
    return Model(structure.stage, structure.settles_at, recipe.method, method, nmf, threshold)


def encode(corpus: Corpus, method: Transformer, progress: Progress = quietly) -> np.ndarray:
    return corpus.features(lambda tiles: method.transform(histograms(tiles)), progress)


def _share_of(corpus: Corpus, learner: Estimator, most: int | None = None) -> Corpus:
    """The marks that an estimator would keep, chosen before their features are paid for."""
    limit = min(filter(None, (learner.max_samples, most, len(corpus))))
    usable = np.flatnonzero((corpus.shapes != UNLABELLED) | learner.uses_unlabelled)
    chosen = usable[spread_subset(corpus.shapes[usable], limit, np.random.default_rng(learner.seed))]
    return corpus if len(chosen) == len(corpus) else corpus[chosen]
