"""One image, as the reader sees it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:  # a scan with nothing new must not wait for numpy
    import numpy as np


class PageImage(Protocol):
    """A page that is decoded on demand, turned as its EXIF tag says.

    `longest` asks for the cheapest decoding whose longer side has at least that many pixels, or else the full size.
    Both methods raise `BrokenImageError` rather than return part of an image.
    """

    @property
    def size(self) -> tuple[int, int]:
        """Width and height at full size, pixels."""

    @property
    def has_colour(self) -> bool: ...

    def grey(self, longest: int) -> np.ndarray:
        """(height, width) uint8."""

    def rgb(self, longest: int) -> np.ndarray:
        """(height, width, 3) uint8, the same size as `grey(longest)`."""


class BrokenImageError(Exception):
    """The message is a sentence that tells the operator what to do."""
