"""How much print an image has: none on a blank back, or only what shows through from the front."""

import cv2
import numpy as np

from ballotocr.imaging.overview import Overview
from ballotocr.imaging.pixels import above, box, closed, darkness, scaled

# Darkness, of 255.
TRACE_DARKNESS = 8  # above the paper's grain
PRINT_DARKNESS = 30  # above the usual show-through, below print from a spent cartridge
BOLD_DARKNESS = 85  # above what shows through even thin paper
DEEPENED_DARKNESS = 200  # to which faint print is brought

MOST_PRINT = 0.0015  # share of an empty image that dust and an imprinted number cover
MOST_STREAKS = 6  # lines as long as the image: folds, streaks and the paper's edges
STREAK_PIXELS = 3  # wide, on the small view; each of its rows may be found as a line
STREAK_SHARE = 0.4  # of the image's longer side
TEXT_PIXELS, TEXT_COVER = 7, 0.5  # text covers this share of such a square, and a line less
LEAST_PAPER = 0.3  # share of the image that is lit
PLAIN_SHARE = 0.98  # of an empty sheet is lit; the rest may be punched holes
DIMMEST_PAPER = 90  # of 255
WIDEST_MARK = 0.05  # share of the image's longer side
DARKEST_PERCENTILE = 99.5  # of a page's pixels lie in its print


def is_plain(overview: Overview, level: int) -> bool:
    """Whether the image is paper with no print darker than this level, perhaps on a dark backing."""
    small = overview.small
    if has_print(overview.small_strokes, level, MOST_PRINT * small.size):
        return False
    lit = above(cv2.medianBlur(small, 7), max(DIMMEST_PAPER, overview.lighting.max() / 2))
    area = cv2.countNonZero(lit)
    return area > LEAST_PAPER * small.size and area > PLAIN_SHARE * cv2.contourArea(
        cv2.convexHull(cv2.findNonZero(lit))
    )


def has_print(strokes: np.ndarray, level: int, most: float, gap: float = 1) -> bool:
    """Whether more than `most` pixels are darker than the level, apart from a few long lines.

    `gap` is the share of the image's side over which such a line may be broken.
    """
    printed = above(strokes, level)
    side, count = max(printed.shape), cv2.countNonZero(printed)
    if not most < count < most + STREAK_PIXELS * MOST_STREAKS * side:
        return count > most
    if cv2.countNonZero(above(cv2.blur(printed, (TEXT_PIXELS, TEXT_PIXELS)), 255 * TEXT_COVER)) > most:
        return True
    lines = cv2.HoughLinesP(
        printed, 1, np.pi / 360, side // 10, minLineLength=STREAK_SHARE * side, maxLineGap=gap * side
    )
    for x0, y0, x1, y1 in [] if lines is None else lines.reshape(-1, 4)[: STREAK_PIXELS * MOST_STREAKS].tolist():
        cv2.line(printed, (x0, y0), (x1, y1), 0, 2 * STREAK_PIXELS)
    return cv2.countNonZero(printed) > most


def deepened(grey: np.ndarray, level: int) -> np.ndarray:
    """The image with its faint print made dark. None of the print is darker than the level."""
    soft = cv2.GaussianBlur(grey, (3, 3), 0)
    paper = closed(cv2.blur(cv2.erode(soft, box(2)), (5, 5)), round(WIDEST_MARK * max(grey.shape)) | 1)
    dark = darkness(soft, paper, DIMMEST_PAPER)
    darkest = np.clip(np.percentile(dark[::3, ::3], DARKEST_PERCENTILE), TRACE_DARKNESS, level)
    return cv2.multiply(paper, ~scaled(dark, DEEPENED_DARKNESS / darkest), scale=1 / 255)
