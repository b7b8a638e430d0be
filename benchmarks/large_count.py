"""Times every command on counts of 10,000 and 100,000 sheets of 30 cells.

    python benchmarks/large_count.py [--sheets 10000 100000] [--candidates 21] [--folder DIR]

The stored readings are made up, and each stands for a file of a few bytes, so `verify` has little to rehash. The 100
new sheets are simulated scans. Their baseline is the same scan into an empty count.
"""

import argparse
import multiprocessing
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import yaml

from ballotocr.cli._table import table
from ballotocr.cli.export import EXPORTS
from ballotocr.count import spotcheck
from ballotocr.count.binding import open_for_scan
from ballotocr.count.decisions import decide
from ballotocr.count.events import Mark, ModelUsed, Rescan
from ballotocr.count.originals import path_of
from ballotocr.count.questions import queue, waiting
from ballotocr.count.scans import NewSheet, ScannedFile, ScannedImage, record_scan
from ballotocr.count.store import DATABASE, Count, digest_of
from ballotocr.export.files import write_files
from ballotocr.intake.folders import Search
from ballotocr.layout.load import load_form
from ballotocr.reading import CellReading, Handwriting, PageReading
from ballotocr.shapes import READINGS

BATCH = 500  # sheets
TRANSACTION = 100  # sheets; about a second of scanning
NEW_SHEETS = 100
DOUBTFUL = 0.1  # of the sheets, so that 10,000 questions wait in the larger count
COLUMNS = ("for", "against", "abstain")


class Cost(NamedTuple):
    wall: float  # seconds
    cpu: float
    memory: float  # MB, of the largest process


def election(candidates: int) -> dict[str, object]:
    """Candidates in tables of up to 21 rows, and three motions of three cells."""
    tables = -(-candidates // 21)
    names = [
        {"name": f"Candidate {index + 1}", "cell": [165 - 16 * (index // 21), 40 + 9 * (index % 21), 16, 9]}
        for index in range(candidates)
    ]
    motions = [
        {
            "name": f"Motion {row + 1}",
            "cells": {c: [120 + 20 * i, 245 + 10 * row, 20, 10] for i, c in enumerate(COLUMNS)},
        }
        for row in range(3)
    ]
    marks = [[10, 10, 6, 6], [194, 10, 6, 6], [10, 281, 6, 6], [194, 281, 6, 6], [24, 11.5, 16, 3]]
    symbols = {"tick": "for", "circle": "for", "cross": "against", "bar": "abstain"}
    return {
        "id": "large",
        "pages": [{"size": [210, 297], "reference_marks": marks}],
        "contests": [
            {"id": "members", "seats": 12 * tables, "marks": symbols, "options": names},
            {"id": "motions", "marks": ["tick"], "threshold": {"more_than": "1/2", "of": "valid"}, "options": motions},
        ],
    }


def made_up_reading(rng: random.Random, candidates: int) -> PageReading:
    marks = rng.choices(("tick", "cross", "dash", "blank"), (4, 3, 1, 2), k=candidates)
    for _ in range(3):
        marks += rng.sample(("tick", "blank", "blank"), 3)
    doubtful = rng.randrange(candidates) if rng.random() < DOUBTFUL else None
    cells = []
    for index, mark in enumerate(marks):
        sure = 0.6 if index == doubtful else 1 - rng.random() / 100
        chances = tuple(sure if other == mark else (1 - sure) / (len(READINGS) - 1) for other in READINGS)
        ink = rng.gauss(0, 2), rng.gauss(0, 0.7), rng.uniform(1, 3), rng.uniform(1, 2), rng.uniform(-0.8, 0.8)
        cells.append(CellReading(chances, "structure", None if mark == "blank" else Handwriting(*ink)))
    return PageReading("large", 1, tuple(cells), (), 0.9, (1, 0, 0, 0, 1, 0, 0, 0, 1))


def fill(folder: Path, sheets: int, candidates: int) -> dict[str, float]:
    """Builds a count as scans would. Returns the milliseconds of CPU that storing and reviewing take."""
    from ballotocr.count.twins import find_rescans

    for number in range(sheets):
        image = folder / f"images/box-{number // BATCH:03}/{number:06}.jpg"
        image.parent.mkdir(parents=True, exist_ok=True)
        image.write_text(image.name)
    (folder / "count").mkdir()
    rng, model = random.Random(0), ModelUsed("made up", digest_of(b""))
    spent = {"storing": 0.0, "rescans": 0.0}

    def timed_search(count: Count, new: list[NewSheet]) -> list[Rescan]:
        start = time.process_time()
        found = find_rescans(count, new)
        spent["rescans"] += time.process_time() - start
        return found

    found = iter(Search({}, [], DATABASE).run([folder / "images"]))
    with open_for_scan(folder / "count", [load_form(folder / "ballot.yaml")]) as count:
        while some := list(islice(found, TRANSACTION)):
            files = []
            for path, name, batch, stamp, _ in some:
                kept = path_of(count.folder, digest := digest_of(Path(path).read_bytes()))
                kept.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, kept)
                page = ScannedImage(1, digest[:32], made_up_reading(rng, candidates))
                files.append(ScannedFile(path, name, batch, *stamp, digest, [page]))
            start = time.process_time()
            record_scan(count, files, model, timed_search)
            spent["storing"] += time.process_time() - start
        storing = 1000 * (spent["storing"] - spent["rescans"]) / sheets
        return {"storing a sheet": storing, "looking for its rescan": 1000 * spent["rescans"] / sheets} | review(count)


def review(count: Count) -> dict[str, float]:
    def decide_next() -> None:
        (question,) = queue(count, kind="mark")
        decide(count, [Mark(question.sheet, question.cell or 0, question.guess)], "benchmark")
        write_files(count)

    steps = {
        "the next question": lambda: (queue(count, limit=3), waiting(count)),
        "a decision, with the CSV files": decide_next,
        "the groups of a spot check": lambda: spotcheck.groups(count),
        "a page of a spot check": lambda: spotcheck.counted(count, "members", "for"),
    }
    spent = {}
    for name, step in steps.items():
        start = time.process_time()
        for _ in range(3):
            step()
        spent[name] = 1000 * (time.process_time() - start) / 3
    return spent


def run(*arguments: object) -> Cost:
    start = time.perf_counter()
    command = [sys.executable, "-m", "ballotocr", *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        complaints = process.stderr and process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}\n{complaints}")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def commands(folder: Path, deck: Path) -> dict[str, Cost]:
    count, images = folder / "count", folder / "images"
    scan = "scan", "--layout", folder / "ballot.yaml", "--quiet", "--out"
    costs = {"start-up (--help)": run("--help"), "scan, nothing new": run(*scan, count, images)}
    costs[f"scan, {NEW_SHEETS} sheets into an empty count"] = run(*scan, folder / "small", deck)
    shutil.copytree(deck, images / "new")
    costs[f"scan, {NEW_SHEETS} new sheets"] = run(*scan, count, images)
    costs["tally"] = run("tally", count)
    costs |= {f"export {what}": run("export", what, count) for what in EXPORTS}
    costs["verify"] = run("verify", count)
    costs["backup"] = run("backup", count, "--out", folder / "backup")
    costs["tally, with a second station"] = run("tally", count, folder / "small")
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--sheets", type=int, nargs="+", default=[10_000, 100_000])
    parser.add_argument("--candidates", type=int, default=21, help="up to 210; nine more cells are motions")
    parser.add_argument("--folder", type=Path, help="keep the counts in this new folder")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        root = options.folder or Path(scratch)
        for sheets in options.sheets:
            (folder := root / str(sheets)).mkdir(parents=True)
            (folder / "ballot.yaml").write_text(yaml.safe_dump(election(options.candidates), sort_keys=False))
            run("simulate", "--layout", folder / "ballot.yaml", "--count", NEW_SHEETS, "--out", folder / "deck")
            # In a process of its own, since a command's peak memory starts at that of the process that runs it.
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                steps = pool.submit(fill, folder, sheets, options.candidates).result()
            print(f"{sheets:,} sheets of {options.candidates + 9} cells")
            print(table([("", "CPU ms"), *((name, round(ms, 2)) for name, ms in steps.items())]), flush=True)
            costs = commands(folder, folder / "deck/images")
            lines = [
                (name, round(wall, 2), round(cpu, 2), round(memory)) for name, (wall, cpu, memory) in costs.items()
            ]
            print(table([("", "wall s", "CPU s", "MB"), *lines]), end="\n\n", flush=True)


if __name__ == "__main__":
    main()
