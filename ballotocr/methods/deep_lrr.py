"""Deep low-rank representation (reconstructed): each layer represents what the last one left, at a lower rank."""

from typing import NamedTuple

import numpy as np

from ballotocr.methods.arrays import Array, unit_rows
from ballotocr.methods.base import Linear, estimator
from ballotocr.methods.loop import Progress, quietly
from ballotocr.methods.lrr import MAX_ITER, Noise, lrr, numerical_rank

DEEP_LRR_SAMPLES = 800
"""Each step of each layer decomposes a matrix with a column for every sample."""
USUAL_LAM: dict[Noise, float] = {"columns": 2.0, "entries": 0.15}
"""For samples of unit length."""


class Layer(NamedTuple):
    X: Array
    """The samples as this layer cleans them."""
    rank: int
    """Of its Z."""

    def axes(self) -> Array:
        """The leading `rank` left singular vectors of X."""
        return np.linalg.svd(self.X, full_matrices=False)[0][:, : max(self.rank, 1)]


def deep_lrr(
    X: Array, lam: float, noise: Noise = "columns", depth: int = 5, target_rank: int = 0, progress: Progress = quietly
) -> list[Layer]:
    """Layers until the rank reaches its target or stops falling. X holds samples as columns."""
    layers: list[Layer] = []
    while len(layers) < depth:
        Z = lrr(X, X, lam, noise, progress=lambda done, _: progress(len(layers) * MAX_ITER + done, depth * MAX_ITER)).Z
        X, rank = X @ Z, numerical_rank(Z)
        if layers and not 0 < rank < layers[-1].rank:
            break
        layers.append(Layer(X, rank))
        if rank <= target_rank:
            break
    return layers


@estimator
class DeepLrr(Linear):
    """`rank` is the layers' target. Features are coordinates on the last layer's axes, at most `rank` of them."""

    max_samples: int | None = DEEP_LRR_SAMPLES
    depth: int = 5
    noise: Noise = "columns"
    lam: float | None = None

    def _fit(self, samples: Array, labels: Array, progress: Progress) -> None:
        lam = USUAL_LAM[self.noise] if self.lam is None else self.lam
        last = deep_lrr(unit_rows(samples).T, lam, self.noise, self.depth, self.rank, progress)[-1]
        self.projection_ = last.axes()[:, : self.rank].astype(samples.dtype)
