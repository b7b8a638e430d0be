"""The scanned files' own bytes, kept in the count under their digest, as evidence and for review."""

import os
from pathlib import Path

from ballotocr.count.store import Count, digest_of

__all__ = ["digest_of", "keep", "load", "path_of"]

ORIGINALS = "originals"


def path_of(folder: Path, digest: str) -> Path:
    return folder / f"{ORIGINALS}/{digest[:2]}/{digest}"


def keep(folder: Path, digest: str, data: bytes) -> None:
    """Safe in several processes at once. A file appears whole or not at all."""
    path = path_of(folder, digest)
    if path.exists():
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f"{digest}.{os.getpid()}.part")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    except OSError:
        partial.unlink(missing_ok=True)
        raise


def load(count: Count, sheet: str) -> tuple[bytes, int] | None:
    """A file that holds the sheet, and its page number there. Where none was kept, the scanned file will do."""
    query = "SELECT original, path, number FROM images WHERE sheet = ? ORDER BY id"
    for digest, scanned, number in count.db.execute(query, [sheet]).fetchall():
        if (kept := path_of(count.folder, digest)).is_file():
            return kept.read_bytes(), number
        if Path(scanned).is_file() and digest_of(data := Path(scanned).read_bytes()) == digest:
            return data, number
    return None
