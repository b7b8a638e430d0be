import csv
import re

import numpy as np
import pytest

from ballotocr.count.decisions import decide
from ballotocr.count.events import Mark
from ballotocr.count.store import Count
from ballotocr.layout.load import load_form
from ballotocr.marks.model import load_model
from ballotocr.paper.simulate import Damage, print_page, save, scan
from ballotocr.training.corpus import corpus_of, draw
from ballotocr.training.trial import Trial

LAYOUT = """
id: club
pages:
  - size: [148, 210]
    reference_marks: [[10, 10, 6, 6], [132, 10, 6, 6], [10, 194, 6, 6]]
contests:
  - id: board
    seats: unlimited
    marks: {tick: for, cross: against}
    options:
      - {names: [A, B, C, D, E, F], cell: [90, 40, 24, 12], step: [0, 12]}
"""
LEFT_HANDED_TICK = [[(1, 0.6), (0.7, 1), (0, 0)]]
SHEETS = 20


def exported(ballotocr, count):
    return list(csv.DictReader(ballotocr("export", "marks", count).stdout.splitlines()))


@pytest.fixture(scope="module")
def election(ballotocr, tmp_path_factory):
    """A count in which every voter draws ticks backwards, which the embedded model sends to review."""
    folder = tmp_path_factory.mktemp("election")
    (folder / "ballot.yaml").write_text(LAYOUT)
    (folder / "images").mkdir()
    form = load_form(folder / "ballot.yaml")
    blank = print_page(form, dpi=150)
    for sheet in range(SHEETS):
        paper = blank
        for place, cell in enumerate(form.layout.cells(1)):
            paper = paper.marked(cell.rect, [np.array(line) for line in LEFT_HANDED_TICK], seed=10 * sheet + place)
        save([scan(paper, Damage(dpi=150), seed=sheet)], folder / "images" / f"{sheet}.jpg")
    ballotocr("scan", "images", "--layout", "ballot.yaml", "--jobs", 1, cwd=folder)
    return folder


def test_learns_what_people_decided(ballotocr, election, model):
    refusal = ballotocr("train-nmf", "--from-count", "count", cwd=election, status=2).stderr
    assert "0 decided marks" in refusal

    rows = exported(ballotocr, election / "count")
    assert [row["review"] for row in rows] == ["yes"] * 6 * SHEETS
    with Count.open(election / "count") as count:
        decide(
            count, [Mark(sheet, cell, "tick") for sheet in {row["sheet"] for row in rows} for cell in range(6)], "Ada"
        )
    report = ballotocr("train-nmf", "--from-count", "count", "--size", 6000, cwd=election).stdout
    before, after = (float(share) for share in re.findall(r"decisions +\w+ +[\d.]+% +\d+ +([\d.]+)%", report))
    assert before == 100
    assert after < 30

    learnt = load_model(election / "model.npz")
    assert learnt.threshold >= model.threshold
    trial = Trial.of(learnt, corpus_of(draw([], 2000, np.random.default_rng(7)), 2000))
    assert trial.accuracy > 0.99
