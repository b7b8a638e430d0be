"""Lone boxes and ovals, grouped into contests by how they line up."""

import math
from itertools import pairwise
from statistics import median_low

import cv2

from ballotocr.layout.model import Rect
from ballotocr.layout.rects import bounds
from ballotocr.paper.detect.figures import Box
from ballotocr.paper.detect.groups import Choice, Group
from ballotocr.paper.detect.ink import PrintMasks, rect_of, window
from ballotocr.paper.detect.sheet import pixels
from ballotocr.paper.detect.tables import MOST_RESPONSES
from ballotocr.paper.rects import ALIGNED, alike, between, clusters, holds, shared_height

NEXT_CONTEST = 1.75  # times the usual step between options, past which a new contest starts
RESPONSE_GAP = 30  # mm: targets closer than this, side by side, are one option's responses
BESIDE = 8  # mm: print this close after a target is its name
NAME_ROOM = 150  # mm
WRITING_LINE = 15  # mm: the shortest line on which a name is written
WRITING_HEIGHT = 7  # mm


def group_targets(targets: list[Box], frames: list[Rect], ink: PrintMasks) -> list[Group]:
    """`frames` are the ruled areas of the page, which bound the search for names."""
    page = rect_of((0, 0, *ink.flat.shape[::-1]))
    everything = [target.rect for target in targets]
    blocks = [
        (oval, [list(row) for row in zip(*stacks, strict=True)])
        for oval in (False, True)
        for stacks in _blocks([target.rect for target in targets if target.oval == oval])
    ]
    bands = [[_sides(bounds(row), everything, frames, page) for row in rows] for _, rows in blocks]
    gaps = [_gaps(sides, ink) for sides in bands]
    # With print on both sides of a block, the blocks at the page's edges show which side the names are on.
    leftward = sum(math.isinf(right) - math.isinf(left) for left, right in gaps)
    groups = []
    for (oval, rows), sides, (left, right) in zip(blocks, bands, gaps, strict=True):
        if len(rows[0]) > MOST_RESPONSES and len(rows) < 3:  # a row of boxes, each over its name
            choices = [Choice([cell], [_under(cell)]) for row in rows for cell in row]
        elif math.isfinite(left) and (
            len(rows[0]) > 1 or math.isinf(right) or (right > BESIDE and (leftward > 0 or left < right))
        ):
            choices = [Choice(row, [band]) for row, (band, _) in zip(rows, sides, strict=True)]
        else:
            choices = [
                Choice(row, [band], _writing_area(band, ink)) for row, (_, band) in zip(rows, sides, strict=True)
            ]
        headers = [_header(cell, choices[0].cells, ink) for cell in choices[0].cells]
        groups.append(Group("ovals" if oval else "boxes", choices, headers, rows[0][0].y, titled=True))
    return groups


def _blocks(targets: list[Rect]) -> list[list[list[Rect]]]:
    """Each block is one or more stacks of targets, side by side with their rows in line."""
    columns = [sorted(column, key=lambda rect: rect.y) for column in clusters(targets, lambda rect: rect.centre[0], 2)]
    steps = [below.y - above.y for column in columns for above, below in pairwise(column)]
    blocks: list[list[list[Rect]]] = []
    for column in columns:
        own = [below.y - above.y for above, below in pairwise(column)]
        step = max(median_low(own if len(own) > 2 else steps), median_low(steps)) if own else 0
        for stack in clusters(column, lambda rect: rect.y, NEXT_CONTEST * step):
            block = next((block for block in blocks if _abreast(block[-1], stack)), None)
            if block is None:
                blocks.append([stack])
            else:
                block.append(stack)
    return blocks


def _abreast(left: list[Rect], right: list[Rect]) -> bool:
    return len(left) == len(right) and all(
        abs(one.y - other.y) < ALIGNED and alike(one, other) and other.x - one.right < RESPONSE_GAP
        for one, other in zip(left, right, strict=True)
    )


def _gaps(sides: list[tuple[Rect, Rect]], ink: PrintMasks) -> tuple[float, float]:
    """The usual distance from a block's targets to print on their left, and on their right."""
    to_left, to_right = [], []
    for left, right in sides:
        before, after = ink.print_in(left, 0.6), ink.print_in(right, 0.6)
        to_left.append(left.right - before.right if before else math.inf)
        to_right.append(after.x - right.x if after else math.inf)
    return median_low(to_left), median_low(to_right)


def _sides(row: Rect, everything: list[Rect], frames: list[Rect], page: Rect) -> tuple[Rect, Rect]:
    """The bands left and right of a row of targets, as far as the next target or the frame around them."""
    around = [frame for frame in frames if holds(frame, row) and frame.width > row.width + 2 * WRITING_LINE]
    frame = min(around, key=lambda rect: rect.width, default=page)
    level = [rect for rect in everything if shared_height(rect, row) > 0]
    left = max([frame.x, row.x - NAME_ROOM, *(rect.right for rect in level if rect.right < row.x)])
    right = min([frame.right, row.right + NAME_ROOM, *(rect.x for rect in level if rect.x > row.right)])
    return between(left, row.y - 1, row.x, row.bottom + 1), between(row.right, row.y - 1, right, row.bottom + 1)


def _writing_area(band: Rect, ink: PrintMasks) -> Rect | None:
    """The room above a line that starts beside the target and has nothing printed on it."""
    rows, columns = window(between(band.x - 3, band.centre[1], band.right - 1, band.bottom + 1))
    lines = cv2.morphologyEx(
        ink.rules[0][rows, columns],
        cv2.MORPH_OPEN,
        cv2.getStructuringElement(cv2.MORPH_RECT, (pixels(WRITING_LINE) | 1, 1)),
        borderValue=0,
    )
    for x, y, width, height, _ in cv2.connectedComponentsWithStats(lines)[2][1:]:
        line = rect_of((x + columns.start, y + rows.start, width, height))
        area = between(max(line.x, band.x + 0.5), line.y - WRITING_HEIGHT, line.right, line.y)
        # A rule between two rows passes under the target too.
        if (
            x > 0
            and line.x < band.x + 2 * WRITING_LINE
            and not ink.print_in(area._replace(y=line.y - 3, height=3), 0.7)
        ):
            above = ink.print_in(area, 0.7)
            top = above.bottom if above else area.y
            return between(area.x, top, area.right, area.bottom)
    return None


def _under(cell: Rect) -> Rect:
    return Rect(cell.x - 2, cell.bottom, cell.width + 4, 30)


def _header(cell: Rect, row: list[Rect], ink: PrintMasks) -> Rect:
    """Where a response is named: after its target, as in "☐ Yes  ☐ No", or else above it."""
    step = row[1].x - row[0].x if len(row) > 1 else cell.width
    after = Rect(cell.right, cell.y - 1, step - cell.width, cell.height + 2)
    if ink.print_in(after._replace(x=row[-1].right), 0.8) and ink.print_in(after._replace(x=row[0].right), 0.8):
        return after
    return Rect(cell.centre[0] - step / 2, cell.y - 12, step, 12)
