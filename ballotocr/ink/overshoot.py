"""Ink outside a cell that is only the rest of that cell's mark."""

from collections.abc import Mapping

import numpy as np

from ballotocr.imaging.zones import counts_within
from ballotocr.ink.cell_zone import SMALL_MM
from ballotocr.layout.model import Rect
from ballotocr.layout.rects import contains, grown

OVERSHOOT_MM, OVERSHOOT_BOXES = 4.0, 3.0  # how far a mark runs out of a cell; and out of a small one, in its sides
CUT_OFF_MM = 1.5  # from a rule, nothing is seen
STRAIGHT_MM = 0.5  # standard deviation across a piece of one stroke
LEAST_SLANT = np.sin(np.radians(20))  # a level or upright stroke may strike out the word beside a box


def reach_of(cell: Rect) -> Rect:
    """All that a mark for this cell may cover."""
    side = min(cell[2:])
    return grown(cell, max(OVERSHOOT_MM, OVERSHOOT_BOXES * side * (side < SMALL_MM)) + CUT_OFF_MM)


def is_an_overshoot(points: np.ndarray, marked: Mapping[Rect, Rect]) -> bool:
    """Whether (n, 2) points are the tip of a mark, which a rule or a word has cut off from the rest.

    `marked` has the reach of each marked cell.
    """
    first = points[0].tolist()
    near = [
        cell
        for cell, reach in marked.items()
        if contains(reach, first) and counts_within(points, [reach]) == len(points)
    ]
    return any(counts_within(points, [grown(cell, CUT_OFF_MM)]).any() or _points_at(points, cell) for cell in near)


def _points_at(points: np.ndarray, cell: Rect) -> bool:
    centre = points.mean(axis=0)
    variances, axes = np.linalg.eigh(np.cov(points.T))
    across = axes[:, 0]
    straight = variances[0] < STRAIGHT_MM**2 and abs(across).min() > LEAST_SLANT
    return bool(straight and abs((cell.centre - centre) @ across) < max(cell[2:]))
