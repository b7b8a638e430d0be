"""A process for each core. Drawing a mark is many tiny steps, so threads would only wait for the interpreter."""

import multiprocessing
import os
import signal
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor
from contextlib import contextmanager
from threading import Thread

import cv2

from ballotocr.cores import usable_cores
from ballotocr.errors import BallotError


@contextmanager
def workers() -> Iterator[Executor]:
    # Spawned, because OpenCV's threads do not survive a fork.
    pool = ProcessPoolExecutor(usable_cores(), multiprocessing.get_context("spawn"), _start)
    try:
        yield pool
    except BrokenExecutor:
        raise BallotError("A process that drew marks was killed. If memory ran out, give a smaller --size.") from None
    finally:
        pool.shutdown(cancel_futures=True)


def _start() -> None:
    cv2.setNumThreads(1)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent reports Ctrl+C, and then stops the pool
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """The workers of a killed parent would otherwise wait for ever."""
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
