"""Laying one sheet exactly over another copy of the same page."""

from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.imaging.composite import flattened
from ballotocr.paper.detect.ink import PrintMasks
from ballotocr.paper.detect.lazy import lazy
from ballotocr.paper.detect.sheet import PER_MM, StraightPage, pixels

SEARCH_SCALE = 0.4  # at which the two sheets' features are first matched
FEATURES = 2000
LEAST_MATCHES = 25
MATCH_TOLERANCE = 1.5  # mm
MOST_BEND = 6  # mm; a match that misses by more is a false one
CORNERS = 500
PATCH = 21  # half-size pixels across the patch followed around each corner
SAME_PATCH = 0.9  # correlation
BEND_REACH = 20  # mm over which the remaining movement is smooth
MESH = 48  # places each way at which it is computed
LETTER = (0.8, 7)  # mm: the sizes of the bits of print by which pages are compared
SAME_PAGE = 0.8  # share of those bits that must recur


class Overlay(NamedTuple):
    grey: np.ndarray  # in the frame of the sheet below, under even light
    turns: int  # quarter turns clockwise by which it lay against the sheet below
    offset: tuple[float, ...]  # pixels by which its print lay further right and down in its own frame


class Lettering:
    """The bits of print on a page that are the size of a letter."""

    def __init__(self, grey: np.ndarray) -> None:
        ink = PrintMasks(grey)
        _, labels, stats, _ = cv2.connectedComponentsWithStats(ink.distinct)
        sizes = stats[:, 2:4].max(axis=1)
        self.is_letter = (sizes > pixels(LETTER[0])) & (sizes < pixels(LETTER[1]))
        self.areas = stats[:, cv2.CC_STAT_AREA]
        self.inked = np.flatnonzero(ink.distinct.view(bool))
        self.owners = labels.ravel()[self.inked]
        self.bare = cv2.dilate(ink.faint, np.ones((3, 3))).ravel() == 0

    def share_in(self, other: "Lettering") -> float:
        """The share of these letters that the other page has in the same place."""
        missing = np.bincount(self.owners[other.bare[self.inked]], minlength=len(self.areas)) / self.areas
        return float((missing[self.is_letter] < 0.08).mean()) if self.is_letter.any() else 0


class Print:
    """What is needed to compare one sheet with others."""

    def __init__(self, sheet: StraightPage) -> None:
        self.sheet = sheet
        self.grey = flattened(sheet.grey, PER_MM)

    @lazy
    def features(self) -> tuple[np.ndarray, np.ndarray]:
        points, descriptors = cv2.SIFT.create(FEATURES).detectAndCompute(_reduced(self.grey, SEARCH_SCALE), None)
        return np.array([point.pt for point in points]).reshape(-1, 2) / SEARCH_SCALE, descriptors

    @lazy
    def lettering(self) -> Lettering:
        return Lettering(self.grey)

    @lazy
    def halved(self) -> np.ndarray:
        return _reduced(self.grey, 0.5)

    def overlay(self, other: "Print") -> Overlay | None:
        """The other sheet laid over this one, or None if it is another page."""
        (points, descriptors), (other_points, other_descriptors) = self.features, other.features
        if min(len(points), len(other_points)) < LEAST_MATCHES:
            return None
        pairs = cv2.BFMatcher().knnMatch(descriptors, other_descriptors, k=2)
        matches = np.array(
            [(best.queryIdx, best.trainIdx) for best, rival in pairs if best.distance < 0.8 * rival.distance]
        )
        if len(matches) < LEAST_MATCHES:
            return None
        ends = points[matches[:, 0]], other_points[matches[:, 1]]
        homography, agreed = cv2.findHomography(*ends, cv2.USAC_MAGSAC, pixels(MATCH_TOLERANCE))
        if homography is None or agreed.sum() < LEAST_MATCHES:
            return None
        misses = cv2.perspectiveTransform(ends[1][None], np.linalg.inv(homography))[0] - ends[0]
        near = np.flatnonzero(np.linalg.norm(misses, axis=1) < pixels(MOST_BEND))
        near = near[:: len(near) // CORNERS + 1]
        grey = self._bent_onto(other.grey, homography, _smoothed(ends[0][near], misses[near], 2 * self.corners))
        lettering = Lettering(grey)
        if min(self.lettering.share_in(lettering), lettering.share_in(self.lettering)) < SAME_PAGE:
            return None
        turns = round(np.arctan2(homography[1, 0], homography[0, 0]) / (np.pi / 2)) % 4
        middle, other_middle = (np.divide(image.shape[::-1], 2) for image in (self.grey, other.grey))
        offset = middle - cv2.perspectiveTransform(other_middle[None, None], np.linalg.inv(homography))[0, 0]
        return Overlay(grey, turns, tuple(offset))

    @lazy
    def corners(self) -> np.ndarray:
        """(n, 2) places in the half-size page that can be followed exactly."""
        return cv2.goodFeaturesToTrack(self.halved, CORNERS, 0.01, pixels(2)).reshape(-1, 2)

    def _bent_onto(self, grey: np.ndarray, homography: np.ndarray, rough: np.ndarray) -> np.ndarray:
        """The other page under the homography and a smooth bend. `rough` is a first guess of each corner's move."""
        size = self.grey.shape[::-1]
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        grey = cv2.warpPerspective(grey, homography, size, None, flags, cv2.BORDER_CONSTANT, 255)
        below, above = self.halved, _reduced(grey, 0.5)
        above = 255 - cv2.convertScaleAbs(255 - above, alpha=np.std(below) / max(np.std(above), 1))  # toner differs
        patches = _patches(below, self.corners)
        # Each pass starts from the last one's bend, and so reaches print that lay too far off for it.
        for levels in (2, 2, 1):
            start = (self.corners + rough / 2).astype(np.float32)
            moved = cv2.calcOpticalFlowPyrLK(
                below,
                above,
                self.corners,
                start,
                winSize=(PATCH, PATCH),
                maxLevel=levels,
                flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
            )[0]
            # A patch that holds a voter's mark differs between the sheets, and is not followed.
            same = (patches * _patches(above, moved)).sum(axis=1) > SAME_PATCH
            places, moves = 2 * self.corners[same], 2 * (moved - self.corners)[same]
            if len(places) < LEAST_MATCHES:
                return grey
            rough = _smoothed(places, moves, 2 * self.corners)
        mesh = np.dstack(np.meshgrid(*((np.arange(MESH) + 0.5) * side / MESH for side in size))).reshape(-1, 2)
        bend = _smoothed(places, moves, mesh).reshape(MESH, MESH, 2).astype(np.float32)
        x, y = (cv2.resize(plane, size, interpolation=cv2.INTER_CUBIC) for plane in cv2.split(bend))
        x += np.arange(size[0])
        y += np.arange(size[1])[:, None]
        return cv2.remap(grey, x, y, cv2.INTER_CUBIC, None, cv2.BORDER_CONSTANT, 255)


def _reduced(image: np.ndarray, scale: float) -> np.ndarray:
    return cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def _patches(image: np.ndarray, places: np.ndarray) -> np.ndarray:
    """A row for each place, of zero mean and unit length."""
    offsets = np.dstack(np.meshgrid(*[np.arange(PATCH, dtype=np.float32) - PATCH // 2] * 2)).reshape(-1, 2)
    patches = cv2.remap(image, places[:, None] + offsets, None, cv2.INTER_LINEAR).astype(float)
    patches -= patches.mean(axis=1, keepdims=True)
    return patches / (np.linalg.norm(patches, axis=1, keepdims=True) + 1e-9)


def _smoothed(places: np.ndarray, moves: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """The movement at the wanted places: kernel regression that disregards what moves unlike its neighbours."""

    def kernel(points: np.ndarray) -> np.ndarray:
        across, down = (np.subtract.outer(points[:, axis], places[:, axis]) / pixels(BEND_REACH) for axis in (0, 1))
        in_column, in_row = np.exp(-(across**2) / 2), np.exp(-(down**2) / 2)
        # Rollers and curls move a whole row or column alike, which carries the bend across bare paper.
        return in_column + in_row + 0.1 * in_column * in_row + 10 * np.exp(-(across**2 + down**2) / 50)

    near, doubt = kernel(places), np.ones(len(places))
    for _ in range(3):
        weights = np.linalg.solve(near + np.diag(0.3 * doubt), moves)
        doubt = 1 + (np.linalg.norm(moves - near @ weights, axis=1) / 0.7) ** 4
    return kernel(wanted) @ weights
