"""Decks that are hard to register: a table with spare rows, one fiducial or none, no blank, and a poor view of it."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ballotocr.layout.model import Contest, Form, Layout, Option, Page, Rect
from ballotocr.layout.rects import bounds
from ballotocr.marks.pen import one_of
from ballotocr.paper.simulate import PRESETS, Electorate, Paper, office_form, print_page, write_deck
from ballotocr.paper.simulate.office import A4, KINDS
from ballotocr.paper.simulate.office_style import Style

SHEETS = 12
LETTER = (215.9, 279.4)
PAPER_WHITE = 245  # a backing on which no edge of the sheet shows
FIDUCIALS = [Rect(10, 10, 6, 6), Rect(194, 10, 6, 6)]
VIEWS = {
    "photo": PRESETS["photo"],
    "photo with no paper edge": replace(PRESETS["photo"], desk=False, backing=PAPER_WHITE),
    "photo of Letter paper": PRESETS["photo"],
    "scan up to 9 mm off centre": replace(PRESETS["office"], shift=9, backing=PAPER_WHITE),
    "rough scan": PRESETS["rough"],
}


class StressRecipe(NamedTuple):
    seed: int

    @property
    def view(self) -> str:
        return list(VIEWS)[self.seed % len(VIEWS)]

    def deck(self, cache: Path, electorate: Electorate) -> Path:
        deck, unfinished = cache / f"stress-{self.seed}", cache / f"stress-{self.seed}.part"
        if not deck.exists():
            shutil.rmtree(unfinished, ignore_errors=True)
            rng, conditions = np.random.default_rng(self.seed), VIEWS[self.view]
            layout, paper = (_office_page if self.seed % 3 == 0 else lone_table)(rng)
            paper = _on_letter(paper) if "Letter" in self.view else paper
            printed = [paper.at(conditions.dpi)]
            write_deck(Form(layout, {}), SHEETS, unfinished, conditions, electorate, self.seed, printed=printed)
            unfinished.rename(deck)
        return deck


def lone_table(rng: np.random.Generator, swapped: bool = False) -> tuple[Layout, Paper]:
    """Its spare rows are printed just like the others. With `swapped`, two names change places in the print alone."""
    style, height, width = Style.drawn(rng), rng.uniform(6.5, 12), rng.uniform(12, 24)
    rows, (before, after) = int(rng.integers(4, 150 // height)), rng.integers(2, size=2).tolist()
    x, y, columns = rng.uniform(70, 145), rng.uniform(45, 95), one_of([[""], [""], ["for", "against"]], rng)
    names = list(dict.fromkeys(style.name(rng) for _ in range(10 * rows)))[: before + rows + after]
    page = Page(A4, (one_of(FIDUCIALS, rng),)[: rng.integers(2)])
    first, second = before + rng.choice(len(names) - before - after, 2, replace=False)

    def listing(names: list[str], part: slice) -> Layout:
        options = []
        for row, name in enumerate(names):
            cells = {column: Rect(x + width * at, y + height * row, width, height) for at, column in enumerate(columns)}
            options.append(Option(name, cells.pop("", None), cells or None))
        seats = "unlimited" if columns == [""] else None
        contest = Contest(id="members", marks=("tick", "cross"), seats=seats, options=tuple(options[part]))
        return Layout(id="table", pages=(page,), contests=(contest,))

    layout = listing(names, slice(before, len(names) - after))
    if swapped:
        names[first], names[second] = names[second], names[first]
    return layout, print_page(Form(listing(names, slice(None)), {}))


def _office_page(rng: np.random.Generator) -> tuple[Layout, Paper]:
    """A generated form with no print in its cells, of which the layout lists one fiducial or none."""
    while True:
        office = office_form(one_of(KINDS, rng), int(rng.integers(1 << 30)), fiducials=int(rng.integers(2)))
        if not office.lettered and bounds(cell.rect for cell in office.form.layout.cells(1)).bottom < LETTER[1] - 2:
            return office.without_blank.layout, office.paper


def _on_letter(paper: Paper) -> Paper:
    width, height = (round(mm * paper.per_mm) for mm in LETTER)
    printed = paper.printed[:height]
    return Paper(np.pad(printed, ((0, 0), (0, width - printed.shape[1])), constant_values=255), paper.dpi)
