"""What a scan asks of the count, and how it adds what it has read."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

from ballotocr.count.events import ModelUsed, Rescan, Scanned, Sighting, Suspected
from ballotocr.count.log import record
from ballotocr.count.sheets import Status, image_status
from ballotocr.count.store import Count
from ballotocr.count.totals import decode_standing
from ballotocr.reading import Outcome, PageReading

AT_PLACE = "WHERE sheet = ? AND path = ? AND number = ?"


class ScannedImage(NamedTuple):
    number: int
    sheet: str
    outcome: Outcome | None  # None where the count already knows the sheet
    unfinished: bool = False  # set aside, but perhaps only because the file is still being written


class ScannedFile(NamedTuple):
    path: str  # absolute
    name: str  # below the scanned folder
    batch: str
    size: int
    mtime_ns: int
    digest: str
    images: Sequence[ScannedImage]
    complete: bool = True  # False while more pages of a long file are to come
    clears: Sequence[int] = ()  # ids of the unfinished entries that this file takes the place of


class Added(NamedTuple):
    file: str
    number: int
    batch: str
    sheet: str
    status: Status | Literal["withdrawn"]
    reason: str
    twin: str  # the sheet that this may be a rescan of


class Unfinished(NamedTuple):
    id: int
    path: str
    number: int
    original: str
    size: int | None


class NewSheet(NamedTuple):
    id: int
    sheet: str
    batch: str
    reading: PageReading


RescanFinder = Callable[[Count, list[NewSheet]], Iterable[Rescan]]


def known_files(count: Count) -> dict[str, tuple[int, int]]:
    """The size and modification time that each file had when it was read."""
    return {os.fsdecode(path): (size, mtime) for path, size, mtime in count.db.execute("SELECT * FROM files")}


def knows(count: Count, sheet: str) -> bool:
    return bool(count.db.execute("SELECT 1 FROM sheets WHERE sheet = ? AND NOT retry", [sheet]).fetchone())


def unfinished(count: Count, path: str | None = None) -> list[Unfinished]:
    query = (
        "SELECT id, images.path, number, original, size FROM images"
        " LEFT JOIN files ON files.path = CAST(images.path AS BLOB) WHERE unfinished"
    )
    rows = count.db.execute(f"{query} AND images.path = ?", [_text(path)]) if path else count.db.execute(query)
    return [Unfinished(*row) for row in rows]


def record_scan(
    count: Count, files: Sequence[ScannedFile], model: ModelUsed, find_rescans: RescanFinder | None = None
) -> list[Added]:
    """Adds the files in one transaction, and returns the images that had not been reported before."""
    with count.writing():
        count.require_open()
        readings: dict[str, Outcome] = {}
        new: dict[tuple[str, str, int], Sighting] = {}
        still_withdrawn = []
        cleared = tuple(entry for file in files for entry in file.clears)
        for file in files:
            path, name, batch = _text(file.path), _text(file.name), _text(file.batch)
            for number, sheet, outcome, half_written in file.images:
                digest = ""
                if outcome is not None and sheet not in readings and not knows(count, sheet):
                    readings[sheet], digest = outcome, count.put(outcome)
                place = sheet, path, number
                seen = Sighting(path, name, number, batch, sheet, file.digest, digest, half_written)
                before = count.db.execute(f"SELECT id, withdrawn FROM images {AT_PLACE}", place).fetchone()
                if digest or not before or before[0] in cleared:
                    new.setdefault(place, seen)
                elif before[1] is not None:
                    still_withdrawn.append(seen)
        if new or cleared:
            record(count, Scanned(model, tuple(new.values()), cleared))
        if find_rescans:
            hold_rescans(count, readings, find_rescans)
        stamps = [(os.fsencode(file.path), file.size, file.mtime_ns) for file in files if file.complete]
        count.db.executemany("REPLACE INTO files VALUES (?, ?, ?)", stamps)
        return [_report(count, seen) for seen in (*new.values(), *still_withdrawn)]


def hold_rescans(count: Count, outcomes: dict[str, Outcome], find_rescans: RescanFinder) -> None:
    """Looks for earlier scans of newly stored sheets. Of each pair, the later sheet is held."""

    def place(sheet: str) -> tuple[int, str, str]:
        return count.db.execute("SELECT id, sheet, batch FROM sheets WHERE sheet = ?", [sheet]).fetchone()

    sheets = [NewSheet(*place(sheet), read) for sheet, read in outcomes.items() if isinstance(read, PageReading)]
    rescans = []
    for rescan in find_rescans(count, sheets) if sheets else ():
        earlier, later = sorted((rescan.sheet, rescan.twin), key=place)
        rescans.append(Rescan(later, earlier, rescan.evidence))
    if rescans:
        record(count, Suspected(tuple(rescans)))


def _report(count: Count, seen: Sighting) -> Added:
    query = f"SELECT images.id = image, withdrawn, sheets.id, standing FROM images JOIN sheets USING (sheet) {AT_PLACE}"
    first, withdrawn, serial, stored = count.db.execute(query, (seen.sheet, seen.path, seen.number)).fetchone()
    standing = decode_standing(stored)
    status, state, reason = image_status(standing, first, withdrawn)
    twin = ""
    if state == "suspected":
        (twin,) = count.db.execute("SELECT twin FROM questions WHERE serial = ?", [serial]).fetchone()
    return Added(
        seen.file, seen.number, seen.batch, seen.sheet, state if state == "withdrawn" else status, reason, twin
    )


def _text(name: str) -> str:
    """A file name may hold bytes that are not UTF-8, which neither SQLite nor JSON takes as text."""
    return os.fsencode(name).decode("utf-8", "backslashreplace")
