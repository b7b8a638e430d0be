"""From a located page to the ink of each cell."""

from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.ink.blots import Blots
from ballotocr.ink.cell_zone import CellZone
from ballotocr.ink.gather import CellInk, gather
from ballotocr.ink.ownership import Ownership
from ballotocr.ink.separate import lift, straight_print
from ballotocr.ink.streak_shade import darkness_of
from ballotocr.ink.streaked import may_hold_streaks, obscured_by
from ballotocr.ink.streaks import StreakFinder
from ballotocr.layout.rects import bounds, grown
from ballotocr.locate.edges import EdgeFit
from ballotocr.locate.pixels import box, lengthwise, only_above, scaled
from ballotocr.locate.shade import shade_of
from ballotocr.locate.side import Side
from ballotocr.locate.zones import clusters

OVERSHOOT_MM = 4.0  # kept around the cells, so that a mark which crosses the table's edge stays whole
WIDENINGS = (0, 2, 4)  # pixels added to the rules' measured width, until jagged or double ones fit
BLANK_PRINT_GAIN = 3.0  # print may come out this much darker than on the blank
BLANK_SLACK_MM = 0.7  # and this much wider, with the error in placing it
PRINT_DEPTH = 0.5  # of the way to a cell's middle: print this far in is a digit or a box, not the outline
PRINT_BRIDGES_MM = (0.75, 1.25, 1.75, 2.3)  # which hides more of a stroke than a rule does


class ZoneInk(NamedTuple):
    zone: CellZone
    dark: np.ndarray  # the whole zone, print and all
    ownership: Ownership
    cells: CellInk
    obscured: list[int]  # the cells where a streak may hide a mark, or pass for one
    streaks: np.ndarray | None = None  # their darkness


def extractors_of(side: Side, beside: bool) -> list["Extractor"]:
    """For zones that hold the cells and, if asked, the areas `beside` them."""
    if not side.edges:
        return []
    lanes = {(lane.contest, lane.option): lane.beside for lane in side.lanes}
    areas = []
    for cell in side.cells:
        # With a blank, the survey looks outside the cells.
        extra = [cell.option.write_in] if cell.option.write_in and not side.blank else []
        extra += [lanes[cell.contest.id, cell.option.name]] if beside else []
        areas.append(bounds([grown(cell.rect, OVERSHOOT_MM), *extra]))
    return [
        Extractor(side, CellZone(bounds(areas[index] for index in group), side.scale, side.edges, side.cells, group))
        for group in clusters(areas)
    ]


class Extractor:
    """One zone of a side, and what its blank prints there."""

    def __init__(self, side: Side, zone: CellZone) -> None:
        self.zone = zone
        self._blank_print, self._bridges = None, None
        if side.blank:
            dark, floor = shade_of(zone.resample(side.blank.grey, side.blank.placement, side.blank_fit.offsets), zone)
            printed = cv2.dilate(only_above(dark, 2 * floor), box(zone.odd_pixels(BLANK_SLACK_MM)))
            self._blank_print = scaled(printed, BLANK_PRINT_GAIN)
            self._bridges = PRINT_BRIDGES_MM if printed[zone.depth > PRINT_DEPTH].any() else None

    def extract(self, finder: StreakFinder, fit: EdgeFit) -> ZoneInk:
        zone = self.zone
        shade = shade_of(zone.resample(finder.grey, finder.placement, fit.offsets), zone)
        for widening in WIDENINGS:
            outlines = zone.outlines(fit.rule_width + widening / zone.scale)
            if not outlines.rules.overflow(shade):
                break
        places, values = outlines.rules.ink(shade)
        printed = cv2.max(cv2.min(lengthwise(straight_print, shade.dark, zone), outlines.printable), outlines.mask)
        if self._blank_print is not None:
            printed = cv2.max(printed, self._blank_print)
        bridges = self._bridges or outlines.bridges
        ownership = Ownership(Blots.of(lift(shade, printed, zone, bridges, (places, values))), zone)
        streaks = finder.among(ownership.blots, may_hold_streaks(ownership, shade), zone, shade.dark)
        if not streaks:
            return ZoneInk(zone, shade.dark, ownership, gather(ownership), [])
        lines = darkness_of(streaks, zone, shade.dark)
        clear = values > lines.take(places) + np.int16(shade.floor)
        ink = lift(shade, cv2.max(printed, lines), zone, bridges, (places[clear], values[clear]))
        ownership = Ownership(Blots.of(ink), zone)
        cells = gather(ownership)
        return ZoneInk(zone, shade.dark, ownership, cells, obscured_by(lines, cells.blots, zone), lines)
