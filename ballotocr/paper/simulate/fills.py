"""The ways in which people fill a bubble or black in a box. Points are complex, and the target spans -1 to 1."""

from collections.abc import Callable

import numpy as np

from ballotocr.marks.pen import Stroke, heading, rounded, scatter

Rng = np.random.Generator
Fill = Callable[[int, bool, Rng], list[Stroke]]
"""From the number of passes of the pen, and whether the target is round."""


def hatched(passes: int, oval: bool, rng: Rng) -> list[Stroke]:
    """To and fro, keeping to the outline, which some people trace first."""
    across = np.linspace(-0.95, 0.95, 2 * passes)
    along = np.sqrt(1 - across**2) * np.resize([1, -1], len(across)) * rng.uniform(0.85, 1.1, len(across))
    strokes = [(across + 1j * along) * heading(rng.uniform(0, 180))]
    if rng.random() < 0.3:
        strokes.append(0.9 * np.exp(1j * np.linspace(0, 2 * np.pi, 30)) + scatter(rng, 0.03, 30))
    return strokes if oval else list(map(_squared, strokes))


def coiled(passes: int, oval: bool, rng: Rng) -> list[Stroke]:
    """Round and round from the middle."""
    laps = max(2.5, 0.6 * passes)
    along = np.linspace(0.01, 1, round(10 * laps))
    coil = 0.92 * along**0.75 * np.exp(2j * np.pi * (laps * along + rng.random()))
    stroke = rounded(coil + scatter(rng, rng.uniform(0.02, 0.13), len(coil)), 2)
    return [stroke if oval else _squared(stroke)]


def scribbled(passes: int, oval: bool, rng: Rng) -> list[Stroke]:
    """Hasty strokes or loops, which leave paper between them and run over the outline."""
    count = int(np.clip(passes * rng.uniform(0.7, 1.6), 6, 18))
    across = np.linspace(-0.75, 0.75, count) + rng.normal(0, 0.13, count)
    along = np.resize([1, -1], count) * rng.uniform(0.8, 1.6) * rng.uniform(0.6, 1.2, count)
    stroke = (across + 1j * along * np.sqrt((1 - 0.6 * across**2).clip(0))) * heading(rng.uniform(0, 180))
    if rng.random() < 0.5:  # the pen swings round at each turn
        stroke = rounded((stroke[:, None] + scatter(rng, 0.22, 2 * count).reshape(-1, 2)).ravel(), 2)
    return [stroke]


def looped(passes: int, oval: bool, rng: Rng) -> list[Stroke]:
    """A few careless loops, which stay inside and leave much of it bare."""
    count = int(np.clip(passes * rng.uniform(1.3, 2.6), 11, 36))
    angles = rng.uniform(0, 2 * np.pi) + rng.uniform(1.2, 2.6, count).cumsum()
    return [rounded(rng.uniform(0.3, 1.15, count) * np.exp(1j * angles) + scatter(rng, 0.1, count), 2)]


def _squared(points: Stroke) -> Stroke:
    """From the disc to the square around it."""
    return points * abs(points) / np.maximum(abs(points.real), abs(points.imag)).clip(1e-9)


FILLS: dict[Fill, float] = {hatched: 0.4, coiled: 0.18, scribbled: 0.22, looped: 0.2}
"""With the share of people who use each."""
