"""Times `design` and the loading of a layout, each beside a baseline from the same run.

python benchmarks/design.py
"""

import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import yaml

from ballotocr.layout.load import load_form

REPEATS = 3
# name: contests, candidates in each, seats
ELECTIONS: dict[str, tuple[int, int, int | str]] = {
    "30 names": (1, 30, 5),
    "300 names, one side": (1, 300, 50),
    "3,000 names in 100 contests": (100, 30, 5),
    "3,000 names in one contest": (1, 3000, "unlimited"),
}


def cpu_seconds(work: Callable[..., object], *arguments: object) -> float:
    """The median, of this process and its children."""

    def now() -> float:
        return time.process_time() + sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    times = []
    for _ in range(REPEATS):
        start = now()
        work(*arguments)
        times.append(now() - start)
    return statistics.median(times)


def python(*arguments: object) -> None:
    subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)


def write_election(path: Path, contests: int, candidates: int, seats: int | str) -> None:
    options = [
        [f"Zoë Grant {first + n}" if n % 2 else f"王文明 {first + n}" for n in range(candidates)]
        for first in range(contests)
    ]
    listed = [{"id": f"c{number}", "seats": seats, "options": names} for number, names in enumerate(options)]
    path.write_text(yaml.safe_dump({"id": "benchmark", "contests": listed}))


def main() -> None:
    imports = cpu_seconds(python, "-c", "import numpy, scipy.ndimage, cv2")
    print(f"Importing numpy, scipy.ndimage and cv2 takes {imports:.2f} s of CPU.\n")
    print("| Election | Pages | `design` | Times those imports | Loading its layout | Times libyaml's load |")
    print("| --- | --- | --- | --- | --- | --- |")
    for name, sizes in ELECTIONS.items():
        with tempfile.TemporaryDirectory() as scratch:
            election, layout = Path(scratch, "election.yaml"), Path(scratch, "ballot.yaml")
            write_election(election, *sizes)
            design = cpu_seconds(python, "-m", "ballotocr", "design", election, "--out", scratch)
            pages = len(load_form(layout).layout.pages)
            load, plain = cpu_seconds(load_form, layout), cpu_seconds(yaml.load, layout.read_bytes(), yaml.CSafeLoader)
        designing = f"{design:.2f} s | {design / imports:.1f}"
        print(f"| {name} | {pages} | {designing} | {load * 1000:.0f} ms | {load / plain:.1f} |")


if __name__ == "__main__":
    main()
