"""The edges of the sheet of paper itself."""

from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.locate.overview import Overview
from ballotocr.locate.pixels import above, box, closed, darkness
from ballotocr.locate.placement import corners, project

LEAST_PAPER, LEAST_PART = 0.15, 0.03  # shares of the image: a sheet, and a part of one between folds
LEAST_JOINED = 0.85  # share of their hull that the parts of one sheet fill
EDGE_STEPS = (26, 7, 4)  # darkness of 255 across a paper's edge: against a desk, then against a white backing
WIDEST_PRINT = 5  # pixels of the tiny view
EDGE_PIXELS = 1.3  # of the same, by which the even region stops short of the edge
LEAST_FILL = 0.93  # share of its four sides' area that a sheet fills, with a corner torn off
FRAME_SHARE = 0.97  # of the image: a region so large has no edge in view
MOST_STRETCH = 1.3  # between the axes: a tilted camera
FAX_STRETCH, FAX_TOLERANCE = 204 / 98, 1.12
SAME_SHAPE = 0.05  # difference in proportions, with uneven feed; A4 and Letter differ by 0.09
MOST_PAPER = 1.14  # times the page's size, when the print is reduced
MOST_CUT_MM = 8.0  # by which a sheet may be smaller than its page at no cost


class Misfit(NamedTuple):
    mm: float  # by which a page is out of place on its sheet
    same_shape: bool  # on a sheet of another shape, the page may lie anywhere


class Outline(NamedTuple):
    corners: np.ndarray  # clockwise, in pixels of the overview; those of the image if no edge shows
    seen: bool

    @property
    def sides(self) -> np.ndarray:
        """(side, end, 2) for the edges that show."""
        return np.stack([self.corners, np.roll(self.corners, 1, axis=0)], axis=1)[: 4 * self.seen]

    def spreadings(self, size: tuple[float, float]) -> list[np.ndarray]:
        """The homographies that spread a page over the sheet, at each quarter turn that suits its shape."""
        lengths = np.hypot(*(self.corners[[1, 2, 3, 0]] - self.corners).T)
        shape = (lengths[0] + lengths[2]) / (lengths[1] + lengths[3])
        stretches = np.array([shape, 1 / shape] * 2) * size[1] / size[0]
        suits = is_within(stretches, MOST_STRETCH) | (is_fax_stretch(stretches) & (not self.seen))
        page = corners(0, 0, *size)
        return [
            cv2.getPerspectiveTransform(page, np.roll(self.corners, -turn, axis=0)) for turn in np.flatnonzero(suits)
        ]

    def misfit(self, homography: np.ndarray, size: tuple[float, float]) -> Misfit:
        points = project(np.linalg.inv(homography), self.corners)
        low, high = np.sort(points, axis=0).reshape(2, 2, 2).mean(axis=1)
        off_centre, spare, ratios = abs(low + high - size) / 2, high - low - size, (high - low) / size
        if abs(ratios[0] / ratios[1] - 1) < SAME_SHAPE and ratios.max() < MOST_PAPER:
            return Misfit(
                float(max(*off_centre, *(-spare - MOST_CUT_MM))), True
            )  # reduced print is centred on its paper
        return Misfit(float(max(*(off_centre - abs(spare) / 2), *(-spare - MOST_CUT_MM), 0)), False)


def is_within(ratios: np.ndarray, most: float) -> np.ndarray:
    return (ratios > 1 / most) & (ratios < most)


def is_fax_stretch(ratios: np.ndarray) -> np.ndarray:
    """For ratios of the scale across to the scale down."""
    return is_within(ratios * FAX_STRETCH, FAX_TOLERANCE) | is_within(ratios / FAX_STRETCH, FAX_TOLERANCE)


def find_outline(overview: Overview) -> Outline:
    """The four sides of the evenly lit region in the middle of the image."""
    bare = closed(overview.tiny, WIDEST_PRINT)
    steps = darkness(cv2.erode(bare, box(3)), cv2.dilate(bare, box(3)))
    for step in EDGE_STEPS:
        hull = _sheet_hull(~above(steps, step))
        if hull is None or len(hull) < 4:
            continue
        four = cv2.approxPolyN(hull.astype(np.float32), 4).reshape(-1, 2)
        if len(four) == 4 and LEAST_FILL * cv2.contourArea(four) < cv2.contourArea(hull) < FRAME_SHARE * bare.size:
            four = four if cv2.contourArea(four, oriented=True) > 0 else four[::-1]
            outward = four - four.mean(axis=0)
            four = four + outward * (2**0.5 * EDGE_PIXELS / np.hypot(*outward.T))[:, None]
            return Outline(project(overview.to_grey(bare), four), True)
    return Outline(corners(-0.5, -0.5, *overview.grey.shape[::-1]), False)


def _sheet_hull(even: np.ndarray) -> np.ndarray | None:
    """Around the even region in the middle, and those that only a fold parts from it."""
    height, width = even.shape
    outlines = cv2.findContours(even, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    regions = [line for line in outlines if -cv2.contourArea(line, oriented=True) > LEAST_PART * even.size]
    if parts := [line for line in regions if line.min() > 0 and (line < (width - 1, height - 1)).all()]:
        hull = cv2.convexHull(np.concatenate(parts))
        if sum(map(cv2.contourArea, parts)) > LEAST_JOINED * cv2.contourArea(hull) > LEAST_PAPER * even.size:
            return hull
    around = [line for line in regions if cv2.pointPolygonTest(line, (width / 2, height / 2), False) > 0]
    large = [line for line in around if cv2.contourArea(line) > LEAST_PAPER * even.size]
    return cv2.convexHull(min(large, key=cv2.contourArea)) if large else None
