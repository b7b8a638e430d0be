"""Finds the same paper scanned again: from its handwriting, or from a run of sheets that repeats an earlier run."""

import math
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, pairwise
from typing import NamedTuple
from weakref import WeakKeyDictionary

import msgspec
import numpy as np

from ballotocr.count.events import Rescan
from ballotocr.count.rescans import keys as lookup_keys
from ballotocr.count.rescans.evidence import evidence
from ballotocr.count.rescans.marks import MARK, as_marks, joined, marks_of
from ballotocr.count.rescans.table import KeyTable
from ballotocr.count.rescans.variety import Variety
from ballotocr.count.scans import NewSheet
from ballotocr.count.store import Count

# Evidence e arises by chance at most once in exp(e) pairs, so a match needs this much more than ln(earlier sheets).
MARGIN = 12.5
LEAST_IN_A_RUN = 3.0  # evidence from each sheet of a repeated run
MOST_FROM_A_SHEET = 0.4  # of the evidence that a run needs: one sure rescan does not make its neighbours a stack
STEPS_IN_A_RUN = ((1, 1), (1, 2), (2, 1), (2, 2))  # in each feed: a sheet may be missing from one, or be spoilt
LONGEST_LOOK_BACK = 16  # sheets
FEW_MARKS = 5  # a sheet with fewer is also indexed together with the one before it

# A sheet's place is its side's number, shifted left, plus how many marked sheets of that side came before it.
SCHEMA = (
    "twin_sheets (place INTEGER PRIMARY KEY, sheet TEXT NOT NULL, marks BLOB NOT NULL, twin INTEGER)",
    "twin_keys (key INTEGER PRIMARY KEY, ordinals TEXT NOT NULL, sheets INTEGER NOT NULL, latest INTEGER NOT NULL)",
    "twin_sides (side INTEGER PRIMARY KEY, sheets INTEGER NOT NULL, variety BLOB NOT NULL)",
)

_key_tables: WeakKeyDictionary[Count, KeyTable] = WeakKeyDictionary()


class Indexed(NamedTuple):
    ordinal: int
    sheet: str
    marks: np.ndarray
    twin: int | None


def find_rescans(count: Count, sheets: list[NewSheet]) -> list[Rescan]:
    """Indexes new sheets, given in the order of scanning. How they are split into calls changes nothing."""
    for table in SCHEMA:
        count.db.execute(f"CREATE TABLE IF NOT EXISTS {table}")
    by_side = defaultdict(list)
    for sheet in sheets:
        by_side[sheet.reading.layout, sheet.reading.page].append(sheet)
    return [rescan for side, new in by_side.items() for rescan in SideIndex(count, *side).add(new)]


def _key_table(count: Count) -> KeyTable:
    """The one from the last call, unless the number of sheets shows a rollback or another connection's scan."""
    (sheets,) = count.db.execute("SELECT coalesce(sum(sheets), 0) FROM twin_sides").fetchone()
    if count not in _key_tables or _key_tables[count].sheets != sheets:
        _key_tables[count] = KeyTable(count.db, sheets)
    return _key_tables[count]


class SideIndex:
    """The marked sheets of one printed side, in the order of scanning."""

    def __init__(self, count: Count, layout: str, page: int) -> None:
        self._db, self._keys = count.db, _key_table(count)
        self._side = (zlib.crc32(f"{layout} {page}".encode()) >> 1) << 32
        self._cells = count.sides[layout, page].cells
        stored = self._db.execute("SELECT sheets, variety FROM twin_sides WHERE side = ?", [self._side]).fetchone()
        self._length: int = stored[0] if stored else 0
        self._variety = Variety(len(self._cells), stored and stored[1])
        self._twins: dict[int, int] = {}  # of the latest sheets, by ordinal

    def add(self, new: list[NewSheet]) -> Iterator[Rescan]:
        rows = {sheet.sheet: found for sheet in new if (found := marks_of(sheet.reading))}
        if not rows:
            return
        marks = as_marks([row for marks in rows.values() for row in marks], self._cells)
        each = [marks[start:stop] for start, stop in pairwise(accumulate(map(len, rows.values()), initial=0))]
        sheets = [Indexed(self._length + i, *sheet, None) for i, sheet in enumerate(zip(rows, each, strict=True))]
        before = self._load([self._length - 2, self._length - 1])
        self._db.executemany(
            "INSERT INTO twin_sheets VALUES (?, ?, ?, NULL)",
            [(self._side + sheet.ordinal, sheet.sheet, sheet.marks.tobytes()) for sheet in sheets],
        )
        candidates = self._look_up(before[-1:] + sheets, first_new=self._length)
        self._twins |= {sheet.ordinal: sheet.twin for sheet in before if sheet.twin is not None}
        for sheet in sheets:
            yield from self._match(sheet, candidates[sheet.ordinal])
            self._variety.add(sheet.marks)
        self._length += len(sheets)
        self._keys.sheets += len(sheets)
        self._db.execute("REPLACE INTO twin_sides VALUES (?, ?, ?)", (self._side, self._length, bytes(self._variety)))

    def _look_up(self, sheets: list[Indexed], first_new: int) -> dict[int, set[int]]:
        """Stores the new sheets' keys. Returns, for each, the earlier sheets that share one."""
        marks = joined([sheet.marks for sheet in sheets])
        keyed = lookup_keys.keyed(marks, np.array([len(sheet.marks) for sheet in sheets]))
        hashes = lookup_keys.mark_hashes(marks[keyed], self._side)
        pairs = np.fromiter(chain.from_iterable(_pairs(sheets)), np.int64).reshape(-1, 4)
        ordinals, first, second, spans_sheets = pairs[pairs[:, 0] >= first_new].T
        candidates: dict[int, set[int]] = defaultdict(set)
        if not len(ordinals):
            return candidates
        keys = lookup_keys.pair_keys(hashes[first], hashes[second])
        self._keys.add(keys[:, 0], ordinals)
        for pair, earlier in self._keys.earlier(keys, ordinals):
            found = candidates[int(ordinals[pair])]
            found.update(earlier)
            if spans_sheets[pair]:  # a stack that was turned over meets the two sheets in the other order
                found.update(ordinal - 1 for ordinal in earlier)
        return candidates

    def _match(self, sheet: Indexed, candidates: set[int]) -> Iterator[Rescan]:
        for back in (1, 2):
            if (twin := self._twins.get(sheet.ordinal - back)) is not None:
                candidates |= {twin - 2, twin - 1, twin + 1, twin + 2}
        others = self._load([ordinal for ordinal in candidates if ordinal < sheet.ordinal]) if candidates else []
        if not others:
            return
        needed = MARGIN + math.log(sheet.ordinal)
        scores = evidence(sheet.marks, [other.marks for other in others], self._variety)
        if (matches := np.flatnonzero(scores >= needed)).size:
            yield Rescan(sheet.sheet, self._hold(sheet, others[matches[0]]), "handwriting")
        # Even after a match: the sheets before this one may have had too few marks to be recognised alone.
        for index in np.argsort(-scores, kind="stable")[:3]:
            for direction in (1, -1) if scores[index] >= LEAST_IN_A_RUN else ():
                for later, earlier in self._run(sheet, others[index], direction, scores[index], needed):
                    if later.twin is None and later.ordinal not in self._twins:
                        yield Rescan(later.sheet, self._hold(later, earlier), "sequence")

    def _run(
        self, sheet: Indexed, twin: Indexed, direction: int, score: float, needed: float
    ) -> list[tuple[Indexed, Indexed]]:
        """The pairs of sheets, from this pair back, that repeat an earlier run; none unless the evidence suffices."""
        run, total = [(sheet, twin)], min(score, MOST_FROM_A_SHEET * needed)
        while len(run) < LONGEST_LOOK_BACK and (step := self._step_back(*run[-1], direction, twin.ordinal)):
            later, earlier, score = step
            run.append((later, earlier))
            total += min(score, MOST_FROM_A_SHEET * needed)
            if later.twin is not None and total >= needed:  # the run is known from here back
                break
        return run if total >= needed else []

    def _step_back(
        self, later: Indexed, earlier: Indexed, direction: int, last_of_first_feed: int
    ) -> tuple[Indexed, Indexed, float] | None:
        """The pair before this one in a repeated run, and its evidence."""
        for own, other in STEPS_IN_A_RUN:
            ordinals = earlier.ordinal - direction * other, later.ordinal - own
            if ordinals[0] >= 0 and ordinals[1] > max(ordinals[0], last_of_first_feed):
                old, new = self._load(ordinals)
                score = math.inf if new.twin == old.ordinal else evidence(new.marks, [old.marks], self._variety)[0]
                if score >= LEAST_IN_A_RUN:
                    return new, old, score
        return None

    def _hold(self, sheet: Indexed, twin: Indexed) -> str:
        self._twins[sheet.ordinal] = twin.ordinal
        self._db.execute("UPDATE twin_sheets SET twin = ? WHERE place = ?", (twin.ordinal, self._side + sheet.ordinal))
        return twin.sheet

    def _load(self, ordinals: Sequence[int]) -> list[Indexed]:
        places = msgspec.json.encode([self._side + ordinal for ordinal in ordinals if ordinal >= 0]).decode()
        query = "SELECT * FROM twin_sheets WHERE place IN (SELECT value FROM json_each(?)) ORDER BY place"
        return [
            Indexed(place - self._side, sheet, np.frombuffer(marks, MARK), twin)
            for place, sheet, marks, twin in self._db.execute(query, [places])
        ]


def _pairs(sheets: list[Indexed]) -> Iterator[tuple[int, int, int, bool]]:
    """A sheet's ordinal, the places of two marks among the keyed ones, and whether the first is on the sheet before."""
    start, previous = 0, None
    for ordinal, _, all_marks, _ in sheets:
        marks = min(len(all_marks), lookup_keys.KEYED_MARKS)
        for first, second in lookup_keys.pairs_among(marks):
            yield ordinal, start + first, start + second, False
        if previous and min(marks, previous) < FEW_MARKS:
            yield ordinal, start - previous, start, True
        start, previous = start + marks, marks
