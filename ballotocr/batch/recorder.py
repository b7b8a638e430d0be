"""Readings into the count, many to a transaction."""

import os
import time
from collections.abc import Callable
from itertools import groupby
from pathlib import Path

from ballotocr.batch.messages import Fault, Read
from ballotocr.batch.pipeline import Slot
from ballotocr.batch.unfinished import UnfinishedFiles
from ballotocr.count.events import ModelUsed
from ballotocr.count.scans import Added, ScannedFile, ScannedImage, record_scan
from ballotocr.count.settle import decode_outcome
from ballotocr.count.store import Count, digest_of
from ballotocr.count.twins import find_rescans
from ballotocr.export.files import write_files
from ballotocr.reading import SetAside

COMMIT_SECONDS = 1.0  # the most work that a kill undoes
COMMIT_PAGES = 500  # the most that a reviewer's decision waits behind
CSV_SECONDS = 5.0


class Recorder:
    def __init__(self, count: Count, model: ModelUsed, scratch: Path, report: Callable[[list[Added]], None]) -> None:
        self._count, self._model, self._scratch, self._report = count, model, str(scratch), report
        self._unfinished = UnfinishedFiles(count)
        self._waiting: list[Slot] = []
        self._to_retry: set[str] = set()
        self._committed = self._written = time.monotonic()

    def add(self, slot: Slot) -> None:
        self._waiting.append(slot)
        if isinstance(slot.found, Fault) and slot.found.passing:
            self._to_retry.add(slot.file.path)
        if len(self._waiting) >= COMMIT_PAGES or time.monotonic() - self._committed >= COMMIT_SECONDS:
            self.commit()

    def commit(self) -> None:
        waiting, self._waiting = self._waiting, []
        files = [self._file(list(pages)) for _, pages in groupby(waiting, lambda slot: slot.file.path)]
        self._report(record_scan(self._count, files, self._model, find_rescans))
        for slot in waiting:
            if slot.is_last and slot.contents.copy.startswith(self._scratch):
                Path(slot.contents.copy).unlink(missing_ok=True)
        self._committed = time.monotonic()
        if self._committed - self._written >= CSV_SECONDS:
            write_files(self._count)
            self._written = self._committed

    def _file(self, pages: list[Slot]) -> ScannedFile:
        last = pages[-1]
        path, name, batch, stamp, settled = last.file
        # A file that was refused unopened is told from its next state by its stamp.
        digest = last.contents.digest or digest_of(repr(stamp).encode())
        images = [_image(slot, digest) for slot in pages]
        complete = last.is_last and settled and path not in self._to_retry
        file = ScannedFile(path, name, batch, *stamp, digest, images, complete)
        return file._replace(clears=self._unfinished.cleared_by(file, last.contents.copy))


def _image(slot: Slot, digest: str) -> ScannedImage:
    answer = slot.found
    if isinstance(answer, Fault):
        # It has no content to be known by, and two empty files are not copies of one ballot.
        sheet = digest_of(os.fsencode(f"{slot.file.path} {slot.number} {digest}"))[:32]
        return ScannedImage(slot.number, sheet, SetAside(answer.reason), unfinished=True)
    if isinstance(answer, Read):
        return ScannedImage(slot.number, answer.sheet, decode_outcome(answer.outcome))
    return ScannedImage(slot.number, slot.page.sheet, None)
