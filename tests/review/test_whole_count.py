"""From paper to the true tally: a real scan, the real server, and Chromium driven by the keyboard alone."""

import csv
import io
import shutil
from collections import Counter

import numpy as np
import pytest

from ballotocr.layout.load import load_form
from ballotocr.paper.simulate import PENS, Damage, Electorate, Voter, print_page, save, scan
from tests.review.helpers import KEYS, tally_in

ELECTION = """
id: works
title: Works council
contests:
  - id: chair
    seats: 1
    write_ins: 1
    options: [Ada Okafor, 陈美玲]
  - id: members
    seats: 4
    marks: {tick: for, circle: for, cross: against, bar: abstain}
    unmarked: abstain
    options: [Ann, Ben, Cai, Dov, Eve, Fay, Gus]
"""
MEANINGS = {"tick": "for", "circle": "for", "cross": "against"}
WRITTEN = "Zoë 王"


class Deck:
    """Ballots that raise every kind of question. `truth` holds the marks that each voter meant, by file."""

    def __init__(self, folder, form):
        self.folder, self.layout, self.cells = folder, form.layout, form.layout.cells(1)
        self.blank, self.truth, self.rng = print_page(form), {}, np.random.default_rng(5)
        folder.mkdir()
        for number in range(10):
            self.put(f"{number}.jpg", *self.vote(odd_marks=0.12), skew=number / 4 - 1, turns=2 * (number % 3 == 0))

        paper, marks = self.marked({0: "tick"} | dict.fromkeys(range(3, 7), "circle") | {8: "cross", 9: "cross"})
        self.put("twice-1.jpg", paper, marks, skew=1)
        save([scan(paper, Damage(skew=-1.5, turns=2), seed=1)], folder / "twice-2.jpg")

        paper, marks = self.marked({2: "tick"})
        x, y, _, height = self.cells[2].option.write_in
        along = np.linspace(0, 1, 200)
        scrawl = np.column_stack([x + 8 + 45 * along + np.sin(60 * along), y + height / 2 + 2 * np.cos(60 * along)])
        self.put("write-in.jpg", paper.drawn([scrawl], PENS["blue"]), marks)

        paper, marks = self.marked({})
        beside = self.cells[1].rect._replace(x=self.cells[1].rect.x - 30)
        self.put("beside.jpg", paper.marked(beside, "cross"), [marks[0], "cross", *marks[2:]])

        paper, self.truth["torn.jpg"] = self.vote(odd_marks=0)
        save([scan(paper, Damage())[:700]], folder / "torn.jpg")
        (folder / "minutes.txt").write_text("The meeting opened at seven.")

    def vote(self, **habits):
        paper, truth = Voter(Electorate(**habits), PENS["blue"], self.rng).vote(self.blank, self.layout, 1)
        return paper, [mark for _, mark in truth]

    def marked(self, shapes):
        paper = self.blank
        for index, shape in shapes.items():
            paper = paper.marked(self.cells[index].rect, shape, seed=index)
        return paper, [shapes.get(index, "blank") for index in range(len(self.cells))]

    def put(self, name, paper, marks, **damage):
        self.truth[name] = marks
        save([scan(paper, Damage(**damage))], self.folder / name)

    def true_tally(self):
        tally = Counter()
        for marks in self.truth.values():
            chair = ["for" if mark in ("tick", "cross") else "none" for mark in marks[:3]]
            members = [MEANINGS.get(mark, "abstain") for mark in marks[3:]]
            for cells, responses, seats in ((self.cells[:3], chair, 1), (self.cells[3:], members, 4)):
                for cell, response in zip(cells, responses, strict=True):
                    name = WRITTEN if cell.option.write_in and response == "for" else cell.option.name
                    tally[cell.contest.id, name, response] += responses.count("for") <= seats
        return dict(+tally)


@pytest.fixture
def deck(browser, ballotocr, tmp_path):
    (tmp_path / "election.yaml").write_text(ELECTION, encoding="utf-8")
    ballotocr("design", tmp_path / "election.yaml", "--out", tmp_path / "ballot")
    return Deck(tmp_path / "images", load_form(tmp_path / "ballot/ballot.yaml"))


def answer(reviewer, item, deck):
    """Does what a careful person would, knowing only the file's name and the question on the screen."""
    kind, marks = item.get_attribute("data-kind"), deck.truth.get(reviewer.text(".origin"))
    if kind == "mark":
        names = [cell.option.name for cell in deck.cells]
        reviewer.press(KEYS[marks[names.index(reviewer.text("h2"))]])
    elif kind == "rescan":
        assert sorted(caption[-11:] for caption in reviewer.page.locator("figcaption").all_inner_texts()) == [
            "twice-1.jpg",
            "twice-2.jpg",
        ]
        reviewer.press("1")
    elif kind == "write-in":
        reviewer.page.keyboard.type(f"{WRITTEN}\n")
    elif kind == "ink":
        own = [mark for cell, mark in zip(deck.cells, marks, strict=True) if cell.contest.id == reviewer.text("h2")]
        reviewer.press(*["ArrowUp"] * len(own), *(KEYS[mark] for mark in own), "Enter")
    elif marks:
        reviewer.press("e", *(KEYS[mark] for mark in marks), "Enter")
    else:
        reviewer.press("2")
    return kind


def test_clearing_the_queue_gives_the_true_tally(deck, ballotocr, served, sit_down, tmp_path):
    count = tmp_path / "count"
    scanning = "scan", deck.folder, "--layout", tmp_path / "ballot/ballot.yaml", "--out", count, "--jobs", 1
    ballotocr(*scanning, status=3)
    assert tally_in(count) != deck.true_tally()

    reviewer, kinds = sit_down(served("review", count)), set()
    while (item := reviewer.look()).get_attribute("data-kind"):
        kinds.add(answer(reviewer, item, deck))
    assert reviewer.text("h2") == "Nothing is waiting"
    assert kinds == {"mark", "ink", "write-in", "rescan", "set-aside"}
    assert tally_in(count) == deck.true_tally()

    # The decisions outlive a later scan, which here meets every file again under another name.
    shutil.copytree(deck.folder, tmp_path / "copy", ignore=shutil.ignore_patterns("*.txt"))
    (tmp_path / "copy").rename(deck.folder / "copy")
    ballotocr(*scanning)
    assert tally_in(count) == deck.true_tally()
    cells = list(csv.DictReader(io.StringIO(ballotocr("export", "marks", count).stdout)))
    assert {cell["review"] for cell in cells} == {"no"}
    assert "person" in {cell["stage"] for cell in cells}
    ballotocr("verify", count)
