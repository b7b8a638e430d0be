"""How dark the streaks are on a zone, so that they can be subtracted and leave the marks under them."""

import cv2
import numpy as np

from ballotocr.imaging.pixels import box
from ballotocr.imaging.zones import Zone
from ballotocr.ink.streaks import ACROSS, Streak

SKIRT_MM = 3.5  # each side of the course: the shadow of a fold
USUAL_RANK, CREST_RANK = 0.6, 0.88  # of the darkness along it; marks cover less than the first leaves
MOST_PROFILES = 90  # evenly taken
MARGIN = 1.15  # over the usual darkness
HAIRLINE_PIXELS, RIPPLE = 5, 0.85  # a line narrower than this ripples by this share as it falls on and between pixels
PAGE_MARGIN, PAGE_SLACK, PAGE_STEPS = 2.5, 14, 7  # a ratio, a darkness, and steps of ACROSS for the course's error


def darkness_of(streaks: list[Streak], zone: Zone, dark: np.ndarray) -> np.ndarray:
    """A generous picture of the streaks: each one's usual profile on the zone, laid along its course."""
    picture = np.zeros_like(dark)
    reach = round(SKIRT_MM * zone.scale)
    steps = np.arange(-reach, reach + 1)
    for course, over_the_page in streaks:
        pixels = zone.to_pixels(course)
        axis = int(np.ptp(pixels, axis=0).argmax())
        source, target = (dark.T, picture.T) if axis else (dark, picture)
        along, across = pixels[pixels[:, axis].argsort()].T[[axis, 1 - axis]]
        columns = np.arange(max(int(along[0]), 0), min(int(along[-1]), source.shape[1]))
        middle = np.interp(columns, along, across).round().astype(int)
        inside = (middle >= 0) & (middle < len(source))
        if not inside.any():
            continue
        places = (middle[inside] + steps[:, None]).clip(0, len(source) - 1), columns[inside]
        # A filled cell may be most of what a small zone shows along the course. The whole page knows better.
        widened = cv2.dilate(np.maximum(over_the_page, over_the_page[::-1])[None], box(PAGE_STEPS, 1))[0]
        most = PAGE_MARGIN * np.interp(steps / zone.scale, ACROSS, widened) + PAGE_SLACK
        profile = np.minimum(_profile(source[places]), most).clip(0, 255).astype(np.uint8)
        target[places] = np.maximum(target[places], cv2.dilate(profile[:, None], box(1, 3)))
    return picture


def _profile(profiles: np.ndarray) -> np.ndarray:
    some = np.sort(profiles[:, :: profiles.shape[1] // MOST_PROFILES + 1], axis=1, kind="stable")
    usual, crest = some[:, (np.array([USUAL_RANK, CREST_RANK]) * some.shape[1]).astype(int)].T
    hairline = usual - cv2.morphologyEx(usual[None], cv2.MORPH_OPEN, box(HAIRLINE_PIXELS, 1))[0]
    return MARGIN * usual + np.minimum(crest - usual, RIPPLE * hairline)
