"""Telling a filled target from a dot or a drawn shape. The model cannot: a fill has no shape of its own."""

import cv2
import numpy as np

from ballotocr.ink.blots import Blots
from ballotocr.ink.cell_zone import CellZone
from ballotocr.shapes import READINGS

INNER_DEPTH = 0.38  # of the way to the middle: clear of the printed outline
FILLED, SCRIBBLED = 0.62, 0.3  # share of the inside that is inked
DRAWN = [READINGS.index(name) for name in ("tick", "circle", "cross", "slash", "backslash", "dash")]


def fill_chances(marks: Blots, cell: int, zone: CellZone, shape_chances: np.ndarray) -> np.ndarray:
    members = np.flatnonzero(marks.labels == cell)
    places = marks.ys[members] * zone.shape[1] + marks.xs[members]
    strong = marks.values[members] > 0.4 * marks.peaks[cell]
    inner = (zone.cell_at.take(places) == cell) & (zone.depth.take(places) > INNER_DEPTH)
    window = zone.window(zone.cells[cell].rect)
    cover = (inner & strong).sum() / np.count_nonzero(zone.depth[window] > INNER_DEPTH)
    if cover > FILLED or (cover > SCRIBBLED and shape_chances[DRAWN].sum() < 0.5):
        return np.eye(len(READINGS))[READINGS.index("filled")]
    return shape_chances
