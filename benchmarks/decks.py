"""Simulated decks, kept in a folder so that a benchmark's second run only scans."""

import shutil
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from msgspec import structs

from ballotocr.layout.load import parse_layout
from ballotocr.layout.model import Form
from ballotocr.paper.simulate import PRESETS, Electorate, encode, office_form, print_page, write_deck
from ballotocr.paper.simulate.office import Kind
from benchmarks.forms import FORMS, MOTIONS

CONDITIONS = PRESETS | {
    "pdf": replace(PRESETS["office"], file_format="pdf"),
    "png": replace(PRESETS["office"], file_format="png"),
    "colour-300": replace(PRESETS["office"], mode="colour", dpi=300),
    "colour-600": replace(PRESETS["office"], mode="colour", dpi=600),
    "sealed": replace(PRESETS["colour"], pens=("black", "blue", "pencil")),
}
OFFICE_CONDITIONS = ("office", "bitonal", "pdf", "sealed", "rough", "photo")
OFFICE_KINDS: tuple[Kind, ...] = ("table", "boxes", "table", "bubbles")
OFFICE_BALLOTS = {"table": 20, "boxes": 10, "bubbles": 6}  # of each form; the smaller the cells, the more marks on each


class Recipe(NamedTuple):
    form: str  # a key of FORMS, or motions
    conditions: str  # a key of CONDITIONS
    ballots: int
    blank: bool = False
    shaded: bool = False

    @property
    def name(self) -> str:
        return f"{self.form}-{self.conditions}{'-blank' * self.blank}{'-shaded' * self.shaded}-{self.ballots}"


class OfficeRecipe(NamedTuple):
    """A generated form. Its seed settles its kind and conditions too."""

    seed: int

    @property
    def kind(self) -> Kind:
        return OFFICE_KINDS[self.seed % len(OFFICE_KINDS)]

    @property
    def conditions(self) -> str:
        return OFFICE_CONDITIONS[self.seed // len(OFFICE_KINDS) % len(OFFICE_CONDITIONS)]

    @property
    def name(self) -> str:
        return f"{self.kind}-{self.seed}-{self.conditions}"


def cached_deck(recipe: Recipe | OfficeRecipe, cache: Path, electorate: Electorate | None = None) -> Path:
    deck, unfinished = cache / recipe.name, cache / f"{recipe.name}.part"
    if not deck.exists():
        shutil.rmtree(unfinished, ignore_errors=True)
        conditions, seed = CONDITIONS[recipe.conditions], zlib.crc32(recipe.name.encode())
        if isinstance(recipe, Recipe):
            form, ballots, printed = _form(recipe), recipe.ballots, None
            conditions = replace(conditions, shaded_rows=recipe.shaded)
        else:
            office = office_form(recipe.kind, recipe.seed)
            form = office.form if office.needs_blank or seed % 2 else office.without_blank
            ballots, printed = OFFICE_BALLOTS[recipe.kind], [office.paper.at(conditions.dpi)]
        write_deck(form, ballots, unfinished, conditions, electorate, seed, jobs=None, printed=printed)
        unfinished.rename(deck)
    return deck


def _form(recipe: Recipe) -> Form:
    form = Form(parse_layout((FORMS | {"motions": MOTIONS})[recipe.form]), {})
    if not recipe.blank:
        return form
    blank = encode([print_page(form, shaded_rows=recipe.shaded).printed], "png")
    page = structs.replace(form.layout.pages[0], blank="blank.png")
    return Form(structs.replace(form.layout, pages=(page,)), {1: blank})


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """As Markdown, a row at a time."""
    print("\n| " + " | ".join(header) + " |\n|" + " --- |" * len(header))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
