"""What `train-nmf` and `evaluate` share: their progress bar, and the tables that they print."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ballotocr.cli._table import table

if TYPE_CHECKING:
    import numpy as np

    from ballotocr.marks.model import Model
    from ballotocr.methods.loop import Progress
    from ballotocr.training.corpus import Corpus
    from ballotocr.training.trainer import Steps
    from ballotocr.training.trial import Rates, Trial

SIZE = click.IntRange(2_000, 2_000_000)
RANK = click.IntRange(4, 256)
MODEL_FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
REVIEW_SHARES = (0.005, 0.01, 0.02, 0.04, 0.08)
RATE_HEADINGS = ("Marks", "Review", "Wrong", "Odd marks", "Odd counted")

samples_argument = click.argument("samples", nargs=-1, type=click.Path(exists=True, path_type=Path))


@contextmanager
def shown_steps() -> Iterator[Steps]:
    """A bar for each step on a terminal, and a line for each elsewhere."""
    import cv2
    from tqdm import tqdm

    cv2.setNumThreads(1)  # marks are tiny, and OpenCV's threads only wait on each other
    with tqdm(disable=None, leave=False, bar_format="{l_bar}{bar}| {remaining}") as bar:

        def advance(done: int, total: int) -> None:
            bar.total = total
            bar.update(done - bar.n)

        def start(step: str) -> Progress:
            if bar.disable:
                click.echo(step, err=True)
            bar.set_description(step, refresh=False)
            bar.reset()
            return advance

        yield start


def print_table(title: str, rows: list[tuple[object, ...]]) -> None:
    click.echo(f"\n{title}\n{table(rows)}")


def rate_cells(rates: Rates) -> tuple[object, ...]:
    return rates.marks, f"{rates.review_share:.1%}", rates.wrong, rates.odd, rates.odd_counted


def print_confusion(trial: Trial) -> None:
    from ballotocr.marks.tiles import NAMES

    rows = [(name, *counts) for name, counts in zip(NAMES, trial.confusion.tolist(), strict=True)]
    print_table("Confusion: true shapes down, best guesses across", [("", *NAMES), *rows])


def print_stages(trial: Trial, threshold: float) -> None:
    rows = []
    for name, reached in ("structure", trial[trial.settled]), ("nmf", trial[~trial.settled]), ("both", trial):
        rates = reached.at(threshold)
        rows.append((name, f"{rates.marks / max(trial.is_mark.sum(), 1):.1%}", *rate_cells(rates)))
    print_table(f"By stage, at the review threshold of {threshold:.4f}", [("Stage", "Share", *RATE_HEADINGS), *rows])


def print_sources(trial: Trial, sources: np.ndarray, threshold: float) -> None:
    rows = [(source, *rate_cells(trial[sources == source].at(threshold))) for source in sorted(set(sources))]
    print_table("By source", [("Source", *RATE_HEADINGS), *rows])


def print_curve(trial: Trial) -> None:
    rows = [
        (f"{threshold:.4f}", *rate_cells(trial.at(threshold))) for threshold in map(trial.threshold_for, REVIEW_SHARES)
    ]
    print_table("Wrong counts against review", [("Threshold", *RATE_HEADINGS), *rows])


def print_change(current: Model, new: Model, held_out: dict[str, Corpus]) -> None:
    from ballotocr.training.trial import Trial

    rows, faults = [], {"current": 0, "new": 0}
    for title, corpus in held_out.items():
        for name, model in ("current", current), ("new", new):
            trial = Trial.of(model, corpus)
            rates = trial.at(model.threshold)
            faults[name] += rates.wrong + rates.odd_counted
            rows.append((title, name, f"{trial.accuracy:.2%}" if rates.marks else "", *rate_cells(rates)))
    print_table("Held-out change against the current model", [("Held out", "Model", "Accuracy", *RATE_HEADINGS), *rows])
    if faults["new"] > faults["current"]:
        click.echo(
            f"The new model counts {faults['new']} held-out marks that it should not, against {faults['current']}."
        )
