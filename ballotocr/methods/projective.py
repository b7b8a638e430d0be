"""NMF whose codes are a projection of the sample: X ≈ WQX, with features Qx (reconstructed).

The second factor of these methods is Q, not H. In CP-NMF it is Wᵀ.
"""

import numpy as np

from ballotocr.methods.arrays import TINY, Array, inner, one_hot, ratio, unit_columns, unit_rows
from ballotocr.methods.base import estimator
from ballotocr.methods.divergence import divergence, misfit
from ballotocr.methods.kmeans import kmeans
from ballotocr.methods.loop import Steps
from ballotocr.methods.nmf import Nmf, half_squared_error

OUTSIDE_CLUSTER = 0.02
"""A basis vector's starting weight on inputs outside its cluster. A multiplicative rule cannot leave zero."""


def best_scale(W: Array, H: Array) -> float:
    """The s for which s²WWᵀX is nearest to X, given H = WᵀX."""
    return (inner(H, H) / max(inner(W.T @ W, H @ H.T), TINY)) ** 0.5


@estimator
class Projective(Nmf):
    max_iter: int = 300
    clustered_start: bool = True
    """Start from clusters of inputs that vary together. A random start stalls near a solution of rank one."""

    def start(self, X: Array) -> tuple[Array, Array]:
        if self.clustered_start:
            clusters, used = np.full(len(X), -1), X.any(axis=1)
            clusters[used] = kmeans(unit_rows(X[used]), self.rank, self._rng())
            W = unit_columns(one_hot(clusters, self.rank) + OUTSIDE_CLUSTER).astype(X.dtype)
        else:
            W = super().start(X)[0]
        W *= best_scale(W, W.T @ X)
        return W, W.T.copy()

    def _keep(self, W: Array, Q: Array) -> None:
        self.components_, self.projection_ = unit_columns(W).T, Q.T


@estimator
class CpNmf(Projective):
    """Convergent projective NMF: minimises ½‖X − WWᵀX‖²."""

    def steps(self, X: Array, W: Array, Q: Array) -> Steps:
        energy = inner(X, X)

        def error(W: Array, H: Array) -> float:
            return energy / 2 - inner(H, H) + inner(W.T @ W, H @ H.T) / 2

        H = W.T @ X
        last = error(W, H)
        while True:
            A = X @ H.T
            rho = ratio(2 * A, W @ (W.T @ A) + A @ (W.T @ W))
            V = W * rho
            H = V.T @ X
            scale = best_scale(V, H)
            V, H = scale * V, scale * H
            if (now := error(V, H)) > last:
                V = W * np.cbrt(rho)
                H = V.T @ X
                now = error(V, H)
            W[:], Q[:], last = V, V.T, now
            yield now


@estimator
class CpNmfKl(Projective):
    """Minimises KL(X‖WWᵀX)."""

    max_iter: int = 200

    def steps(self, X: Array, W: Array, Q: Array) -> Steps:
        X = np.ascontiguousarray(X)
        totals, H = X.sum(axis=1), W.T @ X
        R = misfit(X, W @ H)
        while True:
            W *= np.sqrt(ratio(R @ H.T + X @ (R.T @ W), totals @ W + np.outer(totals, W.sum(axis=0))))
            Q[:], H = W.T, W.T @ X
            Y = W @ H
            R = misfit(X, Y)
            yield divergence(X, Y, R)


@estimator
class LpNmf(Projective):
    """Linear projective NMF: minimises ½‖X − WQX‖² over both W and Q."""

    def steps(self, X: Array, W: Array, Q: Array) -> Steps:
        energy, XHt = inner(X, X), X @ (Q @ X).T
        while True:
            Q *= ratio(W.T @ X @ X.T, W.T @ W @ XHt.T)
            H = Q @ X
            XHt, HHt = X @ H.T, H @ H.T
            W *= ratio(XHt, W @ HHt)
            yield half_squared_error(energy, W, XHt, HHt)
