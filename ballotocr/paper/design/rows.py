"""A contest with a row for each name and its cells on the right, in one table or several side by side."""

import math
from itertools import accumulate

from ballotocr.layout.election import Question
from ballotocr.layout.model import Option, Rect
from ballotocr.paper.design.drawing import CENTRE, Drawing, Line, height_of, inset, lines_of, rounded
from ballotocr.paper.design.table import Density, Entry, Setting, TablePrinter, shares
from ballotocr.paper.design.typeset import Style

GUTTER_MM = 4.0  # between tables, so that a cell never seems to belong to the name on its right
LEAST_NAME_MM = 13.0  # three Chinese characters at 10 points, and their padding
LEAST_WRITE_IN_MM = 34.0
WRITE_IN_LABEL_MM = 13.0
NAME_LEADING = 1.15
SMALLER = 0.85  # of the type size, for a detail or a name that wraps
LEAST_POINTS = 5.5
LEAST_LABEL_SCALE = 0.7
MOST_LINES = 2  # of a name, beside other tables


class Rows(TablePrinter):
    arrangement = "rows"

    def __init__(
        self, question: Question, entries: list[Entry], setting: Setting, density: Density, abreast: int
    ) -> None:
        super().__init__(question, entries, setting, density)
        typesetter, self.abreast = setting.typesetter, abreast
        self.table_width = math.floor(10 * (setting.width - GUTTER_MM * (abreast - 1)) / abreast) / 10
        self.number_style, self.detail_style = self.name_style.scaled(SMALLER), self.name_style.scaled(SMALLER**2)
        digits = typesetter.width("0" * max(2, len(str(len(entries)))), self.number_style)
        self.number_width = round(digits + 2 * density.padding, 1) if setting.numbers else 0
        widest_label = max(typesetter.longest_word(label, self.label_style) for label in self.labels)
        share = (self.table_width - self.number_width) * 0.65 / len(self.labels)
        wanted = widest_label * LEAST_LABEL_SCALE + 1.1 if density.is_cramped else widest_label + 2
        self.cell_width = max(density.cell_width, round(min(wanted, share), 1))
        self.name_width = self.table_width - self.number_width - self.cell_width * len(self.labels)
        self.fits_across = self.name_width >= (LEAST_WRITE_IN_MM if question.write_ins else LEAST_NAME_MM)
        if not self.fits_across:
            return

        room = self.name_width - 2 * density.padding
        # Candidates are equals: if one name needs smaller type, all get it.
        if question.seats is not None and any(typesetter.width(each.text, self.name_style) > room for each in entries):
            self.name_style = self.name_style.scaled(SMALLER)
        self.names = [self._name(entry, room) for entry in entries]
        self.fits_across = abreast == 1 or all(map(self._reads_well, entries, self.names))
        heights = (max(density.cell_height, round(height_of(lines) + density.padding * 0.6, 1)) for lines in self.names)
        self.tops = [0.0, *accumulate(heights)]
        self.label_lines = [self._label(label) for label in self.labels]
        self.header_height = round(max(map(height_of, self.label_lines)) + density.padding, 1)

    def body_height(self, part: range) -> float:
        return self.header_height + max(
            self.tops[run.stop] - self.tops[run.start] for run in shares(part, self.abreast)
        )

    def draw_body(self, part: range, drawing: Drawing, top: float) -> list[Option]:
        options = []
        for position, run in enumerate(shares(part, self.abreast)):
            left = self.setting.left + position * (self.table_width + GUTTER_MM)
            self._draw_header(drawing, left, top)
            for index in run:
                y = top + self.header_height + self.tops[index] - self.tops[run.start]
                options.append(self._draw_row(drawing, index, left, y))
        return options

    def _name(self, entry: Entry, room: float) -> list[Line]:
        typesetter, style = self.setting.typesetter, self.name_style
        if entry.write_in:
            return []
        if self.abreast > 1:  # a long word is made smaller rather than cut
            style = style.scaled(min(1.0, 0.99 * room / typesetter.longest_word(entry.text, style)))
        detail = lines_of(typesetter, entry.detail, self.detail_style, room, NAME_LEADING)
        return lines_of(typesetter, entry.text, style, room, NAME_LEADING) + detail

    def _reads_well(self, entry: Entry, lines: list[Line]) -> bool:
        if self.density.is_cramped:
            return not lines or lines[0].style.points >= LEAST_POINTS
        return not lines or (len(lines) <= MOST_LINES + bool(entry.detail) and lines[0].style == self.name_style)

    def _label(self, text: str) -> list[Line]:
        typesetter, room = self.setting.typesetter, self.cell_width - 1
        shrink = min(1.0, max(LEAST_LABEL_SCALE, 0.99 * room / typesetter.longest_word(text, self.label_style)))
        return lines_of(typesetter, text, self.label_style.scaled(shrink), room, NAME_LEADING)

    def _boxes(self, left: float, y: float, height: float) -> tuple[Rect, Rect, list[Rect]]:
        number = Rect(left, y, self.number_width, height)
        name = Rect(number.right, y, self.name_width, height)
        cells = [
            Rect(name.right + index * self.cell_width, y, self.cell_width, height) for index in range(len(self.labels))
        ]
        return number, name, cells

    def _draw_header(self, drawing: Drawing, left: float, y: float) -> None:
        number, name, cells = self._boxes(left, y, self.header_height)
        if number.width:
            drawing.box(number)
            drawing.label(self.setting.wording.say("number"), self.label_style, inset(number, 0.5))
        drawing.box(name)
        drawing.label(self.heading, self.label_style, inset(name, self.density.padding), align=0)
        for cell, lines in zip(cells, self.label_lines, strict=True):
            drawing.box(cell)
            drawing.write(lines, cell, CENTRE)

    def _draw_row(self, drawing: Drawing, index: int, left: float, y: float) -> Option:
        entry, area = self.entries[index], None
        number, name, cells = self._boxes(left, y, self.tops[index + 1] - self.tops[index])
        if entry.write_in:
            label = Rect(left, y, max(number.width, WRITE_IN_LABEL_MM), name.height)
            area = rounded(Rect(label.right, y, name.right - label.right, name.height))
            drawing.box(label)
            drawing.box(area)
            drawing.label(entry.text, Style(self.label_style.points), inset(label, 0.8))
        else:
            if number.width:
                drawing.box(number)
                drawing.label(str(index + 1), self.number_style, number)
            drawing.box(name)
            drawing.write(self.names[index], inset(name, self.density.padding))
        oval = self.question.target == "oval"
        targets = {
            column: drawing.target(cell, oval) for column, cell in zip(self.question.columns, cells, strict=True)
        }
        return entry.option(targets, area)
