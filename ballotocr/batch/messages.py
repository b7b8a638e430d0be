"""What passes between a scan and its workers: names and readings, never pixels."""

from pathlib import Path
from typing import NamedTuple

from ballotocr.layout.model import Form
from ballotocr.template.learnt import SAME_IMAGE, Ruling, Templates, ToImage


class Setup(NamedTuple):
    """All that a worker needs in order to read, on any machine."""

    forms: tuple[Form, ...]
    model: bytes
    model_name: str
    timeout: float  # seconds for one image
    templates: Templates


class Fault(NamedTuple):
    """Why a file or a page could not be decoded."""

    reason: str
    passing: bool = False  # the cause lies outside the file, so the next run should try again


class Arrival(NamedTuple):
    """A file to take in."""

    path: str
    scratch: str  # where to copy it
    keep_in: Path | None  # the count that keeps the copy


class Contents(NamedTuple):
    """A file that was taken in. One that has vanished has no pages."""

    copy: str
    digest: str
    pages: int
    identity: str | Fault | None = None  # the sheet id of a lone image, or why the file cannot be opened


class Page(NamedTuple):
    source: str | bytes  # a file's path or its bytes
    number: int
    sheet: str = ""  # empty where only reading the page can tell


class Read(NamedTuple):
    sheet: str
    outcome: bytes  # as MessagePack, which is ten times quicker to load than a pickle
    unsettled: bool  # it shows a page that has no settled template


class SamplePage(NamedTuple):
    page: Page
    ruling: Ruling | None
    to_sheet: ToImage = SAME_IMAGE  # from fractions of the page's image, if that only stands in for the sheet's own


class Lesson(NamedTuple):
    """Sheets of one printed side, to learn its templates from."""

    layout: str
    page: int
    samples: list[SamplePage]
    others: list[str]  # the first sheets of the templates that it has already
