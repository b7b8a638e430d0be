"""Readings into the count, many to a transaction."""

import os
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import compress, groupby
from pathlib import Path

from ballotocr.batch.messages import Fault, Read
from ballotocr.batch.pipeline import Slot
from ballotocr.batch.unfinished import UnfinishedFiles
from ballotocr.count.durable import sync_files
from ballotocr.count.events import ModelUsed
from ballotocr.count.rereading import record_rereading
from ballotocr.count.rescans.finder import find_rescans
from ballotocr.count.samples import awaits_template
from ballotocr.count.scans import Added, ScannedFile, ScannedImage, record_scan, report_on_sheet
from ballotocr.count.settle import decode_outcome
from ballotocr.count.store import Count, digest_of
from ballotocr.export.files import write_files
from ballotocr.reading import Outcome, SetAside

COMMIT_SECONDS = 1.0  # about the most work that a kill undoes
COMMIT_PAGES = 500  # the most that a reviewer's decision waits behind
CSV_SECONDS = 5.0


class Recorder:
    """Pages are stored only once their kept files are on the disk. Reading goes on during that wait."""

    def __init__(self, count: Count, model: ModelUsed, scratch: Path, report: Callable[[list[Added]], None]) -> None:
        self._count, self._model, self._scratch, self._report = count, model, str(scratch), report
        self._unfinished = UnfinishedFiles(count)
        self._waiting: list[Slot] = []
        self._disk = ThreadPoolExecutor(1)
        self._syncing: tuple[Future[None], list[Slot]] | None = None
        self._untold: dict[str, None] = {}  # sheets, in order
        self._to_retry: set[str] = set()
        self._synced = self._written = time.monotonic()

    def add(self, slot: Slot) -> None:
        self._waiting.append(slot)
        if isinstance(slot.found, Fault) and slot.found.passing:
            self._to_retry.add(slot.file.path)
        is_full = len(self._waiting) >= COMMIT_PAGES
        if self._syncing and (is_full or self._syncing[0].done()):
            self._commit()
        if not self._syncing and (is_full or time.monotonic() - self._synced >= COMMIT_SECONDS):
            self._sync()

    def replace(self, outcomes: dict[str, Outcome]) -> None:
        """For sheets that were read again."""
        news = record_rereading(self._count, outcomes, self._model, find_rescans)
        self._untold |= dict.fromkeys(news)

    def release(self, last: bool) -> None:
        """Reports the sheets whose fate a template could have changed, once none can or the `last` sheet is in."""
        if last or not awaits_template(self._count):
            self._report([report_on_sheet(self._count, sheet) for sheet in self._untold])
            self._untold = {}

    def flush(self) -> None:
        self._commit()
        self._sync()
        self._commit()

    def close(self) -> None:
        self._disk.shutdown()

    def _sync(self) -> None:
        copies = {slot.contents.copy for slot in self._waiting}
        kept = [Path(copy) for copy in copies if copy and not copy.startswith(self._scratch)]
        self._syncing = self._disk.submit(sync_files, self._count.folder, kept), self._waiting
        self._waiting, self._synced = [], time.monotonic()

    def _commit(self) -> None:
        if not self._syncing:
            return
        (sync, waiting), self._syncing = self._syncing, None
        sync.result()
        files = [self._file(list(pages)) for _, pages in groupby(waiting, lambda slot: slot.file.path)]
        added = record_scan(self._count, files, self._model, find_rescans)
        early = awaits_template(self._count)
        unsettled = {slot.found.sheet for slot in waiting if isinstance(slot.found, Read) and slot.is_unsettled}
        decoded = {slot.found.sheet for slot in waiting if isinstance(slot.found, Read) and early}
        open_ended = {"read": unsettled, "set-aside": decoded}
        told = [image.sheet not in open_ended.get(image.status, ()) for image in added]
        self._untold |= {image.sheet: None for image, now in zip(added, told, strict=True) if not now}
        self._report(list(compress(added, told)))
        for slot in waiting:
            if slot.is_last and slot.contents.copy.startswith(self._scratch):
                Path(slot.contents.copy).unlink(missing_ok=True)
        if time.monotonic() - self._written >= CSV_SECONDS:
            write_files(self._count)
            self._written = time.monotonic()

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
