"""The text of a PDF page, by place."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.layout.model import Rect

COLUMN_HEAD = re.compile(r"names?|candidates?|options?|姓名|候[选選]人(姓名)?", re.IGNORECASE)
WORD_GAP = 0.2  # of the type's height: a wider gap between two characters is a space
PHRASE_GAP = 2.0  # of the type's height: a wider gap parts two phrases on one line


class Phrase(NamedTuple):
    words: str
    rect: Rect


class Text:
    def __init__(self, characters: Iterable[str] = (), corners: np.ndarray | None = None) -> None:
        """`corners` is (n, 2, 2): two opposite corners of each character's box, in the order of the file."""
        self.characters = list(characters)
        self.corners = np.zeros((0, 2, 2)) if corners is None else corners
        self._low, self._high = self.corners.min(axis=1), self.corners.max(axis=1)

    def __bool__(self) -> bool:
        return bool(self.characters)

    def moved(self, homography: np.ndarray) -> "Text":
        return Text(self.characters, cv2.perspectiveTransform(self.corners, homography)) if self else self

    def phrases(self, area: Rect) -> list[Phrase]:
        """The runs of text in an area, in the order of the file."""
        middles = (self._low + self._high) / 2
        inside = ((middles > area[:2]) & (middles < (area.right, area.bottom))).all(axis=1)
        phrases: list[Phrase] = []
        for index in np.flatnonzero(inside):
            character = self.characters[index]
            box = Rect(*self._low[index].tolist(), *(self._high[index] - self._low[index]).tolist())
            if phrases:
                words, last = phrases[-1]
                gap = (box.x - last.right) / max(box.height, 0.1)
                if abs(box.centre[1] - last.centre[1]) < box.height / 2 and box.x >= last.x and gap < PHRASE_GAP:
                    joined = _joined(words, character) if gap > WORD_GAP else words + character
                    phrases[-1] = Phrase(joined, last._replace(width=box.right - last.x))
                    continue
            phrases.append(Phrase(character, box))
        return [Phrase(" ".join(words.split()), rect) for words, rect in phrases if words.strip()]

    def within(self, area: Rect) -> str:
        """The text in an area's largest type, which leaves out small print such as a party under a name."""
        phrases = self.phrases(area)
        largest = max((phrase.rect.height for phrase in phrases), default=0)
        words = ""
        for phrase in phrases:
            if phrase.rect.height > 0.9 * largest:
                words = _joined(words, phrase.words)
        return words.strip()


def _joined(first: str, second: str) -> str:
    """Chinese is written without spaces, however widely it is set."""
    wide = all(unicodedata.east_asian_width(character) in "WF" for character in first[-1:] + second[:1])
    return first + second if wide else f"{first} {second}"
