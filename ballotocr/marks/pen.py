"""Pen movements from which synthetic marks are put together. Points are complex numbers, with y down."""

import cmath
import math
from bisect import bisect
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import TypeVar

import numpy as np

Item = TypeVar("Item")

Stroke = np.ndarray
"""The complex points that the pen passes through between touching the paper and leaving it."""

_ALONG = np.linspace(0, 1, 12)


def one_of(items: Sequence[Item], rng: np.random.Generator, chances: Iterable[float] | None = None) -> Item:
    """What `rng.choice` gives, which spends far longer on checking its arguments than on choosing."""
    if chances is None:
        return items[int(rng.integers(len(items)))]
    *edges, total = accumulate(chances)
    return items[bisect(edges, rng.random() * total)]


def heading(degrees: float) -> complex:
    """A step of length one, anticlockwise from the right as seen on paper."""
    return cmath.rect(1, -math.radians(degrees))


def line(start: complex, end: complex, bow: float = 0) -> Stroke:
    """A line whose middle lies `bow` of its length to the right of the straight way."""
    return start + (end - start) * (_ALONG + 4j * bow * _ALONG * (1 - _ALONG))


def rounded(points: Stroke, passes: int = 3) -> Stroke:
    """A curve that starts and ends with `points` and cuts their corners (Chaikin's algorithm)."""
    for _ in range(passes):
        near, far = 0.75 * points, 0.25 * points
        points = points.repeat(2)
        points[1:-1:2], points[2:-1:2] = near[:-1] + far[1:], far[:-1] + near[1:]
    return points


def scatter(rng: np.random.Generator, spread: float, count: int) -> np.ndarray:
    """Normally distributed points about the origin."""
    return rng.normal(0, spread, 2 * count).view(complex)


def flicked(stroke: Stroke, rng: np.random.Generator, longest: float) -> Stroke:
    """Sometimes adds the small hook that a pen leaves as it lands or lifts."""
    if rng.random() < 0.15:
        stroke = np.append(stroke[0] + rng.uniform(0, longest) * heading(rng.uniform(0, 360)), stroke)
    if rng.random() < 0.15:
        stroke = np.append(stroke, stroke[-1] + rng.uniform(0, longest) * heading(rng.uniform(0, 360)))
    return stroke


def retraced(stroke: Stroke, rng: np.random.Generator) -> Stroke:
    """The same stroke drawn again, not quite on top of itself."""
    at_start, at_end = scatter(rng, 0.018, 2)
    return stroke + np.linspace(at_start, at_end, len(stroke))


def zigzag(rng: np.random.Generator, turns: int, oval: bool = False) -> Stroke:
    """A scribble to and fro over the unit square about the origin, or over the disc inside it."""
    across = np.linspace(-0.5, 0.5, turns) + rng.normal(0, 0.3 / turns, turns)
    reach = np.sqrt(np.maximum(0.25 - across**2, 0.01)) if oval else 0.5
    return across + 1j * reach * (-1) ** np.arange(turns) * rng.normal(1, 0.1, turns)


def fitted(strokes: list[Stroke]) -> list[Stroke]:
    """Centres the strokes on the origin and scales their longer side to one."""
    points = np.concatenate(strokes)
    x, y = points.real, points.imag
    low, high = complex(x[x.argmin()], y[y.argmin()]), complex(x[x.argmax()], y[y.argmax()])  # quicker than min and max
    side = max((high - low).real, (high - low).imag, 1e-9)
    return [(stroke - (low + high) / 2) / side for stroke in strokes]


def stretched(strokes: list[Stroke], width: float, slant: float = 0) -> list[Stroke]:
    """Multiplies the width, and leans the top to the right by `slant` of the height."""
    return [width * stroke.real - slant * stroke.imag + 1j * stroke.imag for stroke in strokes]


def shaken(strokes: list[Stroke], rng: np.random.Generator, amount: float, frequency: float) -> list[Stroke]:
    """Bends fitted strokes by a few random waves, of about `frequency` radians across the mark."""
    waves, pushes, phases = scatter(rng, frequency, 3), scatter(rng, amount, 3), rng.uniform(0, 2 * np.pi, 3)
    return [stroke + np.sin((stroke[:, None] * waves).real + phases) @ pushes for stroke in strokes]
