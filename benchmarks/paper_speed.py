"""Times `simulate` and `detect` through the command line, start-up included.

    python -m benchmarks.paper_speed

The baseline is a new process that imports OpenCV, and decodes and encodes each of the same images as JPEG. The large
ballot has ten times the cells of the small one, and the large deck ten times the sheets.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from ballotocr.layout.model import Contest, Form, Layout, Option, Page, Rect
from ballotocr.layout.write import dump_layout
from ballotocr.paper.simulate import Damage, Paper, print_page, save, scan
from benchmarks.commands import print_heading, print_row
from benchmarks.timing import PROGRAM, cost_of, files_of
from tests.paper.forms import RuledForm

RECODE = """
import sys, cv2
for file in sys.argv[1:]:
    for page in cv2.imreadmulti(file, flags=cv2.IMREAD_UNCHANGED)[1]:
        cv2.imencode(".jpg", page)
"""
# cells, sheets, preset
DECKS = [
    (30, 20, "office"),
    (30, 200, "office"),
    (300, 20, "office"),
    (30, 20, "rough"),
    (30, 20, "bitonal"),
    (30, 20, "photo"),
    (30, 20, "colour"),
]


def ballot(columns: int, rows: int, size: tuple[float, float]) -> Form:
    width, height = (size[0] - 20) / columns, (size[1] - 60) / rows
    cells = [Rect(10 + width * (x + 1) - 16, 40 + height * y, 12, height) for x in range(columns) for y in range(rows)]
    options = tuple(Option(f"Candidate {number}", cell) for number, cell in enumerate(cells, 1))
    contest = Contest(id="board", seats=len(cells) // 2, marks={"tick": "for", "cross": "against"}, options=options)
    return Form(Layout(id="speed", pages=(Page(size, (Rect(10, 10, 6, 6),)),), contests=(contest,)), {})


def recode_seconds(images: list[Path]) -> float:
    return cost_of(sys.executable, "-c", RECODE, *images).cpu


def time_simulate(forms: dict[int, Form], folder: Path) -> None:
    print_heading("`simulate`", "Baseline")
    for cells, sheets, preset in DECKS:
        layout, deck = folder / "ballot.yaml", folder / f"{cells}-{sheets}-{preset}"
        layout.write_text(dump_layout(forms[cells].layout), "utf-8")
        cost = cost_of(PROGRAM, "simulate", "--layout", layout, "--count", sheets, "--preset", preset, "--out", deck)
        print_row(f"{preset}, {sheets} sheets of {cells} cells", cost, recode_seconds(files_of(deck)))


def time_detect(forms: dict[int, Form], marked: list[Path], folder: Path) -> None:
    def scanned(paper: Paper, name: object) -> Path:
        return save([scan(paper, Damage(skew=2))], folder / f"blank-{name}.jpg")

    jobs = {f"a skewed blank of {cells} cells": [scanned(print_page(form), cells)] for cells, form in forms.items()}
    pages = (Paper(RuledForm("several", seed).picture(), 200) for seed in range(10))
    jobs["10 different blank pages"] = [scanned(page, number) for number, page in enumerate(pages)]
    jobs |= {f"{count} marked sheets": marked[:count] for count in (10, 100)}
    print_heading("`detect`", "Baseline")
    for job, images in jobs.items():
        cost = cost_of(PROGRAM, "detect", *images, "--out", folder / "draft.yaml", "--force")
        print_row(job, cost, recode_seconds(images))


def main(folder: Path) -> None:
    forms = {30: ballot(1, 30, (210, 297)), 300: ballot(6, 50, (297, 420))}
    time_simulate(forms, folder)
    time_detect(forms, files_of(folder / "30-200-office"), folder)


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        main(Path(scratch))
