"""Misplaced sheets, sheets set aside and questions about the form, on generated decks that have no blank.

\b
    python -m benchmarks.registration stress ../shared/data/marks CACHE --first 700000
    python -m benchmarks.registration swapped --first 800000

`benchmarks.accuracy generated` gives the same columns for forms as offices make them.
"""

import csv
import io
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import click
import cv2
import numpy as np
from tqdm import tqdm

from ballotocr.layout.write import dump_layout
from ballotocr.marks.pen import one_of
from ballotocr.paper.simulate import PENS, PRESETS, Electorate, Voter, encode, scan
from ballotocr.paper.simulate.handwriting import SampledHandwriting
from benchmarks.accuracy import FOLDER, JOBS, print_faults, print_placings, scan_options
from benchmarks.decks import print_table
from benchmarks.scoring import Score, run, score_deck
from benchmarks.stress import StressRecipe, lone_table

MIXES = ((6, 6), (9, 3), (3, 9), (14, 2), (15, 1), (1, 1))  # sheets of the layout's style, and of the other
SCANS = ("office", "bitonal", "rough", "photo", "fax")


@click.group(help=__doc__)
def main() -> None:
    cv2.setNumThreads(1)


@main.command()
@click.argument("samples", type=FOLDER)
@click.argument("cache", type=click.Path(file_okay=False, path_type=Path))
@click.option("--first", default=0, show_default=True, help="The first form's seed.")
@click.option("--forms", default=140, show_default=True)
@JOBS
def stress(samples: Path, cache: Path, first: int, forms: int, **options: object) -> None:
    """Spare rows, one fiducial or none, and a poor view of the paper."""
    electorate = Electorate(handwriting=SampledHandwriting([samples]))
    views = defaultdict[str, Score](Score)
    for recipe in tqdm(list(map(StressRecipe, range(first, first + forms))), unit="form", disable=None):
        views[recipe.view].add(score_deck(recipe.deck(cache, electorate), *scan_options(**options)))
    print_placings("View", views)
    print_faults(views)


@main.command()
@click.option("--first", default=0, show_default=True, help="The first form's seed.")
@click.option("--forms", default=30, show_default=True)
def swapped(first: int, forms: int) -> None:
    """Two styles that differ in the places of two names, shuffled together. The layout is that of one."""
    totals = defaultdict[str, Counter[str]](Counter)
    for seed in tqdm(range(first, first + forms), unit="form", disable=None):
        kind = SCANS[seed % len(SCANS)]
        totals[kind].update(_swapped_deck(seed, kind, MIXES[seed % len(MIXES)]))
    columns = "Sheets of the other style", "Counted", "Pending", "Set aside"
    print_table(["Scan", *columns], ([kind, *(total[name] for name in columns)] for kind, total in totals.items()))


def _swapped_deck(seed: int, kind: str, mix: tuple[int, int]) -> Counter[str]:
    (layout, own), (_, other) = (lone_table(np.random.default_rng(seed), swap) for swap in (False, True))
    rng, conditions = np.random.default_rng(seed), PRESETS[kind]
    styles = rng.permutation(np.repeat([0, 1], mix)).tolist()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "images").mkdir()
        (folder / "ballot.yaml").write_text(dump_layout(layout), "utf-8")
        for number, style in enumerate(styles):
            voter = Voter(Electorate(), PENS[one_of(conditions.pens, rng)], rng)
            paper, truth = voter.vote((own, other)[style].at(conditions.dpi), layout, 1)
            image = scan(paper, conditions.draw([cell.rect for cell, _ in truth], rng), rng)
            name = f"{number:02}-{style}.{'jpg' if conditions.file_format == 'jpeg' else 'tif'}"
            (folder / "images" / name).write_bytes(encode([image], conditions.file_format))
        run("scan", folder / "images", "--layout", folder / "ballot.yaml", "--out", folder / "count")
        marks = csv.DictReader(io.StringIO(run("export", "marks", folder / "count")))
        foreign = [(row["file"], row["review"]) for row in marks if "-1." in row["file"]]
    read, counted = {file for file, _ in foreign}, {file for file, review in foreign if review == "no"}
    if counted:
        click.echo(f"Form {seed}, {mix[0]} and {mix[1]} sheets: {len(counted)} counted")
    figures = {"Counted": len(counted), "Pending": len(read - counted), "Set aside": mix[1] - len(read)}
    return Counter(figures | {"Sheets of the other style": mix[1]})


if __name__ == "__main__":
    main()
