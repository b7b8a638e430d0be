"""A count whose readings are dictated rather than read, and a person at the keyboard."""

import csv
from functools import cache

from ballotocr.count import originals
from ballotocr.count.binding import open_for_scan
from ballotocr.count.events import ModelUsed
from ballotocr.count.scans import ScannedFile, ScannedImage, record_scan
from ballotocr.count.store import Count, digest_of
from ballotocr.export.files import write_files
from ballotocr.layout.load import parse_layout
from ballotocr.layout.model import Form
from ballotocr.paper.simulate import encode, print_page
from ballotocr.reading import CellReading, PageReading
from ballotocr.shapes import READINGS

MARKUP = "<img src=x onerror=alert(1)>"
KEYS = dict(zip(READINGS, "123456790", strict=True))
LAYOUT = """
id: club
title: Club election
pages:
  - size: [120, 120]
    reference_marks: [[5, 5, 5, 5]]
contests:
  - id: chair
    title: Chair
    seats: 1
    marks: [tick, cross]
    options:
      - {name: Ada, cell: [90, 20, 20, 10]}
      - {name: Bo, cell: [90, 30, 20, 10]}
      - {name: Write-in, cell: [90, 40, 20, 10], write_in: [20, 40, 70, 10]}
  - id: motion
    title: Motion
    marks: {tick: for, cross: against}
    seats: unlimited
    threshold: {more_than: 1/2, of: valid}
    options:
      - {name: New roof, cell: [90, 70, 20, 10]}
"""
ADA, BO, WRITE_IN, ROOF = range(4)


def reading(marks, ink=()):
    """`marks` gives a shape, or a shape and its probability, by cell."""
    cells = []
    for index in range(4):
        mark = marks.get(index, "blank")
        shape, probability = (mark, 1.0) if isinstance(mark, str) else mark
        rest = "blank" if shape == "other" else "other"
        cells.append(
            CellReading(tuple({shape: probability, rest: 1 - probability}.get(each, 0.0) for each in READINGS))
        )
    return PageReading("club", 1, tuple(cells), tuple(ink), 0.9, (1 / 120, 0, 0, 0, 1 / 120, 0, 0, 0, 1))


@cache
def blank_picture():
    return encode([print_page(Form(parse_layout(LAYOUT), {}), dpi=100).printed], "jpeg")


class MadeCount:
    def __init__(self, folder, layout=LAYOUT):
        self.folder, self.sheets = folder, 0
        folder.mkdir()
        with open_for_scan(folder, [Form(parse_layout(layout), {})]) as count:
            write_files(count)

    def add(self, *outcomes, name=None, batch="box", data=None, unfinished=False, clears=()):
        """Records a file for each outcome, and returns the sheets' ids."""
        data = data or blank_picture()
        kept = originals.path_of(self.folder, digest_of(data))
        kept.parent.mkdir(parents=True, exist_ok=True)
        kept.write_bytes(data)
        files = []
        for outcome in outcomes:
            self.sheets += 1
            file, image = name or f"{self.sheets}.jpg", ScannedImage(1, f"{self.sheets:032x}", outcome, unfinished)
            files.append(
                ScannedFile(str(self.folder / file), file, batch, len(data), 0, kept.name, [image], True, clears)
            )
        with self.open() as count:
            record_scan(count, files, ModelUsed("dictated", "0"))
            write_files(count)
        return [file.images[0].sheet for file in files]

    def open(self):
        return Count.open(self.folder)

    def votes(self):
        return {key[1:]: votes for key, votes in tally_in(self.folder).items() if key[2] != "none"}


def tally_in(folder):
    """The rows of tally.csv that are not zero."""
    with (folder / "tally.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    return {(row["contest"], row["option"], row["response"]): int(row["votes"]) for row in rows if row["votes"] != "0"}


class Reviewer:
    """Uses the keyboard and nothing else."""

    def __init__(self, page, name):
        self.page = page
        page.set_default_timeout(20_000)
        self.answer_dialog(name)

    def answer_dialog(self, text):
        self.page.wait_for_selector("dialog input:focus")
        self.page.keyboard.type(f"{text}\n")
        self.page.wait_for_selector("dialog", state="detached")

    def look(self):
        """Waits for an item whose pictures are drawn, or for the end of the list."""
        return self.page.wait_for_selector("[data-ready], .ending, .history")

    def press(self, *keys):
        """Looks before each key."""
        for key in keys:
            self.look()
            self.page.keyboard.press(key)

    def text(self, selector):
        self.look()
        return self.page.inner_text(selector)

    def wait_for(self, selector, text):
        self.page.locator(selector, has_text=text).first.wait_for()

    def saved(self, summary=""):
        self.wait_for("#status", f"Saved: {summary}")
