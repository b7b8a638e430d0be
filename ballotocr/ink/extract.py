"""From located pages to the ink of each cell."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.ink.blots import Blots
from ballotocr.ink.cell_zone import CellZone, Outlines
from ballotocr.ink.gather import CellInk, gather
from ballotocr.ink.ownership import Ownership, ownerships_of
from ballotocr.ink.separate import Pixels, lift, straight_print
from ballotocr.ink.stencil import Stencil
from ballotocr.ink.streak_shade import darkness_of
from ballotocr.ink.streaked import may_hold_streaks, obscured_by
from ballotocr.ink.streaks import StreakFinder
from ballotocr.locate.pixels import lengthwise
from ballotocr.locate.shade import Shade, shade_of

WIDENINGS = (0, 2, 4)  # pixels added to the rules' measured width, until jagged or double ones fit


class ZoneInk(NamedTuple):
    zone: CellZone
    dark: np.ndarray  # the whole zone, print and all
    ownership: Ownership
    cells: CellInk
    obscured: list[int]  # the cells where a streak may hide a mark, or pass for one
    streaks: np.ndarray | None  # their darkness


class Cutout(NamedTuple):
    """One zone of one image."""

    stencil: Stencil
    finder: StreakFinder
    shade: Shade
    outlines: Outlines


def cut_out(stencil: Stencil, finder: StreakFinder, rule_width: float) -> Cutout:
    zone = stencil.zone
    shade = shade_of(zone.resample(finder.grey, finder.placement, finder.offsets), zone)
    for widening in WIDENINGS:
        outlines = zone.outlines(rule_width + widening / zone.scale)
        if not outlines.rules.overflow(shade):
            break
    return Cutout(stencil, finder, shade, outlines)


def extract(cutouts: Sequence[Cutout]) -> list[ZoneInk]:
    on_rules = [cutout.outlines.rules.ink(cutout.shade) for cutout in cutouts]
    blots = list(map(_blots, cutouts, on_rules))
    ownerships = ownerships_of(blots, [cutout.stencil.zone for cutout in cutouts])
    streaks = list(map(_streaks, cutouts, ownerships))
    return list(map(_zone_ink, cutouts, on_rules, ownerships, streaks))


def _blots(cutout: Cutout, on_rules: Pixels, streaks: np.ndarray | None = None) -> Blots:
    """The ink that is neither print nor one of these streaks."""
    stencil, _, shade, outlines = cutout
    printed = cv2.max(cv2.min(lengthwise(straight_print, shade.dark, stencil.zone), outlines.printable), outlines.mask)
    if stencil.printed is not None:
        printed = cv2.max(printed, stencil.printed)
    if streaks is not None:
        places, values = on_rules
        clear = values > streaks.take(places) + np.int16(shade.floor)
        printed, on_rules = cv2.max(printed, streaks), (places[clear], values[clear])
    return Blots.of(lift(shade, printed, stencil.zone, stencil.bridges or outlines.bridges, on_rules))


def _streaks(cutout: Cutout, ownership: Ownership) -> np.ndarray | None:
    """Their darkness, if there are any."""
    zone, dark = ownership.zone, cutout.shade.dark
    streaks = cutout.finder.among(ownership.blots, may_hold_streaks(ownership, cutout.shade), zone, dark)
    return darkness_of(streaks, zone, dark) if streaks else None


def _zone_ink(cutout: Cutout, on_rules: Pixels, ownership: Ownership, streaks: np.ndarray | None) -> ZoneInk:
    zone = ownership.zone
    if streaks is not None:
        (ownership,) = ownerships_of([_blots(cutout, on_rules, streaks)], [zone])
    cells = gather(ownership)
    obscured = [] if streaks is None else obscured_by(streaks, cells.blots, zone)
    return ZoneInk(zone, cutout.shade.dark, ownership, cells, obscured, streaks)
