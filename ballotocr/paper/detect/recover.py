"""The blank, from marked sheets: print is what they all have, and a mark is what only some have."""

from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import replace

import numpy as np

from ballotocr.imaging.composite import common_print
from ballotocr.paper.detect.align import Overlay, Print
from ballotocr.paper.detect.ink import PrintMasks
from ballotocr.paper.detect.sheet import PER_MM, StraightPage
from ballotocr.paper.detect.straighten import levelled

MOST_COPIES = 15  # of one page; more add nothing to its blank
ENOUGH_COPIES = 5
MAY_LACK = 0.2  # share of the copies


class Pile:
    """Copies of one page, laid over the first."""

    def __init__(self, first: Print) -> None:
        self.first = first
        self.copies = [Overlay(first.grey, 0, (0, 0))]

    def take(self, others: list[Print], pool: Executor) -> list[Print]:
        """Adds the sheets that are copies of this page, and returns the rest. A page with its own text is no copy."""
        overlays = list(pool.map(lambda other: None if other.sheet.text else self.first.overlay(other), others))
        self.copies = [*self.copies, *filter(None, overlays)][:MOST_COPIES]
        return [other for other, overlay in zip(others, overlays, strict=True) if not overlay]

    def blank(self) -> StraightPage:
        sheet, count = self.first.sheet, len(self.copies)
        if count == 1:
            return sheet
        sheet = replace(sheet, grey=blank_of([copy.grey for copy in self.copies]))
        # Each sheet slips its own way in the feeder; the paper's true frame is where they lie on the whole.
        x, y = np.median([copy.offset for copy in self.copies], axis=0)
        sheet = sheet.warped(np.array([[1, 0, x], [0, 1, y], [0, 0, 1]]))
        sheet = levelled(sheet, PrintMasks(sheet.grey), tolerance=0)[0]
        sheet = sheet.noting(
            f"The blank was recovered from {count} sheets of this page. Look at it for marks that remain."
        )
        if count < ENOUGH_COPIES:
            sheet = sheet.noting(f"Give at least {ENOUGH_COPIES} sheets, with different votes, for a cleaner blank.")
        # Most sheets are fed the right way up.
        return sheet.turned(Counter(copy.turns for copy in self.copies).most_common(1)[0][0])


def sort_into_piles(chunks: Iterable[Iterable[StraightPage]], pool: Executor) -> list[Pile]:
    """A pile for each different page, in the order of their first sheets. A chunk's sheets are compared all at once."""
    piles: list[Pile] = []
    for sheets in chunks:
        unsorted = list(pool.map(Print, sheets))
        for pile in piles:
            unsorted = pile.take(unsorted, pool)
        while unsorted:
            piles.append(Pile(unsorted[0]))
            unsorted = piles[-1].take(unsorted[1:], pool)
    return piles


def blank_of(copies: Sequence[np.ndarray]) -> np.ndarray:
    """Here nobody is asked about a mark that stays, so of a few copies every one must have the print."""
    return common_print(copies, PER_MM, may_lack=int(MAY_LACK * (len(copies) - 1)))
