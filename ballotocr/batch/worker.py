"""A worker process as the scan sees it. It may crash, hang or be killed at any moment; only one image is blamed."""

import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Literal

from ballotocr.batch.messages import Fault, Setup
from ballotocr.errors import BallotError
from ballotocr.intake import refusals
from ballotocr.template.learnt import Templates

Task = Literal["take_in", "identify", "read", "extract", "learn", "use"]

TRIES = 3  # on its own, before an image is blamed: a worker may be killed while it reads a good one
STARTS = 5
START_SECONDS = 120
KILLED = -9  # by a person, or by the kernel when memory runs out
ENVIRONMENT = {
    # The cores are taken by workers; threads on top of them only contend.
    **dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"),
    "OPENCV_LOG_LEVEL": "WARNING",  # its warnings are how a damaged TIFF is noticed
    # glibc would hand each page's arrays back to the kernel, and fault them in again for the next page.
    "MALLOC_MMAP_THRESHOLD_": str(16 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(48 << 20),
    # It also faults in a chunk's memory sooner when the heap grows in large steps, on large pages.
    "MALLOC_TOP_PAD_": str(8 << 20),
    "GLIBC_TUNABLES": "glibc.malloc.hugetlb=1",
}


class _LostError(Exception):
    def __init__(self, status: int, timed_out: bool) -> None:
        self.status, self.timed_out = status, timed_out


class Worker:
    """For one thread at a time, except `stop`."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._stopped = self._ready = False
        self._launch()

    def start(self) -> None:
        """Waits until the worker can read. Raises what it found wrong with the layouts or the model."""
        for starts_left in reversed(range(STARTS)):
            if self._ready:
                return
            try:
                self._exchange(self._setup, START_SECONDS)
                self._ready = True
            except _LostError as lost:
                if lost.timed_out or not starts_left:
                    raise BallotError(f"a worker cannot start (status {lost.status}); is memory short?") from None

    def use(self, templates: Templates) -> None:
        """From the next request on."""
        if templates.keys() != self._setup.templates.keys():
            self._setup = self._setup._replace(templates=templates)
            if self._ready:
                with suppress(_LostError):  # its successor starts with them
                    self._exchange(("use", [templates], START_SECONDS), START_SECONDS)

    def run(self, task: Task, items: Sequence[Any], extra_seconds: float = 0) -> list[Any]:
        """An answer or a `Fault` for each item."""
        seconds = self._setup.timeout + extra_seconds
        try:
            return self._ask(task, items, seconds)
        except _LostError:
            return [self._alone(task, item, seconds) for item in items]

    def stop(self) -> None:
        self._stopped = True
        self._process.kill()
        self._process.wait()

    def close(self) -> None:
        self.stop()
        self._close_pipes()

    def _alone(self, task: Task, item: Any, seconds: float) -> Any:
        for _ in range(TRIES):
            try:
                return self._ask(task, [item], seconds)[0]
            except _LostError as lost:
                if lost.timed_out:
                    return Fault(refusals.TIMED_OUT.format(seconds=f"{self._setup.timeout:g}"))
                status = lost.status
        return Fault(refusals.OUT_OF_MEMORY, passing=True) if status == KILLED else Fault(refusals.CRASHED)

    def _ask(self, task: Task, items: Sequence[Any], seconds: float) -> list[Any]:
        self.start()
        return self._exchange((task, items, seconds), seconds)

    def _exchange(self, request: object, seconds: float) -> Any:
        process, timed_out = self._process, threading.Event()
        assert process.stdin and process.stdout

        def give_up() -> None:
            timed_out.set()
            process.kill()

        watchdog = threading.Timer(seconds, give_up)
        watchdog.start()
        try:
            pickle.dump(request, process.stdin)
            process.stdin.flush()
            answer = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            status = process.wait()
            if self._stopped:
                raise BallotError("the scan was stopped") from None
            self._close_pipes()
            self._launch()
            raise _LostError(status, timed_out.is_set()) from None
        finally:
            watchdog.cancel()
        if isinstance(answer, Exception):
            raise answer
        return answer

    def _launch(self) -> None:
        # A new interpreter and not a fork: it inherits neither the count's lock nor its database.
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", "ballotocr.batch.child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | ENVIRONMENT | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
        self._ready = False

    def _close_pipes(self) -> None:
        with suppress(OSError):
            self._process.__exit__(None, None, None)
