"""Measures, and the rules that turn them into verdicts."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import linear_sum_assignment
from sklearn.metrics.cluster import contingency_matrix
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline

from ballotocr.methods.arrays import Array, ratio, unit_rows
from benchmarks.claims.data import Split

CLOSE = 0.02
"""An accuracy within this of its baseline counts as "as accurate"."""


class Finding(NamedTuple):
    method: str
    claim: str
    figure: str
    held: bool
    floor: bool = False
    """Our own requirement, not a source's claim."""


Findings = Iterator[Finding]


def beats(ours: ArrayLike, theirs: ArrayLike) -> bool:
    """Higher by more than two standard errors of the paired difference. A tie fails a claim to be better."""
    gains = np.subtract(ours, theirs)
    return bool(gains.mean() > 2 * gains.std(ddof=1) / np.sqrt(len(gains)))


def keeps_up(ours: ArrayLike, theirs: ArrayLike) -> bool:
    return bool(np.subtract(ours, theirs).mean() >= -CLOSE)


def percent(shares: ArrayLike, digits: int = 1) -> str:
    return f"{np.asarray(shares).mean():.{digits}%}"


def accuracies(splits: list[Split], *stages: Any) -> Array:
    return np.array([make_pipeline(*stages).fit(*split.train).score(*split.test) for split in splits])


def nearest_neighbour() -> KNeighborsClassifier:
    return KNeighborsClassifier(1, algorithm="brute")


def mean_cosine(rows: Array) -> float:
    units = unit_rows(rows)
    return float((units @ units.T)[np.triu_indices(len(rows), 1)].mean())


def sparseness(rows: Array) -> float:
    """Hoyer's measure, from 0 for a flat row to 1 for a single spike, averaged."""
    root = rows.shape[1] ** 0.5
    return float(np.mean(root - ratio(np.abs(rows).sum(axis=1), np.linalg.norm(rows, axis=1))) / (root - 1))


def cluster_accuracy(labels: Array, clusters: Array) -> float:
    """Under the best one-to-one naming of the clusters."""
    table = contingency_matrix(labels, clusters)
    return table[linear_sum_assignment(table, maximize=True)].sum() / len(labels)
