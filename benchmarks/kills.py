"""Kills `scan` and its workers at random instants, and compares each finished count with an undisturbed one.

    python benchmarks/kills.py [--kills 200] [--seed 0]

Files arrive in waves: JPEGs, a PDF, a TIFF that grows, a copy, a rescan and a file that is half written at first.
After each wave a scan starts, and it, a worker or all of them get SIGKILL. A last scan then runs undisturbed.
"""

import argparse
import csv
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil

from ballotocr.layout.load import load_form
from ballotocr.paper.simulate import PENS, Damage, Electorate, Voter, encode, print_page, scan

LAYOUT = """
id: card
title: Committee
pages:
  - size: [105, 110]
    reference_marks: [[6, 6, 5, 5], [94, 6, 5, 5], [6, 99, 5, 5], [94, 99, 5, 5], [18, 7, 12, 3]]
contests:
  - id: members
    seats: 5
    marks: {tick: for, circle: for, cross: against}
    options:
      - {names: [A, B, C, D, E, F, G, H], cell: [60, 20, 24, 9], step: [0, 9]}
"""
BALLOTS_PER_WAVE = 12
VICTIMS = ("scan", "worker", "all")
Wave = dict[str, bytes]


class Record(NamedTuple):
    sheets: Counter[tuple[str, ...]]
    marks: list[str]
    files: dict[str, bytes]


def make_waves(layout: Path, waves: int, seed: int) -> list[Wave]:
    form, rng = load_form(layout), np.random.default_rng(seed)
    blank = print_page(form, dpi=150)
    made: list[Wave] = []
    growing: list[np.ndarray] = []
    late: Wave = {}
    for wave in range(waves):
        voters = (Voter(Electorate(blanks=0), PENS["black"], rng) for _ in range(BALLOTS_PER_WAVE))
        papers = [voter.vote(blank, form.layout, 1)[0] for voter in voters]
        images = [scan(paper, Damage(skew=rng.uniform(-2, 2)), rng) for paper in papers]
        growing += images[:2]
        files = late | {f"box{wave}/{index}.jpg": encode([image]) for index, image in enumerate(images[6:])}
        late = {f"box{wave}/late.jpg": encode(images[5:6])}
        files |= {name: data[: len(data) // 2] for name, data in late.items()}
        files[f"box{wave}/pages.pdf"] = encode(images[2:5], "pdf")
        files[f"box{wave}/then-a-copy.jpg"] = files[f"box{wave}/0.jpg"]
        files[f"box{wave}/then-a-rescan.jpg"] = encode([scan(papers[-1], Damage(skew=1, turns=2), rng)])
        made.append(files | {"growing.tif": encode(growing, "tiff")})
    return made


class Station:
    def __init__(self, folder: Path, layout: Path) -> None:
        self.images, self.count = folder / "images", folder / "count"
        self._scan = ["scan", self.images, "--layout", layout, "--out", self.count, "--jobs", "2", "--quiet"]

    def receive(self, wave: Wave) -> None:
        for name, data in wave.items():
            (self.images / name).parent.mkdir(parents=True, exist_ok=True)
            (self.images / name).write_bytes(data)

    def scan(self, victim: str | None = None, delay: float = 0, once_reading: bool = False) -> tuple[bool, float]:
        """Returns whether the victim was hit, and the seconds from the first file taken in to the end."""
        kept = self._kept()
        process = subprocess.Popen(_command(*self._scan), stderr=subprocess.PIPE, text=True, start_new_session=True)
        while once_reading and process.poll() is None and self._kept() == kept:
            time.sleep(0.002)
        began, hit = time.monotonic(), False
        if victim:
            time.sleep(delay)
            hit = process.poll() is None and _kill(process.pid, victim)
        errors = process.communicate()[1]
        survives = not hit or victim == "worker"
        if process.returncode not in (0, 3) + (() if survives else (-signal.SIGKILL,)) or "Traceback" in errors:
            raise AssertionError(f"scan exited {process.returncode}: {errors}")
        self._require_whole_files()
        return hit, time.monotonic() - began

    def record(self) -> Record:
        _output("verify", self.count)
        sheets = Counter(map(tuple, csv.reader(_output("export", "sheets", self.count))))
        # A broken file's id comes from its path, which differs between stations.
        sheets = Counter(row[:4] if "set-aside" in row else row for row in sheets.elements())
        files = {path.name: path.read_bytes() for path in self.count.glob("*.csv")}
        return Record(sheets, sorted(_output("export", "marks", self.count)), files)

    def _kept(self) -> int:
        return len(list(self.count.glob("originals/*/*")))

    def _require_whole_files(self) -> None:
        for path in self.count.glob("*.csv"):
            if not path.read_bytes().endswith(b"\n"):
                raise AssertionError(f"{path.name} was left half written")


def _command(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "ballotocr", *map(str, arguments)]


def _output(*arguments: object) -> list[str]:
    return subprocess.run(_command(*arguments), capture_output=True, encoding="utf-8", check=True).stdout.splitlines()


def _kill(scan_id: int, victim: str) -> bool:
    with suppress(ProcessLookupError, psutil.NoSuchProcess, IndexError):
        target = psutil.Process(scan_id).children()[0].pid if victim == "worker" else scan_id
        os.kill(-target if victim == "all" else target, signal.SIGKILL)
        return True
    return False


def trial(folder: Path, kills: int, seed: int, waves: int = 5) -> Counter[str]:
    """Counts the kills that landed, the images lost and doubled, and the counts that differ in any way."""
    layout = folder / "ballot.yaml"
    layout.write_text(LAYOUT)
    deliveries = make_waves(layout, waves, seed)
    calm = Station(folder / "calm", layout)
    for wave in deliveries:
        calm.receive(wave)
        started = time.monotonic()
        _, reading = calm.scan(once_reading=True)
        whole = time.monotonic() - started
    expected = calm.record()

    rng, found = random.Random(seed), Counter[str]()
    while found["kills"] < kills:
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            station = Station(Path(scratch), layout)
            for wave in deliveries:
                station.receive(wave)
                # Most of a short run is start-up, so most kills are aimed at the part that reads and stores.
                victim, once_reading = rng.choice(VICTIMS), rng.random() < 0.75
                hit, _ = station.scan(victim, rng.random() * (reading if once_reading else whole), once_reading)
                found.update({"kills": hit, f"kills of {victim}": hit})
            station.scan()
            actual = station.record()
        lost, doubled = expected.sheets - actual.sheets, actual.sheets - expected.sheets
        found.update(counts=1, images=expected.sheets.total() - 1, lost=lost.total(), doubled=doubled.total())
        found.update(differing=int(actual != expected))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        found = trial(Path(folder), options.kills, options.seed)
    for name, number in sorted(found.items()):
        print(f"{name:16}{number:6}")
    sys.exit(bool(found["differing"]))


if __name__ == "__main__":
    main()
