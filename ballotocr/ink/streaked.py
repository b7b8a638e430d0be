"""Which cells a streak may run through, and which of them it leaves in doubt."""

import cv2
import numpy as np

from ballotocr.ink.blots import Blots
from ballotocr.ink.cell_zone import CellZone
from ballotocr.ink.mark import DOT_MM, PEN_DARKNESS, Mark
from ballotocr.ink.ownership import Ownership
from ballotocr.ink.straight import straight_and_thin
from ballotocr.locate.pixels import above, box
from ballotocr.locate.shade import Shade

OUTLINES_MM = 1.7  # of a cell's width or height are hidden by its outline
FILLED_SHARE = 0.8  # of a cell's inside
BROAD_SHARE = 0.7  # of its width and of its height
LEAST_DEPTH, INNER_DEPTH = 0.1, 0.4  # of the way to a cell's middle
HIDING_DARKNESS, HIDING_SHARE = 70, 0.5  # a streak as dark as pencil, over this share of a cell's inside
REMNANT_SHARE = 0.9  # of a mark's pixels: with this much on a streak, it may be what is left of the streak
REMNANT_MM = 1.0  # unless it is wider than this on average
END_MM, HIDING_MARK_SHARE = 0.6, 0.4  # a streak this near a mark's end, and this dark beside the mark


def may_hold_streaks(ownership: Ownership, shade: Shade) -> np.ndarray:
    """The blots that are thin lines leaving their cell, or that run in at one side and out at another."""
    blots, zone = ownership.blots, ownership.zone
    sides = zone.gates.passed(shade)
    if not sides.any():
        return np.empty(0, np.intp)
    sides = sides[ownership.cells] * (ownership.depths > LEAST_DEPTH)
    inside = (zone.sizes[ownership.cells] - OUTLINES_MM) * zone.scale
    filled = blots.areas >= inside.prod(axis=1) * FILLED_SHARE
    spanning = (inside < blots.boxes[2:].T).any(axis=1) & ~filled
    spanning |= blots.extents > 2 * inside.max(axis=1)
    # The name beside a filled oval darkens one of its gates, and a streak that fills it darkens two.
    broad = (BROAD_SHARE * inside < blots.boxes[2:].T).all(axis=1)
    thin = straight_and_thin(blots, zone.scale) & (sides >= 1 + broad)
    return np.flatnonzero(thin | (spanning & (sides >= 2)))


def obscured_by(streaks: np.ndarray, marks: Blots, zone: CellZone) -> list[int]:
    """`streaks` is their darkness, and `marks` the ink that is left, by cell."""
    inner = zone.depth > INNER_DEPTH
    covered = np.bincount(zone.cell_at[inner], streaks[inner] > HIDING_DARKNESS, marks.count)
    hidden = covered > HIDING_SHARE * np.bincount(zone.cell_at[inner], minlength=marks.count)
    remnant = marks.share_on(cv2.dilate(above(streaks, PEN_DARKNESS), box(3))) > REMNANT_SHARE
    remnant &= marks.areas < REMNANT_MM * zone.scale * marks.extents
    marked = (marks.extents > DOT_MM * zone.scale) & (marks.peaks > PEN_DARKNESS)
    return np.flatnonzero(np.where(marked, remnant, hidden)).tolist()


def ends_in_a_streak(mark: Mark, streaks: np.ndarray) -> bool:
    """Whether the top or the foot of a mark is where a streak could hide more of it, such as a tick's short arm."""
    rows, columns = np.nonzero(mark.crop)
    left, top = mark.corner
    reach = round(END_MM * mark.zone.scale)
    around = (
        streaks[max(y - reach, 0) : y + reach + 1, max(x - reach, 0) : x + reach + 1]
        for y, x in zip(rows[[0, -1]] + top, columns[[0, -1]] + left, strict=True)
    )
    return any(window.max() > HIDING_MARK_SHARE * mark.peak for window in around)
