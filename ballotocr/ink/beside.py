"""A mark beside its cell, on a page with no blank. The print is unknown, so only a lone shape is believed."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ballotocr.ink.blots import Blots
from ballotocr.ink.extract import ZoneInk
from ballotocr.ink.mark import PEN_DARKNESS, Mark, chosen_marks
from ballotocr.ink.write_ins import write_ins
from ballotocr.layout.model import Rect
from ballotocr.layout.rects import contains, grown
from ballotocr.locate.lanes import Lane
from ballotocr.locate.side import Side
from ballotocr.locate.zones import Zone
from ballotocr.reading import OutsideInk
from ballotocr.shapes import READINGS

LEAST_WIDTH_MM, LENGTHS_MM = 2.0, (3.9, 25.0)  # of a mark; the letters of a name are shorter
LEAST_CHANCE = 0.7  # it only asks a person to look, so the model need not be sure
CIRCLE_MM = 5.5  # a smaller ring may be a printed nought
ALONE_MM = 1.2  # the strokes of a printed character, and the letters of a word, are closer than this
PAGE_EDGE_MM = 4.0
PRINTED_SHARE = 0.5  # of the contest's other lanes; if they hold print at the same place, so does this one


class Suspect(NamedTuple):
    mark: Mark
    lane: Lane
    area: Rect
    centres: np.ndarray  # (n, 2) mm, of all the ink outside the cells on its zone


class BesideCells:
    """The `Strays` of a page with no blank."""

    def __init__(self, side: Side, inks: list[ZoneInk]) -> None:
        self._side = side
        self._written: list[OutsideInk] = []
        self._suspects: list[Suspect] = []
        for ink in inks:
            blots = ink.ownership.blots
            written, free = write_ins(side, blots, ink.ownership.owners < 0, ink.zone)
            self._written += written
            free = free & (blots.peaks > PEN_DARKNESS)
            widths, lengths = blots.boxes[2:].min(axis=0) / ink.zone.scale, blots.extents / ink.zone.scale
            sized = free & (widths > LEAST_WIDTH_MM) & (lengths > LENGTHS_MM[0]) & (lengths < LENGTHS_MM[1])
            if whole := [label for label in sized.nonzero()[0].tolist() if _is_whole(blots, label, ink.zone)]:
                self._consider(ink, np.array(whole), free)

    @property
    def unnamed(self) -> list[Mark]:
        return [suspect.mark for suspect in self._suspects]

    def findings(self, marked: Collection[int]) -> list[OutsideInk]:
        shapes = [suspect for suspect in self._suspects if _is_a_vote(suspect.mark)]
        return self._written + [
            OutsideInk("stray", suspect.lane.contest, suspect.lane.option, suspect.area)
            for suspect in shapes
            if not self._among_print(suspect, shapes)
        ]

    def _consider(self, ink: ZoneInk, labels: np.ndarray, free: np.ndarray) -> None:
        blots, zone, page = ink.ownership.blots, ink.zone, self._side.page
        others = np.flatnonzero(free & (blots.extents > ALONE_MM * zone.scale))
        alone = (blots.gaps(labels, others) < ALONE_MM * zone.scale).sum(axis=1) == 1
        centres = zone.to_mm((blots.boxes[:2, others] + blots.boxes[2:, others] / 2).T)
        for label, mark in chosen_marks(blots, labels[alone], zone).items():
            area = zone.rect(*blots.boxes[:, label].tolist())
            lane = next((lane for lane in self._side.lanes if contains(lane.beside, area.centre)), None)
            on_page = contains(grown(Rect(0, 0, *page.size), -PAGE_EDGE_MM), area.centre)
            if lane and on_page and not any(contains(ignored, area.centre) for ignored in page.ignore):
                self._suspects.append(Suspect(mark, lane, area, centres))

    def _among_print(self, suspect: Suspect, shapes: list[Suspect]) -> bool:
        lane, along = suspect.lane, suspect.lane.axis
        drawn = [shape.lane for shape in shapes]
        others = [other for other in self._side.lanes if other.contest == lane.contest and other not in drawn]
        others = [other for other in others if abs(other.cells[along] - lane.cells[along]) < 1]
        level = suspect.centres[
            abs(suspect.centres[:, along] - suspect.area.centre[along]) < suspect.area[2 + along] / 2
        ]
        printed = [any(contains(other.beside, centre) for centre in level) for other in others]
        return sum(printed) > PRINTED_SHARE * len(printed)


def _is_whole(blots: Blots, label: int, zone: Zone) -> bool:
    left, top, width, height = blots.boxes[:, label].tolist()
    return 0 < left < zone.shape[1] - width and 0 < top < zone.shape[0] - height


def _is_a_vote(mark: Mark) -> bool:
    shapes = ("tick", "cross", "circle") if mark.extent > CIRCLE_MM else ("tick", "cross")
    return bool(sum(mark.chances[READINGS.index(shape)] for shape in shapes) > LEAST_CHANCE)
