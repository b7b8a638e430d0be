"""The α-divergence of X from a model Y, which at α = 1 is Kullback and Leibler's."""

import numpy as np

from ballotocr.methods.arrays import TINY, Array, inner


def misfit(X: Array, Y: Array, alpha: float = 1) -> Array:
    """R = (X/Y)^α, which every update for these divergences is built on."""
    R = np.maximum(Y, TINY)
    np.divide(X, R, out=R)
    if alpha != 1:
        R **= alpha
    return R


def divergence(X: Array, Y: Array, R: Array, alpha: float = 1) -> float:
    """Σ [x^α y^(1−α) − αx + (α−1)y] / (α(α−1)), given R = misfit(X, Y, α)."""
    data, model = (float(each.sum(axis=1).sum(dtype=np.float64)) for each in (X, Y))
    if alpha == 1:
        return inner(X, np.log(np.maximum(R, TINY))) - data + model
    return (inner(Y, R) - alpha * data + (alpha - 1) * model) / (alpha * (alpha - 1))
