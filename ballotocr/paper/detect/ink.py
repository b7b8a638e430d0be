"""Print told from paper, and rules told from other print."""

from collections.abc import Sequence

import cv2
import numpy as np

from ballotocr.imaging.composite import flattened
from ballotocr.layout.model import Rect
from ballotocr.paper.detect.lazy import lazy
from ballotocr.paper.detect.sheet import PER_MM, pixels

THICKEST_STROKE = 2.4  # mm; anything wider is shading or a solid
FAINT = 0.14  # darkness against its surroundings from which a pixel may be part of a rule
DISTINCT = 0.25  # and from which it is surely print, not show-through
SOLID = 0.55  # darkness against the paper
SHORTEST_RULE = 2.4  # mm
RULE_GAP = 1.2  # mm missing from a broken or dotted rule
LONG_RULE = 12  # mm: only rules this long are mended, or text would turn into rules
SCREENED = 0.1  # share of an area's pixels that are lone specks, from which it is a halftone
SPECK = 1.3  # mm: smaller bits are dust or halftone


def window(rect: Rect, grown: float = 0) -> tuple[slice, slice]:
    """The rows and columns of a rectangle in millimetres."""
    rows = slice(max(0, pixels(rect.y - grown)), max(0, pixels(rect.bottom + grown)))
    return rows, slice(max(0, pixels(rect.x - grown)), max(0, pixels(rect.right + grown)))


def rect_of(box: Sequence[int] | np.ndarray) -> Rect:
    """A box in pixels, in millimetres."""
    return Rect(*(float(value) / PER_MM for value in box[:4]))


def along(mask: np.ndarray, operation: int, length: float, axis: int) -> np.ndarray:
    """Morphology with a line of `length` mm, horizontal for axis 0."""
    size = pixels(length) | 1
    return cv2.morphologyEx(mask, operation, np.ones((size, 1) if axis else (1, size)), borderValue=0)


def _descreened(grey: np.ndarray) -> np.ndarray:
    """The page lightly smoothed, and heavily where a black-and-white scan has turned shading into dots."""
    soft = cv2.GaussianBlur(grey, (5, 5), 0.7)
    specks = cv2.threshold(cv2.absdiff(grey, cv2.medianBlur(grey, 3)), 28, 255, cv2.THRESH_BINARY)[1]
    screened = cv2.blur(specks, (pixels(4),) * 2) > 255 * SCREENED
    if not screened.any():
        return soft
    widened = cv2.dilate(screened.view(np.uint8), np.ones((pixels(2),) * 2))
    return np.where(widened, cv2.GaussianBlur(grey, (0, 0), 0.22 * PER_MM), soft)


def _deepened(grey: np.ndarray) -> np.ndarray:
    """The page with its darkest print made black, however little toner it had."""
    darkest, paper = np.percentile(grey[::3, ::3], [0.05, 90])
    return cv2.subtract(grey, np.full_like(grey, min(0.9 * darkest, 0.55 * paper)))


class PrintMasks:
    """Masks of one straight page. Each is uint8, 1 where it holds."""

    def __init__(self, grey: np.ndarray, faint: float = FAINT) -> None:
        soft = _deepened(_descreened(grey))
        reach = pixels(THICKEST_STROKE) | 1
        surroundings = cv2.morphologyEx(soft, cv2.MORPH_CLOSE, np.ones((reach, reach)))
        self.flat = flattened(soft, PER_MM)
        self.darkness = 255 - cv2.divide(soft, surroundings, scale=255)
        self.solid = (self.flat < 255 * (1 - SOLID)).view(np.uint8)
        self.faint = (self.darkness > 255 * faint).view(np.uint8) | self.solid
        self.distinct = (self.darkness > 255 * DISTINCT).view(np.uint8) | self.solid

    @lazy
    def rules(self) -> tuple[np.ndarray, np.ndarray]:
        """The horizontal and the vertical rules."""

        def rules_along(axis: int) -> np.ndarray:
            thin = self.faint - along(self.faint, cv2.MORPH_OPEN, 0.9, 1 - axis)
            mended = along(along(thin, cv2.MORPH_CLOSE, RULE_GAP, axis), cv2.MORPH_OPEN, LONG_RULE, axis)
            return along(self.faint, cv2.MORPH_OPEN, SHORTEST_RULE, axis) | mended

        return rules_along(0), rules_along(1)

    @lazy
    def grid(self) -> np.ndarray:
        """All rules, lengthened a little so that they meet at the corners."""
        across, down = (along(rules, cv2.MORPH_DILATE, 0.8, axis) for axis, rules in enumerate(self.rules))
        return across | down

    def print_in(self, rect: Rect, inset: float = 0) -> Rect | None:
        """The extent of whatever is printed in an area, dust aside."""
        rows, columns = window(rect, -inset)
        if not self.distinct[rows, columns].any():
            return None
        stats = cv2.connectedComponentsWithStats(self.distinct[rows, columns])[2][1:, :4]
        stats = stats[stats[:, 2:].max(axis=1) >= pixels(SPECK)]
        if not len(stats):
            return None
        low, high = stats[:, :2].min(axis=0), (stats[:, :2] + stats[:, 2:]).max(axis=0)
        return rect_of((low[0] + columns.start, low[1] + rows.start, *(high - low)))
