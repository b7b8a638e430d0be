"""Lifting the voter's ink off the paper and the print."""

from functools import cache

import cv2
import numpy as np

from ballotocr.imaging.pixels import box, dilated, only_above, scaled
from ballotocr.imaging.shade import Shade
from ballotocr.imaging.units import PixelsPerMm
from ballotocr.imaging.zones import Zone

# Outside the cells, a level or upright stretch is print if it is longer than the flat of a ring drawn around one.
RULE_SHARE, RULE_MM = 0.75, (5.0, 10.0)  # of the narrowest cell, and the least and most that this comes to
PRINT_MARGIN = 1.35  # resampling makes a thin line's darkness ripple by about this much
BRIDGE_MM = 1.05  # a stroke goes on under the print if it shows this far away on both sides

Pixels = tuple[np.ndarray, np.ndarray]
"""Flat places on a zone, and the darkness at each."""


def straight_print(dark: np.ndarray, zone: Zone) -> np.ndarray:
    """The darkness of level and upright lines, generously."""
    length = zone.odd_pixels(min(max(RULE_SHARE * zone.narrowest_row, RULE_MM[0]), RULE_MM[1]))
    level, upright = (cv2.morphologyEx(dark, cv2.MORPH_OPEN, along) for along in (box(length, 1), box(1, length)))
    return scaled(cv2.dilate(cv2.max(level, upright), box(3)), PRINT_MARGIN)


def lift(
    shade: Shade,
    printed: np.ndarray,
    zone: Zone,
    bridges: tuple[float, ...] = (BRIDGE_MM,),
    on_rules: Pixels | None = None,
) -> np.ndarray:
    """The darkness that `printed` does not explain, and the ink `on_rules`.

    A stroke is carried on under the print where it shows on both sides, at one of the `bridges` distances.
    """
    dark, floor = shade
    ink = only_above(cv2.subtract(dark, printed), floor)
    if on_rules:
        ink.put(*on_rules)
    reach = round(bridges[-1] * zone.scale)
    crossings = cv2.min(cv2.min(dilated(ink, reach | 1 if len(bridges) == 1 else 2 * reach - 1), printed), dark)
    crossings[:reach] = crossings[-reach:] = crossings[:, :reach] = crossings[:, -reach:] = 0
    places = np.flatnonzero(crossings > floor)
    steps, between = _steps(bridges, zone.scale, dark.shape[1])
    through = np.minimum(ink.take(places + steps), ink.take(places - steps))
    if len(bridges) > 1:  # over a long way, two different strokes may line up by chance
        ways, spots = np.divmod(lined_up := np.flatnonzero(through > 0), len(places))
        on_the_way = dark.take(places.take(spots) + between.take(ways, axis=1)).min(axis=0)
        through.put(lined_up, np.minimum(through.take(lined_up), on_the_way))
    through = through.max(axis=0)
    ink.put(places, np.maximum(np.minimum(through, dark.take(places)), ink.take(places)))
    return ink


@cache
def _steps(bridges: tuple[float, ...], scale: PixelsPerMm, width: int) -> tuple[np.ndarray, np.ndarray]:
    """A column of flat offsets, one for each distance and direction; and some places on the way, either side."""
    reaches = [round(bridge * scale) for bridge in bridges]
    # As many directions as keep the ends under two pixels apart, so that no thin stroke slips between them.
    rings = [reach * np.exp(1j * np.linspace(0, np.pi, 2 * reach, endpoint=False)) for reach in reaches]
    ends = np.concatenate(rings)[:, None]
    steps = np.multiply.outer((1, 2 / 3, 1 / 3, -1 / 3, -2 / 3), ends)
    offsets = (steps.imag.round() * width + steps.real.round()).astype(np.intp)
    return offsets[0], offsets[1:, :, 0]
