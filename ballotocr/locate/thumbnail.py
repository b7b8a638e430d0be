"""Telling which way up a page lies on its paper, and how large, from a very small picture of its print."""

from collections.abc import Sequence

import cv2
import numpy as np

from ballotocr.locate.overview import Overview
from ballotocr.locate.pixels import shrink
from ballotocr.locate.placement import mm_to_pixels

SIDE = 64  # pixels along the page's longer side: lines of text merge into blocks
SCALES = (0.9, 0.95, 1.0)  # of the print on its paper
BORDER = 3  # pixels left out all round, which is how far the print may be off centre
LEAST_LIKENESS = 0.5  # correlation
RIVAL_SHARE = 0.85  # of the best likeness: another turn so alike is tried as well


class Thumbnail:
    def __init__(self, strokes: np.ndarray, size: tuple[float, float]) -> None:
        """`strokes` is the darkness of the blank's print, spanning `size`."""
        self._shape = tuple(max(round(SIDE * length / max(size)), 4 * BORDER) for length in size)
        self._to_pixels = mm_to_pixels(self._shape[0] / size[0], self._shape[1] / size[1])
        self._to_mm = np.linalg.inv(self._to_pixels)
        full = cv2.resize(strokes.astype(np.float32), self._shape, interpolation=cv2.INTER_AREA)
        middle = (self._shape[0] - 1) / 2, (self._shape[1] - 1) / 2
        self._reductions = [np.vstack([cv2.getRotationMatrix2D(middle, 0, scale), [0, 0, 1]]) for scale in SCALES]
        self._patterns = [
            _soften(cv2.warpPerspective(full, reduction, self._shape))[BORDER:-BORDER, BORDER:-BORDER]
            for reduction in self._reductions
        ]

    def match(self, overview: Overview, papers: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Of the homographies that spread the page over the sheet, those that show its print, adjusted to it."""
        strokes = shrink(overview.small_strokes, 2 * SIDE)
        from_grey = np.linalg.inv(overview.to_grey(strokes))
        found = []
        for paper in papers:
            matrix = from_grey @ paper @ self._to_mm
            seen = cv2.warpPerspective(
                cv2.blur(strokes, (3, 3)), matrix, self._shape, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            )
            likeness, adjustment = self._align(_soften(seen.astype(np.float32)))
            found.append((likeness, paper @ self._to_mm @ adjustment @ self._to_pixels))
        least = max([LEAST_LIKENESS, *(RIVAL_SHARE * likeness for likeness, _ in found)])
        return [homography for likeness, homography in found if likeness >= least]

    def _align(self, seen: np.ndarray) -> tuple[float, np.ndarray]:
        peaks = [cv2.minMaxLoc(cv2.matchTemplate(seen, pattern, cv2.TM_CCOEFF_NORMED)) for pattern in self._patterns]
        best = int(np.argmax([peak[1] for peak in peaks]))
        _, likeness, _, (x, y) = peaks[best]
        return likeness, np.array([[1, 0, x - BORDER], [0, 1, y - BORDER], [0, 0, 1]]) @ self._reductions[best]


def _soften(picture: np.ndarray) -> np.ndarray:
    return cv2.GaussianBlur(picture, (3, 3), 0)
