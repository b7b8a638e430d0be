"""A layout's types. Lengths are millimetres from the page's top-left corner, y down."""

from typing import Literal, NamedTuple

from msgspec import Struct

from ballotocr.layout.rules import ContestRules, ElectionRules


class Rect(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.width / 2, self.y + self.height / 2


class Part(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A mapping in a layout file."""


class PrintedCode(Part, frozen=True):
    """A row of equal slots, one for each bit of `value`, most significant first. A black slot is a one."""

    area: Rect
    value: str  # hexadecimal

    @property
    def slots(self) -> list[tuple[Rect, bool]]:
        bits = f"{int(self.value, 16):0{4 * len(self.value)}b}"
        x, y, width, height = self.area
        step = width / len(bits)
        return [(Rect(x + index * step, y, step, height), bit == "1") for index, bit in enumerate(bits)]


class Page(Part, frozen=True):
    size: tuple[float, float]
    reference_marks: tuple[Rect, ...] = ()
    blank: str | None = None
    ignore: tuple[Rect, ...] = ()
    code: PrintedCode | None = None


class Option(Part, frozen=True):
    name: str
    cell: Rect | None = None
    cells: dict[str, Rect] | None = None
    write_in: Rect | None = None  # where the voter writes a name
    withdrawn: bool = False

    @property
    def columns(self) -> dict[str, Rect]:
        """Each cell by its column; a lone cell has the empty column."""
        return {"": self.cell} if self.cell else self.cells or {}


class Contest(ContestRules, frozen=True, kw_only=True):
    id: str
    title: str = ""
    page: int = 1
    target: Literal["cell", "oval"] = "cell"
    options: tuple[Option, ...]


class Cell(NamedTuple):
    contest: Contest
    option: Option
    column: str
    rect: Rect


class Layout(ElectionRules, frozen=True, kw_only=True):
    id: str
    title: str = ""
    pages: tuple[Page, ...]
    contests: tuple[Contest, ...]
    version: int = 1  # of the file format

    def __post_init__(self) -> None:
        if self.version != 1:
            raise ValueError(f"this is version {self.version} of the layout format, not 1; upgrade ballotocr")

    def cells(self, page: int) -> list[Cell]:
        """The cells of one printed side, numbered from 1, in the order of the file."""
        return [
            Cell(contest, option, column, rect)
            for contest in self.contests
            if contest.page == page
            for option in contest.options
            for column, rect in option.columns.items()
        ]


class Form(Struct, frozen=True):
    """A layout with the blanks that it names: all that is needed to read its ballots, on any machine."""

    layout: Layout
    blanks: dict[int, bytes]  # the picture file's bytes, by page number
