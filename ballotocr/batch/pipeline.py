"""Files to readings, on many workers at once but always in order, so that any number of them gives the same count."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from itertools import islice
from pathlib import Path
from typing import NamedTuple, TypeVar

from ballotocr.batch.messages import Arrival, Contents, Fault, Page, Read
from ballotocr.batch.pool import Pool
from ballotocr.intake.folders import InputFile

Item = TypeVar("Item")
Answer = TypeVar("Answer")

# A request costs about as much as a twentieth of a sheet, and a worker cannot share out one that it has begun.
PAGES_PER_REQUEST = 8
FILES_PER_REQUEST = 32
BYTES_PER_REQUEST = 16_000_000
REQUESTS_AHEAD = 4  # for each worker: enough to keep it busy while the count is written


class Slot(NamedTuple):
    """One page of one file."""

    file: InputFile
    contents: Contents
    number: int
    wanted: bool  # False where the count has read it already

    @property
    def sheet(self) -> str:
        return self.contents.sheets[self.number - 1]

    @property
    def is_last(self) -> bool:
        return self.number == len(self.contents.sheets)


class Pipeline:
    def __init__(self, pool: Pool, scratch: Path, keep_in: Path | None, knows: Callable[[str], bool]) -> None:
        self._pool, self._scratch, self._keep_in, self._knows = pool, scratch, keep_in, knows
        self.expected_pages = 0  # a file counts as one until it is opened

    def run(self, files: Sequence[InputFile]) -> Iterator[tuple[Slot, Read | Fault | None]]:
        """Every page of every file, with None for those that the count has read already."""
        self.expected_pages = len(files)
        for slots, answers in self._in_order(self._page_groups(self._slots(files)), self._read):
            remaining = iter(answers)
            for slot in slots:
                yield slot, next(remaining) if slot.wanted else slot.contents.fault

    def _slots(self, files: Sequence[InputFile]) -> Iterator[Slot]:
        for group, answers in self._in_order(self._file_groups(files), self._take_in):
            for (_, file), answer in zip(group, answers, strict=True):
                contents = Contents("", "", [""], answer) if isinstance(answer, Fault) else answer
                self.expected_pages += len(contents.sheets) - 1
                for number, sheet in enumerate(contents.sheets, 1):
                    yield Slot(file, contents, number, not contents.fault and not (sheet and self._knows(sheet)))

    def _take_in(self, group: list[tuple[int, InputFile]]) -> Future[list[Contents | Fault]]:
        arrivals = [Arrival(file.path, f"{self._scratch}/{index}", self._keep_in) for index, file in group]
        return self._pool.take_in(arrivals, sum(file.stamp[0] for _, file in group))

    def _read(self, slots: list[Slot]) -> Future[list[Read | Fault]]:
        return self._pool.read([Page(slot.contents.copy, slot.number, slot.sheet) for slot in slots if slot.wanted])

    def _file_groups(self, files: Sequence[InputFile]) -> Iterator[list[tuple[int, InputFile]]]:
        most = min(FILES_PER_REQUEST, -(-len(files) // self._pool.size))
        group, size = [], 0
        for index, file in enumerate(files):
            group.append((index, file))
            size += file.stamp[0]
            if len(group) >= most or size >= BYTES_PER_REQUEST or index == len(files) - 1:
                yield group
                group, size = [], 0

    def _page_groups(self, slots: Iterator[Slot]) -> Iterator[list[Slot]]:
        """Smaller towards the end, so that the workers finish together."""
        done = 0
        for first in slots:
            share = (self.expected_pages - done) // (2 * self._pool.size)
            group = [first, *islice(slots, min(max(share, 1), PAGES_PER_REQUEST) - 1)]
            done += len(group)
            yield group

    def _in_order(
        self, items: Iterable[Item], submit: Callable[[Item], Future[Answer]]
    ) -> Iterator[tuple[Item, Answer]]:
        waiting: deque[tuple[Item, Future[Answer]]] = deque()
        for item in items:
            waiting.append((item, submit(item)))
            while waiting and (len(waiting) > REQUESTS_AHEAD * self._pool.size or waiting[0][1].done()):
                oldest, future = waiting.popleft()
                yield oldest, future.result()
        for oldest, future in waiting:
            yield oldest, future.result()
