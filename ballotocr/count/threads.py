"""Work on many files at once. Hashing, copying and waiting for the disk all release Python's lock."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import TypeVar

from ballotocr.cores import usable_cores

Item = TypeVar("Item")
Answer = TypeVar("Answer")

MOST_THREADS = 8  # enough to hash faster than a disk reads
ITEMS_PER_TASK = 32  # a task costs about as much as a small file
TASKS_PER_ROUND = 64  # bounds memory; threads stand idle only at the end of a round


def map_in_threads(work: Callable[[Item], Answer], items: Iterable[Item]) -> Iterator[Answer]:
    """The answers in order. `items` is read on the calling thread, so it may be a cursor."""
    remaining = iter(items)
    tasks = iter(lambda: list(islice(remaining, ITEMS_PER_TASK)), [])
    with ThreadPoolExecutor(min(usable_cores(), MOST_THREADS)) as pool:
        while some := list(islice(tasks, TASKS_PER_ROUND)):
            for answers in pool.map(lambda task: list(map(work, task)), some):
                yield from answers
