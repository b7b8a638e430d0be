"""Does low-rank colour deconvolution read more marks under seals than least squares does?

    python -m benchmarks.ink_methods [--sheets 24]

Each contender takes the place of one step in the real reader, which then reads the same simulated sheets.
"""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from time import process_time
from typing import Any
from unittest.mock import patch

import click
import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from ballotocr.imaging.seals import Seals, find_seals, without_seal
from ballotocr.intake.decode import open_image
from ballotocr.layout.load import parse_layout
from ballotocr.layout.model import Form, Rect
from ballotocr.marks.model import IS_KIND, KINDS, load_model
from ballotocr.methods.deconvolution import Solver
from ballotocr.paper.simulate import PENS, Damage, Paper, encode, print_page, scan
from ballotocr.reader import Reader
from ballotocr.reading import CellReading, PageReading

ROWS, TOP, HEIGHT = 12, 20, 9
CELLS = [Rect(70, TOP + HEIGHT * row, 20, HEIGHT) for row in range(ROWS)]
LAYOUT = f"""
id: card
title: Card
pages:
  - size: [105, 148]
    reference_marks: [[6, 6, 5, 5], [94, 6, 5, 5], [6, 137, 5, 5], [20, 6, 5, 5]]
contests:
  - id: members
    title: Members
    seats: unlimited
    marks: {{tick: for, circle: unsure, cross: against, bar: abstain}}
    options:
      - {{names: {[f"Candidate {row}" for row in range(ROWS)]}, cell: {list(CELLS[0])}, step: [0, {HEIGHT}]}}
"""
DRAWN = {"tick": "tick", "circle": "circle", "cross": "cross", "bar": "slash"}
RED, CRIMSON, BLUE = (215, 40, 50), (190, 30, 80), (50, 70, 190)
PAIRINGS = [
    *((pen, seal) for pen in ("black", "pencil") for seal in (RED, CRIMSON, BLUE)),
    ("blue", RED),
    ("red", BLUE),
]
"""A pen of the seal's own colour is left out: no unmixing can part those."""

Sheet = tuple[bytes, dict[int, str]]
"""A JPEG file, and the truth of the cells that count."""


def sealed_sheets(blank: Paper, count: int) -> Iterator[Sheet]:
    """Two seals on each, over marked and empty cells."""
    for seed in range(count):
        rng, paper, truth = np.random.default_rng(seed), blank, {}
        pen, colour = PAIRINGS[seed % len(PAIRINGS)]
        for index, cell in enumerate(CELLS):
            truth[index] = str(rng.choice([*KINDS, "blank", "blank"]))
            paper = paper.marked(cell, DRAWN[truth[index]], PENS[pen], rng) if truth[index] in DRAWN else paper
        for down in (47, 101):
            paper = paper.sealed((rng.uniform(70, 80), down + rng.uniform(-3, 3)), 42, colour)
        tint = (255, 212, 222) if rng.random() < 0.5 else (255, 255, 255)
        damage = Damage(mode="colour", tint=tint, skew=1, shadow=rng.uniform(0, 0.3))
        yield encode([scan(paper, damage, seed)], "jpeg"), truth


def unmixed(solver: Solver, depth: int, rgb: np.ndarray, grey: np.ndarray, pixels_per_mm: float) -> Seals | None:
    with patch("ballotocr.imaging.seals.without_seal", partial(without_seal, solver=solver, depth=depth)):
        return find_seals(rgb, grey, pixels_per_mm)


def fate(reading: CellReading, truth: str, threshold: float) -> str:
    probabilities = [*(np.array(reading.probabilities[: len(IS_KIND)]) @ IS_KIND), reading.probabilities[-1]]
    if reading.doubt or max(probabilities) < threshold:
        return "reviewed"
    return "right" if [*KINDS, "blank"][np.argmax(probabilities)] == truth else "wrong"


def compare(reader: Reader, sheets: list[Sheet], step: str, contenders: dict[str, Any]) -> None:
    click.echo("| Step | Right | Reviewed | Wrong | ms a sheet, whole read |\n" + "| --- " * 5 + "|")
    reader.read(open_image(sheets[0][0]))
    for name, contender in contenders.items():
        with patch(step, contender):
            began = process_time()
            pages = [reader.read(open_image(file)) for file, _ in sheets]
            milliseconds = 1000 * (process_time() - began) / len(sheets)
        fates = Counter(
            fate(page.cells[index], mark, page.threshold) if isinstance(page, PageReading) else "reviewed"
            for page, (_, truth) in zip(pages, sheets, strict=True)
            for index, mark in truth.items()
        )
        click.echo(f"| {name} | {fates['right']} | {fates['reviewed']} | {fates['wrong']} | {milliseconds:.1f} |")
    click.echo()


@click.command(help=__doc__)
@click.option("--sheets", default=24, show_default=True, help="Each has two seals.")
def main(sheets: int) -> None:
    cv2.setNumThreads(1)
    threadpool_limits(1)
    form = Form(parse_layout(LAYOUT), {})
    reader, blank = Reader([form], load_model(None)), print_page(form)
    washers = {
        "No seal removal": lambda *_: None,
        "Least squares (the reader's)": find_seals,
        "LRR": partial(unmixed, "lrr", 1),
        "Nonnegative LRR": partial(unmixed, "nonnegative-lrr", 1),
        "Deep LRR": partial(unmixed, "lrr", 2),
    }
    compare(reader, list(sealed_sheets(blank, sheets)), "ballotocr.ink.page.find_seals", washers)


if __name__ == "__main__":
    main()
