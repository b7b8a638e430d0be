"""The Gaussian kernel on samples of unit length."""

import numpy as np

from ballotocr.methods.arrays import Array

WIDTH_SAMPLES = 1000
"""Half a million distances fix their median well enough."""
LEAST_WIDTH = 1e-4
"""Squared distance. Where most samples coincide, a narrower kernel would measure rounding error."""


def median_squared_distance(units: Array) -> Array:
    units = units[:: -(-len(units) // WIDTH_SAMPLES)]
    distances = 2 - 2 * (units @ units.T)[np.triu_indices(len(units), 1)]
    return np.array(max(np.median(distances), LEAST_WIDTH) if len(distances) else 1.0)


def gaussian(units: Array, others: Array, width: Array) -> Array:
    """exp(−‖x − z‖²/width) for each row x of `units` and z of `others`."""
    sharpness = 2 / float(width)
    kernel = (units * sharpness) @ others.T
    kernel -= sharpness
    return np.exp(kernel, out=kernel)


def nearest_others(kernel: Array, count: int) -> Array:
    """For each sample, the indices of the `count` others most like it, or of all the others if there are fewer."""
    unlike = -kernel
    np.fill_diagonal(unlike, np.inf)
    count = min(count, len(kernel) - 1)
    return np.argpartition(unlike, count, axis=1)[:, :count]
