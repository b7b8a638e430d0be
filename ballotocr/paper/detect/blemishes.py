"""What is on one copy of a ballot but is no part of the blank: a seal, a fold, a scanner's streak."""

import cv2
import numpy as np

from ballotocr.imaging.seals import find_seals
from ballotocr.paper.detect.ink import PrintMasks
from ballotocr.paper.detect.sheet import pixels

RIGHT_ACROSS = 0.97  # of the page: no printer reaches this far
WIDEST_STREAK = 1.2  # mm
USUAL_PAGE_MM = 297  # long; the size is not known yet, and a seal's need be known only roughly


def without_seals(rgb: np.ndarray) -> np.ndarray:
    """The page in grey. Coloured print that is no seal stays."""
    grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    seals = find_seals(rgb, grey, max(grey.shape) / USUAL_PAGE_MM)
    return seals.washed if seals else grey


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
