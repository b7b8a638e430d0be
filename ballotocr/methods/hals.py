"""Fast NMF: hierarchical alternating least squares, extrapolated, and begun on a compressed X.

It minimises ½‖X − WH‖² by solving exactly for one row of H, or one column of W, at a time.
"""

from collections.abc import Callable

import numpy as np

from ballotocr.methods.arrays import TINY, Array, inner
from ballotocr.methods.base import estimator
from ballotocr.methods.loop import Steps, until_settled
from ballotocr.methods.nmf import Nmf, half_squared_error

FLOOR = 1e-16
"""The least entry of a factor: a row of true zeros could never come back."""
SWEEPS = 3
"""Passes over a factor for each product with X, which costs more than a pass."""
BLOCK = 8
"""Rows that share one matrix product in a sweep, so that the factor is not read again for each."""

Product = Callable[[Array], Array]


def sweep(F: Array, gram: Array, target: Array, sweeps: int = SWEEPS) -> None:
    """Lowers ½⟨F, gram·F⟩ − ⟨F, target⟩ over F ≥ 0, in place, by Gauss–Seidel on the rows."""
    scale = 1 / np.maximum(gram.diagonal(), TINY)[:, None]
    coupling, target = gram * scale, target * scale
    np.fill_diagonal(coupling, 0)
    block_of = np.arange(len(F)) // BLOCK
    earlier_in_block = np.tril(coupling) * (block_of[:, None] == block_of)
    others = coupling - earlier_in_block
    # NumPy compares with an array twice as fast as with a number.
    floor = np.full_like(F[0], FLOOR)
    for _ in range(sweeps):
        for first in range(0, len(F), BLOCK):
            rows = others[first : first + BLOCK] @ F
            np.subtract(target[first : first + BLOCK], rows, out=rows)
            for k, row in enumerate(rows, first):
                if k > first:
                    row -= np.dot(earlier_in_block[k, first:k], F[first:k])
                np.maximum(row, floor, out=F[k])


def compress(X: Array, rank: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """L and R with X ≈ LR, by a randomised range finder with one power step."""
    if X.shape[0] > X.shape[1]:
        L, R = compress(X.T, rank, rng)
        return R.T, L.T
    L = np.linalg.qr(X @ (X.T @ rng.standard_normal((len(X), rank), dtype=X.dtype)))[0]
    L = np.linalg.qr(X @ (X.T @ L))[0]
    return L, L.T @ X


class Momentum:
    """How far to overshoot each update: it grows while the error falls, and backs off when it does not."""

    def __init__(self, beta: float) -> None:
        self.beta, self.cap = beta, 1.0

    def ahead(self, new: Array, old: Array) -> Array:
        guess = new - old
        guess *= self.beta
        guess += new
        return np.maximum(guess, FLOOR, out=guess)

    def speed_up(self) -> None:
        self.beta, self.cap = min(self.cap, 1.05 * self.beta), min(1.0, 1.01 * self.cap)

    def back_off(self) -> None:
        self.beta, self.cap = self.beta / 1.5, self.beta


def alternate(times_X: Product, times_Xt: Product, energy: float, W: Array, H: Array, momentum: Momentum) -> Steps:
    """HALS on an X known only by ‖X‖² and by its products F·X and F·Xᵀ."""
    Wt = np.ascontiguousarray(W.T)
    Wt_ahead, H_ahead = Wt.copy(), H.copy()
    last_error = np.inf
    while True:
        sweep(H_ahead, Wt_ahead @ Wt_ahead.T, times_X(Wt_ahead))
        H_new, H_ahead = H_ahead, momentum.ahead(H_ahead, H)
        HHt, HXt = H_ahead @ H_ahead.T, times_Xt(H_ahead)
        sweep(Wt_ahead, HHt, HXt)
        Wt, Wt_ahead = Wt_ahead, momentum.ahead(Wt_ahead, Wt)
        error = half_squared_error(energy, Wt.T, HXt.T, HHt)
        if error < last_error:
            momentum.speed_up()
        else:
            momentum.back_off()
            Wt_ahead, H_ahead = Wt.copy(), H_new.copy()
        W[:], H[:], last_error = Wt.T, H_new, error
        yield error


@estimator
class Hals(Nmf):
    max_iter: int = 80
    extrapolation: float = 0.5
    """The first overshoot, as a share of the update. At 0, and without compression, the error never rises."""
    compressed_iter: int = 45
    """Iterations on an approximation of X of twice the rank, before finishing on X itself."""

    def steps(self, X: Array, W: Array, H: Array) -> Steps:
        energy, momentum = inner(X, X), Momentum(self.extrapolation)
        if self.compressed_iter and 2 * self.rank < min(X.shape):
            L, R = compress(X, 2 * self.rank, self._rng())
            rough = alternate(lambda F: F @ L @ R, lambda F: F @ R.T @ L.T, energy, W, H, momentum)
            # Less patient than the whole fit, which must not end before it has seen X itself.
            yield from until_settled(rough, self.compressed_iter, self.tol, patience=3)
        yield from alternate(lambda F: F @ X, lambda F: F @ X.T, energy, W, H, momentum)
