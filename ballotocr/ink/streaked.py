"""Which components may be a streak, or hold one."""

import numpy as np

from ballotocr.imaging.shade import Shade
from ballotocr.ink.ownership import Ownership
from ballotocr.ink.straight import straight_and_thin

OUTLINES_MM = 1.7  # of a cell's width or height are hidden by its outline
FILLED_SHARE = 0.8  # of a cell's inside
BROAD_SHARE = 0.7  # of its width and of its height
LEAST_DEPTH = 0.1  # of the way to a cell's middle


def may_hold_streaks(ownership: Ownership, shade: Shade) -> np.ndarray:
    """The components that are thin lines leaving their cell, or that run in at one side and out at another."""
    components, zone = ownership.components, ownership.zone
    sides = zone.gates.passed(shade)
    if not sides.any():
        return np.empty(0, np.intp)
    sides = sides[ownership.cells] * (ownership.depths > LEAST_DEPTH)
    inside = (zone.sizes[ownership.cells] - OUTLINES_MM) * zone.scale
    filled = components.areas >= inside.prod(axis=1) * FILLED_SHARE
    spanning = (inside < components.boxes[2:].T).any(axis=1) & ~filled
    spanning |= components.extents > 2 * inside.max(axis=1)
    # The name beside a filled oval darkens one of its gates, and a streak that fills it darkens two.
    broad = (BROAD_SHARE * inside < components.boxes[2:].T).all(axis=1)
    thin = straight_and_thin(components, zone.scale) & (sides >= 1 + broad)
    return np.flatnonzero(thin | (spanning & (sides >= 2)))
