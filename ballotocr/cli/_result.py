"""A result as text."""

import click

from ballotocr.cli._table import printable, table
from ballotocr.count.contests import ContestResult, OptionResult
from ballotocr.count.reconcile import Batch
from ballotocr.count.results import Result

BASES = {
    "valid": "the valid ballots, blank ones included",
    "valid-marked": "the valid ballots that are not blank",
    "cast": "the ballots cast",
    "eligible": "the eligible voters",
}
STATES = ("counted", "pending", "duplicate", "empty", "set_aside", "rejected", "withdrawn")
MOST_PROBLEMS = 20  # lines


def print_result(result: Result, batches: bool = False) -> None:
    """The table of batches is shown when asked for, or when there is a manifest."""
    sections = [f"{printable(result.title)}: {result.status} result\n{_summary(result.total)}"]
    sections += map(_contest, result.contests)
    if result.batches and (batches or result.total.expected is not None):
        sections.append(_batches(result))
    sections.append("\n".join([*_notes(result), f"Digest: {result.digest}"]))
    click.echo("\n\n".join(sections))


def print_batches(result: Result) -> None:
    click.echo("\n\n".join([_summary(result.total), _batches(result), "\n".join(_notes(result))]).rstrip())


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _figures(record: Batch | ContestResult, names: tuple[str, ...]) -> str:
    """The first figure, and the others that are not zero."""
    shown = [name for name in names if name == names[0] or getattr(record, name)]
    return ", ".join(f"{getattr(record, name)} {name.replace('_', ' ')}" for name in shown)


def _summary(total: Batch) -> str:
    expected = "" if total.expected is None else f" of {total.expected} expected"
    if not total.images:
        return f"Zero report: 0 ballots{expected}. Nothing has been scanned, and every total is 0."
    return f"{counted(total.ballots, 'ballot')}{expected}. {counted(total.images, 'image')}: {_figures(total, STATES)}."


def _contest(contest: ContestResult) -> str:
    seats = f" ({counted(contest.seats, 'seat')})" if contest.seats else ""
    fates = _figures(contest, ("valid", "overvoted", "undervoted", "voided", "pending"))
    blank = f"; {contest.blank} of the valid blank" if contest.blank else ""
    options = sorted(contest.options, key=lambda option: -option.approvals) if contest.seats else contest.options
    needed = ["needed"] if contest.threshold else []
    rows: list[list[object]] = [["", *contest.responses, *needed, ""]]
    for option in options:
        name = f"{option.name} (write-in)" if option.written_in else option.name
        votes = [option.votes.get(response, 0) for response in contest.responses]
        rows.append([name, *votes, *([option.needed] if needed else []), _outcome(option)])
    notes = [f"  {printable(note)}" for note in _contest_notes(contest)]
    heading = f"{printable(contest.title)}{seats}\n  {counted(contest.ballots, 'ballot')}: {fates}{blank}"
    return "\n".join([heading, table(rows), *notes])


def _outcome(option: OptionResult) -> str:
    return f"{option.outcome}, by lot" if option.by_lot else option.outcome


def _contest_notes(contest: ContestResult) -> list[str]:
    notes = []
    if threshold := contest.threshold:
        base = BASES[threshold.of] if isinstance(threshold.of, str) else " + ".join(threshold.of)
        notes.append(f"Threshold: {'more than' if threshold.more_than else 'at least'} {threshold.ratio} of {base}.")
    elif not contest.seats:
        notes.append("The layout gives no threshold, so nothing is declared passed or failed.")
    if contest.quorum:
        notes.append(f"Quorum: {counted(contest.quorum, 'ballot')}, {'met' if contest.quorate else 'NOT met'}.")
    if tied := contest.named("tied"):
        notes.append(f"{len(tied)} are tied for {counted(contest.open_seats, 'seat')}. `ballotocr lot` records a draw.")
    elif contest.seats and contest.open_seats and contest.ballots:
        notes.append(f"{counted(contest.open_seats, 'seat')} not filled.")
    if contest.could_change:
        notes.append("What is pending or set aside could still change this outcome.")
    return notes


def _batches(result: Result) -> str:
    figures = [name for name in ("expected", "ballots", *STATES) if name == "ballots" or getattr(result.total, name)]
    rows: list[list[object]] = [["", *(name.replace("_", " ") for name in figures), ""]]
    rows += [[each.name, *(getattr(each, name) for name in figures), ", ".join(each.flags)] for each in result.batches]
    return f"Batches\n{table(rows)}"


def _notes(result: Result) -> list[str]:
    awaited = {batch.name for batch in result.batches if batch.expected and not batch.images}
    notes = [
        f"{'ERROR' if problem.error else 'Warning'}: {printable(problem.sentence)}"
        for problem in result.problems
        if problem.values.get("batch") not in awaited
    ]
    if len(notes) > MOST_PROBLEMS:
        notes[MOST_PROBLEMS:] = [f"... and {len(notes) - MOST_PROBLEMS} more, flagged in batches.csv."]
    if awaited:
        notes.append(f"Batches of the manifest with nothing scanned yet: {len(awaited)}.")
    if waiting := result.total.pending + result.total.set_aside:
        notes.append(f"Waiting for `ballotocr review`: {counted(waiting, 'sheet')}.")
        if not result.could_change and any(contest.seats or contest.threshold for contest in result.contests):
            notes.append("What is pending or set aside cannot change any outcome.")
    return notes
