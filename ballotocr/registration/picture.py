"""An image decoded at the least size that serves: to find the page, and larger only if the page is small on it."""

from math import ceil
from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.imaging.geometry import Placement, resizing
from ballotocr.imaging.overview import Overview
from ballotocr.imaging.pixels import at_scale
from ballotocr.imaging.units import PixelsPerMm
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
    def __init__(self, overview: Overview, rgb: np.ndarray | None = None, larger: PageImage | None = None) -> None:
        """`larger` is the image, if it has more pixels than the overview."""
        self.overview, self._rgb, self._larger = overview, rgb, larger
        self._again: tuple[np.ndarray, np.ndarray | None] | None = None  # decoded larger, for every candidate

    @classmethod
    def of(cls, grey: np.ndarray) -> "Picture":
        return cls(Overview(grey))

    @classmethod
    def decoded(cls, image: PageImage, longest: float) -> "Picture":
        """`longest` is the page's longer side in pixels at the scale that its cells want."""
        grey, rgb = _decode(image, ceil(FIRST_SHARE * longest))
        return cls(Overview(grey), rgb, image if max(grey.shape) < max(image.size) else None)

    def view(self, placement: Placement, scale: PixelsPerMm) -> View:
        """The image with about `scale` pixels a millimetre or more, from a placement on the overview."""
        grey, rgb = self.overview.grey, self._rgb
        shortfall = ENOUGH_SHARE * scale / placement.pixels_per_mm
        if shortfall > 1 and self._larger:
            longest = ceil(shortfall * max(grey.shape))
            if not self._again or max(self._again[0].shape) < min(longest, max(self._larger.size)):
                self._again = _decode(self._larger, longest)
            grey, rgb = self._again
            require_workable(grey)
            placement = placement.then(resizing(self.overview.grey, grey))
        return View(at_scale(grey, placement.pixels_per_mm / scale), rgb, placement)


def _decode(image: PageImage, longest: int) -> tuple[np.ndarray, np.ndarray | None]:
    rgb = image.rgb(longest) if image.has_colour else None
    return image.grey(longest) if rgb is None else cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), rgb


def require_workable(grey: np.ndarray) -> None:
    if not all(side in SIDES for side in grey.shape):
        raise RefusalError(refusals.NOT_FOUND)
