"""What a whole command costs, and what a plain decode of the same pages costs."""

import csv
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from ballotocr.intake.decode import open_document

PROGRAM = Path(sys.executable).with_name("ballotocr")
MOST_DECODED = 200  # files
# By default glibc returns each decoded page to the kernel, and faults it in again for the next.
KEEP_FREED_MEMORY = dict.fromkeys(("MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_"), str(1 << 30))
# A child starts with its parent's peak memory, so a small process goes between the benchmark and the command.
STOPWATCH = """
import os, subprocess, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL).pid, 0)
print(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / 1024)
sys.exit(os.waitstatus_to_exitcode(status))
"""


class Cost(NamedTuple):
    cpu: float  # seconds, of all the command's processes
    wall: float
    megabytes: float  # the peak of its largest process, on Linux
    read: int = 0  # ballots in the count afterwards


def cost_of(*command: object, folder: Path | None = None) -> Cost:
    words = list(map(str, command))
    done = subprocess.run([sys.executable, "-S", "-c", STOPWATCH, *words], capture_output=True, text=True, cwd=folder)
    if done.returncode not in (0, 3):  # 3: an image was set aside, which shows in `read`
        raise SystemExit(f"{words[0]} exited {done.returncode}: {done.stderr[-2000:]}")
    cpu, wall, megabytes = map(float, done.stdout.split())
    return Cost(cpu, wall, megabytes)


def least(costs: Iterable[Cost]) -> Cost:
    return Cost(*map(min, zip(*costs, strict=True)))


def scan_cost(deck: Path, images: Path, jobs: int) -> Cost:
    """Into a new count, with default settings."""
    with tempfile.TemporaryDirectory() as count:
        cost = cost_of(PROGRAM, "scan", images, "--layout", deck / "ballot.yaml", "--out", count, "--jobs", jobs)
        with Path(count, "contests.csv").open(encoding="utf-8-sig") as file:
            return cost._replace(read=max(int(row["ballots"]) for row in csv.DictReader(file)))


def start_up_cost(deck: Path, jobs: int, repeats: int) -> Cost:
    """A scan of the deck's first image alone."""
    first = files_of(deck)[0]
    with tempfile.TemporaryDirectory() as folder, closing(open_document(first)) as document:
        Path(folder, first.name).write_bytes(document.extract(1) or first.read_bytes())
        return least(scan_cost(deck, Path(folder), jobs) for _ in range(repeats))


def files_of(deck: Path) -> list[Path]:
    return sorted((deck / "images").rglob("*.*"))


def pages_in(files: Sequence[Path]) -> int:
    pages = 0
    for file in files:
        with closing(open_document(file)) as document:
            pages += len(document)
    return pages


def decode_seconds(files: Sequence[Path], warm: bool = False) -> float:
    """In a new process, since the time depends on what the process has allocated before."""
    command = [sys.executable, "-P", Path(__file__).with_name("plain_decode.py"), *files[:MOST_DECODED]]
    return float(subprocess.check_output(command, env=os.environ | (KEEP_FREED_MEMORY if warm else {})))
