"""How many rescans are found, and how many other sheets are held by mistake.

    python -m benchmarks.rescans simulated [--papers 200] [--sheets 100000]
    python -m benchmarks.rescans real ../shared/data/decks

`simulated` marks small ballots, scans each paper several times and reads the images with the real reader. Everybody
votes alike, with five marks or with one. The count is filled up with sheets put together from those readings: one
sheet's aim, other marks' shapes. They repeat shapes more often than real voters would.
"""

import io
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path

import click
import cv2
import msgspec
import numpy as np
from PIL import Image

from ballotocr.count.binding import start
from ballotocr.count.rescans.finder import find_rescans
from ballotocr.count.rescans.marks import marks_of
from ballotocr.count.scans import NewSheet
from ballotocr.count.store import Count
from ballotocr.intake.decode import open_document, open_image
from ballotocr.intake.page import PageImage
from ballotocr.layout.load import load_form, parse_layout
from ballotocr.layout.model import Form
from ballotocr.marks.model import load_model
from ballotocr.paper.simulate import PENS, PRESETS, Electorate, Voter, encode, print_page, scan
from ballotocr.reader import Reader
from ballotocr.reading import CellReading, Handwriting, PageReading
from ballotocr.shapes import READINGS

CARDS = {
    "cells-24x9": ("cell", "[tick, cross, circle]", [60, 22, 24, 9], 9),
    "cells-14x8": ("cell", "[tick, cross, circle]", [60, 22, 14, 8], 8),
    "ovals-5x3": ("oval", "[filled]", [62, 24, 5, 3], 9),
}
SCANNERS = ("office", "bitonal", "rough", "photo")
PEN_NAMES = ("black", "blue", "pencil", "felt")
MARKS = 5
STACK = 10
SHEETS_PER_CALL = 100
BLANK = CellReading(tuple(float(name == "blank") for name in READINGS))

Scans = dict[str, dict[int, PageReading]]  # by scanner, then by paper


def card(name: str) -> Form:
    target, marks, cell, step = CARDS[name]
    corners = "[6, 6, 5, 5], [94, 6, 5, 5], [6, 79, 5, 5], [94, 79, 5, 5], [18, 7, 12, 3]"
    options = f"[{{names: [A, B, C, D, E], cell: {cell}, step: [0, {step}]}}]"
    contest = f"{{id: all, seats: {MARKS}, target: {target}, marks: {marks}, options: {options}}}"
    text = f"{{id: card, pages: [{{size: [105, 90], reference_marks: [{corners}]}}], contests: [{contest}]}}"
    return Form(parse_layout(text), {})


def read_papers(form: Form, papers: int, seed: int, scanners: Sequence[str] = SCANNERS) -> Scans:
    reader, blank, rng = Reader([form], load_model(None)), print_page(form), np.random.default_rng(seed)
    rects = [cell.rect for cell in form.layout.cells(1)]
    scans: Scans = defaultdict(dict)
    for number in range(papers):
        truth: list[str] = []
        while len(truth) < MARKS:
            voter = Voter(Electorate(odd_marks=0), PENS[PEN_NAMES[number % len(PEN_NAMES)]], rng)
            paper, cells = voter.vote(blank, form.layout, 1)
            truth = [mark for _, mark in cells if mark != "blank"]
        for name, preset in {"first": "office", **{name: name for name in scanners}}.items():
            conditions = replace(PRESETS[preset], upside_down=0.5, corners=0)
            pixels = scan(paper, conditions.draw(rects, rng), rng)
            outcome = reader.read(open_image(encode([pixels], conditions.file_format, quality=conditions.quality)))
            if isinstance(outcome, PageReading):
                scans[name][number] = outcome
    return scans


def fed_again(image: PageImage, rng: np.random.Generator) -> PageImage:
    pixels = (image.rgb if image.has_colour else image.grey)(max(image.size))
    angle = rng.uniform(-2, 2) + rng.choice([0, 180])
    turned = Image.fromarray(pixels).rotate(angle, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
    turned.save(file := io.BytesIO(), "JPEG", quality=80)
    return open_image(file.getvalue())


def look_alikes(readings: Sequence[PageReading], seed: int) -> Iterator[PageReading]:
    whole = [reading for reading in readings if all(cell.handwriting for cell in reading.cells)]
    hands = np.array([[msgspec.to_builtins(cell.handwriting) for cell in reading.cells] for reading in whole])
    aims = hands[:, :, :2].mean(axis=1)
    misses = (hands[:, :, :2] - aims[:, None]).std(axis=(0, 1))
    shapes = np.array([[cell.best_guess for cell in reading.cells] for reading in whole])
    marks = {shape: hands[shapes == shape] for shape in np.unique(shapes)}
    rng = np.random.default_rng(seed)
    while True:
        voter = rng.integers(len(whole))
        drawn = np.array([marks[shape][rng.integers(len(marks[shape]))] for shape in shapes[voter]])
        drawn[:, :2] = aims[voter] + rng.normal(0, misses, (MARKS, 2))
        drawn[:, 2:] *= rng.normal(1, 0.04, drawn[:, 2:].shape)
        cells = zip(whole[voter].cells, drawn.tolist(), strict=True)
        marked = tuple(CellReading(cell.probabilities, handwriting=Handwriting(*hand)) for cell, hand in cells)
        yield msgspec.structs.replace(whole[voter], cells=marked)


def first_mark_only(reading: PageReading) -> PageReading:
    return msgspec.structs.replace(reading, cells=(reading.cells[0], *[BLANK] * (MARKS - 1)))


class Index:
    def __init__(self, form: Form) -> None:
        self.count, self.seconds = Count(Path(), ":memory:"), 0.0
        start(self.count, [form])
        self.count.db.execute("BEGIN")

    def add(self, sheets: Iterator[tuple[str, PageReading]]) -> dict[str, str]:
        """Returns the twin of each sheet that is held."""
        twins: dict[str, str] = {}
        while new := [NewSheet(0, name, "", reading) for name, reading in islice(sheets, SHEETS_PER_CALL)]:
            began = time.process_time()
            twins |= {rescan.sheet: rescan.twin for rescan in find_rescans(self.count, new)}
            self.seconds += time.process_time() - began
        return twins

    def tried(self, sheets: list[tuple[str, PageReading]]) -> dict[str, str]:
        """As `add`, but leaves the index as it was."""
        self.count.db.execute("SAVEPOINT trial")
        twins = self.add(iter(sheets))
        self.count.db.execute("ROLLBACK TO trial")
        return twins

    def found(self, sheets: list[tuple[int, PageReading]]) -> int:
        """How many of these rescans are held beside the right paper."""
        twins = self.tried([(f"again {paper}", reading) for paper, reading in sheets])
        return sum(twins.get(f"again {paper}") == f"paper {paper}" for paper, _ in sheets)


def measure(form: Form, scans: Scans, sheets: int, stacks: bool) -> str:
    cut = first_mark_only if stacks else lambda reading: reading
    first, index = scans["first"], Index(form)
    false = index.add((f"paper {paper}", cut(reading)) for paper, reading in first.items())
    others = islice(look_alikes(list(first.values()), seed=1), max(0, sheets - len(first)))
    false |= index.add((f"other {number}", cut(reading)) for number, reading in enumerate(others))
    row = f"{len(false):7}{1000 * index.seconds / sheets:7.2f}"
    for scanner in SCANNERS:
        again = [(paper, cut(reading)) for paper, reading in scans[scanner].items() if paper in first]
        size = STACK if stacks else 1  # alone, a rescan gets no help from its neighbours
        groups = [again[start : start + size] for start in range(0, len(again), size)]
        found = sum(index.found(group[:: -1 if number % 2 else 1]) for number, group in enumerate(groups))
        row += f"{found:6}/{len(again):<4}"
    return row


@click.group(help=__doc__)
def main() -> None:
    cv2.setNumThreads(1)


@main.command()
@click.option("--papers", default=200, show_default=True)
@click.option("--sheets", default=100_000, show_default=True, help="In the larger count.")
@click.option("--seed", default=0, show_default=True)
@click.option("--card", "cards", multiple=True, default=list(CARDS), type=click.Choice(list(CARDS)))
def simulated(papers: int, sheets: int, seed: int, cards: Sequence[str]) -> None:
    print(f"{'':36}{'sheets':>7}{'false':>7}{'ms':>7}{''.join(f'{name:>11}' for name in SCANNERS)}")
    for name in cards:
        form = card(name)
        scans = read_papers(form, papers, seed)
        for label, stacks in (("5 marks", False), (f"1 mark, stacks of {STACK}", True)):
            for size in (sheets // 100, sheets):
                print(f"{name:15}{label:21}{size:7}{measure(form, scans, size, stacks)}", flush=True)


@main.command()
@click.argument("decks", type=click.Path(exists=True, file_okay=False, path_type=Path))
def real(decks: Path) -> None:
    """The three real-grid decks in one count, and then each other deck, in which no sheet is a rescan.

    Each image is then skewed, turned and compressed anew, and looked up alone.
    """
    grids = [decks / f"real-grid-{name}" for name in ("scans", "photos", "retakes")]
    for group in (grids, *([deck] for deck in sorted(decks.iterdir()) if deck not in grids)):
        form = load_form(group[0] / "ballot.yaml")
        reader, rng = Reader([form], load_model(None)), np.random.default_rng(0)
        readings, second = {}, {}
        for path in (path for deck in group for path in sorted(deck.glob("images/*"))):
            with closing(open_document(path)) as document:
                for number in range(1, len(document) + 1):
                    name, image = f"{path.name}:{number}", document.page(number)
                    if isinstance(outcome := reader.read(image), PageReading):
                        readings[name] = outcome
                        if len(marks_of(outcome)) >= MARKS:
                            second[name] = reader.read(fed_again(image, rng))
        index = Index(form)
        twins = index.add(iter(readings.items()))
        again = {name: outcome for name, outcome in second.items() if isinstance(outcome, PageReading)}
        found = sum(
            index.tried([("again", again[name])]).get("again") in (name, twins.get(name, name)) for name in again
        )
        print(f"{' + '.join(deck.name for deck in group)}: {len(twins)} of {len(readings)} held")
        print(f"  fed again: {len(second)} with {MARKS} marks or more, {len(again)} read, {found} found")
        for sheet, twin in twins.items():
            print(f"  {sheet} beside {twin}")


if __name__ == "__main__":
    main()
