"""Look-up keys that a rescan is likely to share with its twin, and another voter's sheet is not.

A mark's features are rounded to a coarse grid and hashed. A key is the sum of two marks' hashes, so their order does
not matter. Noise may carry a feature over a line of the grid, so a search also tries the nearest other squares.
"""

from functools import cache
from itertools import combinations

import numpy as np

from ballotocr.count.rescans.marks import FEATURES, STEPS

SQUARE = 16 * STEPS  # the grid's pitch: most features then stay in their square, and each tells about a bit
DOUBTFUL = 2  # features of a mark that are also tried on the other side of their nearest line
KEYED_MARKS = 9  # of a sheet
KEYED_PAIRS = 10  # every pair among five marks, so that any two sound ones find the twin
CROSSINGS = (np.arange(2**DOUBTFUL)[:, None] >> np.arange(DOUBTFUL)) & 1


def mixed(values: np.ndarray) -> np.ndarray:
    """The finaliser of SplitMix64: every bit of the input moves every bit of the output."""
    values = values.astype(np.uint64)
    values = (values ^ values >> 30) * 0xBF58476D1CE4E5B9
    values = (values ^ values >> 27) * 0x94D049BB133111EB
    return values ^ values >> 31


WEIGHTS = mixed(np.arange(1, FEATURES + 1)).view(np.int64)


def mark_hashes(marks: np.ndarray, side: int) -> np.ndarray:
    """(marks, tries): each mark's own hash, then those of the likeliest neighbouring squares."""
    cell = mixed(marks["cell"].astype(np.int64) + side + 1).view(np.int64)[:, None]
    # Each cell has its lines elsewhere, so that no style of mark lies on a line in all of them.
    squares, within = np.divmod(marks["features"] + (cell * WEIGHTS >> 40), SQUARE)
    doubtful = np.argsort(np.minimum(within, SQUARE - 1 - within), axis=1, kind="stable")[:, :DOUBTFUL]
    moves = np.take_along_axis(np.where(2 * within < SQUARE, -WEIGHTS, WEIGHTS), doubtful, axis=1)
    own = cell + (squares @ WEIGHTS)[:, None]
    return (mixed(own + moves @ CROSSINGS.T) >> 18).view(np.int64)


def keyed(marks: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    """Indices of the first few marks of each sheet, in a shuffled order that is the same for every sheet."""
    starts = np.repeat(lengths.cumsum() - lengths, lengths)
    order = np.lexsort((mixed(marks["cell"].astype(np.int64) + 1), starts))
    return order[np.arange(len(marks)) - starts < KEYED_MARKS]


@cache
def pairs_among(marks: int) -> list[tuple[int, int]]:
    """Neighbours in a ring come first, so that every mark has its share."""
    pairs = combinations(range(marks), 2)
    return sorted(pairs, key=lambda pair: min(gap := pair[1] - pair[0], marks - gap))[:KEYED_PAIRS]


def pair_keys(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(pairs, tries) from the hashes of each pair's two marks. The first column is stored; all are searched for."""
    return (first[:, :, None] + second[:, None, :]).reshape(len(first), first.shape[1] * second.shape[1])
