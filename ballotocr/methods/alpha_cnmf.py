"""Constrained NMF under the α-divergence (reconstructed): samples that share a label share one code.

H = ZBᵀ, where B gives each class one column of Z and each unlabelled sample its own.
"""

import numpy as np

from ballotocr.methods.arrays import Array, ratio, spread_subset
from ballotocr.methods.base import UNLABELLED, estimator
from ballotocr.methods.divergence import divergence, misfit
from ballotocr.methods.loop import Progress, Steps, converge
from ballotocr.methods.nmf import Nmf, as_columns

CODING_STEPS = 40
"""Updates that code a new sample. A fixed number keeps its code independent of the rest of its batch."""


@estimator
class AlphaCnmf(Nmf):
    max_iter: int = 150
    alpha: float = 0.5
    labelled_share: float = 0.2
    """Labels beyond this share of the samples go unused. Were all used, W would learn only the classes' means."""
    nonnegative_codes: bool = True

    def steps(self, X: Array, W: Array, H: Array, labels: Array | None = None) -> Steps:
        X = self._checked(X)
        groups = [] if labels is None else [np.flatnonzero(labels == each) for each in set(labels) - {UNLABELLED}]
        for group in groups:
            H[:, group] = H[:, group[:1]]
        R = misfit(X, W @ H, self.alpha)
        while True:
            WtR = W.T @ R
            for group in groups:
                WtR[:, group] = WtR[:, group].mean(axis=1, keepdims=True)
            H *= self._gain(WtR, W.sum(axis=0)[:, None])
            W *= self._gain(misfit(X, W @ H, self.alpha) @ H.T, H.sum(axis=1))
            Y = W @ H
            R = misfit(X, Y, self.alpha)
            yield divergence(X, Y, R, self.alpha)

    def _fit(self, samples: Array, labels: Array, progress: Progress) -> None:
        known = np.flatnonzero(labels != UNLABELLED)
        known = known[spread_subset(labels[known], int(self.labelled_share * len(labels)), self._rng())]
        used = np.full_like(labels, UNLABELLED)
        used[known] = labels[known]
        X = as_columns(samples)
        W, H = self.start(X)
        self.objective_ = converge(self.steps(X, W, H, used), self.max_iter, self.tol, progress)
        self._keep(W, H)

    def _transform(self, samples: Array) -> Array:
        if not self.nonnegative_codes:
            return super()._transform(samples)
        X, W = self._checked(as_columns(samples)), self.components_.T
        H = W.T @ X
        for _ in range(CODING_STEPS):
            H *= self._gain(W.T @ misfit(X, W @ H, self.alpha), W.sum(axis=0)[:, None])
        return H.T

    def _gain(self, above: Array, below: Array) -> Array:
        return ratio(above, below) ** (1 / self.alpha)

    def _checked(self, X: Array) -> Array:
        if self.alpha == 0:
            raise ValueError("alpha must not be 0")
        if self.alpha < 0 and not X.all():
            raise ValueError("a negative alpha needs strictly positive samples; got a zero")
        return np.ascontiguousarray(X)
