"""Times the commands on a usual count, a wide one and a long one, each command beside a baseline.

    python -m benchmarks.large_count [--count SHEETS CANDIDATES KILOBYTES]... [--folder DIR] [--cpu-only]

The stored readings are made up, and each stands for a file of that many kilobytes; 0 is a few bytes. There are up to
210 candidates, and nine more cells are motions. The 100 new sheets are simulated scans.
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
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import yaml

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
from benchmarks.made_up import election, made_up_reading

BATCH = 500  # sheets
TRANSACTION = 100  # sheets; about a second of scanning
NEW_SHEETS = 100


class Size(NamedTuple):
    sheets: int
    candidates: int
    kilobytes: int  # of each file


SIZES = (Size(1_000, 21, 300), Size(10_000, 210, 0), Size(100_000, 21, 0))


class Cost(NamedTuple):
    wall: float  # seconds
    cpu: float
    memory: float  # MB, of the largest process


Costs = dict[str, tuple[Cost, str, Cost]]
"""Each command's cost, with the name and cost of its baseline."""


def fill(folder: Path, sheets: int, candidates: int, kilobytes: int) -> dict[str, float]:
    """Builds a count as scans would. Returns the milliseconds of CPU that storing and reviewing take."""
    from ballotocr.count.rescans.finder import find_rescans

    for number in range(sheets):
        image = folder / f"images/box-{number // BATCH:03}/{number:06}.jpg"
        image.parent.mkdir(parents=True, exist_ok=True)
        image.write_bytes(image.name.encode().ljust(1000 * kilobytes))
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
        return {"Storing a sheet": storing, "Looking for its rescan": 1000 * spent["rescans"] / sheets} | review(count)


def review(count: Count) -> dict[str, float]:
    def decide_next() -> None:
        (question,) = queue(count, kind="mark")
        decide(count, [Mark(question.sheet, question.cell or 0, question.guess)], "benchmark")
        write_files(count)

    steps = {
        "The next question": lambda: (queue(count, limit=3), waiting(count)),
        "A decision, with the CSV files": decide_next,
        "The groups of a spot check": lambda: spotcheck.groups(count),
        "The 1,000 least sure cells of one": lambda: spotcheck.counted(count, "members", "for", limit=1000),
    }
    spent = {}
    for name, step in steps.items():
        start = time.process_time()
        for _ in range(3):
            step()
        spent[name] = 1000 * (time.process_time() - start) / 3
    return spent


def run(*arguments: object) -> Cost:
    return cost_of("-m", "ballotocr", *arguments)


def cost_of(*arguments: object) -> Cost:
    start = time.perf_counter()
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        complaints = process.stderr and process.stderr.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}\n{complaints}")
    return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def commands(folder: Path) -> Costs:
    count, images, station, deck = folder / "count", folder / "images", folder / "station", folder / "deck/images"
    scan = "scan", "--layout", folder / "ballot.yaml", "--quiet", "--out"
    (folder / "manifest.csv").write_text(f"batch,ballots\nbox-000,{BATCH}\n")
    (folder / "titled.yaml").write_text((folder / "ballot.yaml").read_text() + "title: Corrected\n")
    baselines = {"start": run("--help"), "empty": run(*scan, station, deck)}
    costs = {}

    def measure(name: str, baseline: str, *arguments: object) -> None:
        if baseline not in baselines:
            baselines[baseline] = cost_of("-P", Path(__file__).with_name("count_floors.py"), baseline, folder)
        costs[name] = run(*arguments), baseline, baselines[baseline]

    os.sync()  # or the first command to wait for the disk would wait for all that made the count
    measure("`scan`, nothing new", "list", *scan, count, images)
    shutil.copytree(deck, images / "new")
    measure(f"`scan`, {NEW_SHEETS} new sheets", "empty", *scan, count, images)
    measure("`tally`", "rows", "tally", count)
    measure("`tally` with a second station", "decode", "tally", count, station)
    for what in ("marks", "sheets", "cvr"):
        measure(f"`export {what}`", "rows", "export", what, count)
    for what in ("batches", "arlo-manifest", "arlo-tallies"):
        measure(f"`export {what}`", "start", "export", what, count)
    measure("`verify`", "hash", "verify", count)
    measure("`backup`", "copy", "backup", count, "--out", folder / "backup")
    measure("`backup` again", "copy", "backup", count, "--out", folder / "backup")
    measure("`merge`", "copy", "merge", count, station, "--out", folder / "merged")
    measure("`report`", "start", "report", count)
    measure("`log`", "start", "log", count)
    measure("`manifest`", "start", "manifest", folder / "manifest.csv", count)
    measure(f"`withdraw`, {BATCH} sheets", "start", "withdraw", "box-000", count, "--reason", "benchmark")
    measure("`adopt`", "decode", "adopt", count, "--layout", folder / "titled.yaml")
    return costs


def print_table(header: list[str], rows: list[list[str]]) -> None:
    """As Markdown."""
    print(
        *(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)), sep="\n", end="\n\n", flush=True
    )


def print_costs(columns: list[str], costs: list[Costs], clock: str) -> None:
    rows, seconds = [], attrgetter(clock)
    for name, (_, baseline, _) in costs[0].items():
        figures = [each[name] for each in costs]
        times = [f"{seconds(cost):.2f} ({seconds(cost) / seconds(plain):.1f})" for cost, _, plain in figures]
        rows.append([name, baseline, *times, f"{max(cost.memory for cost, _, _ in figures):.0f}"])
    print_table([f"Seconds of {clock.replace('cpu', 'CPU')} time (ratio)", "Baseline", *columns, "Peak MB"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--count", type=int, nargs=3, action="append", metavar=tuple(map(str.upper, Size._fields)))
    parser.add_argument("--folder", type=Path, help="keep the counts in this new folder")
    parser.add_argument("--cpu-only", action="store_true", help="CPU time in place of wall time, for a busy machine")
    options = parser.parse_args()
    sizes, costs, steps = [Size(*size) for size in options.count or SIZES], [], []
    with tempfile.TemporaryDirectory() as scratch:
        for size in sizes:
            (folder := (options.folder or Path(scratch)) / "-".join(map(str, size))).mkdir(parents=True)
            (folder / "ballot.yaml").write_text(yaml.safe_dump(election(size.candidates), sort_keys=False))
            run("simulate", "--layout", folder / "ballot.yaml", "--count", NEW_SHEETS, "--out", folder / "deck")
            # In a process of its own, since a command's peak memory starts at that of the process that runs it.
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                steps.append(pool.submit(fill, folder, *size).result())
            costs.append(commands(folder))
        columns = [f"{size.sheets:,} sheets, {size.candidates + 9} cells" for size in sizes]
        print_costs(columns, costs, "cpu" if options.cpu_only else "wall")
        rows = [[name, *(f"{each[name]:.3g}" for each in steps)] for name in steps[0]]
        print_table(["CPU milliseconds", *columns], rows)


if __name__ == "__main__":
    main()
