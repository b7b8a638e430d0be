"""Workers on this machine, each driven by a thread."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from queue import SimpleQueue
from typing import Any

from ballotocr.batch.messages import Arrival, Contents, Fault, Lesson, Page, Read, Setup
from ballotocr.batch.worker import Task, Worker
from ballotocr.template.learnt import LearntTemplate, Templates

LEARNING_SECONDS = 600  # for a whole sample of the largest pages, on a slow machine
SLOWEST_COPY = 5e6  # bytes a second, as from a network drive; a large file gets that much longer


class Pool:
    def __init__(self, setup: Setup, size: int) -> None:
        self.size = size  # how many requests it works on at once
        self.forms, self.templates = setup.forms, setup.templates
        self._workers = [Worker(setup) for _ in range(size)]
        self._threads = ThreadPoolExecutor(size)
        self._idle: SimpleQueue[Worker] = SimpleQueue()
        for worker in self._workers:
            self._idle.put(worker)

    def start(self) -> None:
        self._workers[0].start()

    def use(self, templates: Templates) -> None:
        """For the requests that are made from now on."""
        self.templates = templates

    def learn(self, lesson: Lesson) -> list[LearntTemplate] | Fault:
        return self._submit("learn", [lesson], LEARNING_SECONDS).result()[0]

    def take_in(self, arrivals: Sequence[Arrival], total_bytes: int) -> Future[list[Contents | Fault]]:
        return self._submit("take_in", arrivals, total_bytes / SLOWEST_COPY)

    def identify(self, pages: Sequence[Page]) -> Future[list[str | Fault]]:
        return self._submit("identify", pages)

    def read(self, pages: Sequence[Page]) -> Future[list[Read | Fault]]:
        return self._submit("read", pages)

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        for worker in self._workers:
            worker.stop()
        self._threads.shutdown()
        for worker in self._workers:
            worker.close()

    def _submit(self, task: Task, items: Sequence[Any], extra_seconds: float = 0) -> Future[list[Any]]:
        if items:
            return self._threads.submit(self._run, task, items, extra_seconds, self.templates)
        nothing: Future[list[Any]] = Future()
        nothing.set_result([])
        return nothing

    def _run(self, task: Task, items: Sequence[Any], extra_seconds: float, templates: Templates) -> list[Any]:
        worker = self._idle.get()
        try:
            worker.use(templates)
            return worker.run(task, items, extra_seconds)
        finally:
            self._idle.put(worker)
