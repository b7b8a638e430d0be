"""Reduced views of one image, each made when it is first needed."""

from functools import cached_property

import cv2
import numpy as np

from ballotocr.locate.placement import scaling

SMALL_SIDE = 600  # pixels: about 2 a millimetre on A4, enough for solid marks
LINE_SIDE = 1100  # pixels: enough for rules and text, even on a photo with a desk around the page
WIDEST_RULE = 7  # pixels; anything wider is a blot or the backing
LIGHTING_CELLS = 32  # light changes little over this share of the image


def shrink(picture: np.ndarray, side: int) -> np.ndarray:
    """Halved until its longer side is near `side`. Halving is the only averaging that OpenCV does quickly."""
    while max(picture.shape[:2]) > 1.45 * side and min(picture.shape[:2]) > 1:
        height, width = picture.shape[0] // 2, picture.shape[1] // 2
        picture = cv2.resize(picture[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA)
    return picture


def box(width: int, height: int | None = None) -> np.ndarray:
    return np.ones((height or width, width), np.uint8)


def darkness(grey: np.ndarray, paper: np.ndarray) -> np.ndarray:
    """The share of the paper's light that is lost, from 0 to 255."""
    return cv2.divide(cv2.subtract(paper, grey), paper, scale=255)


class Overview:
    def __init__(self, grey: np.ndarray) -> None:
        self.grey = grey

    @cached_property
    def medium(self) -> np.ndarray:
        return shrink(self.grey, LINE_SIDE)

    @cached_property
    def small(self) -> np.ndarray:
        return shrink(self.medium, SMALL_SIDE)

    @cached_property
    def lighting(self) -> np.ndarray:
        """The brightness of the paper nearby, on a coarse grid over the image."""
        coarse = cv2.resize(self.small, (2 * LIGHTING_CELLS, 2 * LIGHTING_CELLS), interpolation=cv2.INTER_LINEAR)
        return cv2.dilate(coarse, box(7))

    @cached_property
    def strokes(self) -> np.ndarray:
        """The darkness of rules, text and pen strokes on `medium`."""
        return self._strokes(self.medium)

    @cached_property
    def small_strokes(self) -> np.ndarray:
        return self._strokes(self.small)

    def _strokes(self, view: np.ndarray) -> np.ndarray:
        paper = cv2.morphologyEx(view, cv2.MORPH_CLOSE, box(WIDEST_RULE))
        # Noise on a black backing is a large share of very little light.
        lit = cv2.max(paper, float(self.lighting.max()) / 3)  # type: ignore[call-overload]
        return cv2.divide(cv2.subtract(paper, view), lit, scale=255)

    def to_grey(self, view: np.ndarray) -> np.ndarray:
        """From the pixels of a reduced view to those of the image."""
        factor = round(self.grey.shape[1] / view.shape[1])
        return scaling(factor, factor)


def at_scale(picture: np.ndarray, excess: float) -> np.ndarray:
    """Smoothed where it has so many more pixels than will be sampled that thin strokes could fall between them."""
    if excess < 1.55:
        return picture
    return cv2.GaussianBlur(picture, (3, 3), 0) if excess < 2.6 else cv2.blur(picture, (round(excess) | 1,) * 2)
