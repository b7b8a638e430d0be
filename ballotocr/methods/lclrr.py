"""Labels spread over a graph from a label-constrained low-rank representation (reconstructed).

Each sample is rebuilt from the others, but never from one that is known to be of another class. The weights are the
graph's edges, and carry the labels to the unlabelled samples.
"""

from typing import ClassVar

import numpy as np

from ballotocr.methods.arrays import TINY, Array, one_hot, ratio, unit_rows
from ballotocr.methods.base import UNLABELLED, Classifier, estimator, learned
from ballotocr.methods.loop import Progress, quietly
from ballotocr.methods.lrr import nonnegative_lrr
from ballotocr.methods.nnls import nnls

LCLRR_SAMPLES = 600
"""Each of the solver's steps decomposes a matrix with a row and a column for every sample."""


def propagate(graph: Array, seeds: Array, reach: float) -> Array:
    """(I − reach·D^(−½)GD^(−½))⁻¹·seeds"""
    scale = np.maximum(graph.sum(axis=1), TINY) ** -0.5
    return np.linalg.solve(np.eye(len(graph)) - reach * scale[:, None] * graph * scale, seeds)


@estimator
class Lclrr(Classifier):
    max_samples: int | None = LCLRR_SAMPLES
    lam: float = 10.0
    beta: float = 0.2
    reach: float = 0.9
    constrained: bool = True
    """Unset, the graph ignores the labels: the baseline that the constraint has to beat."""

    atoms_: Array = learned()
    atom_scores_: Array = learned()

    uses_unlabelled: ClassVar[bool] = True

    @property
    def transduction_(self) -> Array:
        """The class given to each sample that it learned from."""
        return self.classes_[self.atom_scores_.argmax(axis=1)]

    def graph(self, X: Array, labels: Array, progress: Progress = quietly) -> Array:
        forbidden = np.eye(len(labels), dtype=bool)
        if self.constrained:
            known = labels != UNLABELLED
            forbidden |= np.outer(known, known) & (labels[:, None] != labels)
        S = nonnegative_lrr(X, X, self.lam, self.beta, forbidden, progress=progress).Z
        return (S + S.T) / 2

    def _fit(self, samples: Array, labels: Array, progress: Progress) -> None:
        self.atoms_ = unit_rows(samples)
        graph = self.graph(self.atoms_.T, labels, progress)
        self.atom_scores_ = propagate(graph, one_hot(labels, len(self.classes_)), self.reach)

    def _scores(self, samples: Array) -> Array:
        weights = nnls(self.atoms_.T, unit_rows(samples).T).T
        return ratio(weights @ self.atom_scores_, weights.sum(axis=1, keepdims=True))
