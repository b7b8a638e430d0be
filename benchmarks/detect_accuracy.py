"""How often does `detect` find exactly the mark cells, each within 0.6 mm, on random forms?

    python -m benchmarks.detect_accuracy [--forms 48] [--first-seed 1000]

The forms come from tests/paper/forms.py, and reach `detect` as a PDF or through the simulated scanner. Photos are
given their paper size, which no photo shows. A blank that is taken for a marked sheet counts as a failure. Each form
is then given again with votes on it, which must be refused unless its cells come out right.
"""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import cv2
import numpy as np

from ballotocr.layout.model import Rect
from ballotocr.marks.pen import one_of
from ballotocr.paper.detect.sources import scans_in
from ballotocr.paper.detect.straighten import straighten
from ballotocr.paper.detect.survey import Survey, survey
from ballotocr.paper.simulate import PENS, PRESETS, Damage, Paper, save, scan
from tests.paper.forms import KINDS, RuledForm, worst_miss

TOLERANCE = 0.6  # mm
SAME_CELL = 3  # mm
SOURCES: dict[str, Callable[[np.random.Generator], Damage] | None] = {
    "Vector PDF": None,
    "Straight scan": lambda rng: Damage(dust=10),
    "Black-and-white scan": lambda rng: Damage(mode="bitonal", noise=6, dust=30),
    "Fax, 200 × 96 dpi": lambda rng: Damage(mode="bitonal", dpi=200, aspect=0.48, noise=6),
    "Skewed 1° to 4°, low toner, show-through": lambda rng: Damage(
        skew=rng.uniform(1, 4) * rng.choice([-1, 1]), toner=0.6, show_through=0.1, dust=30, noise=4
    ),
    "Skewed up to 6° on black backing": lambda rng: Damage(skew=rng.uniform(-6, 6), margin=18, backing=20, shadow=0.2),
    "Photo of flat paper": lambda rng: replace(PRESETS["photo"].draw([], rng), turns=0, bend=0),
    "Photo of paper bent by up to 2 mm": lambda rng: replace(PRESETS["photo"].draw([], rng), turns=0),
}


def surveyed(form: RuledForm, damage: Damage | None, folder: Path, rng: np.random.Generator, voted: bool) -> Survey:
    if damage is None:
        (file := folder / "form.pdf").write_bytes(form.pdf)
    else:
        dpi = damage.dpi or int(rng.choice([150, 200, 300]))
        paper = Paper(form.picture(dpi), dpi)
        image = scan(with_votes(paper, form, rng) if voted else paper, damage, rng)
        file = save(
            [image], folder / ("form.tif" if damage.mode == "bitonal" else "form.jpg"), (dpi, dpi * damage.aspect)
        )
    return survey(straighten(next(scans_in(file)), form.size if damage and damage.desk else None))


def with_votes(paper: Paper, form: RuledForm, rng: np.random.Generator) -> Paper:
    """A mark for one option, for half of them or for all, in one shape and pen."""
    shape = "filled" if form.kind == "ovals" else one_of(["tick", "cross", "circle"], rng)
    pen, size = one_of(list(PENS.values()), rng), rng.uniform(0.5, 1.15)
    options = len(form.options)
    for index in rng.permutation(options)[: one_of([1, options // 2, options], rng)]:
        paper = paper.marked(Rect(*one_of(form.options[index][1], rng)), shape, pen, rng, size)
    return paper


def miss(found: Survey, form: RuledForm) -> float:
    return worst_miss([cell for group in found.groups for cell in group.cells], form.cells)


@click.command(help=__doc__)
@click.option("--forms", default=48, show_default=True)
@click.option("--first-seed", default=1000, show_default=True)
def main(forms: int, first_seed: int) -> None:
    seeds = range(first_seed, first_seed + forms)
    made = [RuledForm(KINDS[seed % len(KINDS)], seed) for seed in seeds]
    print(f"{forms} forms, {sum(len(form.cells) for form in made)} cells\n")
    print(f"| Source | Right cells | And within {TOLERANCE} mm | Worst edge, mm | Marked, and silently wrong |")
    print("|" + " --- |" * 5)
    with TemporaryDirectory() as scratch:
        for name, source in SOURCES.items():
            right, silent = [], 0
            for form, rng in zip(made, map(np.random.default_rng, seeds), strict=True):
                damage = source and source(rng)
                blank = surveyed(form, damage, Path(scratch), rng, voted=False)
                if not blank.vote and miss(blank, form) < SAME_CELL:
                    right.append(miss(blank, form))
                if damage:
                    marked = surveyed(form, damage, Path(scratch), rng, voted=True)
                    silent += bool(marked.groups) and not marked.vote and miss(marked, form) >= SAME_CELL
            within = sum(worst <= TOLERANCE for worst in right)
            print(f"| {name} | {len(right)} | {within} | {max(right):.2f} | {silent if source else ''} |", flush=True)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    main()
