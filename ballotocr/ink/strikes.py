"""A stroke through a name. The letters hide most of it, but it darkens the name and joins the letters up."""

import cv2
import numpy as np

from ballotocr.ink.mark import PEN_DARKNESS
from ballotocr.locate.pixels import above, box, scaled
from ballotocr.locate.survey import Comparison

BLUR = (5, 5)  # pixels of the survey: about a letter, so that a small error in placing it does not matter
MARGIN, LEAST_EXCESS = 1.08, 9  # a ratio to the blank's darkness, and a darkness of 255 on top
SPREADS = 1.8  # 1-bit scans and photocopies thicken letters unevenly, by up to this many times the usual spread
RUN, WAVER = 11, 3  # pixels: several letters, and how far the pen strays over them


def struck_through(comparison: Comparison, gain: float) -> np.ndarray:
    """255 along such strokes. `gain` is the darkness of the image's best print over the blank's."""
    dark, blank = comparison.shade.dark, comparison.wording.blank
    seen, expected = cv2.blur(dark, BLUR), cv2.blur(blank, BLUR)
    usual = scaled(cv2.dilate(expected, box(3)), max(MARGIN * gain, _uneven_gain(seen, expected)))
    darker = above(cv2.subtract(seen, usual), LEAST_EXCESS)
    if cv2.countNonZero(darker) < RUN:
        return np.zeros_like(darker)
    level, upright = (
        cv2.morphologyEx(cv2.dilate(dark, across), cv2.MORPH_OPEN, along)
        for along, across in ((box(RUN, 1), box(1, WAVER)), (box(1, RUN), box(WAVER, 1)))
    )
    return cv2.min(cv2.dilate(darker, box(3)), above(cv2.max(level, upright), PEN_DARKNESS))


def _uneven_gain(seen: np.ndarray, expected: np.ndarray) -> float:
    """How much darker than the blank some print is, judged from how much lighter some is, which no stroke affects."""
    seen, expected = seen[::3, ::5], expected[::3, ::5]
    ratios = np.sort(seen[expected > PEN_DARKNESS] / expected[expected > PEN_DARKNESS])
    if not len(ratios):
        return 0.0
    low, middle = ratios[len(ratios) // 5], ratios[len(ratios) // 2]
    return float(middle + SPREADS * min(middle - low, middle / 4))
