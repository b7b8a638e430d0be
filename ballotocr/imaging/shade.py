"""How much darker than its paper each pixel of a zone is."""

from bisect import bisect_left
from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.imaging.pixels import box, closed, darkness, lengthwise, scaled
from ballotocr.imaging.zones import Zone

WIDEST_BLOT_MM = 7.0  # anything wider both ways is shading, unless it is very dark
SHADED_BAND_MM = (13.0, 2.5)  # and so is a narrow row at least this long and thick
DARKEST_SHADOW, DARKEST_TINT = 0.35, 0.62  # shares of the brightness of the paper nearby
LEAST_INK = 17  # darkness of 255, above the paper's own grain
GRAIN_RANKS = 0.16, 0.5  # of the pixels by darkness: one standard deviation apart, and both on bare paper
GRAIN_MARGIN, GRAIN_DARKNESS = 3.0, 8  # on rough paper: this many times the grain's spread, and this much more


class Shade(NamedTuple):
    """A zone's darkness, from 0 for its paper to 255."""

    dark: np.ndarray
    floor: int  # anything darker than this is not grain


def shade_of(grey: np.ndarray, zone: Zone, darkest: float = DARKEST_SHADOW) -> Shade:
    """A wide area counts as paper down to `darkest`."""
    dark = darkness(grey, lengthwise(_paper, grey, zone, darkest))
    counts = np.bincount(dark[::5, ::5].ravel()).cumsum().tolist()
    low, middle = (bisect_left(counts, share * counts[-1]) for share in GRAIN_RANKS)
    floor = round(max(LEAST_INK, GRAIN_MARGIN * (middle - low) + GRAIN_DARKNESS))
    return Shade(cv2.subtract(dark, np.array([middle], float)) if middle else dark, floor)


def _paper(grey: np.ndarray, zone: Zone, darkest: float) -> np.ndarray:
    """Closing keeps the edges of shaded rows and shadows, where a blur would leave false ink along them."""
    half = cv2.resize(grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    paper = closed(half, zone.odd_pixels(WIDEST_BLOT_MM / 2))
    if zone.narrowest_row < WIDEST_BLOT_MM + 1:
        long, thin = (zone.odd_pixels(mm / 2) for mm in SHADED_BAND_MM)
        paper = cv2.min(paper, cv2.min(closed(half, long, thin), closed(half, thin, long)))
    nearby = cv2.dilate(paper[::4, ::4], box(zone.odd_pixels(WIDEST_BLOT_MM / 2)))
    least = cv2.resize(scaled(nearby, darkest), half.shape[::-1], interpolation=cv2.INTER_NEAREST)
    # At half size a sharp edge is only known to within a pixel, so its dark side is taken to reach that far.
    return cv2.resize(cv2.erode(cv2.max(paper, least), box(3)), grey.shape[::-1])
