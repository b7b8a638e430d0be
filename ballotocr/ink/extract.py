"""From a located page to the ink of each cell."""

from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.ink.blots import Blots
from ballotocr.ink.cell_zone import CellZone
from ballotocr.ink.ownership import CellInk, Ownership
from ballotocr.ink.separate import PRINT_MARGIN, lift, straight_print
from ballotocr.ink.streaks import StreakFinder, draw_streaks, straight_and_thin
from ballotocr.locate.pixels import box, only_above, scaled
from ballotocr.locate.shade import shade_of
from ballotocr.locate.side import Location, Side
from ballotocr.locate.zones import bounds, clusters, grown

OVERSHOOT_MM = 4.0  # kept around the cells, so that a mark which crosses the table's edge stays whole
SPANNING_SHARE = 0.9  # of a cell's width or height: a blot this long may hold a streak
BLANK_PRINT_GAIN = 3.0  # print may come out this much darker than on the blank
BLANK_SLACK_MM = 0.7  # and this much wider, with the error in placing it


class ZoneInk(NamedTuple):
    zone: CellZone
    ownership: Ownership
    cells: CellInk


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


def _print_of_blank(side: Side, zone: CellZone) -> np.ndarray | None:
    if not side.blank:
        return None
    dark, floor = shade_of(zone.resample(side.blank.grey, side.blank.placement, side.blank_fit.offsets), zone)
    printed = cv2.dilate(only_above(dark, 2 * floor), box(zone.odd_pixels(BLANK_SLACK_MM)))
    return scaled(printed, BLANK_PRINT_GAIN)


def _extract(zone: CellZone, blank_print: np.ndarray | None, location: Location, finder: StreakFinder) -> ZoneInk:
    shade = shade_of(zone.resample(finder.grey, finder.placement, location.fit.offsets), zone)
    outlines = zone.outlines(location.fit.rule_width)
    on_rules = outlines.rules.ink(shade)
    printed = cv2.max(cv2.min(straight_print(shade.dark, zone), outlines.printable), outlines.mask)
    if blank_print is not None:
        printed = cv2.max(printed, blank_print)
    blots = Blots.of(lift(shade, printed, zone, on_rules))
    ownership = Ownership(blots, zone)
    spanning = (blots.boxes[2:].T > SPANNING_SHARE * zone.scale * zone.sizes[ownership.cells]).any(axis=1)
    suspects = np.flatnonzero((ownership.cells >= 0) & (spanning | straight_and_thin(blots, zone)))
    if streaks := finder.among(blots, suspects, zone):
        lines = draw_streaks(streaks, zone, PRINT_MARGIN)
        clear = lines.take(on_rules[0]) == 0
        ink = lift(shade, cv2.max(printed, lines), zone, (on_rules[0][clear], on_rules[1][clear]))
        ownership = Ownership(Blots.of(ink), zone)
    return ZoneInk(zone, ownership, ownership.by_cell())
