"""Rules, shading and text, drawn in millimetres."""

import math
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ballotocr.layout.model import Rect
from ballotocr.paper.fonts import font_for
from ballotocr.paper.simulate.paper import MM_PER_INCH

RULE = 0.3  # mm
SHADE = 218  # grey level of a shaded row
FINE_DPI = 500  # drawn at least this finely and then reduced, so that rules fall between pixels
LARGEST_FINE = 450  # mm: a larger page would take too much memory at that fineness
PADDING = 1.5  # mm between a rule and text


class Face(NamedTuple):
    font: Path
    weight: str = "Regular"


@lru_cache(maxsize=32)
def _font(face: Face, size: int) -> ImageFont.FreeTypeFont:
    font = ImageFont.truetype(face.font, size)
    font.set_variation_by_name(face.weight)
    return font


class Canvas:
    def __init__(self, size: tuple[float, float], dpi: float) -> None:
        self.reduction = math.ceil(FINE_DPI / dpi) if max(size) <= LARGEST_FINE else 1
        self.per_mm = self.reduction * dpi / MM_PER_INCH
        width, height = (self.reduction * round(side * dpi / MM_PER_INCH) for side in size)
        self.image = Image.new("L", (width, height), 255)
        self.draw = ImageDraw.Draw(self.image)

    def fill(self, rect: Rect) -> None:
        self.draw.rectangle(self._corners(rect), fill=0)

    def shade(self, rect: Rect, level: int = SHADE) -> None:
        self.draw.rectangle(self._corners(rect, -RULE / 2), fill=level)

    def outline(self, rect: Rect, oval: bool = False, rule: float = RULE, ink: int = 0, rounded: bool = False) -> None:
        """A rectangle, an ellipse, or a rectangle with `rounded` ends."""
        corners, width = self._corners(rect, rule / 2), round(rule * self.per_mm)
        if rounded:
            self.draw.rounded_rectangle(corners, min(rect[2:]) / 2 * self.per_mm, outline=ink, width=width)
        else:
            (self.draw.ellipse if oval else self.draw.rectangle)(corners, outline=ink, width=width)

    def width(self, text: str, size: float, face: Face) -> float:
        return size * _font(face, 100).getlength(text) / 100

    def write(self, text: str, left: float, middle: float, size: float, face: Face, ink: int = 0) -> None:
        font = _font(face, max(1, round(size * self.per_mm)))
        self.draw.text((left * self.per_mm, middle * self.per_mm), text, fill=ink, font=font, anchor="lm")

    def text(
        self,
        text: str,
        box: Rect,
        size: float = 4,
        centred: bool = False,
        upright: bool = False,
        face: Face | None = None,
    ) -> None:
        """Text of at most `size` mm, shrunk to fit. `upright` stacks its words, or the characters of a single word."""
        lines = (text.split() if " " in text or text.isascii() else list(text)) if upright else [text]
        size = min(size, 0.8 * box.height / max(len(lines), 1))
        if size < 1 or not lines or box.width <= 2 * PADDING:
            return
        face = face or Face(font_for(text))
        widest = max(self.width(line, 1, face) for line in lines)
        size = min(size, (box.width - 2 * PADDING) / max(widest, 1))
        font = _font(face, max(1, round(size * self.per_mm)))
        x, anchor = (box.centre[0], "mm") if centred or upright else (box.x + PADDING, "lm")
        for index, line in enumerate(lines):
            y = box.centre[1] + 1.25 * size * (index - (len(lines) - 1) / 2)
            self.draw.text((x * self.per_mm, y * self.per_mm), line, fill=0, font=font, anchor=anchor)

    def pixels(self) -> np.ndarray:
        return np.array(self.image.reduce(self.reduction))

    def _corners(self, rect: Rect, grown: float = 0) -> tuple[int, int, int, int]:
        """Pillow's corners, which both lie inside the shape."""
        left, top = (round((edge - grown) * self.per_mm) for edge in (rect.x, rect.y))
        right, bottom = (round((edge + grown) * self.per_mm) - 1 for edge in (rect.right, rect.bottom))
        return left, top, max(left, right), max(top, bottom)
