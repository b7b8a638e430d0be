"""The iteration loop and stopping rule of every iterative method."""

from collections.abc import Callable, Iterator
from itertools import islice

import numpy as np

from ballotocr.methods.arrays import Array

Progress = Callable[[int, int], None]
"""Called with the steps done and the most that there can be."""

Steps = Iterator[float]
"""A method at work: each `next` does one iteration, in place, and gives the objective after it."""


def quietly(done: int, total: int) -> None:
    """Shows no progress."""


def until_settled(steps: Steps, max_iter: int, tol: float, patience: int) -> Steps:
    """At most `max_iter` steps, ending once `patience` in a row each change the objective by under `tol` of it."""
    last, calm = np.inf, 0
    for objective in islice(steps, max_iter):
        yield objective
        last, calm = objective, calm + 1 if abs(last - objective) < tol * abs(objective) else 0
        if calm == patience:
            return


def converge(steps: Steps, max_iter: int, tol: float, progress: Progress = quietly, patience: int = 5) -> Array:
    """Runs a method until it ends or settles, and returns the history of its objective."""
    history = []
    for objective in until_settled(steps, max_iter, tol, patience):
        history.append(objective)
        progress(len(history), max_iter)
    return np.array(history)
