"""A folder of simulated ballots with the truth about every cell."""

import csv
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
from tqdm import tqdm

from ballotocr.cores import usable_cores
from ballotocr.errors import UsageError
from ballotocr.layout.model import Cell, Form, Layout
from ballotocr.layout.write import dump_layout
from ballotocr.paper.simulate.conditions import PRESETS, Conditions
from ballotocr.paper.simulate.files import MULTI_PAGE, SUFFIXES, save
from ballotocr.paper.simulate.paper import Paper
from ballotocr.paper.simulate.pens import PENS
from ballotocr.paper.simulate.printer import print_page
from ballotocr.paper.simulate.scanner import scan
from ballotocr.paper.simulate.voters import Electorate, Voter

BALLOTS_PER_BATCH = 10  # in each TIFF or PDF, whose pages are all in memory until it is written
SEAL_REACH = 15  # mm from the middle of a cell to the middle of the seal over it


@dataclass(frozen=True)
class _Election:
    layout: Layout
    printed: list[Paper]
    conditions: Conditions
    electorate: Electorate
    seed: int

    def ballot(self, number: int) -> Iterator[tuple[np.ndarray, list[tuple[Cell, str]]]]:
        """The image and truth of each side. The votes have their own stream, so that damage never changes them."""
        choices, accidents = np.random.default_rng([self.seed, number]).spawn(2)
        pens = self.conditions.pens
        voter = Voter(self.electorate, PENS[pens[accidents.integers(len(pens))]], choices)
        for page, blank in enumerate(self.printed, 1):
            paper, truth = voter.vote(blank, self.layout, page)
            cells = [cell.rect for cell, _ in truth]
            if cells and accidents.random() < self.conditions.seal:
                x, y = cells[accidents.integers(len(cells))].centre + accidents.uniform(-SEAL_REACH, SEAL_REACH, 2)
                paper = paper.sealed((x, y))
            yield scan(paper, self.conditions.draw(cells, accidents), accidents), truth

    def write(self, numbers: range, folder: Path, digits: int) -> list[tuple[str | int, ...]]:
        """Writes the files of some ballots; returns their rows of the truth."""
        conditions = self.conditions
        sides = [side for number in numbers for side in self.ballot(number)]
        if conditions.file_format in MULTI_PAGE:
            files = {f"batch{numbers.start // BALLOTS_PER_BATCH + 1:0{digits - 1}}": sides}
        else:
            first = numbers.start * len(self.printed) + 1
            files = {f"{index:0{digits}}": [side] for index, side in enumerate(sides, first)}
        rows: list[tuple[str | int, ...]] = []
        for stem, pages in files.items():
            name = stem + SUFFIXES[conditions.file_format]
            dpi = conditions.dpi, conditions.dpi * conditions.aspect
            save([image for image, _ in pages], folder / name, dpi, conditions.quality)
            for image, (_, truth) in enumerate(pages, 1):
                rows += [(name, image, cell.contest.id, cell.option.name, cell.column, mark) for cell, mark in truth]
        return rows


def write_deck(
    form: Form,
    count: int,
    folder: Path,
    conditions: Conditions = PRESETS["office"],
    electorate: Electorate | None = None,
    seed: int = 0,
    jobs: int | None = 1,
    printed: list[Paper] | None = None,
) -> None:
    """Writes ballot.yaml, its blanks, images/ and truth.csv, for `count` ballots of one image a printed side.

    The sides are as `print_page` gives them, unless they come `printed`.
    """
    if taken := [name for name in ("ballot.yaml", "truth.csv", "images") if (folder / name).exists()]:
        raise UsageError(f"{folder} already holds {taken[0]}. Choose a new folder for the deck.")
    pages = range(1, len(form.layout.pages) + 1)
    printed = printed or [print_page(form, page, conditions.dpi, conditions.shaded_rows) for page in pages]
    election = _Election(form.layout, printed, conditions, electorate or Electorate(), seed)
    (folder / "images").mkdir(parents=True)
    _write_form(form, folder)
    step = BALLOTS_PER_BATCH if conditions.file_format in MULTI_PAGE else 1
    parts = [range(start, min(start + step, count)) for start in range(0, count, step)]
    digits = max(4, len(str(count * len(pages))))
    # Threads start at once, and OpenCV and the encoders, which take most of the time, release the interpreter.
    pool = ThreadPoolExecutor(jobs or usable_cores())
    try:
        with (folder / "truth.csv").open("w", encoding="utf-8", newline="") as file:
            truth = csv.writer(file, lineterminator="\n")
            truth.writerow(("file", "image", "contest", "option", "column", "mark"))
            written = pool.map(lambda numbers: election.write(numbers, folder / "images", digits), parts)
            for rows in tqdm(written, total=len(parts), unit="file", disable=None):
                truth.writerows(rows)
    finally:
        pool.shutdown(cancel_futures=True)


def _write_form(form: Form, folder: Path) -> None:
    pages = list(form.layout.pages)
    for number, picture in form.blanks.items():
        name = f"blank-{number}{Path(pages[number - 1].blank or '').suffix}"
        (folder / name).write_bytes(picture)
        pages[number - 1] = msgspec.structs.replace(pages[number - 1], blank=name)
    layout = msgspec.structs.replace(form.layout, pages=tuple(pages))
    (folder / "ballot.yaml").write_text(dump_layout(layout), "utf-8")
