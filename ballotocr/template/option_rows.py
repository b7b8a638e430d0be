"""Each option's own row or column: where ink outside the cells may say what the voter meant."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ballotocr.layout.model import Cell, Rect
from ballotocr.layout.rects import bounds, grown, overlap

BESIDE_MM = 16.0  # room for a mark next to a cell
MOST_WIDENING_MM = 4.0  # a lone box's row is wider than the box
LEAST_NAME_MM = 15.0  # a frame must be this much longer than the cells to hold their name


class OptionRow(NamedTuple):
    contest: str
    option: str
    cells: Rect
    axis: int  # 0 for a row, 1 for a column
    beside: Rect  # the part next to the cells

    def headings(self, reach: float) -> Rect:
        """The cells, and so many millimetres more across the row."""
        return grown(self.cells, reach, 0) if self.axis else grown(self.cells, 0, reach)

    def whole(self, frames: Sequence[Rect], others: Sequence["OptionRow"]) -> Rect:
        """The row from end to end of the smallest printed frame around it, short of other frames and cells."""
        axis = self.axis
        around = [
            frame
            for frame in frames
            if bounds([grown(frame, 1.5), self.cells]) == bounds([grown(frame, 1.5)])
            and frame[2 + axis] > self.cells[2 + axis] + LEAST_NAME_MM
        ]
        frame = min(around, key=lambda rect: rect.width * rect.height, default=self.beside)
        start = min(frame[axis], self.beside[axis])
        end = max(frame[axis] + frame[2 + axis], self.beside[axis] + self.beside[2 + axis])
        line = _along(self.cells, axis, start, end)
        apart = [other for other in frames if not overlap(other, frame)]
        for other in [*apart, *(row.cells for row in others if row is not self)]:
            if overlap(grown(other, -1), line):
                if other[axis] > self.cells[axis]:
                    end = min(end, other[axis])
                else:
                    start = max(start, other[axis] + other[2 + axis])
        return _along(self.beside, axis, start, end)


def _along(rect: Rect, axis: int, start: float, end: float) -> Rect:
    return Rect(rect.x, start, rect.width, end - start) if axis else Rect(start, rect.y, end - start, rect.height)


def rows_of(cells: Sequence[Cell]) -> list[OptionRow]:
    rows = []
    for contest, its_cells in groupby(cells, key=lambda cell: cell.contest.id):
        options = {
            name: [cell.rect for cell in group] for name, group in groupby(its_cells, lambda cell: cell.option.name)
        }
        areas = [bounds(rects) for rects in options.values()]
        centres = np.array([area.centre for area in areas])
        for index, (name, rects) in enumerate(options.items()):
            area = areas[index]
            steps = abs(np.delete(centres, index, axis=0) - centres[index])
            step = steps[np.hypot(*steps.T).argmin()] if len(steps) else np.array([0, np.inf])
            spread = np.ptp([rect.centre for rect in rects], axis=0)
            # An option's cells run along its row; its neighbour lies across it.
            axis = int(spread.argmax() if len(rects) > 1 else step.argmin())
            widening = float(np.clip((step[1 - axis] - area[3 - axis]) / 2, 0, MOST_WIDENING_MM))
            beside = grown(area, widening, BESIDE_MM) if axis else grown(area, BESIDE_MM, widening)
            rows.append(OptionRow(contest, name, area, axis, beside))
    return rows
