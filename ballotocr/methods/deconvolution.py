"""Colour deconvolution: how much of each of a few inks, or stains, lies on each pixel.

Inks multiply the light, so their optical densities add: X = AZ, where A's columns are the inks' colours.
Least squares is the baseline; the low-rank solvers are reconstructed.
"""

from typing import Literal

import numpy as np

from ballotocr.methods.arrays import Array, unit_columns
from ballotocr.methods.lrr import lrr, nonnegative_lrr

Solver = Literal["least-squares", "lrr", "nonnegative-lrr"]

HAEMATOXYLIN_AND_EOSIN = unit_columns(np.array([[0.65, 0.70, 0.29], [0.07, 0.99, 0.11]]).T)
NOISE_PRICE, INK_PRICE = 10.0, 0.1
"""λ and β, times √pixels. A λ near 1 makes it cheaper to call the whole picture noise."""


def optical_density(rgb: Array) -> Array:
    return -np.log((rgb + 1.0) / 256)


def deconvolve(rgb: Array, inks: Array, solver: Solver = "least-squares", depth: int = 1) -> Array:
    """The amount of each ink, (inks, height, width), in an RGB picture on white. `inks` is 3×k with unit columns.

    Each further layer of `depth` unmixes the picture that the last one explained.
    """
    X = optical_density(rgb.reshape(-1, 3).T)
    for _ in range(depth - 1):
        X = inks @ _amounts(X, inks, solver)
    return _amounts(X, inks, solver).reshape(-1, *rgb.shape[:-1])


def _amounts(X: Array, inks: Array, solver: Solver) -> Array:
    if solver == "least-squares":
        return np.linalg.pinv(inks).astype(X.dtype) @ X
    root = X.shape[1] ** 0.5
    if solver == "lrr":
        return lrr(X, inks, NOISE_PRICE / root).Z
    return nonnegative_lrr(X, inks, NOISE_PRICE / root, INK_PRICE / root).Z


def render(amounts: Array, inks: Array) -> Array:
    """The RGB picture, in floats to 255, of those amounts of those inks."""
    return 256 * np.exp(-np.tensordot(amounts, inks, (0, 1))) - 1
