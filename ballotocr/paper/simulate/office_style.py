"""The looks of one office's forms, and made-up words to print on them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ballotocr.marks.pen import one_of
from ballotocr.paper.fonts import LATIN, SERIFS, SIMPLIFIED
from ballotocr.paper.simulate.canvas import Face

SYLLABLES = [
    "ba",
    "be",
    "da",
    "di",
    "el",
    "fa",
    "go",
    "ha",
    "is",
    "jo",
    "ka",
    "lo",
    "mi",
    "na",
    "or",
    "pe",
    "qui",
    "ro",
    "sa",
    "ti",
    "ul",
    "va",
    "wen",
    "xi",
    "yo",
    "ze",
    "lin",
    "thor",
    "gra",
    "mun",
]
SURNAMES = "王李张刘陈杨赵黄周吴徐孙胡朱高林何郭马罗"
CHARACTERS = (
    "文明建华晓东志芳海军会议选举委员同意反对弃权物业管理方案年度预算报告修改章程通过代表工作一二十口人中国田日"
)
RESPONSES = {
    False: ("Yes", "No", "Abstain", "Defer", "Other"),
    True: ("同意", "反对", "弃权", "另议", "其他"),
}
"""By whether the form is in Chinese."""


@dataclass(frozen=True)
class Style:
    chinese: bool
    face: Face
    name_face: Face
    text_size: float  # mm
    rule: float  # mm
    ink: int  # grey level of the outlines
    shadow: float  # mm by which a box's right and lower sides are thicker
    shade: int  # grey level of every other row

    @classmethod
    def drawn(cls, rng: np.random.Generator) -> Self:
        chinese = rng.random() < 0.5
        font = SIMPLIFIED if chinese else one_of([LATIN, LATIN, *SERIFS], rng)
        face = Face(font, one_of(["Regular", "Light"], rng, [3, font not in SERIFS]))
        return cls(
            chinese,
            face,
            name_face=Face(font, "Bold") if rng.random() < 0.3 else face,
            text_size=rng.uniform(2.8, 4.8),
            rule=0.13 * 4.2 ** rng.random() ** 1.2,
            ink=0 if rng.random() < 0.8 else int(rng.integers(30, 110)),
            shadow=rng.uniform(0.15, 0.45) if rng.random() < 0.2 else 0,
            shade=int(rng.integers(205, 240)) if rng.random() < 0.2 else 255,
        )

    @property
    def responses(self) -> tuple[str, ...]:
        return RESPONSES[self.chinese]

    def name(self, rng: np.random.Generator) -> str:
        if self.chinese:
            return one_of(SURNAMES, rng) + _spelled(CHARACTERS, int(rng.integers(1, 3)), rng)
        return self.words(2, rng).title()

    def words(self, count: int, rng: np.random.Generator) -> str:
        if self.chinese:
            return _spelled(CHARACTERS, 2 * count, rng)
        return " ".join(_spelled(SYLLABLES, int(rng.integers(1, 4)), rng) for _ in range(count)).capitalize()


def _spelled(parts: str | list[str], count: int, rng: np.random.Generator) -> str:
    return "".join(parts[index] for index in rng.integers(len(parts), size=count))
