"""All the voter's ink on one located page."""

from collections.abc import Collection
from functools import cache, partial
from typing import NamedTuple, Protocol

from ballotocr.ink.beside import BesideCells
from ballotocr.ink.candidates import Candidates
from ballotocr.ink.extract import extractors_of
from ballotocr.ink.glance import Glance
from ballotocr.ink.mark import Mark
from ballotocr.ink.outside import AgainstBlank
from ballotocr.ink.seals import Sealed, cells_under, find_seals
from ballotocr.ink.streaks import StreakFinder
from ballotocr.ink.verdicts import Verdicts
from ballotocr.locate.side import Location, Side
from ballotocr.marks.model import Model
from ballotocr.reading import OutsideInk


class Strays(Protocol):
    """The ink outside the cells. Its `unnamed` marks go to the model before it has `findings`."""

    @property
    def unnamed(self) -> list[Mark]: ...

    def findings(self, marked: Collection[int]) -> list[OutsideInk]:
        """`marked` are the indices of the cells that hold a mark."""


class PageInk(NamedTuple):
    """It holds no image, so several pages can wait for the model together."""

    cells: Candidates
    strays: Strays
    sealed: Sealed

    @property
    def unnamed(self) -> list[Mark]:
        return self.cells.unnamed + self.strays.unnamed

    def judged(self, model: Model) -> tuple[Verdicts, list[OutsideInk]]:
        """Once the `unnamed` marks have been named."""
        verdicts = Verdicts(self.cells, model)
        verdicts.doubts |= dict.fromkeys(self.sealed.obscured(verdicts.marks), "obscured")
        return verdicts, self.strays.findings(verdicts.marks)


class InkReader:
    """Prepared once for a side."""

    def __init__(self, side: Side) -> None:
        self._extractors = cache(partial(extractors_of, side))
        self._glance = None if side.blank else Glance(side.lanes)
        self._against_blank = AgainstBlank(side, side.survey) if side.survey else None

    def read(self, location: Location) -> PageInk:
        side, (grey, rgb, placement), comparison = location.side, location.view, location.comparison
        seals = find_seals(rgb, grey, placement.pixels_per_mm) if rgb is not None else None
        finder = StreakFinder(seals.washed if seals else grey, placement, location.fit.offsets, side.page.size)
        wide = self._glance is not None and self._glance.sees_ink(finder.grey, placement)
        inks = [extractor.extract(finder, location.fit) for extractor in self._extractors(wide)]
        sealed = cells_under(seals, [ink.zone for ink in inks], location) if seals else Sealed()
        if self._against_blank and side.survey and comparison:
            washed = side.survey.compare(seals.washed, placement) if seals else comparison
            return PageInk(Candidates(inks), self._against_blank.find(washed, finder), sealed)
        return PageInk(Candidates(inks), BesideCells(side, inks), sealed)
