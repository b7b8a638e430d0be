"""Lifting the voter's ink off the paper and the print."""

from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.locate.overview import box
from ballotocr.locate.shade import Shade, straight_lines
from ballotocr.locate.zones import Zone

RULE_MM = 5.0  # a level or upright stretch this long, outside the cells, is print
PRINT_MARGIN = 1.35  # resampling makes a thin line's darkness ripple by about this much
BRIDGE_MM = 1.3  # a stroke goes on under the print if it shows this far away on both sides
BRIDGE_DIRECTIONS = np.exp(1j * np.pi * np.arange(8) / 8)


class Ink(NamedTuple):
    values: np.ndarray  # darkness, 0 where there is none
    linked: np.ndarray  # nonzero on the ink and over the small gaps in a stroke


def straight_print(dark: np.ndarray, zone: Zone) -> np.ndarray:
    """The darkness of level and upright lines, generously."""
    lines = straight_lines(dark, zone.odd_pixels(RULE_MM))
    return cv2.convertScaleAbs(cv2.dilate(lines, box(3)), alpha=PRINT_MARGIN)


def lift(shade: Shade, printed: np.ndarray, rules: np.ndarray, zone: Zone) -> Ink:
    """The ink that `printed` does not explain. Ink on the `rules` mask only completes strokes seen off it."""
    dark, floor = shade
    excess = cv2.threshold(cv2.subtract(dark, printed), floor, 0, cv2.THRESH_TOZERO)[1]
    values = cv2.subtract(excess, rules)
    reach = round(BRIDGE_MM * zone.scale)
    hidden = cv2.max(rules, cv2.compare(printed, float(floor), cv2.CMP_GT))  # type: ignore[call-overload]
    near = cv2.dilate(values, box(2 * reach - 3))
    crossings = cv2.min(cv2.min(near, hidden), dark)
    crossings[:reach] = crossings[-reach:] = crossings[:, :reach] = crossings[:, -reach:] = 0
    places = np.flatnonzero(crossings > floor)
    steps = reach * BRIDGE_DIRECTIONS
    steps = (steps.imag.round() * dark.shape[1] + steps.real.round()).astype(np.intp)[:, None]
    through = np.minimum(values.take(places + steps), values.take(places - steps)).max(axis=0)
    values.put(places, np.maximum(np.minimum(through, dark.take(places)), excess.take(places)))
    linked = cv2.dilate(values, box(2))
    linked.put(places, 255)
    return Ink(values, linked)
