"""The sheet of paper itself: whether it is empty, and where its edges are."""

from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.locate.overview import Overview
from ballotocr.locate.pixels import above, box
from ballotocr.locate.placement import project

PRINT_DARKNESS = 30  # of 255: above show-through, below print from a spent cartridge
MOST_PRINT = 0.0008  # share of an empty image that dust and an imprinted number cover
MOST_STREAKS = 6  # lines as long as the image: folds, streaks and the paper's edges
LEAST_PAPER = 0.3  # share of the image that is lit
PLAIN_SHARE = 0.98  # of an empty sheet is lit; the rest may be punched holes
DIMMEST_PAPER = 90  # of 255
EDGE_STEP = 2  # grey levels between neighbouring pixels; shadows are smoother than a paper's edge
MOST_PAPER = 1.25  # times the page's size, when the print is reduced


class Outline(NamedTuple):
    points: np.ndarray  # pixels on the overview
    closed: bool  # the paper's edges were seen all round


def is_empty(overview: Overview) -> bool:
    """Whether the image is plain paper, perhaps on a dark backing."""
    small = overview.small
    if loose_print(overview.small_strokes, MOST_PRINT * small.size):
        return False
    lit = np.uint8(255) * (cv2.medianBlur(small, 7) > max(DIMMEST_PAPER, overview.lighting.max() / 2))
    sheet = cv2.convexHull(cv2.findNonZero(lit)) if lit.any() else np.zeros((3, 2), np.int32)
    return bool(cv2.countNonZero(lit) > max(LEAST_PAPER * small.size, PLAIN_SHARE * cv2.contourArea(sheet)))


def loose_print(strokes: np.ndarray, most: float) -> bool:
    """Whether more than `most` pixels are dark, apart from a few lines as long as the image."""
    printed = above(strokes, PRINT_DARKNESS)
    side, count = max(printed.shape), cv2.countNonZero(printed)
    if not most < count < most + 3 * MOST_STREAKS * side:
        return count > most
    lines = cv2.HoughLinesP(printed, 1, np.pi / 360, side // 10, minLineLength=side / 2.5, maxLineGap=side)
    for x0, y0, x1, y1 in [] if lines is None else lines.reshape(-1, 4)[: 3 * MOST_STREAKS].tolist():
        cv2.line(printed, (x0, y0), (x1, y1), 0, 6)
    return cv2.countNonZero(printed) > most


def paper_outline(overview: Overview, inside: np.ndarray) -> Outline:
    """The evenly lit region around a point of the overview."""
    small = overview.small
    bare = cv2.blur(cv2.morphologyEx(cv2.blur(small, (3, 3)), cv2.MORPH_CLOSE, box(7)), (3, 3))
    smooth = ~above(cv2.morphologyEx(bare, cv2.MORPH_GRADIENT, box(3)), EDGE_STEP)
    regions = cv2.findContours(smooth, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    point = tuple(project(np.linalg.inv(overview.to_grey(small)), inside).tolist())
    around = [
        line for line in regions if cv2.contourArea(line, True) < 0 and cv2.pointPolygonTest(line, point, False) > 0
    ]
    height, width = small.shape
    frame = np.array([[0, 0], [width, 0], [width, height], [0, height]])
    region = min(
        (line for line in around if cv2.contourArea(line) > LEAST_PAPER * small.size),
        key=cv2.contourArea,
        default=frame,
    )
    left, top, across, down = cv2.boundingRect(region)
    closed = left > 0 and top > 0 and left + across < width and top + down < height
    return Outline(project(overview.to_grey(small), region.reshape(-1, 2).astype(float)), closed)


def overhang(outline: Outline, homography: np.ndarray, size: tuple[float, float]) -> float:
    """By how many millimetres a page placed so would be off the paper."""
    points = project(np.linalg.inv(homography), outline.points)
    low, high = points.min(axis=0), points.max(axis=0)
    if outline.closed and (high - low < MOST_PAPER * np.array(size)).all():
        return float(abs(low + high - size).max() / 2)  # reduced print is centred on its paper
    return float(max(*low, *(size - high), 0))
