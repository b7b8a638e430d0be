"""The one way to change a count: an event is added to the log and applied to the tables, in one transaction."""

import getpass
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime

import msgspec

from ballotocr.count import events
from ballotocr.count.events import Entry, Event, subject
from ballotocr.count.settle import UNTRIED, settle, settle_afresh
from ballotocr.count.store import Count
from ballotocr.count.templates import SAMPLED, hold_on, sampled

decode_entry = msgspec.json.Decoder(Entry).decode


def login_name() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user may have no name
        return "unknown"


def record(count: Count, event: Event, who: str | None = None, at: str | None = None) -> int:
    """Returns the number of the new log entry."""
    entry = Entry(at or datetime.now().astimezone().isoformat(timespec="seconds"), who or login_name(), event)
    with count.writing():
        number = count.append(msgspec.json.encode(entry).decode())
        apply(count, number, entry)
    return number


def apply(count: Count, number: int, entry: Entry) -> None:
    """Depends on nothing but the entry and the tables, so that `verify` can replay the log."""
    db = count.db
    match event := entry.event:
        case events.Bound():
            _bind(count, event)
        case events.Scanned():
            _add_images(count, event)
        case events.Learnt():
            _take_templates(count, event)
        case events.Reread():
            _replace_outcomes(count, event)
        case events.Suspected():
            db.executemany(
                "INSERT OR IGNORE INTO rescans VALUES (?, ?, ?)", map(msgspec.structs.astuple, event.rescans)
            )
            settle(count, (rescan.sheet for rescan in event.rescans))
        case events.Decided():
            given = [(answer.sheet, subject(answer), msgspec.json.encode(answer).decode()) for answer in event.answers]
            _add_decisions(count, number, entry, given)
        case events.Disputed():
            _add_decisions(count, number, entry, [(event.sheet, about, None) for about in event.subjects])
        case events.Undone():
            sheets = _column(count, "SELECT sheet FROM decisions WHERE entry = ?", event.entry)
            with _following_holds(count):
                db.execute("DELETE FROM decisions WHERE entry = ?", [event.entry])
            settle(count, sheets)
        case events.Withdrawn() | events.Reinstated():
            if isinstance(event, events.Withdrawn):
                change = "UPDATE images SET withdrawn = ? WHERE batch = ? AND withdrawn IS NULL"
                db.execute(change, (event.reason, event.batch))
            else:
                db.execute("UPDATE images SET withdrawn = NULL WHERE batch = ?", [event.batch])
            settle(count, _column(count, "SELECT sheet FROM images WHERE batch = ? ORDER BY id", event.batch))
        case events.Expected():
            count.set("manifest", event.ballots)
        case events.Drawn():
            count.set(f"lot:{event.contest}", event)
        case events.Closed() | events.Reopened():
            count.set("closed", isinstance(event, events.Closed))


def _bind(count: Count, event: events.Bound) -> None:
    styles = len(count.forms)
    count.set("forms", event.forms)
    if len(event.forms) > styles:
        count.db.execute(f"UPDATE sheets SET retry = {UNTRIED} WHERE state = 'set-aside' OR ?", [event.reread])
    settle_afresh(count)


def _add_images(count: Count, event: events.Scanned) -> None:
    db = count.db
    _add_model(count, event.model)
    db.executemany("UPDATE images SET path = ?2 WHERE id = ?1", event.moved)
    changed = []
    for image in event.cleared:
        changed += _column(count, "SELECT sheet FROM images WHERE id = ?", image)
        db.execute("DELETE FROM images WHERE id = ?", [image])
    db.executemany(
        "INSERT INTO sheets (sheet, outcome, model) VALUES (?1, ?2, ?3)"
        " ON CONFLICT DO UPDATE SET outcome = ?2, model = ?3, retry = 0",
        [(seen.sheet, seen.outcome, event.model.digest) for seen in event.images if seen.outcome],
    )
    db.executemany(
        "INSERT OR IGNORE INTO images VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, NULL)",
        [(s.sheet, s.path, s.number, s.file, s.batch, s.original, s.unfinished) for s in event.images],
    )
    settle(count, changed + [seen.sheet for seen in event.images])


def _take_templates(count: Count, event: events.Learnt) -> None:
    with _following_holds(count):
        live = [name for name in count.templates if name not in event.retired]
        count.set("templates", list(dict.fromkeys([*live, *event.templates])))
        if event.unlike:
            count.set("unlike", event.unlike)
    if event.side:
        count.set(SAMPLED.format(*event.side), sorted({*sampled(count, event.side), *event.sample}))
    # With nothing learnt, only the sample has news. A merger takes its stations' templates, and has no sheets yet.
    count.db.executemany(f"UPDATE sheets SET retry = retry | {UNTRIED} WHERE sheet = ?", [[s] for s in event.sample])
    if event.templates:
        count.db.execute(f"UPDATE sheets SET retry = retry | {UNTRIED} WHERE retry OR state = 'set-aside'")


@contextmanager
def _following_holds(count: Count) -> Iterator[None]:
    """Settles the sheets of any template that what is done meanwhile holds back or releases."""
    before = {name: hold_on(count, name) for name in count.templates}
    yield
    if moved := [hold for name, hold in before.items() if hold != hold_on(count, name)]:
        query = "SELECT sheet FROM sheets WHERE retry OR ? ORDER BY id"
        settle(count, _column(count, query, any(hold.settled for hold in moved)))


def _replace_outcomes(count: Count, event: events.Reread) -> None:
    db, changed = count.db, {sheet: outcome for sheet, outcome in event.outcomes.items() if outcome}
    db.executemany(
        f"UPDATE sheets SET retry = retry & ~{UNTRIED} WHERE sheet = ?", [[sheet] for sheet in event.outcomes]
    )
    for sheet, outcome in changed.items():
        _add_model(count, event.model)
        db.execute("UPDATE sheets SET outcome = ?, model = ? WHERE sheet = ?", (outcome, event.model.digest, sheet))
    # Decisions on its parts were about other cells, unless a person had entered the sheet by then.
    db.executemany(
        "DELETE FROM decisions AS part WHERE sheet = ?1 AND subject NOT LIKE 'twin:%' AND subject != 'form'"
        " AND NOT EXISTS (SELECT 1 FROM decisions WHERE sheet = ?1 AND subject = 'sheet' AND id <= part.id)",
        [[sheet] for sheet in changed if sheet not in event.kept],
    )
    settle(count, changed)


def _add_model(count: Count, model: events.ModelUsed) -> None:
    count.set("models", count.setting("models", dict[str, str], {}) | {model.digest: model.name})


def _add_decisions(count: Count, number: int, entry: Entry, rows: Sequence[tuple[str, str, str | None]]) -> None:
    stamped = [(number, entry.at, entry.who, *row) for row in rows]
    with _following_holds(count):
        count.db.executemany("INSERT INTO decisions VALUES (NULL, ?, ?, ?, ?, ?, ?)", stamped)
    settle(count, (sheet for sheet, _, _ in rows))


def _column(count: Count, query: str, value: object) -> list[str]:
    return [row[0] for row in count.db.execute(query, [value])]
