"""Checking the small printed code that names a ballot's layout and page."""

import numpy as np

from ballotocr.layout.model import PrintedCode
from ballotocr.locate.placement import Placement, mesh, sample

SHIFTS_MM = np.linspace(-1.2, 1.2, 7)  # uneven feed moves the code from where the marks put it
MOST_MISREAD = 3  # slots, for streaks and dust; the codes of two ballots differ in about half of theirs


class PrintedCodeProbe:
    def __init__(self, code: PrintedCode) -> None:
        self._black = np.array([black for _, black in code.slots])
        centres = np.array([rect.centre for rect, _ in code.slots])
        self._points = (mesh(SHIFTS_MM, SHIFTS_MM).reshape(-1, 1, 2) + centres).astype(np.float32)
        self._allowed = min(MOST_MISREAD, len(centres) // 10)

    def matches(self, grey: np.ndarray, placement: Placement) -> bool:
        values = sample(grey, placement.pixels(self._points))
        black = values < 0.7 * values.max()
        return bool((black != self._black).sum(axis=1).min() <= self._allowed)
