"""The zones of a side, and what the form prints on each. Prepared once."""

from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.imaging.pixels import box, only_above, scaled
from ballotocr.imaging.shade import shade_of
from ballotocr.imaging.zones import clusters
from ballotocr.ink.blank_check import BlankCheck
from ballotocr.ink.cell_zone import DRAWN_RULE_MM, CellZone
from ballotocr.ink.outlined import OutlineCheck
from ballotocr.layout.rects import bounds, grown
from ballotocr.registration.side import Side

SURROUNDINGS_MM = 5.0  # kept around the cells, so that a mark which runs out of them is seen whole
ZONE_PIXELS = 20_000  # cost as much to read as one more zone does
PRINT_GAIN = 3.0  # print may come out this much darker than on the template
UNANIMOUS_MM = 2.5  # around a cell, as far as marks overlap that every voter made there
PRINT_DEPTH = 0.5  # of the way to a cell's middle: print this far in is a digit or a box, not the outline
PRINT_BRIDGES_MM = (0.75, 1.25, 1.75, 2.3)  # which hides more of a stroke than a rule does


class Stencil(NamedTuple):
    zone: CellZone
    template: np.ndarray  # grey: the side's or, where that is not known to be print, the cells' outlines
    check: BlankCheck
    outlines: OutlineCheck
    lettered: np.ndarray  # for each cell, whether the template has print well inside it
    printed: np.ndarray | None = None  # the darkness that the template explains
    bridges: tuple[float, ...] = ()  # mm, where that print needs longer ones than the outlines do


def stencils_of(side: Side) -> list[Stencil]:
    """For zones that hold the cells. They reach beside the cells too, unless the survey looks there."""
    if not side.edges:
        return []
    rows = {(row.contest, row.option): row.beside for row in side.rows}
    areas = []
    for cell in side.cells:
        beside = [] if side.knows_print else [rows[cell.contest.id, cell.option.name], cell.option.write_in]
        areas.append(bounds([grown(cell.rect, SURROUNDINGS_MM), *filter(None, beside)]))
    return [
        _stencil(side, CellZone(bounds(areas[index] for index in group), side.scale, side.edges, side.cells, group))
        for group in clusters(areas, ZONE_PIXELS / side.scale**2)
    ]


def _stencil(side: Side, zone: CellZone) -> Stencil:
    known = _known_print(side, zone)
    template = zone.drawn()
    if side.template:
        picture = zone.resample(side.template.grey, side.template.placement, side.template_edges.offsets)
        template = np.where(known, picture, template)
    check = BlankCheck(zone, [cell.rect for cell in zone.cells], template)
    stencil = Stencil(zone, template, check, OutlineCheck(zone, zone.cells), np.zeros(len(zone.cells), bool))
    if not known.any():
        return stencil
    dark, floor = shade_of(template, zone)
    printed = cv2.dilate(only_above(dark, 2 * floor), box(3))  # a pixel each way, for the error in placing it
    lettered = np.isin(np.arange(len(zone.cells)), zone.cell_at[(printed > 0) & (zone.depth > PRINT_DEPTH)])
    bridges = PRINT_BRIDGES_MM if lettered.any() else ()
    return stencil._replace(lettered=lettered, printed=scaled(printed, PRINT_GAIN), bridges=bridges)


def _known_print(side: Side, zone: CellZone) -> np.ndarray:
    """255 where the template is nothing but print.

    What a learnt one has in a cell may be a vote that every voter gave. It explains no ink unless a person says so.
    """
    known = np.full(zone.shape, 255 * side.knows_print, np.uint8)
    if learnt := side.learnt:
        known &= ~zone.mask(
            grown(side.cells[index].rect, UNANIMOUS_MM) for index in {*learnt.inked} - {*learnt.printed}
        )
        known |= zone.mask(grown(side.cells[index].rect, DRAWN_RULE_MM) for index in learnt.printed)
    return known
