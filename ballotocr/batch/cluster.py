"""Reading on a Dask cluster. Files are taken in here; each page travels as its coded bytes, so no disk is shared."""

import logging
import threading
import uuid
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from importlib.metadata import version

from ballotocr.batch.messages import Fault, Page, Read, Setup
from ballotocr.batch.pool import Pool
from ballotocr.batch.worker import Worker
from ballotocr.errors import BallotError, UsageError
from ballotocr.template.learnt import Templates

try:
    import distributed
except ImportError:
    raise UsageError("--scheduler needs Dask; install it with: pip install 'dask[distributed]'") from None

CONNECT_SECONDS = 10
REQUESTS_PER_THREAD = 2  # one travels while the other is read


class Cluster(Pool):
    def __init__(self, setup: Setup, size: int, address: str) -> None:
        self._address, self._patience = address, setup.timeout
        logging.getLogger("distributed.client").disabled = True  # it logs a traceback for failures that we report
        try:
            self._client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise BallotError(f"cannot reach the Dask scheduler {address}: {error}") from None
        self._scan = uuid.uuid4().hex
        self._local = setup
        super().__init__(setup, size)
        self.use(setup.templates)
        self.size = max(size, sum(self._client.nthreads().values()))
        self._couriers = ThreadPoolExecutor(REQUESTS_PER_THREAD * self.size)

    def use(self, templates: Templates) -> None:
        super().use(templates)
        # A task and not scattered data, so that the scheduler can make it again when the worker that held it dies.
        setup = [self._local._replace(templates=templates)]
        self._setup = self._client.submit(_checked, setup, version("ballotocr"), pure=False)

    def read(self, pages: Sequence[Page]) -> Future[list[Read | Fault]]:
        return self._couriers.submit(self._read, pages)

    def close(self) -> None:
        self._couriers.shutdown(wait=False, cancel_futures=True)
        with suppress(Exception):  # the cluster may be gone
            if self._client.status == "running":
                self._client.run(_dismiss, self._scan, on_error="ignore")
        self._client.close()
        super().close()

    def _read(self, pages: Sequence[Page]) -> list[Read | Fault]:
        extracts = self._submit("extract", pages).result()
        there = iter(self._read_remotely([page for page in extracts if isinstance(page, Page)]))
        here = iter(super().read([page for page, data in zip(pages, extracts, strict=True) if not data]).result())
        return [next(there) if isinstance(extract, Page) else extract or next(here) for extract in extracts]

    def _read_remotely(self, pages: list[Page]) -> list[Read | Fault]:
        if not pages:
            return []
        try:
            future = self._client.submit(_read_on_cluster, self._scan, self._setup, pages, pure=False)
            while True:
                with suppress(TimeoutError):
                    return future.result(self._patience)
                if not self._client.nthreads():
                    raise BallotError("it has no workers")
        except Exception as error:
            cause = str(error).partition("\n")[0].rstrip(".")
            raise BallotError(f"the Dask cluster {self._address} failed ({cause}). Nothing is lost") from None


# The rest runs on the cluster. A thread there reads in a process of its own, so that a crash or a hang is handled as
# it is on one machine, and a bad image cannot take Dask's workers down one after another.

_idle: dict[str, list[Worker]] = {}  # by scan
_lock = threading.Lock()


def _checked(setup: list[Setup], release: str) -> Setup:
    if release != version("ballotocr"):
        raise BallotError(f"a worker has ballotocr {version('ballotocr')}, and this machine has {release}")
    return setup[0]


def _read_on_cluster(scan: str, setup: Setup, pages: list[Page]) -> list[Read | Fault]:
    with _lock:
        idle = _idle.setdefault(scan, [])
        worker = idle.pop() if idle else Worker(setup)
    try:
        worker.use(setup.templates)
        return worker.run("read", pages)
    finally:
        idle.append(worker)


def _dismiss(scan: str) -> None:
    for worker in _idle.pop(scan, []):
        worker.close()
