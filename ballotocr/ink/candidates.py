"""The ink in a page's cells that may be votes, before the model has named any of it."""

from collections.abc import Sequence
from itertools import islice

from ballotocr.ink.extract import ZoneInk
from ballotocr.ink.mark import Mark, marks_of
from ballotocr.ink.tangles import cut, tangles_of

GHOST, FAINT = 30, 44  # darkness of 255: below the first is show-through; below the second a mark is doubtful
GHOST_SHARE, FAINT_SHARE = 0.25, 0.42  # the same, as shares of the voter's other marks


class Candidates:
    """`marks` and `ghosts` are by the page's index of the cell."""

    def __init__(self, inks: Sequence[ZoneInk], marks: Sequence[dict[int, Mark]]) -> None:
        self.inks = inks
        found = {ink.zone.indices[cell]: own[cell] for ink, own in zip(inks, marks, strict=True) for cell in own}
        peaks = sorted(mark.peak for mark in found.values())
        pen = peaks[len(peaks) * 2 // 3] if peaks else 0  # the darkness of this voter's pen
        ghost = max(GHOST, min(GHOST_SHARE * pen, FAINT))
        self.faint = max(FAINT, FAINT_SHARE * pen)
        self.marks = {index: mark for index, mark in found.items() if mark.peak >= ghost}
        # On a sheet with nothing darker, even a ghost of a mark may be the voter's.
        self.ghosts = {index: mark for index, mark in found.items() if mark.peak < ghost and pen < FAINT}
        self.tangles = [tangle for ink in inks for tangle in tangles_of(ink.ownership, ghost)]

    @property
    def parts(self) -> list[Mark]:
        return [part for tangle in self.tangles for part in tangle.parts]

    @property
    def unnamed(self) -> list[Mark]:
        return [*self.marks.values(), *self.ghosts.values(), *self.parts]


def candidates_of(pages: Sequence[Sequence[ZoneInk]]) -> list[Candidates]:
    marks = iter(marks_of([(ink.cells.blots, ink.zone) for inks in pages for ink in inks]))
    candidates = [Candidates(inks, list(islice(marks, len(inks)))) for inks in pages]
    cut([tangle for page in candidates for tangle in page.tangles if not tangle.slight])
    return candidates
