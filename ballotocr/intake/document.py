"""A file of one or more pages."""

import hashlib
import io
from abc import ABC, abstractmethod
from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from ballotocr.intake.page import PageImage

Source = bytes | Path


class Document(ABC):
    """Pages are numbered from 1."""

    def __len__(self) -> int:
        return 1

    def sheets(self) -> list[str]:
        return [self.sheet(number) for number in range(1, len(self) + 1)]

    @abstractmethod
    def sheet(self, number: int) -> str:
        """A page's id, from its own content alone; empty where only decoding it can tell."""

    @abstractmethod
    def page(self, number: int) -> PageImage:
        """The image stays usable when the document is closed."""

    @abstractmethod
    def extract(self, number: int) -> bytes | None:
        """A file of just this page, which decodes to the same pixels; None where none can be made."""

    def close(self) -> None:  # noqa: B027  (a single image holds nothing open)
        pass


def open_source(source: Source) -> BinaryIO:
    return io.BytesIO(source) if isinstance(source, bytes) else source.open("rb")


def bytes_of(source: Source) -> bytes:
    return source if isinstance(source, bytes) else source.read_bytes()


def sheet_id(parts: Iterable[bytes | memoryview]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return digest.hexdigest()[:32]
