import csv
import gzip
import io
import json
from collections import Counter
from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image

from ballotocr.cli.simulate import command
from ballotocr.intake.decode import open_image
from ballotocr.layout.load import load_form
from ballotocr.layout.model import Rect
from ballotocr.paper.simulate import (
    PENS,
    PRESETS,
    Corner,
    Damage,
    Electorate,
    Line,
    Voter,
    print_page,
    scan,
    write_deck,
)
from ballotocr.paper.simulate.conditions import TINTS
from ballotocr.paper.simulate.handwriting import SampledHandwriting
from ballotocr.training.samples import part_of

KEY = ("file", "image", "contest", "option", "column")
TWO_PAGES = """
id: two
pages:
  - {size: [148, 210], blank: pictures/front.png}
  - {size: [210, 148], reference_marks: [[10, 10, 6, 6]]}
contests:
  - {id: a, seats: 1, marks: [cross], options: [{names: ["No", "007"], cell: [100, 50, 20, 12], step: [0, 12]}]}
  - {id: b, page: 2, seats: 1, target: oval, marks: [filled], options: [{name: 王, cell: [30, 50, 5, 3]}]}
"""


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def truth_of(deck):
    return rows((deck / "truth.csv").read_text("utf-8"))


def part(image, rect, per_mm=200 / 25.4):
    return image[round(rect[1] * per_mm) :, round(rect[0] * per_mm) :][
        : round(rect[3] * per_mm), : round(rect[2] * per_mm)
    ]


@pytest.mark.parametrize("fresh", [False, True], ids=["the samples", "a new deck"])
def test_scan_agrees_with_the_truth(ballotocr, sample, tmp_path, fresh):
    deck = tmp_path / "deck" if fresh else sample
    if fresh:
        ballotocr("simulate", "--layout", sample / "ballot.yaml", "--count", 4, "--out", deck, "--format", "pdf")
    ballotocr("scan", deck / "images", "--layout", deck / "ballot.yaml", "--out", tmp_path / "count", "--jobs", 1)
    read = {tuple(map(row.get, KEY)): row for row in rows(ballotocr("export", "marks", tmp_path / "count").stdout)}
    truth = {tuple(map(row.get, KEY)): row["mark"] for row in truth_of(deck)}
    assert read.keys() == truth.keys()
    counted = {key: row["mark"] for key, row in read.items() if row["review"] == "no"}
    assert len(counted) > 0.85 * len(truth)
    # Well below the threshold too, so that no machine's rounding decides whether a wrong guess is counted.
    counted |= {key: row["mark"] for key, row in read.items() if float(row["confidence"]) > 0.95}
    assert counted == {key: truth[key] for key in counted}


def test_a_seed_fixes_the_deck_and_damage_does_not_change_the_votes(form, tmp_path):
    rough = replace(PRESETS["rough"], dpi=60)
    write_deck(form, 3, tmp_path / "a", rough, seed=5, jobs=1)
    write_deck(form, 3, tmp_path / "b", rough, seed=5, jobs=2)
    write_deck(form, 3, tmp_path / "c", replace(PRESETS["clean"], dpi=50), seed=5)
    write_deck(form, 3, tmp_path / "d", rough, seed=6)
    first, again = ([file.read_bytes() for file in sorted((tmp_path / name).glob("images/*"))] for name in "ab")
    assert first == again and len(set(first)) == 3
    assert truth_of(tmp_path / "a") == truth_of(tmp_path / "c") != truth_of(tmp_path / "d")


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_writes_images_that_open(form, tmp_path, preset):
    write_deck(form, 2, tmp_path, replace(PRESETS[preset], dpi=60))
    images = {(row["file"], int(row["image"])) for row in truth_of(tmp_path)}
    assert len(images) == 2
    for file, number in images:
        image = open_image((tmp_path / "images" / file).read_bytes(), number)
        assert image.has_colour == (preset in ("colour", "photo"))
        assert image.grey(500).std() > 10
        if preset in ("bitonal", "fax"):
            assert Image.open(tmp_path / "images" / file).info["compression"] == "group4"


def test_a_deck_holds_its_own_layout_and_blanks(tmp_path):
    (tmp_path / "pictures").mkdir()
    blank = np.full((420, 296), 255, np.uint8)
    blank[20:60, 20:100] = 0
    Image.fromarray(blank).save(tmp_path / "pictures/front.png")
    (tmp_path / "two.yaml").write_text(TWO_PAGES, "utf-8")
    form = load_form(tmp_path / "two.yaml")
    write_deck(form, 2, tmp_path / "deck", replace(PRESETS["clean"], dpi=50.8, file_format="png"))

    copy = load_form(tmp_path / "deck/ballot.yaml")
    assert (copy.layout.contests, copy.blanks) == (form.layout.contests, form.blanks)
    sides = {row["file"]: row["contest"] for row in truth_of(tmp_path / "deck")}
    assert sides == {"0001.png": "a", "0002.png": "b", "0003.png": "a", "0004.png": "b"}
    assert np.asarray(Image.open(tmp_path / "deck/images/0003.png"))[25:55, 25:95].max() < 20


def test_an_existing_deck_is_not_overwritten(ballotocr, sample, tmp_path):
    (tmp_path / "ballot.yaml").write_text("mine")
    done = ballotocr("simulate", "--layout", sample / "ballot.yaml", "--out", tmp_path, status=2)
    assert "already holds ballot.yaml" in done.stderr
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("ballot.yaml", "mine")]


def test_the_command_offers_every_choice_and_condition():
    options = {option.name: option for option in command.params}
    assert vars(PRESETS["clean"]).keys() <= options.keys()
    for name, choices in (("preset", PRESETS), ("pens", PENS), ("paper", TINTS)):
        assert list(options[name].type.choices) == list(choices)


def test_most_voters_cast_valid_ballots(form):
    blank, rng, approvals, marks = print_page(form, dpi=50), np.random.default_rng(0), Counter(), Counter()
    for _ in range(150):
        _, truth = Voter(Electorate(), PENS["blue"], rng).vote(blank, form.layout, 1)
        approvals[sum(mark != "blank" for cell, mark in truth if cell.contest.id == "chair")] += 1
        marks.update(mark for _, mark in truth)
    assert approvals[1] > 125 and approvals[0] and approvals[2]
    assert 0 < marks["other"] < 0.05 * marks.total()
    assert marks.keys() == {"blank", "other", "tick", "circle", "cross", "slash", "backslash", "dash"}


def test_only_held_out_samples_are_drawn(tmp_path, form):
    lines = [
        {"label": "tick", "writer": writer, "strokes": [[[0, 0], [9, 9]]] * (2 if part_of(writer) == "test" else 1)}
        for writer in map(str, range(40))
    ]
    (tmp_path / "marks.jsonl.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, lines)).encode()))
    handwriting, rng = SampledHandwriting([tmp_path]), np.random.default_rng(0)
    assert {len(handwriting("tick", rng)) for _ in range(50)} == {2}
    assert "cross" in handwriting.lacking(form.layout) and "tick" not in handwriting.lacking(form.layout)


def test_ink_lands_where_it_is_put_and_leaves_the_first_paper_clean(paper):
    inside = (167, 51, 20, 10)
    marked = paper.marked(Rect(166, 50, 22, 12), "cross", PENS["red"]).drawn([[(-5, -5), (1, 1)], [(300, 400)]])
    assert part(scan(paper), inside).min() > 200
    red, green, _ = part(scan(marked, Damage(mode="colour")), inside).min(axis=(0, 1))
    assert red > 150 and green < 100


@pytest.mark.parametrize(
    ("damage", "place"),
    [
        (Damage(), (33, 15)),
        (Damage(turns=1), (282, 33)),
        (Damage(turns=2, margin=10), (187, 292)),
        (Damage(mirrored=True), (177, 15)),
        (Damage(scale=0.9, shift=(2, -1)), (42.2, 27.35)),
        (Damage(skew=3), (40.09, 11.41)),
        (Damage(aspect=0.5), (33, 7.5)),
        (Damage(dpi=100), (16.5, 7.5)),
    ],
)
def test_the_print_moves_exactly_as_asked(paper, damage, place):
    _, _, stats, centres = cv2.connectedComponentsWithStats((scan(paper, damage) < 100).view(np.uint8))
    misses = np.linalg.norm((centres[stats[:, 4] > 400] + 0.5) / paper.per_mm - place, axis=1)
    assert misses.min() < 0.15


@pytest.mark.parametrize(
    ("damage", "area", "change"),
    [
        (Damage(corner=Corner(0, 40), backing=20), (1, 1, 5, 5), -200),
        (Damage(corner=Corner(2, 22, folded=True)), (193, 280, 4, 4), 200),
        (Damage(folds=(Line(100, 260),)), (1, 259.9, 200, 0.2), -40),
        (Damage(streaks=(Line(100, 260, 90),)), (99.9, 240, 0.3, 50), -40),
        (Damage(show_through=0.3), (175, 13, 4, 4), -60),
        (Damage(toner=0.4), (13, 13, 4, 4), 60),
        (Damage(tint=(255, 150, 150)), (50, 250, 50, 20), -60),
        (Damage(shadow=0.6), (0, 0, 210, 297), -15),
    ],
)
def test_each_kind_of_damage_shows_where_it_should(paper, damage, area, change):
    before, after = (part(scan(paper, each), area).mean() for each in (Damage(), damage))
    assert (after - before) / change > 1
