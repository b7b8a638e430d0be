"""Nonnegative least squares for many samples, with or without a limit on the nonzeros."""

import numpy as np
import scipy.optimize

from ballotocr.methods.arrays import Array

STEPS_PER_COLUMN = 30
"""SciPy gives up after 3, which nearly dependent columns can need more than."""


def nnls(W: Array, X: Array, nonzeros: int | None = None) -> Array:
    """H ≥ 0 that minimises ‖X − WH‖.

    With `nonzeros` this is reverse sparse NNLS: while a column of H has more than so many, its smallest is dropped
    and the rest are solved for again.
    """
    # R has no more rows than W has columns, and ‖x − Wh‖ differs from ‖Qᵀx − Rh‖ by what no h can change.
    Q, R = np.linalg.qr(W.astype(np.float64))
    H = np.zeros((W.shape[1], X.shape[1]), X.dtype)
    for code, target in zip(H.T, X.T @ Q, strict=True):
        support, weights = _positive_part(R, target, np.arange(len(code)))
        while nonzeros is not None and len(support) > nonzeros:
            support, weights = _positive_part(R, target, support[np.arange(len(support)) != weights.argmin()])
        code[support] = weights
    return H


def _positive_part(R: Array, target: Array, support: Array) -> tuple[Array, Array]:
    weights = scipy.optimize.nnls(R[:, support], target, maxiter=STEPS_PER_COLUMN * len(support))[0]
    return support[weights > 0], weights[weights > 0]
