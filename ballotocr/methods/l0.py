"""NMF with a limit on the nonzeros in each column of one factor, after Peharz and Pernkopf.

A round chooses the nonzeros afresh, then polishes them with multiplicative updates, which keep zeros. Choosing can
raise the error, so the factors kept are those of the best round.
"""

from abc import abstractmethod

import numpy as np

from ballotocr.methods.arrays import Array, unit_columns
from ballotocr.methods.base import estimator
from ballotocr.methods.loop import Steps, converge
from ballotocr.methods.nmf import Nmf
from ballotocr.methods.nnls import nnls
from ballotocr.methods.nnmf import multiplicative_steps

L0_CODES_SAMPLES = 2000
"""Each round solves a chain of NNLS problems for every sample."""
POLISHING_STEPS = 10


@estimator
class L0Nmf(Nmf):
    max_iter: int = 30
    nonnegative_codes: bool = True

    @abstractmethod
    def _choose(self, X: Array, W: Array, H: Array, rng: np.random.Generator) -> None:
        """Sets the sparse factor, in place."""

    def steps(self, X: Array, W: Array, H: Array) -> Steps:
        trial_W, trial_H, least, rng = W.copy(), H.copy(), np.inf, self._rng()
        while True:
            self._choose(X, trial_W, trial_H, rng)
            error = converge(multiplicative_steps(X, trial_W, trial_H), POLISHING_STEPS, 0)[-1]
            if error < least:
                W[:], H[:], least = trial_W, trial_H, error
            yield error


@estimator
class SparseCodesNmf(L0Nmf):
    """Each sample is made of at most `nonzeros` basis vectors."""

    max_samples: int | None = L0_CODES_SAMPLES
    max_iter: int = 15
    nonzeros: int = 10

    def start(self, X: Array) -> tuple[Array, Array]:
        # With no codes yet every basis vector is unused, so the first round draws them all from the samples.
        return np.zeros((len(X), self.rank), X.dtype), np.zeros((self.rank, X.shape[1]), X.dtype)

    def _choose(self, X: Array, W: Array, H: Array, rng: np.random.Generator) -> None:
        unused = np.flatnonzero(~H.any(axis=1))
        W[:, unused] = X[:, rng.choice(X.shape[1], len(unused), replace=len(unused) > X.shape[1])]
        W[:] = unit_columns(W)
        H[:] = nnls(W, X, self.nonzeros)

    def _transform(self, samples: Array) -> Array:
        if self.nonnegative_codes:
            return nnls(self.components_.T, samples.T, self.nonzeros).T
        return super()._transform(samples)


@estimator
class SparseBasisNmf(L0Nmf):
    """Each basis vector covers at most a share of the inputs."""

    coverage: float = 0.25

    def _choose(self, X: Array, W: Array, H: Array, rng: np.random.Generator) -> None:
        W[:] = nnls(H.T, X.T).T
        dropped = len(W) - max(1, int(self.coverage * len(W)))
        np.put_along_axis(W, np.argsort(W, axis=0)[:dropped], 0, axis=0)
