"""How strongly the handwriting on two sheets says that they are one paper.

Evidence is the natural logarithm of a likelihood ratio: the differences between the two sheets' marks as a scanner
would make them, against the differences as a hand would. Voting alike is no evidence, since many do.
"""

from collections.abc import Sequence

import numpy as np

from ballotocr.count.rescans.marks import STEPS, joined
from ballotocr.count.rescans.variety import Variety

NOISE_LEVELS = np.array([1.0, 2.0, 4.0])  # in units of scanner noise: office scans; photos; rough scans
SPOILT_SHARE = 0.08  # of marks that a fold, a rule or a touching neighbour changes beyond recognition
MOST_FOR_A_MARK = 12.0  # as far as a million pairs of people's marks bear the ratio out; so a match takes several
LONE_MARK = -3.5  # for a mark that is on only one of the sheets
COMMONPLACE = 3  # recent marks that match; fewer may be the same paper's


def evidence(marks: np.ndarray, others: Sequence[np.ndarray], variety: Variety) -> np.ndarray:
    """For each of the other sheets. All marks are in the order of their cells."""
    lengths, theirs = np.array([len(other) for other in others]), joined(others)
    at = np.searchsorted(marks["cell"], theirs["cell"]).clip(max=len(marks) - 1)
    shared = marks["cell"][at] == theirs["cell"]
    at, theirs, owner = at[shared], theirs[shared], np.repeat(np.arange(len(others)), lengths)[shared]

    by_hand = variety.of_hand(marks)
    ratios = _log_ratios(marks["features"][at] - theirs["features"], by_hand[at])
    each = np.logaddexp(ratios + np.log1p(-SPOILT_SHARE), np.log(SPOILT_SHARE))
    if each.size and each.max() > 0 and len(recent := variety.recent) >= COMMONPLACE:
        # A stamp, or an oval filled to its edge, matches many sheets: only a closer match than theirs counts.
        with_recent = _log_ratios(marks["features"] - recent["features"][:, None], by_hand).max(axis=0)
        usual = np.sort(with_recent, axis=0)[-COMMONPLACE].clip(min=0)
        each -= np.minimum(each.clip(min=0), usual[at])
    best = np.max([np.bincount(owner, level, len(others)) for level in each.clip(max=MOST_FOR_A_MARK)], axis=0)
    return best + LONE_MARK * (len(marks) + lengths - 2 * np.bincount(owner, minlength=len(others)))


def _log_ratios(differences: np.ndarray, by_hand: np.ndarray) -> np.ndarray:
    """From (..., marks, features) to (noise levels, ..., marks).

    Both kinds of difference have long tails, and are taken to follow Student's t with four degrees of freedom.
    """
    squares = (differences / STEPS) ** 2
    by_scanner = np.minimum(NOISE_LEVELS.reshape(-1, *[1] * differences.ndim), by_hand)
    tails = (2 + squares / by_hand**2) / (2 + squares / by_scanner**2)
    return np.log((by_hand / by_scanner).prod(axis=-1)) + 2.5 * np.log(tails.prod(axis=-1))
