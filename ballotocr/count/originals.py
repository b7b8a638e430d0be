"""The scanned files' own bytes, kept in the count under their digest, as evidence and for review."""

import hashlib
from contextlib import suppress
from pathlib import Path

from ballotocr.count.store import Count

ORIGINALS = "originals"


def path_of(folder: Path, digest: str) -> Path:
    return folder / f"{ORIGINALS}/{digest[:2]}/{digest}"


def file_digest(path: Path) -> str | None:
    """None where there is no file to read."""
    with suppress(PermissionError):
        if path.is_file():
            with path.open("rb") as file:
                return hashlib.file_digest(file, "sha256").hexdigest()
    return None


def load(count: Count, sheet: str) -> tuple[Path, int] | None:
    """A file that holds the sheet, and its page number there. Where none was kept, the scanned file will do."""
    query = "SELECT original, path, number FROM images WHERE sheet = ? ORDER BY id"
    for digest, scanned, number in count.db.execute(query, [sheet]).fetchall():
        if (kept := path_of(count.folder, digest)).is_file():
            return kept, number
        if file_digest(Path(scanned)) == digest:
            return Path(scanned), number
    return None
