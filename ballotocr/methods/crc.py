"""Collaborative representation: code a query on all the samples at once, and ask which class's part rebuilds it.

A class's residual is ‖y − X_c·a_c‖²/‖a_c‖², and its score is minus the logarithm of that.
"""

from functools import cached_property
from typing import Literal

import numpy as np

from ballotocr.methods.arrays import TINY, Array, ratio, unit_rows
from ballotocr.methods.base import Classifier, estimator, learned
from ballotocr.methods.kernels import gaussian, median_squared_distance, nearest_others
from ballotocr.methods.loop import Progress

KERNEL_CRC_SAMPLES = 1500
"""The kernel versions invert a matrix with a row for every sample."""


def class_scores(gram: Array, likeness: Array, codes: Array, owners: Array, classes: int) -> Array:
    """Scores of unit queries from inner products alone: `gram` between atoms, `likeness` from queries to atoms."""
    residuals = np.empty((len(codes), classes))
    for each in range(classes):
        own = np.flatnonzero(owners == each)
        part = codes[:, own]
        error = 1 + np.einsum("ij,ij->i", part, part @ gram[own][:, own] - 2 * likeness[:, own])
        residuals[:, each] = ratio(error, np.einsum("ij,ij->i", part, part))
    return -np.log(np.maximum(residuals, TINY))


@estimator
class Crc(Classifier):
    """a = (XᵀX + λI)⁻¹Xᵀy"""

    ridge: float = 0.01

    atoms_: Array = learned()
    owners_: Array = learned()

    def _fit(self, samples: Array, labels: Array, progress: Progress) -> None:
        # A class acts only through X_c·X_cᵀ, so its R factor stands in for it exactly, with no more rows than features.
        units = unit_rows(samples.astype(np.float64))
        parts = [np.linalg.qr(units[labels == each], mode="r") for each in range(len(self.classes_))]
        self.atoms_ = np.concatenate(parts)
        self.owners_ = np.repeat(np.arange(len(parts)), [len(part) for part in parts])

    @cached_property
    def _system(self) -> tuple[Array, Array]:
        gram = self.atoms_ @ self.atoms_.T
        return gram, np.linalg.solve(gram + self.ridge * np.eye(len(gram)), self.atoms_).T

    def _scores(self, samples: Array) -> Array:
        (gram, coder), units = self._system, unit_rows(samples.astype(np.float64))
        return class_scores(gram, units @ self.atoms_.T, units @ coder, self.owners_, len(self.classes_))


@estimator
class KernelLaplacianCrc(Classifier):
    """a = (K + λI + γL)⁻¹k, where the graph Laplacian L gives like samples like weights (reconstructed)."""

    max_samples: int | None = KERNEL_CRC_SAMPLES
    kernel: Literal["gaussian", "linear"] = "gaussian"
    ridge: float = 0.001
    smoothness: float = 0.001
    neighbours: int = 5

    atoms_: Array = learned()
    owners_: Array = learned()
    width_: Array = learned()

    def _fit(self, samples: Array, labels: Array, progress: Progress) -> None:
        self.atoms_, self.owners_ = unit_rows(samples.astype(np.float64)), labels
        self.width_ = median_squared_distance(self.atoms_)

    def _likeness(self, samples: Array) -> Array:
        units = unit_rows(samples.astype(np.float64))
        return units @ self.atoms_.T if self.kernel == "linear" else gaussian(units, self.atoms_, self.width_)

    def _regularised(self, K: Array, graph: Array) -> Array:
        system = K - self.smoothness * graph
        system[np.diag_indices(len(K))] += self.ridge + self.smoothness * graph.sum(axis=1)
        return system

    @cached_property
    def _system(self) -> tuple[Array, Array, Array]:
        """K, the neighbour graph and the inverse. They are many times the atoms' size, so they are not stored."""
        K = self._likeness(self.atoms_)
        linked = np.zeros(K.shape, bool)
        np.put_along_axis(linked, nearest_others(K, self.neighbours), True, axis=1)
        graph = K * (linked | linked.T)
        return K, graph, np.linalg.inv(self._regularised(K, graph))

    def _scores(self, samples: Array) -> Array:
        (K, _, inverse), likeness = self._system, self._likeness(samples)
        return class_scores(K, likeness, likeness @ inverse, self.owners_, len(self.classes_))


@estimator
class TwoPhaseCrc(KernelLaplacianCrc):
    """Codes each query again on only the samples that did most for it the first time (reconstructed)."""

    kept_share: float = 0.2

    def _scores(self, samples: Array) -> Array:
        (K, graph, inverse), likeness = self._system, self._likeness(samples)
        first = likeness @ inverse
        errors = first * (first * K.diagonal() - 2 * likeness)
        shortlists = np.sort(np.argsort(errors, axis=1)[:, : max(1, round(self.kept_share * len(K)))])
        codes = np.zeros_like(first)
        for code, k, kept in zip(codes, likeness, shortlists, strict=True):
            pairs = kept[:, None] * len(K) + kept
            code[kept] = np.linalg.solve(self._regularised(K.take(pairs), graph.take(pairs)), k[kept])
        return class_scores(K, likeness, codes, self.owners_, len(self.classes_))
