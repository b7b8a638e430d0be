"""The integrity check: the chain, a replay of the whole log, and the images."""

import sqlite3
from collections.abc import Callable, Iterator
from itertools import zip_longest
from pathlib import Path

import msgspec
from msgspec import Struct

from ballotocr.count.log import apply, decode_entry
from ballotocr.count.originals import file_digest, path_of
from ballotocr.count.replica import Replica
from ballotocr.count.store import START_OF_CHAIN, Count, link
from ballotocr.count.threads import map_in_threads
from ballotocr.errors import BallotError

DERIVED = {
    "settings": "name",
    "images": "id",
    "sheets": "id",
    "rescans": "sheet, twin",
    "decisions": "id",
    "questions": "serial, place",
    "totals": "key",
    "batch_totals": "key, batch",
}
"""The tables that follow from the log, each with the columns that order it."""


class Findings(Struct):
    digest: str
    entries: int
    sheets: int
    files: int = 0  # rehashed
    absent: int = 0
    faults: list[str] = msgspec.field(default_factory=list)


def verify(count: Count, step: Callable[[], object] = lambda: None) -> Findings:
    """Calls `step` once for each log entry and each file."""
    with count.snapshot():
        findings = Findings(count.digest, _number(count, "log"), _number(count, "sheets WHERE state != 'gone'"))
        findings.faults += _damage(count) or _broken_link(count) or _replay(count, step)
        _rehash(count, findings, step)
    return findings


def steps(count: Count) -> int:
    return _number(count, "log") + _number(count, "(SELECT DISTINCT original FROM images)")


def entry_with_digest(count: Count, start: str) -> int | None:
    """The entry at which the count had a digest that starts like this."""
    row = count.db.execute("SELECT entry FROM log WHERE substr(digest, 1, length(?1)) = ?1", [start]).fetchone()
    return row and row[0]


def _number(count: Count, rows: str) -> int:
    return count.db.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]


def _damage(count: Count) -> list[str]:
    """SQLite's own check, which finds an index that no longer agrees with its table."""
    (verdict,) = count.db.execute("PRAGMA integrity_check(1)").fetchone()
    return [] if verdict == "ok" else [f"The database file is damaged: {verdict}"]


def _broken_link(count: Count) -> list[str]:
    previous = START_OF_CHAIN
    rows = count.db.execute("SELECT entry, CAST(body AS TEXT), digest FROM log ORDER BY entry")
    for expected, (entry, body, digest) in enumerate(rows, 1):
        if entry != expected or digest != link(previous, body):
            return [f"The log's chain is broken at entry {expected}: it has been altered or removed."]
        previous = digest
    return []


def _replay(count: Count, step: Callable[[], object]) -> list[str]:
    """Builds the count again from the log and the readings alone, and compares every row."""
    with Replica([count]) as replica, replica.writing():
        replica.create_tables()
        for number, body in count.db.execute("SELECT entry, body FROM log ORDER BY entry"):
            try:
                apply(replica, number, decode_entry(body))
            except (BallotError, msgspec.DecodeError, sqlite3.IntegrityError, LookupError, TypeError) as error:
                return [f"Entry {number} of the log cannot be replayed: {error}."]
            step()
        return list(_differing_tables(count, replica))


def _differing_tables(count: Count, replica: Count) -> Iterator[str]:
    for table, order in DERIVED.items():
        query = f"SELECT * FROM {table} ORDER BY {order}"
        for stored, due in zip_longest(count.db.execute(query), replica.db.execute(query)):
            if stored != due:
                row = ", ".join(map(str, (stored or due)[:2]))
                yield f"The table `{table}` does not follow from the log and the readings, first at the row {row}."
                break


def _rehash(count: Count, findings: Findings, step: Callable[[], object]) -> None:
    """Where no copy was kept, the scanned file stands in, unless its name has since gone to another ballot."""

    def examine(file: tuple[str, str, str]) -> tuple[bool, list[str]]:
        """Whether the file is present, and its faults."""
        digest, scanned, name = file
        found = file_digest(kept := path_of(count.folder, digest))
        if not found:
            return file_digest(Path(scanned)) == digest, []
        return True, [] if found == digest else [f"The kept copy of {name} has been altered: {kept}"]

    files = count.db.execute("SELECT original, path, file FROM images GROUP BY original")
    for is_present, faults in map_in_threads(examine, files):
        findings.files += is_present
        findings.absent += not is_present
        findings.faults += faults
        step()
