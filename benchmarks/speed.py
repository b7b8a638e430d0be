"""What `scan` costs, as ratios to a plain decode of the same pages in the same run.

\b
    python -m benchmarks.speed CACHE [SECTION...] [--deck FOLDER]...
    python -m benchmarks.speed CACHE --omrchecker COPY SETTINGS

The sections are sheet, small, cores, formats, hard, long and start; the default is all, and `none` leaves only what
the options ask for. Every sheet is a different simulated ballot. Decks stay in the folder CACHE (about 2 GB), so a
second run only scans.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import click
import cv2
import pypdfium2
from PIL import Image, TiffImagePlugin

from benchmarks.decks import Recipe, cached_deck, print_table
from benchmarks.timing import (
    PROGRAM,
    Cost,
    cost_of,
    decode_seconds,
    files_of,
    least,
    pages_in,
    scan_cost,
    start_up_cost,
)

OFFICE = Recipe("committee", "office", 2000)
SMALL = {
    "small boxes": Recipe("motions", "office", 300),
    "small boxes, with a blank": Recipe("motions", "office", 300, blank=True),
    "ovals": Recipe("ovals", "office", 300),
}
FORMATS = {
    "colour JPEG, 300 dpi": Recipe("committee", "colour-300", 80),
    "colour JPEG, 600 dpi": Recipe("committee", "colour-600", 30),
    "Group 4 TIFF, 200 dpi": Recipe("committee", "bitonal", 150),
    "grey PNG, 200 dpi": Recipe("committee", "png", 60),
    "PDF of grey JPEG, 200 dpi": Recipe("committee", "pdf", 150),
}
HARD = {
    "located by its blank and marks": Recipe("committee", "office", 100, blank=True),
    "located by its blank alone": Recipe("branch", "office", 100, blank=True),
    "rough scan, 150 dpi": Recipe("committee", "rough", 100),
    "photo, with reference marks": Recipe("committee", "photo", 50),
    "photo, with a blank alone": Recipe("branch", "photo", 50, blank=True),
}
LONG_PAGES = 100, 1000
SHEET_COLUMNS = "Sheets", "Read", "Decode, ms", "Scan, ms", "Ratio", "Goal", "Ratio to a warm decode", "Peak MB"
# OMRChecker asks for the screen's size as it starts, and a server has no screen.
WITHOUT_A_SCREEN = """
import runpy, screeninfo
screeninfo.get_monitors = lambda: [screeninfo.Monitor(0, 0, 1920, 1080)]
runpy.run_path("main.py", run_name="__main__")
"""
FOLDER = click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path)


class PerSheet(NamedTuple):
    pages: int
    decode: float  # seconds
    warm_decode: float
    scan: float
    whole: Cost
    start_up: Cost

    def row(self, name: str, goal: float | None) -> list[str]:
        times = [f"{1000 * self.decode:.1f}", f"{1000 * self.scan:.1f}", f"{self.scan / self.decode:.2f}"]
        verdict = f"{goal:.2f}, {'met' if self.scan <= goal * self.decode else 'missed'}" if goal else ""
        read, warm = f"{self.whole.read:,} of {self.pages:,}", f"{self.scan / self.warm_decode:.2f}"
        return [name, read, *times, verdict, warm, f"{self.whole.megabytes:.0f}"]


class Run:
    def __init__(self, cache: Path, repeats: int, cpu_only: bool) -> None:
        self.cache, self.repeats, self.cpu_only = cache, repeats, cpu_only

    def deck(self, recipe: Recipe) -> Path:
        deck = cached_deck(recipe, self.cache)
        os.sync()  # or writing it out is timed too
        return deck

    def per_sheet(self, deck: Path) -> PerSheet:
        """The turn with the median ratio. A shared machine's speed changes from second to second."""
        turns = sorted((self._turn(deck) for _ in range(self.repeats)), key=lambda turn: turn.scan / turn.decode)
        return turns[len(turns) // 2]

    def _turn(self, deck: Path) -> PerSheet:
        """One worker, less a scan of one sheet; CPU or wall time, whichever is larger."""
        files = files_of(deck)
        pages, before = pages_in(files), decode_seconds(files)
        start_up, whole = start_up_cost(deck, 1, 1), scan_cost(deck, deck / "images", 1)
        decode, warm = (before + decode_seconds(files)) / 2, decode_seconds(files, warm=True)
        seconds = max(whole.cpu - start_up.cpu, 0 if self.cpu_only else whole.wall - start_up.wall)
        return PerSheet(pages, decode, warm, seconds / (pages - 1), whole, start_up)

    @cached_property
    def office(self) -> PerSheet:
        return self.per_sheet(self.deck(OFFICE))

    def sheet(self) -> None:
        print_table(SHEET_COLUMNS, [self.office.row("grey JPEG, 200 dpi", 1.0)])

    def small(self) -> None:
        rows = (self.per_sheet(self.deck(recipe)).row(name, 2.5) for name, recipe in SMALL.items())
        print_table(SHEET_COLUMNS, rows)

    def cores(self) -> None:
        deck = self.deck(OFFICE)
        turns = [[scan_cost(deck, deck / "images", jobs) for jobs in (1, 2)] for _ in range(self.repeats)]
        one, two = sorted(turns, key=lambda turn: turn[0].wall / turn[1].wall)[len(turns) // 2]
        start_up = start_up_cost(deck, 2, self.repeats)
        net = (one.wall - self.office.start_up.wall) / (two.wall - start_up.wall)
        speed_ups = f"{one.wall / two.wall:.2f}", f"{net:.2f}", f"1.85, {'met' if net >= 1.85 else 'missed'}"
        print_table(
            ["Sheets", "Decoding alone, s", "One worker, s", "Two, s", "Speed-up", "Less start-up", "Goal"],
            [
                [
                    f"{two.read:,}",
                    *(f"{seconds:.1f}" for seconds in (self.office.decode * two.read, one.wall, two.wall)),
                    *speed_ups,
                ]
            ],
        )

    def formats(self) -> None:
        def row(name: str, recipe: Recipe) -> list[str]:
            costs = self.per_sheet(self.deck(recipe))
            return costs.row(name, max(1.5, 1 + self.office.scan / costs.decode))

        print_table(SHEET_COLUMNS, (row(*each) for each in FORMATS.items()))

    def hard(self) -> None:
        rows = (self.per_sheet(self.deck(recipe)).row(name, 3.0) for name, recipe in HARD.items())
        print_table(SHEET_COLUMNS, rows)

    def long(self) -> None:
        def rows(deck: Path) -> Iterator[list[str]]:
            for suffix in (".tif", ".pdf"):
                for pages in LONG_PAGES:
                    cost = scan_cost(deck, long_file(deck, pages, suffix), 2)
                    figures = f"{cost.wall:.1f}", f"{cost.cpu / cost.wall:.2f}", f"{cost.megabytes:.0f}"
                    yield [suffix, f"{cost.read:,} of {pages:,}", *figures]

        print_table(["One file, two workers", "Read", "Wall, s", "Cores busy", "Peak MB"], rows(self.deck(OFFICE)))

    def start(self) -> None:
        deck = self.deck(OFFICE)
        with tempfile.TemporaryDirectory() as count:
            scan = PROGRAM, "scan", deck / "images", "--layout", deck / "ballot.yaml", "--out", count
            cost_of(*scan)
            commands = {
                "import numpy, scipy.ndimage, cv2": (sys.executable, "-c", "import numpy, scipy.ndimage, cv2"),
                "`ballotocr --help`": (PROGRAM, "--help"),
                f"`scan` with {OFFICE.ballots:,} sheets, none new": scan,
            }
            costs = [least(cost_of(*command) for _ in range(7)) for command in commands.values()]
        times = [cost.cpu if self.cpu_only else cost.wall for cost in costs]
        rows = (
            [name, f"{1000 * each:.0f}", f"{each / times[0]:.2f}"] for name, each in zip(commands, times, strict=True)
        )
        print_table(["Command", "ms", "Ratio"], rows)

    def peer(self, copy: Path, settings: Path) -> None:
        deck = self.deck(OFFICE)
        turns = [(peer_cost(deck, copy, settings), scan_cost(deck, deck / "images", 2)) for _ in range(self.repeats)]
        theirs, ours = map(least, zip(*turns, strict=True))
        costs = {"OMRChecker": theirs, "ballotocr, two workers": ours}
        print_table(
            ["Program", "Read", "Wall, s", "CPU, s", "Times as fast (goal 7)"],
            (
                [name, f"{cost.read:,}", f"{cost.wall:.1f}", f"{cost.cpu:.1f}", f"{theirs.wall / cost.wall:.1f}"]
                for name, cost in costs.items()
            ),
        )


def peer_cost(deck: Path, copy: Path, settings: Path) -> Cost:
    with tempfile.TemporaryDirectory() as scratch:
        inputs, outputs = Path(scratch, "in"), Path(scratch, "out")
        (inputs / "sheets").mkdir(parents=True)
        for file in settings.iterdir():
            shutil.copyfile(file, inputs / file.name)
        for file in files_of(deck):
            (inputs / "sheets" / file.name).symlink_to(file)
        python = own if (own := copy / ".venv/bin/python").exists() else sys.executable
        cost = cost_of(python, "-c", WITHOUT_A_SCREEN, "-i", inputs, "-o", outputs, folder=copy)
        return cost._replace(read=sum(len(file.read_text().splitlines()) - 1 for file in outputs.rglob("Results*.csv")))


def long_file(deck: Path, pages: int, suffix: str) -> Path:
    """The deck's first JPEGs as one Group 4 TIFF, or embedded in one PDF."""
    target, unfinished = deck / f"{pages}-pages{suffix}", deck / "unfinished"
    if target.exists():
        return target
    files = files_of(deck)[:pages]
    if suffix == ".tif":
        with TiffImagePlugin.AppendingTiffWriter(unfinished, new=True) as tiff:
            for file in files:
                white = cv2.imread(str(file), cv2.IMREAD_GRAYSCALE) > 160
                Image.fromarray(white).save(tiff, "tiff", compression="group4", dpi=(200, 200))
                tiff.newFrame()
    else:
        with pypdfium2.PdfDocument.new() as document:
            for file in files:
                page, image = document.new_page(595, 842), pypdfium2.PdfImage.new(document)
                image.load_jpeg(file, inline=True)
                image.set_matrix(pypdfium2.PdfMatrix().scale(*page.get_size()))
                page.insert_obj(image)
                page.gen_content()
            document.save(unfinished)
    unfinished.rename(target)
    os.sync()
    return target


SECTIONS = {
    each.__name__: each for each in (Run.sheet, Run.small, Run.cores, Run.formats, Run.hard, Run.long, Run.start)
}


@click.command(help=__doc__)
@click.argument("cache", type=click.Path(file_okay=False, resolve_path=True, path_type=Path))
@click.argument("sections", nargs=-1, type=click.Choice([*SECTIONS, "none"]), metavar="[SECTION]...")
@click.option("--deck", "decks", multiple=True, type=FOLDER, help="Also time this deck's images/ with its ballot.yaml.")
@click.option(
    "--omrchecker",
    type=(FOLDER, FOLDER),
    metavar="COPY SETTINGS",
    help="Your copy of OMRChecker, run with its .venv if it has one, and a folder with its template for this form.",
)
@click.option("--repeats", default=3, show_default=True, type=click.IntRange(1), help="Turns of each measurement.")
@click.option("--cpu-only", is_flag=True, help="For a busy machine, where wall time means nothing.")
def main(
    cache: Path,
    sections: tuple[str, ...],
    decks: tuple[Path, ...],
    omrchecker: tuple[Path, Path] | None,
    repeats: int,
    cpu_only: bool,
) -> None:
    cv2.setNumThreads(1)
    run = Run(cache, repeats, cpu_only)
    for name, section in SECTIONS.items():
        if name in (sections or SECTIONS):
            section(run)
    if decks:
        print_table(SHEET_COLUMNS, (run.per_sheet(deck).row(deck.name, None) for deck in decks))
    if omrchecker:
        run.peer(*omrchecker)


if __name__ == "__main__":
    main()
