"""All the voter's ink on located pages."""

from collections.abc import Collection, Sequence
from functools import cache
from itertools import islice
from typing import NamedTuple, Protocol

from ballotocr.ink.beside import BesideCells
from ballotocr.ink.candidates import Candidates, candidates_of
from ballotocr.ink.extract import Cutout, ZoneInk, cut_out, extract
from ballotocr.ink.glance import Glance
from ballotocr.ink.mark import Mark, name_shapes
from ballotocr.ink.outside import AgainstBlank
from ballotocr.ink.seals import Seals, find_seals, obscured_cells
from ballotocr.ink.stencil import stencils_of
from ballotocr.ink.streaks import StreakFinder
from ballotocr.ink.verdicts import Verdicts
from ballotocr.locate.side import Location
from ballotocr.marks.model import Model
from ballotocr.reading import OutsideInk


class Strays(Protocol):
    """The ink outside the cells. Its `unnamed` marks go to the model before it has `findings`."""

    @property
    def unnamed(self) -> list[Mark]: ...

    def findings(self, marked: Collection[int]) -> list[OutsideInk]:
        """`marked` are the indices of the cells that hold a mark."""


class PageInk(NamedTuple):
    cells: Verdicts
    outside: list[OutsideInk]


class Sheet(NamedTuple):
    """A located page, with its zones cut out."""

    location: Location
    seals: Seals | None
    finder: StreakFinder
    cutouts: list[Cutout]


class InkReader:
    """Keeps what it prepares for each side."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._stencils, self._against_blank = cache(stencils_of), cache(AgainstBlank)
        self._glance = cache(lambda side: Glance(side.lanes))

    def read(self, locations: Sequence[Location]) -> list[PageInk]:
        sheets = list(map(self._cut_up, locations))
        zones = iter(extract([cutout for sheet in sheets for cutout in sheet.cutouts]))
        inks = [list(islice(zones, len(sheet.cutouts))) for sheet in sheets]
        candidates, strays = candidates_of(inks), list(map(self._strays, sheets, inks))
        name_shapes([one.unnamed + other.unnamed for one, other in zip(candidates, strays, strict=True)], self._model)
        return list(map(self._judged, sheets, candidates, strays))

    def _cut_up(self, location: Location) -> Sheet:
        side, (grey, rgb, placement), fit = location.side, location.view, location.fit
        seals = find_seals(rgb, grey, placement.pixels_per_mm) if rgb is not None else None
        finder = StreakFinder(seals.washed if seals else grey, placement, fit.offsets, side.page.size)
        wide = not side.blank and self._glance(side).sees_ink(finder.grey, placement)
        cutouts = [cut_out(stencil, finder, fit.rule_width) for stencil in self._stencils(side, wide)]
        return Sheet(location, seals, finder, cutouts)

    def _strays(self, sheet: Sheet, inks: list[ZoneInk]) -> Strays:
        location, seals, finder, _ = sheet
        side = location.side
        if not (side.survey and location.comparison):
            return BesideCells(side, inks)
        washed = side.survey.compare(seals.washed, finder.placement) if seals else location.comparison
        return self._against_blank(side, side.survey).find(washed, finder)

    def _judged(self, sheet: Sheet, candidates: Candidates, strays: Strays) -> PageInk:
        verdicts = Verdicts(candidates, self._model)
        if sheet.seals:
            zones = [ink.zone for ink in candidates.inks]
            obscured = obscured_cells(sheet.seals, zones, sheet.location, verdicts.marks)
            verdicts.doubts |= dict.fromkeys(obscured, "obscured")
        return PageInk(verdicts, strays.findings(verdicts.marks))
