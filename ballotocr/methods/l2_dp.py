"""A projection steered by the CRC classifier (reconstructed).

It seeks the directions in which a sample's own class rebuilds it well, and the other classes badly.
"""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np
import scipy.linalg

from ballotocr.methods.arrays import TINY, Array, ratio, unit_columns, unit_rows
from ballotocr.methods.base import Linear, estimator, learned
from ballotocr.methods.loop import Progress, Steps, converge


def class_residuals(X: Array, Y: Array, labels: Array, ridge: float) -> Iterator[Array]:
    """For each class c, the columns x − X_c·a_c, where a is the ridge code of x's column of Y on all the others.

    Leaving sample i out gives a_j = h_ji/(1 − h_ii), with h = Yᵀ(YYᵀ + λI)⁻¹Y. Kept in those factors, h is never
    formed, and the cost is linear in the samples.
    """
    solved = np.linalg.solve(Y @ Y.T + ridge * np.eye(len(Y)), Y)
    leverage = np.einsum("ij,ij->j", Y, solved)
    for each in np.unique(labels):
        own = labels == each
        rebuilt = X[:, own] @ Y[:, own].T @ solved
        rebuilt[:, own] -= X[:, own] * leverage[own]
        yield X - ratio(rebuilt, 1 - leverage)


def scatters(X: Array, P: Array, labels: Array, ridge: float) -> tuple[Array, Array]:
    """The mean eeᵀ of the residuals left by samples' own classes, and by the other classes."""
    within, total = np.zeros((2, len(X), len(X)))
    classes = np.unique(labels)
    for each, E in zip(classes, class_residuals(X, unit_columns(P.T @ X), labels, ridge), strict=True):
        own = E[:, labels == each]
        within += own @ own.T
        total += E @ E.T
    return within / len(labels), (total - within) / (len(labels) * max(len(classes) - 1, 1))


@estimator
class L2Projection(Linear):
    principal_axes: int = 150
    ridge: float = 0.01
    max_iter: int = 10
    tol: float = 0.01

    mean_: Array = learned()
    objective_: Array = learned()
    """J, the ratio of the two scatters after projection, in each round. It may fall; the best round is kept."""

    needs_labels: ClassVar[bool] = True
    uses_unlabelled: ClassVar[bool] = False

    def steps(self, X: Array, labels: Array, best: Array) -> Steps:
        P, highest = best.copy(), -np.inf
        while True:
            within, between = scatters(X, P, labels, self.ridge)
            separation = np.sum(P * (between @ P)) / max(np.sum(P * (within @ P)), TINY)
            if separation > highest:
                best[:], highest = P, separation
            yield separation
            within += (0.001 * np.trace(within) / len(X) + TINY) * np.eye(len(X))
            P = unit_columns(scipy.linalg.eigh(between, within)[1][:, ::-1][:, : self.rank])

    def _fit(self, samples: Array, labels: Array, progress: Progress) -> None:
        units = unit_rows(samples.astype(np.float64))
        mean = units.mean(axis=0)
        units -= mean
        axes = np.linalg.svd(np.linalg.qr(units, mode="r"), full_matrices=False)[2]
        axes = axes[: max(self.principal_axes, self.rank)]
        P = np.eye(len(axes))[:, : self.rank]
        self.objective_ = converge(self.steps(axes @ units.T, labels, P), self.max_iter, self.tol, progress, patience=1)
        self.mean_, self.projection_ = mean.astype(samples.dtype), (axes.T @ P).astype(samples.dtype)

    def _transform(self, samples: Array) -> Array:
        return super()._transform(unit_rows(samples) - self.mean_)
