"""What copies of one page have in common, once they lie on each other: print is on all, and a mark only on some."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from ballotocr.imaging.pixels import above, box, closed, darkness
from ballotocr.imaging.units import PixelsPerMm

LIGHT_REACH_MM = 32  # wider than a fiducial, narrower than a shadow
LIGHT_STEP = 8  # pixels between those at which the light is measured
MAY_LACK = 0.16  # share of the copies on which print may be torn off or painted over
LONG_RULE_MM, WIDEST_RULE_MM, RULE_DARKNESS = 14, 1.5, 35  # the last is of 255


def flattened(grey: np.ndarray, pixels_per_mm: PixelsPerMm) -> np.ndarray:
    """The page under even light, with white paper."""
    small = cv2.resize(grey, None, fx=1 / LIGHT_STEP, fy=1 / LIGHT_STEP, interpolation=cv2.INTER_AREA)
    light = cv2.blur(closed(small, round(LIGHT_REACH_MM * pixels_per_mm) // LIGHT_STEP | 1), (3, 3))
    return cv2.divide(grey, cv2.resize(light, grey.shape[::-1]), scale=255)


def median(copies: Sequence[np.ndarray]) -> np.ndarray:
    return _ranked(copies, (len(copies) - 1) // 2)


def common_print(copies: Sequence[np.ndarray], pixels_per_mm: PixelsPerMm, may_lack: int | None = None) -> np.ndarray:
    """Of flattened pages. Ink only ever darkens, so a light quantile outlasts a mark that most voters made.

    Voters draw no long rules, so most of the copies are enough to vouch for those.
    """
    usual, length = median(copies), round(LONG_RULE_MM * pixels_per_mm) | 1
    strokes = cv2.dilate(
        above(darkness(usual, closed(usual, round(WIDEST_RULE_MM * pixels_per_mm) | 1)), RULE_DARKNESS), box(2)
    )
    level, upright = (cv2.morphologyEx(strokes, cv2.MORPH_OPEN, run) for run in (box(length, 1), box(1, length)))
    on_most = cv2.max(usual, _on_all_but(copies, round(MAY_LACK * len(copies)) if may_lack is None else may_lack))
    return np.where(cv2.dilate(cv2.max(level, upright), box(3)), usual, on_most)


def on_every_copy(copies: Sequence[np.ndarray]) -> np.ndarray:
    return cv2.max(median(copies), _on_all_but(copies, 0))


def _on_all_but(copies: Sequence[np.ndarray], lacking: int) -> np.ndarray:
    """Each copy's print is first spread by a pixel, so that a thin line survives a slight misalignment."""
    return _ranked((cv2.erode(copy, box(3)) for copy in copies), lacking)


def _ranked(copies: Iterable[np.ndarray], rank: int) -> np.ndarray:
    """Each pixel's value of that rank, from 0 for the lightest. Sorting whole pages is far quicker than each pixel."""
    lightest: list[np.ndarray] = []
    for page in copies:
        for index, kept in enumerate(lightest):
            lightest[index], page = np.maximum(kept, page), np.minimum(kept, page)
        if len(lightest) <= rank:
            lightest.append(page)
    return lightest[rank]
