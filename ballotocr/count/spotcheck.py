"""Checking the machine: the cells that it counted without asking, and the ballots that the rules made invalid."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from ballotocr.count.counting import INVALID, votes_on
from ballotocr.count.interpret import CERTAIN, Verdict
from ballotocr.count.side import BLANK, MARKS, Side
from ballotocr.count.store import Count
from ballotocr.count.totals import decode_standing


class CountedCell(NamedTuple):
    sheet: str
    cell: int
    mark: str
    confidence: float


def groups(count: Count) -> list[tuple[str, str, int]]:
    """Each contest and response, with its number of cells counted automatically. Blank cells have no response."""
    with count.snapshot():
        letters: dict[tuple[str, int], list[str]] = {place: [] for place in count.sides}
        for _, verdict in _verdicts(count):
            letters[verdict.layout, verdict.page].append(_automatic(verdict))
        cells: Counter[tuple[str, str]] = Counter()
        for place, side in count.sides.items():
            sheets = "".join(letters[place])
            for index, (cell, responses) in enumerate(zip(side.cells, _responses(side), strict=True)):
                column = sheets[index :: len(side.cells)]
                for letter, response in responses.items():
                    cells[cell.contest.id, response] += column.count(letter)
    return [(contest, response, number) for (contest, response), number in cells.items() if number]


def counted(count: Count, contest: str, response: str, offset: int = 0, limit: int = 60) -> list[CountedCell]:
    """One of the `groups`, least sure first."""
    most = offset + limit
    found: list[tuple[int, int, int, str, str]] = []
    bar = CERTAIN + 1  # a cell this sure comes after enough of those found already
    with count.snapshot():
        wanted = {place: _members(side, contest, response) for place, side in count.sides.items()}
        for order, (sheet, verdict) in enumerate(_verdicts(count)):
            confidence = verdict.confidence
            for index, letters in wanted[verdict.layout, verdict.page]:
                if confidence[index] < bar and verdict.marks[index] in letters and _is_automatic(verdict, index):
                    found.append((confidence[index], order, index, sheet, verdict.marks[index]))
            if len(found) > 2 * most:
                found = sorted(found)[: most + 1]
                bar = found[-1][0]
    page = sorted(found)[offset:most]
    return [CountedCell(sheet, cell, MARKS[letter], sure / CERTAIN) for sure, _, cell, sheet, letter in page]


def invalid(count: Count, offset: int = 0, limit: int = 60) -> list[tuple[str, str, str]]:
    """The sheet, contest and fate of each overvoted, undervoted or voided contest, in the order of scanning."""
    with count.snapshot():
        sides = count.sides
        found = (
            (sheet, vote.contest, vote.fate)
            for sheet, verdict in _verdicts(count, "invalid")
            for vote in votes_on(sides[verdict.layout, verdict.page], verdict)
            if vote.fate in INVALID
        )
        return list(islice(found, offset, offset + limit))


def _verdicts(count: Count, condition: str = "true") -> Iterator[tuple[str, Verdict]]:
    for sheet, stored in count.db.execute(f"SELECT sheet, standing FROM sheets WHERE {condition} ORDER BY id"):
        if verdict := decode_standing(stored).verdict:
            yield sheet, verdict


def _automatic(verdict: Verdict) -> str:
    """The marks, with a space for each cell that a person has decided or has yet to."""
    if "y" not in verdict.review and "p" not in verdict.stages:
        return verdict.marks
    return "".join([letter if _is_automatic(verdict, cell) else " " for cell, letter in enumerate(verdict.marks)])


def _is_automatic(verdict: Verdict, cell: int) -> bool:
    return verdict.review[cell] != "y" and verdict.stages[cell] != "p"


def _members(side: Side, contest: str, response: str) -> list[tuple[int, set[str]]]:
    """The cells that can be in a group, each with the letters that put it there."""
    return [
        (index, letters)
        for index, responses in enumerate(_responses(side))
        if side.cells[index].contest.id == contest
        if (letters := {letter for letter, given in responses.items() if given == response})
    ]


def _responses(side: Side) -> list[dict[str, str]]:
    """For each cell, the group that each letter puts it in."""
    return [
        {letter: cell.column or response for letter, response in block.responses.items()}
        | dict.fromkeys(block.voids, "void")
        | {BLANK: ""}
        for block in side.blocks
        for cell in side.cells[block.span]
    ]
