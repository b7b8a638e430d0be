"""Telling a filled target from a drawn shape or a crossed-out fill. The model cannot: a fill has no shape."""

from functools import lru_cache

import cv2
import numpy as np

from ballotocr.ink.cell_zone import CellZone
from ballotocr.ink.mark import Mark
from ballotocr.layout.rects import grown
from ballotocr.locate.pixels import above
from ballotocr.shapes import READINGS

INNER_DEPTH = 0.38  # of the way to the middle: clear of the printed outline
STROKE_SHARE = 0.4  # of the mark's darkest pixel
FILLED, SCRIBBLED = 0.66, 0.22  # share of the inside that is inked: more than any drawn shape; enough for a scribble
DRAWN_CHANCE = 0.5
LEAST_SPAN = 0.5  # of the target's longer side; a heavy dot is shorter
ARM_MM, ARM_LENGTH_MM = 1.3, 1.0  # an arm is looked for this far outside the target, and over this length
CROSSING_ARMS = 3  # in this many quarters, they cross the fill out
MOST_TARGETS_KEPT = 2000  # at about 5 kB each
CIRCLE = READINGS.index("circle")
DRAWN = [READINGS.index(name) for name in ("tick", "circle", "cross", "slash", "backslash", "dash")]
CERTAIN = dict(zip(READINGS, np.eye(len(READINGS)), strict=True))


def fill_chances(mark: Mark, cell: int, zone: CellZone, dark: np.ndarray) -> np.ndarray:
    """The mark's chances, in a cell whose contest lists `filled`. `dark` is the zone with its print."""
    rect = zone.cells[cell].rect
    window = mark.window
    inner = (mark.crop > STROKE_SHARE * mark.peak) & (zone.cell_at[window] == cell) & (zone.depth[window] > INNER_DEPTH)
    cover = np.count_nonzero(inner) / np.count_nonzero(zone.depth[zone.window(rect)] > INNER_DEPTH)
    drawn = mark.chances[DRAWN].sum() > DRAWN_CHANCE
    if _is_crossed_out(dark, STROKE_SHARE * mark.peak, cell, zone):
        return mark.chances if drawn and cover < FILLED else CERTAIN["other"]
    # A small target is filled with loops, so a circle is a scribble unless the contest lists circles.
    loops = 0 if "circle" in zone.cells[cell].contest.meanings else mark.chances[CIRCLE]
    scribbled = mark.chances[DRAWN].sum() - loops < DRAWN_CHANCE
    if mark.extent >= LEAST_SPAN * max(rect[2:]) and cover > (SCRIBBLED if scribbled else FILLED):
        return CERTAIN["filled"]
    return mark.chances if drawn else CERTAIN["other"]


def _is_crossed_out(dark: np.ndarray, level: float, cell: int, zone: CellZone) -> bool:
    """Whether strokes run out of the target, well beyond it, in most quarters."""
    window, own, far = _surroundings(zone, cell)
    labels = cv2.connectedComponents(above(dark[window], level))[1]
    inside = labels[own & (labels > 0)]
    if not len(inside):
        return False
    beyond = (labels == np.bincount(inside).argmax()) & far
    if np.count_nonzero(beyond) < CROSSING_ARMS:
        return False
    centres = cv2.connectedComponentsWithStats(beyond.view(np.uint8))[3][1:]
    return len({tuple(quarter) for quarter in (centres > np.divide(own.shape[::-1], 2)).tolist()}) >= CROSSING_ARMS


@lru_cache(maxsize=MOST_TARGETS_KEPT)
def _surroundings(zone: CellZone, cell: int) -> tuple[tuple[slice, slice], np.ndarray, np.ndarray]:
    """A window around a target; in it, the target, and where a stroke is an arm."""
    window = zone.window(grown(zone.cells[cell].rect, ARM_MM + ARM_LENGTH_MM))
    own = zone.cell_at[window] == cell
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (zone.odd_pixels(2 * ARM_MM),) * 2)
    return window, own, cv2.dilate(own.view(np.uint8), disc) == 0
