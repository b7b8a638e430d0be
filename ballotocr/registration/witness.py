"""A side's only reference mark, as a witness that a fit has not slipped by a row or a column.

A homography can shear or tilt a slipped table until the mark is in its place. Flat paper only turns and shrinks.
"""

from collections.abc import Sequence
from math import hypot

import numpy as np

from ballotocr.imaging.geometry import project
from ballotocr.imaging.solids import as_numbers
from ballotocr.layout.model import Cell, Page
from ballotocr.layout.rects import bounds
from ballotocr.registration.candidate import MOST_FIDUCIAL_MISS_MM
from ballotocr.registration.grid import FLAT_STRETCH, RULER_MM


class Witness:
    def __init__(self, mark: complex, cells: Sequence[Cell]) -> None:
        table = bounds(cell.rect for cell in cells)
        error = abs(mark - complex(*table.centre)) * hypot(FLAT_STRETCH, 2 * RULER_MM / hypot(*table[2:]))
        self.conclusive = MOST_FIDUCIAL_MISS_MM + error < min(min(cell.rect[2:]) for cell in cells)
        """Whether the cells foretell the mark's place so closely that a slip by the smallest of them must show."""
        self._centres = np.array([cell.rect.centre for cell in cells])
        centres = as_numbers(self._centres)
        spread = centres - centres.mean()
        # From the cells' places on flat paper, these give the turn that suits them best and then the mark's place.
        self._to_turn = spread.conj() / np.vdot(spread, spread)
        self._to_mark = 1 / len(cells) + self._to_turn * (mark - centres.mean())

    def agrees(self, homography: np.ndarray, offsets: np.ndarray, solid: np.ndarray) -> bool:
        """`homography` is onto a flat view of the paper, which shows the mark at `solid`.

        `offsets` are (cell, side): how far the lines found lie from the layout's.
        """
        places = as_numbers(project(homography, self._centres + (offsets[:, ::2] + offsets[:, 1::2]) / 2))
        miss = self._to_mark.dot(places) - complex(*solid)
        return bool(abs(miss) < MOST_FIDUCIAL_MISS_MM * abs(self._to_turn.dot(places)))


def witness_of(page: Page, cells: Sequence[Cell]) -> Witness | None:
    if len(page.reference_marks) != 1 or len(cells) < 2 or any(cell.contest.target == "oval" for cell in cells):
        return None
    return Witness(complex(*page.reference_marks[0].centre), cells)
