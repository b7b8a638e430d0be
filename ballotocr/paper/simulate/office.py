"""Forms as offices make them: tables, boxes in running text and bubbles, of any size and in either script."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import cv2
import numpy as np
from msgspec import structs

from ballotocr.layout.model import Contest, Form, Layout, Option, Page, Rect
from ballotocr.layout.rects import bounds, grown
from ballotocr.marks.pen import one_of
from ballotocr.paper.simulate.canvas import Canvas
from ballotocr.paper.simulate.office_style import Style
from ballotocr.paper.simulate.paper import Paper

Kind = Literal["table", "boxes", "bubbles"]
KINDS: tuple[Kind, ...] = ("table", "boxes", "bubbles")

A4 = (210.0, 297.0)
PRINT_DPI = 300
MARGIN, HEAD = 14.0, 27.0  # mm at the sides and foot, and above the first contest
RULER_ERROR = 0.15  # mm, standard deviation: between a layout and its print
MOST_ROWS = 14
ALL_FIDUCIALS = 5  # one in each corner, and one with no twin opposite
SYMBOLS: list[dict[str, str]] = [
    {"tick": "for", "circle": "for", "cross": "against", "bar": "abstain"},
    {"circle": "for", "cross": "against"},
    {"tick": "for", "cross": "against", "circle": "abstain"},
    {"tick": "for", "cross": "against", "circle": "reserve", "slash": "abstain", "backslash": "absent", "dash": "late"},
]
SELECTIONS = [("tick", "cross"), ("tick", "cross"), ("cross",), ("tick",), ("tick", "cross", "circle")]


class OfficeForm(NamedTuple):
    form: Form  # with its blank
    paper: Paper
    lettered: bool  # it has print in its cells

    @property
    def needs_blank(self) -> bool:
        """True unless it can be read with no question about the form."""
        return self.lettered or len(self.form.layout.pages[0].reference_marks) < ALL_FIDUCIALS

    @property
    def without_blank(self) -> Form:
        layout = self.form.layout
        return Form(structs.replace(layout, pages=(structs.replace(layout.pages[0], blank=None),)), {})


def office_form(
    kind: Kind,
    seed: int,
    size: tuple[float, float] = A4,
    sides: tuple[float, float] | None = None,
    fiducials: int = ALL_FIDUCIALS,
) -> OfficeForm:
    """A page full of contests, with at most so many `fiducials`.

    `sides` bounds the cells' shorter side in mm, in place of the kind's usual range.
    """
    rng = np.random.default_rng([seed, KINDS.index(kind)])
    page = _Page(kind, size, sides, rng)
    width, height = size
    corners = [Rect(x, y, 5, 5) for y in (6, height - 11) for x in (6, width - 11)]
    marks = [*corners, Rect(18, 6, 5, 5)] if rng.random() < 0.8 else corners[: one_of([0, 1, 3], rng)]
    marks = marks[:fiducials]
    for mark in marks:
        page.canvas.fill(mark)
    contests = page.compose()
    paper = Paper(page.canvas.pixels(), PRINT_DPI)
    layout = Layout(id=f"{kind}-{seed}", pages=(Page(size, tuple(marks), "blank.png"),), contests=contests)
    blank = cv2.imencode(".png", paper.at(200).printed)[1].tobytes()
    return OfficeForm(Form(layout, {1: blank}), paper, page.lettered)


Row = dict[str, Rect]
"""An option's cells, by column."""


class _Page:
    """Each kind of block prints one contest below `top`, and returns its options' cells."""

    def __init__(
        self, kind: Kind, size: tuple[float, float], sides: tuple[float, float] | None, rng: np.random.Generator
    ) -> None:
        self.kind, self.rng, self.style = kind, rng, Style.drawn(rng)
        self.canvas = Canvas(size, PRINT_DPI)
        self.left, self.right, self.top, self.foot = MARGIN, size[0] - MARGIN, HEAD, size[1] - MARGIN
        low, high = sides or {"table": (6, 16), "boxes": (2.5, 5.5), "bubbles": (2.5, 5)}[kind]
        self.side = low * (high / low) ** (rng.random() ** 1.3)
        self.rule = min(self.style.rule, self.side / 8)
        self.lettered = rng.random() < {"table": 0.12, "boxes": 0.05, "bubbles": 0.45}[kind]
        self.filling = kind == "bubbles" or rng.random() < 0.08
        stretch = rng.uniform(1.3, 1.9) if kind == "bubbles" and rng.random() < 0.55 else 1
        self.lone = self.side * stretch * rng.uniform(0.97, 1.03), self.side  # a box's or bubble's width and height
        self.stadium = rng.random() < 0.4

    def compose(self) -> tuple[Contest, ...]:
        rng, style = self.rng, self.style
        blocks: dict[Kind, list[Callable[[], list[Row]]]] = {
            "table": [self._symbol_table, self._symbol_table, self._grid, self._grid, self._names_below, self._list],
            "boxes": [self._running_text, self._running_text, self._list, self._matrix],
            "bubbles": [self._matrix, self._list, self._list, self._running_text],
        }
        self.canvas.write(style.words(3, rng), self.left + 16, 18, 5.5, style.name_face)
        contests: list[Contest] = []
        while self.top + 3 * self.side + 24 < self.foot or not contests:
            self.canvas.write(style.words(4, rng), self.left, self.top, style.text_size, style.name_face)
            self.top += style.text_size * rng.uniform(0.7, 1.5)
            rows = one_of(blocks[self.kind], rng)()
            foot = bounds(cell for row in rows for cell in row.values()).bottom
            self.top = max(self.top, foot) + rng.uniform(7, 14)
            contests.append(self._contest(len(contests) + 1, rows))
        return tuple(contests)

    def _contest(self, number: int, rows: list[Row]) -> Contest:
        rng, lone_cells = self.rng, "" in rows[0]
        marks: dict[str, str] | tuple[str, ...] = one_of(SELECTIONS, rng)
        if self.filling:
            marks = ("filled",) if rng.random() < 0.75 else ("filled", "tick", "cross")
        elif lone_cells and rng.random() < (0.85 if self.kind == "table" else 0.2):
            marks = one_of(SYMBOLS, rng)
        right, down = rng.normal(0, RULER_ERROR, 2).tolist()
        options = []
        for index, row in enumerate(rows, 1):
            cells = {
                column: Rect(*(round(mm, 2) for mm in (x + right, y + down, width, height)))
                for column, (x, y, width, height) in row.items()
            }
            options.append(Option(f"{number}.{index}", cells.pop("", None), cells or None))
        return Contest(
            id=f"contest-{number}",
            target="oval" if self.kind == "bubbles" else "cell",
            marks=marks,
            seats="unlimited" if lone_cells else None,
            options=tuple(options),
        )

    def _symbol_table(self) -> list[Row]:
        """Names with one cell each, in one table or in two abreast."""
        height = self.side
        width = min(height * 3.2 ** self.rng.random(), 45)
        abreast = 2 if self.right - self.left > 2 * (width + 32) and self.rng.random() < 0.6 else 1
        span, count = (self.right - self.left + 6) / abreast, self._rows(height, heading=1)
        return [
            row
            for table in range(abreast)
            for row in self._table(self.left + table * span, span - 6, [""], (width, height), count)
        ]

    def _grid(self) -> list[Row]:
        height = self.side
        width = min(height * 2.6 ** self.rng.random(), 30)
        most = int(np.clip((self.right - self.left - 30) // width, 2, 5))
        columns = list(self.style.responses[: self.rng.integers(2, most + 1)])
        return self._table(self.left, self.right - self.left, columns, (width, height), self._rows(height, heading=1))

    def _table(self, left: float, span: float, columns: list[str], size: tuple[float, float], count: int) -> list[Row]:
        (width, height), rows = size, []
        names = span - width * len(columns)
        names_left, first = (left, left + names) if self.rng.random() < 0.8 else (left + span - names, left)
        for index in range(count + 1):
            y = self.top + height * index
            label = Rect(names_left, y, names, height)
            row = {column: Rect(first + width * place, y, width, height) for place, column in enumerate(columns)}
            self._shade(index, Rect(left, y, span, height))
            self._outline(label)
            self._label(self.style.name(self.rng), label)
            for place, (column, cell) in enumerate(row.items()):
                self._outline(cell)
                if not index:
                    self._label(column or self.style.words(1, self.rng), cell, centred=True)
                elif self.lettered:
                    self._label(str(place + 1), cell, centred=True)
            rows.append(row)
        return rows[1:]

    def _names_below(self) -> list[Row]:
        width, height = self.side * self.rng.uniform(1, 1.3), self.side * self.rng.uniform(1, 1.2)
        count = min(int((self.right - self.left) // width), MOST_ROWS)
        cells = [Rect(self.left + width * place, self.top, width, height) for place in range(count)]
        for cell in cells:
            label = cell._replace(y=cell.bottom, height=17)
            self._outline(cell)
            self._outline(label)
            name = self.style.name(self.rng)
            self.canvas.text(name, label, self.style.text_size, upright=True, face=self.style.name_face)
        self.top = label.bottom
        return [{"": cell} for cell in cells]

    def _running_text(self) -> list[Row]:
        """As in "1. Renew the lifts □Yes □No", each row below its question, beside it, or in a ruled table."""
        rng, style, (width, height) = self.rng, self.style, self.lone
        size = max(style.text_size, min(1.15 * height, 5.5))
        gap, spacing, below = rng.uniform(0.3, 1.6), rng.uniform(2, 8), rng.random() < 0.4
        pitch = max(size, height) * (rng.uniform(2.6, 3.4) if below else rng.uniform(1.45, 2.8))
        ruled, columns = not below and rng.random() < 0.4, style.responses[: rng.integers(2, 4)]
        steps = [width + gap + self.canvas.width(column, size, style.face) + spacing for column in columns]
        start = self.left + rng.uniform(0, 12) if below else self.right - sum(steps)
        rows = []
        for index in range(self._rows(pitch)):
            line = Rect(self.left, self.top + index * pitch, self.right - self.left, pitch)
            y = line.y + pitch * (0.7 if below else 0.5)
            question = line._replace(height=pitch / 2) if below else line._replace(width=start - 2 - self.left)
            self._shade(index, line)
            self._label(style.words(8 if below else 3, rng), question)
            if ruled:
                self._outline(question)
                self._outline(line)
            x, row = start, {}
            for place, (column, step) in enumerate(zip(columns, steps, strict=True)):
                row[column] = self._target(x, y, place)
                self.canvas.write(column, x + width + gap, y, size, style.face)
                x += step
            rows.append(row)
        return rows

    def _list(self) -> list[Row]:
        """A box or bubble beside each name, in columns."""
        rng, style, (width, height) = self.rng, self.style, self.lone
        pitch = max(height + 1.2, 1.2 * style.text_size) * 2.2 ** rng.random()
        gap, before, divided = rng.uniform(0.4, 3), rng.random() < 0.75, rng.random() < 0.3
        abreast = int(rng.integers(1, max((self.right - self.left) // (width + 40), 1) + 1))
        span, count, rows = (self.right - self.left) / abreast, self._rows(pitch), []
        for column, index in np.ndindex(abreast, count):
            line = Rect(self.left + column * span, self.top + index * pitch, span - 3, pitch)
            x, y = line.x + 1.5 if before else line.right - width - 1.5, line.centre[1]
            self._shade(index, line)
            if divided:
                self._outline(line)
            label = line._replace(x=x + width + gap - 1.5 if before else line.x, width=line.width - width - gap - 1.5)
            self.canvas.text(style.name(rng), label, style.text_size, face=style.name_face)
            rows.append({"": self._target(x, y, index)})
        return rows

    def _matrix(self) -> list[Row]:
        """Numbered rows of bubbles or boxes close together, as on an answer sheet."""
        rng, (width, height) = self.rng, self.lone
        step, pitch = width + 1.2 * 6 ** rng.random(), height + 1.2 * 5 ** rng.random()
        columns = "ABCDE"[: rng.integers(3, 6)]
        span = len(columns) * step + 14
        abreast, count, rows = int(np.clip((self.right - self.left) // span, 1, 3)), self._rows(pitch), []
        for block, index in np.ndindex(abreast, count):
            line = Rect(self.left + block * span, self.top + index * pitch, span - 3, pitch)
            self._shade(index, line)
            self._label(f"{block * count + index + 1}.", line._replace(width=9))
            y = line.centre[1]
            rows.append({name: self._target(line.x + 9 + step * place, y, place) for place, name in enumerate(columns)})
        return rows

    def _rows(self, pitch: float, heading: int = 0) -> int:
        room = int((self.foot - self.top) // pitch) - heading
        return max(1, min(room, int(self.rng.integers(3, MOST_ROWS + 1))))

    def _target(self, left: float, middle: float, place: int) -> Rect:
        """Prints a lone box or a bubble."""
        (width, height), style = self.lone, self.style
        cell = Rect(left, middle - height / 2, width, height)
        if self.kind == "bubbles":
            self.canvas.outline(cell, oval=not self.stadium, rule=self.rule, ink=style.ink, rounded=self.stadium)
        else:
            for offset in np.linspace(0, min(style.shadow, height / 8), 4 if style.shadow else 1).tolist():
                self.canvas.outline(Rect(left, cell.y, width + offset, height + offset), rule=self.rule, ink=style.ink)
        if self.lettered:
            letter = "ABCDE"[place % 5] if style.text_size < 4.2 else str(place % 10)
            size = min(0.68 * height, 4)
            x = cell.centre[0] - self.canvas.width(letter, size, style.face) / 2
            self.canvas.write(letter, x, middle - 0.03 * size, size, style.face, style.ink)
        return cell

    def _outline(self, rect: Rect) -> None:
        self.canvas.outline(rect, rule=self.rule, ink=self.style.ink)

    def _label(self, text: str, box: Rect, centred: bool = False) -> None:
        self.canvas.text(text, box, self.style.text_size, centred, face=self.style.face)

    def _shade(self, index: int, row: Rect) -> None:
        if index % 2 and self.style.shade < 255:
            self.canvas.shade(grown(row, -self.rule / 2), self.style.shade)
