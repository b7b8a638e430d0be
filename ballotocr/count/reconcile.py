"""Every sheet accounted for: each batch against the manifest, fronts against backs, and batches against each other."""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from math import log

from msgspec import Struct

from ballotocr.count.totals import Key
from ballotocr.layout.model import Layout

STANDS_OUT = 2.0  # times the rate in the other batches; less is explained by who votes where
SURPRISE = 15.0  # G statistic: chance alone gives it to about one batch in 20,000

PROBLEMS = {
    "over-issued": "{ballots} ballots of {layout} were counted, but only {issued} were issued.",
    "over-eligible": "{contest} has {ballots} ballots, but only {eligible} people may vote.",
    "untried": "Sheets not yet tried against the added style: {sheets}. Run `ballotocr scan` with their images.",
    "form": "Sheets that wait for a question about their form: {sheets}. Answer it in `ballotocr review`.",
    "unlearnt": "Sheets that wait to be read against their form's template: {sheets}. Run `ballotocr scan` again.",
    "short": "Batch {batch} should hold {expected} ballots, but has {ballots}. Sheets set aside there: {set_aside}.",
    "over": "Batch {batch} should hold {expected} ballots, but has {ballots}. Look for sheets scanned twice.",
    "unlisted": "Batch {batch} holds {ballots} ballots, but is not in the manifest.",
    "unbalanced": "In batch {batch}, the sides of {layout} do not balance ({sides}). Scan the missing sides.",
    "overvote": "Batch {batch} has overvotes on {rate} of its sheets, against {usual} elsewhere. Check its images.",
    "review": "Batch {batch} sent {rate} of its sheets to review, against {usual} elsewhere. Check its images.",
}
WARNINGS = ("overvote", "review")


class Problem(Struct):
    kind: str  # a key of PROBLEMS
    values: dict[str, str | int]
    sentence: str
    error: bool  # an error keeps the count from closing; a warning does not


def problem(kind: str, **values: str | int) -> Problem:
    return Problem(kind, values, PROBLEMS[kind].format(**values), error=kind not in WARNINGS)


class Batch(Struct):
    """`ballots` counts papers. The figures after it count images, each under one heading."""

    name: str
    expected: int | None
    ballots: int
    counted: int
    pending: int
    duplicate: int
    empty: int
    set_aside: int
    rejected: int
    withdrawn: int
    flags: list[str]  # keys of PROBLEMS

    @property
    def images(self) -> int:
        return self.read + self.duplicate + self.empty + self.set_aside + self.rejected + self.withdrawn

    @property
    def read(self) -> int:
        return self.counted + self.pending


def sides_read(layout: Layout, totals: Counter[Key]) -> dict[int, int]:
    """How often each side that has a contest was read."""
    pages = sorted({contest.page for contest in layout.contests})
    return {page: totals["side", layout.id, str(page)] for page in pages}


def ballots_of(layout: Layout, totals: Counter[Key]) -> int:
    return max(sides_read(layout, totals).values(), default=0)


def account(name: str, expected: int | None, layouts: Sequence[Layout], totals: Counter[Key]) -> Batch:
    return Batch(
        name,
        expected,
        ballots=sum(ballots_of(layout, totals) for layout in layouts),
        counted=totals["state", "counted"],
        pending=totals["state", "pending"] + totals["state", "suspected"],
        duplicate=totals["state", "duplicate"],
        empty=totals["state", "empty"],
        set_aside=totals["state", "set-aside"],
        rejected=totals["state", "rejected"],
        withdrawn=totals["state", "withdrawn"],
        flags=[],
    )


def loose_name(batch: str) -> str:
    """A batch's name without what typing or a spreadsheet changes: case, width, spacing and leading zeros."""
    name = " ".join(unicodedata.normalize("NFKC", batch).casefold().replace("\\", "/").split()).strip("/")
    return name.lstrip("0") or "0" if name.isdigit() else name


def reconcile(
    layouts: Sequence[Layout], overall: Counter[Key], batches: dict[str, Counter[Key]], manifest: dict[str, int] | None
) -> tuple[list[Batch], list[Problem]]:
    expected = dict(manifest or {})
    unmatched = {loose_name(name): name for name in expected if name not in batches}
    for name in sorted(batches):
        if name not in expected and loose_name(name) in unmatched:
            expected[name] = expected.pop(unmatched.pop(loose_name(name)))
    accounts, problems = [], []
    for name in sorted({*batches, *expected}):
        totals = batches.get(name, Counter())
        batch = account(name, expected.get(name), layouts, totals)
        found = [*_unbalanced(name, layouts, totals, overall), *_unusual(name, totals, overall)]
        found += _against_manifest(batch) if manifest else ()
        batch.flags = [each.kind for each in found]
        accounts.append(batch)
        problems += found
    return accounts, problems


def _against_manifest(batch: Batch) -> Iterator[Problem]:
    if batch.expected is None:
        if batch.ballots:
            yield problem("unlisted", batch=batch.name, ballots=batch.ballots)
    elif batch.ballots != batch.expected:
        kind = "short" if batch.ballots < batch.expected else "over"
        yield problem(kind, batch=batch.name, expected=batch.expected, ballots=batch.ballots, set_aside=batch.set_aside)


def _unbalanced(name: str, layouts: Sequence[Layout], totals: Counter[Key], overall: Counter[Key]) -> Iterator[Problem]:
    for layout in layouts:
        sides = sides_read(layout, totals)
        # A one-sided scanner may leave all the fronts in one folder and all the backs in another.
        apart = 0 in sides.values() and len(set(sides_read(layout, overall).values())) == 1
        if len(set(sides.values())) > 1 and not apart:
            yield problem("unbalanced", batch=name, layout=layout.id, sides=" / ".join(map(str, sides.values())))


def _unusual(name: str, totals: Counter[Key], overall: Counter[Key]) -> Iterator[Problem]:
    here, everywhere = (sum(t["state", s] for s in ("counted", "pending", "suspected")) for t in (totals, overall))
    if not 0 < here < everywhere:
        return
    for kind in WARNINGS:
        hits, all_hits = totals["flag", kind], overall["flag", kind]
        rate, usual = hits / here, (all_hits - hits) / (everywhere - here)
        apart = _likelihood(hits, here) + _likelihood(all_hits - hits, everywhere - here)
        if rate > STANDS_OUT * usual and 2 * (apart - _likelihood(all_hits, everywhere)) > SURPRISE:
            yield problem(kind, batch=name, rate=f"{rate:.1%}", usual=f"{usual:.1%}")


def _likelihood(hits: int, trials: int) -> float:
    """The log-likelihood of a sample at its own rate."""
    return sum(part * log(part / trials) for part in (hits, trials - hits) if part)
