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


def converge(steps: Steps, max_iter: int, tol: float, progress: Progress = quietly, patience: int = 5) -> Array:
    """Takes steps until they end, `max_iter` is reached, or the objective settles. Returns its history.

    It has settled when each of the last `patience` steps changed it by less than `tol` of its value.
    """
    history: list[float] = []
    calm = 0
    for objective in islice(steps, max_iter):
        calm = calm + 1 if history and abs(history[-1] - objective) < tol * abs(objective) else 0
        history.append(objective)
        progress(len(history), max_iter)
        if calm == patience:
            break
    return np.array(history)
