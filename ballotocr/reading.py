"""What the reader says of one image: the only thing that passes from a worker to the count."""

from typing import Literal

from msgspec import Struct

from ballotocr.layout.model import Rect
from ballotocr.shapes import READINGS

NO_TEMPLATE = "none"
"""Of a reading from the layout alone. It only says which page to learn a template for, and is never counted."""

Stage = Literal["structure", "nmf", "context"]


class Handwriting(Struct, frozen=True, array_like=True):
    """Where a mark's ink lies on the upright page. A rescan repeats it; another voter does not."""

    x: float  # mm from the cell's centre to the ink's centroid
    y: float
    spread_x: float  # standard deviation of the ink about its centroid, mm
    spread_y: float
    slant: float  # correlation of x and y, from -1 to 1
    skew_x: float = 0.0  # the third moments, in units of the spreads: x³, x²y, xy² and y³
    skew_xxy: float = 0.0
    skew_xyy: float = 0.0
    skew_y: float = 0.0


class CellReading(Struct, frozen=True, array_like=True):
    probabilities: tuple[float, ...]  # one for each of READINGS, adding up to 1
    stage: Stage = "structure"
    handwriting: Handwriting | None = None  # None where the cell holds no ink
    doubt: str = ""  # a key of DOUBTS: sends the cell to review whatever its probabilities

    @property
    def best_guess(self) -> str:
        return READINGS[self.probabilities.index(max(self.probabilities))]


DOUBTS = {
    "touching": "This mark runs into another cell. Decide what each cell holds.",
    "faint": "This cell holds faint or very little ink. Decide whether it is a mark.",
    "extra-ink": "This cell holds more than one mark. Decide what the voter meant.",  # in older counts
    "obscured": "A seal, fold or streak covers this cell. Decide whether there is a mark under it.",
    "printed": "Other cells of this form hold print, and this one may too. Decide what the voter added.",
    "lost": "The outline of this cell is missing: it may be torn, moved or painted over. Decide what it holds.",
}


class OutsideInk(Struct, frozen=True, array_like=True):
    """Voter's ink that is in no cell: on an option's own row or column, or in its write-in area."""

    kind: Literal["stray", "write-in"]
    contest: str  # the contest's id
    option: str  # the option's name
    area: Rect  # where on the page, mm


class PageReading(Struct, frozen=True, tag="read"):
    layout: str  # the layout's id
    page: int  # from 1
    cells: tuple[CellReading, ...]  # in the order of Layout.cells(page)
    outside_ink: tuple[OutsideInk, ...]
    threshold: float  # the model's least probability at which a meaning is counted without review
    to_image: tuple[float, ...]  # 3x3 homography by rows, from page mm to fractions of the image's width and height
    template: str = ""  # the name of the learnt template that it was read against, or NO_TEMPLATE; empty for a blank


class Empty(Struct, frozen=True, tag="empty"):
    """A blank back."""


class SetAside(Struct, frozen=True, omit_defaults=True, tag="set-aside"):
    reason: str  # a plain sentence that tells the operator what to do
    nearly: tuple[str, int] | None = None  # a side with no template that it almost fits, and may help to learn


Outcome = PageReading | Empty | SetAside


def side_of(outcome: Outcome) -> tuple[str, int] | None:
    """The layout and page that it shows, or nearly does."""
    if isinstance(outcome, PageReading):
        return outcome.layout, outcome.page
    return outcome.nearly if isinstance(outcome, SetAside) else None
