"""Random elections, from the list of candidates to the tally. Set BALLOTOCR_ELECTIONS to try more of them."""

import csv
import os
import random
from collections import Counter

import numpy as np
import pypdfium2
import pytest
import yaml

from ballotocr.count.decisions import decide
from ballotocr.count.events import Mark
from ballotocr.count.questions import queue
from ballotocr.count.store import Count
from ballotocr.layout.load import load_form
from ballotocr.paper.simulate import PENS, PRESETS, Damage, Electorate, Paper, Voter, save, scan

ELECTIONS = int(os.environ.get("BALLOTOCR_ELECTIONS", 3))
BALLOTS = 3
DPI = 200
GIVEN = ["Ada", "Łucja", "Tomáš", "Ayşe", "Søren", "María José", "Hương", "Jo", "Maximilian", "Zoë", "Oliver", "Priya"]
FAMILY = ["Li", "Okonkwo", "Dvořák", "Kılıç", "Peña", "Montgomery-Smythe", "Nguyễn", "Ó Briain", "Grant", "Raman"]
LATIN = [f"{given} {initial}{family}" for given in GIVEN for initial in ("", "B. ", "K. ") for family in FAMILY]
CHINESE = [
    first + second + third
    for first in "王李张陈杨赵吴"
    for second in "文建晓志海玥喆"
    for third in ["", *"明华东芳军兰"]
]
MARKINGS = [
    {},
    {"marks": ["circle"]},
    {"marks": {"tick": "for", "circle": "for", "cross": "against", "bar": "abstain"}},
    {"marks": {"circle": "for", "cross": "against"}, "unmarked": "abstain"},
    {"responses": ["for", "against", "abstain"]},
    {"target": "oval"},
]


def random_election(rng):
    names = rng.choice([LATIN, CHINESE])
    look = {"orientation": rng.choice(["portrait", "landscape"]), "names": rng.choice(["rows", "columns"])}
    sizes = [rng.choice([2, 5, 12, 25, 60, 140, 300]), *rng.sample(range(2, 9), rng.randrange(3))]
    if sizes[0] < 60:
        look["paper"] = rng.choice(["A4", "A3", "Letter", *["A5"] * (sizes[0] < 12)])
    contests = []
    for number, size in enumerate(sizes):
        # A limited contest must fit one side, which a very long one does only in rows on an upright page.
        may_limit = size < 140 or look == {"orientation": "portrait", "names": "rows"}
        seats = rng.randint(1, size - 1) if may_limit and rng.random() < 0.8 else "unlimited"
        contest = {"id": f"c{number}", "seats": seats, "write_ins": rng.choice([0, 0, 1]) * (size < 300)}
        contests.append(contest | rng.choice(MARKINGS) | {"options": rng.sample(names, size)})
    return {"id": "random", "title": rng.choice(names), "design": look, "contests": contests}


def papers_of(pdf):
    pages = pypdfium2.PdfDocument(pdf)
    return [Paper(page.render(scale=DPI / 72, grayscale=True).to_numpy().copy(), DPI) for page in pages]


def true_votes(layout, page, truth):
    """The counting rules, written plainly."""
    for contest in (contest for contest in layout.contests if contest.page == page):
        responses = {option.name: contest.unmarked for option in contest.options}
        for cell, shape in truth:
            if cell.contest is contest and shape != "blank":
                responses[cell.option.name] = cell.column or contest.meanings[shape]
        if contest.seats == "unlimited" or list(responses.values()).count("for") <= contest.seats:
            yield from ((contest.id, name, response) for name, response in responses.items())


def rows_of(text):
    return list(csv.DictReader(text.lstrip("\ufeff").splitlines()))


@pytest.mark.parametrize("seed", range(ELECTIONS))
def test_a_random_election_gives_its_true_tally(ballotocr, tmp_path, seed):
    (tmp_path / "election.yaml").write_text(yaml.safe_dump(random_election(random.Random(seed))))
    ballotocr("design", "election.yaml", "--out", ".", cwd=tmp_path)
    layout, rng = load_form(tmp_path / "ballot.yaml").layout, np.random.default_rng(seed)

    (tmp_path / "images").mkdir()
    votes, shapes = Counter(), {}
    for page, printed in enumerate(papers_of(tmp_path / "ballot.pdf"), 1):
        for ballot in range(BALLOTS):
            voter = Voter(Electorate(odd_marks=0, overvotes=0.15), PENS["blue"], rng)
            paper, truth = voter.vote(printed, layout, page)
            damage = PRESETS["office"].draw([cell.rect for cell, _ in truth], rng)
            save([scan(paper, damage, seed=ballot)], tmp_path / "images" / (file := f"{ballot}-{page}.jpg"))
            votes.update(true_votes(layout, page, truth))
            shapes[file] = [shape for _, shape in truth]
    ballotocr("scan", "images", "--layout", "ballot.yaml", "--jobs", 1, cwd=tmp_path)

    # A person settles the few doubtful marks, and nothing else.
    sheets = {row["sheet"]: row["file"] for row in rows_of(ballotocr("export", "sheets", cwd=tmp_path).stdout)}
    with Count.open(tmp_path / "count") as count:
        questions = queue(count, limit=10_000)
        marks = sum(shape != "blank" for sheet in shapes.values() for shape in sheet)
        print(f"seed {seed}: {len(shapes)} images, {marks} marks, {len(questions)} questions")
        assert {question.kind for question in questions} <= {"mark"}
        assert len(questions) <= 2 + 0.2 * marks
        if questions:
            decide(
                count,
                [Mark(each.sheet, each.cell, shapes[sheets[each.sheet]][each.cell]) for each in questions],
                "Test",
            )
    ballotocr("tally", "--out", "result", cwd=tmp_path)
    tally = rows_of((tmp_path / "result" / "tally.csv").read_text("utf-8"))
    assert +Counter({(row["contest"], row["option"], row["response"]): int(row["votes"]) for row in tally}) == votes


def test_a_ballot_from_an_earlier_design_is_turned_away(ballotocr, tmp_path):
    for folder, name in [("old", "Jon Grant"), ("new", "Jan Grant")]:
        election = {"id": "club", "contests": [{"id": "chair", "seats": 1, "options": ["Ada Li", name]}]}
        (tmp_path / "election.yaml").write_text(yaml.safe_dump(election))
        ballotocr("design", "election.yaml", "--out", folder, "--paper", "A5", cwd=tmp_path)
        cell = load_form(tmp_path / folder / "ballot.yaml").layout.cells(1)[1]
        paper = papers_of(tmp_path / folder / "ballot.pdf")[0].marked(cell.rect, "cross")
        save([scan(paper, Damage(skew=1))], tmp_path / f"{folder}.jpg")
    ballotocr("scan", "old.jpg", "new.jpg", "--layout", "new/ballot.yaml", "--jobs", 1, cwd=tmp_path, status=3)
    sheets = {row["file"]: row for row in rows_of(ballotocr("export", "sheets", cwd=tmp_path).stdout)}
    assert (sheets["new.jpg"]["status"], sheets["old.jpg"]["status"]) == ("read", "set-aside")
    assert "code" in sheets["old.jpg"]["reason"]
