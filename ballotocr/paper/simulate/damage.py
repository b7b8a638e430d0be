"""Exactly what happens to one sheet between the printer and the image file."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from ballotocr.paper.simulate.pens import Colour

Mode = Literal["grey", "colour", "bitonal"]


class Line(NamedTuple):
    """A line through a point of the page (mm), at `angle` degrees: 0 runs across the page and 90 down it."""

    x: float
    y: float
    angle: float = 0
    darkness: float = 0.5


class Corner(NamedTuple):
    """A lost corner. `which` counts clockwise from 0 at the top left; `size` is mm along each edge."""

    which: int
    size: float = 35
    folded: bool = False  # the flap lies on the page and hides as much again


@dataclass(frozen=True, kw_only=True)
class Damage:
    """The defaults give a clean, straight, grey scan of the whole sheet."""

    # The printer and the paper
    scale: float = 1  # of the print, about the middle of the paper
    toner: float = 1  # share left in the faintest patches
    spread: float = 0  # from -1 to 1: the print comes out thinner or bolder than designed
    tint: Colour = (255, 255, 255)
    show_through: float = 0  # darkness of the back's print, 0 to 1
    folds: tuple[Line, ...] = ()
    creases: int = 0  # short pale lines at any angle, where the sheet was crumpled
    corner: Corner | None = None
    photocopies: int = 0  # generations

    # How it lies
    skew: float = 0  # degrees, clockwise
    turns: int = 0  # quarter turns, clockwise
    shift: tuple[float, float] = (0, 0)  # mm
    mirrored: bool = False
    feed: float = 0  # mm by which the rollers run ahead or behind
    perspective: float = 0  # share by which the far edge is shorter
    bend: float = 0  # mm by which a curl moves the middle of the page

    # The scanner or camera
    dpi: float | None = None  # the paper's own, unless given
    aspect: float = 1  # vertical over horizontal resolution; a fax has 0.48
    mode: Mode = "grey"
    margin: float = 0  # mm of backing seen around the sheet
    backing: int = 235  # grey level
    desk: bool = False  # a mottled backing
    shadow: float = 0  # share of the light lost in the darkest part
    hard_shadow: float = 0  # share of the light lost beyond a sharp edge
    streaks: tuple[Line, ...] = ()  # each runs the whole way along the nearer axis of the image
    dust: int = 0  # specks
    blur: float = 0.06  # mm, standard deviation
    noise: float = 2  # grey levels, standard deviation
    sharpening: float = 0  # the share of its fine detail that the device adds to the image
    contrast: float = 1  # below 1 everything is pale; above 1 dark greys turn black
    brightness: float = 1  # above about 1.05 the paper, and the palest ink, turn pure white
    threshold: float = 0.7  # share of the paper's brightness below which a 1-bit pixel turns black
