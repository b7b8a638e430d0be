"""What the two arrangements of a contest share: their sizes, their entries and their heading."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from ballotocr.layout.election import Question
from ballotocr.layout.model import Option, Rect
from ballotocr.paper.design.drawing import RIGHT, SHADE, Drawing, height_of, inset, lines_of
from ballotocr.paper.design.typeset import Style, Typesetter, printed
from ballotocr.paper.design.wording import Wording


class Density(NamedTuple):
    """Sizes in millimetres, and type in points."""

    cell_width: float
    cell_height: float
    points: float
    padding: float

    @property
    def is_cramped(self) -> bool:
        """Smaller than voters mark comfortably: only for a contest that would not fit on a side otherwise."""
        return self not in COMFORTABLE


COMFORTABLE = (Density(22, 13, 13, 3.0), Density(20, 11, 12, 2.5), Density(18, 9.5, 11, 2.0), Density(14, 8, 10, 1.8))
TIGHT = (Density(12, 7, 9, 1.2),)
TINY = (Density(10, 6.6, 8, 0.8), Density(10, 6, 8, 0.8), Density(7.5, 5.5, 7.5, 0.5))


class Setting(NamedTuple):
    """What is the same for every contest of a ballot."""

    typesetter: Typesetter
    wording: Wording
    numbers: bool
    left: float
    width: float


class Entry(NamedTuple):
    """A row or column of the table: a candidate, or a space for a write-in."""

    name: str
    text: str
    detail: str = ""
    withdrawn: bool = False
    write_in: bool = False

    def option(self, cells: dict[str, Rect], write_in: Rect | None) -> Option:
        lone = cells.get("")
        return Option(self.name, lone, None if lone else cells, write_in, self.withdrawn)


def entries_of(question: Question, wording: Wording) -> list[Entry]:
    entries = [Entry(each.name, printed(each.name), printed(each.detail), each.withdrawn) for each in question.options]
    label, taken = wording.say("write_in"), {entry.text for entry in entries}
    names = (f"{label} {number}" for number in range(1, question.write_ins + len(taken) + 1))
    free = [name for name in names if name not in taken][: question.write_ins]
    return entries + [Entry(name, label, write_in=True) for name in free]


class TablePrinter(ABC):
    """One contest at one density. Any range of its entries can be measured and drawn, under the contest's heading."""

    arrangement: str
    fits_across: bool

    def __init__(self, question: Question, entries: list[Entry], setting: Setting, density: Density) -> None:
        self.question, self.entries, self.setting, self.density = question, entries, setting, density
        wording = setting.wording
        self.name_style = Style(density.points)
        self.label_style = Style(min(9.0, density.points - 1), bold=True)
        self.labels = [printed(wording.response(each)) for each in question.answers] or [wording.say("mark")]
        default_heading = wording.say("item" if question.seats is None else "candidate")
        self.heading = default_heading if question.heading is None else printed(question.heading)

        self._limit, self._limit_style = wording.limit(question), Style(max(8.0, density.points - 1), bold=True)
        self._limit_width = setting.typesetter.width(self._limit, self._limit_style) + 2 * density.padding
        self._limit_width = min(self._limit_width, setting.width / 2)
        title, style = printed(question.title or question.id), Style(density.points + 1, bold=True)
        room = setting.width - 2 * density.padding
        self._titles = [
            lines_of(setting.typesetter, text, style, room - self._limit_width)
            for text in (title, wording.say("continued", title=title))
        ]
        instructions = wording.instructions(question, self.arrangement).splitlines()
        style = Style(min(10.0, max(8.0, density.points - 1.5)))
        self._instructions = [
            line for text in instructions for line in lines_of(setting.typesetter, printed(text), style, room)
        ]

    def height(self, part: range) -> float:
        return sum(self._heading_heights(part)) + self.body_height(part)

    def draw(self, part: range, drawing: Drawing, top: float) -> list[Option]:
        title_height, instructions_height = self._heading_heights(part)
        band = Rect(self.setting.left, top, self.setting.width, title_height)
        drawing.box(band, SHADE)
        drawing.write(self._titles[part.start > 0], inset(band, self.density.padding))
        corner = Rect(band.right - self.density.padding - self._limit_width, top, self._limit_width, band.height)
        drawing.label(self._limit, self._limit_style, corner, RIGHT)
        below = Rect(band.x, band.bottom, band.width, instructions_height)
        drawing.write(self._instructions, inset(below, self.density.padding))
        return self.draw_body(part, drawing, below.bottom)

    @abstractmethod
    def body_height(self, part: range) -> float: ...

    @abstractmethod
    def draw_body(self, part: range, drawing: Drawing, top: float) -> list[Option]: ...

    def _heading_heights(self, part: range) -> tuple[float, float]:
        padding = self.density.padding
        title, instructions = height_of(self._titles[part.start > 0]), height_of(self._instructions)
        return round(title + padding + 0.5, 1), round(instructions + padding + 1.5, 1)


def shares(part: range, count: int) -> list[range]:
    """Cuts a range into `count` runs whose lengths differ by one at most, the longer ones first."""
    size, longer = divmod(len(part), count)
    starts = [part.start + index * size + min(index, longer) for index in range(count + 1)]
    return [range(starts[index], starts[index + 1]) for index in range(count) if starts[index] < starts[index + 1]]
