"""Miscounts and review on over 100,000 simulated marks, and on any decks with known marks.

\b
    python -m benchmarks.accuracy generated ../shared/data/marks CACHE --first 500000
    python -m benchmarks.accuracy simulated ../shared/data/marks CACHE --curve docs/accuracy.svg
    python -m benchmarks.accuracy decks ../shared/data/decks/*

The simulated voters copy only the held-out samples, as `simulate --samples` does. Decks stay in the folder CACHE
(about 2 GB), so a second run only scans. Empty it after changing the simulator or the forms.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import click
import cv2
from tqdm import tqdm

from ballotocr.paper.simulate import Electorate
from ballotocr.paper.simulate.handwriting import SampledHandwriting
from benchmarks.curve import Point, curve_svg
from benchmarks.decks import OfficeRecipe, Recipe, cached_deck, print_table
from benchmarks.forms import FORMS
from benchmarks.scoring import THRESHOLDS, Score, score_deck

CLEAN, HARD = "office, bitonal, pdf, colour", "rough, photo, fax"
BALLOTS = {"office": 260, "bitonal": 200, "pdf": 120, "colour": 80, "rough": 200, "photo": 100, "fax": 60}  # a form
COLUMNS = "Images", "Marks", "Wrong", "Wrong in 10,000", "Review", "Odd marks counted", "Unread"
FOLDER = click.Path(exists=True, file_okay=False, path_type=Path)
JOBS = click.option("--jobs", type=int, help="Workers of each scan.  [default: all cores]")
MODEL = click.option("--model", type=click.Path(exists=True), help="Instead of the embedded model.")


def recipes() -> Iterator[Recipe]:
    """Every form under all conditions. Half the decks have a blank, and a third have shaded rows."""
    for row, (conditions, ballots) in enumerate(BALLOTS.items()):
        for column, form in enumerate(FORMS):
            yield Recipe(form, conditions, ballots, blank=(row + column) % 2 == 1, shaded=(row + column) % 3 == 2)


def point(tally: Counter[str]) -> Point:
    marks = max(tally["marks"], 1)
    return 100 * tally["review"] / marks, 10_000 * tally["wrong"] / marks


def figures(tally: Counter[str]) -> list[str]:
    review, wrong = point(tally)
    odd = f"{tally['odd counted']} of {tally['odd']:,} ({tally['odd counted'] / max(tally['odd'], 1):.1%})"
    counts = [f"{tally[name]:,}" for name in ("images", "marks", "wrong")]
    return [*counts, f"{wrong:.1f}", f"{review:.1f}%", odd, str(tally["unread"])]


def stage_rows(pools: dict[str, Score]) -> Iterator[list[str]]:
    for name, pool in pools.items():
        for stage in ("structure", "nmf", "context", "person"):
            tally = pool.by_stage[stage]
            errors = ["", ""] if stage == "person" else [str(tally["wrong"]), f"{point(tally)[1]:.1f}"]
            yield [name, stage, f"{tally['marks'] / max(pool.total['marks'], 1):.1%}", *errors]


def print_scores(heading: str, scores: dict[str, Score]) -> None:
    print_table([heading, *COLUMNS], ([name, *figures(score.total)] for name, score in scores.items()))


def print_placings(heading: str, scores: dict[str, Score]) -> None:
    columns = {"images": "Sheets", "misplaced": "Misplaced", "unread": "Set aside", "held": "Held by a form question"}
    rows = ([name, *(f"{score.total[column]:,}" for column in columns)] for name, score in scores.items())
    print_table([heading, *columns.values()], rows)


def print_faults(scores: dict[str, Score]) -> None:
    print("\nCounted wrongly:", *(fault for score in scores.values() for fault in score.faults), sep="\n  ")


def scan_options(**given: object) -> list[str]:
    return [f"--{name}={value}" for name, value in given.items() if value]


@click.group(help=__doc__)
def main() -> None:
    cv2.setNumThreads(1)


@main.command()
@click.argument("samples", type=FOLDER)
@click.argument("cache", type=click.Path(file_okay=False, path_type=Path))
@click.option("--only", default="", metavar="TEXT", help="Only the decks with this in their name.")
@click.option("--curve", type=click.Path(dir_okay=False, path_type=Path), help="Draw the curve in this SVG file.")
@JOBS
@MODEL
def simulated(samples: Path, cache: Path, only: str, curve: Path | None, **options: object) -> None:
    """Every form of benchmarks/forms.py under seven conditions."""
    electorate = Electorate(handwriting=SampledHandwriting([samples]))
    pools, by_conditions, by_form, by_deck = (defaultdict[str, Score](Score) for _ in range(4))
    for recipe in tqdm([recipe for recipe in recipes() if only in recipe.name], unit="deck", disable=None):
        score = by_deck[recipe.name] = score_deck(cached_deck(recipe, cache, electorate), *scan_options(**options))
        pools[HARD if recipe.conditions in HARD.split(", ") else CLEAN].add(score)
        by_conditions[recipe.conditions].add(score)
        by_form[recipe.form].add(score)
    print_scores("Pool", pools)
    print_scores("Conditions", by_conditions)
    print_scores("Form", by_form)
    print_table(["Pool", "Decided by", "Share of marks", "Wrong", "Wrong in 10,000"], stage_rows(pools))
    points = {name: [point(pool.by_threshold[each]) for each in THRESHOLDS] for name, pool in pools.items()}
    print_table(
        ["Threshold", *(f"{what}: {name}" for name in pools for what in ("Review", "Wrong in 10,000"))],
        (
            [threshold, *(text for review, wrong in row for text in (f"{review:.1f}%", f"{wrong:.1f}"))]
            for threshold, *row in zip(THRESHOLDS, *points.values(), strict=True)
        ),
    )
    if curve:
        curve.write_text(curve_svg({name: (points[name], point(pool.total)) for name, pool in pools.items()}))
    print_scores("Simulated deck", by_deck)
    print_faults(by_deck)


@main.command()
@click.argument("samples", type=FOLDER)
@click.argument("cache", type=click.Path(file_okay=False, path_type=Path))
@click.option("--first", default=0, show_default=True, help="The first form's seed. Training uses those from 900,000.")
@click.option("--forms", default=240, show_default=True)
@JOBS
@MODEL
def generated(samples: Path, cache: Path, first: int, forms: int, **options: object) -> None:
    """Forms as offices make them, a new one for each seed."""
    electorate = Electorate(handwriting=SampledHandwriting([samples]))
    pools, by_conditions = (defaultdict[str, Score](Score) for _ in range(2))
    for recipe in tqdm(list(map(OfficeRecipe, range(first, first + forms))), unit="form", disable=None):
        score = score_deck(cached_deck(recipe, cache, electorate), *scan_options(**options))
        pool = "tables" if recipe.kind == "table" else "small boxes and bubbles"
        pools[pool].add(score)
        by_conditions[f"{pool}, {recipe.conditions}"].add(score)
    print_scores("Pool", pools)
    print_scores("Conditions", dict(sorted(by_conditions.items())))
    print_placings("Pool", pools)
    print_table(["Pool", "Decided by", "Share of marks", "Wrong", "Wrong in 10,000"], stage_rows(pools))
    print_faults(pools)


@main.command()
@click.argument("folders", nargs=-1, required=True, type=FOLDER)
@JOBS
@MODEL
def decks(folders: tuple[Path, ...], **options: object) -> None:
    """Folders that hold ballot.yaml, images/ and truth.csv."""
    scores = {folder.name: score_deck(folder, *scan_options(**options)) for folder in folders}
    print_scores("Deck", scores)
    print_faults(scores)


if __name__ == "__main__":
    main()
