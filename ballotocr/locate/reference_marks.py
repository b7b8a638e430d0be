"""Placing a page by its solid reference marks. Points are complex numbers, so a similarity is `a * z + b`."""

from collections.abc import Sequence
from itertools import combinations
from math import ceil
from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.layout.model import Rect
from ballotocr.locate.overview import Overview
from ballotocr.locate.pixels import box, scaled
from ballotocr.locate.placement import project

SOLID_BRIGHTNESS = 0.68  # share of the paper's; low toner is still darker than this
LEAST_FILL = 0.72  # share of its bounding rectangle that a solid mark fills, corners rounded by blur
MOST_BLOBS = 120  # the largest are kept; bounds the pairs tried on a noisy image
SIZE_TOLERANCE = 1.45  # ratio between a blob's side and the side expected, either way
MATCH_MM = 5.0  # how far a mark may lie from where two others put it, with uneven feed and a ruler's error
LEAST_SHARE = 0.6  # of the marks must be seen: a torn corner hides one or two, half a page hides more
PAIRS_TRIED = 4  # of the marks furthest apart, so that one pair is whole whichever corner is torn


class Blobs(NamedTuple):
    centres: np.ndarray  # complex, pixels
    sides: np.ndarray  # square root of the area, pixels


def as_points(numbers: np.ndarray) -> np.ndarray:
    return np.stack([numbers.real, numbers.imag], axis=-1)


def find_blobs(overview: Overview) -> Blobs:
    """Solid dark rectangles."""
    small = overview.small
    limit = cv2.resize(scaled(overview.lighting, SOLID_BRIGHTNESS), small.shape[::-1])
    solid = cv2.compare(cv2.dilate(small, box(3)), limit, cv2.CMP_LT)
    found = []
    for outline in cv2.findContours(solid, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        area = -cv2.contourArea(outline, oriented=True)  # holes run the other way round
        if area >= 4:
            (x, y), (width, height), _ = cv2.minAreaRect(outline)
            if area >= LEAST_FILL * width * height:
                # The dilation and the outline's own pixels took about this much off each side.
                found.append((((width + 2.5) * (height + 2.5)) ** 0.5, x, y))
    table = np.array(sorted(found, reverse=True)[:MOST_BLOBS]).reshape(-1, 3)
    matrix = overview.to_grey(small)
    factor, shift = matrix[0, 0], matrix[0, 2]
    return Blobs((table[:, 1] + 1j * table[:, 2]) * factor + shift * (1 + 1j), table[:, 0] * factor)


def same_size(found: np.ndarray, expected: np.ndarray) -> np.ndarray:
    return (found < expected * SIZE_TOLERANCE) & (expected < found * SIZE_TOLERANCE)


class ReferenceMarks:
    def __init__(self, rects: Sequence[Rect]) -> None:
        self.centres = np.array([complex(*rect.centre) for rect in rects])
        self.sides = np.array([(rect.width * rect.height) ** 0.5 for rect in rects])
        self.needed = ceil(LEAST_SHARE * len(rects))
        pairs = sorted(combinations(range(len(rects)), 2), key=lambda pair: -abs(np.diff(self.centres[list(pair)])[0]))
        self.pairs = np.array(pairs[:PAIRS_TRIED], int).reshape(-1, 2)

    def by_similarity(self, blobs: Blobs) -> list[np.ndarray]:
        """The homographies that show the most marks: several where the marks look the same turned."""
        first, second = self.pairs.T
        spans = (self.centres[second] - self.centres[first])[:, None, None]
        turns = (blobs.centres - blobs.centres[:, None]) / spans  # (pair, first blob, second blob)
        scales = abs(turns)
        pair, start, end = np.nonzero(
            same_size(blobs.sides[:, None], scales * self.sides[first, None, None])
            & same_size(blobs.sides, scales * self.sides[second, None, None])
        )
        turn = turns[pair, start, end, None]
        expected = blobs.centres[start, None] + turn * (self.centres - self.centres[first[pair], None])
        return self._best(expected, abs(turn), blobs)

    def by_outline(self, blobs: Blobs) -> list[np.ndarray]:
        """For perspective and oblong pixels: the four outermost marks on the four outermost blobs."""
        marks, found = _largest_quadrilateral(self.centres), _largest_quadrilateral(blobs.centres)
        if marks is None or found is None:
            return []
        turned = [cv2.getPerspectiveTransform(marks, np.roll(found, turns, axis=0)) for turns in range(4)]
        expected = np.array([project(matrix, as_points(self.centres)) @ [1, 1j] for matrix in turned])
        return self._best(expected, np.full((4, 1), (cv2.contourArea(found) / cv2.contourArea(marks)) ** 0.5), blobs)

    def shown_elsewhere(self, homography: np.ndarray, blobs: Blobs) -> bool:
        """Whether the image has something like a mark that is not where this homography puts one."""
        if not len(blobs.sides):
            return False
        to_page = np.linalg.inv(homography)
        places, ends = (project(to_page, as_points(blobs.centres + step)) @ [1, 1j] for step in (0, blobs.sides))
        alike = same_size(abs(ends - places)[:, None], self.sides).any(axis=1)
        return bool((alike & (abs(places[:, None] - self.centres).min(axis=1) > MATCH_MM)).any())

    def _best(self, expected: np.ndarray, scales: np.ndarray, blobs: Blobs) -> list[np.ndarray]:
        """Refit those of the guesses (guess, mark) that meet the most blobs."""
        if not len(expected):
            return []
        distances = abs(expected[..., None] - blobs.centres)
        nearest = distances.argmin(axis=2)
        seen = (distances.min(axis=2) < MATCH_MM * scales) & same_size(blobs.sides[nearest], scales * self.sides)
        counts = seen.sum(axis=1)
        matches = {tuple(row) for row in np.where(seen, nearest, -1)[counts == max(counts.max(), self.needed, 2)]}
        return [_fit(self.centres[row >= 0], blobs.centres[row[row >= 0]]) for row in np.array(sorted(matches))]


def _largest_quadrilateral(numbers: np.ndarray) -> np.ndarray | None:
    if len(numbers) < 4:
        return None
    hull = cv2.convexHull(as_points(numbers).astype(np.float32))[:, 0]
    return max((np.array(four) for four in combinations(hull[:12], 4)), key=cv2.contourArea, default=None)


def _fit(marks: np.ndarray, blobs: np.ndarray) -> np.ndarray:
    """The freest transform that these marks pin down: marks close together or in a line add nothing."""
    source, target = as_points(marks).astype(np.float32), as_points(blobs).astype(np.float32)
    area = cv2.contourArea(cv2.convexHull(source))
    width, height = cv2.minAreaRect(source)[1]
    if min(width, height) < 0.2 * max(width, height):
        spread = marks - marks.mean()
        turn = np.vdot(spread, blobs) / np.vdot(spread, spread)
        shift = blobs.mean() - turn * marks.mean()
        return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag], [0, 0, 1]])
    if area > 0.8 * width * height and (homography := cv2.findHomography(source, target)[0]) is not None:
        return homography
    affine = np.linalg.lstsq(np.column_stack([source, np.ones(len(source))]), target, rcond=None)[0]
    return np.vstack([affine.T, [0, 0, 1]])
