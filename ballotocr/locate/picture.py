"""An image decoded at the least size that serves: first to find the page, and larger only if the page is small on it."""

from math import ceil
from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.intake.page import PageImage
from ballotocr.locate.overview import Overview
from ballotocr.locate.pixels import at_scale
from ballotocr.locate.placement import Placement, resizing

FIRST_SHARE = 0.93  # of the pixels wanted if the page fills the image; lets 200 dpi be decoded at half size
ENOUGH_SHARE = 0.72  # of the scale wanted; with less, decoding again pays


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

    def view(self, placement: Placement, scale: float) -> View:
        """The image with about `scale` pixels a millimetre or more, from a placement on the overview."""
        grey, rgb = self.overview.grey, self._rgb
        shortfall = ENOUGH_SHARE * scale / placement.pixels_per_mm
        if shortfall > 1 and max(grey.shape) < max(self._image.size):
            grey, rgb = self._decode(ceil(shortfall * max(grey.shape)))
            placement = placement.then(resizing(self.overview.grey, grey))
        return View(at_scale(grey, placement.pixels_per_mm / scale), rgb, placement)

    def _decode(self, longest: int) -> tuple[np.ndarray, np.ndarray | None]:
        if not self._image.has_colour:
            return self._image.grey(longest), None
        rgb = self._image.rgb(longest)
        return cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), rgb
