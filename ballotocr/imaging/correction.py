"""The small homography that best explains how far some points of a page have moved."""

from functools import cache

import cv2
import numpy as np

from ballotocr.imaging.units import Homography, PagePoints

UNIT_MM = 100.0  # positions are in this unit, so that the eight unknowns are of one size
# How far each unknown may move a point one unit from the centre, mm, on a photo that is placed only roughly.
# They are stretch and shear (x: 0 and 1, y: 3 and 4), shift (2 and 5) and perspective (6 and 7).
LEEWAY_MM = np.array([10, 10, 10, 10, 10, 10, 4, 4])
ERROR_MM = 0.5  # of one measured move
# From a row of terms, what a move of 1 mm takes off its perspective terms: the point's position, in units.
FORESHORTENING = np.zeros((8, 8))
FORESHORTENING[[0, 1, 3, 4], [6, 7, 6, 7]] = 1 / UNIT_MM


def design(points: PagePoints, axes: np.ndarray, centre: PagePoints) -> np.ndarray:
    """(n, 8) terms: how each unknown moves each point along its axis, which is 0 for x and 1 for y."""
    units = (points - centre) / UNIT_MM
    rows = np.arange(len(units))
    terms = np.zeros((len(units), 8))
    plane = np.ones((len(units), 3))
    plane[:, :2] = units
    terms[:, :6].reshape(-1, 2, 3)[rows, axes] = plane
    terms[:, 6:] = -units * units[rows, axes, None]
    return terms


def design_both_ways(points: PagePoints, centre: PagePoints) -> np.ndarray:
    """The terms for each point's x and then its y."""
    return design(points.repeat(2, axis=0), np.arange(points.size) & 1, centre)


class Correction:
    """Moves are measured along one axis each, since a rule shows only how far it has moved across itself.

    What the moves leave open stays as it was: fiducials in a line give no perspective.
    """

    def __init__(self, terms: np.ndarray, moves: np.ndarray, looseness: float = 1) -> None:
        """`terms` are a `design` with a row for each move. `looseness` scales LEEWAY_MM."""
        self._moves, self._prior = moves, _prior(looseness)
        # With the moved position in the perspective terms, the equations hold for large moves too.
        self._terms = terms - moves[:, None] * terms.dot(FORESHORTENING)
        self._solve(self._terms.T)

    def robust(self, *tolerances: float) -> "Correction":
        """Solves again for each tolerance, in mm: a move that is so far from the last solution counts half."""
        for tolerance in tolerances:
            misses = (self._moves - self._terms.dot(self._unknowns)) / tolerance
            self._solve(self._terms.T / (1 + np.square(misses * misses)))
        return self

    def matrix(self, centre: PagePoints) -> Homography:
        """`centre` is that of the `design`."""
        to_mm, to_units = _frames(*centre.tolist())
        a, b, c, d, e, f, g, h = (unknown / UNIT_MM for unknown in self._unknowns.tolist())
        return to_mm.dot([[1 + a, b, c], [d, 1 + e, f], [g, h, 1]]).dot(to_units)

    def doubt(self, terms: np.ndarray) -> np.ndarray:
        """The standard error, mm, at the points of a `design`."""
        return ERROR_MM * np.sqrt((terms.dot(self._covariance) * terms).sum(axis=1))

    def _solve(self, weighted: np.ndarray) -> None:
        self._covariance = cv2.invert(weighted.dot(self._terms) + self._prior, flags=cv2.DECOMP_CHOLESKY)[1]
        self._unknowns = self._covariance.dot(weighted.dot(self._moves))


@cache
def _prior(looseness: float) -> np.ndarray:
    return np.diag((ERROR_MM / (looseness * LEEWAY_MM)) ** 2)


@cache
def _frames(x: float, y: float) -> tuple[np.ndarray, np.ndarray]:
    """From units about this centre to the page's millimetres, and back."""
    to_mm = np.array([[UNIT_MM, 0, x], [0, UNIT_MM, y], [0, 0, 1]])
    return to_mm, np.linalg.inv(to_mm)
