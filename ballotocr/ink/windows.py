"""What the context network sees of a cell: a square of the scan around its ink, and the same square of the template."""

from collections.abc import Sequence

import cv2
import numpy as np

from ballotocr.imaging.pixels import scaled
from ballotocr.ink.blank_check import STEP
from ballotocr.ink.extract import ZoneInk
from ballotocr.layout.model import Rect
from ballotocr.marks.context import CHANNELS, SIDE

CONTEXT_MM, CONTEXT_SHARE = 4.0, 1.2  # a window spans this share of the ink, and this much more
CELL_SHARE, ENOUGH_MM = 1.55, 10.0  # and the same of its cell's shorter side, as far as the second
FOCUS_SHARE, FOCUS_NOISE = 0.18, 3.0  # the ink is what has this share of the cell's greatest excess, and so much
PAPER_RANK = 0.9  # of a window's pixels by brightness
PEN_LEVEL = 160  # of 255, to which the voter's pen is brought
NO_CELL, OTHER_CELL, OWN_CELL, CELL_TO_FILL = 60, 0, 160, 255


def windows_of(ink: ZoneInk, excess: np.ndarray, cells: Sequence[int], pen: float) -> np.ndarray:
    """(cells, CHANNELS, SIDE, SIDE) uint8: darkness; the same against the `pen`; the template's; and the cells.

    `excess` is the blank check's, which says where in a large cell to look.
    """
    template = ink.stencil.template
    if ink.streaks is not None:  # they were followed across the page, so they count as print
        template = cv2.multiply(template, 255 - ink.streaks, scale=1 / 255)
        excess = excess * (ink.streaks[::STEP, ::STEP] < ink.shade.floor)
    windows = np.empty((len(cells), CHANNELS, SIDE, SIDE), np.uint8)
    for window, cell in zip(windows, cells, strict=True):
        square = _square(ink, excess, cell)
        window[0], window[2] = _cut(ink.grey, square), _cut(template, square)
        window[3] = _outlines(ink, square, cell)
    greys = windows[:, ::2]
    sparse = greys[..., ::3, ::3].reshape(len(cells), 2, -1)
    paper = np.sort(sparse, axis=-1, kind="stable")[..., int(PAPER_RANK * sparse.shape[-1]), None, None]
    greys[:] = (255.5 - greys * (np.float32(255) / paper.clip(1))).clip(0)
    windows[:, 1] = scaled(windows[:, 0].reshape(-1, SIDE), PEN_LEVEL / pen).reshape(-1, SIDE, SIDE)
    return windows


def _square(ink: ZoneInk, excess: np.ndarray, cell: int) -> tuple[int, int, int]:
    """Its left, top and side, in pixels of the zone."""
    zone, rect = ink.zone, ink.zone.cells[cell].rect
    least = min(CELL_SHARE * min(rect[2:]), ENOUGH_MM)
    focus = rect if CONTEXT_SHARE * max(rect[2:]) < ENOUGH_MM else _focus(ink, excess, rect)
    side = max(CONTEXT_SHARE * max(focus[2:]), least) + CONTEXT_MM
    x, y = ((middle - side / 2 - origin) * zone.scale for middle, origin in zip(focus.centre, zone.area, strict=False))
    return round(x), round(y), round(side * zone.scale)


def _focus(ink: ZoneInk, excess: np.ndarray, cell: Rect) -> Rect:
    """The part of a large cell that is darker than its print, and than its own shading."""
    rows, columns = (slice(at.start // STEP, at.stop // STEP) for at in ink.zone.window(cell))
    own = excess[rows, columns]
    usual = max(float(np.partition(own.ravel(), own.size // 3)[own.size // 3]), 0)
    level = usual + max(FOCUS_SHARE * (float(own.max()) - usual), FOCUS_NOISE)
    left, top, width, height = cv2.boundingRect((own > level).view(np.uint8))
    pixels = columns.start + left, rows.start + top, width, height
    return ink.zone.rect(*(STEP * length for length in pixels)) if width else cell


def _cut(picture: np.ndarray, square: tuple[int, int, int]) -> np.ndarray:
    left, top, side = square
    part = cv2.getRectSubPix(picture, (side, side), (left + (side - 1) / 2, top + (side - 1) / 2))
    if side > 1.3 * SIDE:  # or a thin stroke could fall between the samples
        part = cv2.blur(part, (2 * round(side / SIDE / 2) + 1,) * 2)
    return cv2.resize(part, (SIDE, SIDE))


def _outlines(ink: ZoneInk, square: tuple[int, int, int], cell: int) -> np.ndarray:
    left, top, side = square
    step = side / SIDE
    to_zone = np.array([[step, 0, left + step / 2 - 0.5], [0, step, top + step / 2 - 0.5]])
    flags = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP
    cells = cv2.warpAffine(ink.zone.cell_at, to_zone, (SIDE, SIDE), flags=flags, borderValue=(-1,))
    levels = np.full(len(ink.zone.cells) + 1, OTHER_CELL, np.uint8)
    levels[cell], levels[-1] = CELL_TO_FILL if ink.zone.fillable[cell] else OWN_CELL, NO_CELL
    return levels.take(cells.astype(np.intp))
