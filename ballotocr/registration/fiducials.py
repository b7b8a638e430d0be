"""Placing a page by its fiducials, the layout's `reference_marks`.

Points are complex numbers, so a similarity is `a * z + b`.
"""

from collections.abc import Sequence
from functools import cache
from itertools import combinations
from math import ceil
from operator import mul
from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.imaging.correction import Correction, design_both_ways
from ballotocr.imaging.geometry import inverse, project
from ballotocr.imaging.solids import Solids, as_numbers, as_points, same_size
from ballotocr.imaging.units import Homography, Mm
from ballotocr.layout.model import Rect
from ballotocr.registration.candidate import CLOSE, LOOSE, PINNED, Candidate

MATCH_MM = 5.0  # how far a fiducial may lie from where two others put it, with uneven feed and a ruler's error
LEAST_SHARE = 0.6  # of the fiducials must be seen: a torn corner hides one or two, half a page hides more
MOST_FIDUCIALS = 16  # a page with more is placed by this many, spread over it
PAIRS_TRIED = 4  # of the fiducials furthest apart, so that one pair is whole whichever corner is torn
MOST_PAIRED = 48  # solids, of which every two are tried as a pair of fiducials
MOST_CANDIDATES = 16  # a row of timing marks matches at every step along it
HULL_POINTS = 12  # among which the four outermost are sought
PINNED_MM = 1.5  # fiducials that place every cell to this standard error need no help from the lines
PAPER_TOLERANCE = 0.18  # change of scale and direction between the paper and its print


class Seen(NamedTuple):
    """Some of a page's fiducials, prepared for fitting it to them."""

    centres: list[complex]
    points: np.ndarray
    terms: np.ndarray
    looseness: float


class Pairs(NamedTuple):
    """Pairs of fiducials. Lengths are in spans, the step from a pair's first fiducial to its second."""

    spans: np.ndarray  # mm
    sides: np.ndarray  # (first or second, pair, 1, 1)
    places: np.ndarray  # (pair, fiducial), from the first


class Fiducials:
    def __init__(self, rects: Sequence[Rect], extent: np.ndarray) -> None:
        """`extent` is the corners of the area that holds the cells."""
        centres = np.array([complex(*rect.centre) for rect in rects])
        self.listed = kept = _spread(centres)
        """Their places in the layout's list."""
        self.centres = centres[kept]
        self.points = as_points(self.centres)
        self.sides = np.array([(rect.width * rect.height) ** 0.5 for rect in rects])[kept]
        self.needed = ceil(LEAST_SHARE * len(kept))
        pairs = sorted(combinations(range(len(kept)), 2), key=lambda pair: -abs(np.subtract(*self.centres[list(pair)])))
        self._pairs, self._far_pairs = self._paired(pairs), self._paired(pairs[:PAIRS_TRIED])
        self._outermost = _largest_quadrilateral(self.points)
        self._middle = extent.mean(axis=0)
        self._extent_terms = design_both_ways(extent, self._middle)
        self._seen = cache(self._prepare)

    def by_similarity(self, solids: Solids) -> list[Candidate]:
        """The candidates that show the most fiducials: several where the fiducials look the same turned."""
        return self._by_pairs(self._far_pairs, solids, self.needed)

    def by_any_two(self, solids: Solids) -> list[Candidate]:
        """The same for a sheet of which little shows."""
        return self._by_pairs(self._pairs, solids, 2)

    def by_outermost(self, solids: Solids) -> list[Candidate]:
        """For perspective and oblong pixels: the four outermost fiducials on the four outermost solids."""
        fiducials = self._outermost
        if fiducials is None or (found := _largest_quadrilateral(as_points(solids.centres))) is None:
            return []
        turned = [cv2.getPerspectiveTransform(fiducials, np.roll(found, turns, axis=0)) for turns in range(4)]
        expected = np.array([as_numbers(project(matrix, self.points)) for matrix in turned])
        scale = (cv2.contourArea(found) / cv2.contourArea(fiducials)) ** 0.5
        return self._best(expected, np.full((4, 1), scale), solids, max(self.needed, 4))

    def on_paper(self, paper: np.ndarray, size: tuple[Mm, Mm], solids: Solids) -> list[Candidate]:
        """Candidates near `paper`, the homography that spreads the page over the whole sheet."""
        on_sheet = solids.through(inverse(paper))
        candidates = self.by_similarity(on_sheet) if len(self.sides) > 1 else []
        if len(self.sides) <= 2:  # print is reduced about the middle of the sheet, which so serves as a second
            middle = complex(*size) / 2
            candidates += [
                Candidate(_matrix(*_similarity([own, middle], [seen, middle])), CLOSE, *as_points(np.c_[[own, seen]]))
                for own, side in zip(self.centres, self.sides, strict=True)
                for seen in on_sheet.centres[same_size(on_sheet.sides, side)]
            ]
        return [
            Candidate(
                paper @ found.homography, min(found.looseness, CLOSE), found.fiducials, project(paper, found.solids)
            )
            for found in candidates
            if abs(complex(*found.homography[:2, 0]) - 1) < PAPER_TOLERANCE
        ]

    def anchored(self, homography: Homography, solids: Solids) -> Candidate:
        """A candidate made some other way, with the fiducials that it puts on solids."""
        on_page = solids.through(inverse(homography))
        row = self._matches(self.centres[None], np.ones((1, 1)), on_page)[0]
        return Candidate(homography, CLOSE, self.points[row >= 0], as_points(solids.centres[row[row >= 0]]))

    def unlisted(self, on_page: Solids) -> np.ndarray:
        """Which solids, in the page's millimetres, look like a fiducial but are not where one is."""
        alike = same_size(on_page.sides[:, None], self.sides).any(axis=1)
        return alike & (abs(on_page.centres[:, None] - self.centres).min(axis=1) > MATCH_MM)

    def _paired(self, pairs: Sequence[tuple[int, int]]) -> Pairs:
        ends = np.array(pairs, int).reshape(-1, 2).T
        first, second = self.centres[ends, None]
        spans = second - first
        return Pairs(abs(spans), (self.sides[ends, None] / abs(spans))[..., None], (self.centres - first) / spans)

    def _by_pairs(self, pairs: Pairs, solids: Solids, least: int) -> list[Candidate]:
        spots, sides = solids.outermost(MOST_PAIRED)
        steps = spots - spots[:, None]  # (first solid, second solid)
        lengths = abs(steps)
        first, second = pairs.sides * lengths
        pair, start, end = (same_size(sides[:, None], first) & same_size(sides, second)).nonzero()
        expected = spots[start, None] + steps[start, end, None] * pairs.places[pair]
        return self._best(expected, lengths[start, end, None] / pairs.spans[pair], solids, least)

    def _matches(self, expected: np.ndarray, scales: np.ndarray, solids: Solids) -> np.ndarray:
        """For (candidate, fiducial) places, the solid at each, or -1."""
        if not len(solids.sides):
            return np.full(expected.shape, -1)
        places, spots = (numbers.astype(np.complex64).view(np.float32) for numbers in (expected, solids.centres))
        distances, nearest = cv2.batchDistance(places.reshape(-1, 2), spots.reshape(-1, 2), cv2.CV_32F, K=1)
        nearest = nearest.reshape(expected.shape).astype(np.intp)
        near = distances.reshape(expected.shape) < MATCH_MM * scales
        return np.where(near & same_size(solids.sides.take(nearest), scales * self.sides), nearest, -1)

    def _best(self, expected: np.ndarray, scales: np.ndarray, solids: Solids, least: int) -> list[Candidate]:
        """Refits those of the candidates (candidate, fiducial) that meet the most solids, and no fewer than `least`."""
        if not len(expected):
            return []
        rows = self._matches(expected, scales, solids).tolist()
        lost = min(len(self.sides) - max(least, 2), *(row.count(-1) for row in rows))
        best = dict.fromkeys(tuple(row) for row in rows if row.count(-1) == lost)
        return [self._fit(row, solids) for row in list(best)[:MOST_CANDIDATES]]

    def _fit(self, row: tuple[int, ...], solids: Solids) -> Candidate:
        seen = self._seen(*(fiducial for fiducial, solid in enumerate(row) if solid >= 0))
        spots = solids.centres.take([solid for solid in row if solid >= 0])
        turn, shift = _similarity(seen.centres, spots.tolist())
        correction = Correction(seen.terms, ((spots - shift) / turn).view(float) - seen.points.ravel())
        homography = _matrix(turn, shift).dot(correction.matrix(self._middle))
        return Candidate(homography, seen.looseness, seen.points, as_points(spots))

    def _prepare(self, *fiducials: int) -> Seen:
        points = self.points[list(fiducials)]
        terms = design_both_ways(points, self._middle)
        doubt = Correction(terms, np.zeros(len(terms))).doubt(self._extent_terms).max()
        return Seen(as_numbers(points).tolist(), points, terms, PINNED if doubt < PINNED_MM else LOOSE)


def _spread(centres: np.ndarray) -> list[int]:
    """The indices of up to MOST_FIDUCIALS points, each the furthest from those before it."""
    kept = [int(abs(centres - centres.mean()).argmax())]
    while len(kept) < min(len(centres), MOST_FIDUCIALS):
        kept.append(int(abs(centres[:, None] - centres[kept]).min(axis=1).argmax()))
    return sorted(set(kept))


def _largest_quadrilateral(points: np.ndarray) -> np.ndarray | None:
    if len(points) < 4:
        return None
    hull = cv2.convexHull(points.astype(np.float32))[:, 0]
    if len(hull) > HULL_POINTS:
        hull = cv2.approxPolyDP(hull, cv2.arcLength(hull, True) / 200, True)[:HULL_POINTS, 0]
    return max((np.array(four) for four in combinations(hull, 4)), key=cv2.contourArea, default=None)


def _similarity(source: Sequence[complex], target: Sequence[complex]) -> tuple[complex, complex]:
    """The turn and shift that fit best. For so few points, plain numbers are quicker than arrays."""
    middle = sum(source) / len(source)
    spread = [(point - middle).conjugate() for point in source]
    turn = sum(map(mul, spread, target)) / (sum(map(mul, spread, source)).real or 1)
    return turn, sum(target) / len(target) - turn * middle


def _matrix(turn: complex, shift: complex) -> np.ndarray:
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag], [0, 0, 1]])
