"""Telling which way up a page lies on its paper, and how large, from a very small picture of its print."""

from collections.abc import Sequence

import cv2
import numpy as np

from ballotocr.imaging.geometry import inverse, mm_to_pixels
from ballotocr.imaging.overview import Overview
from ballotocr.imaging.pixels import shrink, softened
from ballotocr.imaging.units import Homography, Mm

SIDE = 64  # pixels along the page's longer side: lines of text merge into blocks
SCALES = np.array([0.86, 0.91, 0.96, 1.01])  # of the print on its paper
BORDER = 3  # pixels left out all round, which is how far the print may be off centre
LEAST_LIKENESS = 0.5  # correlation
RIVAL_SHARE = 0.85  # of the best likeness: another turn so alike is tried as well


class Thumbnail:
    def __init__(self, strokes: np.ndarray, size: tuple[Mm, Mm]) -> None:
        """`strokes` is the darkness of the template's print, spanning `size`."""
        self._shape = tuple(max(round(SIDE * length / max(size)), 4 * BORDER) for length in size)
        self._to_pixels = mm_to_pixels(self._shape[0] / size[0], self._shape[1] / size[1])
        self._to_mm = inverse(self._to_pixels)
        full = cv2.resize(strokes.astype(np.float32), self._shape, interpolation=cv2.INTER_AREA)
        self._patterns = [
            softened(cv2.warpPerspective(full, self._reduction(scale), self._shape))[BORDER:-BORDER, BORDER:-BORDER]
            for scale in SCALES
        ]

    def match(self, overview: Overview, papers: Sequence[Homography]) -> list[np.ndarray]:
        """Of the homographies that spread the page over the sheet, those that show its print, adjusted to it."""
        strokes = cv2.blur(shrink(overview.small_strokes, 2 * SIDE), (3, 3))
        from_grey = inverse(overview.to_grey(strokes))
        found = []
        for paper in papers:
            matrix = from_grey @ paper @ self._to_mm
            seen = cv2.warpPerspective(strokes, matrix, self._shape, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)
            likeness, adjustment = self._align(softened(seen.astype(np.float32)))
            found.append((likeness, paper @ self._to_mm @ adjustment @ self._to_pixels))
        least = max([LEAST_LIKENESS, *(RIVAL_SHARE * likeness for likeness, _ in found)])
        return [homography for likeness, homography in found if likeness >= least]

    def _align(self, seen: np.ndarray) -> tuple[float, np.ndarray]:
        """The best likeness over scale and shift, and the matrix that gives it."""
        table = np.array([cv2.matchTemplate(seen, pattern, cv2.TM_CCOEFF_NORMED) for pattern in self._patterns])
        at, row, column = np.unravel_index(table.argmax(), table.shape)
        scale = float(np.interp(_summit(table.max(axis=(1, 2))), range(len(SCALES)), SCALES))
        x, y = _summit(table[at, row]) - BORDER, _summit(table[at, :, column]) - BORDER
        return float(table.max()), np.array([[1, 0, x], [0, 1, y], [0, 0, 1]]) @ self._reduction(scale)

    def _reduction(self, scale: float) -> np.ndarray:
        x, y = ((length - 1) / 2 * (1 - scale) for length in self._shape)
        return np.array([[scale, 0, x], [0, scale, y], [0, 0, 1]])


def _summit(values: np.ndarray) -> float:
    """Where between its samples a curve is highest."""
    at = int(values.argmax())
    if not 0 < at < len(values) - 1:
        return at
    before, peak, after = values[at - 1 : at + 2].tolist()
    return at + (after - before) / (2 * (2 * peak - before - after))
