"""NMF by multiplicative updates, each a Newton step on an upper bound of the objective."""

import numpy as np

from ballotocr.methods.arrays import Array, inner, ratio
from ballotocr.methods.base import estimator
from ballotocr.methods.divergence import divergence, misfit
from ballotocr.methods.loop import Steps
from ballotocr.methods.nmf import Nmf, half_squared_error

NEWTON_FROM = 0.6
"""Below this ratio a Newton step could raise the bound: descent needs g − ρ·log g ≤ 1."""


def multiplicative_steps(X: Array, W: Array, H: Array) -> Steps:
    """Lowers ½‖X − WH‖². Zeros in W and H stay zero."""
    energy = inner(X, X)
    while True:
        H *= ratio(W.T @ X, W.T @ W @ H)
        XHt, HHt = X @ H.T, H @ H.T
        W *= ratio(XHt, W @ HHt)
        yield half_squared_error(energy, W, XHt, HHt)


@estimator
class Nnmf(Nmf):
    """For the squared error the bound is quadratic, so the Newton step is Lee and Seung's rule."""

    def steps(self, X: Array, W: Array, H: Array) -> Steps:
        return multiplicative_steps(X, W, H)


@estimator
class NnmfKl(Nmf):
    """Minimises KL(X‖WH). The Newton step is reconstructed."""

    newton: bool = True
    """Unset, the rule is Lee and Seung's."""

    def steps(self, X: Array, W: Array, H: Array) -> Steps:
        X = np.ascontiguousarray(X)
        R = misfit(X, W @ H)
        while True:
            H *= self._gain(ratio(W.T @ R, W.sum(axis=0)[:, None]))
            W *= self._gain(ratio(misfit(X, W @ H) @ H.T, H.sum(axis=1)))
            Y = W @ H
            R = misfit(X, Y)
            yield divergence(X, Y, R)

    def _gain(self, rho: Array) -> Array:
        return np.where(rho >= NEWTON_FROM, 2 - 1 / np.maximum(rho, NEWTON_FROM), rho) if self.newton else rho
