"""Counts made without images. A ballot is a string with a letter for each cell, as in `count.side.LETTERS`."""

import csv
import io
import random
from itertools import count as numbers

import msgspec
import yaml
from msgspec.structs import replace

from ballotocr.count.binding import open_for_scan
from ballotocr.count.decisions import decide
from ballotocr.count.events import ModelUsed, Rescan
from ballotocr.count.questions import queue
from ballotocr.count.results import result_of
from ballotocr.count.scans import ScannedFile, ScannedImage, knows, record_scan
from ballotocr.count.side import MARKS
from ballotocr.count.store import digest_of
from ballotocr.count.verify import verify
from ballotocr.export import listings
from ballotocr.layout.model import Form, Layout
from ballotocr.reading import CellReading, Handwriting, PageReading
from ballotocr.shapes import READINGS

MODEL = ModelUsed("test model", "ab" * 32)
SYMBOLS = {"tick": "for", "circle": "for", "cross": "against", "bar": "abstain"}
THRESHOLD = 0.9


def contest(id="board", names=("Ada", "Bo", "Cy"), columns=(), **rules):
    """An option is a name, or a mapping with more keys. Its cells are placed by `layout`."""
    options = [{"name": name} if isinstance(name, str) else dict(name) for name in names]
    for option in options:
        option |= {"cells": dict.fromkeys(columns)} if columns else {"cell": None}
    return {"id": id, "marks": SYMBOLS, **({} if columns else {"seats": 2}), **rules, "options": options}


def layout(*contests, id="ballot", **rules):
    contests = msgspec.json.decode(msgspec.json.encode(contests or [contest()]))
    rows = numbers(40, 10)
    for option in (option for each in contests for option in each["options"]):
        y = next(rows)
        if "cell" in option:
            option["cell"] = [120, y, 20, 10]
        for index, column in enumerate(option.get("cells", ())):
            option["cells"][column] = [120 + 20 * index, y, 20, 10]
        if option.get("write_in"):
            option["write_in"] = [40, y, 70, 10]
    sides = range(max(each.get("page", 1) for each in contests))
    pages = [{"size": [210, 297], "reference_marks": [[10 + 30 * side, 10, 6, 6]]} for side in sides]
    return {"id": id, "title": "Test election", **rules, "pages": pages, "contests": contests}


def form(document):
    return Form(msgspec.convert(document, Layout), {})


def saved(path, document):
    path.write_text(yaml.safe_dump(document, allow_unicode=True, sort_keys=False), "utf-8")
    return path


def cell(stage="structure", doubt="", **probabilities):
    return CellReading(tuple(probabilities.get(mark, 0.0) for mark in READINGS), stage, None, doubt)


UNSURE = cell("nmf", tick=0.6, cross=0.4)


def handwritten(letters, seed):
    """A reading whose marks lie as one voter's would."""
    rng = random.Random(seed)

    def ink():
        return Handwriting(rng.gauss(0, 2), rng.gauss(0, 0.7), rng.uniform(1, 3), rng.uniform(1, 2), rng.uniform(-1, 1))

    return reading([replace(cell(**{MARKS[c]: 1.0}), handwriting=None if c == "." else ink()) for c in letters])


def reading(cells, style="ballot", page=1, ink=()):
    """`~` stands for a mark that may be a tick or a cross."""
    cells = [UNSURE if c == "~" else cell(**{MARKS[c]: 1.0}) if isinstance(c, str) else c for c in cells]
    return PageReading(style, page, tuple(cells), tuple(ink), THRESHOLD, (1, 0, 0, 0, 1, 0, 0, 0, 1))


def rows(text):
    return list(csv.DictReader(io.StringIO(text.removeprefix("\ufeff"), newline="")))


class Election:
    def __init__(self, folder, *documents):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self.count = open_for_scan(folder, [form(document) for document in documents or [layout()]])
        self._serials = numbers(1)

    def add(self, ballot, batch="box", sheet=None, path=None, twin=None, unfinished=False, clears=()):
        """Scans one file, and returns what the scan reports of it. Sheets are named after the count's folder."""
        name = f"{self.folder.name}-{next(self._serials)}"
        sheet = sheet or name
        if path is None:
            (path := self.folder.parent / f"{name}.png").write_text(sheet)
        outcome = reading(ballot) if isinstance(ballot, str | list) else ballot
        image = ScannedImage(1, sheet, None if knows(self.count, sheet) else outcome, unfinished)
        file = ScannedFile(str(path), path.name, batch, 1, 1, digest_of(sheet.encode()), [image], True, clears)
        return record_scan(self.count, [file], MODEL, lambda *_: [Rescan(sheet, twin)] if twin else [])

    def scan(self, *ballots, **options):
        return [self.add(ballot, **options)[0].sheet for ballot in ballots]

    def decide(self, *answers, who="Wei", **options):
        return decide(self.count, answers, who, **options)

    @property
    def result(self):
        return result_of(self.count)

    @property
    def contest(self):
        return self.result.contests[0]

    @property
    def approvals(self):
        return {option.name: option.approvals for option in self.contest.options if option.approvals}

    @property
    def outcomes(self):
        return {option.name: option.outcome for option in self.contest.options}

    @property
    def questions(self):
        return queue(self.count, limit=1000)

    def exported(self, what):
        return rows("".join(getattr(listings, what)(self.count)))

    def check(self):
        """The running totals equal a recount, and every table follows from the log."""
        assert result_of(self.count, afresh=True) == self.result
        assert verify(self.count).faults == []
