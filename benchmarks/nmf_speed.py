"""How much sooner our NMF reaches the error that scikit-learn's default solver has after 200 iterations.

python -m benchmarks.nmf_speed ../shared/data/benchmarks
"""

import warnings
from itertools import islice
from pathlib import Path
from statistics import median
from time import process_time

import click
import numpy as np
from sklearn.decomposition import non_negative_factorization
from sklearn.exceptions import ConvergenceWarning
from threadpoolctl import threadpool_limits

from ballotocr.methods.hals import Hals
from ballotocr.methods.nmf import random_start
from benchmarks.claims.data import Data

RANK, ITERATIONS, STARTS = 40, 200, 3
TARGET = 8


def error(X: np.ndarray, W: np.ndarray, H: np.ndarray) -> float:
    return float(np.sum((X - W.astype(np.float64) @ H) ** 2) / 2)


def race(X: np.ndarray, seed: int) -> tuple[float, float]:
    """Their seconds and ours, from the same start. Ours is infinite if we never get there."""
    W, H = random_start(X, RANK, np.random.default_rng(seed))
    began = process_time()
    Ht, Wt, _ = non_negative_factorization(X.T, H.T.copy(), W.T.copy(), RANK, init="custom", max_iter=ITERATIONS)
    theirs, goal, ours = process_time() - began, error(X, Wt.T, Ht.T), 0.0
    began = process_time()
    for estimate in islice(Hals(rank=RANK, seed=seed).steps(X, W, H), 5 * ITERATIONS):
        if estimate <= goal:
            # The solver's own figure says when to look. The factors decide, and the clock stops while they do.
            ours += process_time() - began
            if error(X, W, H) <= goal:
                return theirs, ours
            began = process_time()
    return theirs, np.inf


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    warnings.simplefilter("ignore", ConvergenceWarning)
    data, medians = Data(folder), []
    click.echo("| Data | Precision | scikit-learn | `hals` | Times sooner | In each start |\n" + "| --- " * 6 + "|")
    for name, samples in (
        ("ORL, 400 × 10,304", data.faces("orl").samples),
        ("MNIST, 10,000 × 784", data.digits(10_000).samples),
    ):
        for precision in ("float64", "float32"):
            with threadpool_limits(1):
                theirs, ours = np.transpose([race(samples.astype(precision).T, seed) for seed in range(STARTS)])
            medians.append(median(theirs / ours))
            each = ", ".join(f"{times:.1f}" for times in theirs / ours)
            click.echo(
                f"| {name} | {precision} | {median(theirs):.1f} s | {median(ours):.2f} s | {medians[-1]:.1f} | {each} |"
            )
    if min(medians) < TARGET:
        raise click.ClickException(f"below the target of {TARGET} times")


if __name__ == "__main__":
    main()
