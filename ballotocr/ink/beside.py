"""A mark beside its cell, on a page whose print is not known yet. Only a lone shape is believed."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from ballotocr.imaging.components import Components
from ballotocr.imaging.zones import Zone
from ballotocr.ink.extract import ZoneInk
from ballotocr.ink.mark import PEN_DARKNESS, Mark, chosen_marks
from ballotocr.ink.write_ins import write_ins
from ballotocr.layout.model import Rect
from ballotocr.layout.rects import contains, grown, overlap
from ballotocr.reading import OutsideInk
from ballotocr.registration.side import Side
from ballotocr.shapes import READINGS
from ballotocr.template.option_rows import OptionRow

LEAST_WIDTH_MM, LENGTHS_MM = 2.0, (3.9, 25.0)  # of a mark; the letters of a name are shorter
LEAST_PROBABILITY = 0.7  # it only asks a person to look, so the model need not be sure
CIRCLE_MM = 5.5  # a smaller ring may be a printed nought
ALONE_MM = 1.2  # the strokes of a printed character, and the letters of a word, are closer than this
PAGE_EDGE_MM = 4.0
PRINTED_SHARE = 0.25  # of the contest's other rows; if they hold print at the same place, so does this one


class Suspect(NamedTuple):
    mark: Mark
    centres: np.ndarray  # (n, 2) mm, of all the ink outside the cells on its zone


class BesideCells:
    """The `Strays` of a page whose print is not known yet."""

    def __init__(self, side: Side, inks: Sequence[ZoneInk]) -> None:
        self._side = side
        self._written: list[OutsideInk] = []
        self._suspects: list[Suspect] = []
        for ink in inks:
            written, free = write_ins(side, ink.ownership.components, ink.ownership.owners < 0, ink.zone)
            self._written += written
            self._suspects += _suspects(ink.ownership.components, free, ink.zone)

    @property
    def unnamed(self) -> list[Mark]:
        return [suspect.mark for suspect in self._suspects]

    def findings(self, marked: Collection[int]) -> list[OutsideInk]:
        cells = [self._side.cells[index].rect for index in marked]
        votes = [suspect for suspect in self._suspects if _is_a_vote(suspect.mark)]
        votes = [suspect for suspect in votes if not any(overlap(suspect.mark.area, cell) for cell in cells)]
        shapes = [(suspect, row) for suspect in votes if (row := self._row_at(suspect.mark.area.centre))]
        drawn = [row for _, row in shapes]
        return self._written + [
            OutsideInk("stray", row.contest, row.option, suspect.mark.area)
            for suspect, row in shapes
            if not self._among_print(suspect, row, drawn)
        ]

    def _row_at(self, point: tuple[float, float]) -> OptionRow | None:
        page = self._side.page
        on_page = contains(grown(Rect(0, 0, *page.size), -PAGE_EDGE_MM), point)
        if not on_page or any(contains(ignored, point) for ignored in page.ignore):
            return None
        return next((row for row in self._side.rows if contains(row.beside, point)), None)

    def _among_print(self, suspect: Suspect, row: OptionRow, drawn: list[OptionRow]) -> bool:
        area, along = suspect.mark.area, row.axis
        others = [other for other in self._side.rows if other.contest == row.contest and other not in drawn]
        others = [other for other in others if abs(other.cells[along] - row.cells[along]) < 1]
        level = suspect.centres[abs(suspect.centres[:, along] - area.centre[along]) < area[2 + along] / 2].tolist()
        printed = [any(contains(other.beside, centre) for centre in level) for other in others]
        return sum(printed) > PRINTED_SHARE * len(printed)


def _suspects(components: Components, free: np.ndarray, zone: Zone) -> list[Suspect]:
    """The free components that have a mark's size and stand alone."""
    widths, lengths = components.boxes[2:].min(axis=0) / zone.scale, components.extents / zone.scale
    free = free & (components.peaks > PEN_DARKNESS) & (lengths > ALONE_MM)
    sized = free & (widths > LEAST_WIDTH_MM) & (lengths > LENGTHS_MM[0]) & (lengths < LENGTHS_MM[1])
    if not (whole := [label for label in np.flatnonzero(sized).tolist() if _is_whole(components, label, zone)]):
        return []
    others = np.flatnonzero(free)
    alone = (components.gaps(whole, others) < ALONE_MM * zone.scale).sum(axis=1) == 1
    centres = zone.to_mm((components.boxes[:2, others] + components.boxes[2:, others] / 2).T)
    return [Suspect(mark, centres) for mark in chosen_marks(components, np.compress(alone, whole), zone).values()]


def _is_whole(components: Components, label: int, zone: Zone) -> bool:
    left, top, width, height = components.boxes[:, label].tolist()
    return 0 < left < zone.shape[1] - width and 0 < top < zone.shape[0] - height


def _is_a_vote(mark: Mark) -> bool:
    shapes = ("tick", "cross", "circle") if mark.extent > CIRCLE_MM else ("tick", "cross")
    return bool(sum(mark.probabilities[READINGS.index(shape)] for shape in shapes) > LEAST_PROBABILITY)
