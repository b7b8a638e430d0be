"""Scans a deck through the command line, and judges every cell against the deck's truth."""

import csv
import io
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from msgspec import structs

from ballotocr.count.interpret import Interpreter
from ballotocr.count.reasons import FORM_DOUBTS
from ballotocr.count.sheets import reading_of, standing_of
from ballotocr.count.store import Count
from ballotocr.layout.model import Contest
from ballotocr.reading import PageReading

THRESHOLDS = (0.0, 0.6, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995, 0.998, 0.999)
MISPLACED_FROM = 2  # wrong cells on a sheet: a mark that is read a cell off makes two
Row = dict[str, str]


@dataclass
class Score:
    """Tallies of marks, wrong, review, odd, odd counted, and of images, unread, misplaced and held."""

    total: Counter[str] = field(default_factory=Counter)
    by_stage: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    by_threshold: dict[float, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    faults: list[str] = field(default_factory=list)

    def add(self, other: "Score") -> None:
        self.total.update(other.total)
        for stage, tally in other.by_stage.items():
            self.by_stage[stage].update(tally)
        for threshold, tally in other.by_threshold.items():
            self.by_threshold[threshold].update(tally)
        self.faults += other.faults


def score_deck(deck: Path, *scan_options: str) -> Score:
    score, truths = Score(), _by_image((deck / "truth.csv").read_text("utf-8-sig"))
    with tempfile.TemporaryDirectory() as folder:
        run("scan", deck / "images", "--layout", deck / "ballot.yaml", "--out", folder, "--no-keep", *scan_options)
        read = _by_image(run("export", "marks", folder))
        with Count.open(Path(folder)) as count:
            for image, truth in truths.items():
                score.total.update(images=1, unread=image not in read)
                if image in read:
                    _score_image(score, count, truth, read[image], f"{deck.name} {image[0]} #{image[1]}")
    return score


def _score_image(score: Score, count: Count, truth: list[Row], rows: list[Row], name: str) -> None:
    reading = reading_of(count, rows[0]["sheet"])
    assert isinstance(reading, PageReading)
    side = count.sides[reading.layout, reading.page]
    reviews = [Interpreter("", side, structs.replace(reading, threshold=each), {}).review for each in THRESHOLDS]
    is_held = standing_of(count, rows[0]["sheet"]).reason in FORM_DOUBTS.values()
    wrong = score.total["wrong"]
    true_marks = {_place(row): row["mark"] for row in truth}
    for index, (cell, row) in enumerate(zip(side.cells, rows, strict=True)):
        true_mark = true_marks[_place(row)]
        meant, taken = _meaning(cell.contest, true_mark), _meaning(cell.contest, row["mark"])
        verdicts = _judge(meant, taken, row["review"] == "yes")
        score.total.update(verdicts)
        score.by_stage["person" if row["review"] == "yes" else row["stage"]].update(verdicts)
        for threshold, review in zip(THRESHOLDS, reviews, strict=True):
            for verdict in _judge(meant, taken, review[index] == "y"):
                score.by_threshold[threshold][verdict] += 1
        if "wrong" in verdicts or "odd counted" in verdicts:
            counted = f"counted as {row['mark']} ({row['stage']}, {row['confidence']})"
            score.faults.append(f"{name}, {' / '.join(filter(None, _place(row)))}: {true_mark} {counted}")
    score.total.update(held=is_held, misplaced=score.total["wrong"] - wrong >= MISPLACED_FROM)


def _judge(meant: str | None, taken: str | None, reviewed: bool) -> list[str]:
    if meant is None:
        return ["odd"] if reviewed else ["odd", "odd counted"]
    outcome = ["review"] if reviewed else ["wrong"] if taken != meant else []
    return ["marks", *outcome] if meant else outcome


def _meaning(contest: Contest, mark: str) -> str | None:
    """Empty for a blank cell, and None where only a person can say."""
    return "" if mark == "blank" else contest.meanings.get(mark)


def _place(row: Row) -> tuple[str, str, str]:
    return row["contest"], row["option"], row["column"]


def _by_image(text: str) -> dict[tuple[str, str], list[Row]]:
    images = defaultdict(list)
    for row in csv.DictReader(io.StringIO(text)):
        images[row["file"], row["image"]].append(row)
    return images


def run(*arguments: object) -> str:
    command = [sys.executable, "-m", "ballotocr", *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8")
    if done.returncode not in (0, 3):  # 3: an image was set aside, and is scored as unread
        raise SystemExit(done.stderr)
    return done.stdout
