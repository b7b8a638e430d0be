"""What is on one copy of a ballot but is no part of the blank: a seal, a fold, a scanner's streak."""

import cv2
import numpy as np

from ballotocr.paper.detect.ink import PrintMasks
from ballotocr.paper.detect.sheet import pixels

LEAST_REDNESS = 30  # levels by which a seal's red passes its green, beyond the paper's own
RIGHT_ACROSS = 0.97  # of the page: no printer reaches this far
WIDEST_STREAK = 1.2  # mm
SEAL_SIZES = (0.06, 0.3)  # of the page's longer side


def without_seals(rgb: np.ndarray) -> np.ndarray:
    """The page in grey, less any round red stamp. Other red print stays."""
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    red, green, _ = cv2.split(rgb)
    redness = cv2.subtract(red, green)
    middle = redness[len(red) // 4 : -len(red) // 4 : 8, red.shape[1] // 4 : -red.shape[1] // 4 : 8]
    stamped = (redness > np.median(middle) + LEAST_REDNESS).view(np.uint8)
    outlines, _ = cv2.findContours(cv2.dilate(stamped, np.ones((7, 7))), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    for outline in outlines:
        x, y, width, height = cv2.boundingRect(outline)
        sized = all(SEAL_SIZES[0] < side / max(grey.shape) < SEAL_SIZES[1] for side in (width, height))
        if sized and abs(cv2.contourArea(cv2.convexHull(outline)) / (width * height) - np.pi / 4) < 0.05:
            area = np.s_[y : y + height, x : x + width]
            # Red ink all but vanishes in the red channel, while black print under it stays.
            paper, red_paper = np.percentile(grey[area], 80), max(np.percentile(red[area], 80), 1)
            grey[area] = paper * np.minimum(red[area] / (0.8 * red_paper), 1)
    return grey


def without_streaks(grey: np.ndarray, ink: PrintMasks) -> np.ndarray:
    """The page less any line that runs from edge to edge. Rules that cross such a line stay whole.

    With no such line, it is the same array.
    """
    for axis, rules in enumerate(ink.rules):
        outlines, _ = cv2.findContours(rules, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
        for outline in outlines:
            if cv2.boundingRect(outline)[2 + axis] > RIGHT_ACROSS * grey.shape[1 - axis]:
                grey = _erased(grey, outline.reshape(-1, 2), axis)
    return grey


def _erased(grey: np.ndarray, outline: np.ndarray, axis: int) -> np.ndarray:
    # The line is alone only in the page's margins.
    margins = outline[abs(outline[:, axis] / grey.shape[1 - axis] - 0.5) > 0.47]
    line = cv2.fitLine(margins, cv2.DIST_L2, 0, 0.01, 0.01).ravel()
    ends = line[2:] + np.outer([-1, 1], line[:2]) * sum(grey.shape)
    band = cv2.polylines(np.zeros_like(grey), [ends.astype(np.int32)], False, 1, pixels(WIDEST_STREAK)) > 0
    across = np.ones((1, pixels(WIDEST_STREAK) | 1))
    without = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, across if axis else across.T)
    darkest = np.median(np.where(band, grey / np.maximum(without, 1), 1).min(axis=axis))
    return np.where(band & (grey > 0.7 * darkest * without), without, grey)  # print is darker than the line
