"""What every format shares: choosing a reduction, square pixels, turning upright, and decoding only once."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable

import cv2
import numpy as np

from ballotocr.intake.limits import check_pixels
from ballotocr.intake.refusals import decoding

# EXIF orientation: quarter turns clockwise, and then whether to mirror left to right.
ORIENTATIONS = {2: (0, True), 3: (2, False), 4: (2, True), 5: (1, True), 6: (1, False), 7: (3, True), 8: (3, False)}
TURNS = {1: cv2.ROTATE_90_CLOCKWISE, 2: cv2.ROTATE_180, 3: cv2.ROTATE_90_COUNTERCLOCKWISE}
# Fax modes give 204×196, 204×98 and 204×391 dpi. Tags that differ by more than this are nonsense, and ignored.
MOST_STRETCH = 4.2
BAND_ROWS = 240  # divides by every usual reduction
MOST_PIXELS_AT_ONCE = 9_000_000  # A4 at 300 dpi; for a larger page, memory matters more than time


class Picture(ABC):
    """A `PageImage` over a stored grid of pixels."""

    def __init__(
        self, stored_size: tuple[int, int], has_colour: bool, orientation: int = 1, dpi: tuple[float, float] = (1, 1)
    ) -> None:
        width, height = self.stored_size = stored_size
        check_pixels(width, height)
        self.has_colour = has_colour
        self._turns, self._mirrored = ORIENTATIONS.get(orientation, (0, False))
        across, down = dpi
        tall = across / down if across > 0 and down > 0 and 1 / MOST_STRETCH < across / down < MOST_STRETCH else 1
        self._square_size = round(width * max(1, 1 / tall)), round(height * max(1, tall))
        self.size = self._square_size[::-1] if self._turns % 2 else self._square_size
        self._decoded: dict[tuple[int, bool], np.ndarray] = {}

    def grey(self, longest: int) -> np.ndarray:
        return self._pixels(longest, colour=False)

    def rgb(self, longest: int) -> np.ndarray:
        if not self.has_colour:
            return cv2.cvtColor(self.grey(longest), cv2.COLOR_GRAY2RGB)
        return self._pixels(longest, colour=True)

    @abstractmethod
    def decode(self, factor: int, colour: bool) -> np.ndarray:
        """The stored pixels, `factor` times smaller each way."""

    def cheapest_factor(self, most: int) -> int:
        return most

    def _pixels(self, longest: int, colour: bool) -> np.ndarray:
        factor = self.cheapest_factor(max(1, min(max(self.size) // longest, *self.stored_size)))
        if (factor, colour) not in self._decoded:
            with decoding():
                self._decoded[factor, colour] = self._upright(self._square(factor, colour))
        return self._decoded[factor, colour]

    def _square(self, factor: int, colour: bool) -> np.ndarray:
        if self._square_size == self.stored_size:
            return self.decode(factor, colour)
        # The coarse direction has no detail to spare, so the stretch starts from full size.
        width, height = (-(-side // factor) for side in self._square_size)
        return cv2.resize(self.decode(1, colour), (width, height), interpolation=cv2.INTER_AREA)

    def _upright(self, pixels: np.ndarray) -> np.ndarray:
        if self._turns:
            pixels = cv2.rotate(pixels, TURNS[self._turns])
        return cv2.flip(pixels, 1) if self._mirrored else pixels


class Bands(Picture):
    """A format with no reduced decoding, shrunk a band of rows at a time: a colour page at 600 dpi takes 105 MB."""

    def __init__(
        self,
        bands: Callable[[], Iterable[np.ndarray]],
        stored_size: tuple[int, int],
        has_colour: bool,
        orientation: int = 1,
        dpi: tuple[float, float] = (1, 1),
    ) -> None:
        """`bands` gives grey or RGB rows at full size, from the top."""
        super().__init__(stored_size, has_colour, orientation, dpi)
        self._bands = bands

    def decode(self, factor: int, colour: bool) -> np.ndarray:
        parts, left_over = [], None
        for band in self._bands():
            rows = band if left_over is None else np.concatenate([left_over, band])
            whole = len(rows) // factor * factor
            if whole:
                parts.append(_shrunk(rows[:whole], factor, colour))
            left_over = rows[whole:].copy() if whole < len(rows) else None
        return parts[0] if len(parts) == 1 else np.concatenate(parts)


def decoded(pixels: np.ndarray, orientation: int = 1, dpi: tuple[float, float] = (1, 1)) -> Picture:
    """A picture of a grey or RGB array."""
    # OpenCV would copy all of an array whose rows or channels are out of order.
    bands = [pixels] if pixels.flags.c_contiguous else np.split(pixels, range(BAND_ROWS, len(pixels), BAND_ROWS))
    return Bands(
        lambda: map(np.ascontiguousarray, bands), (pixels.shape[1], pixels.shape[0]), pixels.ndim == 3, orientation, dpi
    )


def _shrunk(pixels: np.ndarray, factor: int, colour: bool) -> np.ndarray:
    if factor > 1:
        # A scale, and not a size, keeps OpenCV on its fast path when the width does not divide evenly.
        pixels = cv2.resize(pixels, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)
    return cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY) if pixels.ndim == 3 and not colour else pixels
