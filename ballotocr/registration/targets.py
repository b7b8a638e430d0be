"""Placing a page by its lone boxes and ovals, which are too short to be lines: each empty one encloses a hole."""

from collections.abc import Iterator, Sequence
from math import log
from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.imaging.geometry import inverse, project
from ballotocr.imaging.outline import is_within
from ballotocr.imaging.overview import Overview
from ballotocr.imaging.pixels import above, box
from ballotocr.imaging.units import Homography, Mm
from ballotocr.layout.model import Rect

OUTLINE_DARKNESSES = (35, 18)  # of 255: a thin outline on a blurred photo, and one from a spent cartridge
HOLE_SIDES = (0.004, 0.08)  # shares of the image's longer side
LEAST_FILL = 0.62  # of the rectangle around it; an ellipse fills 0.78
OUTLINE_MM = 0.5  # by which a hole is smaller than its target
SIZE_TOLERANCE = 1.3  # ratio, either way
MOST_TARGETS, MOST_HOLES = 32, 600  # that vote, which bounds the work
BIN_MM = 1.3  # votes for one place lie within two of these
LEAST_SHARE = 0.4  # of the targets show their hole; marks fill or cut up the others
RIVAL_SHARE = 0.7  # of the most votes that any place has
MOST_PLACES = 12


class Holes(NamedTuple):
    centres: np.ndarray  # (n, 2) pixels of the overview
    areas: np.ndarray  # of the rectangle around each


def find_holes(overview: Overview) -> Holes:
    return max((_holes(overview, level) for level in OUTLINE_DARKNESSES), key=lambda holes: len(holes.areas))


def _holes(overview: Overview, level: int) -> Holes:
    strokes = overview.strokes
    least, most = np.multiply(HOLE_SIDES, max(strokes.shape))
    found = []
    for outline in cv2.findContours(above(strokes, level), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]:
        if (area := cv2.contourArea(outline, oriented=True)) > LEAST_FILL * least**2:  # a hole's is positive
            centre, sides, _ = cv2.minAreaRect(outline)
            if least < min(sides) and max(sides) < most and area > LEAST_FILL * sides[0] * sides[1]:
                found.append((*centre, sides[0] * sides[1]))
    table, to_grey = np.array(found).reshape(-1, 3), overview.to_grey(strokes)
    return Holes(project(to_grey, table[:, :2].copy()), table[:, 2] * to_grey[0, 0] ** 2)


class Targets:
    def __init__(self, rects: Sequence[Rect], size: tuple[Mm, Mm]) -> None:
        chosen = np.array(rects)[np.random.default_rng(0).permutation(len(rects))[:MOST_TARGETS]]
        self._middle = np.divide(size, 2)
        self._centres = chosen[:, :2] + chosen[:, 2:] / 2
        self._side = float(np.median((chosen[:, 2:] - OUTLINE_MM).prod(axis=1) ** 0.5))
        self._step = BIN_MM / max(np.ptp(self._centres, axis=0).max(), 20 * BIN_MM)  # of the scale's logarithm

    def match(self, holes: Holes, papers: Sequence[Homography], scales: tuple[float, float]) -> list[np.ndarray]:
        """Homographies that put the most targets on holes.

        Each is one of `papers`, the ways to spread the page over the sheet, shifted and scaled within this range.
        """
        places = [place for paper in papers for place in self._places(holes, paper, scales)]
        places.sort(key=lambda place: -place[0])
        kept: list[np.ndarray] = []
        for votes, homography in places:
            if votes < RIVAL_SHARE * places[0][0] or len(kept) == MOST_PLACES:
                break
            moves = (project(inverse(other) @ homography, self._centres) - self._centres for other in kept)
            if all(abs(move).max() > 2 * BIN_MM for move in moves):
                kept.append(homography)
        return kept

    def _places(
        self, holes: Holes, paper: np.ndarray, scales: tuple[float, float]
    ) -> Iterator[tuple[float, np.ndarray]]:
        """Each pair of a hole and a target votes for a shift, at each scale."""
        centres = project(inverse(paper), holes.centres)
        pixel = abs(project(inverse(paper), holes.centres + np.array([1, 0])) - centres)
        sides = holes.areas**0.5 * np.hypot(*pixel.T)
        bins = (2 * self._middle / BIN_MM).astype(int)
        for scale in np.exp(np.arange(log(scales[0]), log(scales[1]), self._step)):
            spots = centres[is_within(sides / (scale * self._side), SIZE_TOLERANCE)][:MOST_HOLES]
            shifts = (spots[:, None] - scale * (self._centres - self._middle)).reshape(-1, 2)  # of the page's middle
            columns, rows = (shifts / BIN_MM).astype(int).clip(0, bins).T
            counts = np.bincount(rows * (bins[0] + 1) + columns, minlength=(bins + 1).prod()).reshape(-1, bins[0] + 1)
            votes = cv2.boxFilter(counts.astype(np.uint8), -1, (2, 2), normalize=False)[2:-1, 2:-1]
            least = max(LEAST_SHARE * len(self._centres), RIVAL_SHARE * votes.max(), 2)
            for row, column in np.argwhere((votes >= least) & (votes == cv2.dilate(votes, box(3))))[:MOST_PLACES]:
                near = abs(shifts - BIN_MM * np.array([column + 2, row + 2])).max(axis=1) <= BIN_MM
                x, y = shifts[near].mean(axis=0) - scale * self._middle
                # Of two scales with as many votes, the one at which they agree better comes first.
                merit = votes[row, column] - shifts[near].std(axis=0).max() / BIN_MM
                yield merit, paper @ np.array([[scale, 0, x], [0, scale, y], [0, 0, 1]])
