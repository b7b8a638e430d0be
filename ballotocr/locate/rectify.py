"""Undoing skew and perspective from the direction of an image's straight lines."""

from itertools import combinations

import cv2
import numpy as np

from ballotocr.locate.placement import corners, project

SHORTEST_SEGMENT = 0.025  # share of the image's longer side; letters are shorter
STRAIGHTNESS_PIXELS = 2.0
FAMILY_DEGREES = 25  # how far perspective turns a line from the main direction
AGREEMENT_PIXELS = 1.2  # how far a segment's end may lie from the line to its vanishing point
SEGMENTS_PAIRED = 16  # the longest, each pair of which proposes a vanishing point
MOST_GROWTH = 2.0  # of the image's side; a wilder perspective is a wrong fit
PAIRS = np.array(list(combinations(range(SEGMENTS_PAIRED), 2)))


def rectify(strokes: np.ndarray) -> tuple[np.ndarray, tuple[int, int]] | None:
    """A homography that makes the lines of a binary image level and upright, and the size of the result."""
    segments = _segments(strokes)
    if len(segments) < 4:
        return None
    size = max(strokes.shape)
    centred = np.array([[1, 0, -strokes.shape[1] / 2], [0, 1, -strokes.shape[0] / 2], [0, 0, size]]) / size
    segments = project(centred, segments)
    steps = (segments[:, 1] - segments[:, 0]) @ [1, 1j]
    main = np.angle((steps**4 / abs(steps) ** 3).sum()) / 4  # the fourth power folds all four directions into one
    axes = []
    for direction in (main, main + np.pi / 2):
        family = abs(np.sin(np.angle(steps) - direction)) < np.sin(np.radians(FAMILY_DEGREES))
        axes.append(_vanishing_point(segments[family], direction, AGREEMENT_PIXELS / size))
    homography = np.diag([size, size, 1]) @ np.linalg.inv(np.column_stack([*axes, [0, 0, 1]])) @ centred
    frame = project(homography, corners(0, 0, *strokes.shape[::-1]))
    low, high = np.maximum(frame.min(axis=0), -MOST_GROWTH * size / 2), frame.max(axis=0)
    width, height = (np.minimum(high, MOST_GROWTH * size / 2) - low).astype(int)
    if min(width, height) < size / 4:
        return None
    return np.array([[1, 0, -low[0]], [0, 1, -low[1]], [0, 0, 1]]) @ homography, (int(width), int(height))


def _segments(strokes: np.ndarray) -> np.ndarray:
    """(segment, end, 2) straight stretches of the strokes' outlines, longest first."""
    shortest = SHORTEST_SEGMENT * max(strokes.shape)
    outlines = cv2.findContours(strokes, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    polygons = [cv2.approxPolyDP(line, STRAIGHTNESS_PIXELS, True) for line in outlines if len(line) > 3 * shortest]
    if not polygons:
        return np.empty((0, 2, 2))
    ends = np.concatenate([part for polygon in polygons for part in (polygon[1:], polygon[:1])])
    segments = np.concatenate([np.concatenate(polygons), ends], axis=1).astype(float)
    lengths = np.hypot(*(segments[:, 1] - segments[:, 0]).T)
    return segments[np.argsort(-lengths)[: np.count_nonzero(lengths > shortest)]]


def _vanishing_point(segments: np.ndarray, direction: float, tolerance: float) -> np.ndarray:
    """Where most of the segments meet, as (x, y, w) with (x, y) the unit direction at the image's centre."""
    ahead, aside = (
        np.array([np.cos(direction), np.sin(direction), 0]),
        np.array([-np.sin(direction), np.cos(direction), 0]),
    )
    ends = np.concatenate([segments, np.ones((len(segments), 2, 1))], axis=2)
    lines = np.cross(ends[:, 0], ends[:, 1])  # left unscaled, so that a residual is the miss at the segment's end
    lengths = np.hypot(lines[:, 0], lines[:, 1])
    # The point is ahead + turn * aside + (0, 0, w), which is linear in the two unknowns.
    terms, wanted = np.column_stack([lines @ aside, lines[:, 2]]), -lines @ ahead
    pairs = PAIRS[PAIRS[:, 1] < len(lines)]
    prior = np.diag([1e-9, (0.3 * tolerance) ** 2])  # lines close together say little of perspective

    def solve(rows: np.ndarray, values: np.ndarray) -> np.ndarray:
        return np.linalg.solve(rows.mT @ rows + prior, rows.mT @ values[..., None])[..., 0]

    guesses = np.vstack([[0, 0], solve(terms[pairs], wanted[pairs])])
    guess = guesses[((1 / (1 + ((guesses @ terms.T - wanted) / tolerance) ** 2)) @ lengths).argmax()]
    for _ in range(3):
        weights = 1 / (1 + ((terms @ guess - wanted) / (2 * tolerance)) ** 2)
        guess = solve(terms * weights[:, None], wanted * weights)
    return (ahead + guess[0] * aside + [0, 0, guess[1]]) / np.hypot(1, guess[0])
