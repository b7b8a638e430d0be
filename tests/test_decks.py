"""The accuracy that is promised, on the outside decks, as their own scorer measures it."""

import runpy
import sys
from collections import Counter
from pathlib import Path

import pytest

# Each pool's decks, and its most review, odd marks counted and unread images, as shares. No cell may be wrong.
POOLS = {
    "clean": (["council-office", "council-bitonal", "congress-pdf", "congress-colour"], 0.012, 0.02, 0),
    "touching": (["conference-office", "conference-bitonal"], 0.02, 0.1, 0),
    "hard": (["council-rough", "boxes-rough", "boxes-photo", "congress-photo"], 0.06, 0.05, 0.02),
    "mishaps": (["council-mishaps"], 0.1, 0, 0.3),
    "small": (["real-small-boxes", "real-lettered-bubbles", "word-boxes"], 0.1, 0, 0),
    "real": (["real-grid-scans", "real-grid-photos", "real-grid-retakes", "real-ovals"], 0.05, 0, 0),
    "digits": (["real-ticks-over-digits"], 0.05, 0, 0.25),
    "write-ins": (["real-five-pages", "real-scribbled-ovals", "real-three-styles"], 0.35, 0, 0),
}


@pytest.mark.parametrize("pool", POOLS)
def test_a_pool_of_decks(shared, pool):
    decks, review, odd_counted, unread = POOLS[pool]
    scorer = runpy.run_path(str(shared / "score.py"))
    total, faults = Counter(), []
    for deck in decks:
        counts, lines = scorer["score"](shared / "data" / "decks" / deck, Path(sys.executable).with_name("ballotocr"))
        total.update(counts)
        faults += [f"{deck}: {line}" for line in lines]
    evidence = "\n".join([scorer["summary"](total), *faults])
    print(evidence)
    assert total["marks"] > (59 if pool == "digits" else 100) and not total["mistallied"], evidence
    assert total["wrong"] == 0, evidence
    assert total["review"] <= review * total["marks"], evidence
    assert total["odd counted"] <= odd_counted * total["odd"], evidence
    assert total["unread"] <= unread * total["images"], evidence
