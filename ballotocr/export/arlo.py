"""The two files for a batch comparison audit in Arlo, which wants no other columns and the same batches in both."""

from collections import Counter
from collections.abc import Iterator

from ballotocr.count.reconcile import ballots_of
from ballotocr.count.store import Count
from ballotocr.count.totals import Key, batch_totals
from ballotocr.export.races import races
from ballotocr.export.spreadsheet import csv_text


def manifest(count: Count) -> Iterator[str]:
    yield "Batch Name,Number of Ballots\r\n"
    yield csv_text((batch, ballots) for batch, ballots, _ in _batches(count, votes=False))


def batch_tallies(count: Count) -> Iterator[str]:
    found = races(count)
    columns = [
        (
            f"{race.name} - {choice.name}" if len(found) > 1 else choice.name,
            (race.contest.id, choice.option, choice.response),
        )
        for race in found
        for choice in race.choices
    ]
    yield csv_text([["Batch Name", *(heading for heading, _ in columns)]])
    for batch, _, totals in _batches(count, votes=True):
        yield csv_text([[batch, *(totals["vote", *key] for _, key in columns)]])


def _batches(count: Count, votes: bool) -> Iterator[tuple[str, int, Counter[Key]]]:
    layouts = count.layouts
    for batch, totals in batch_totals(count, votes):
        if ballots := sum(ballots_of(layout, totals) for layout in layouts):
            yield batch, ballots, totals
