"""One straight page to its contests, reference marks and areas for writing."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from ballotocr.layout.model import Rect
from ballotocr.layout.rects import bounds
from ballotocr.paper.detect.figures import LARGEST_RING, Box, find_reference_marks, find_rings, find_tables
from ballotocr.paper.detect.groups import Group
from ballotocr.paper.detect.ink import PrintMasks
from ballotocr.paper.detect.sheet import StraightPage
from ballotocr.paper.detect.tables import SMALLEST_CELL, WIDEST_CELL, read_table
from ballotocr.paper.detect.targets import group_targets
from ballotocr.paper.detect.text import COLUMN_HEAD, Text
from ballotocr.paper.detect.votes import first_vote
from ballotocr.paper.rects import ALIGNED, alike, between, holds, shared_width

HEADING_ROOM = 10  # mm above a table in which print is its heading
FEW = 0.025  # share of a page's cells: so few lone boxes above its tables belong to the page's heading
HAIRLINE = 0.05  # darkness of the palest rules, tried only when no others are found
EDGE = 6  # mm at a page's rim where scanners leave shadows
SMALLEST_BOX = 2.7  # mm
NEXT_OPTION = 20  # mm within which a round target has another above or below it
SLIGHT = 5  # mm: the most that a digit or letter printed in a cell measures


@dataclass
class Survey:
    sheet: StraightPage
    groups: list[Group]
    reference_marks: list[Rect]
    left_out: list[Rect]  # empty boxes taken to be for writing, not for marks
    empty: bool  # as the back of a one-sided ballot is
    vote: Rect | None  # a cell that seems to hold a voter's mark


def survey(sheet: StraightPage, all_boxes: bool = False) -> Survey:
    ink = PrintMasks(sheet.grey)
    tables = find_tables(ink)
    groups: list[Group] = []
    left_out: list[Rect] = []
    for reading in chain(_readings(tables, ink), _pale_readings(sheet)):
        if _cell_count(reading[0]) > _cell_count(groups):
            groups, left_out = reading
        if _cell_count(groups) > 1:  # one cell alone is more often a box for initials
            break
    vote = first_vote(groups, tables, ink)
    for group in groups:
        _drop_column_heads(group, sheet.text)
    if not all_boxes:
        fields = [group for group in groups if _is_field(group, groups)]
        groups = [group for group in groups if group not in fields]
        left_out += [cell for group in fields for cell in group.cells]
    empty = not groups and ink.print_in(Rect(0, 0, *sheet.size), inset=EDGE) is None
    return Survey(sheet, _joined(_in_reading_order(groups), ink), find_reference_marks(ink), left_out, empty, vote)


def _readings(tables: list[list[Box]], ink: PrintMasks) -> Iterator[tuple[list[Group], list[Rect]]]:
    """Ways to read a page, from the usual to those that suit a page with no ordinary empty cells."""
    rings = find_rings(ink)
    yield _groups(tables, rings, ink)
    yield _groups(tables, rings, ink, widest=math.inf)
    yield _groups(list(map(_overlooking_digits, tables)), _overlooking_digits(rings), ink)


def _pale_readings(sheet: StraightPage) -> Iterator[tuple[list[Group], list[Rect]]]:
    ink = PrintMasks(sheet.grey, HAIRLINE)
    yield from _readings(find_tables(ink), ink)


def _cell_count(groups: list[Group]) -> int:
    return sum(len(group.cells) for group in groups)


def _groups(
    tables: list[list[Box]], rings: list[Box], ink: PrintMasks, **limits: float
) -> tuple[list[Group], list[Rect]]:
    groups: list[Group] = []
    left_out: list[Rect] = []
    cells = [box for table in tables for box in table]
    loose = _besides([ring for ring in rings if ring.empty], cells)
    for table in tables:
        empty = [box for box in table if box.empty and min(box.rect[2:]) >= SMALLEST_CELL]
        if len(empty) == len(table):
            loose += empty
        elif empty:
            found, areas = read_table(table, ink, **limits)
            if found:  # then small rings in its other cells are bits of Chinese characters
                whole = bounds(box.rect for box in table)
                loose = [ring for ring in loose if not (holds(whole, ring.rect) and ring.in_text)]
            groups += found
            left_out += areas
    sized = [box for box in loose if _target_sized(box, loose)]
    left_out += [box.rect for box in loose if box not in sized and not box.in_text and max(box.rect[2:]) > SLIGHT]
    targets = [box for box in sized if not box.in_text or _repeated(box, loose)]
    # A round target that touches its name could be an O, and is believed only where there is nothing better.
    sure = [box for box in targets if not (box.in_text and _like_an_o(box))]
    if sure or groups:
        targets = [
            box for box in targets if box in sure or any(other.oval and alike(other.rect, box.rect) for other in sure)
        ]
    frames = [box.rect for box in cells if not box.empty]
    left_out = [area for area in left_out if not any(holds(area, box.rect) for box in targets)]
    return groups + group_targets(targets, frames, ink), left_out


def _besides(rings: list[Box], cells: list[Box]) -> list[Box]:
    """The rings that are not just a table's cells over again, or two of them run together."""
    rects = np.array([cell.rect for cell in cells]).reshape(-1, 4)
    low, high, areas = rects[:, :2], rects[:, :2] + rects[:, 2:], rects[:, 2:].prod(axis=1)

    def is_cell(ring: Rect) -> bool:
        shared = (np.minimum(high, (ring.right, ring.bottom)) - np.maximum(low, ring[:2])).clip(0).prod(axis=1)
        return bool((shared > 0.7 * areas).any())

    return [ring for ring in rings if not is_cell(ring.rect)]


def _target_sized(box: Box, boxes: list[Box]) -> bool:
    """A long box is for writing, unless it is one of a set."""
    short, long = sorted(box.rect[2:])
    if long > LARGEST_RING + 2 or long > 3.3 * short:
        return short > SLIGHT and long <= WIDEST_CELL and sum(alike(box.rect, other.rect) for other in boxes) > 2
    return box.oval or short >= SMALLEST_BOX


def _like_an_o(box: Box) -> bool:
    return box.oval and box.rect.width < 1.4 * box.rect.height


def _repeated(box: Box, boxes: list[Box]) -> bool:
    """Whether something that could be part of a letter recurs as only a target would: in a column or a row."""
    rect = box.rect
    like_an_o = _like_an_o(box)
    steps = [
        (abs(other.rect.x - rect.x), abs(other.rect.y - rect.y))
        for other in boxes
        if other.oval == box.oval and alike(other.rect, rect)
    ]
    below = any(x < ALIGNED and 1.3 * rect.height < y < (NEXT_OPTION if like_an_o else math.inf) for x, y in steps)
    return below or (not like_an_o and any(y < ALIGNED and x > 2 * rect.width for x, y in steps))


def _overlooking_digits(boxes: list[Box]) -> list[Box]:
    """The boxes as if those that hold one small character were empty. A table's first column numbers its rows."""
    first = min((box.rect.x for box in boxes if box.rect.width > 0), default=0)
    numbered = len({round(box.rect.x / 5) for box in boxes}) > 1 and not any(box.oval for box in boxes)

    def slight(box: Box) -> bool:
        small = box.content is not None and max(box.content[2:]) < min(SLIGHT, 0.8 * box.rect.width)
        return small and not box.in_text and not (numbered and box.rect.x < first + ALIGNED)

    return [box._replace(content=None) if slight(box) else box for box in boxes]


def _drop_column_heads(group: Group, text: Text) -> None:
    """A header with nothing over the marks looks like a candidate's row, but for its words."""
    if len(group.choices) > 1 and any(COLUMN_HEAD.fullmatch(text.within(label)) for label in group.choices[0].labels):
        del group.choices[0]


def _is_field(group: Group, groups: list[Group]) -> bool:
    """Whether a would-be contest is more likely a box for initials, a number or an example."""
    others = [other for other in groups if other is not group]
    cells = [cell for other in others for cell in other.cells]
    if len(group.cells) == 1 and len(cells) > 1 and not any(alike(cell, group.cells[0]) for cell in cells):
        return True
    ruled = bool(others) and all(other.style in ("rows", "columns") for other in others)
    above = all(group.extent.bottom < other.top + ALIGNED for other in others)
    return group.style in ("boxes", "ovals") and ruled and above and len(group.cells) <= FEW * len(cells)


def _in_reading_order(groups: list[Group]) -> list[Group]:
    """Down each column of the page in turn."""
    columns: list[list[Group]] = []
    for group in sorted(groups, key=lambda group: group.extent.x):
        if not (columns and any(shared_width(group.extent, other.extent) > 5 for other in columns[-1])):
            columns.append([])
        columns[-1].append(group)
    return [
        group
        for column in columns
        for group in sorted(column, key=lambda group: (round(group.top / 3), group.cells[0].x))
    ]


def _joined(groups: list[Group], ink: PrintMasks) -> list[Group]:
    """A table like the one before it, with no heading of its own, continues that contest."""
    joined: list[Group] = []
    for group in groups:
        if joined and _continues(joined[-1], group, ink):
            joined[-1].choices += group.choices
        else:
            joined.append(group)
    return joined


def _continues(before: Group, group: Group, ink: PrintMasks) -> bool:
    first, extent = group.choices[0], group.extent
    if group.titled or group.style != before.style or len(first.cells) != len(before.choices[0].cells):
        return False
    top = group.top - HEADING_ROOM
    if before.extent.bottom < group.top + ALIGNED:
        top = max(top, before.extent.bottom)
    heading = ink.print_in(between(extent.x, top, extent.right, group.top), inset=1)
    return alike(first.cells[0], before.cells[0]) and heading is None
