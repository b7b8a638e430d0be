"""What `scan` prints while it runs."""

import sys
from collections import Counter
from typing import TYPE_CHECKING

import click

from ballotocr.cli._result import counted
from ballotocr.cli._table import printable
from ballotocr.count.reconcile import Problem
from ballotocr.count.results import Result
from ballotocr.count.scans import Added

if TYPE_CHECKING:
    from tqdm import tqdm

STATUSES = ("read", "duplicate", "empty", "set-aside", "withdrawn")
USUAL_WHILE_SCANNING = ("short", "unbalanced")  # true of any batch that is still in the feeder


class ScanReport:
    """Names each image that needs attention as soon as it is stored, on standard error."""

    def __init__(self, quiet: bool) -> None:
        self.failed = False
        self._quiet = quiet
        self._shows_bar = not quiet and sys.stderr.isatty()
        self._bar: tqdm | None = None
        self._statuses: Counter[str] = Counter()

    @property
    def set_aside(self) -> int:
        return self._statuses["set-aside"]

    def progress(self, done: int, expected: int) -> None:
        if not self._shows_bar:
            return
        if self._bar is None:
            from tqdm import tqdm

            self._bar = tqdm(total=expected, unit=" images", leave=False, dynamic_ncols=True)
        self._bar.total = expected
        self._bar.update(done - self._bar.n)

    def added(self, images: list[Added]) -> None:
        for image in images:
            self._statuses[image.status] += 1
            if image.status not in ("read", "empty") or image.twin:
                label = "possible rescan" if image.twin else image.status.replace("-", " ")
                page = f", image {image.number}" if image.number > 1 else ""
                self._say(f"{image.file}{page}: {label}. {image.reason}")

    def unlisted(self, error: OSError) -> None:
        self.failed = True
        self._say(f"Error: cannot list the folder {error.filename} ({error.strerror}), so nothing in it was read.")

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def finish(self, before: Result, after: Result) -> None:
        if self._quiet:
            known = set(map(_subject, before.problems))
            for problem in after.problems:
                if problem.kind not in USUAL_WHILE_SCANNING and _subject(problem) not in known:
                    self._say(problem.sentence)
        elif total := self._statuses.total():
            parts = (f"{self._statuses[name]} {name.replace('-', ' ')}" for name in STATUSES if self._statuses[name])
            click.echo(f"{counted(total, 'new image')}: {', '.join(parts)}.\n")
        else:
            click.echo("No new images.\n")

    def _say(self, line: str) -> None:
        if self._bar is not None:
            self._bar.clear()
        click.echo(printable(line), err=True)


def _subject(problem: Problem) -> tuple[object, ...]:
    """What a problem is about, without the figures that change with every sheet."""
    return problem.kind, *(problem.values.get(name) for name in ("batch", "layout", "contest"))
