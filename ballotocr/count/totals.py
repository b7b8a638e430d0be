"""Totals by batch: what each sheet adds to them, and the running totals kept beside the sheets."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Literal

import msgspec
from msgspec import Struct

from ballotocr.count.counting import INVALID, votes_on
from ballotocr.count.interpret import Verdict
from ballotocr.count.reasons import FORM_DOUBTS, WAITING
from ballotocr.count.side import Side
from ballotocr.count.store import Count

State = Literal["counted", "pending", "suspected", "duplicate", "empty", "set-aside", "rejected", "withdrawn", "gone"]
"""`suspected` may be a rescan, and `duplicate` is one. `gone` was a half-written file that has since been read."""

Key = tuple[str, ...]
"""One of ("vote", contest, option, response), ("fate", contest, fate), ("suspected", contest),
("name", contest, write-in), ("side", layout, page), ("state", state), ("reason", state, reason),
("held", "form" or "unlearnt") and
("flag", "overvote" or "review")."""

HOLDS = dict.fromkeys(FORM_DOUBTS.values(), "form") | {WAITING: "unlearnt"}


class Standing(Struct, array_like=True, gc=False):
    """How a sheet stands now: all that the totals and the exports need of it."""

    state: State
    batch: str
    reason: str = ""
    verdict: Verdict | None = None
    reviewed: bool = False  # a person was or will be asked about it
    void: bool = False  # a person rejected it as an invalid ballot
    copies: tuple[tuple[str, State], ...] = ()  # the batch and state of its other images


decode_standing = msgspec.msgpack.Decoder(Standing).decode


class Totals:
    def __init__(self, sides: dict[tuple[str, int], Side]) -> None:
        self.sides = sides
        self.batches: defaultdict[str, Counter[Key]] = defaultdict(Counter)

    def add(self, standing: Standing) -> bool:
        """Returns whether the sheet is invalid in some contest."""
        for batch, state in standing.copies:
            self.batches[batch]["state", state] += 1
        if standing.state == "gone":
            return False
        keys: list[Key] = [("state", standing.state)]
        if standing.state in ("set-aside", "rejected", "withdrawn"):
            keys.append(("reason", standing.state, standing.reason))
        elif standing.reason in HOLDS:
            keys.append(("held", HOLDS[standing.reason]))
        elif standing.void:
            keys.append(("reason", "void", standing.reason))
        fates = set()
        if verdict := standing.verdict:
            keys.append(("side", verdict.layout, str(verdict.page)))
            side = self.sides[verdict.layout, verdict.page]
            for cell, name in verdict.names.items():
                keys.append(("name", side.cells[cell].contest.id, name))
            for contest, fate, responses in votes_on(side, verdict):
                fates.add(fate)
                keys.append(("fate", contest, fate))
                if fate in ("valid", "blank"):
                    keys += [("vote", contest, option, response) for option, response in responses.items()]
                elif standing.state == "suspected":
                    keys.append(("suspected", contest))
            if "overvoted" in fates:
                keys.append(("flag", "overvote"))
            if standing.reviewed:
                keys.append(("flag", "review"))
        self.batches[standing.batch].update(keys)
        return not fates.isdisjoint(INVALID)

    def overall(self) -> Counter[Key]:
        overall: Counter[Key] = Counter()
        for totals in self.batches.values():
            overall.update(totals)
        return overall


def recount(count: Count) -> Totals:
    """Counts every sheet's marks again, without the running totals."""
    totals = Totals(count.sides)
    for (standing,) in count.db.execute("SELECT standing FROM sheets"):
        totals.add(decode_standing(standing))
    return totals


def update_running_totals(count: Count, added: Totals, removed: Totals) -> None:
    for batch, totals in removed.batches.items():
        added.batches[batch].subtract(totals)
    by_batch = [(_text(key), batch, n) for batch, totals in added.batches.items() for key, n in totals.items() if n]
    overall = [(_text(key), n) for key, n in added.overall().items() if n]
    add = "ON CONFLICT DO UPDATE SET number = number + excluded.number"
    count.db.executemany(f"INSERT INTO batch_totals VALUES (?, ?, ?) {add}", by_batch)
    count.db.executemany(f"INSERT INTO totals VALUES (?, ?) {add}", overall)


def running_totals(count: Count) -> Counter[Key]:
    return Counter({_key(key): n for key, n in count.db.execute("SELECT key, number FROM totals WHERE number")})


def batch_totals(count: Count, votes: bool = True) -> Iterator[tuple[str, Counter[Key]]]:
    """Each batch's running totals, by name. Options' votes are most of them, and can be left out."""
    wanted = "" if votes else "AND key IN (SELECT key FROM totals WHERE key NOT LIKE '[\"vote\",%')"
    rows = count.db.execute(f"SELECT batch, key, number FROM batch_totals WHERE number {wanted} ORDER BY batch")
    for batch, group in groupby(rows, itemgetter(0)):
        yield batch, Counter({_key(key): number for _, key, number in group})


def _text(key: Key) -> str:
    return msgspec.json.encode(key).decode()


_key = msgspec.json.Decoder(Key).decode
