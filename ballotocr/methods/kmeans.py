"""k-means on matrix products. SciPy's seeding measures distances one by one, too slowly for long vectors."""

import numpy as np

from ballotocr.methods.arrays import Array, one_hot

MAX_ROUNDS = 30


def kmeans(points: Array, count: int, rng: np.random.Generator) -> Array:
    """The cluster of each row, from k-means++ seeds. With few distinct rows, some clusters stay empty."""
    if len(points) <= count:
        return np.arange(len(points))
    squares = np.einsum("ij,ij->i", points, points)
    seeds, nearest = [], np.full(len(points), 4 * squares.max())
    for _ in range(count):
        # The winner of an exponential race is drawn in proportion to its squared distance.
        seeds.append(np.argmax(nearest / rng.exponential(size=len(points))))
        nearest = np.minimum(nearest, squares + squares[seeds[-1]] - 2 * (points @ points[seeds[-1]]))
    centres, clusters = points[seeds], np.full(len(points), -1)
    for _ in range(MAX_ROUNDS):
        before, clusters = clusters, np.argmin(np.sum(centres**2, axis=1) - 2 * (points @ centres.T), axis=1)
        if (before == clusters).all():
            break
        members = one_hot(clusters, count).T.astype(points.dtype)
        used = members.any(axis=1)
        centres[used] = members[used] @ points / members[used].sum(axis=1, keepdims=True)
    return clusters
