"""Pages with no blank: their templates are learnt from the sheets, and a doubt about the form is asked once."""

import shutil
from collections import Counter

import numpy as np
import pytest

from ballotocr.count.decisions import decide, undo
from ballotocr.count.events import Mark
from ballotocr.count.store import Count
from ballotocr.paper.simulate import PENS
from tests.scan.elections import (
    FIDUCIALS,
    NAMES,
    SWAPPED,
    Election,
    printed,
    right_fit,
    source,
    with_digits,
    with_spare_rows,
)


@pytest.fixture
def election(tmp_path):
    return Election(tmp_path)


def test_sheets_that_come_one_at_a_time_end_as_if_they_came_together(election, tmp_path):
    for _ in range(4):
        election.vote()
        election.scan()
        assert election.counted() == election.cast
        assert election.questions() == []
    election.vote(10)
    assert "10 new images: 10 read" in election.scan().stdout
    together = Election(tmp_path / "together")
    shutil.copytree(election.images, together.images, dirs_exist_ok=True)
    together.scan("--jobs", 2)
    assert together.export("marks") == election.export("marks")
    (template,) = election.templates().values()
    assert (template.settled, len(template.sheets)) == (True, 12)
    assert together.templates() == election.templates()
    assert next(iter(election.templates()))[:12] in election.run("log", election.count).stdout
    assert "No new images" in election.scan().stdout
    election.finish(14)


def test_an_early_sheet_is_read_again_and_a_decision_on_it_stands(election):
    angles = np.linspace(0, 2 * np.pi, 50)
    ring = election.paper.drawn([np.column_stack([25 + 15 * np.cos(angles), 62.5 + 3.5 * np.sin(angles)])])
    election.vote(paper=ring, rows=[0])
    election.scan()
    (sheet,) = (row["sheet"] for row in election.export("sheets"))
    with Count.open(election.count) as count:
        decide(count, [Mark(sheet, 5, "tick")], "Mei")
    election.vote(3)
    election.scan()
    assert [(question.sheet, question.reason, question.option) for question in election.questions()] == [
        (sheet, "stray", NAMES[2])
    ]
    assert [(row["option"], row["mark"]) for row in election.export("marks") if row["stage"] == "person"] == [
        (NAMES[5], "tick")
    ]
    election.run("verify", election.count)


@pytest.mark.parametrize("voters", [1, 2, 3, 14])
@pytest.mark.parametrize("target", ["filled oval", "tick in a small box", "stamp"])
def test_a_vote_that_everyone_gave_is_never_taken_for_print(tmp_path, target, voters):
    text = {
        "filled oval": source(cell="5, 3", more="target: oval\n    marks: [filled]"),
        "tick in a small box": source(cell="4, 4"),
    }.get(target)
    election = Election(tmp_path, text)
    if target == "stamp":
        election.vote(voters, election.paper.marked(election.cells[1], "cross", PENS["felt"], 0), rows=[])
    else:
        election.vote(voters, rows=[1], shape="filled" if "oval" in target else "tick")
    election.scan()
    if target == "stamp" and voters > 1:
        (question,) = election.questions()
        assert question.reason == "print-in-cells"
        assert len(election.pending()) == voters
        election.rule(question)
    else:
        assert "form" not in [question.kind for question in election.questions()]
    cells = [row for row in election.export("marks") if row["option"] == NAMES[1]]
    assert len(cells) == voters
    assert all(row["mark"] != "blank" or row["review"] == "yes" for row in cells)


def test_print_in_the_cells_is_one_question(election):
    paper = with_digits(election.paper, election.cells)
    election.vote(13, paper)
    assert "wait for a question about their form: 13" in election.scan("--quiet").stderr
    (question,) = election.questions()
    assert (question.reason, election.counted()) == ("print-in-cells", {})
    entry = election.rule(question, printed=tuple(range(6)))
    assert "Run `ballotocr scan` again" in election.run("close", election.count, "--ballots", 13, status=1).stderr
    election.vote(2, paper)
    election.scan()
    doubtful = Counter(question.option for question in election.questions() if question.kind == "mark")
    assert election.counted() + doubtful == election.cast
    assert doubtful.total() == len(election.questions()) <= 3
    with Count.open(election.count) as count:
        undo(count, entry, "Mei")
    election.scan()
    assert [question.reason for question in election.questions()] == ["print-in-cells"]
    election.run("verify", election.count)


def test_a_person_chooses_between_two_fits_for_all_sheets_to_come(tmp_path):
    election, paper = with_spare_rows(tmp_path)
    election.vote(2, paper, rows=[2, 3], shift=(0, 9), backing=245)
    election.scan()
    (question,) = election.questions()
    assert question.reason == "two-fits"
    assert right_fit(election) > 0
    election.rule(question, fit=right_fit(election))
    election.scan()
    assert election.counted() == election.cast
    election.vote(11, paper, rows=[2, 3], shift=(0, 9), backing=245)
    election.scan()
    assert "form" not in [question.kind for question in election.questions()]
    assert election.counted() == election.cast


def test_a_fiducial_that_no_sheet_has_is_one_question(election):
    election.vote(3, printed(source(fiducials=FIDUCIALS[:4])))
    election.scan()
    (question,) = election.questions()
    assert (question.reason, len(election.pending())) == ("lost-fiducial", 3)
    election.rule(question)
    assert election.counted() == election.cast
    election.finish(3)


@pytest.mark.parametrize("order", ["ssoooo", "oosoos", "o" * 13 + "ss", "s" * 12 + "ooo"])
def test_swapped_names_are_never_counted_as_the_other_style(election, order):
    other, right = printed(source(SWAPPED)), Counter()
    for style in order:
        before = election.cast.copy()
        election.vote(paper=other if style == "s" else None, name=style)
        right += election.cast - before if style == "o" else Counter()
    election.scan()
    files = {row["sheet"]: row["file"] for row in election.export("sheets")}
    questions = {files[question.sheet][3]: question for question in election.questions()}
    assert [question.reason for question in election.questions()] == ["two-prints"] * 2
    assert election.counted() == {}
    election.rule(questions["o"])
    election.rule(questions["s"], foreign=True)
    assert election.counted() == right
    election.vote(paper=other, name="s")
    assert "this print is not the ballot" in election.scan(status=3).stderr
    election.finish(order.count("o"))


@pytest.mark.parametrize("shift", [-9, 0, 9])
def test_names_are_compared_on_the_rows_that_prove_to_be_the_options(tmp_path, shift):
    election, _ = with_spare_rows(tmp_path)
    for first, last in ("Candidate 15", "Candidate 19"), ("Candidate 19", "Candidate 15"):
        paper = printed(source(["Zed Ames", first, *NAMES[1:5], last, "Yan Bell"], [], top=31))
        election.vote(4, paper, rows=[0, 5], shift=(0, shift), backing=245)
    election.scan()
    assert {question.reason for question in election.questions()} == {"two-prints"}
    assert election.counted() == {}


def test_one_odd_sheet_holds_back_only_itself(election):
    election.vote(12)
    election.vote(paper=printed(source(SWAPPED)), rows=[], name="s")
    election.scan()
    assert (election.pending(), election.counted()) == ({"013s.jpg"}, election.cast)
    election.rule(*election.questions())
    assert len(election.pending()) == 12, "if that print is right, the others may not be"


def test_names_that_differ_on_every_sheet_are_one_question(election):
    for turn in range(6):
        election.vote(paper=printed(source(NAMES[turn:] + NAMES[:turn])))
    election.scan()
    assert [question.reason for question in election.questions()] == ["varied-print"]
    assert election.counted() == {}


def test_stations_with_their_own_templates_merge(tmp_path):
    north, south = Election(tmp_path / "north"), Election(tmp_path / "south")
    north.vote(13)
    south.voters = 20
    south.vote(2, printed(source(fiducials=FIDUCIALS[:4])))
    for station in (north, south):
        station.scan()
    both = Election(tmp_path / "both")
    both.run("merge", north.count, south.count, "--out", both.count)
    assert both.counted() == north.cast
    both.rule(*both.questions())
    assert both.counted() == north.cast + south.cast
    both.finish(15)


def test_a_station_that_had_only_another_style_is_found_out(tmp_path):
    north, south, both = (Election(tmp_path / name) for name in ("north", "south", "both"))
    north.vote(3)
    south.voters = 20
    south.vote(3, printed(source(SWAPPED)))
    for station in (north, south):
        station.scan()
    assert "question about their form: 6" in both.run("tally", north.count, south.count).stdout
    both.run("merge", north.count, south.count, "--out", both.count)
    assert [question.reason for question in both.questions()] == ["two-prints"] * 2
    both.run("verify", both.count)


def test_sheets_whose_images_are_gone_still_teach_and_still_count(election):
    for paper in (None, None, None, printed(source(SWAPPED))):
        election.vote(paper=paper, rows=[] if paper else None)
        election.scan("--no-keep")
        shutil.rmtree(election.images)
        assert election.counted() == election.cast
    assert [question.reason for question in election.questions()] == ["two-prints"]
    assert sorted(len(template.sheets) for template in election.templates().values()) == [1, 3]
    election.run("verify", election.count)
