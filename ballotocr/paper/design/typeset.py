"""Measures and wraps text, taking each character from the first font that has it."""

import re
import unicodedata
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import uharfbuzz

from ballotocr.paper.fonts import face_of, has_glyph

MM_PER_POINT = 25.4 / 72
WEIGHTS = {False: 400, True: 700}  # by boldness
WIDE = "\u2e80-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"
# What stays together on a line: a Chinese character or a word, with the punctuation that clings to it.
UNBREAKABLE = re.compile(rf"[（「『《“]*(?:[{WIDE}]|[^ {WIDE}-]+-*|-+)[，。、；：！？）」』》”]* *| +")
INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u202a-\u202e\u2060\ufe00-\ufe0f\ufeff]")
# Indic, Tibetan, Myanmar and Khmer letters join and reorder; printed one by one they would be wrong.
JOINING_SCRIPTS = re.compile("[\u0900-\u0dff\u0f00-\u109f\u1780-\u17ff]")


class Style(NamedTuple):
    points: float
    bold: bool = False

    @property
    def em(self) -> float:
        """In millimetres."""
        return self.points * MM_PER_POINT

    def scaled(self, factor: float) -> "Style":
        return Style(self.points * factor, self.bold)


def printed(text: str) -> str:
    """The characters that go on paper."""
    return re.sub(r"[^\S\u3000]+", " ", unicodedata.normalize("NFC", INVISIBLE.sub("", text))).strip()


def is_wide(character: str) -> bool:
    return unicodedata.east_asian_width(character) in "WF"


class Typesetter:
    def __init__(self, fonts: list[Path]) -> None:
        self.fonts = fonts
        self.font_of = cache(self._font_of)
        self._sized = cache(self._font)
        self._ems = cache(self._measure)
        self._pieces = cache(UNBREAKABLE.findall)

    def fault(self, text: str) -> str | None:
        """Why the text cannot be printed, if it cannot."""
        for character in printed(text):
            shown = f"{character} (U+{ord(character):04X})"
            if unicodedata.bidirectional(character) in ("R", "AL") or JOINING_SCRIPTS.match(character):
                fix = "make the ballot in a word processor and run `ballotocr detect` on it"
                return f"{shown} is of a right-to-left or joining script, which `design` cannot print; {fix}"
            if not any(has_glyph(font, character) for font in self.fonts):
                return f"no font has the character {shown}; give a TrueType font that has it with `--font FILE`"
        return None

    def runs(self, text: str) -> list[tuple[Path, str]]:
        return [(font, "".join(run)) for font, run in groupby(text, self.font_of)]

    def width(self, text: str, style: Style) -> float:
        return self._ems(text, style.bold) * style.em

    def longest_word(self, text: str, style: Style) -> float:
        return max((self.width(piece.rstrip(" "), style) for piece in self._pieces(text)), default=0)

    def wrap(self, text: str, style: Style, room: float) -> list[str]:
        """Lines no wider than `room` millimetres. A word is cut only when it is wider than that."""
        if self.width(text, style) <= room:
            return [text] if text else []
        lines, used = [""], 0.0
        for word in self._pieces(text):
            for piece in [word] if self.width(word.rstrip(" "), style) <= room else word:
                if lines[-1] and piece != " " and used + self.width(piece.rstrip(" "), style) > room:
                    lines.append("")
                    used = 0
                lines[-1] += piece
                used += self.width(piece, style)
        return [line.strip(" ") for line in lines]

    def _font_of(self, character: str) -> Path:
        return next(font for font in self.fonts if has_glyph(font, character))

    def _font(self, path: Path, bold: bool) -> uharfbuzz.Font:
        font = uharfbuzz.Font(face_of(path))
        font.set_variations({"wght": WEIGHTS[bold]})
        return font

    def _measure(self, text: str, bold: bool) -> float:
        if len(text) != 1:
            return sum(self._ems(character, bold) for character in text)
        font = self._sized(self.font_of(text), bold)
        return float(font.get_glyph_h_advance(font.get_nominal_glyph(ord(text))) / font.face.upem)
