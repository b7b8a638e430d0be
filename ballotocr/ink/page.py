"""All the voter's ink on one located page."""

from functools import cache, partial
from typing import NamedTuple

from ballotocr.ink.beside import BesideCells
from ballotocr.ink.extract import extractors_of
from ballotocr.ink.glance import Glance
from ballotocr.ink.outside import AgainstBlank
from ballotocr.ink.seals import find_seals, obscured_cells
from ballotocr.ink.streaks import StreakFinder
from ballotocr.ink.verdicts import Verdicts
from ballotocr.locate.side import Location, Side
from ballotocr.marks.model import Model
from ballotocr.reading import OutsideInk


class PageInk(NamedTuple):
    cells: Verdicts
    outside: list[OutsideInk]


class InkReader:
    """Prepared once for a side."""

    def __init__(self, side: Side, model: Model) -> None:
        self._model = model
        self._extractors = cache(partial(extractors_of, side))
        self._glance = None if side.blank else Glance(side.lanes)
        self._against_blank = AgainstBlank(side, side.survey, model) if side.survey else None

    def read(self, location: Location) -> PageInk:
        side, (grey, rgb, placement), comparison = location.side, location.view, location.comparison
        seals = find_seals(rgb, grey, placement.pixels_per_mm) if rgb is not None else None
        finder = StreakFinder(seals.washed if seals else grey, placement, location.fit.offsets, side.page.size)
        wide = self._glance is not None and self._glance.sees_ink(finder.grey, placement)
        inks = [extractor.extract(finder, location.fit) for extractor in self._extractors(wide)]
        if self._against_blank and side.survey and comparison:
            verdicts = Verdicts(inks, self._model)
            washed = side.survey.compare(seals.washed, placement) if seals else comparison
            outside = self._against_blank.find(washed, finder, verdicts.marks)
        else:
            beside = BesideCells(side, inks)
            verdicts = Verdicts(inks, self._model, beside.marks)
            outside = beside.findings()
        if seals:
            verdicts.doubts |= dict.fromkeys(
                obscured_cells(seals, [ink.zone for ink in inks], location, verdicts.marks), "obscured"
            )
        return PageInk(verdicts, outside)
