"""The small homography that best explains how far some points of a page have moved."""

import cv2
import numpy as np

UNIT_MM = 100.0  # positions are in this unit, so that the eight unknowns are of one size
# How far each unknown may move a point one unit from the centre, mm, on a photo that is placed only roughly.
# They are stretch and shear (x: 0 and 1, y: 3 and 4), shift (2 and 5) and perspective (6 and 7).
LEEWAY_MM = np.array([10, 10, 10, 10, 10, 10, 4, 4])
ERROR_MM = 0.5  # of one measured move


def design(points: np.ndarray, axes: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """(n, 8): how each unknown moves each point along its axis, which is 0 for x and 1 for y."""
    units = (points - centre) / UNIT_MM
    rows = np.arange(len(units))
    terms = np.zeros((len(units), 8))
    plane = np.ones((len(units), 3))
    plane[:, :2] = units
    terms[:, :6].reshape(-1, 2, 3)[rows, axes] = plane
    terms[:, 6:] = -units * units[rows, axes, None]
    return terms


class Correction:
    """Moves are measured along one axis each, since a rule shows only how far it has moved across itself.

    What the moves leave open stays as it was: marks in a line give no perspective.
    """

    def __init__(
        self, points: np.ndarray, axes: np.ndarray, moves: np.ndarray, centre: np.ndarray, looseness: float = 1
    ) -> None:
        """`looseness` scales LEEWAY_MM."""
        self._centre, self._moves = centre, moves
        self._terms = design(points, axes, centre)
        # With the moved position in the perspective terms, the equations hold for large moves too.
        self._terms[:, 6:] -= (points - centre) * (moves / UNIT_MM**2)[:, None]
        self._prior = np.diag((ERROR_MM / (looseness * LEEWAY_MM)) ** 2)
        self._solve(self._terms.T)

    @classmethod
    def of_points(cls, points: np.ndarray, moved: np.ndarray, centre: np.ndarray) -> "Correction":
        return cls(*both_axes(points, moved), centre)

    def robust(self, *tolerances: float) -> "Correction":
        """Solves again for each tolerance, in mm: a move that is so far from the last solution counts half."""
        for tolerance in tolerances:
            misses = (self._moves - self._terms @ self._unknowns) / tolerance
            self._solve(self._terms.T / (1 + misses**4))
        return self

    @property
    def matrix(self) -> np.ndarray:
        x, y = self._centre.tolist()
        a, b, c, d, e, f, g, h = (self._unknowns / UNIT_MM).tolist()
        in_units = np.array([[1 + a, b, c], [d, 1 + e, f], [g, h, 1]])
        to_mm = np.array([[UNIT_MM, 0, x], [0, UNIT_MM, y], [0, 0, 1]])
        return to_mm @ in_units @ np.array([[1, 0, -x], [0, 1, -y], [0, 0, UNIT_MM]]) / UNIT_MM

    def doubt(self, terms: np.ndarray) -> np.ndarray:
        """The standard error, mm, at the points of a `design`."""
        return ERROR_MM * np.sqrt((terms @ self._covariance * terms).sum(axis=1))

    def _solve(self, weighted: np.ndarray) -> None:
        self._covariance = cv2.invert(weighted @ self._terms + self._prior, flags=cv2.DECOMP_CHOLESKY)[1]
        self._unknowns = self._covariance @ (weighted @ self._moves)


def both_axes(points: np.ndarray, moved: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """(n, 2) points and their new places as the points, axes and moves of a `Correction`."""
    return points.repeat(2, axis=0), np.arange(points.size) & 1, (moved - points).ravel()
