"""The blank, from marked sheets: print is what they all have, and a mark is what only some have."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import cv2
import numpy as np

from ballotocr.paper.detect.align import Overlay, Print
from ballotocr.paper.detect.ink import FAINT, LONG_RULE, Ink, along
from ballotocr.paper.detect.sheet import Sheet
from ballotocr.paper.detect.straighten import levelled

MOST_COPIES = 15  # of one page; more add nothing to its blank
ENOUGH_COPIES = 5
LIGHT_QUANTILE = 0.8  # a pixel is print if it is dark on more than this share of the copies


class Pile:
    """Copies of one page, laid over the first."""

    def __init__(self, first: Print) -> None:
        self.first = first
        self.copies = [Overlay(first.grey, 0, (0, 0))]

    def take(self, other: Print) -> bool:
        """Adds the sheet if it is a copy of this page."""
        overlay = self.first.overlay(other)
        if overlay and len(self.copies) < MOST_COPIES:
            self.copies.append(overlay)
        return overlay is not None

    def blank(self) -> Sheet:
        sheet, count = self.first.sheet, len(self.copies)
        if count == 1:
            return sheet
        sheet = replace(sheet, grey=common_print(np.stack([copy.grey for copy in self.copies])))
        # Each sheet slips its own way in the feeder; the paper's true frame is where they lie on the whole.
        x, y = np.median([copy.offset for copy in self.copies], axis=0)
        sheet = levelled(sheet.warped(np.array([[1, 0, x], [0, 1, y], [0, 0, 1]])), tolerance=0)[0]
        sheet = sheet.noting(
            f"The blank was recovered from {count} sheets of this page. Look at it for marks that remain."
        )
        if count < ENOUGH_COPIES:
            sheet = sheet.noting(f"Give at least {ENOUGH_COPIES} sheets, with different votes, for a cleaner blank.")
        # Most sheets are fed the right way up.
        return sheet.turned(Counter(copy.turns for copy in self.copies).most_common(1)[0][0])


def sort_into_piles(sheets: Iterable[Sheet]) -> list[Pile]:
    """A pile for each different page, in the order of their first sheets. Pages with text of their own stand alone."""
    piles: list[Pile] = []
    for sheet in sheets:
        printed = Print(sheet)
        if sheet.text or not any(pile.take(printed) for pile in piles):
            piles.append(Pile(printed))
    return piles


def common_print(copies: np.ndarray) -> np.ndarray:
    """(n, height, width) aligned grey pages to their blank.

    Ink only ever darkens, so a light quantile outlasts a mark that most voters made, where the median would keep it.
    Each copy's print is first spread by a pixel, so that a thin rule survives a slight misalignment.
    """
    spread = np.stack([cv2.erode(copy, np.ones((3, 3))) for copy in copies])
    rank = int(np.ceil(LIGHT_QUANTILE * (len(copies) - 1)))
    median = _ranked(copies, len(copies) // 2)
    return np.where(_long_rules(median), median, np.maximum(median, _ranked(spread, rank)))


def _long_rules(page: np.ndarray) -> np.ndarray:
    """Voters do not draw these, so most of the copies are enough to vouch for them."""
    ink = Ink(page)
    thin = ink.faint & (ink.darkness > 255 * FAINT)
    across, down = (along(thin, cv2.MORPH_OPEN, LONG_RULE, axis) for axis in (0, 1))
    return cv2.dilate(across | down, np.ones((3, 3)))


def _ranked(copies: np.ndarray, rank: int) -> np.ndarray:
    """Each pixel's value of that rank, from the darkest. Sorting whole pages is far quicker than each pixel alone."""
    pages = list(copies)
    for settled in range(len(pages) - 1, rank - 1, -1):
        for index in range(settled):
            pair = pages[index : index + 2]
            pages[index : index + 2] = np.minimum(*pair), np.maximum(*pair)
    return pages[rank]
