"""An image's straight lines, in a frame where they are level and upright."""

from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.imaging.geometry import corners, inverse, project, tilt
from ballotocr.imaging.pixels import above, at_most, box
from ballotocr.imaging.rectify import main_direction, rectifying
from ballotocr.imaging.units import Homography

STROKE_DARKNESS = 18  # of 255: a thin rule on a blurred photo
SHORTEST_LINE = 0.014  # share of the image's longer side: a small box's side, and more than a letter
SHORTEST_SEGMENT = 0.02  # share of the same: enough to show a direction
THICKEST_SEGMENT = 0.008  # and a line of text is thicker than this
STREAK_SHARE = 0.96  # of the image: a line so long is the scanner's
NEAR = 0.005  # share of the same: how far a guess may put a line from its place
ROW_STEP = 3  # tracing costs by the pixel, and a line shows its direction on every third row
STRETCH = np.array([1, ROW_STEP], np.int32)
MOST_SEGMENTS, MOST_LINES = 40, 80  # the longest in each direction; the rest are letters


class Lines(NamedTuple):
    to_image: Homography
    positions: list[np.ndarray]  # x of the upright lines, y of the level ones
    masks: np.ndarray  # (axis, y, x): over 0 near such a line
    shape: tuple[int, ...]  # of the image, at about this frame's scale
    tilt: float  # the change of scale over the image that perspective makes


def find_lines(strokes: np.ndarray, to_image: Homography, known: np.ndarray) -> Lines | None:
    """`strokes` is a darkness picture, and `known` (n, end, 2) segments of the image that run with the lines."""
    side = max(strokes.shape)
    turn, size = _framed(_turning(-main_direction(strokes)), strokes.shape)
    turned = above(cv2.warpAffine(strokes, turn[:2], size), STROKE_DARKNESS)
    length = max(round(SHORTEST_LINE * side), 3) | 1
    runs = [cv2.morphologyEx(turned, cv2.MORPH_OPEN, along) for along in (box(1, length), box(length, 1))]
    upright, level = _segments(runs[0], side, strokes.shape[0]), _segments(runs[1].T, side, strokes.shape[1])[..., ::-1]
    segments = [upright, level, project(turn @ inverse(to_image), known)]
    homography, size = _framed(rectifying(np.concatenate(segments), turned.shape), turned.shape)
    if not side / 4 < max(size) < 3 * side:  # a wilder perspective is a wrong fit
        return None
    bits = cv2.add(at_most(runs[0], 1), at_most(runs[1], 2))  # so that one warp serves both
    both = cv2.warpPerspective(bits, homography, size, flags=cv2.INTER_NEAREST)
    straight = [np.bitwise_and(both, bit) for bit in (1, 2)]
    positions = [
        _peaks(cv2.reduce(lines, axis, cv2.REDUCE_SUM, dtype=cv2.CV_32S)) for axis, lines in enumerate(straight)
    ]
    masks = np.array([cv2.dilate(lines, box(2 * round(NEAR * side) + 1)) for lines in straight])
    from_frame = to_image @ inverse(homography @ turn)
    return Lines(from_frame, positions, masks, strokes.shape, tilt(homography, turned.shape[::-1]))


def _turning(angle: float) -> np.ndarray:
    return np.array([[np.cos(angle), -np.sin(angle), 0], [np.sin(angle), np.cos(angle), 0], [0, 0, 1]])


def _framed(matrix: np.ndarray, shape: tuple[int, ...]) -> tuple[np.ndarray, tuple[int, int]]:
    """The matrix shifted so that a picture of this shape starts at the origin, and the size that then holds it."""
    left, top, width, height = cv2.boundingRect(project(matrix, corners(0, 0, shape[1], shape[0])))
    return np.array([[1, 0, -left], [0, 1, -top], [0, 0, 1]]) @ matrix, (width, height)


def _segments(runs: np.ndarray, side: int, span: int) -> np.ndarray:
    """(segment, end, 2): the straight line through each long, thin, upright run. `span` is the image's height."""
    fits = []
    outlines = cv2.findContours(runs[::ROW_STEP].copy(), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    for outline in sorted(outlines, key=len)[-MOST_SEGMENTS:]:
        length = ROW_STEP * (len(outline) + 2) / 2
        long = SHORTEST_SEGMENT * side < length < STREAK_SHARE * span
        if long and ROW_STEP * cv2.contourArea(outline) < THICKEST_SEGMENT * side * length:
            fits.append([*cv2.fitLine(outline * STRETCH, cv2.DIST_L2, 0, 0, 0).ravel().tolist(), length])
    table = np.array(fits).reshape(-1, 5)
    middles, halves = table[:, 2:4], table[:, :2] * table[:, 4:] / 2
    return np.stack([middles - halves, middles + halves], axis=1)


def _peaks(lengths: np.ndarray) -> np.ndarray:
    """Where, in order, a profile of line lengths is greatest."""
    smooth = cv2.GaussianBlur(lengths.reshape(-1, 1).astype(np.float32), (1, 5), 0).ravel()
    peaks = 1 + np.flatnonzero((smooth[1:-1] > smooth[:-2]) & (smooth[1:-1] >= smooth[2:]))
    peaks = np.sort(peaks[np.argsort(-smooth[peaks])[:MOST_LINES]])
    before, peak, after = smooth[peaks - 1], smooth[peaks], smooth[peaks + 1]
    return peaks + (after - before) / (2 * (2 * peak - before - after))
