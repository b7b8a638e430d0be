"""The generator of office forms."""

import csv

import pytest

from ballotocr.layout.load import load_form
from ballotocr.paper.simulate import office_form, write_deck
from ballotocr.paper.simulate.office import KINDS


@pytest.mark.parametrize("kind", KINDS)
def test_a_seed_fixes_the_form(kind):
    first, again, other = (office_form(kind, seed, (148, 160)).form for seed in (1, 1, 2))
    assert first == again
    assert first.layout.cells(1) != other.layout.cells(1)


@pytest.mark.parametrize("seed", range(800_100, 800_103))
@pytest.mark.parametrize("kind", KINDS)
def test_a_generated_form_is_a_valid_layout_whose_simulated_deck_is_counted_rightly(ballotocr, tmp_path, kind, seed):
    form = office_form(kind, seed).form
    write_deck(form, 0, tmp_path / "form")
    assert load_form(tmp_path / "form" / "ballot.yaml").layout.contests == form.layout.contests

    deck, count = tmp_path / "deck", tmp_path / "count"
    ballotocr("simulate", "--layout", tmp_path / "form" / "ballot.yaml", "--count", 3, "--odd-marks", 0, "--out", deck)
    ballotocr("scan", deck / "images", "--layout", deck / "ballot.yaml", "--out", count, "--jobs", 1)
    read = csv.DictReader(ballotocr("export", "marks", count).stdout.splitlines())
    truth = csv.DictReader((deck / "truth.csv").read_text("utf-8").splitlines())
    cells = zip(form.layout.cells(1) * 3, sorted(read, key=lambda row: row["file"]), truth, strict=True)
    counted = [(cell.contest, got["mark"], true["mark"]) for cell, got, true in cells if got["review"] == "no"]
    assert len(counted) > 0.85 * 3 * len(form.layout.cells(1))
    assert [(got, true) for contest, got, true in counted if contest.meaning(got) != contest.meaning(true)] == []
