"""Placing a page by its solid reference marks. Points are complex numbers, so a similarity is `a * z + b`."""

from collections.abc import Sequence
from functools import cache
from itertools import combinations
from math import ceil

import cv2
import numpy as np

from ballotocr.layout.model import Rect
from ballotocr.locate.blobs import Blobs, as_numbers, as_points, same_size
from ballotocr.locate.correction import Correction, both_axes, design
from ballotocr.locate.guess import CLOSE, LOOSE, PINNED, Guess
from ballotocr.locate.placement import inverse, project

MATCH_MM = 5.0  # how far a mark may lie from where two others put it, with uneven feed and a ruler's error
LEAST_SHARE = 0.6  # of the marks must be seen: a torn corner hides one or two, half a page hides more
MOST_MARKS = 16  # a page with more is placed by this many, spread over it
PAIRS_TRIED = 4  # of the marks furthest apart, so that one pair is whole whichever corner is torn
MOST_PAIRED = 48  # blobs, of which every two are tried as a pair of marks
MOST_GUESSES = 16  # a row of timing marks matches at every step along it
HULL_POINTS = 12  # among which the four outermost are sought
PINNED_MM = 1.5  # marks that place every cell to this standard error need no help from the lines
PAPER_TOLERANCE = 0.18  # change of scale and direction between the paper and its print


class ReferenceMarks:
    def __init__(self, rects: Sequence[Rect], extent: np.ndarray) -> None:
        """`extent` is the corners of the area that holds the cells."""
        centres = np.array([complex(*rect.centre) for rect in rects])
        kept = _spread(centres)
        self.centres = centres[kept]
        self.points = as_points(self.centres)
        self.sides = np.array([(rect.width * rect.height) ** 0.5 for rect in rects])[kept]
        self.needed = ceil(LEAST_SHARE * len(kept))
        pairs = sorted(combinations(range(len(kept)), 2), key=lambda pair: -abs(np.subtract(*self.centres[list(pair)])))
        self._pairs = np.array(pairs, int).reshape(-1, 2).T
        self._outermost = _largest_quadrilateral(self.points)
        self._middle = extent.mean(axis=0)
        self._extent_terms = design(*both_axes(extent, extent)[:2], self._middle)
        self._pins = cache(self._pins_cells)

    def by_similarity(self, blobs: Blobs) -> list[Guess]:
        """The guesses that show the most marks: several where the marks look the same turned."""
        return self._by_pairs(self._pairs[:, :PAIRS_TRIED], blobs, self.needed)

    def by_any_two(self, blobs: Blobs) -> list[Guess]:
        """The same for a sheet of which little shows."""
        return self._by_pairs(self._pairs, blobs, 2)

    def by_outermost(self, blobs: Blobs) -> list[Guess]:
        """For perspective and oblong pixels: the four outermost marks on the four outermost blobs."""
        marks = self._outermost
        if marks is None or (found := _largest_quadrilateral(as_points(blobs.centres))) is None:
            return []
        turned = [cv2.getPerspectiveTransform(marks, np.roll(found, turns, axis=0)) for turns in range(4)]
        expected = np.array([as_numbers(project(matrix, self.points)) for matrix in turned])
        scale = (cv2.contourArea(found) / cv2.contourArea(marks)) ** 0.5
        return self._best(expected, np.full((4, 1), scale), blobs, max(self.needed, 4))

    def on_paper(self, paper: np.ndarray, blobs: Blobs) -> list[Guess]:
        """Guesses near `paper`, the homography that spreads the page over the whole sheet."""
        return _near_paper(self.by_similarity(blobs.through(inverse(paper))), paper)

    def one_on_paper(self, paper: np.ndarray, size: tuple[float, float], blobs: Blobs) -> list[Guess]:
        """The same from any one mark. Print is reduced about the middle of the sheet, which so serves as a second."""
        places, sides = blobs.through(inverse(paper))
        middle = complex(*size) / 2
        guesses = [
            Guess(
                _similarity(np.array([mark, middle]), np.array([blob, middle])),
                CLOSE,
                *as_points(np.array([[mark], [blob]])),
            )
            for mark, side in zip(self.centres, self.sides, strict=True)
            for blob in places[same_size(sides, side)]
        ]
        return _near_paper(guesses, paper)

    def anchored(self, homography: np.ndarray, blobs: Blobs) -> Guess:
        """A guess made some other way, with the marks that it puts on blobs."""
        on_page = blobs.through(inverse(homography))
        row = self._matches(self.centres[None], np.ones((1, 1)), on_page)[0]
        return Guess(homography, CLOSE, self.points[row >= 0], as_points(blobs.centres[row[row >= 0]]))

    def others(self, homography: np.ndarray, blobs: Blobs) -> Blobs:
        """What looks like a mark but is not where this homography puts one, in the page's millimetres."""
        on_page = blobs.through(inverse(homography))
        alike = same_size(on_page.sides[:, None], self.sides).any(axis=1)
        return on_page.take(alike & (abs(on_page.centres[:, None] - self.centres).min(axis=1) > MATCH_MM))

    def _by_pairs(self, pairs: np.ndarray, blobs: Blobs, least: int) -> list[Guess]:
        (first, second), (spots, sides) = pairs, blobs.outermost(MOST_PAIRED)
        spans = (self.centres[second] - self.centres[first])[:, None, None]
        turns = (spots - spots[:, None]) / spans  # (pair, first blob, second blob)
        scales = abs(turns)
        pair, start, end = np.nonzero(
            same_size(sides[:, None], scales * self.sides[first, None, None])
            & same_size(sides, scales * self.sides[second, None, None])
        )
        turn = turns[pair, start, end, None]
        expected = spots[start, None] + turn * (self.centres - self.centres[first[pair], None])
        return self._best(expected, abs(turn), blobs, least)

    def _matches(self, expected: np.ndarray, scales: np.ndarray, blobs: Blobs) -> np.ndarray:
        """For (guess, mark) places, the blob at each, or -1."""
        if not len(blobs.sides):
            return np.full(expected.shape, -1)
        places, spots = (as_points(numbers.ravel()).astype(np.float32) for numbers in (expected, blobs.centres))
        distances, nearest = (
            table.reshape(expected.shape) for table in cv2.batchDistance(places, spots, cv2.CV_32F, K=1)
        )
        seen = (distances < MATCH_MM * scales) & same_size(blobs.sides[nearest.astype(int)], scales * self.sides)
        return np.where(seen, nearest, -1)

    def _best(self, expected: np.ndarray, scales: np.ndarray, blobs: Blobs, least: int) -> list[Guess]:
        """Refits those of the guesses (guess, mark) that meet the most blobs, and no fewer than `least`."""
        if not len(expected):
            return []
        matches = self._matches(expected, scales, blobs)
        counts = (matches >= 0).sum(axis=1)
        best = dict.fromkeys(map(tuple, matches[counts == max(counts.max(), least, 2)].tolist()))
        return [self._fit(row, blobs) for row in list(best)[:MOST_GUESSES]]

    def _fit(self, row: tuple[int, ...], blobs: Blobs) -> Guess:
        seen = [mark for mark, blob in enumerate(row) if blob >= 0]
        marks, spots = self.points[seen], blobs.centres[[row[mark] for mark in seen]]
        similarity, pixels = _similarity(self.centres[seen], spots), as_points(spots)
        correction = Correction.of_points(marks, project(inverse(similarity), pixels), self._middle)
        return Guess(similarity @ correction.matrix, PINNED if self._pins(*seen) else LOOSE, marks, pixels)

    def _pins_cells(self, *seen: int) -> bool:
        marks = self.points[list(seen)]
        return bool(Correction.of_points(marks, marks, self._middle).doubt(self._extent_terms).max() < PINNED_MM)


def _near_paper(guesses: list[Guess], paper: np.ndarray) -> list[Guess]:
    """From guesses onto the sheet's millimetres, those that change little, onto the image."""
    return [
        Guess(paper @ guess.homography, min(guess.looseness, CLOSE), guess.marks, project(paper, guess.blobs))
        for guess in guesses
        if abs(complex(*guess.homography[:2, 0]) - 1) < PAPER_TOLERANCE
    ]


def _spread(centres: np.ndarray) -> list[int]:
    """The indices of up to MOST_MARKS points, each the furthest from those before it."""
    kept = [int(abs(centres - centres.mean()).argmax())]
    while len(kept) < min(len(centres), MOST_MARKS):
        kept.append(int(abs(centres[:, None] - centres[kept]).min(axis=1).argmax()))
    return sorted(set(kept))


def _largest_quadrilateral(points: np.ndarray) -> np.ndarray | None:
    if len(points) < 4:
        return None
    hull = cv2.convexHull(points.astype(np.float32))[:, 0]
    if len(hull) > HULL_POINTS:
        hull = cv2.approxPolyDP(hull, cv2.arcLength(hull, True) / 200, True)[:HULL_POINTS, 0]
    return max((np.array(four) for four in combinations(hull, 4)), key=cv2.contourArea, default=None)


def _similarity(source: np.ndarray, target: np.ndarray) -> np.ndarray:
    middle = source.sum() / len(source)
    spread = source - middle
    turn = complex(np.vdot(spread, target) / (np.vdot(spread, spread) or 1))
    shift = target.sum() / len(target) - turn * middle
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag], [0, 0, 1]])
