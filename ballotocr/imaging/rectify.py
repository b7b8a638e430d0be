"""Undoing skew and perspective from the direction of an image's straight lines."""

from itertools import combinations

import cv2
import numpy as np

from ballotocr.imaging.geometry import inverse, project
from ballotocr.imaging.units import Homography

DIRECTION_STEP = 3  # pixels between those whose slope is counted
FAMILY_DEGREES = 25  # how far perspective turns a line from the main direction
AGREEMENT = 0.001  # share of the image's side by which a segment's end may miss the line to its vanishing point
SEGMENTS_PAIRED = 14  # the longest, each pair of which proposes a vanishing point
PAIRS = np.array(list(combinations(range(SEGMENTS_PAIRED), 2)))
PRIOR = np.diag([1e-9, (0.3 * AGREEMENT) ** 2])  # lines close together say little of perspective
FLAT_BONUS = 1.6  # times the votes: any two lines meet somewhere, so perspective must explain clearly more
REFITS = 2


def main_direction(strokes: np.ndarray) -> float:
    """The angle, within an eighth of a turn, by which most strokes are off level or upright."""
    across, down = (
        slope[::DIRECTION_STEP, ::DIRECTION_STEP] for slope in cv2.spatialGradient(cv2.blur(strokes, (3, 3)))
    )
    lengths, angles = cv2.cartToPolar(across.astype(np.float32), down.astype(np.float32))
    x, y = cv2.polarToCart(lengths, 4 * angles)  # four times the angle folds all four directions into one
    return float(np.arctan2(y.sum(), x.sum())) / 4


def rectifying(segments: np.ndarray, shape: tuple[int, ...]) -> Homography:
    """A homography that makes nearly level and upright (segment, end, 2) pixels exactly so."""
    size = max(shape)
    centred = np.array([[1, 0, -shape[1] / 2], [0, 1, -shape[0] / 2], [0, 0, size]]) / size
    segments = project(centred, segments)
    steps = abs(segments[:, 1] - segments[:, 0])
    order = np.argsort(-steps.max(axis=1))
    segments, steps = segments[order], steps[order]
    families = steps[:, ::-1] < np.tan(np.radians(FAMILY_DEGREES)) * steps
    lines = [_lines(segments[families[:, axis]]) for axis in (0, 1)]
    skew = _skew(*lines)
    axes = [_vanishing_point(lines[0], 0, skew), _vanishing_point(lines[1], 1, -skew)]
    return np.diag([size, size, 1]) @ inverse(np.column_stack([*axes, [0, 0, 1]])) @ centred


def _lines(segments: np.ndarray) -> np.ndarray:
    """(a, b, c) with ax + by + c = 0, scaled so that the product with a direction is the miss at the segment's end."""
    (x0, y0), (x1, y1) = segments.transpose(1, 2, 0)
    return np.column_stack([y0 - y1, x1 - x0, x0 * y1 - x1 * y0])


def _votes(misses: np.ndarray, lines: np.ndarray) -> np.ndarray:
    """For (guess, line) misses. Long lines count only a little more, since streaks and folds are the longest."""
    return (1 / (1 + (misses / AGREEMENT) ** 2)) @ np.hypot(lines[:, 0], lines[:, 1]) ** 0.5


def _skew(level: np.ndarray, upright: np.ndarray) -> float:
    """The slope that most lines of both families agree on, as on a flat scan."""
    normals = np.vstack([level[:, :2], upright[:, 1::-1] * [1, -1]])
    longest = normals[np.argsort(-abs(normals[:, 1]))[:SEGMENTS_PAIRED]]
    slopes = np.append(-longest[:, 0] / longest[:, 1], 0)
    return float(slopes[_votes(normals[:, 0] + slopes[:, None] * normals[:, 1], normals).argmax()])


def _vanishing_point(lines: np.ndarray, axis: int, skew: float) -> np.ndarray:
    """Where most of the lines meet, as (x, y, w) with (x, y) the unit direction at the image's centre."""
    # The point is 1 along the axis, with two unknowns in which the miss is linear: its other coordinate and w.
    unknown = [1 - axis, 2]
    terms, wanted = lines[:, unknown], -lines[:, axis]
    pairs = PAIRS[PAIRS[:, 1] < len(lines)]
    guesses = np.vstack([[skew, 0], _solve(terms[pairs], wanted[pairs])])
    votes = _votes(guesses @ terms.T - wanted, lines)
    guess = guesses[0 if FLAT_BONUS * votes[0] >= votes.max() else votes.argmax()]
    for _ in range(REFITS):
        weights = 1 / (1 + ((terms @ guess - wanted) / (2 * AGREEMENT)) ** 2)
        guess = _solve(terms * weights[:, None], wanted * weights)
    point = np.ones(3)
    point[unknown] = guess
    return point / np.hypot(1, guess[0])


def _solve(terms: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    return np.linalg.solve(terms.mT @ terms + PRIOR, terms.mT @ wanted[..., None])[..., 0]
