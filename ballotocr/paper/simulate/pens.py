"""Pens, and the ink that they leave."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.layout.model import Rect
from ballotocr.paper.simulate.texture import clouds, darken

Colour = tuple[int, int, int]

SUPERSAMPLING = 3  # OpenCV draws whole-pixel widths only, and a ballpoint is two or three pixels wide
PRESSURE_RUN = 3.0  # mm over which a hand's pressure changes


class Pen(NamedTuple):
    width: float  # mm
    colour: Colour
    fade: float = 0.2  # share of the ink lost where the hand presses least
    grain: float = 0.0  # share lost to the paper's tooth
    smear: float = 0.0  # mm, standard deviation: ink that was rubbed out, or that shows from the back


PENS = {
    "black": Pen(0.45, (30, 30, 35)),
    "blue": Pen(0.4, (35, 50, 150)),
    "red": Pen(0.45, (205, 35, 45)),
    "pencil": Pen(0.5, (95, 95, 100), fade=0.3, grain=0.4),
    "felt": Pen(1.0, (20, 20, 25), fade=0.05),
}


class InkLayer(NamedTuple):
    """A patch of one colour. `cover` is uint8, 255 where the ink hides the paper; its corner is in pixels."""

    left: int
    top: int
    cover: np.ndarray
    colour: Colour


def trace(strokes: Sequence[np.ndarray], pen: Pen, per_mm: float, rng: np.random.Generator) -> InkLayer:
    """The ink of polylines given in millimetres."""
    points = np.concatenate(strokes) * per_mm
    border = (pen.width + 2 * pen.smear) * per_mm + 1
    corner = np.floor(points.min(axis=0) - border).astype(int)
    width, height = np.ceil(points.max(axis=0) + border).astype(int) - corner
    fine = np.zeros((height * SUPERSAMPLING, width * SUPERSAMPLING), np.uint8)
    # The first point is doubled so that a stroke of one point leaves a dot.
    paths = [((np.vstack([line[:1], line]) * per_mm - corner) * SUPERSAMPLING).astype(np.int32) for line in strokes]
    cv2.polylines(fine, paths, False, 255, max(1, round(pen.width * per_mm * SUPERSAMPLING) - 1))
    cover = cv2.resize(fine, (width, height), interpolation=cv2.INTER_AREA)
    return InkLayer(corner[0], corner[1], _pressed(cover, pen, per_mm, rng), pen.colour)


def transfer(picture: np.ndarray, box: Rect, pen: Pen, per_mm: float, rng: np.random.Generator) -> InkLayer:
    """The ink of a picture (0 paper, brighter is darker ink), stretched over `box`."""
    size = max(1, round(box.width * per_mm)), max(1, round(box.height * per_mm))
    cover = cv2.resize(picture, size, interpolation=cv2.INTER_AREA if size[0] < picture.shape[1] else cv2.INTER_CUBIC)
    cover = cv2.convertScaleAbs(cover, alpha=255 / max(1, int(cover.max())))
    return InkLayer(round(box.x * per_mm), round(box.y * per_mm), _pressed(cover, pen, per_mm, rng), pen.colour)


def _pressed(cover: np.ndarray, pen: Pen, per_mm: float, rng: np.random.Generator) -> np.ndarray:
    cover = cv2.GaussianBlur(cover, (0, 0), pen.smear * per_mm) if pen.smear else cover
    cover = darken(cover, clouds(cover.shape, PRESSURE_RUN * per_mm, 1 - pen.fade, 1, rng))
    return darken(cover, clouds(cover.shape, 1, 1 - pen.grain, 1, rng)) if pen.grain else cover
