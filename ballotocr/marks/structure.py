"""The structural stage's view of a mark: end points, crossings, loops, corners and the direction of its strokes."""

import numpy as np

from ballotocr.marks.figures import Measures, fit_crossing, fit_ring, fit_stroke
from ballotocr.marks.skeleton import skeletons

MOST_COUNTED = 6  # of pieces, ends, loops or forks: a mark with more is no clear shape, however many it has


def measure(tiles: np.ndarray) -> Measures:
    skeleton = skeletons(tiles)
    counts = np.array([skeleton.pieces, skeleton.ends, skeleton.loops, skeleton.forks]).clip(0, MOST_COUNTED)
    return {
        **dict(zip(("pieces", "ends", "loops", "forks"), counts, strict=True)),
        "length": np.log1p(skeleton.length),
        "pen": np.log1p(skeleton.area / (skeleton.length + 1)),
        **fit_stroke(skeleton.points, skeleton.ink),
        **fit_crossing(skeleton.points),
        **fit_ring(skeleton.points),
    }


def describe(tiles: np.ndarray) -> np.ndarray:
    """(n, measures), in the order that `measure` names them."""
    return np.array(list(measure(tiles).values()), np.float32).T.copy()
