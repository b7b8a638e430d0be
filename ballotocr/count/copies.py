"""New counts made from old ones: a backup, and the merger of several stations."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from ballotocr.count.durable import sync_files
from ballotocr.count.originals import path_of
from ballotocr.count.replica import Replica
from ballotocr.count.store import DATABASE, Count, scan_lock
from ballotocr.count.templates import SamePrint
from ballotocr.count.threads import map_in_threads
from ballotocr.count.verify import entry_with_digest
from ballotocr.errors import UsageError


def back_up(count: Count, folder: Path) -> None:
    """Copies one state of the count, whatever is being written. An earlier backup in `folder` is brought up to date."""
    if folder.resolve() == count.folder.resolve():
        raise UsageError(f"{folder} is the count itself; give --out another folder")
    with scan_lock(folder):
        if (folder / DATABASE).exists():
            with Count.open(folder) as earlier:
                if entry_with_digest(count, earlier.digest) is None:
                    raise UsageError(
                        f"{folder} holds a count that is not an earlier state of this one; use a new folder"
                    )
        with _building([count], folder) as copy:
            count.db.backup(copy.db)
            copy.db.execute("PRAGMA journal_mode = DELETE")  # one file, which opens on read-only media too


def merge_into(folders: Sequence[Path], folder: Path, same_print: SamePrint, who: str | None) -> None:
    from ballotocr.count.merge import merge, open_stations  # imports numpy, which a backup has no use for

    with open_stations(folders) as stations, scan_lock(folder):
        if (folder / DATABASE).exists():
            raise UsageError(f"{folder} already holds a count; give --out a new folder")
        with _building(list(stations.values()), folder) as target, target.writing():
            merge(stations, target, same_print, who)
            for count in stations.values():
                target.db.executemany(
                    "INSERT OR IGNORE INTO blobs VALUES (?, ?)", count.db.execute("SELECT * FROM blobs")
                )


@contextmanager
def _building(sources: Sequence[Count], folder: Path) -> Iterator[Replica]:
    """The database gets its name last, so that an interrupted copy is never taken for a count."""
    partial = folder / f"{DATABASE}.part"
    for leftover in folder.glob(f"{partial.name}*"):
        leftover.unlink()
    with Replica(sources, partial) as copy:
        yield copy
        # In order, so that each sub-folder is filled in one go.
        rows = copy.db.execute("SELECT DISTINCT original FROM images ORDER BY original")
        copies = map_in_threads(lambda row: _copy_original(row[0], sources, folder), rows)
        sync_files(folder, [file for file in copies if file])
    partial.replace(folder / DATABASE)
    sync_files(folder, [folder / DATABASE])


def _copy_original(digest: str, sources: Sequence[Count], folder: Path) -> Path | None:
    """Returns the copy, if one was made. One that a power cut left short is made again."""
    target = path_of(folder, digest)
    kept = next((file for count in sources if (file := path_of(count.folder, digest)).is_file()), None)
    if not kept or (target.exists() and target.stat().st_size >= kept.stat().st_size):
        return None
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(kept, partial := target.with_suffix(".part"))
    return partial.replace(target)
