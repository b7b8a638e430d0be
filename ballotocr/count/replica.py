"""A count that is built from others."""

from collections.abc import Sequence
from pathlib import Path

from ballotocr.count.store import Count, digest_of
from ballotocr.errors import BallotError


class Replica(Count):
    """Reads the readings and layouts that it lacks from its sources, and checks each against its digest."""

    def __init__(self, sources: Sequence[Count], database: Path | None = None) -> None:
        # With no name, SQLite uses a temporary file that goes away with the connection.
        super().__init__(database.parent if database else sources[0].folder, str(database or ""))
        self.sources = sources
        self.cache_indexes()

    def blob(self, digest: str) -> bytes:
        for count in (*self.sources, self):
            for (data,) in count.db.execute("SELECT CAST(data AS BLOB) FROM blobs WHERE digest = ?", [digest]):
                if digest_of(data) != digest:
                    raise BallotError(f"{count.folder}: the stored reading or layout {digest} has been altered")
                return data
        return super().blob(digest)
