"""Kernel ridge regression onto the classes, with a subset of the samples as nodes.

It minimises ‖KA − Y‖² + λ·tr(AᵀK_nodes·A), where K compares every sample with every node and Y is one-hot.
Every sample shapes the fit, but a query costs only one kernel value a node.
"""

import numpy as np

from ballotocr.methods.arrays import Array, one_hot, spread_subset, unit_rows
from ballotocr.methods.base import Classifier, estimator, learned
from ballotocr.methods.kernels import gaussian, median_squared_distance
from ballotocr.methods.loop import Progress

JITTER = 1e-4
"""Added to K_nodes' diagonal. It keeps the weights small enough to sum in single precision when nodes coincide."""


@estimator
class KernelRidge(Classifier):
    nodes: int = 2000
    ridge: float = 0.01
    width: float = 1.0
    """Of the kernel, in median squared distances between samples."""

    nodes_: Array = learned()
    """(features, nodes): the layout in which a few queries multiply fastest."""
    width_: Array = learned()
    weights_: Array = learned()

    def _fit(self, samples: Array, labels: Array, progress: Progress) -> None:
        units = unit_rows(samples.astype(np.float64))
        nodes = units[spread_subset(labels, self.nodes, self._rng())]
        targets = one_hot(labels, len(self.classes_))
        self.width_ = np.array(self.width * median_squared_distance(nodes))
        normal = self.ridge * (gaussian(nodes, nodes, self.width_) + JITTER * np.eye(len(nodes)))
        moments = np.zeros((len(nodes), len(self.classes_)))
        starts = range(0, len(units), self.batch_size)
        for done, start in enumerate(starts, 1):
            batch = slice(start, start + self.batch_size)
            kernel = gaussian(units[batch], nodes, self.width_)
            normal += kernel.T @ kernel
            moments += kernel.T @ targets[batch]
            progress(done, len(starts))
        self.nodes_ = np.ascontiguousarray(nodes.T, samples.dtype)
        self.weights_ = np.linalg.solve(normal, moments).astype(samples.dtype)

    def _scores(self, samples: Array) -> Array:
        return gaussian(unit_rows(samples), self.nodes_.T, self.width_) @ self.weights_
