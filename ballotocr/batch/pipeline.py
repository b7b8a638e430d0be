"""Files to readings, on many workers at once but always in order, so that any number of them gives the same count."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ballotocr.batch.messages import Arrival, Contents, Fault, Page, Read
from ballotocr.batch.pool import Pool
from ballotocr.intake.folders import InputFile

Item = TypeVar("Item")
Answer = TypeVar("Answer")

# A request costs about as much as a twentieth of a sheet, and a worker cannot share out one that it has begun.
PAGES_PER_REQUEST = 16
FILES_PER_REQUEST = IDS_PER_REQUEST = 32
BYTES_PER_REQUEST = 16_000_000
REQUESTS_AHEAD = 4  # for each worker: enough to keep it busy while the count is written


class Slot(NamedTuple):
    """One page of one file, on its way."""

    file: InputFile
    contents: Contents
    number: int
    found: str | Fault | Read | None  # nothing yet; its id; why it cannot be read; or its reading

    @property
    def is_last(self) -> bool:
        return self.number == self.contents.pages

    @property
    def page(self) -> Page:
        return Page(self.contents.copy, self.number, self.found if isinstance(self.found, str) else "")


class Pipeline:
    def __init__(self, pool: Pool, scratch: Path, keep_in: Path | None, knows: Callable[[str], bool]) -> None:
        self._pool, self._scratch, self._keep_in, self._knows = pool, scratch, keep_in, knows
        self.expected_pages = 0  # a file counts as one until it is opened

    def run(self, files: Sequence[InputFile]) -> Iterator[Slot]:
        """Every page of every file. One that the count has read already comes with just its id."""
        self.expected_pages = len(files)
        slots = self._stage(self._slots(files), self._pool.identify, lambda slot: slot.found is None, IDS_PER_REQUEST)
        return self._stage(slots, self._pool.read, self._is_unread, PAGES_PER_REQUEST)

    def read_again(self, pages: Sequence[Page]) -> Iterator[dict[str, Read | Fault]]:
        """By sheet, a few at a time."""
        groups = (pages[start : start + PAGES_PER_REQUEST] for start in range(0, len(pages), PAGES_PER_REQUEST))
        for group, answers in self._in_order((group, self._pool.read(group)) for group in groups):
            yield {page.sheet: answer for page, answer in zip(group, answers, strict=True)}

    def _is_unread(self, slot: Slot) -> bool:
        return isinstance(slot.found, str) and not self._knows(slot.found)

    def _slots(self, files: Sequence[InputFile]) -> Iterator[Slot]:
        for group, answers in self._in_order((group, self._take_in(group)) for group in self._file_groups(files)):
            for (_, file), answer in zip(group, answers, strict=True):
                contents = Contents("", "", 1, answer) if isinstance(answer, Fault) else answer
                self.expected_pages += contents.pages - 1
                for number in range(1, contents.pages + 1):
                    yield Slot(file, contents, number, contents.identity)

    def _stage(
        self, slots: Iterator[Slot], task: Callable[[list[Page]], Future[Any]], needs: Callable[[Slot], bool], most: int
    ) -> Iterator[Slot]:
        """Passes on every slot, with the task's answer in those that need it."""
        groups = ([(slot, needs(slot)) for slot in group] for group in self._page_groups(slots, most))
        requests = ((group, task([slot.page for slot, asked in group if asked])) for group in groups)
        for group, answers in self._in_order(requests):
            remaining = iter(answers)
            for slot, asked in group:
                yield slot._replace(found=next(remaining)) if asked else slot

    def _take_in(self, group: list[tuple[int, InputFile]]) -> Future[list[Contents | Fault]]:
        arrivals = [Arrival(file.path, f"{self._scratch}/{index}", self._keep_in) for index, file in group]
        return self._pool.take_in(arrivals, sum(file.stamp[0] for _, file in group))

    def _file_groups(self, files: Sequence[InputFile]) -> Iterator[list[tuple[int, InputFile]]]:
        most = min(FILES_PER_REQUEST, -(-len(files) // self._pool.size))
        group, size = [], 0
        for index, file in enumerate(files):
            group.append((index, file))
            size += file.stamp[0]
            if len(group) >= most or size >= BYTES_PER_REQUEST or index == len(files) - 1:
                yield group
                group, size = [], 0

    def _page_groups(self, slots: Iterator[Slot], most: int) -> Iterator[list[Slot]]:
        """Smaller towards the end, so that the workers finish together."""
        done = 0
        for first in slots:
            share = (self.expected_pages - done) // (2 * self._pool.size - 1)
            group = [first, *islice(slots, min(max(share, 1), most) - 1)]
            done += len(group)
            yield group

    def _in_order(self, requests: Iterable[tuple[Item, Future[Answer]]]) -> Iterator[tuple[Item, Answer]]:
        """Takes the next request only when there is room for it."""
        waiting: deque[tuple[Item, Future[Answer]]] = deque()
        for request in requests:
            waiting.append(request)
            while waiting and (len(waiting) > REQUESTS_AHEAD * self._pool.size or waiting[0][1].done()):
                oldest, future = waiting.popleft()
                yield oldest, future.result()
        for oldest, future in waiting:
            yield oldest, future.result()
