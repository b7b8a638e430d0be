"""A page of a layout as it leaves the printer: its blank, or else a form drawn around its cells."""

from collections import defaultdict
from collections.abc import Iterable

import cv2
import numpy as np

from ballotocr.errors import UsageError
from ballotocr.intake.decode import open_image
from ballotocr.intake.limits import MAX_PIXELS
from ballotocr.layout.model import Contest, Form, Layout, Option, Rect
from ballotocr.layout.rects import bounds
from ballotocr.paper.simulate.canvas import Canvas
from ballotocr.paper.simulate.paper import MM_PER_INCH, Paper

MARGIN = 12  # mm kept clear at the page's edges
GAP = 4  # mm between a table and its neighbour
NAME_ROOM = {"left": 160, "right": 160, "below": 36, "above": 36}  # mm: the most that a name's box takes
HEADER = 7  # mm
TOUCHING = 0.5  # mm within which two cells share a rule


def print_page(form: Form, page: int = 1, dpi: float = 200, shaded_rows: bool = False) -> Paper:
    """One side, numbered from 1. `shaded_rows` shades every other option of a page that has no blank."""
    size = form.layout.pages[page - 1].size
    width, height = (round(side * dpi / MM_PER_INCH) for side in size)
    if width * height > MAX_PIXELS:
        raise UsageError(f"At {dpi:g} dpi, page {page} passes the limit of {MAX_PIXELS:,} pixels. Give a lower --dpi.")
    if page not in form.blanks:
        return Paper(_Compositor(form.layout, page, Canvas(size, dpi), shaded_rows).compose(), dpi)
    blank = open_image(form.blanks[page]).grey(max(width, height))
    interpolation = cv2.INTER_AREA if width < blank.shape[1] else cv2.INTER_CUBIC
    return Paper(cv2.resize(blank, (width, height), interpolation=interpolation), dpi)


class _Compositor:
    """Draws the cells, then fits names and headings into the room that they leave."""

    def __init__(self, layout: Layout, page: int, canvas: Canvas, shaded_rows: bool) -> None:
        self.layout, self.canvas, self.shaded_rows = layout, canvas, shaded_rows
        self.page = layout.pages[page - 1]
        self.contests = [contest for contest in layout.contests if contest.page == page]
        self.taken = [*self.page.reference_marks, *([self.page.code.area] if self.page.code else [])]
        self.taken += [cell.rect for cell in layout.cells(page)]
        self.taken += [option.write_in for contest in self.contests for option in contest.options if option.write_in]

    def compose(self) -> np.ndarray:
        slots = [slot for slot, black in self.page.code.slots if black] if self.page.code else []
        for mark in (*self.page.reference_marks, *slots):
            self.canvas.fill(mark)
        tables = [(contest, run, self._table(contest, run)) for contest in self.contests for run in _runs(contest)]
        for contest, run, table in tables:
            self._heading(contest, run[0], table)
        title = Rect(0.22 * self.page.size[0], MARGIN + 5, 0.56 * self.page.size[0], 0)
        if (room := min(self._room(title, "below") - 1, 12)) > 4:
            self.canvas.text(self.layout.title or self.layout.id, title._replace(height=room), size=6, centred=True)
        return self.canvas.pixels()

    def _table(self, contest: Contest, run: list[Option]) -> Rect:
        """Draws a row or column of options with their names; returns its outline."""
        boxes = [bounds(option.columns.values()) for option in run]
        whole = bounds(boxes)
        sides = (
            ("below", "above")
            if _abreast(boxes)
            else ("right", "left")
            if contest.target == "oval"
            else ("left", "right")
        )
        own = [option.write_in for option in run if option.write_in]
        rooms = {side: min(self._room(whole, side, own) - GAP, NAME_ROOM[side]) for side in sides}
        side = sides[0] if rooms[sides[0]] >= min(25, rooms[sides[1]]) else sides[1]
        room = max(rooms[side], 0)
        ruled = (
            contest.target == "cell"
            and sum(box.width * box.height for box in boxes) > 0.97 * whole.width * whole.height
        )
        for index, (option, box) in enumerate(zip(run, boxes, strict=True)):
            label = _beside(box, side, room)
            if self.shaded_rows and index % 2:
                self.canvas.shade(bounds([box, label]))
            for cell in option.columns.values():
                self.canvas.outline(cell, oval=contest.target == "oval")
            if ruled:
                self.canvas.outline(label)
            if option.write_in:
                self.canvas.outline(option.write_in._replace(y=option.write_in.bottom, height=0))
            else:
                self.canvas.text(option.name, label, upright=side in ("below", "above"))
        table = bounds([whole, _beside(whole, side, room)])
        self.taken.append(table)
        return table

    def _heading(self, contest: Contest, first: Option, table: Rect) -> None:
        height = min(self._room(table, "above") - 1, HEADER)
        if height < 3:
            return
        heading = _beside(table, "above", height)
        self.taken.append(heading)
        if first.cells and _abreast(list(first.cells.values())):
            for column, cell in first.cells.items():
                self.canvas.text(column, heading._replace(x=cell.x, width=cell.width), size=3, centred=True)
            heading = heading._replace(width=bounds(first.cells.values()).x - heading.x)
        self.canvas.text(contest.title or contest.id, heading)

    def _room(self, box: Rect, side: str, but: Iterable[Rect] = ()) -> float:
        """Millimetres from one side of `box` to the nearest thing in the way."""
        axis, forward = int(side in ("above", "below")), side in ("right", "below")
        others = np.array([rect for rect in self.taken if rect not in but]).reshape(-1, 4)
        low, high = others[:, :2], others[:, :2] + others[:, 2:]
        start, end = np.array(box[:2]), np.array([box.right, box.bottom])
        facing = (np.minimum(high, end) - np.maximum(low, start))[:, 1 - axis] > TOUCHING
        gaps = (low - end if forward else start - high)[facing, axis]
        edge = self.page.size[axis] - end[axis] if forward else start[axis]
        return float(gaps[gaps > -TOUCHING].min(initial=edge - MARGIN + GAP))


def _runs(contest: Contest) -> list[list[Option]]:
    """The contest's options, split into the columns or rows in which they stand."""
    boxes = [bounds(option.columns.values()) for option in contest.options]
    in_rows = _abreast(boxes[:2]) and boxes[1].x - boxes[0].right < 2 * GAP
    runs = defaultdict(list)
    for option, box in zip(contest.options, boxes, strict=True):
        runs[round(box.y if in_rows else box.x)].append(option)
    return list(runs.values())


def _abreast(boxes: list[Rect]) -> bool:
    return len(boxes) > 1 and all(abs(box.y - boxes[0].y) < 1 for box in boxes)


def _beside(box: Rect, side: str, depth: float) -> Rect:
    return {
        "left": Rect(box.x - depth, box.y, depth, box.height),
        "right": Rect(box.right, box.y, depth, box.height),
        "above": Rect(box.x, box.y - depth, box.width, depth),
        "below": Rect(box.x, box.bottom, box.width, depth),
    }[side]
