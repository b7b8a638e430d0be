"""The edges of a sheet that lies on a desk or a dark backing."""

import cv2
import numpy as np
from numpy.polynomial import Polynomial
from numpy.typing import ArrayLike

from ballotocr.imaging.geometry import project
from ballotocr.imaging.outline import find_outline
from ballotocr.imaging.overview import Overview

MOST_COVERAGE = 0.93  # of the image; a sheet that covers more is the image
EDGE_REACH = 0.025  # of the page's size: how far a bent edge may stray from the line between its corners
UNIT_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
STATIONS = 41  # places along each edge at which it is measured


def paper_corners(grey: np.ndarray) -> np.ndarray | None:
    """The sheet's corners in pixels, clockwise from the top left, or None if it fills the image."""
    outline = find_outline(Overview(grey))
    if not outline.seen or cv2.contourArea(quad := outline.corners) > MOST_COVERAGE * grey.size:
        return None
    steps = np.roll(quad, -1, axis=0) - quad
    rough = cv2.getPerspectiveTransform(UNIT_SQUARE, np.roll(quad, -np.argmax(steps[:, 0] / np.hypot(*steps.T)), 0))
    # The outline was found on a very small picture, and a bulging edge pushes its corners outward.
    return project(rough, _between_edges(grey, rough, (0, 1), (0, 1))[[0, 0, 1, 1], [0, 1, 1, 0]])


def cut_out(grey: np.ndarray, corners: np.ndarray, size: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """The sheet alone, `size` pixels large, with its bent edges pulled straight; and the homography onto it."""
    to_image = cv2.getPerspectiveTransform(UNIT_SQUARE, corners.astype(np.float32))
    x, y = ((np.arange(side) + 0.5) / side for side in size)
    sheet = _sampled(grey, to_image, _between_edges(grey, to_image, x, y))
    return sheet, np.diag([*size, 1]) @ np.linalg.inv(to_image)


def _sampled(grey: np.ndarray, to_image: np.ndarray, places: np.ndarray) -> np.ndarray:
    return cv2.remap(grey, cv2.perspectiveTransform(places.astype(np.float32), to_image), None, cv2.INTER_CUBIC)


def _between_edges(grey: np.ndarray, to_image: np.ndarray, across: ArrayLike, down: ArrayLike) -> np.ndarray:
    """A grid of places in the unit square, each moved as the sheet's true edges on either side of it are."""
    x, y = np.asarray(across, np.float32), np.asarray(down, np.float32)
    left, right, top, bottom = (
        _stray(grey, to_image, axis, end)(at).astype(np.float32) for axis, at in enumerate((y, x)) for end in (0, 1)
    )
    return np.dstack(
        [x + np.outer(left, 1 - x) + np.outer(right, x), y[:, None] + np.outer(1 - y, top) + np.outer(y, bottom)]
    )


def _stray(grey: np.ndarray, to_image: np.ndarray, axis: int, end: int) -> Polynomial:
    """How far one edge of the sheet lies from that edge of the unit square, along its length."""
    stations = np.linspace(0.06, 0.94, STATIONS)
    outward = np.linspace(-EDGE_REACH, EDGE_REACH, 161) * (2 * end - 1)
    places = np.dstack(np.meshgrid(end + outward, stations)[:: -1 if axis else 1])
    profiles = cv2.GaussianBlur(_sampled(grey, to_image, places).astype(float), (9, 1), 0)
    # A printed line is a drop too, but the paper comes back after it.
    beyond = np.maximum.accumulate(profiles[:, ::-1], axis=1)[:, ::-1]
    found = outward[1 + np.argmax(beyond[:, :-2] - beyond[:, 2:], axis=1)]
    misses = abs(found - np.median(found))
    for _ in range(3):
        near = misses <= np.quantile(misses, 0.75)
        curve = Polynomial.fit(stations[near], found[near], 2)
        misses = abs(found - curve(stations))
    return curve
