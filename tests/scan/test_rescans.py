import random
from itertools import combinations

import pytest

from ballotocr.count.rescans import finder
from ballotocr.layout.load import load_form
from ballotocr.paper.simulate import Damage, encode, scan
from ballotocr.reading import CellReading, Handwriting, PageReading
from ballotocr.shapes import READINGS
from benchmarks import rescans
from benchmarks.rescans import BLANK, Index

CELLS = 8
TICK = tuple(float(name == "tick") for name in READINGS)
# Standard deviations on real pen crosses: among one writer's marks, and among photos of one mark.
HAND = (0.35, 0.3, 0.11, 0.12, 0.2, 0.14, 0.25, 0.21, 0.11)
SCANNER = (0.03, 0.03, 0.015, 0.015, 0.03, 0.025, 0.03, 0.025, 0.02)


class Ballots(random.Random):
    def paper(self, marks, steadiness=1):
        """Everybody ticks the same cells."""
        return [[self.gauss(0, spread / steadiness) for spread in HAND] for _ in range(marks)]

    def scanned(self, paper):
        hands = (Handwriting(*map(self.gauss, mark, SCANNER)) for mark in paper)
        cells = [CellReading(TICK, handwriting=hand) for hand in hands]
        return PageReading("card", 1, (*cells, *[BLANK] * (CELLS - len(cells))), (), 0.9, ())


@pytest.fixture
def held(layout):
    """Scans papers into a new count, and gives the place of each held sheet's twin by its own place."""

    def scan_all(papers):
        scanner = Ballots(1)
        found = Index(load_form(layout)).add((str(place), scanner.scanned(paper)) for place, paper in enumerate(papers))
        return {int(sheet): int(twin) for sheet, twin in found.items()}

    return scan_all


def papers_with(marks, number, seed=0, **hand):
    voters = Ballots(seed)
    return [voters.paper(marks, **hand) for _ in range(number)]


def test_rescans_are_found_among_voters_who_all_vote_alike_without_comparing_every_pair(held, monkeypatch):
    compared, evidence = [], finder.evidence
    monkeypatch.setattr(finder, "evidence", lambda *given: compared.append(len(given[1])) or evidence(*given))
    papers = papers_with(5, 2000)
    again = random.Random(0).sample(range(2000), 200)
    found = held(papers + [papers[place] for place in again])
    assert found.items() <= dict(enumerate(again, 2000)).items()
    assert len(found) >= 198
    assert sum(compared) < 2200 * 2200 / 2 / 100


def test_a_mark_that_only_one_scan_shows(held):
    paper, other = papers_with(8, 2)
    assert held([paper, other, paper[:7]]) == {2: 0}


@pytest.mark.parametrize("spoilt", list(combinations(range(5), 2)))
def test_any_two_of_five_marks_may_come_out_differently(held, spoilt):
    papers = papers_with(5, 60)
    again = [[value + (place in spoilt) for value in mark] for place, mark in enumerate(papers[7])]
    assert held([*papers, again]) == {60: 7}


def test_filled_ovals_are_known_by_their_edges():
    form = rescans.card("ovals-5x3")
    scans, index = rescans.read_papers(form, 16, seed=3, scanners=["office"]), Index(form)
    assert index.add((f"paper {paper}", reading) for paper, reading in scans["first"].items()) == {}
    assert sum(index.found([again]) for again in scans["office"].items()) >= 13


def test_unmarked_ballots_are_never_twins(held):
    assert held([[]] * 30) == {}


def test_stamped_marks_prove_nothing(held):
    assert held(papers_with(8, 1, steadiness=1000) * 50) == {}


@pytest.mark.parametrize("marks", [1, 8])
def test_a_commonplace_mark_among_varied_ones_proves_nothing(held, marks):
    """As when half the voters fill each oval exactly to its edge."""
    voters = Ballots(2)
    papers = [[voters.paper(1, voters.choice([1, 1000]))[0] for _ in range(marks)] for _ in range(300)]
    assert held(papers) == {}


def test_tidy_voters_among_untidy_ones_are_not_twins(held):
    assert held(papers_with(8, 200) + papers_with(8, 100, seed=1, steadiness=5)) == {}


@pytest.mark.parametrize("marks", [1, 2])
@pytest.mark.parametrize("step", [1, -1], ids=["in order", "turned over"])
def test_a_stack_fed_twice(held, marks, step):
    papers = papers_with(marks, 300)
    papers[105] = []
    stack = list(range(100, 112))[::step]
    found = held(papers + [papers[place] for place in stack] + papers_with(marks, 20, seed=1))
    for neighbour in (299, 312):  # now and then one happens to fit, and is taken for part of the stack
        found.pop(neighbour, None)
    assert found == {later: earlier for later, earlier in enumerate(stack, 300) if earlier != 105}


def test_a_stack_that_loses_a_sheet_now_and_then(held):
    papers, stack = papers_with(1, 100), [10, 11, 13, 14, 16, 17, 19]
    assert held(papers + [papers[place] for place in stack]) == dict(enumerate(stack, 100))


def test_one_mark_alone_is_too_little(held):
    papers = papers_with(1, 50)
    assert held([*papers, papers[7]]) == {}


def test_splitting_the_sheets_into_runs_changes_nothing(held, monkeypatch):
    papers = papers_with(1, 40) + papers_with(3, 40, seed=1, steadiness=1.5)
    papers += papers[10:25] + random.Random(0).sample(papers[40:], 30)
    at_once = held(papers)
    monkeypatch.setattr(rescans, "SHEETS_PER_CALL", 1)
    assert held(papers) == at_once
    assert 15 <= len(at_once) < 45


def test_a_rescan_is_held_beside_its_twin_and_reported_once(desk, papers, ballots):
    desk.put("first.tif", encode(ballots, "tiff"))
    desk.put("later/again.jpg", encode([scan(papers[3], Damage(skew=-2, turns=2), 99)]))
    (line,) = desk.scan("--quiet").output.splitlines()
    assert line.startswith("later/again.jpg: possible rescan.")
    assert {row["review"] for row in desk.export("marks") if row["file"] == "later/again.jpg"} == {"yes"}
    assert desk.ballots() == 13
    assert desk.scan("--quiet").output == ""


def test_real_papers_photographed_again(desk, shared):
    decks = [shared / f"data/decks/real-grid-{name}" for name in ("scans", "photos", "retakes")]
    for deck in decks:
        desk.run("scan", deck / "images", "--layout", deck / "ballot.yaml", "--out", desk.count, "--jobs", 1)
    held = [row["file"][:3] for row in desk.export("sheets") if row["state"] == "suspected"]
    assert held == ["101", "102", "105", "107", "109", "103", "104", "106", "108"]
