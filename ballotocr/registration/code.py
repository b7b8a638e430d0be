"""Checking the small printed code that names a ballot's layout and page."""

from itertools import groupby
from operator import itemgetter
from typing import Literal

import numpy as np

from ballotocr.imaging.geometry import Placement, mesh, sample
from ballotocr.layout.model import PrintedCode

SHIFTS_MM = np.linspace(-1.2, 1.2, 7)  # uneven feed moves the code from where the marks put it
MOST_MISREAD = 3  # slots, for streaks and dust; the codes of two ballots differ in about half of theirs
MOST_BESIDE_DAMAGE = 1  # slots misread, besides one stretch that is all white or all black
ON_CODE_SHARE = 0.7  # of the most changes between black and white that any shift sees
BLACK_SHARE = 0.7  # of the paper's brightness
DIMMEST_PAPER = 0.5  # of the image's usual brightness: anything darker is a backing


class PrintedCodeProbe:
    def __init__(self, code: PrintedCode) -> None:
        self._black = np.array([black for _, black in code.slots])
        centres = np.array([rect.centre for rect, _ in code.slots])
        self._points = (mesh(SHIFTS_MM, SHIFTS_MM).reshape(-1, 1, 2) + centres).astype(np.float32)
        self._allowed = min(MOST_MISREAD, len(centres) // 10)

    def compare(self, grey: np.ndarray, placement: Placement) -> Literal["same", "unreadable", "different"]:
        """A code that is torn off, covered or cut off is unreadable, as long as what is left of it agrees."""
        values = sample(grey, placement.pixels(self._points))
        black = values < BLACK_SHARE * max(values.max(), DIMMEST_PAPER * grey[::32, ::32].mean())
        misread = black != self._black
        if misread.sum(axis=1).min() <= self._allowed:
            return "same"
        changes = np.diff(black).sum(axis=1)
        on_code = changes >= ON_CODE_SHARE * changes.max()  # a shift that misses the row sees only paper
        damaged = min(map(_beside_damage, black[on_code].tolist(), misread[on_code].tolist())) <= MOST_BESIDE_DAMAGE
        return "unreadable" if damaged else "different"


def _beside_damage(black: list[bool], misread: list[bool]) -> int:
    """The slots misread outside the one stretch of a single colour that holds the most of them."""
    stretches = groupby(zip(black, misread, strict=True), itemgetter(0))
    return sum(misread) - max(sum(wrong for _, wrong in stretch) for _, stretch in stretches)
