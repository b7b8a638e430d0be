"""The scanned files' own bytes, kept in the count under their digest, as evidence and for review."""

from pathlib import Path

from ballotocr.count.store import Count, digest_of

ORIGINALS = "originals"


def path_of(folder: Path, digest: str) -> Path:
    return folder / f"{ORIGINALS}/{digest[:2]}/{digest}"


def load(count: Count, sheet: str) -> tuple[bytes, int] | None:
    """A file that holds the sheet, and its page number there. Where none was kept, the scanned file will do."""
    query = "SELECT original, path, number FROM images WHERE sheet = ? ORDER BY id"
    for digest, scanned, number in count.db.execute(query, [sheet]).fetchall():
        if (kept := path_of(count.folder, digest)).is_file():
            return kept.read_bytes(), number
        if Path(scanned).is_file() and digest_of(data := Path(scanned).read_bytes()) == digest:
            return data, number
    return None
