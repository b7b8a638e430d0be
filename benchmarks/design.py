"""Times `design` through the command line, and the loading of a layout, each beside a baseline from the same run.

python -m benchmarks.design
"""

import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import yaml

from ballotocr.layout.limits import MAX_CELLS
from ballotocr.layout.load import load_form
from ballotocr.layout.write import dump_data
from benchmarks.commands import print_heading, print_row
from benchmarks.timing import PROGRAM, cost_of, least

REPEATS = 3
# name: contests, candidates in each, seats
ELECTIONS: dict[str, tuple[int, int, int | str]] = {
    "30 names": (1, 30, 5),
    "300 names, one side": (1, 300, 50),
    "3,000 names in 100 contests": (100, 30, 5),
    "3,000 names in one contest": (1, 3000, "unlimited"),
}


def cpu_seconds(work: Callable[[], object]) -> float:
    def once() -> float:
        start = time.process_time()
        work()
        return time.process_time() - start

    return min(once() for _ in range(REPEATS))


def write_election(path: Path, contests: int, candidates: int, seats: int | str) -> None:
    options = [
        [f"Zoë Grant {first + n}" if n % 2 else f"王文明 {first + n}" for n in range(candidates)]
        for first in range(contests)
    ]
    listed = [{"id": f"c{number}", "seats": seats, "options": names} for number, names in enumerate(options)]
    path.write_text(yaml.safe_dump({"id": "benchmark", "contests": listed}))


def write_largest_layout(path: Path) -> None:
    """As many cells as a layout may have, a thousand to a page. Only a reference mark tells the pages apart."""
    numbers = range(1, MAX_CELLS // 1000 + 1)
    pages = [{"size": [297, 420], "reference_marks": [[10 * page, 5, 4, 4]]} for page in numbers]
    cells = [[10 + 14 * column, 20 + 7 * row, 12, 7] for column in range(20) for row in range(50)]
    options = [{"name": f"Candidate {number}", "cell": cell} for number, cell in enumerate(cells)]
    contests = [{"id": f"c{page}", "page": page, "seats": 5, "marks": ["tick"], "options": options} for page in numbers]
    path.write_text(dump_data({"id": "largest", "pages": pages, "contests": contests}), "utf-8")


def main(folder: Path) -> None:
    imports = least(cost_of(sys.executable, "-c", "import numpy, scipy.ndimage, cv2") for _ in range(REPEATS)).cpu
    election, layouts = folder / "election.yaml", {}
    print_heading("Election", "Baseline", "Pages")
    for name, sizes in ELECTIONS.items():
        write_election(election, *sizes)
        cost = least(cost_of(PROGRAM, "design", election, "--out", folder / name) for _ in range(REPEATS))
        layouts[name] = folder / name / "ballot.yaml"
        print_row(name, cost, imports, str(len(load_form(layouts[name]).layout.pages)))

    write_largest_layout(layouts.setdefault(f"{MAX_CELLS:,} cells, the limit", folder / "largest.yaml"))
    print("\n| Layout | Loading, ms | libyaml, ms | Ratio |\n|" + " --- |" * 4)
    for name, layout in layouts.items():
        load = cpu_seconds(partial(load_form, layout))
        plain = cpu_seconds(partial(yaml.load, layout.read_bytes(), yaml.CSafeLoader))
        print(f"| {name} | {1000 * load:,.0f} | {1000 * plain:,.0f} | {load / plain:.1f} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
