"""Reduced views of one image, most of them made when first needed."""

from functools import cached_property, lru_cache

import cv2
import numpy as np

from ballotocr.imaging.geometry import scaling
from ballotocr.imaging.pixels import box, closed, darkness, scaled, shrink
from ballotocr.imaging.units import Homography

SMALL_SIDE = 600  # pixels: about 2 a millimetre on A4, enough for solid marks
TINY_SIDE = 300  # pixels: enough for the paper's edges
LINE_SIDE = 1100  # pixels: enough for rules and text, even on a photo with a desk around the page
WIDEST_RULE = 7  # pixels; anything wider is a blot or the backing
BORDER_BRIGHTNESS = 0.75  # share of the paper's
LIGHTING_CELLS = 32  # light changes little over this share of the image


class Overview:
    def __init__(self, grey: np.ndarray) -> None:
        self.grey = grey
        # Every page needs these, and they cost a quarter as much while its pixels are still in the processor's cache.
        self.medium = shrink(grey, LINE_SIDE)
        self.small = shrink(self.medium, SMALL_SIDE)

    @cached_property
    def tiny(self) -> np.ndarray:
        return shrink(self.small, TINY_SIDE)

    @cached_property
    def lighting(self) -> np.ndarray:
        """The brightness of the paper nearby, on a coarse grid over the image."""
        coarse = cv2.resize(self.small, (2 * LIGHTING_CELLS, 2 * LIGHTING_CELLS), interpolation=cv2.INTER_LINEAR)
        return cv2.dilate(coarse, box(7))

    def darker_than(self, view: np.ndarray, share: float) -> np.ndarray:
        """Over 0 where a view has less than this share of the brightness of the paper nearby."""
        limit = scaled(self.lighting, share)
        for axis in (1, 0):  # the lighting is smooth already, and repeating it is quicker than interpolating
            limit = limit.repeat(_repeats(limit.shape[axis], view.shape[axis]), axis)
        return cv2.subtract(limit, view, dst=limit)

    @property
    def has_dark_border(self) -> bool:
        """Whether a desk or a dark backing lies around the paper."""
        return bool(self.small[[0, -1]].mean() < BORDER_BRIGHTNESS * self.lighting.max())

    @cached_property
    def strokes(self) -> np.ndarray:
        """The darkness of rules, text and pen strokes on `medium`."""
        return self._strokes(self.medium)

    @cached_property
    def small_strokes(self) -> np.ndarray:
        return self._strokes(self.small)

    def _strokes(self, view: np.ndarray) -> np.ndarray:
        return darkness(view, closed(view, WIDEST_RULE), int(self.lighting.max()) // 3)

    def to_grey(self, view: np.ndarray) -> Homography:
        """From the pixels of a reduced view to those of the image."""
        factor = round(self.grey.shape[1] / view.shape[1])
        return scaling(factor, factor)


@lru_cache
def _repeats(cells: int, length: int) -> np.ndarray:
    """How many pixels each cell gets when they share this length."""
    return np.diff(np.arange(cells + 1) * length // cells)
