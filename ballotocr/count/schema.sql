-- The evidence: a hash-chained log, and the forms, templates and readings that it names by digest.
CREATE TABLE log (entry INTEGER PRIMARY KEY, body TEXT NOT NULL, digest TEXT NOT NULL);

CREATE TRIGGER log_keeps_its_text BEFORE UPDATE ON log BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;

CREATE TRIGGER log_keeps_its_rows BEFORE DELETE ON log BEGIN SELECT RAISE(ABORT, 'the log is append-only'); END;

CREATE TABLE blobs (digest TEXT NOT NULL UNIQUE, data BLOB NOT NULL);

-- Files that a scan need not open again. Losing a row costs only time.
CREATE TABLE files (path BLOB PRIMARY KEY, size INTEGER, mtime_ns INTEGER) WITHOUT ROWID;

-- Everything below follows from the log.
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

CREATE TABLE images (
    id INTEGER PRIMARY KEY,
    sheet TEXT NOT NULL,
    path TEXT NOT NULL,
    number INTEGER NOT NULL,
    file TEXT NOT NULL,
    batch TEXT NOT NULL,
    original TEXT NOT NULL,
    unfinished INTEGER NOT NULL,
    withdrawn TEXT,  -- the reason
    UNIQUE (sheet, path, number)
);

CREATE INDEX unfinished_images ON images (path) WHERE unfinished;

-- One row for each distinct image, however many files hold it.
CREATE TABLE sheets (
    id INTEGER PRIMARY KEY,
    sheet TEXT NOT NULL UNIQUE,
    outcome TEXT NOT NULL,
    model TEXT NOT NULL,
    retry INTEGER NOT NULL DEFAULT 0,  -- bits: 1 is to be read again, 2 has no settled template
    image INTEGER,  -- the one that counts; the others are duplicates
    batch TEXT,
    state TEXT,
    invalid INTEGER,  -- in some contest
    standing BLOB
);

CREATE INDEX invalid_sheets ON sheets (id) WHERE invalid;

CREATE TABLE rescans (sheet TEXT, twin TEXT, evidence TEXT NOT NULL, PRIMARY KEY (sheet, twin)) WITHOUT ROWID;

CREATE INDEX rescans_by_twin ON rescans (twin);

CREATE TABLE decisions (
    id INTEGER PRIMARY KEY,
    entry INTEGER NOT NULL,
    at TEXT NOT NULL,
    who TEXT NOT NULL,
    sheet TEXT NOT NULL,
    subject TEXT NOT NULL,
    answer TEXT  -- null where merged stations disagree
);

CREATE INDEX decisions_by_sheet ON decisions (sheet);

CREATE INDEX decisions_by_entry ON decisions (entry);

CREATE TABLE questions (
    serial INTEGER,  -- sheets.id
    place INTEGER,
    sheet TEXT NOT NULL,
    subject TEXT NOT NULL,
    kind TEXT NOT NULL,
    reason TEXT NOT NULL,
    contest TEXT NOT NULL,
    option TEXT NOT NULL,
    cell INTEGER,
    guess TEXT NOT NULL,
    confidence REAL NOT NULL,
    twin TEXT NOT NULL,
    PRIMARY KEY (serial, place)
) WITHOUT ROWID;

CREATE INDEX questions_by_kind ON questions (kind, guess);

CREATE TABLE totals (key TEXT PRIMARY KEY, number INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE batch_totals (key TEXT, batch TEXT, number INTEGER NOT NULL, PRIMARY KEY (key, batch)) WITHOUT ROWID;
