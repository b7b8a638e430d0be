"""Kernel PCA on the few samples that do most to rebuild their neighbours (reconstructed).

A new sample then costs one kernel value for each of these nodes, not one for every training sample.
"""

import numpy as np
import scipy.linalg

from ballotocr.methods.arrays import TINY, Array, unit_rows
from ballotocr.methods.base import Transformer, estimator, learned
from ballotocr.methods.kernels import gaussian, median_squared_distance, nearest_others
from ballotocr.methods.loop import Progress

LLR_KPCA_SAMPLES = 3000
"""It holds the kernel between all samples, and decomposes that between the nodes."""


def usefulness(K: Array, neighbours: int) -> Array:
    """The total weight that each sample gets when each of the others is rebuilt from its neighbours."""
    near = nearest_others(K, neighbours)
    to_near = np.take_along_axis(K, near, axis=1)
    C = K.diagonal()[:, None, None] - to_near[:, :, None] - to_near[:, None, :] + K[near[:, :, None], near[:, None, :]]
    C += (0.001 * np.trace(C, axis1=1, axis2=2) + TINY)[:, None, None] * np.eye(near.shape[1])
    weights = np.linalg.solve(C, np.ones(near.shape[1]))
    weights /= weights.sum(axis=1, keepdims=True)
    return np.bincount(near.ravel(), np.abs(weights).ravel(), len(K))


@estimator
class LlrKpca(Transformer):
    max_samples: int | None = LLR_KPCA_SAMPLES
    node_share: float = 0.5
    neighbours: int = 5
    random_nodes: bool = False
    """The baseline that the choice of nodes has to beat."""

    nodes_: Array = learned()
    width_: Array = learned()
    mean_: Array = learned()
    axes_: Array = learned()

    def basis(self) -> Array:
        return self.axes_.T @ self.nodes_

    def _fit(self, samples: Array, labels: Array, progress: Progress) -> None:
        units = unit_rows(samples.astype(np.float64))
        self.width_ = median_squared_distance(units)
        K = gaussian(units, units, self.width_)
        merit = self._rng().random(len(K)) if self.random_nodes else usefulness(K, self.neighbours)
        nodes = np.sort(np.argsort(-merit, kind="stable")[: max(1, round(self.node_share * len(K)))])
        progress(1, 2)
        self.nodes_, self.mean_ = units[nodes], K[nodes].mean(axis=1)
        B = K[nodes] - self.mean_[:, None]
        between_nodes = K[np.ix_(nodes, nodes)] + 1e-10 * np.eye(len(nodes))
        leading = (max(len(nodes) - self.rank, 0), len(nodes) - 1)
        self.axes_ = scipy.linalg.eigh(B @ B.T / len(K), between_nodes, subset_by_index=leading)[1][:, ::-1].copy()
        progress(2, 2)

    def _transform(self, samples: Array) -> Array:
        kernel = gaussian(unit_rows(samples.astype(np.float64)), self.nodes_, self.width_)
        return ((kernel - self.mean_) @ self.axes_).astype(samples.dtype)
