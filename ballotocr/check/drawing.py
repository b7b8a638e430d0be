"""Outlines and labels over a page, and the column of notes beside it."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from ballotocr.layout.model import Rect
from ballotocr.paper.fonts import font_for

Colour = tuple[int, int, int]
TEXT: Colour = (30, 35, 45)
GROUND: Colour = (238, 240, 244)
LINE = 2  # pixels, as are the rest
LABEL_SIZE, LEAST_LABEL_SIZE = 17, 11
NOTE_SIZE, NOTE_STEP, NOTES_WIDTH = 23, 33, 620
GAP = 24
MOST_ABREAST = 4


class Note(NamedTuple):
    text: str
    swatch: Colour | None = None


class Overlay:
    """A page's picture, drawn on in millimetres."""

    def __init__(self, page: Image.Image, size: Sequence[float], corner: Sequence[float] = (0, 0)) -> None:
        self._corner = corner
        self.image = page.convert("RGB")
        self._draw = ImageDraw.Draw(self.image, "RGBA")
        self._across, self._down = page.width / size[0], page.height / size[1]

    def line(self, start: Sequence[float], end: Sequence[float], colour: Colour) -> None:
        self._draw.line([self._at(*start), self._at(*end)], colour, LINE)

    def tint(self, corners: Iterable[Sequence[float]], colour: Colour, opacity: int) -> None:
        self._draw.polygon([self._at(*corner) for corner in corners], (*colour, opacity))

    def box(self, rect: Rect, colour: Colour, opacity: int = 30, grown: float = 0) -> None:
        corners = self._at(rect.x - grown, rect.y - grown), self._at(rect.right + grown, rect.bottom + grown)
        self._draw.rectangle(corners, (*colour, opacity), colour, LINE)

    def label(
        self, text: str, x: float, y: float, room: float, colour: Colour, row: int = 0, clear: bool = False
    ) -> None:
        """A tag hung from (x, y), `row` tags lower, shrunk and then cut to fit `room` mm. A clear one hides no ink."""
        text, width = " ".join(text.split()), room * self._across - 2 * LINE
        path = font_for(text)
        fitting = int(LABEL_SIZE * width / max(_font(path, LABEL_SIZE).getlength(text), 1))
        font = _font(path, max(LEAST_LABEL_SIZE, min(LABEL_SIZE, fitting)))
        while len(text) > 2 and font.getlength(text) > width:
            text = text[: min(len(text) - 2, int(len(text) * width / font.getlength(text)))] + "…"
        left, top = self._at(x, y)
        top += row * (LABEL_SIZE + LINE)
        right, bottom = left + font.getlength(text) + 2 * LINE, top + font.size + 2 * LINE
        if not clear:
            self._draw.rectangle((left, top, right, bottom), (*colour, 205))
        self._draw.text((left + LINE, (top + bottom) / 2), text, colour if clear else "white", font, anchor="lm")

    def _at(self, x: float, y: float) -> tuple[float, float]:
        return (x - self._corner[0]) * self._across, (y - self._corner[1]) * self._down


def with_notes(pages: Sequence[Image.Image], notes: Sequence[Note]) -> Image.Image:
    """The pages in rows, and the notes to their right."""
    abreast = min(len(pages), MOST_ABREAST)
    width, height = (max(sides) + GAP for sides in zip(*(page.size for page in pages), strict=True))
    column = _notes(notes)
    tallest = max(math.ceil(len(pages) / abreast) * height + GAP, column.height)
    whole = Image.new("RGB", (abreast * width + GAP + column.width, tallest), GROUND)
    for index, page in enumerate(pages):
        whole.paste(page, (GAP + index % abreast * width, GAP + index // abreast * height))
    whole.paste(column, (GAP + abreast * width, 0))
    return whole


def _notes(notes: Sequence[Note]) -> Image.Image:
    lines = []
    for text, swatch in notes:
        font, indent = _font(font_for(text), NOTE_SIZE), NOTE_STEP if swatch else 0
        for index, line in enumerate(_wrapped(text, font, NOTES_WIDTH - GAP - indent)):
            lines.append((line, font, indent, None if index else swatch))
    image = Image.new("RGB", (NOTES_WIDTH, 2 * GAP + NOTE_STEP * len(lines)), GROUND)
    draw = ImageDraw.Draw(image)
    for row, (line, font, indent, swatch) in enumerate(lines):
        top = GAP + row * NOTE_STEP
        if swatch:
            draw.rectangle((0, top + LINE, NOTE_SIZE - 2 * LINE, top + NOTE_SIZE - LINE), swatch)
        draw.text((indent, top + NOTE_SIZE / 2), line, TEXT, font, anchor="lm")
    return image


def _wrapped(text: str, font: ImageFont.FreeTypeFont, width: int) -> Iterator[str]:
    """Breaks at spaces, between Chinese characters, and inside a word too long for a line."""
    line = ""
    for piece in re.findall(r" ?(?:[!-\u2e7f]{1,24}|.)", " ".join(text.split())):
        if line and font.getlength(line + piece) > width:
            yield line
            line = ""
        line = (line + piece).lstrip()
    yield line


@cache
def _font(path: Path, size: int) -> ImageFont.FreeTypeFont:
    font = ImageFont.truetype(path, size)
    if "[" in path.name:  # a variable font; the Chinese ones start at their thinnest
        font.set_variation_by_name("Medium")
    return font
