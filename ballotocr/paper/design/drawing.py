"""What is printed on one side, as a list of plain items in millimetres, y down."""

from typing import NamedTuple

from ballotocr.layout.model import Rect
from ballotocr.paper.design.typeset import Style, Typesetter

RULE_MM = 0.3
LEADING = 1.3  # ems from one line of a paragraph to the next
BASELINE = 0.36  # ems below the middle of a line
SHADE = 0.9  # of white, behind headings
LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0
OVAL_MM = (6.0, 3.6)


class Box(NamedTuple):
    rect: Rect
    fill: float | None = None  # 0 is black and 1 is white
    rule: float = RULE_MM
    oval: bool = False


class Text(NamedTuple):
    """One line, from the start of its baseline. A sideways line runs down the page."""

    x: float
    y: float
    text: str
    style: Style
    sideways: bool = False


class Line(NamedTuple):
    """Text that is wrapped but not yet placed."""

    text: str
    style: Style
    height: float


def lines_of(typesetter: Typesetter, text: str, style: Style, room: float, leading: float = LEADING) -> list[Line]:
    return [Line(line, style, leading * style.em) for line in typesetter.wrap(text, style, room)]


def height_of(lines: list[Line]) -> float:
    return sum(line.height for line in lines)


def inset(rect: Rect, across: float) -> Rect:
    return Rect(rect.x + across, rect.y, rect.width - 2 * across, rect.height)


class Drawing:
    def __init__(self, typesetter: Typesetter) -> None:
        self.typesetter = typesetter
        self.items: list[Box | Text] = []

    def box(self, rect: Rect, fill: float | None = None) -> None:
        self.items.append(Box(rect, fill))

    def solid(self, rect: Rect) -> None:
        self.items.append(Box(rect, fill=0, rule=0))

    def target(self, rect: Rect, oval: bool) -> Rect:
        """Rules a table cell for the voter's mark, and returns the area to be read."""
        self.box(rect)
        if oval:
            (x, y), (width, height) = rect.centre, OVAL_MM
            rect = Rect(x - width / 2, y - height / 2, width, height)
            self.items.append(Box(rect, oval=True))
        return rounded(rect)

    def write(self, lines: list[Line], rect: Rect, align: float = LEFT) -> None:
        """Sets lines in the middle of the rectangle's height."""
        y = rect.y + (rect.height - height_of(lines)) / 2
        for text, style, height in lines:
            x = rect.x + align * (rect.width - self.typesetter.width(text, style))
            self.items.append(Text(x, y + height / 2 + BASELINE * style.em, text, style))
            y += height

    def label(self, text: str, style: Style, rect: Rect, align: float = CENTRE) -> None:
        """Sets one line, made smaller if it is too wide."""
        if text:
            style = style.scaled(min(1.0, rect.width / self.typesetter.width(text, style)))
            self.write([Line(text, style, style.em)], rect, align)


def rounded(rect: Rect) -> Rect:
    return Rect(*(round(length, 2) for length in rect))
