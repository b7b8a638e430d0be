"""The result of a count: all that the table, the CSV files, the JSON and the report show."""

from collections import Counter
from typing import Literal

from msgspec import Struct

from ballotocr.count.contests import ContestResult, contest_results
from ballotocr.count.events import Drawn
from ballotocr.count.reconcile import Batch, Problem, account, ballots_of, problem, reconcile
from ballotocr.count.sheets import untried
from ballotocr.count.store import Count
from ballotocr.count.totals import Key, batch_totals, recount, running_totals


class Rejection(Struct):
    state: str  # set-aside, rejected (no ballot), void (a ballot cast, but invalid) or withdrawn
    reason: str
    sheets: int


class Result(Struct):
    title: str
    status: Literal["provisional", "final"]
    digest: str
    contests: list[ContestResult]
    total: Batch  # of all batches
    batches: list[Batch]
    rejections: list[Rejection]
    problems: list[Problem]
    models: dict[str, str]  # names, by digest

    @property
    def could_change(self) -> bool:
        return any(contest.could_change for contest in self.contests)


def result_of(count: Count, afresh: bool = False) -> Result:
    """From the running totals, or `afresh` from every sheet's marks."""
    with count.decoding():
        if afresh:
            totals = recount(count)
            if (overall := totals.overall()) != running_totals(count):
                raise count.damaged("its sheets do not add up to its running totals")
            return _result(count, overall, totals.batches)
        return _result(count, running_totals(count), dict(batch_totals(count, votes=False)))


def contests_of(count: Count, totals: Counter[Key]) -> list[ContestResult]:
    names = {contest.id for layout in count.layouts for contest in layout.contests}
    lots = {name: lot for name in names if (lot := count.setting(f"lot:{name}", Drawn))}
    return contest_results(count.layouts, totals, lots)


def _result(count: Count, overall: Counter[Key], by_batch: dict[str, Counter[Key]]) -> Result:
    layouts, manifest = count.layouts, count.setting("manifest", dict[str, int])
    contests = contests_of(count, overall)
    batches, batch_problems = reconcile(layouts, overall, by_batch, manifest)
    problems = [
        problem("over-issued", layout=layout.id, ballots=ballots, issued=layout.issued)
        for layout in layouts
        if layout.issued and (ballots := ballots_of(layout, overall)) > layout.issued
    ]
    problems += [
        problem("over-eligible", contest=contest.title, ballots=contest.ballots, eligible=contest.eligible)
        for contest in contests
        if contest.eligible and contest.ballots > contest.eligible
    ]
    if len(layouts) > 1 and (sheets := len(untried(count))):
        problems.append(problem("untried", sheets=sheets))
    problems += [
        problem(key[1], sheets=sheets) for key, sheets in sorted(overall.items()) if key[0] == "held" and sheets
    ]
    reasons = sorted((key[1:], sheets) for key, sheets in overall.items() if key[0] == "reason")
    return Result(
        title=" / ".join(dict.fromkeys(layout.title or layout.id for layout in layouts)),
        status="final" if count.closed else "provisional",
        digest=count.digest,
        contests=contests,
        total=account("", sum(manifest.values()) if manifest else None, layouts, overall),
        batches=batches,
        rejections=[Rejection(state, reason, sheets) for (state, reason), sheets in reasons],
        problems=problems + batch_problems,
        models=count.setting("models", dict[str, str], {}),
    )
