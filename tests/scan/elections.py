"""A small election with no blank, whose voters' marks are known."""

from collections import Counter

import numpy as np

from ballotocr.count.decisions import decide
from ballotocr.count.events import FormRuling
from ballotocr.count.questions import queue
from ballotocr.count.sheets import reading_of
from ballotocr.count.store import Count
from ballotocr.layout.load import parse_layout
from ballotocr.layout.model import Form
from ballotocr.paper.simulate import PENS, Damage, Paper, encode, print_page, scan
from ballotocr.paper.simulate.canvas import Canvas
from tests.scan.conftest import Desk

NAMES = ["Ada Okafor", "Bruno Haddad", "Esi Silva", "Greta Novak", "Hugo Rossi", "Keiko Sato"]
FIDUCIALS = [[8, 8, 5, 5], [135, 8, 5, 5], [8, 137, 5, 5], [135, 137, 5, 5], [20, 8, 5, 5]]
DPI = 150


def source(names=NAMES, fiducials=FIDUCIALS, top=40, cell="22, 9", more=""):
    return f"""
id: club
pages: [{{size: [148, 150], reference_marks: {fiducials}}}]
contests:
  - id: board
    seats: unlimited
    {more or "marks: [tick, cross]"}
    options: [{{names: {names}, cell: [105, {top}, {cell}], step: [0, 9]}}]
"""


class Election(Desk):
    def __init__(self, folder, text=None):
        folder.mkdir(exist_ok=True)
        super().__init__(folder, folder / "ballot.yaml")
        self.layout.write_text(text := text or source())
        self.cells = [cell.rect for cell in parse_layout(text).cells(1)]
        self.paper, self.cast, self.voters = printed(text), Counter(), 0

    def vote(self, voters=1, paper=None, rows=None, shape="tick", name="", **damage):
        """Each voter marks these rows, or else two that follow from their number."""
        for _ in range(voters):
            seed = self.voters = self.voters + 1
            marked = paper or self.paper
            for row in {seed % 6, seed * 5 % 4} if rows is None else rows:
                marked = marked.marked(self.cells[row], shape, PENS["black"], 10 * seed + row)
                self.cast[NAMES[row]] += 1
            self.put(f"{seed:03}{name}.jpg", encode([scan(marked, Damage(**{"skew": seed % 3 - 1} | damage), seed)]))

    def counted(self):
        rows = self.export("marks")
        return Counter(row["option"] for row in rows if row["mark"] != "blank" and row["review"] == "no")

    def pending(self):
        return {row["file"] for row in self.export("marks") if row["review"] == "yes"}

    def questions(self):
        with Count.open(self.count) as count:
            return queue(count, limit=50)

    def templates(self):
        with Count.open(self.count) as count:
            return count.templates

    def rule(self, question, **ruling):
        with Count.open(self.count) as count:
            template = reading_of(count, question.sheet).template
            return decide(count, [FormRuling(question.twin, template, **ruling)], "Mei")

    def finish(self, ballots):
        self.run("close", self.count, "--ballots", ballots)
        self.run("verify", self.count)


def printed(text):
    return print_page(Form(parse_layout(text), {}), dpi=DPI)


def with_digits(paper, cells):
    canvas = Canvas(paper.size, DPI)
    for number, cell in enumerate(cells):
        canvas.text(str(number + 1), cell, 4, centred=True)
    return Paper(np.minimum(paper.printed, canvas.pixels()), DPI)


def with_spare_rows(folder):
    """An election with no fiducials, and its paper, which has a row more at each end."""
    return Election(folder, source(fiducials=[])), printed(source(["Zed Ames", *NAMES, "Yan Bell"], [], top=31))


def right_fit(election):
    """The one that puts the first cell where it lies on sheets that were scanned 9 mm low."""
    (template,) = election.templates().values()
    return int(np.argmin([abs(150 * (np.reshape(fit, (3, 3)) @ [116, 44.5, 1])[1] - 53.5) for fit in template.fits]))


SWAPPED = [NAMES[index] for index in (0, 3, 2, 1, 4, 5)]
