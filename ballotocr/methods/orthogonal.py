"""NMF with one factor nearly orthogonal, and the other sparse if wanted (reconstructed).

    f = ½‖X − WH‖² + (λ/4)‖WᵀW − I‖² + βΣH

To make the rows of H orthogonal instead, the same solver factors Xᵀ.
"""

from typing import Literal

import numpy as np

from ballotocr.methods.arrays import Array, inner, ratio
from ballotocr.methods.base import estimator
from ballotocr.methods.loop import Steps
from ballotocr.methods.nmf import Nmf, half_squared_error, random_start


def orthogonal_steps(X: Array, W: Array, H: Array, lam: float, beta: float) -> Steps:
    energy, identity = inner(X, X), np.eye(len(H))

    def cost(W: Array) -> float:
        return half_squared_error(energy, W, XHt, HHt) + lam / 4 * float(np.sum((W.T @ W - identity) ** 2))

    while True:
        WtW = W.T @ W
        H *= ratio(W.T @ X, WtW @ H + beta)
        XHt, HHt = X @ H.T, H @ H.T
        rho = ratio(XHt + lam * W, W @ (HHt + lam * WtW))
        # The full step is faster, but only its cube root is sure to descend.
        W *= rho if cost(W * rho) <= cost(W) else np.cbrt(rho)
        yield cost(W) + beta * float(H.sum(dtype=np.float64))


@estimator
class Aonmf(Nmf):
    """Approximately orthogonal NMF. With `orthogonal="codes"` it is NMFOS, the form that clusters."""

    orthogonal: Literal["basis", "codes"] = "basis"
    orthogonality: float = 0.1
    """λ, in units of ‖X‖²/rank."""
    sparsity: float = 0.0
    """β, in units of a typical entry of the other factor."""

    def start(self, X: Array) -> tuple[Array, Array]:
        if self.orthogonal == "basis":
            return super().start(X)
        Ht, Wt = random_start(X.T, self.rank, self._rng())
        return Wt.T, Ht.T

    def steps(self, X: Array, W: Array, H: Array) -> Steps:
        if self.sparsity and not self.orthogonality:
            raise ValueError("sparsity needs orthogonality above 0, or one factor just grows as the other shrinks")
        if self.orthogonal == "codes":
            X, W, H = X.T, H.T, W.T
        energy = inner(X, X)
        lam, beta = self.orthogonality * energy / self.rank, self.sparsity * (energy / H.size) ** 0.5
        return orthogonal_steps(X, W, H, lam, beta)


@estimator
class NmfosSc(Aonmf):
    """NMF on an orthogonal subspace with a sparseness constraint."""

    sparsity: float = 0.1
