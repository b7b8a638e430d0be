"""Do colour deconvolution and watershed read more marks than the reader's own simpler steps?

    python -m benchmarks.ink_methods [--sheets 24]

Each contender takes the place of one step in the real reader, which then reads the same simulated sheets.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial, partialmethod
from time import process_time
from typing import Any
from unittest.mock import patch

import click
import cv2
import numpy as np
from scipy import ndimage
from threadpoolctl import threadpool_limits

from ballotocr.ink.blots import Blots
from ballotocr.ink.seals import Seals, find_seals, without_seal
from ballotocr.ink.tangles import Tangle
from ballotocr.intake.decode import open_image
from ballotocr.layout.load import parse_layout
from ballotocr.layout.model import Form, Rect
from ballotocr.marks.model import IS_KIND, KINDS, load_model
from ballotocr.methods.deconvolution import Solver
from ballotocr.methods.watershed import flood, watershed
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


def touching_sheets(blank: Paper, count: int) -> Iterator[Sheet]:
    """Pairs of marks in neighbouring cells, pushed together until their ink meets."""
    for seed in range(count):
        rng, paper, pen = np.random.default_rng(seed), blank, PENS[("black", "blue", "felt")[seed % 3]]
        truth: dict[int, str] = {}
        for upper in range(0, ROWS, 3):
            while True:
                kinds, pair = rng.choice(list(KINDS), 2), blank
                for cell, kind, towards in zip(CELLS[upper:], kinds, (1, -1), strict=False):
                    moved = cell._replace(x=cell.x + rng.uniform(-2, 2), y=cell.y + towards * rng.uniform(0.5, 2))
                    pair = pair.marked(moved, DRAWN[kind], pen, rng, size=rng.uniform(0.7, 1))
                if set.intersection(*({(i.top + y, i.left + x) for y, x in np.argwhere(i.cover)} for i in pair.inks)):
                    break
            paper = Paper(paper.printed, paper.dpi, paper.inks + pair.inks)
            truth |= dict(enumerate(kinds.tolist(), upper))
        yield encode([scan(paper, Damage(skew=1), seed)], "jpeg"), truth


def unmixed(solver: Solver, depth: int, rgb: np.ndarray, grey: np.ndarray, pixels_per_mm: float) -> Seals | None:
    """The reader's own search for seals, with each then washed out afresh."""
    if seals := find_seals(rgb, grey, pixels_per_mm):
        for window in ndimage.find_objects(cv2.connectedComponents(seals.covered)[1]):
            clean = without_seal(rgb[window], pixels_per_mm, solver, depth)
            np.copyto(seals.washed[window], clean, where=seals.covered[window] > 0)
    return seals


Splitter = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""From the darkness of one blot, and the number from 1 of the cell under each of its pixels, to its owner's number."""


def at_the_rule(dark: np.ndarray, under: np.ndarray) -> np.ndarray:
    return under


def at_the_necks(dark: np.ndarray, under: np.ndarray) -> np.ndarray:
    """The source's watershed, on the filled blot. Each piece goes to the cell that holds most of it."""
    pieces = watershed(ndimage.binary_fill_holes(ndimage.binary_dilation(dark > 0)))
    votes = np.zeros((pieces.max() + 1, under.max() + 1))
    np.add.at(votes, (pieces, under), under > 0)
    return votes.argmax(axis=1)[pieces]


def at_the_faintest(dark: np.ndarray, under: np.ndarray) -> np.ndarray:
    """Watershed on darkness, from each cell's largest piece."""
    markers = np.zeros_like(under)
    for number in np.unique(under[under > 0]):
        pieces = ndimage.label(under == number, np.ones((3, 3)))[0]
        core = pieces == np.bincount(pieces[pieces > 0]).argmax()
        markers[core & (ndimage.distance_transform_edt((under == 0) | (under == number)) > 5)] = number
    return flood(-dark.astype(float), markers, np.ones(dark.shape, bool))


def parted(tangle: Tangle, split: Splitter, blot: Blots, shift: np.ndarray) -> Blots:
    zone, cells, xs, ys, values = tangle.zone, tangle.cells, blot.xs, blot.ys, blot.values
    left, top, width, height = blot.boxes[:, 0]
    cell_of_pixel = zone.cell_at.take((ys - shift[1]) * zone.shape[1] + xs - shift[0], mode="clip")
    places, (dark, under) = (ys - top + 2, xs - left + 2), np.zeros((2, height + 4, width + 4), int)
    dark[places], under[places] = values, (cell_of_pixel[:, None] == cells) @ np.arange(1, len(cells) + 1)
    return Blots(xs, ys, values, (split(dark, under)[places] - 1).clip(0), len(cells))


def fate(reading: CellReading, truth: str, threshold: float) -> str:
    chances = [*(np.array(reading.chances[: len(IS_KIND)]) @ IS_KIND), reading.chances[-1]]
    if reading.doubt or max(chances) < threshold:
        return "reviewed"
    return "right" if [*KINDS, "blank"][np.argmax(chances)] == truth else "wrong"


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
@click.option("--sheets", default=24, show_default=True, help="With seals. Five times as many have touching marks.")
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
    splitters = {
        "Cut at the rule": partialmethod(parted, at_the_rule),
        "The reader's": Tangle._part,
        "Watershed on distance": partialmethod(parted, at_the_necks),
        "Watershed on darkness": partialmethod(parted, at_the_faintest),
    }
    compare(reader, list(touching_sheets(blank, 5 * sheets)), "ballotocr.ink.tangles.Tangle._part", splitters)


if __name__ == "__main__":
    main()
