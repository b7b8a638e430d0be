"""A private copy of an input file, which cannot change or vanish between being identified and being read."""

import errno
import hashlib
import os
import stat
from collections.abc import Iterator
from pathlib import Path

from ballotocr.intake import refusals
from ballotocr.intake.formats import format_of
from ballotocr.intake.page import BrokenImageError

BLOCK_BYTES = 1 << 22


class UnreadableError(Exception):
    """The input failed, and not the disk that it was being copied to. The message is for the operator."""


class VanishedError(Exception):
    """The file was moved or deleted after the folder was listed."""


def take_snapshot(source: Path, copy: Path) -> tuple[str, bytes | None]:
    """Returns the SHA-256 of the bytes and, to save reading them again, those of a small file.

    Raises `BrokenImageError`, before copying, for a file that is no image.
    """
    blocks = _blocks(source)
    first = next(blocks)
    digest = hashlib.sha256(first)
    with copy.open("wb") as file:
        file.write(first)
        for block in blocks:
            digest.update(block)
            file.write(block)
        return digest.hexdigest(), first if file.tell() == len(first) else None


def _blocks(source: Path) -> Iterator[bytes]:
    try:
        status = source.stat()
        if not stat.S_ISREG(status.st_mode):  # opening a pipe would wait for ever
            raise BrokenImageError(refusals.UNKNOWN_FILE)
        with source.open("rb") as file:
            block = file.read(min(status.st_size, BLOCK_BYTES))
            format_of(block, status.st_size)
            while block:
                yield block
                block = file.read(min(status.st_size - file.tell(), BLOCK_BYTES))
    except OSError as error:
        if error.errno == errno.ENOENT and not os.path.lexists(source):
            raise VanishedError from None
        raise UnreadableError(refusals.UNREADABLE_FILE.format(cause=error.strerror)) from None
