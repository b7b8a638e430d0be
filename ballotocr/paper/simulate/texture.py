"""Random fields, for everything that is uneven: pen pressure, toner, light, sensor noise."""

from functools import cache

import cv2
import numpy as np

Seed = int | np.random.Generator


def clouds(shape: tuple[int, ...], grain: float, low: float, high: float, rng: np.random.Generator) -> np.ndarray:
    """A uint8 field that wanders between the shares `low` and `high` of 255, over about `grain` pixels."""
    height, width = shape[:2]
    knots = rng.uniform(255 * low, 255 * high, (int(height / grain) + 2, int(width / grain) + 2))
    return cv2.resize(knots.clip(0, 255).astype(np.uint8), (width, height), interpolation=cv2.INTER_LINEAR)


def darken(image: np.ndarray, light: np.ndarray) -> np.ndarray:
    """The image seen through a grey or colour filter, in which 255 passes everything."""
    if light.ndim < image.ndim:
        light = cv2.cvtColor(light, cv2.COLOR_GRAY2RGB)
    return cv2.multiply(image, light, scale=1 / 255)


def add_noise(image: np.ndarray, deviation: float, rng: np.random.Generator) -> np.ndarray:
    """Adds Gaussian noise, cut from one prepared field: drawing it afresh would cost more than the rest of a scan."""
    field = _noise_field(deviation)
    start = rng.integers(field.size)
    noise = np.resize(np.roll(field, start), image.shape)
    return cv2.add(image, noise, dtype=cv2.CV_8U)


@cache
def _noise_field(deviation: float) -> np.ndarray:
    length = 1_000_003  # a prime, so that the repeats never line up in columns
    return np.random.default_rng(0).normal(0, deviation, length).round().clip(-127, 127).astype(np.int8)
