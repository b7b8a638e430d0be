"""Undoing skew and perspective from the direction of an image's straight lines."""

from itertools import combinations

import cv2
import numpy as np

from ballotocr.locate.placement import project

DIRECTION_STEP = 3  # pixels between those whose slope is counted
FAMILY_DEGREES = 25  # how far perspective turns a line from the main direction
AGREEMENT = 0.001  # share of the image's side by which a segment's end may miss the line to its vanishing point
SEGMENTS_PAIRED = 16  # the longest, each pair of which proposes a vanishing point
PAIRS = np.array(list(combinations(range(SEGMENTS_PAIRED), 2)))
PRIOR = np.diag([1e-9, (0.3 * AGREEMENT) ** 2])  # lines close together say little of perspective
REFITS = 3


def main_direction(strokes: np.ndarray) -> float:
    """The angle, within an eighth of a turn, by which most strokes are off level or upright."""
    across, down = (
        slope[::DIRECTION_STEP, ::DIRECTION_STEP] for slope in cv2.spatialGradient(cv2.blur(strokes, (3, 3)))
    )
    lengths, angles = cv2.cartToPolar(across.astype(np.float32), down.astype(np.float32))
    x, y = cv2.polarToCart(lengths, 4 * angles)  # four times the angle folds all four directions into one
    return float(np.arctan2(y.sum(), x.sum())) / 4


def rectifying(segments: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """A homography that makes nearly level and upright (segment, end, 2) pixels exactly so."""
    size = max(shape)
    centred = np.array([[1, 0, -shape[1] / 2], [0, 1, -shape[0] / 2], [0, 0, size]]) / size
    segments = project(centred, segments)
    steps = abs(segments[:, 1] - segments[:, 0])
    order = np.argsort(-steps.max(axis=1))
    segments, steps = segments[order], steps[order]
    families = steps[:, ::-1] < np.tan(np.radians(FAMILY_DEGREES)) * steps
    axes = [_vanishing_point(segments[families[:, axis]], axis) for axis in (0, 1)]
    return np.diag([size, size, 1]) @ np.linalg.inv(np.column_stack([*axes, [0, 0, 1]])) @ centred


def _vanishing_point(segments: np.ndarray, axis: int) -> np.ndarray:
    """Where most of the segments meet, as (x, y, w) with (x, y) the unit direction at the image's centre."""
    (x0, y0), (x1, y1) = segments.transpose(1, 2, 0)
    lines = np.column_stack([y0 - y1, x1 - x0, x0 * y1 - x1 * y0])  # unscaled: a residual is the miss at an end
    lengths = np.hypot(lines[:, 0], lines[:, 1])
    # The point is 1 along the axis, with two unknowns in which the miss is linear: its other coordinate and w.
    unknown = [1 - axis, 2]
    terms, wanted = lines[:, unknown], -lines[:, axis]
    pairs = PAIRS[PAIRS[:, 1] < len(lines)]
    guesses = np.vstack([[0, 0], _solve(terms[pairs], wanted[pairs])])
    guess = guesses[((1 / (1 + ((guesses @ terms.T - wanted) / AGREEMENT) ** 2)) @ lengths).argmax()]
    for _ in range(REFITS):
        weights = 1 / (1 + ((terms @ guess - wanted) / (2 * AGREEMENT)) ** 2)
        guess = _solve(terms * weights[:, None], wanted * weights)
    point = np.ones(3)
    point[unknown] = guess
    return point / np.hypot(1, guess[0])


def _solve(terms: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    return np.linalg.solve(terms.mT @ terms + PRIOR, terms.mT @ wanted[..., None])[..., 0]
