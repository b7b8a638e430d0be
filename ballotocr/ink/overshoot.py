"""Ink outside a cell that is only the rest of that cell's mark."""

from collections.abc import Sequence

import numpy as np

from ballotocr.ink.cell_zone import SMALL_MM
from ballotocr.layout.model import Rect
from ballotocr.layout.rects import grown
from ballotocr.locate.zones import counts_within

OVERSHOOT_MM, OVERSHOOT_BOXES = 4.0, 3.0  # how far a mark runs out of a cell; and out of a small one, in its sides
CUT_OFF_MM = 1.2  # from a rule, nothing is seen
STRAIGHT_MM = 0.5  # standard deviation across a piece of one stroke
LEAST_SLANT = np.sin(np.radians(20))  # a level or upright stroke may strike out the word beside a box


def reach_of(cell: Rect) -> Rect:
    """All that a mark for this cell may cover."""
    side = min(cell[2:])
    return grown(cell, max(OVERSHOOT_MM, OVERSHOOT_BOXES * side * (side < SMALL_MM)) + CUT_OFF_MM)


def is_an_overshoot(points: np.ndarray, marked: Sequence[Rect]) -> bool:
    """Whether (n, 2) points are the tip of a mark, which a rule or a word has cut off from the rest."""
    near = counts_within(points, list(map(reach_of, marked))) == len(points)
    touches = counts_within(points, [grown(cell, CUT_OFF_MM) for cell in marked]) > 0
    return any(touches[at] or _points_at(points, marked[at]) for at in np.flatnonzero(near).tolist())


def _points_at(points: np.ndarray, cell: Rect) -> bool:
    centre = points.mean(axis=0)
    variances, axes = np.linalg.eigh(np.cov(points.T))
    across = axes[:, 0]
    straight = variances[0] < STRAIGHT_MM**2 and abs(across).min() > LEAST_SLANT
    return bool(straight and abs((cell.centre - centre) @ across) < max(cell[2:]))
