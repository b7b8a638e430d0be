"""The edges of a sheet that lies on a desk or a dark backing."""

import cv2
import numpy as np
from numpy.polynomial import Polynomial
from numpy.typing import ArrayLike

SURVEY = 500  # pixels on the longer side of the picture in which the sheet is looked for
EDGE = 0.03  # change in the logarithm of brightness, a pixel, at which an even area ends
COVERAGE = (0.12, 0.93)  # of the image; a sheet that covers more is the image
LEAST_CONTRAST = 1.12  # of the paper over what surrounds it
EDGE_REACH = 0.025  # of the page's size: how far a bent edge may stray from the line between its corners
UNIT_SQUARE = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
STATIONS = 41  # places along each edge at which it is measured


def paper_corners(grey: np.ndarray) -> np.ndarray | None:
    """The sheet's corners in pixels, clockwise from the top left, or None if it fills the image."""
    scale = SURVEY / max(grey.shape)
    small = cv2.resize(grey, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    bare = cv2.medianBlur(cv2.morphologyEx(small, cv2.MORPH_CLOSE, np.ones((5, 5))), 5)
    level = np.log(bare.astype(np.float32) + 20)
    even = cv2.morphologyEx(level, cv2.MORPH_GRADIENT, np.ones((3, 3))) < 2 * EDGE
    _, areas = cv2.connectedComponents(even.view(np.uint8), connectivity=4)
    sizes = np.bincount(areas.ravel())
    # A hard shadow splits the paper into two even areas, so the bright half of the picture is a candidate too.
    candidates = [areas == label for label in np.flatnonzero(sizes > 0.03 * areas.size) if label]
    candidates.append(cv2.threshold(bare, 0, 1, cv2.THRESH_OTSU)[1] > 0)
    quads = [quad for mask in candidates if (quad := _quad(mask, bare)) is not None]
    if not quads:
        return None
    quad = max(quads, key=cv2.contourArea)
    offsets = quad - quad.mean(axis=0)
    quad = quad[np.argsort(np.arctan2(offsets[:, 1], offsets[:, 0]))]
    top = np.argmax((np.roll(quad, -1, axis=0) - quad)[:, 0] / np.linalg.norm(np.roll(quad, -1, axis=0) - quad, axis=1))
    return (np.roll(quad, -top, axis=0) + 0.5) / scale - 0.5


def _quad(mask: np.ndarray, bare: np.ndarray) -> np.ndarray | None:
    """The four corners of an area, if it looks like paper on something darker."""
    outlines, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not outlines:
        return None
    hull = cv2.convexHull(max(outlines, key=cv2.contourArea))
    if len(hull) < 4 or not COVERAGE[0] < cv2.contourArea(hull) / mask.size < COVERAGE[1]:
        return None
    quad = cv2.approxPolyN(hull.astype(np.float32), 4).reshape(4, 2)
    if cv2.contourArea(hull) < 0.93 * cv2.contourArea(quad):
        return None
    middle, steps = quad.mean(axis=0), np.linspace(0.1, 0.9, 15)[:, None, None]
    rim = quad + steps * (np.roll(quad, -1, axis=0) - quad) - middle
    inside, outside = (
        cv2.remap(bare, (middle + rim * reach).astype(np.float32), None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        for reach in (0.97, 1.05)
    )
    return quad if (np.median(inside / (outside + 1.0), axis=0) > LEAST_CONTRAST).all() else None


def cut_out(grey: np.ndarray, corners: np.ndarray, size: tuple[int, int]) -> tuple[np.ndarray, np.ndarray]:
    """The sheet alone, `size` pixels large, with its bent edges pulled straight; and the homography onto it."""
    to_image = cv2.getPerspectiveTransform(UNIT_SQUARE, corners.astype(np.float32))
    # A bulging edge pushes the first corners outward, and so misjudges the perspective.
    to_image = to_image @ cv2.getPerspectiveTransform(
        UNIT_SQUARE, _between_edges(grey, to_image, (0, 1), (0, 1))[[0, 0, 1, 1], [0, 1, 1, 0]]
    )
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
