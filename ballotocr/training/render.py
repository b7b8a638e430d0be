"""Turns a sample into a crop such as the reader cuts from a scan: another hand, pen, scanner and table each time."""

from functools import cache

import cv2
import numpy as np

from ballotocr.marks.pen import one_of
from ballotocr.marks.tiles import tight

Rng = np.random.Generator

FINE = 2  # marks are drawn at this many times the crop's resolution, as a scanner sees them before they are reduced
SIZES = (14, 64)  # crop pixels along a mark's longer side
PENS = (0.9, 4.6)  # crop pixels across a stroke
WIDEST_PEN = 0.17  # of the mark's size: people draw larger with a felt pen
HOOKED_DASHES = 0.15
MARGIN = 6  # crop pixels
MIRRORED = {"slash": "backslash", "backslash": "slash", "dash": "dash", "circle": "circle", "cross": "cross"}
"""What each shape becomes in a mirror. These also stay what they are when upside down."""


def render(mark: list[np.ndarray] | np.ndarray, shape: str, rng: Rng, mirror: bool = False) -> np.ndarray:
    """Draws strokes, or redraws a crop of ink, as a tight uint8 crop that shows `shape`."""
    size = _between(rng, *SIZES)
    pen = min(_between(rng, *PENS), WIDEST_PEN * size)
    hand = distortion(shape, rng) * [-1 if mirror else 1, 1]
    fine = _redraw(mark, hand, size, pen, rng) if isinstance(mark, np.ndarray) else _draw(mark, hand, size, pen, rng)
    if shape == "dash" and rng.random() < HOOKED_DASHES:
        _hook(fine, size, pen, rng)
    crop = _scan(fine, pen, rng)
    spoiled = _spoil(crop.copy(), shape, rng)
    return tight(spoiled if spoiled.any() else crop)


def _between(rng: Rng, low: float, high: float) -> float:
    """Evenly spread in ratio."""
    return low * (high / low) ** rng.random()


def distortion(shape: str, rng: Rng) -> np.ndarray:
    """A 2x2 turn, slant and stretch, too small to make one shape into another."""
    turn, slant, stretch = (min(max(rng.normal(0, spread), -0.22), 0.22) for spread in (0.1, 0.08, 0.12))
    if shape in ("cross", "circle", "filled", "other") and rng.random() < 0.12:
        stretch += rng.uniform(0.15, 0.6)  # drawn to fill a wide cell
    cos, sin = np.cos(turn), np.sin(turn)
    hand = np.array([[cos, -sin], [sin, cos]]) @ [[np.exp(stretch), slant], [0, 1]]
    return -hand if shape in MIRRORED and rng.random() < 0.25 else hand


def _canvas(extent: np.ndarray) -> tuple[int, int]:
    """Width and height in fine pixels, for a mark of this extent in crop pixels."""
    return FINE * (int(extent[0]) + 2 * MARGIN), FINE * (int(extent[1]) + 2 * MARGIN)


def _draw(strokes: list[np.ndarray], hand: np.ndarray, size: float, pen: float, rng: Rng) -> np.ndarray:
    points = np.concatenate(strokes) @ hand.T
    points -= points.min(axis=0)
    points *= (size - pen) / max(points.max(), 1e-6)
    canvas = np.zeros(_canvas(points.max(axis=0))[::-1], np.uint8)
    sixteenths = ((points + MARGIN) * FINE * 16).astype(np.int32)
    start, thickness = 0, max(1, round(pen * FINE - 1))  # OpenCV's lines come out a pixel wider than asked
    for stroke in strokes:
        line = sixteenths[start : start + len(stroke)]
        start += len(stroke)
        pressure = 255 if rng.random() < 0.8 else int(rng.integers(150, 255))
        cv2.polylines(canvas, [line if len(line) > 1 else line[[0, 0]]], False, pressure, thickness, cv2.LINE_8, 4)
    return canvas


def _redraw(ink: np.ndarray, hand: np.ndarray, size: float, pen: float, rng: Rng) -> np.ndarray:
    extent = np.abs(hand) @ ink.shape[::-1]
    hand, extent = hand * size / extent.max(), extent * size / extent.max()
    canvas = _canvas(extent)
    shift = np.array(canvas) / 2 - FINE * hand @ ink.shape[::-1] / 2
    fine = cv2.warpAffine(ink, np.column_stack([FINE * hand, shift]), canvas)
    fine = cv2.convertScaleAbs(fine, alpha=255 / max(int(fine.max()), 1))
    return _with_pen(fine, pen * FINE) if rng.random() < 0.7 else fine


def _with_pen(fine: np.ndarray, pen: float) -> np.ndarray:
    """Brings strokes towards a width of `pen` pixels, but not so far that their thin ends vanish."""
    solid = (fine > 100).view(np.uint8)
    depth = cv2.distanceTransform(solid, cv2.DIST_L2, 3)
    width = 4 * cv2.mean(depth, solid)[0] - 2
    if pen > width + 2:
        return cv2.dilate(fine, np.ones((3, 3), np.uint8))
    peeled = min((width - pen) / 2, 0.25 * width)
    return (255 * (depth - peeled).clip(0, 1)).astype(np.uint8) if peeled > 0.5 else fine


def _hook(fine: np.ndarray, size: float, pen: float, rng: Rng) -> None:
    """A pen that lands heavily gives a dash a barb, which must not make it a sure tick."""
    left = cv2.boundingRect(fine)[0] + round(pen)
    row = int(fine[:, left].argmax() + pen)
    above, below = (FINE * size * rng.uniform((0.05, 0), (0.25, 0.12))).astype(int).tolist()
    lean = int(above * rng.uniform(-0.5, 0.3))
    cv2.line(fine, (left + lean, row - above), (left, row + below), 255, max(1, round(pen * FINE - 1)))


@cache
def _texture(grain: float) -> np.ndarray:
    """Noise of unit spread that changes over `grain` fine pixels, to cut patches from."""
    noise = cv2.GaussianBlur(np.random.default_rng(0).standard_normal((512, 512), np.float32), (0, 0), grain)
    return noise / noise.std()


def _patch(grain: float, like: np.ndarray, rng: Rng) -> np.ndarray:
    room = 512 - max(like.shape)
    top, left = rng.integers(room), rng.integers(room)
    return _texture(grain)[top : top + like.shape[0], left : left + like.shape[1]]


def _scan(fine: np.ndarray, pen: float, rng: Rng) -> np.ndarray:
    """Uneven pressure and paper grain, then a grey scan, a blurred photo or a 1-bit scan that breaks light strokes."""
    pressure, grain = rng.uniform(0, 0.2), rng.uniform(0, 0.3) if rng.random() < 0.3 else 0.04
    ink = fine * cv2.addWeighted(_patch(9, fine, rng), pressure, _patch(0.7, fine, rng), grain, 1).clip(0.2, 1.15)
    device = rng.random()
    ink = cv2.GaussianBlur(ink, (0, 0), rng.uniform(1.1, 2.2) if device > 0.8 else rng.uniform(0.4, 1.0))
    if device < 0.25:
        ink = (ink > ink.max() * rng.uniform(0.25, 0.55 if pen < 2 else 0.62)).astype(np.float32)
    ink = cv2.resize(ink, None, fx=1 / FINE, fy=1 / FINE, interpolation=cv2.INTER_AREA)
    peak = rng.uniform(60, 240)
    crop = cv2.convertScaleAbs(ink, alpha=peak / max(float(ink.max()), 1e-6))
    return cv2.threshold(crop, peak * rng.uniform(0.06, 0.3), 0, cv2.THRESH_TOZERO)[1]


def _spoil(crop: np.ndarray, shape: str, rng: Rng) -> np.ndarray:
    """What is left of the table and the neighbours: a gap or stubs where a rule ran, an arm cut short, a speck."""
    inked, peak = tight(crop), int(crop.max())
    if min(inked.shape) < 12:
        return crop
    for _ in range(one_of((0, 1, 2), rng, (0.72, 0.22, 0.06))):
        lines = inked if rng.random() < 0.7 else inked.T
        lines = lines if rng.random() < 0.5 else lines[::-1]
        at, width, fault = int(len(lines) * 0.35 * rng.random() ** 1.5), rng.integers(1, 3), rng.random()
        rule = lines[at : at + width]
        if fault < 0.45:
            rule[:] = rule * rng.uniform(-0.3, 0.7, 1).clip(0)
        elif fault < 0.8:
            stubs = cv2.dilate(np.ascontiguousarray(rule), np.ones((1, rng.integers(3, 8)), np.uint8))
            rule[:] = np.maximum(rule, stubs * rng.uniform(0.4, 1))
        elif shape in ("cross", "other", "slash", "backslash"):  # these stay what they are without their tips
            lines[: at // 2, : rng.integers(lines.shape[1] // 2, 2 * lines.shape[1])] = 0
    if rng.random() < 0.04:
        x, y = rng.integers(1, np.array(crop.shape[::-1]) - 2)
        crop[y : y + rng.integers(1, 3), x : x + rng.integers(1, 3)] = peak * rng.uniform(0.3, 0.9)
    return crop
