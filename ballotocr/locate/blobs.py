"""The solid dark rectangles on an image: reference marks, and whatever looks like them."""

from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.locate.overview import Overview
from ballotocr.locate.pixels import box, scaled
from ballotocr.locate.placement import project

SOLID_BRIGHTNESS = 0.68  # share of the paper's; low toner is still darker than this
LEAST_AREA = 4  # pixels, once thinned
LEAST_FILL = 0.72  # share of its bounding rectangle that a solid mark fills, corners rounded by blur
THINNING = 2.5  # pixels that removing the strokes, and the outline's own width, take off a blob's side
MOST_BLOBS = 120  # the largest are kept; bounds the pairs tried on a noisy image
SIZE_TOLERANCE = 1.45  # ratio between a blob's side and the side expected, either way


class Blobs(NamedTuple):
    centres: np.ndarray  # complex
    sides: np.ndarray  # square root of the area

    def through(self, homography: np.ndarray) -> "Blobs":
        points = as_points(self.centres)
        growth = abs(np.linalg.det(homography) / (points @ homography[2, :2] + homography[2, 2]) ** 3)
        return Blobs(as_numbers(project(homography, points)), self.sides * growth**0.5)


def as_points(numbers: np.ndarray) -> np.ndarray:
    """Complex numbers as (..., 2) points."""
    return np.ascontiguousarray(numbers, complex)[..., None].view(float)


def as_numbers(points: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(points, float).view(complex)[..., 0]


def same_size(found: np.ndarray, expected: np.ndarray) -> np.ndarray:
    return (found < expected * SIZE_TOLERANCE) & (expected < found * SIZE_TOLERANCE)


def find_blobs(overview: Overview) -> Blobs:
    """In the overview's pixels."""
    small = overview.small
    limit = cv2.resize(scaled(overview.lighting, SOLID_BRIGHTNESS), small.shape[::-1])
    solid = cv2.compare(cv2.dilate(small, box(3)), limit, cv2.CMP_LT)
    found = []
    for outline in cv2.findContours(solid, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        area = -cv2.contourArea(outline, oriented=True)  # holes run the other way round
        if area >= LEAST_AREA:
            (x, y), (width, height), _ = cv2.minAreaRect(outline)
            if area >= LEAST_FILL * width * height:
                found.append((((width + THINNING) * (height + THINNING)) ** 0.5, x, y))
    table = np.array(sorted(found, reverse=True)[:MOST_BLOBS]).reshape(-1, 3)
    factor, _, shift = overview.to_grey(small)[0]
    return Blobs(as_numbers(table[:, 1:] * factor + shift), table[:, 0] * factor)
