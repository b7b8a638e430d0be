"""Chooses the sizes that put an election on the fewest sides, and which entries go where."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from ballotocr.layout.election import Election, Question
from ballotocr.paper.design.columns import Columns
from ballotocr.paper.design.frame import Frame
from ballotocr.paper.design.rows import Rows
from ballotocr.paper.design.table import Density, Setting, TablePrinter, entries_of

CONTEST_GAP_MM = 6.0
LEAST_TABLE_MM = 36.0  # wide, beside others
LEAST_ROWS = 5  # in a table beside others
LEAST_PART = 4  # entries worth starting a contest with at the foot of a page


class Part(NamedTuple):
    """Some of a contest's entries, on one page."""

    table: TablePrinter
    entries: range
    page: int
    top: float


class NoRoom(Exception):
    def __init__(self, index: int, too_wide: bool) -> None:
        self.index, self.too_wide = index, too_wide


def plan(election: Election, frame: Frame, densities: Sequence[Density]) -> list[Part]:
    """The roomiest arrangement among those with the fewest pages. Raises NoRoom if there is none."""
    most_cells = frame.area.width * frame.area.height / (densities[-1].cell_width * densities[-1].cell_height)
    for index, question in enumerate(election.contests):
        if not may_split(question) and question.entries * len(question.columns) > most_cells:
            raise NoRoom(index, too_wide=False)  # not worth measuring
    setting = Setting(frame.typesetter, frame.wording, election.design.numbers, frame.area.x, frame.area.width)
    entries = [entries_of(question, frame.wording) for question in election.contests]

    @cache
    def table(index: int, density: Density, abreast: int) -> TablePrinter:
        question = election.contests[index]
        # Motions are sentences, which read badly down a column.
        names = question.names or (election.design.names if question.seats is not None else "rows")
        most = 1 if names == "columns" else max(1, len(entries[index]) // LEAST_ROWS)
        if abreast > most:
            return table(index, density, most)
        if names == "columns":
            return Columns(question, entries[index], setting, density)
        rows = Rows(question, entries[index], setting, density, abreast)
        return rows if rows.fits_across or abreast == 1 else table(index, density, abreast - 1)

    best: list[Part] = []
    for density, abreast in _choices(frame.area.width, densities):
        try:
            parts = list(_flow((table(index, density, abreast) for index in range(len(entries))), frame))
        except NoRoom as error:
            failure = error
            continue
        if not best or parts[-1].page < best[-1].page:
            best = parts
        if best[-1].page == 1:
            break
    if not best:
        raise failure
    return best


def may_split(question: Question) -> bool:
    """Each side is counted by itself, so a rule about a voter's marks as a whole cannot reach across sides."""
    can_overvote = (question.most_approvals or question.entries) < question.entries
    needs_blanks = question.threshold is not None and question.threshold.of == "valid-marked"
    return not (can_overvote or needs_blanks or question.minimum or question.voids)


def _choices(width: float, densities: Sequence[Density]) -> list[tuple[Density, int]]:
    """Each density with each number of tables across the page, the most welcome first."""
    choices = [(density, count) for density in densities for count in range(1, int(width / LEAST_TABLE_MM) + 1)]
    if densities[0].is_cramped:  # once cells are small, only their size matters
        return choices
    # Taller cells keep neighbours' marks apart; fewer tables are easier to read.
    return sorted(choices, key=lambda choice: -choice[0].cell_height / math.sqrt(choice[1]))


def _flow(tables: Iterator[TablePrinter], frame: Frame) -> Iterator[Part]:
    page, top, bottom = 1, frame.top(1), frame.area.bottom
    for index, table in enumerate(tables):
        if not table.fits_across:
            raise NoRoom(index, too_wide=True)
        if table.question.page > page and top > frame.top(page):
            page, top = page + 1, frame.top(page + 1)
        rest = range(len(table.entries))
        splits = may_split(table.question)
        needs_pages = table.height(rest) > bottom - frame.top(2)
        while rest:
            fresh = top == frame.top(page)
            part = _most_that_fits(table, rest, bottom - top)
            worth_starting = len(part) >= 1 if fresh else needs_pages and len(part) >= LEAST_PART
            if part == rest or (splits and worth_starting):
                yield Part(table, part, page, top)
                top += table.height(part) + CONTEST_GAP_MM
                rest = rest[len(part) :]
            elif fresh:
                raise NoRoom(index, too_wide=False)
            if rest:
                page, top = page + 1, frame.top(page + 1)


def _most_that_fits(table: TablePrinter, entries: range, room: float) -> range:
    if table.height(entries) <= room:
        return entries
    return entries[: bisect_right(range(1, len(entries)), room, key=lambda count: table.height(entries[:count]))]
