"""The accuracy that is promised, on the outside decks, as their own scorer measures it."""

import re
import runpy
import shutil
import sys
from collections import Counter
from pathlib import Path

import pytest

# Each pool's decks, and its most review and odd marks counted, as shares. No cell may be wrong, and no image unread.
POOLS = {
    "clean": (["council-office", "council-bitonal", "congress-pdf", "congress-colour"], 0.012, 0.02),
    "touching": (["conference-office", "conference-bitonal"], 0.02, 0.1),
    "hard": (["council-rough", "boxes-rough", "boxes-photo", "congress-photo"], 0.06, 0.05),
    "mishaps": (["council-mishaps"], 0.1, 0),
    "small": (["real-small-boxes", "real-lettered-bubbles", "word-boxes"], 0.1, 0),
    "real": (["real-grid-scans", "real-grid-photos", "real-grid-retakes", "real-ovals"], 0.05, 0),
    "write-ins": (["real-five-pages", "real-scribbled-ovals", "real-three-styles"], 0.35, 0),
}
ONE_PAGE_WITH_A_BLANK = ["boxes-photo", "boxes-rough", "real-grid-scans", "real-ovals", "word-boxes"]


def writable_copy(deck, to, left_out=()):
    """The decks are read-only."""
    shutil.copytree(deck, to, ignore=shutil.ignore_patterns(*left_out), copy_function=shutil.copyfile)
    return to


def assert_scores(shared, decks, review, odd_counted, least_marks=101):
    scorer = runpy.run_path(str(shared / "score.py"))
    total, faults = Counter(), []
    for deck in decks:
        counts, lines = scorer["score"](deck, Path(sys.executable).with_name("ballotocr"))
        total.update(counts)
        faults += [f"{deck.name}: {line}" for line in lines]
    evidence = "\n".join([scorer["summary"](total), *faults])
    print(evidence)
    assert total["marks"] >= least_marks and not total["mistallied"], evidence
    assert total["wrong"] == total["unread"] == 0, evidence
    assert total["review"] <= review * total["marks"], evidence
    assert total["odd counted"] <= odd_counted * total["odd"], evidence


@pytest.mark.parametrize("pool", POOLS)
def test_a_pool_of_decks(shared, pool):
    decks, *limits = POOLS[pool]
    assert_scores(shared, [shared / "data" / "decks" / deck for deck in decks], *limits)


def test_decks_without_their_blanks(shared, tmp_path):
    decks = [writable_copy(shared / "data" / "decks" / deck, tmp_path / deck) for deck in ONE_PAGE_WITH_A_BLANK]
    for layout in (deck / "ballot.yaml" for deck in decks):
        text, blanks = re.subn(r"\n *blank:.*", "", layout.read_text("utf-8"))
        assert blanks == 1
        layout.write_text(text, "utf-8")
    assert_scores(shared, decks, 0.03, 0)


@pytest.mark.parametrize(("left_out", "review", "marks"), [("table0", 0.05, 60), ("table[1-3]", 0.25, 20)])
def test_ticks_over_digits_on_the_blank_s_own_printing_and_on_another(shared, tmp_path, left_out, review, marks):
    source = shared / "data" / "decks" / "real-ticks-over-digits"
    deck = writable_copy(source, tmp_path / "deck", [f"{left_out}.jpg"])
    (deck / "truth.csv").write_text(
        re.sub(rf"{left_out}\.jpg.*\n", "", (deck / "truth.csv").read_text("utf-8")), "utf-8"
    )
    assert_scores(shared, [deck], review, 0, marks)
