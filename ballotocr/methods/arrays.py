"""Small array functions that every method uses."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

Array = np.ndarray

TINY = 1e-12
"""The floor of every denominator."""


def as_samples(samples: ArrayLike) -> Array:
    """A finite matrix of floats. Single precision stays single; anything else becomes double."""
    matrix = np.asarray(samples)
    if matrix.ndim != 2:
        raise ValueError(f"expected a matrix with a row for each sample; got shape {matrix.shape}")
    if matrix.dtype != np.float32:
        matrix = matrix.astype(np.float64, copy=False)
    if not np.isfinite(matrix).all():
        raise ValueError("expected finite samples; got NaN or infinity")
    return matrix


def ratio(above: Array, below: Array) -> Array:
    return above / np.maximum(below, TINY)


def inner(a: Array, b: Array) -> float:
    """⟨a, b⟩, summed in double precision: objectives are small differences of these."""
    return float(np.einsum("ij,ij->i", a, b).sum(dtype=np.float64))


def unit_rows(matrix: Array) -> Array:
    return ratio(matrix, np.sqrt(np.einsum("ij,ij->i", matrix, matrix))[:, None])


def unit_columns(matrix: Array) -> Array:
    return unit_rows(matrix.T).T


def one_hot(indices: Array, count: int) -> Array:
    """(len(indices), count); a negative index gives a row of zeros."""
    return (indices[:, None] == np.arange(count)).astype(np.float64)


def in_batches(function: Callable[[Array], Array], rows: Array, size: int) -> Array:
    """function(rows), `size` rows at a time, so that its temporaries stay small."""
    return np.concatenate([function(rows[start : start + size]) for start in range(0, max(len(rows), 1), size)])


def spread_subset(groups: Array, limit: int | None, rng: np.random.Generator) -> Array:
    """Sorted indices of at most `limit` random items, shared between the groups as evenly as their sizes allow."""
    if limit is None or len(groups) <= limit:
        return np.arange(len(groups))
    order = rng.permutation(len(groups))
    order = order[np.argsort(groups[order], kind="stable")]
    place_in_group = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return np.sort(order[np.argsort(place_in_group, kind="stable")[:limit]])
