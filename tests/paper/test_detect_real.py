"""`detect` on other people's ballots."""

import csv
import io
import json
from collections import defaultdict

import pytest
import yaml

from ballotocr.layout.load import load_form
from tests.paper.forms import worst_miss


def rects(layout):
    return [cell.rect for cell in load_form(layout).layout.cells(1)]


@pytest.mark.parametrize("blank", ["boxes-rough/blank.png", "real-grid-scans/blank.png", "real-ovals/blank.tif"])
def test_finds_exactly_the_cells_of_a_decks_blank(ballotocr, shared, tmp_path, blank):
    blank = shared / "data/decks" / blank
    ballotocr("detect", blank, "--out", tmp_path / "draft.yaml")
    assert worst_miss(rects(tmp_path / "draft.yaml"), rects(blank.with_name("ballot.yaml"))) <= 0.6


def test_a_draft_from_two_blanks_reads_the_two_sided_scans(ballotocr, shared, tmp_path):
    folder, draft = shared / "data/two-sided", tmp_path / "draft.yaml"
    ballotocr("detect", *folder.glob("scans/*0018.jpg"), *folder.glob("scans/*0017.jpg"), "--out", draft)

    # Only names and seats change. The election lists its contests in the order in which they are printed.
    layout = yaml.safe_load(draft.read_text("utf-8"))
    listed = json.loads((folder / "election.json").read_text("utf-8"))["contests"]
    for contest, real in zip(layout["contests"], listed, strict=True):
        seats = real.get("seats", 1)
        names = [candidate["id"] for candidate in real.get("candidates", [])] or ["yes", "no"]
        names += [f"__write-in-{index}" for index in range(seats)]
        contest.update(id=real["id"], seats=seats)
        for option, name in zip(contest["options"], names, strict=False):
            assert ("write_in" in option) == name.startswith("__")
            option["name"] = name
    draft.write_text(yaml.safe_dump(layout), "utf-8")

    ballotocr("scan", folder / "scans", "--layout", draft, "--out", tmp_path / "count", "--jobs", 1)
    votes = defaultdict(set)
    for row in csv.DictReader(io.StringIO(ballotocr("export", "marks", tmp_path / "count").stdout)):
        votes[row["file"]] |= {(row["contest"], row["option"])} if row["mark"] == "filled" else set()
        assert row["mark"] in ("filled", "blank") or row["review"] == "yes"  # one oval holds a small stroke
    truth = {
        file: {(contest, option) for contest, options in sheet["votes"].items() for option in options}
        for file, sheet in json.loads((folder / "truth.json").read_text("utf-8")).items()
    }
    assert votes == truth


@pytest.mark.parametrize("deck", ["boxes-photo", "congress-colour", "council-office", "real-grid-scans", "real-ovals"])
def test_one_marked_sheet_of_a_deck_is_refused(ballotocr, shared, tmp_path, deck):
    sheet = min((shared / "data/decks" / deck / "images").rglob("*.*"))
    assert "is a marked ballot" in ballotocr("detect", sheet, "--out", tmp_path / "draft.yaml", status=1).stderr
