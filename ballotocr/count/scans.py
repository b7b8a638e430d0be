"""What a scan asks of the count, and how it adds what it has read."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

from ballotocr.count.events import ModelUsed, Rescan, Scanned, Sighting, Suspected
from ballotocr.count.log import record
from ballotocr.count.sheets import Status, image_status
from ballotocr.count.store import Count
from ballotocr.count.totals import decode_standing
from ballotocr.reading import NO_TEMPLATE, Outcome, PageReading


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
    return bool(count.db.execute("SELECT 1 FROM sheets WHERE sheet = ?", [sheet]).fetchone())


def unfinished(count: Count) -> list[Unfinished]:
    query = (
        "SELECT id, images.path, number, original, size FROM images"
        " LEFT JOIN files ON files.path = CAST(images.path AS BLOB) WHERE unfinished"
    )
    return [Unfinished(*row) for row in count.db.execute(query)]


def record_scan(
    count: Count, files: Sequence[ScannedFile], model: ModelUsed, find_rescans: RescanFinder | None = None
) -> list[Added]:
    """Adds the files in one transaction, and returns the images that had not been reported before."""
    with count.writing():
        count.require_open()
        arrivals = Arrivals(count, cleared=tuple(entry for file in files for entry in file.clears))
        for file in files:
            arrivals.add(file)
        if arrivals.new or arrivals.cleared or arrivals.moved:
            record(count, Scanned(model, tuple(arrivals.new.values()), arrivals.cleared, tuple(arrivals.moved.items())))
        if find_rescans:
            hold_rescans(count, search_rescans(count, arrivals.outcomes, find_rescans))
        stamps = [(os.fsencode(file.path), file.size, file.mtime_ns) for file in files if file.complete]
        count.db.executemany("REPLACE INTO files VALUES (?, ?, ?)", stamps)
        return [report_on(count, seen) for seen in (*arrivals.new.values(), *arrivals.still_withdrawn)]


class Arrivals:
    """Sorts scanned images into those that are new, those that have only moved and those seen before."""

    def __init__(self, count: Count, cleared: tuple[int, ...]) -> None:
        self.count, self.cleared = count, cleared
        self.outcomes: dict[str, Outcome] = {}
        self.new: dict[tuple[str, str, int], Sighting] = {}
        self.moved: dict[int, str] = {}
        self.still_withdrawn: list[Sighting] = []

    def add(self, file: ScannedFile) -> None:
        path, name, batch = path_text(file.path), path_text(file.name), path_text(file.batch)
        for number, sheet, outcome, half_written in file.images:
            digest = ""
            if outcome is not None and sheet not in self.outcomes and not knows(self.count, sheet):
                self.outcomes[sheet], digest = outcome, self.count.put(outcome)
            seen = Sighting(path, name, number, batch, sheet, file.digest, digest, half_written)
            if digest or not self._recognise(seen):
                self.new.setdefault((sheet, path, number), seen)

    def _recognise(self, seen: Sighting) -> bool:
        """Whether the count has this very image: at this path, or at one where there is no longer a file."""
        query = "SELECT id, path, original, withdrawn FROM images WHERE sheet = ? AND number = ? ORDER BY path != ?, id"
        for image, path, original, withdrawn in self.count.db.execute(query, (seen.sheet, seen.number, seen.path)):
            if image in self.cleared or image in self.moved:
                continue
            if path != seen.path:
                if original != seen.original or os.path.lexists(path):
                    continue
                self.moved[image] = seen.path
            if withdrawn is not None:
                self.still_withdrawn.append(seen)
            return True
        return False


def search_rescans(count: Count, outcomes: dict[str, Outcome], find_rescans: RescanFinder) -> Iterable[Rescan]:
    sheets = [
        NewSheet(*_place(count, name), read)
        for name, read in outcomes.items()
        if isinstance(read, PageReading) and read.template != NO_TEMPLATE
    ]
    return find_rescans(count, sheets) if sheets else ()


def hold_rescans(count: Count, rescans: Iterable[Rescan]) -> None:
    """Of each pair, the later sheet is held."""
    pairs = [Rescan(*later_first(count, rescan.sheet, rescan.twin), rescan.evidence) for rescan in rescans]
    if pairs:
        record(count, Suspected(tuple(pairs)))


def later_first(count: Count, sheet: str, twin: str) -> tuple[str, str]:
    return (sheet, twin) if _place(count, sheet) > _place(count, twin) else (twin, sheet)


def _place(count: Count, sheet: str) -> tuple[int, str, str]:
    return count.db.execute("SELECT id, sheet, batch FROM sheets WHERE sheet = ?", [sheet]).fetchone()


def report_on_sheet(count: Count, sheet: str) -> Added:
    """On the image of it that counts."""
    query = (
        "SELECT path, file, number, images.batch FROM sheets JOIN images ON images.id = image WHERE sheets.sheet = ?"
    )
    path, file, number, batch = count.db.execute(query, [sheet]).fetchone()
    return report_on(count, Sighting(path, file, number, batch, sheet, "", "", False))


def report_on(count: Count, seen: Sighting) -> Added:
    query = (
        "SELECT images.id = image, withdrawn, sheets.id, standing FROM images JOIN sheets USING (sheet)"
        " WHERE sheet = ? AND path = ? AND number = ?"
    )
    first, withdrawn, serial, stored = count.db.execute(query, (seen.sheet, seen.path, seen.number)).fetchone()
    standing = decode_standing(stored)
    status, state, reason = image_status(standing, first, withdrawn)
    twin = ""
    if state == "suspected":
        (twin,) = count.db.execute("SELECT twin FROM questions WHERE serial = ?", [serial]).fetchone()
    return Added(
        seen.file, seen.number, seen.batch, seen.sheet, state if state == "withdrawn" else status, reason, twin
    )


def path_text(name: str) -> str:
    """A file name may hold bytes that are not UTF-8, which neither SQLite nor JSON takes as text."""
    return os.fsencode(name).decode("utf-8", "backslashreplace")
