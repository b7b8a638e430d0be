"""A contest with a column for each name, written downwards under its cells, in one band or several."""

import math
from typing import NamedTuple

from ballotocr.layout.election import Question
from ballotocr.layout.model import Option, Rect
from ballotocr.paper.design.drawing import BASELINE, CENTRE, Drawing, Text, inset, lines_of, rounded
from ballotocr.paper.design.table import Density, Entry, Setting, TablePrinter, shares
from ballotocr.paper.design.typeset import Style, is_wide

CELL_SHAPE = (0.8, 1.15)  # of a row's cell: a column's is narrower and taller
LEAST_CELL_MM = 12.0  # wide, unless the table is cramped
MOST_CELL_MM = 26.0
LEAST_WRITE_IN_MM = 26.0  # tall
PITCH = 1.15  # ems from one character to the one below, and from one line to the next
SMALLER = 0.75  # of the type size, for a detail or a number
NAME_DOTS = "·・•"


class Stroke(NamedTuple):
    """One line of a name, running down the page."""

    text: str
    style: Style
    upright: bool


class Columns(TablePrinter):
    arrangement = "columns"

    def __init__(self, question: Question, entries: list[Entry], setting: Setting, density: Density) -> None:
        super().__init__(question, entries, setting, density)
        self.stub_width = round(3 * self.label_style.em + 2 * density.padding + 1, 1)
        if question.answers:
            widest = max(setting.typesetter.longest_word(label, self.label_style) for label in self.labels)
            self.stub_width = max(self.stub_width, round(min(widest + 2, 30), 1))
        self.least_width = max(density.cell_width * CELL_SHAPE[0], 0 if density.is_cramped else LEAST_CELL_MM)
        self.cell_height = round(density.cell_height * CELL_SHAPE[1], 1)
        self.most_abreast = int((setting.width - self.stub_width) / self.least_width)
        self.fits_across = self.most_abreast > 0
        self.number_height = round(self.name_style.em + density.padding / 2, 1) if setting.numbers else 0
        self.name_style = Style(density.points + (0 if density.is_cramped else 2))
        self.names = [self._name(entry) for entry in entries]
        self.lengths = [self._room_for(entry, name) for entry, name in zip(entries, self.names, strict=True)]

    def body_height(self, part: range) -> float:
        bands = self._bands(part)
        above_names = self.cell_height * len(self.labels) + self.number_height
        return sum(above_names + self._name_height(band) for band in bands) + self._gap * (len(bands) - 1)

    def draw_body(self, part: range, drawing: Drawing, top: float) -> list[Option]:
        bands, options = self._bands(part), []
        room = self.setting.width - self.stub_width
        width = min(MOST_CELL_MM, math.floor(100 * room / len(bands[0])) / 100)
        left = round(self.setting.left + (room - width * len(bands[0])) / 2, 1)
        for band in bands:
            name_height = self._name_height(band)
            self._draw_stub(drawing, self._boxes(left, top, self.stub_width, name_height))
            for position, index in enumerate(band):
                boxes = self._boxes(left + self.stub_width + position * width, top, width, name_height)
                options.append(self._draw_column(drawing, index, boxes))
            top = boxes[-1].bottom + self._gap
        return options

    @property
    def _gap(self) -> float:
        """Between bands, so that a cell never seems to belong to the name above it."""
        return 1.5 + self.density.padding * 1.5

    def _bands(self, part: range) -> list[range]:
        return shares(part, math.ceil(len(part) / self.most_abreast))

    def _name_height(self, band: range) -> float:
        return round(max(self.lengths[band.start : band.stop]) + 2 * self.density.padding, 1)

    def _boxes(self, x: float, y: float, width: float, name_height: float) -> list[Rect]:
        """From the top: the cells, the number and the name."""
        boxes = []
        for height in (*[self.cell_height] * len(self.labels), self.number_height, name_height):
            boxes.append(Rect(x, y, width, height))
            y += height
        return boxes

    def _name(self, entry: Entry) -> list[Stroke]:
        if entry.write_in:
            return []
        detail = self._strokes(entry.detail, self.name_style.scaled(SMALLER**2), 1)
        room = self.least_width - 0.6 - sum(PITCH * stroke.style.em for stroke in detail)
        short = self._length(self._strokes(entry.text, self.name_style, 1)[0]) <= 7 * PITCH * self.name_style.em
        lines = 1 if short or room < 2 * PITCH * Style(7).em else 2
        style = self.name_style.scaled(min(1.0, room / (lines * PITCH * self.name_style.em)))
        return self._strokes(entry.text, style, lines) + detail

    def _strokes(self, text: str, style: Style, lines: int) -> list[Stroke]:
        """Chinese stands upright, a character under a character; anything else is turned on its side."""
        if not text:
            return []
        if all(
            (is_wide(character) and character.isalpha()) or character in f" \u3000{NAME_DOTS}" for character in text
        ):
            return [Stroke(text[run.start : run.stop], style, True) for run in shares(range(len(text)), lines)]
        typesetter = self.setting.typesetter
        room = max(typesetter.width(text, style) / lines, typesetter.longest_word(text, style))
        while len(wrapped := typesetter.wrap(text, style, room)) > lines:
            room *= 1.1
        return [Stroke(line, style, False) for line in wrapped]

    def _length(self, stroke: Stroke) -> float:
        if stroke.upright:
            return len(stroke.text) * PITCH * stroke.style.em
        return self.setting.typesetter.width(stroke.text, stroke.style)

    def _room_for(self, entry: Entry, name: list[Stroke]) -> float:
        least = LEAST_WRITE_IN_MM if entry.write_in else 3 * PITCH * self.name_style.em
        return max([least, *map(self._length, name)])

    def _draw_stub(self, drawing: Drawing, boxes: list[Rect]) -> None:
        labels = [*self.labels, self.setting.wording.say("number"), self.heading]
        for label, box in zip(labels, boxes, strict=True):
            if box.height:
                drawing.box(box)
                room, typesetter = box.width - 1.5, self.setting.typesetter
                lines = lines_of(typesetter, label, self.label_style, room, PITCH)
                if (
                    typesetter.longest_word(label, self.label_style) > room
                    or len(lines) * PITCH * self.label_style.em > box.height
                ):
                    drawing.label(label, self.label_style, inset(box, 0.75))
                else:
                    drawing.write(lines, box, CENTRE)

    def _draw_column(self, drawing: Drawing, index: int, boxes: list[Rect]) -> Option:
        (*cells, number, name), entry = boxes, self.entries[index]
        oval = self.question.target == "oval"
        targets = {
            column: drawing.target(cell, oval) for column, cell in zip(self.question.columns, cells, strict=True)
        }
        if entry.write_in and not number.height:
            number = number._replace(height=self.name_style.em)
            name = Rect(name.x, number.bottom, name.width, name.height - number.height)
        if number.height:
            drawing.box(number)
            label = entry.text if entry.write_in else str(index + 1)
            drawing.label(label, Style(self.density.points * SMALLER), inset(number, 0.6))
        drawing.box(name)
        self._draw_name(drawing, self.names[index], name)
        return entry.option(targets, rounded(name) if entry.write_in else None)

    def _draw_name(self, drawing: Drawing, strokes: list[Stroke], box: Rect) -> None:
        """Lines follow one another from right to left, as vertical writing does."""
        right = box.centre[0] + sum(PITCH * stroke.style.em for stroke in strokes) / 2
        top = box.y + self.density.padding
        for text, style, upright in strokes:
            pitch = PITCH * style.em
            right -= pitch
            if not upright:
                drawing.items.append(Text(right + pitch / 2 - BASELINE * style.em, top, text, style, sideways=True))
                continue
            # By custom, a name of two characters is spaced to the length of three.
            spaced = "\u3000".join(text) if len(text) == 2 and style == self.name_style else text
            for position, character in enumerate(spaced):
                drawing.label(character.strip(), style, Rect(right, top + position * pitch, pitch, pitch))
