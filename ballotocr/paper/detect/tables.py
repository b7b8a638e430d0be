"""Which cells of a table are for marks, and whose they are.

A table with its names in columns is transposed first, so that all the rest can speak of rows.
"""

from itertools import groupby
from statistics import median

from ballotocr.layout.model import Rect
from ballotocr.layout.rects import bounds
from ballotocr.paper.detect.figures import Box
from ballotocr.paper.detect.groups import Choice, Group
from ballotocr.paper.detect.ink import PrintMasks, window
from ballotocr.paper.rects import ALIGNED, clusters, shared_height, shared_width, transposed

SMALLEST_CELL = 3.5  # mm
WIDEST_CELL = 50  # mm; a wider empty cell is for writing, unless the page has no other
MOST_RESPONSES = 6  # more empty cells side by side belong to different options
HEADER_SHADE = 12  # grey levels by which a header is darker than every other row
SPOILT = 0.2  # share of a mark column's cells that may hold a stamp or a smudge


def read_table(table: list[Box], ink: PrintMasks, widest: float = WIDEST_CELL) -> tuple[list[Group], list[Rect]]:
    """The table's contests, and its areas for writing."""
    if not _names_in_columns(table):
        return _read_rows(table, ink, widest)
    groups, areas = _read_rows([box._replace(rect=transposed(box.rect)) for box in table], None, widest)
    for group in groups:
        group.style, group.top = "columns", min(box.rect.y for box in table)
        group.headers = list(map(transposed, group.headers))
        for choice in group.choices:
            choice.cells, choice.labels = list(map(transposed, choice.cells)), list(map(transposed, choice.labels))
            choice.write_in = choice.write_in and transposed(choice.write_in)
    return groups, list(map(transposed, areas))


def _names_in_columns(table: list[Box]) -> bool:
    empty = [box.rect for box in table if box.empty]
    row = max(clusters(empty, lambda rect: rect.centre[1]), key=len)
    column = max(clusters(empty, lambda rect: rect.centre[0]), key=len)
    cell = sorted(row)[len(row) // 2]
    printed = [box.rect for box in table if not box.empty]
    beside = [rect for rect in printed if shared_height(rect, cell) > ALIGNED]
    in_line = [rect for rect in printed if shared_width(rect, cell) > ALIGNED and rect.width < 1.5 * cell.width]
    if not in_line or not beside:
        return bool(in_line) and len(row) > 1
    if len(row) <= len(column):
        return False
    if max(rect.width for rect in beside) < 1.8 * cell.width and any(rect.y > cell.y for rect in in_line):
        return True
    tall = any(rect.height > 1.3 * max(rect.width, cell.height) for rect in in_line)
    return tall or (len(row) > MOST_RESPONSES and len(beside) <= 2)


def _read_rows(table: list[Box], ink: PrintMasks | None, widest: float) -> tuple[list[Group], list[Rect]]:
    rows = [sorted(row, key=lambda box: box.rect.x) for row in clusters(table, lambda box: box.rect.y)]
    body = [row for row in rows if any(box.empty and min(box.rect[2:]) >= SMALLEST_CELL for box in row)]
    if len(body) > 1 and body[0] is rows[0] and _is_header(body[0], body[1:], ink):
        del body[0]
    columns, areas = _mark_columns(body, widest)
    if not columns:
        return [], areas
    marks = {box.rect for column in columns for box in column}
    # A row whose only empty cell is smudged lies between rows that are not.
    for above, row, below in zip(rows, rows[1:], rows[2:], strict=False):
        if row not in body and above in body and below in body:
            marks |= {box.rect for box in row if _smudged(box, above, marks)}
    groups, heading = [], []
    for marked, run in groupby(rows, lambda row: any(box.rect in marks for box in row)):
        if not marked:
            heading = list(run)
            continue
        choices = [choice for row in run for choice in _choices(row, marks)]
        sides = clusters(choices, lambda choice: choice.cells[0].x)
        choices = [choice for side in sides for choice in sorted(side, key=lambda choice: choice.cells[0].y)]
        named = [box.rect for row in heading for box in row]
        headers = [_header(cell, named) for cell in choices[0].cells]
        top = min(rect.y for rect in (*named, *choices[0].cells))
        groups.append(Group("rows", choices, headers, top, titled=any(len(row) == 1 for row in heading)))
    return groups, areas


def _is_header(first: list[Box], rest: list[list[Box]], ink: PrintMasks | None) -> bool:
    """Whether the first row is a header, although it has an empty cell."""
    printed = [box.rect for box in first if not box.empty]
    if any(box.empty and _same_column(box.rect, rect) for box in rest[0] for rect in printed):
        return True
    heights = [row[0].rect.height for row in rest]
    if len(rest) > 1 and max(heights) - min(heights) < 0.6 and abs(first[0].rect.height - heights[0]) > 0.9:
        return True
    if ink is None or len(rest) < 2:
        return False
    shade, *others = (
        float(ink.flat[window(next(box.rect for box in row if box.empty), -0.5)].mean()) for row in (first, *rest)
    )
    return shade < min(others) - HEADER_SHADE


def _same_column(first: Rect, second: Rect) -> bool:
    return abs(first.x - second.x) < ALIGNED and abs(first.right - second.right) < ALIGNED


def _mark_columns(body: list[list[Box]], widest: float) -> tuple[list[list[Box]], list[Rect]]:
    """The columns for marks, and the extents of the other empty ones."""
    by_left = clusters((box for row in body for box in row), lambda box: box.rect.x)
    columns = [column for same in by_left for column in clusters(same, lambda box: box.rect.right)]
    empty = [column for column in columns if sum(not box.empty for box in column) <= SPOILT * len(column)]

    def width(column: list[Box]) -> float:
        return median(box.rect.width for box in column)

    # A narrow empty column is a gutter; a short one is a stray cell, such as a footer's.
    longest = max(map(len, empty), default=0)
    sound = [
        column
        for column in empty
        if max(SMALLEST_CELL, 0.45 * min(column[0].rect.height, 15)) <= width(column)
        and (len(column) > 1 or longest < 3)
    ]
    narrowest = min(map(width, sound), default=0)
    kept = [column for column in sound if width(column) <= min(widest, 1.9 * narrowest)]
    return kept, [bounds(box.rect for box in column) for column in sound if column not in kept]


def _smudged(box: Box, neighbours: list[Box], marks: set[Rect]) -> bool:
    """Whether a cell stands in a mark column and holds only a thin line or a blot, where a header would hold a word."""
    in_column = any(other.rect in marks and _same_column(box.rect, other.rect) for other in neighbours)
    return in_column and box.content is not None and min(box.content[2:]) < 1.6


def _choices(row: list[Box], marks: set[Rect]) -> list[Choice]:
    """The options of one row. It holds more than one when the table is set in two or three sides."""
    kinds = [(box.rect in marks, box.rect.width) for box in row]
    half = len(row) // 2
    mirrored = all(a[0] == b[0] and abs(a[1] - b[1]) < ALIGNED for a, b in zip(kinds, kinds[::-1], strict=True))
    if mirrored and len(row) % 2 == 0 and half > 1 and not all(mark for mark, _ in kinds):
        return [*_choices(row[:half], marks), *_choices(row[half:], marks)]
    runs = [(marked, list(run)) for marked, run in groupby(row, lambda box: box.rect in marks)]
    cells = [[box.rect for box in run] for marked, run in runs if marked]
    labels = [run for marked, run in runs if not marked]
    if not cells:
        return []
    if len(labels) < len(cells):  # the name stands between its responses
        cells, labels = [[cell for run in cells for cell in run]], labels or [[]]
    elif len(labels) > len(cells) and _span(labels[-1]) > _span(labels[0]):
        labels = labels[1:]
    return [_choice(own, named) for own, named in zip(cells, labels, strict=False)]


def _span(boxes: list[Box]) -> float:
    return max(box.rect.width for box in boxes)


def _choice(cells: list[Rect], labels: list[Box]) -> Choice:
    """An option whose name is not printed is a write-in."""
    roomy = [box for box in labels if box.rect.width > 0.5 * _span(labels)]
    unnamed = bool(roomy) and all(box.empty for box in roomy)
    return Choice(cells, [box.rect for box in labels], roomy[0].rect if unnamed else None)


def _header(cell: Rect, named: list[Rect]) -> Rect:
    over = [rect for rect in named if _same_column(rect, cell)]
    return max(over, key=lambda rect: rect.y, default=cell._replace(y=cell.y - 8, height=8))
