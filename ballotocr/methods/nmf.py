"""What the NMF family shares: X ≈ WH with W, H ≥ 0, its start, and its features."""

from abc import abstractmethod

import numpy as np

from ballotocr.methods.arrays import TINY, Array, inner, unit_columns
from ballotocr.methods.base import Linear, estimator, learned
from ballotocr.methods.loop import Progress, Steps, converge

PSEUDOINVERSE_CUTOFF = 1e-5
"""Of W's largest singular value. Weaker directions would only magnify single precision's rounding."""


def random_start(X: Array, rank: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Strictly positive W with unit columns, and H scaled so that ΣWH = ΣX."""
    W = unit_columns(rng.uniform(0.01, 1, (X.shape[0], rank)))
    H = rng.uniform(0.01, 1, (rank, X.shape[1]))
    H *= max(X.sum(dtype=np.float64), TINY) / (W.sum(axis=0) @ H.sum(axis=1))
    return W.astype(X.dtype), H.astype(X.dtype)


def half_squared_error(energy: float, W: Array, XHt: Array, HHt: Array) -> float:
    """½‖X − WH‖² from `energy` = ‖X‖² and products that an update of W has at hand, without forming WH."""
    return energy / 2 - inner(W, XHt) + inner(W.T @ W, HHt) / 2


def as_columns(samples: Array) -> Array:
    if samples.min(initial=0) < 0:
        raise ValueError(f"expected nonnegative samples; got {samples.min():g}")
    return samples.T


@estimator
class Nmf(Linear):
    max_iter: int = 200
    tol: float = 1e-4
    nonnegative_codes: bool = False
    """Features are W⁺x, which is fast and signed, or if this is set the nonnegative least-squares code of x."""

    components_: Array = learned()
    """Wᵀ, with unit rows."""
    objective_: Array = learned()

    @abstractmethod
    def steps(self, X: Array, W: Array, H: Array) -> Steps:
        """Improves W and H in place."""

    def start(self, X: Array) -> tuple[Array, Array]:
        return random_start(X, self.rank, self._rng())

    def basis(self) -> Array:
        return self.components_

    def _fit(self, samples: Array, labels: Array, progress: Progress) -> None:
        X = as_columns(samples)
        W, H = self.start(X)
        self.objective_ = converge(self.steps(X, W, H), self.max_iter, self.tol, progress)
        self._keep(W, H)

    def _keep(self, W: Array, H: Array) -> None:
        self.components_ = np.ascontiguousarray(unit_columns(W).T)
        self.projection_ = np.linalg.pinv(self.components_, rcond=PSEUDOINVERSE_CUTOFF)

    def _transform(self, samples: Array) -> Array:
        if self.nonnegative_codes:
            from ballotocr.methods.nnls import nnls

            return nnls(self.components_.T, samples.T).T
        return super()._transform(samples)
