"""What passes between a scan and its workers: names and readings, never pixels."""

from pathlib import Path
from typing import NamedTuple

from ballotocr.layout.model import Form


class Setup(NamedTuple):
    """All that a worker needs in order to read, on any machine."""

    forms: tuple[Form, ...]
    model: bytes
    model_name: str
    timeout: float  # seconds for one image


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
