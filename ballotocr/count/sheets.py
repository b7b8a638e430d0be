"""Looking at the sheets of a count, one at a time or all in turn."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from ballotocr.count.interpret import CERTAIN, STAGES
from ballotocr.count.settle import UNTRIED, decode_outcome
from ballotocr.count.side import MARKS
from ballotocr.count.store import Count
from ballotocr.count.totals import Standing, State, decode_standing
from ballotocr.errors import UsageError
from ballotocr.layout.model import Cell, Layout
from ballotocr.reading import Outcome

Status = Literal["read", "duplicate", "empty", "set-aside"]
STATUSES: dict[State, Status] = {
    "counted": "read",
    "pending": "read",
    "suspected": "read",
    "duplicate": "duplicate",
    "empty": "empty",
}


class CellState(NamedTuple):
    cell: Cell
    mark: str
    confidence: float
    stage: str
    review: bool


class Sheet(NamedTuple):
    sheet: str
    file: str
    number: int
    batch: str
    state: State
    reason: str
    outcome: Outcome  # the machine's, whatever people decided since
    layout: Layout | None  # None where the sheet adds to no contest
    page: int | None
    cells: list[CellState]
    write_ins: dict[int, str]


class Image(NamedTuple):
    file: str
    number: int
    batch: str
    sheet: str
    status: Status
    state: State
    reason: str
    standing: Standing  # of the sheet, which a duplicate shares with its first image
    model: str


def image_status(standing: Standing, first: bool, withdrawn: str | None) -> tuple[Status, State, str]:
    """What became of one image of a sheet, and why. Only the first can count."""
    if withdrawn is not None:
        return "set-aside", "withdrawn", f"Withdrawn with its batch: {withdrawn}"
    if not first and standing.state != "empty":
        return "duplicate", "duplicate", "A copy of an image that is already in the count."
    reason = f"Rejected: {standing.reason}" if standing.state == "rejected" else standing.reason
    return STATUSES.get(standing.state, "set-aside"), standing.state, reason


def images(count: Count) -> Iterator[Image]:
    """Every image seen, in the order of scanning."""
    rows = count.db.execute(
        "SELECT file, number, images.batch, sheet, images.id = image, withdrawn, standing, model"
        " FROM images CROSS JOIN sheets USING (sheet) ORDER BY images.id"
    )
    for file, number, batch, sheet, first, withdrawn, stored, model in rows:
        standing = decode_standing(stored)
        yield Image(file, number, batch, sheet, *image_status(standing, first, withdrawn), standing, model)


def untried(count: Count) -> list[str]:
    """The sheets that were read before a style or a template came, and have yet to be tried against it.

    Left out are those that a person has entered or rejected, and files that could not be decoded.
    """
    query = (
        "SELECT sheets.sheet FROM sheets JOIN images ON images.id = image"
        f" WHERE retry AND retry & {UNTRIED} AND withdrawn IS NULL AND NOT unfinished"
        " AND sheets.sheet NOT IN (SELECT sheet FROM decisions WHERE subject = 'sheet') ORDER BY sheets.id"
    )
    return [sheet for (sheet,) in count.db.execute(query)]


def standing_of(count: Count, sheet: str) -> Standing:
    row = count.db.execute("SELECT standing FROM sheets WHERE sheet = ? AND state != 'gone'", [sheet]).fetchone()
    if row is None:
        raise UsageError(f"there is no sheet {sheet} in this count")
    return decode_standing(row[0])


def reading_of(count: Count, sheet: str) -> Outcome:
    (digest,) = count.db.execute("SELECT outcome FROM sheets WHERE sheet = ?", [sheet]).fetchone()
    return decode_outcome(count.blob(digest))


def sheet_of(count: Count, sheet: str) -> Sheet:
    with count.snapshot():
        standing = standing_of(count, sheet)
        query = "SELECT file, number FROM sheets JOIN images ON images.id = image WHERE sheets.sheet = ?"
        file, number = count.db.execute(query, [sheet]).fetchone()
        facts = sheet, file, number, standing.batch, standing.state, standing.reason, reading_of(count, sheet)
        if not (verdict := standing.verdict):
            return Sheet(*facts, None, None, [], {})
        side = count.sides[verdict.layout, verdict.page]
    columns = zip(side.cells, verdict.marks, verdict.confidence, verdict.stages, verdict.review, strict=True)
    cells = [
        CellState(cell, MARKS[letter], confidence / CERTAIN, STAGES[stage], review == "y")
        for cell, letter, confidence, stage, review in columns
    ]
    return Sheet(*facts, side.layout, side.page, cells, verdict.names)
