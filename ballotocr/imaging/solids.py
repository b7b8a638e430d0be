"""The solid dark rectangles on an image: fiducials, and whatever looks like them."""

from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.imaging.geometry import project, resizing, sample
from ballotocr.imaging.overview import Overview
from ballotocr.imaging.pixels import box
from ballotocr.imaging.units import Homography

SOLID_BRIGHTNESS = 0.68  # share of the paper's; low toner is still darker than this
LEAST_WIDTH = 5.5  # pixels across a fiducial, of which removing the strokes takes two
LEAST_AREA = 3  # pixels, once thinned
LEAST_FILL = 0.72  # share of its bounding rectangle that a solid fiducial fills, corners rounded by blur
THINNING = 2.5  # pixels that removing the strokes, and the outline's own width, take off a solid's side
MOST_SOLIDS = 300  # the largest are kept, which bounds the work on a noisy image
SIZE_TOLERANCE = 1.45  # ratio between a solid's side and the side expected, either way
RING = 0.95 * np.exp(2j * np.pi * np.arange(8) / 8)  # around a solid, in its sides
PAPER_BRIGHTNESS, LEAST_ON_PAPER = 0.8, 6  # share of the brightness nearby that this many of the ring have


class Solids(NamedTuple):
    centres: np.ndarray  # complex
    sides: np.ndarray  # square root of the area

    def take(self, which: np.ndarray) -> "Solids":
        return Solids(self.centres[which], self.sides[which])

    def outermost(self, count: int) -> "Solids":
        if len(self.sides) <= count:
            return self
        return self.take(np.argsort(abs(self.centres - self.centres.mean()))[-count:])

    def through(self, homography: Homography) -> "Solids":
        points = as_points(self.centres)
        growth = abs(cv2.determinant(homography) / (points.dot(homography[2, :2]) + homography[2, 2]) ** 3)
        return Solids(as_numbers(project(homography, points)), self.sides * growth**0.5)


def as_points(numbers: np.ndarray) -> np.ndarray:
    """Complex numbers as (..., 2) points."""
    return np.ascontiguousarray(numbers, complex)[..., None].view(float)


def as_numbers(points: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(points, float).view(complex)[..., 0]


def same_size(found: np.ndarray, expected: np.ndarray) -> np.ndarray:
    return (found < expected * SIZE_TOLERANCE) & (expected < found * SIZE_TOLERANCE)


def find_solids(overview: Overview, thinnest: float) -> Solids:
    """In the overview's pixels. `thinnest` is the least width of a fiducial, as a share of its page's longer side."""
    view = overview.small if thinnest * max(overview.small.shape) > LEAST_WIDTH else overview.medium
    solid = overview.darker_than(cv2.dilate(view, box(3)), SOLID_BRIGHTNESS)
    (factor, _, shift), *_ = overview.to_grey(view).tolist()
    found = []
    for outline in cv2.findContours(solid, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        area = -cv2.contourArea(outline, oriented=True)  # holes run the other way round
        if area >= LEAST_AREA:
            (x, y), (width, height), _ = cv2.minAreaRect(outline)
            if area >= LEAST_FILL * width * height:
                side = ((width + THINNING) * (height + THINNING)) ** 0.5
                found.append((side * factor, x * factor + shift, y * factor + shift))
    table = np.array(sorted(found, reverse=True)[:MOST_SOLIDS]).reshape(-1, 3)
    return Solids(as_numbers(table[:, 1:]), table[:, 0])


def on_paper(solids: Solids, overview: Overview, evenly_lit: bool = False) -> np.ndarray:
    """Which are no patches of a desk that look dark only beside the sheet."""
    if not len(solids.sides):
        return np.zeros(0, bool)
    ring = as_points(solids.centres[:, None] + solids.sides[:, None] * RING).astype(np.float32)
    nearby = sample(overview.lighting, project(resizing(overview.grey, overview.lighting), ring))
    return (sample(overview.grey, ring) > PAPER_BRIGHTNESS * (overview.lighting.max() if evenly_lit else nearby)).sum(
        axis=1
    ) >= LEAST_ON_PAPER
