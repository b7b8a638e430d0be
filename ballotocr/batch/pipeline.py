"""Files to readings, on many workers at once but always in order, so that any number of them gives the same count."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from ballotocr.batch.messages import Arrival, Contents, Fault, Page, Read
from ballotocr.batch.pool import Pool
from ballotocr.count import originals
from ballotocr.count.store import Count
from ballotocr.intake.folders import InputFile

Item = TypeVar("Item")
Answer = TypeVar("Answer")

# A request costs about as much as a twentieth of a sheet, and a worker cannot share out one that it has begun.
PAGES_PER_REQUEST, CAUTIOUS_PAGES = 16, 6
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
    def is_unsettled(self) -> bool:
        return isinstance(self.found, Read) and self.found.unsettled

    @property
    def page(self) -> Page:
        return Page(self.contents.copy, self.number, self.found if isinstance(self.found, str) else "")


Request = tuple[list[tuple[Slot, bool]], Future[list[Any]]]
"""Slots, each with whether a worker was asked about it, and the answers for those."""


class Pipeline:
    def __init__(self, pool: Pool, scratch: Path, keep_in: Path | None, knows: Callable[[str], bool]) -> None:
        self._pool, self._scratch, self._keep_in, self._knows = pool, scratch, keep_in, knows
        self.expected_pages = 0  # a file counts as one until it is opened

    def run(self, files: Sequence[InputFile]) -> Iterator[Slot]:
        """Every page of every file. One that the count has read already comes with just its id."""
        self.expected_pages = len(files)
        return self._read(self._identified(self._slots(files)))

    def read_again(self, pages: Sequence[Page]) -> Iterator[dict[str, Read | Fault]]:
        """By sheet, a few at a time."""
        size = min(max(-(-len(pages) // self._pool.size), 1), PAGES_PER_REQUEST)
        groups = (pages[start : start + size] for start in range(0, len(pages), size))
        for group, answers in self._in_order((group, self._pool.read(group)) for group in groups):
            yield {page.sheet: answer for page, answer in zip(group, answers, strict=True)}

    def _slots(self, files: Sequence[InputFile]) -> Iterator[Slot]:
        for group, answers in self._in_order((group, self._take_in(group)) for group in self._file_groups(files)):
            for (_, file), answer in zip(group, answers, strict=True):
                contents = Contents("", "", 1, answer) if isinstance(answer, Fault) else answer
                self.expected_pages += contents.pages - 1
                for number in range(1, contents.pages + 1):
                    yield Slot(file, contents, number, contents.identity)

    def _identified(self, slots: Iterator[Slot]) -> Iterator[Slot]:
        groups = self._page_groups(slots, lambda: IDS_PER_REQUEST)
        requests = (_request(group, self._pool.identify, lambda slot: slot.found is None) for group in groups)
        for group, answers in self._in_order(requests):
            yield from _answered(group, answers)

    def _read(self, slots: Iterator[Slot]) -> Iterator[Slot]:
        """Each is read against the templates that the count has when its turn comes, however far the workers run ahead.

        Work done ahead is lost when those change, so little is done ahead while a template may be due.
        """
        cautious = any(not page.blank for form in self._pool.forms for page in form.layout.pages)
        groups = self._page_groups(slots, lambda: CAUTIOUS_PAGES if cautious else PAGES_PER_REQUEST)
        waiting: deque[Request] = deque()

        def request(group: list[Slot]) -> Request:
            return _request(
                group, self._pool.read, lambda slot: isinstance(slot.found, str) and not self._knows(slot.found)
            )

        while True:
            room = self._pool.size if cautious else REQUESTS_AHEAD * self._pool.size + 1
            while len(waiting) < room and not (waiting and waiting[0][1].done()) and (group := next(groups, None)):
                waiting.append(request(group))
            if not waiting:
                return
            asked, future = waiting.popleft()
            templates, cautious = self._pool.templates, False
            for done, slot in enumerate(_answered(asked, future.result()), 1):
                cautious |= slot.is_unsettled
                yield slot
                if self._pool.templates is not templates:
                    for _, stale in waiting:
                        stale.cancel()
                    rests = asked[done:], *(later for later, _ in waiting)
                    waiting = deque(request([slot for slot, _ in rest]) for rest in rests)
                    break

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

    def _page_groups(self, slots: Iterator[Slot], most: Callable[[], int]) -> Iterator[list[Slot]]:
        """Smaller towards the end, so that the workers finish together."""
        done = 0
        for first in slots:
            share = (self.expected_pages - done) // (2 * self._pool.size - 1)
            group = [first, *islice(slots, min(max(share, 1), most()) - 1)]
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


def kept_page(count: Count, sheet: str) -> Page | None:
    place = originals.load(count, sheet)
    return place and Page(str(place[0]), place[1], sheet)


def _request(group: list[Slot], task: Callable[[list[Page]], Future[Any]], needs: Callable[[Slot], bool]) -> Request:
    asked = [(slot, needs(slot)) for slot in group]
    return asked, task([slot.page for slot, needed in asked if needed])


def _answered(group: list[tuple[Slot, bool]], answers: list[Any]) -> Iterator[Slot]:
    remaining = iter(answers)
    return (slot._replace(found=next(remaining)) if asked else slot for slot, asked in group)
