"""The stored look-up keys, each with the sheets that have it."""

from collections.abc import Iterator
from sqlite3 import Connection

import msgspec
import numpy as np

CROWDED = 16  # sheets under one key, which is then ignored: handwriting that common identifies nothing
SLOTS = 2**23  # bytes; the keys of 100,000 sheets take one in nine


class KeyTable:
    """Nearly every key searched for is in no sheet. A sieve in memory spares SQLite most of those."""

    def __init__(self, db: Connection, sheets: int) -> None:
        self._db = db
        self.sheets = sheets  # whose keys are in the sieve
        self._sieve = np.zeros(SLOTS, np.uint8)  # by a key's last bits: none, one, or more than one
        (stored,) = db.execute(f"SELECT coalesce(group_concat(key % {SLOTS}), '') FROM twin_keys").fetchone()
        self._sieve[np.fromstring(stored, np.int64, sep=",")] = 1  # which is enough: a new key there makes it two

    def add(self, keys: np.ndarray, ordinals: np.ndarray) -> None:
        order = keys.argsort(kind="stable")  # in order, one search finds the table's pages where the last left them
        self._db.executemany(
            "INSERT INTO twin_keys VALUES (?1, ?2, 1, ?2) ON CONFLICT DO UPDATE"
            f" SET ordinals = ordinals || ' ' || ?2, sheets = sheets + 1, latest = ?2 WHERE sheets < {CROWDED}",
            zip(keys[order].tolist(), ordinals[order].tolist(), strict=True),
        )
        slots, added = np.unique(keys % SLOTS, return_counts=True)
        self._sieve[slots] = np.minimum(self._sieve[slots] + added, 2)

    def earlier(self, tries: np.ndarray, ordinals: np.ndarray) -> Iterator[tuple[int, list[int]]]:
        """Rows of `tries`, each with the earlier sheets under one of its keys. The first column has just been added."""
        own = np.arange(tries.shape[1]) == 0
        rows, columns = np.nonzero(self._sieve[tries % SLOTS] > own)
        found = self._db.execute(
            "SELECT wanted.key, ordinals FROM json_each(?) AS wanted CROSS JOIN twin_keys ON twin_keys.key = value"
            " WHERE sheets < ? OR latest >= ?",
            [msgspec.json.encode(tries[rows, columns].tolist()).decode(), CROWDED, int(ordinals.min())],
        )
        asking, limits = rows.tolist(), ordinals[rows].tolist()
        for index, holders in found:
            earlier = [ordinal for ordinal in map(int, holders.split()) if ordinal < limits[index]]
            if 0 < len(earlier) < CROWDED:
                yield asking[index], earlier
