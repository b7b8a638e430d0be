"""Low-rank representation: X = AZ + E, with Z of low rank and E sparse.

It minimises ‖Z‖_* + λ‖E‖ by an augmented Lagrangian. The nonnegative sparse variant adds βΣZ and Z ≥ 0, and can
forbid entries of Z. These functions take samples as columns.
"""

from typing import Literal, NamedTuple

import numpy as np

from ballotocr.methods.arrays import Array, ratio
from ballotocr.methods.loop import Progress, Steps, converge, quietly

Noise = Literal["columns", "entries"]
"""Whether E spoils whole samples (‖E‖₂,₁) or scattered entries (‖E‖₁)."""

FIRST_PENALTY, PENALTY_GROWTH, LAST_PENALTY = 0.01, 1.1, 1e8
MAX_ITER = 400
"""The penalty stops growing at step 242; a problem that is not feasible by now is badly scaled."""
RANK_CUTOFF = 1e-3
"""Singular values below this share of the largest do not count toward a rank."""


class Representation(NamedTuple):
    Z: Array
    E: Array
    violation: float
    """The largest entry of any constraint's residual. It is below `tol` unless the solver ran out of steps."""


def numerical_rank(matrix: Array) -> int:
    return int(np.linalg.matrix_rank(matrix, rtol=RANK_CUTOFF))


def shrink_singular_values(M: Array, by: float) -> Array:
    if M.shape[0] > M.shape[1]:
        return shrink_singular_values(M.T, by).T
    if np.linalg.norm(M) <= by:
        return np.zeros_like(M)
    # A third of the time of an SVD, and exact to 1e-8 of the largest singular value.
    squares, U = np.linalg.eigh(M @ M.T)
    kept = squares > by**2
    return (U[:, kept] * (1 - by / np.sqrt(squares[kept]))) @ (U[:, kept].T @ M)


def shrink_noise(Q: Array, by: float, noise: Noise) -> Array:
    if noise == "entries":
        return Q - np.clip(Q, -by, by)
    lengths = np.linalg.norm(Q, axis=0)
    return Q * ratio(np.maximum(lengths - by, 0), lengths)


def lrr(
    X: Array, A: Array, lam: float, noise: Noise = "columns", tol: float = 1e-7, progress: Progress = quietly
) -> Representation:
    # The best Z lies in A's row space, which is small when A has few rows or a low rank.
    _, values, Vt = np.linalg.svd(A.astype(np.float64), full_matrices=False)
    Vt = Vt[values >= 1e-10 * values[0]]
    found = _solve(X, A @ Vt.T, lam, noise, None, tol, progress)
    return found._replace(Z=Vt.T @ found.Z)


def nonnegative_lrr(
    X: Array,
    A: Array,
    lam: float,
    beta: float,
    forbidden: Array | None = None,
    noise: Noise = "columns",
    tol: float = 1e-7,
    progress: Progress = quietly,
) -> Representation:
    """Z is exactly zero wherever the boolean matrix `forbidden` is set."""
    prices = np.array(beta) if forbidden is None else np.where(forbidden, np.inf, beta)
    return _solve(X, A.astype(np.float64), lam, noise, prices, tol, progress)


def _solve(
    X: Array, A: Array, lam: float, noise: Noise, prices: Array | None, tol: float, progress: Progress
) -> Representation:
    """Z is split into a copy J of low rank and, if its entries have `prices`, a nonnegative sparse copy S."""
    X = np.ascontiguousarray(X, np.float64)
    copies = 1 if prices is None else 2
    inverse = np.linalg.inv(A.T @ A + copies * np.eye(A.shape[1]))
    answer, E = np.zeros((A.shape[1], X.shape[1])), np.zeros_like(X)

    def steps() -> Steps:
        Z, unexplained, mu = np.zeros_like(answer), X, FIRST_PENALTY
        # The multipliers, each divided by μ.
        fit_pull, copy_pulls = np.zeros_like(X), np.zeros((copies, *Z.shape))
        while True:
            split = [shrink_singular_values(Z + copy_pulls[0], 1 / mu)]
            if prices is not None:
                split.append(np.maximum(Z + copy_pulls[1] - prices / mu, 0))
            E[:] = shrink_noise(unexplained + fit_pull, lam / mu, noise)
            Z = inverse @ (A.T @ (X - E + fit_pull) + sum(split) - copy_pulls.sum(axis=0))
            answer[:], unexplained = split[-1], X - A @ Z
            gaps = [unexplained - E, *(Z - copy for copy in split)]
            next_mu = min(PENALTY_GROWTH * mu, LAST_PENALTY)
            for pull, gap in zip([fit_pull, *copy_pulls], gaps, strict=True):
                pull += gap
                pull *= mu / next_mu
            mu, violation = next_mu, max(np.abs(gap).max() for gap in gaps)
            yield violation
            if violation < tol:
                return

    violations = converge(steps(), MAX_ITER, 0, progress)
    return Representation(answer, E, violations[-1])
