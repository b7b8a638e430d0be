"""A page on its way from a file to a layout."""

from dataclasses import dataclass, field, replace
from typing import Self

import cv2
import numpy as np

from ballotocr.paper.detect.text import Text

MM_PER_INCH = 25.4
DPI = 200  # of every straightened page, and of the blank that is written
PER_MM = DPI / MM_PER_INCH


def pixels(millimetres: float) -> int:
    return round(millimetres * PER_MM)


@dataclass(frozen=True, eq=False)
class Scan:
    """An image as its file holds it."""

    name: str
    grey: np.ndarray
    dpi: float | None = None  # as the file claims
    text: Text = field(default_factory=Text)  # placed in pixels
    size: tuple[float, float] | None = None  # mm, where it is beyond doubt, as in a PDF made on a computer


@dataclass(frozen=True, eq=False)
class StraightPage:
    """A straight page at `DPI`, which spans `size` exactly."""

    name: str
    grey: np.ndarray
    size: tuple[float, float]
    text: Text = field(default_factory=Text)  # placed in millimetres
    notes: tuple[str, ...] = ()  # what was guessed or done to it

    def noting(self, note: str) -> Self:
        return replace(self, notes=(*self.notes, note))

    def warped(self, homography: np.ndarray) -> Self:
        """Moved within its frame by a homography in pixels."""
        paper = float(np.median(self.grey[::8, ::8]))
        grey = cv2.warpPerspective(self.grey, homography, self.grey.shape[::-1], None, cv2.INTER_CUBIC, 0, paper)
        scale = np.diag([PER_MM, PER_MM, 1])
        return replace(self, grey=grey, text=self.text.moved(np.linalg.inv(scale) @ homography @ scale))

    def turned(self, turns: int) -> Self:
        """After quarter turns clockwise."""
        if turns % 4 == 0:
            return self
        width, height = self.size
        text = self.text.moved(np.array([[0, -1, height], [1, 0, 0], [0, 0, 1]], float))
        grey = cv2.rotate(self.grey, cv2.ROTATE_90_CLOCKWISE)
        return replace(self, grey=grey, size=(height, width), text=text).turned(turns - 1)
