"""An image decoded at the least size that serves: to find the page, and larger only if the page is small on it."""

from copy import copy
from math import ceil
from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.imaging.geometry import Placement, resizing
from ballotocr.imaging.overview import Overview
from ballotocr.imaging.pixels import at_scale
from ballotocr.intake.page import PageImage
from ballotocr.registration import refusals
from ballotocr.registration.refusals import RefusalError

FIRST_SHARE = 0.93  # of the pixels wanted if the page fills the image; lets 200 dpi be decoded at half size
ENOUGH_SHARE = 0.72  # of the scale wanted; with less, decoding again pays
SIDES = range(64, 32_767)  # pixels: a smaller image shows no ballot, and OpenCV resamples no larger one


class View(NamedTuple):
    grey: np.ndarray
    rgb: np.ndarray | None
    placement: Placement


class Picture:
    def __init__(self, image: PageImage, longest: float) -> None:
        """`longest` is the page's longer side in pixels at the scale that its cells want."""
        self._image = image
        grey, self._rgb = self._decode(ceil(FIRST_SHARE * longest))
        self.overview = Overview(grey)
        self._is_largest = max(grey.shape) >= max(image.size)

    def retouched(self, grey: np.ndarray) -> "Picture":
        """A picture of these pixels alone."""
        picture = copy(self)
        picture.overview, picture._rgb, picture._is_largest = Overview(grey), None, True
        return picture

    def view(self, placement: Placement, scale: float) -> View:
        """The image with about `scale` pixels a millimetre or more, from a placement on the overview."""
        grey, rgb = self.overview.grey, self._rgb
        shortfall = ENOUGH_SHARE * scale / placement.pixels_per_mm
        if shortfall > 1 and not self._is_largest:
            grey, rgb = self._decode(ceil(shortfall * max(grey.shape)))
            require_workable(grey)
            placement = placement.then(resizing(self.overview.grey, grey))
        return View(at_scale(grey, placement.pixels_per_mm / scale), rgb, placement)

    def _decode(self, longest: int) -> tuple[np.ndarray, np.ndarray | None]:
        rgb = self._image.rgb(longest) if self._image.has_colour else None
        grey = self._image.grey(longest) if rgb is None else cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
        return grey, rgb


def require_workable(grey: np.ndarray) -> None:
    if not all(side in SIDES for side in grey.shape):
        raise RefusalError(refusals.NOT_FOUND)
