"""All the voter's ink on located pages."""

from collections.abc import Collection, Sequence
from functools import cache, cached_property
from itertools import islice
from typing import NamedTuple, Protocol

from msgspec import structs

from ballotocr.imaging.seals import Seals, find_seals
from ballotocr.ink.beside import BesideCells
from ballotocr.ink.extract import Cutout, ZoneInk, cut_out, extract
from ballotocr.ink.mark import Mark, name_shapes
from ballotocr.ink.obscured import obscured_cells
from ballotocr.ink.outside import AgainstTemplate
from ballotocr.ink.sheet import SheetInk, sheet_inks
from ballotocr.ink.stencil import stencils_of
from ballotocr.ink.streaks import StreakFinder
from ballotocr.ink.verdicts import read_cells
from ballotocr.marks.context import ContextNetwork
from ballotocr.marks.model import Model
from ballotocr.reading import CellReading, OutsideInk
from ballotocr.registration.side import Location


class Strays(Protocol):
    """The ink outside the cells. Its `unnamed` marks go to the model before it has `findings`."""

    @property
    def unnamed(self) -> list[Mark]: ...

    def findings(self, marked: Collection[int]) -> list[OutsideInk]:
        """`marked` are the indices of the cells that hold a mark."""


class PageInk(NamedTuple):
    cells: tuple[CellReading, ...]
    outside: list[OutsideInk]


class CutPage(NamedTuple):
    """A located page, with its zones cut out."""

    location: Location
    seals: Seals | None
    finder: StreakFinder
    cutouts: list[Cutout]


class InkReader:
    """Keeps what it prepares for each side."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._stencils, self._against_template = cache(stencils_of), cache(AgainstTemplate)

    def read(self, locations: Sequence[Location]) -> list[PageInk]:
        sheets = list(map(self._cut_up, locations))
        inks = _inks(sheets)
        strays = [self._strays(sheet, ink.zones) for sheet, ink in zip(sheets, inks, strict=True)]
        marks = [[*ink.whole_marks.values(), *stray.unnamed] for ink, stray in zip(inks, strays, strict=True)]
        name_shapes(marks, self._model)
        return list(map(self._judged, sheets, inks, strays))

    def separate(self, location: Location) -> SheetInk:
        """The ink in a page's cells, undecided."""
        return _inks([self._cut_up(location)])[0]

    @cached_property
    def _network(self) -> ContextNetwork:
        return ContextNetwork()

    def _cut_up(self, location: Location) -> CutPage:
        side, (grey, rgb, placement), fit = location.side, location.view, location.edges
        seals = find_seals(rgb, grey, placement.pixels_per_mm) if rgb is not None else None
        finder = StreakFinder(seals.washed if seals else grey, placement, fit.offsets, side.page.size)
        cutouts = [cut_out(stencil, finder, fit.rule_width) for stencil in self._stencils(side)]
        return CutPage(location, seals, finder, cutouts)

    def _strays(self, sheet: CutPage, inks: Sequence[ZoneInk]) -> Strays:
        location, seals, finder, _ = sheet
        side = location.side
        if not (side.knows_print and side.survey and location.comparison):
            return BesideCells(side, inks)
        washed = side.survey.compare(seals.washed, finder.placement) if seals else location.comparison
        return self._against_template(side, side.survey).find(washed, finder)

    def _judged(self, sheet: CutPage, ink: SheetInk, strays: Strays) -> PageInk:
        cells = read_cells(ink, self._network, self._model.threshold)
        marked = {index for index, cell in enumerate(cells) if cell.best_guess != "blank"}
        side, _, _, fit, _ = location = sheet.location
        doubts = dict.fromkeys(side.edges.lost_cells(fit) if side.edges else [], "lost")
        if (learnt := side.learnt) and learnt.printed:
            doubts |= dict.fromkeys(marked & {*learnt.inked} - {*learnt.printed, *learnt.printlike}, "printed")
        if sheet.seals:
            under = obscured_cells(sheet.seals, [each.zone for each in ink.zones], location, marked)
            doubts |= dict.fromkeys(under, "obscured")
        for index, doubt in doubts.items():
            cells[index] = structs.replace(cells[index], doubt=doubt)
        # What every sheet has tells no voter from another.
        for index in {*learnt.printlike} - {*learnt.printed} if learnt else ():
            cells[index] = structs.replace(cells[index], handwriting=None)
        return PageInk(tuple(cells), strays.findings(marked))


def _inks(sheets: Sequence[CutPage]) -> list[SheetInk]:
    zones = iter(extract([cutout for sheet in sheets for cutout in sheet.cutouts]))
    return sheet_inks([list(islice(zones, len(sheet.cutouts))) for sheet in sheets])
