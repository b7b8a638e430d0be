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
from ballotocr.paper.simulate import PRESETS, Conditions, Electorate, encode, print_page, write_deck
from benchmarks.forms import FORMS

CONDITIONS = PRESETS | {
    "pdf": replace(PRESETS["office"], file_format="pdf"),
    "png": replace(PRESETS["office"], file_format="png"),
    "colour-300": replace(PRESETS["office"], mode="colour", dpi=300),
    "colour-600": replace(PRESETS["office"], mode="colour", dpi=600),
}


class Recipe(NamedTuple):
    form: str  # a key of FORMS
    conditions: str  # a key of CONDITIONS
    ballots: int
    blank: bool = False
    shaded: bool = False

    @property
    def name(self) -> str:
        return f"{self.form}-{self.conditions}{'-blank' * self.blank}{'-shaded' * self.shaded}-{self.ballots}"


def cached_deck(recipe: Recipe, cache: Path, electorate: Electorate | None = None) -> Path:
    deck, unfinished = cache / recipe.name, cache / f"{recipe.name}.part"
    if not deck.exists():
        shutil.rmtree(unfinished, ignore_errors=True)
        conditions: Conditions = replace(CONDITIONS[recipe.conditions], shaded_rows=recipe.shaded)
        seed = zlib.crc32(recipe.name.encode())
        write_deck(_form(recipe), recipe.ballots, unfinished, conditions, electorate, seed, jobs=None)
        unfinished.rename(deck)
    return deck


def _form(recipe: Recipe) -> Form:
    form = Form(parse_layout(FORMS[recipe.form]), {})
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
