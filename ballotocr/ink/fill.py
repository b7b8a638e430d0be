"""Telling a filled target from a drawn shape or a crossed-out fill. The model cannot: a fill has no shape of its own."""

import cv2
import numpy as np

from ballotocr.ink.cell_zone import CellZone
from ballotocr.ink.mark import Mark
from ballotocr.locate.pixels import box
from ballotocr.shapes import READINGS

INNER_DEPTH = 0.38  # of the way to the middle: clear of the printed outline
STROKE_SHARE = 0.4  # of the mark's darkest pixel
FILLED, SCRIBBLED = 0.66, 0.22  # share of the inside that is inked: more than any drawn shape; enough for a scribble
DRAWN_CHANCE = 0.5
LEAST_SPAN = 0.5  # of the target's longer side; a heavy dot is shorter
ARM_MM = 1.6  # strokes that leave a fill by this much in three places cross it out
ARM_WIDTH_MM = 1.1
DRAWN = [READINGS.index(name) for name in ("tick", "circle", "cross", "slash", "backslash", "dash")]
CERTAIN = dict(zip(READINGS, np.eye(len(READINGS)), strict=True))


def fill_chances(mark: Mark, cell: int, zone: CellZone) -> np.ndarray:
    """The mark's chances, in a cell whose contest lists `filled`."""
    rect = zone.cells[cell].rect
    left, top = mark.corner
    window = slice(top, top + mark.crop.shape[0]), slice(left, left + mark.crop.shape[1])
    strokes = mark.crop > STROKE_SHARE * mark.peak
    own = zone.cell_at[window] == cell
    inner = strokes & own & (zone.depth[window] > INNER_DEPTH)
    cover = np.count_nonzero(inner) / np.count_nonzero(zone.depth[zone.window(rect)] > INNER_DEPTH)
    drawn = mark.chances[DRAWN].sum() > DRAWN_CHANCE
    if _arms(strokes, own, zone) >= 3:
        return mark.chances if drawn and cover < FILLED else CERTAIN["other"]
    if mark.extent >= LEAST_SPAN * max(rect[2:]) and cover > (FILLED if drawn else SCRIBBLED):
        return CERTAIN["filled"]
    return mark.chances if drawn else CERTAIN["other"]


def _arms(strokes: np.ndarray, own: np.ndarray, zone: CellZone) -> int:
    """How many separate strokes reach well beyond the target."""
    near = cv2.dilate(
        own.view(np.uint8), cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (zone.odd_pixels(2 * ARM_MM),) * 2)
    )
    beyond = (strokes & (near == 0)).view(np.uint8)
    return cv2.connectedComponents(cv2.dilate(beyond, box(zone.odd_pixels(ARM_WIDTH_MM))))[0] - 1
