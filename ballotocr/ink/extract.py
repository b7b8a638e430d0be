"""From located pages to the ink of each cell."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.imaging.components import Components
from ballotocr.imaging.pixels import lengthwise
from ballotocr.imaging.shade import Shade, shade_of
from ballotocr.ink.cell_zone import CellZone, Outlines
from ballotocr.ink.gather import CellInk, gather
from ballotocr.ink.ownership import Ownership, ownerships_of
from ballotocr.ink.separate import Pixels, lift, straight_print
from ballotocr.ink.stencil import Stencil
from ballotocr.ink.streak_shade import darkness_of
from ballotocr.ink.streaked import may_hold_streaks
from ballotocr.ink.streaks import StreakFinder

WIDENINGS = (0, 2, 4)  # pixels added to the rules' measured width, until jagged or double ones fit


class ZoneInk(NamedTuple):
    stencil: Stencil
    grey: np.ndarray
    shade: Shade  # of the whole zone, print and all
    ownership: Ownership
    cells: CellInk
    streaks: np.ndarray | None  # their darkness

    @property
    def zone(self) -> CellZone:
        return self.stencil.zone


class Cutout(NamedTuple):
    """One zone of one image."""

    stencil: Stencil
    finder: StreakFinder
    grey: np.ndarray
    shade: Shade
    outlines: Outlines


def cut_out(stencil: Stencil, finder: StreakFinder, rule_width: float) -> Cutout:
    zone = stencil.zone
    grey = zone.resample(finder.grey, finder.placement, finder.offsets)
    shade = shade_of(grey, zone)
    for widening in WIDENINGS:
        outlines = zone.outlines(rule_width + widening / zone.scale)
        if not outlines.rules.overflow(shade):
            break
    return Cutout(stencil, finder, grey, shade, outlines)


def extract(cutouts: Sequence[Cutout]) -> list[ZoneInk]:
    on_rules = [cutout.outlines.rules.ink(cutout.shade) for cutout in cutouts]
    prints = list(map(_printed, cutouts))
    components = list(map(_components, cutouts, prints, on_rules))
    ownerships = ownerships_of(components, [cutout.stencil.zone for cutout in cutouts])
    streaks = list(map(_streaks, cutouts, ownerships))
    return list(map(_zone_ink, cutouts, prints, on_rules, ownerships, streaks))


def _printed(cutout: Cutout) -> np.ndarray:
    """The most darkness that print explains."""
    stencil, outlines = cutout.stencil, cutout.outlines
    lines = cv2.min(lengthwise(straight_print, cutout.shade.dark, stencil.zone), outlines.printable)
    printed = cv2.max(lines, outlines.mask)
    return printed if stencil.printed is None else cv2.max(printed, stencil.printed)


def _components(cutout: Cutout, printed: np.ndarray, on_rules: Pixels) -> Components:
    stencil = cutout.stencil
    return Components.of(
        lift(cutout.shade, printed, stencil.zone, stencil.bridges or cutout.outlines.bridges, on_rules)
    )


def _streaks(cutout: Cutout, ownership: Ownership) -> np.ndarray | None:
    """Their darkness, if there are any."""
    zone, dark = ownership.zone, cutout.shade.dark
    streaks = cutout.finder.among(ownership.components, may_hold_streaks(ownership, cutout.shade), zone, dark)
    return darkness_of(streaks, zone, dark) if streaks else None


def _zone_ink(
    cutout: Cutout, printed: np.ndarray, on_rules: Pixels, ownership: Ownership, streaks: np.ndarray | None
) -> ZoneInk:
    stencil, _, grey, shade, _ = cutout
    if streaks is not None:
        places, values = on_rules
        clear = values > streaks.take(places) + np.int16(shade.floor)
        printed = cv2.max(printed, streaks)
        (ownership,) = ownerships_of([_components(cutout, printed, (places[clear], values[clear]))], [stencil.zone])
    cells = gather(ownership, printed, shade.floor)
    return ZoneInk(stencil, grey, shade, ownership, cells, streaks)
