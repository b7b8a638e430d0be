"""A count's SQLite file: opening it, transactions, stored objects and the hash-chained log."""

import hashlib
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any, Self

import msgspec

from ballotocr.count.side import Side
from ballotocr.errors import BallotError, CountBusyError, UsageError
from ballotocr.layout.model import Form, Layout
from ballotocr.template.learnt import LearntTemplate

FORMAT_VERSION = 1
DATABASE = "count.sqlite"
PATIENCE = 60.0  # seconds to wait for another writer; a scan's transactions take milliseconds
CACHE = 48_000  # KiB at most: the indexes of 100,000 sheets, whose keys are digests and so come in no order
START_OF_CHAIN = "0" * 64
DAMAGE = (sqlite3.DatabaseError, msgspec.DecodeError, UnicodeDecodeError)


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def link(previous: str, body: str) -> str:
    """The digest of a log entry, which covers every entry before it."""
    return digest_of(f"{previous}{body}".encode())


class Count:
    """An open count. Each thread opens its own."""

    def __init__(self, folder: Path, database: str) -> None:
        self.folder = folder
        self._loaded: tuple[str, ...] = ()
        self._forms: dict[str, Form] = {}
        self._sides: dict[tuple[str, int], Side] = {}
        self._templates: dict[str, LearntTemplate] = {}
        with self._plain_errors():
            self.db = sqlite3.connect(database, timeout=PATIENCE, isolation_level=None)

    @classmethod
    def open(cls, folder: Path) -> Self:
        if (folder / DATABASE).is_file():
            count = cls(folder, str(folder / DATABASE))
            if (version := count.version) == FORMAT_VERSION:
                return count
            count.close()
            if version:
                raise UsageError(f"{folder} is a count of format {version}, from a later release; upgrade ballotocr")
        raise UsageError(f"{folder} holds no count; name the folder that `ballotocr scan` wrote to (its --out)")

    @property
    def version(self) -> int:
        """The format of the file; 0 where its tables have yet to be made."""
        with self._plain_errors():
            return self.db.execute("PRAGMA user_version").fetchone()[0]

    def create_tables(self) -> None:
        # One statement at a time, since executescript would commit the caller's transaction.
        for statement in Path(__file__).with_name("schema.sql").read_text("utf-8").split(";\n\n"):
            self.db.execute(statement)
        self.db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

    def allow_readers(self) -> None:
        """Lets other processes read while this one writes."""
        with self._plain_errors():
            self.db.execute("PRAGMA journal_mode = WAL")

    def cache_indexes(self) -> None:
        """For a connection that will add many sheets."""
        self.db.execute(f"PRAGMA cache_size = -{CACHE}")

    def close(self) -> None:
        self.db.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.close()
        if isinstance(error, DAMAGE):
            with self._plain_errors():
                raise error

    def writing(self) -> AbstractContextManager[None]:
        """All or nothing, and one writer at a time."""
        return self._transaction("BEGIN IMMEDIATE")

    def snapshot(self) -> AbstractContextManager[None]:
        """Reads that see one state of the count, whatever is written meanwhile."""
        return self._transaction("BEGIN")

    @contextmanager
    def decoding(self) -> Iterator[None]:
        """A snapshot for going through what is stored. SQLite has no checksums, so damage may give it any value."""
        try:
            with self.snapshot():
                yield
        except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError) as error:
            raise self.damaged(f"it holds a value that makes no sense, {error!r}") from error

    def damaged(self, cause: object) -> BallotError:
        advice = "Restore a backup"
        return BallotError(f"{self.folder / DATABASE} is damaged ({cause!s:.100}). {advice}")

    @contextmanager
    def _transaction(self, begin: str) -> Iterator[None]:
        if self.db.in_transaction:
            yield
            return
        with self._plain_errors(), self.db:
            self.db.execute(begin)
            yield

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except DAMAGE as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code == sqlite3.SQLITE_BUSY:
                raise CountBusyError(f"another process holds the count {self.folder}; try again") from None
            if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_READONLY):
                advice = "Nothing is lost: check the disk's free space and the folder's permissions, then run it again"
                raise BallotError(f"{self.folder / DATABASE}: {error}. {advice}") from None
            raise self.damaged(error) from None

    def put(self, value: object) -> str:
        """Stores a form, a template or an outcome under its digest."""
        data = msgspec.msgpack.encode(value)
        digest = digest_of(data)
        self.db.execute("INSERT OR IGNORE INTO blobs VALUES (?, ?)", (digest, data))
        return digest

    def blob(self, digest: str) -> bytes:
        row = self.db.execute("SELECT data FROM blobs WHERE digest = ?", (digest,)).fetchone()
        if row is None:
            raise BallotError(f"{self.folder} has lost the reading or layout {digest}; restore a backup")
        return row[0]

    def setting(self, name: str, kind: Any, default: Any = None) -> Any:
        row = self.db.execute("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
        return msgspec.json.decode(row[0], type=kind) if row else default

    def set(self, name: str, value: object) -> None:
        self.db.execute("REPLACE INTO settings VALUES (?, ?)", (name, msgspec.json.encode(value).decode()))

    def append(self, body: str) -> int:
        """Adds an entry to the log and returns its number."""
        entry = self.db.execute("INSERT INTO log (body, digest) VALUES (?, ?)", (body, link(self.digest, body)))
        return entry.lastrowid or 0

    @property
    def digest(self) -> str:
        row = self.db.execute("SELECT digest FROM log ORDER BY entry DESC LIMIT 1").fetchone()
        return row[0] if row else START_OF_CHAIN

    @property
    def closed(self) -> bool:
        return self.setting("closed", bool, False)

    def require_open(self) -> None:
        if self.closed:
            raise UsageError(f"the count {self.folder} is closed; `ballotocr reopen` opens it again, on the record")

    def _load_forms(self) -> None:
        """Asks every time, since another process may adopt new rules while this count is open."""
        digests = self.setting("forms", tuple[str, ...], ())
        if digests != self._loaded:
            forms = [msgspec.msgpack.decode(self.blob(digest), type=Form) for digest in digests]
            self._forms = {form.layout.id: form for form in forms}
            self._sides = {
                (name, page): Side(form.layout, page)
                for name, form in self._forms.items()
                for page in range(1, len(form.layout.pages) + 1)
            }
            self._loaded = digests

    @property
    def forms(self) -> dict[str, Form]:
        self._load_forms()
        return self._forms

    @property
    def layouts(self) -> list[Layout]:
        return [form.layout for form in self.forms.values()]

    @property
    def sides(self) -> dict[tuple[str, int], Side]:
        """Each printed side, by layout id and page."""
        self._load_forms()
        return self._sides

    @property
    def templates(self) -> dict[str, LearntTemplate]:
        """The learnt ones that are in use, by digest."""
        return {digest: self.template(digest) for digest in self.setting("templates", tuple[str, ...], ())}

    def template(self, digest: str) -> LearntTemplate:
        if digest not in self._templates:
            self._templates[digest] = msgspec.msgpack.decode(self.blob(digest), type=LearntTemplate)
        return self._templates[digest]


@contextmanager
def scan_lock(folder: Path) -> Iterator[None]:
    """Held by one scan at a time, and by commands that must not run beside one. It dies with its process."""
    import filelock  # slow to import, and most commands take no lock

    if folder.is_file():
        raise UsageError(f"{folder} is a file; a count needs a folder")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        held = filelock.FileLock(folder / "scan.lock").acquire(blocking=False)
    except filelock.Timeout:
        raise CountBusyError(f"another process holds the count {folder}; try again when it has finished") from None
    with held:
        yield


def is_scanning(folder: Path) -> bool:
    try:
        with scan_lock(folder):
            return False
    except CountBusyError:
        return True
