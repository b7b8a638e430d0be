"""The edges of the sheet of paper itself."""

from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.locate.overview import Overview
from ballotocr.locate.pixels import box, closed, darkness
from ballotocr.locate.placement import corners, project

LEAST_PAPER = 0.15  # share of the image
EDGE_STEPS = (26, 6)  # darkness of 255 across a paper's edge: against a desk, then against a white backing
WIDEST_PRINT = 5  # pixels of the tiny view
EDGE_PIXELS = 1.3  # of the same, by which the even region stops short of the edge
LEAST_FILL = 0.93  # share of its four sides' area that a sheet fills, with a corner torn off
FRAME_SHARE = 0.97  # of the image: a region so large has no edge in view
MOST_STRETCH = 1.3  # between the axes: a tilted camera
FAX_STRETCHES, FAX_TOLERANCE = (0.48, 2.08), 0.12
SAME_SHAPE = 0.025  # difference in proportions; A4 and Letter differ by 0.09
MOST_PAPER = 1.25  # times the page's size, when the print is reduced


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
        suits = is_plausible_stretch(np.array([shape, 1 / shape] * 2) * size[1] / size[0])
        page = corners(0, 0, *size)
        return [
            cv2.getPerspectiveTransform(page, np.roll(self.corners, -turn, axis=0)) for turn in np.flatnonzero(suits)
        ]

    def misfit(self, homography: np.ndarray, size: tuple[float, float]) -> float:
        """By how many millimetres a page placed so is out of place on the sheet."""
        points = project(np.linalg.inv(homography), self.corners)
        low, high = np.sort(points, axis=0).reshape(2, 2, 2).mean(axis=1)
        off_centre, spare, ratios = abs(low + high - size) / 2, high - low - size, (high - low) / size
        if abs(ratios[0] / ratios[1] - 1) < SAME_SHAPE and ratios.max() < MOST_PAPER:
            return float(off_centre.max())  # reduced print is centred on its paper
        return float(max(*(off_centre - abs(spare) / 2), 0))  # on other paper, the page may be anywhere


def is_plausible_stretch(ratios: np.ndarray) -> np.ndarray:
    """Whether a camera or a fax gives these ratios of the scale across to the scale down."""
    plausible = (ratios > 1 / MOST_STRETCH) & (ratios < MOST_STRETCH)
    for fax in FAX_STRETCHES:
        plausible |= abs(ratios - fax) < FAX_TOLERANCE * fax
    return plausible


def find_outline(overview: Overview) -> Outline:
    """The four sides of the evenly lit region in the middle of the image."""
    bare = closed(overview.tiny, WIDEST_PRINT)
    steps = darkness(cv2.erode(bare, box(3)), cv2.dilate(bare, box(3)))
    for step in EDGE_STEPS:
        region = _middle_region(cv2.compare(steps, np.array([step], float), cv2.CMP_LT))
        if region is None or len(hull := cv2.convexHull(region)) < 4:
            continue
        four = cv2.approxPolyN(hull.astype(np.float32), 4).reshape(-1, 2)
        if len(four) == 4 and LEAST_FILL * cv2.contourArea(four) < cv2.contourArea(hull) < FRAME_SHARE * bare.size:
            four = four if cv2.contourArea(four, oriented=True) > 0 else four[::-1]
            outward = four - four.mean(axis=0)
            four = four + outward * (2**0.5 * EDGE_PIXELS / np.hypot(*outward.T))[:, None]
            return Outline(project(overview.to_grey(bare), four), True)
    return Outline(corners(-0.5, -0.5, *overview.grey.shape[::-1]), False)


def _middle_region(even: np.ndarray) -> np.ndarray | None:
    middle = even.shape[1] / 2, even.shape[0] / 2
    around = [
        outline
        for outline in cv2.findContours(even, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
        if -cv2.contourArea(outline, oriented=True) > LEAST_PAPER * even.size
        and cv2.pointPolygonTest(outline, middle, False) > 0
    ]
    return min(around, key=cv2.contourArea, default=None)
