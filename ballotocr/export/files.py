"""The CSV files that stand in a count's folder."""

import os
import time
from collections.abc import Iterator
from pathlib import Path

from ballotocr.count.results import Result, result_of
from ballotocr.count.store import Count, is_scanning
from ballotocr.export.spreadsheet import BYTE_ORDER_MARK, Row, csv_text

LOOKS, CATCHING_UP = 3, 0.1  # seconds between looks: the files follow a decision by a few milliseconds


def tally_rows(result: Result) -> Iterator[Row]:
    yield "contest", "option", "response", "votes", "status"
    for contest in result.contests:
        for option in contest.options:
            for response, votes in option.votes.items():
                yield contest.id, option.name, response, votes, result.status


def contest_rows(result: Result) -> Iterator[Row]:
    """`ballots` is always valid + overvoted + pending, so `overvoted` takes in the other invalid ballots."""
    yield "contest", "ballots", "valid", "overvoted", "pending", "blank", "undervoted", "voided"
    for each in result.contests:
        yield each.id, each.ballots, each.valid, each.invalid, each.pending, each.blank, each.undervoted, each.voided


def outcome_rows(result: Result) -> Iterator[Row]:
    yield "contest", "option", "approvals", "needed", "outcome", "by_lot", "could_change", "status"
    for contest in result.contests:
        for option in contest.options:
            answers = ("yes" if flag else "no" for flag in (option.by_lot, contest.could_change))
            yield contest.id, option.name, option.approvals, option.needed, option.outcome, *answers, result.status


def batch_rows(result: Result) -> Iterator[Row]:
    figures = "expected", "ballots", "counted", "pending", "duplicate", "empty", "set_aside", "rejected", "withdrawn"
    yield "batch", *figures, "flags"
    for batch in result.batches:
        yield batch.name, *(getattr(batch, figure) for figure in figures), " ".join(batch.flags)


FILES = {"tally.csv": tally_rows, "contests.csv": contest_rows, "results.csv": outcome_rows, "batches.csv": batch_rows}


def stale_files(result: Result, folder: Path) -> dict[Path, bytes]:
    """The files that are missing or do not show this result, with what each should hold."""
    due = {folder / name: (BYTE_ORDER_MARK + csv_text(rows(result))).encode() for name, rows in FILES.items()}
    return {path: data for path, data in due.items() if not path.is_file() or path.read_bytes() != data}


def altered_files(count: Count) -> list[Path]:
    """Files that do not show the count's result. During a scan they lag behind it, and are not judged."""
    for _ in range(LOOKS):
        stale = [path for path in stale_files(result_of(count), count.folder) if path.exists()]
        if not stale or is_scanning(count.folder):
            return []
        time.sleep(CATCHING_UP)
    return stale


def write_result(result: Result, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for path, data in stale_files(result, folder).items():
        replace_file(path, data)


def write_files(count: Count) -> Result:
    """Brings the count's own files up to date. Holding the write lock keeps an older result from landing last."""
    with count.writing():
        result = result_of(count)
        write_result(result, count.folder)
    return result


def replace_file(path: Path, data: bytes) -> None:
    """A reader sees the old file or the new one, whenever this process dies."""
    partial = path.with_name(f".{path.name}.part")
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
