"""From a located page to the ink of each cell."""

from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.ink.blots import Blots
from ballotocr.ink.cell_zone import CellZone
from ballotocr.ink.ownership import CellInk, Ownership
from ballotocr.ink.separate import lift, straight_print
from ballotocr.ink.straight import straight_and_thin
from ballotocr.ink.streaks import StreakFinder, darkness_of
from ballotocr.locate.pixels import box, only_above, scaled
from ballotocr.locate.shade import shade_of
from ballotocr.locate.side import Location, Side
from ballotocr.locate.zones import bounds, clusters, grown

OVERSHOOT_MM = 4.0  # kept around the cells, so that a mark which crosses the table's edge stays whole
OUTLINES_MM = 1.7  # of a cell's width or height are hidden by its outline
FILLED_SHARE = 0.8  # of a cell's inside
LEAST_DEPTH, INNER_DEPTH = 0.1, 0.4  # of the way to a cell's middle
HIDING_DARKNESS, HIDING_SHARE = 70, 0.5  # a streak as dark as pencil, over this share of a cell's inside
PRINT_BRIDGES_MM = (0.75, 1.25, 1.75, 2.3)  # a digit in a cell hides more of a stroke than a rule does
BLANK_PRINT_GAIN = 3.0  # print may come out this much darker than on the blank
BLANK_SLACK_MM = 0.7  # and this much wider, with the error in placing it


class ZoneInk(NamedTuple):
    zone: CellZone
    dark: np.ndarray  # the whole zone, print and all
    ownership: Ownership
    cells: CellInk
    hidden: list[int]  # the cells where a streak could hide a whole mark


class BlankPrint(NamedTuple):
    darkness: np.ndarray
    in_cells: bool  # a digit or a box


class InkExtractor:
    """The zones of one side, and what its blank prints in them."""

    def __init__(self, side: Side) -> None:
        areas = [grown(cell.rect, OVERSHOOT_MM) for cell in side.cells]
        if not side.blank:  # with a blank, the survey looks outside the cells
            beside = {(lane.contest, lane.option): lane.beside for lane in side.lanes}
            areas = [
                bounds([area, beside[cell.contest.id, cell.option.name], cell.option.write_in or area])
                for area, cell in zip(areas, side.cells, strict=True)
            ]
        self.zones = [
            CellZone(bounds(areas[index] for index in group), side.scale, side.edges, side.cells, group)
            for group in clusters(areas)
            if side.edges
        ]
        self._blank_print = [_print_of_blank(side, zone) for zone in self.zones]

    def extract(self, location: Location, finder: StreakFinder) -> list[ZoneInk]:
        return [
            _extract(zone, blank_print, location, finder)
            for zone, blank_print in zip(self.zones, self._blank_print, strict=True)
        ]


def _print_of_blank(side: Side, zone: CellZone) -> BlankPrint | None:
    if not side.blank:
        return None
    dark, floor = shade_of(zone.resample(side.blank.grey, side.blank.placement, side.blank_fit.offsets), zone)
    printed = cv2.dilate(only_above(dark, 2 * floor), box(zone.odd_pixels(BLANK_SLACK_MM)))
    return BlankPrint(scaled(printed, BLANK_PRINT_GAIN), bool(printed[zone.depth > 2 * INNER_DEPTH].any()))


def _extract(zone: CellZone, blank_print: BlankPrint | None, location: Location, finder: StreakFinder) -> ZoneInk:
    shade = shade_of(zone.resample(finder.grey, finder.placement, location.fit.offsets), zone)
    outlines = zone.outlines(location.fit.rule_width)
    if outlines.rules.overflow(shade):
        outlines = zone.outlines(location.fit.rule_width + 2 / zone.scale)
    places, values = outlines.rules.ink(shade)
    printed = cv2.max(cv2.min(straight_print(shade.dark, zone), outlines.printable), outlines.mask)
    if blank_print:
        printed = cv2.max(printed, blank_print.darkness)
    bridges = PRINT_BRIDGES_MM if blank_print and blank_print.in_cells else outlines.bridges
    ownership = Ownership(Blots.of(lift(shade, printed, zone, bridges, (places, values))), zone)
    hidden: list[int] = []
    crossed = zone.gates.passed(shade)
    if crossed.any() and (
        streaks := finder.among(ownership.blots, _may_hold_streaks(ownership, crossed), zone, shade.dark)
    ):
        lines = darkness_of(streaks, zone, shade.dark, zone.depth)
        clear = values > lines.take(places) + np.int16(shade.floor)
        ink = lift(shade, cv2.max(printed, lines), zone, bridges, (places[clear], values[clear]))
        ownership = Ownership(Blots.of(ink), zone)
        hidden = _mostly_under(lines, zone)
    return ZoneInk(zone, shade.dark, ownership, ownership.by_cell(), hidden)


def _may_hold_streaks(ownership: Ownership, crossed: np.ndarray) -> np.ndarray:
    """The blots in the `crossed` cells that are thin lines, or that cross their cell and do not fill it."""
    blots, zone = ownership.blots, ownership.zone
    inside = (zone.sizes[ownership.cells] - OUTLINES_MM) * zone.scale
    spanning = (blots.boxes[2:].T > inside).any(axis=1) & (blots.areas < FILLED_SHARE * inside.prod(axis=1))
    spanning |= blots.extents > 2 * inside.max(axis=1)
    return np.flatnonzero(
        crossed[ownership.cells] & (ownership.depths > LEAST_DEPTH) & (spanning | straight_and_thin(blots, zone.scale))
    )


def _mostly_under(streaks: np.ndarray, zone: CellZone) -> list[int]:
    inner = zone.depth > INNER_DEPTH
    covered = np.bincount(zone.cell_at[inner], streaks[inner] > HIDING_DARKNESS, len(zone.cells))
    return np.flatnonzero(covered > HIDING_SHARE * np.bincount(zone.cell_at[inner], minlength=len(zone.cells))).tolist()
