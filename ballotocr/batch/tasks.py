"""What a worker does with files and pages."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import cv2
import msgspec

from ballotocr.batch.messages import Arrival, Contents, Fault, Lesson, Page, Read, Setup
from ballotocr.count.originals import file_digest, path_of
from ballotocr.intake import refusals
from ballotocr.intake.decode import open_document
from ballotocr.intake.document import Document, sheet_id
from ballotocr.intake.page import BrokenImageError, PageImage
from ballotocr.intake.snapshot import UnreadableError, VanishedError, take_snapshot
from ballotocr.learning.learn import SheetImage, learn
from ballotocr.marks.model import Model
from ballotocr.reader import Reader
from ballotocr.reading import Outcome, PageReading, side_of
from ballotocr.template.learnt import LearntTemplate, Templates


class Tasks:
    def __init__(self, setup: Setup) -> None:
        cv2.setNumThreads(1)
        self._forms, self._model = setup.forms, Model.from_bytes(setup.model, f"The model {setup.model_name}")
        self.use(setup.templates)
        self._last: tuple[str | bytes, Document] | None = None

    def run(self, task: str, items: Sequence[Any]) -> list[Any]:
        return self.read(items) if task == "read" else list(map(getattr(self, task), items))

    def use(self, templates: Templates) -> None:
        self._reader = Reader(self._forms, self._model, templates)
        self._settled = {"", *(name for name, template in templates.items() if template.settled)}

    def learn(self, lesson: Lesson) -> list[LearntTemplate] | Fault:
        (form,) = (form for form in self._forms if form.layout.id == lesson.layout)
        try:
            sheets = [
                SheetImage(page.sheet, self._image(page), ruling, to_sheet) for page, ruling, to_sheet in lesson.samples
            ]
            return learn(form, lesson.page, sheets, self._model, lesson.others)
        except Exception as error:
            return _fault(error)

    def take_in(self, arrival: Arrival) -> Contents | Fault:
        """Copies a file and counts its pages. A failure to write the copy is raised: the scan cannot go on."""
        copy = Path(arrival.scratch)
        try:
            digest, data = take_snapshot(Path(arrival.path), copy)
        except VanishedError:
            return Contents("", "", 0)
        except (BrokenImageError, UnreadableError) as error:
            return Fault(str(error), passing=isinstance(error, UnreadableError))
        if arrival.keep_in:
            copy = _kept(copy, path_of(arrival.keep_in, digest))
        try:
            with closing(open_document(data or copy)) as document, refusals.decoding():
                return Contents(str(copy), digest, *_survey(document))
        except Exception as error:
            return Contents(str(copy), digest, 1, _fault(error))

    def identify(self, page: Page) -> str | Fault:
        try:
            with refusals.decoding():
                return self._document(page.source).sheet(page.number)
        except Exception as error:
            return _fault(error)

    def read(self, pages: Sequence[Page]) -> list[Read | Fault]:
        """Together, which is quicker; if that fails, each on its own."""
        sheets: list[str] = []

        def image_of(page: Page) -> PageImage:
            image = self._image(page)
            sheets.append(page.sheet or sheet_id([image.grey(max(image.size)).tobytes()]))
            return image

        try:
            outcomes = list(self._reader.read_all(map(image_of, pages)))
            return list(map(Read, sheets, map(msgspec.msgpack.encode, outcomes), map(self._is_unsettled, outcomes)))
        except Exception as error:
            if len(pages) == 1:
                return [_fault(error)]
        return [self.read([page])[0] for page in pages]

    def extract(self, page: Page) -> Page | Fault | None:
        """The page as a file of its own, to send to another machine; None where it must be read here."""
        try:
            with refusals.decoding():
                data = self._document(page.source).extract(page.number)
        except Exception as error:
            return _fault(error)
        return Page(data, 1, page.sheet) if data else None

    def _is_unsettled(self, outcome: Outcome) -> bool:
        return outcome.template not in self._settled if isinstance(outcome, PageReading) else bool(side_of(outcome))

    def _image(self, page: Page) -> PageImage:
        with refusals.decoding():
            return self._document(page.source).page(page.number)

    def _document(self, source: str | bytes) -> Document:
        """Stays open, since the next page is likely to come from the same file."""
        if self._last and self._last[0] != source:
            self._last[1].close()
            self._last = None
        self._last = self._last or (source, open_document(Path(source) if isinstance(source, str) else source))
        return self._last[1]


def _survey(document: Document) -> tuple[int, str | None]:
    """The pages of a longer file are identified by all workers together, and a crash then costs only one."""
    return (len(document), None) if len(document) > 1 else (1, document.sheet(1))


def _kept(copy: Path, destination: Path) -> Path:
    """A sound copy that is there already stays: it has reached the disk, and the new one has not."""
    if file_digest(destination) == destination.name:
        copy.unlink()
        return destination
    try:
        return copy.replace(destination)
    except FileNotFoundError:
        destination.parent.mkdir(parents=True, exist_ok=True)
        return copy.replace(destination)


def _fault(error: Exception) -> Fault:
    """Whatever goes wrong with one image, the others must still be read."""
    cause = error.__cause__ or error
    if isinstance(cause, MemoryError) or (isinstance(cause, cv2.error) and cause.code == cv2.Error.StsNoMem):
        return Fault(refusals.OUT_OF_MEMORY, passing=True)
    if isinstance(error, BrokenImageError):
        return Fault(str(error))
    return Fault(refusals.FAILED.format(cause=f"{type(error).__name__}: {' '.join(str(error).split())}"))
