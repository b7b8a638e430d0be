from functools import cache

import msgspec
import numpy as np
import pytest

from ballotocr.intake.decode import open_image
from ballotocr.layout.load import parse_layout
from ballotocr.layout.model import Form
from ballotocr.learning.learn import SheetImage, learn
from ballotocr.marks.model import load_model
from ballotocr.paper.simulate import Damage, encode, print_page, scan
from ballotocr.reader import Reader
from ballotocr.reading import PageReading
from ballotocr.shapes import BARS, READINGS

LAYOUT = """
id: card
pages:
  - size: [148, 210]
    reference_marks: [[8, 8, 5, 5], [135, 8, 5, 5], [8, 197, 5, 5]]
    ignore: [[60, 89, 52, 9]]
contests:
  - id: members
    seats: unlimited
    marks: {tick: for, circle: for, cross: against, bar: abstain}
    options:
      - {names: [Ada Okafor, Bruno Haddad, Esi Silva, Greta Novak, Hugo Rossi, Keiko Sato, Mira Brandt],
         cell: [100, 35, 22, 9], step: [0, 9]}
  - id: mayor
    seats: 1
    target: oval
    marks: [filled]
    options:
      - {names: [Nils Moreau, Oona Mensah, Pavel Lind], cell: [24, 130, 5, 3], step: [0, 10]}
      - {name: Someone else, cell: [24, 160, 5, 3], write_in: [70, 156, 45, 9]}
"""


class Ballot:
    """A printed page, and the reader for it."""

    def __init__(self, with_blank, paper=None):
        self.layout = layout = parse_layout(LAYOUT)
        self.has_blank = with_blank
        self.cells = [cell.rect for cell in layout.cells(1)]
        self.paper = paper or print_page(Form(layout, {}))
        form = Form(layout, {})
        if with_blank:
            pages = (msgspec.structs.replace(layout.pages[0], blank="blank.png"),)
            form = Form(msgspec.structs.replace(layout, pages=pages), {1: encode([self.paper.printed], "png")})
        templates = {}
        if with_blank == "learnt":
            form, marked = Form(layout, {}), (self.paper.marked(cell, "tick") for cell in self.cells[:4])
            images = (encode([scan(paper, Damage(skew=seed - 1.5), seed)]) for seed, paper in enumerate(marked))
            sheets = [SheetImage(str(number), open_image(image)) for number, image in enumerate(images)]
            (templates["learnt"],) = learn(form, 1, sheets, load_model(None))
        self.reader = Reader([form], load_model(None), templates)

    def read(self, paper, **damage):
        reading = self.reader.read(open_image(encode([scan(paper, Damage(**{"skew": 1} | damage))], "jpeg")))
        assert isinstance(reading, PageReading), reading
        return reading

    def marks(self, paper, **damage):
        return self.named(self.read(paper, **damage))

    @staticmethod
    def named(reading):
        """What each cell that is not plainly blank is counted as, or `review`."""
        found = {}
        for index, cell in enumerate(reading.cells):
            kind = "bar" if cell.best_guess in BARS else cell.best_guess
            probability = sum(cell.probabilities[READINGS.index(name)] for name in (BARS if kind == "bar" else [kind]))
            found[index] = "review" if cell.doubt or probability < reading.threshold or kind == "other" else kind
        return {index: kind for index, kind in found.items() if kind != "blank"}

    def outside(self, paper, **damage):
        return [(ink.kind, ink.option) for ink in self.read(paper, **damage).outside_ink]


@cache
def _ballot(with_blank):
    return Ballot(with_blank)


@pytest.fixture(params=[False, True, "learnt"], ids=["no template", "blank", "learnt"])
def ballot(request):
    return _ballot(request.param)


@pytest.fixture
def with_blank():
    return _ballot(True)


@pytest.fixture
def reprinted():
    """Makes a ballot whose blank is this paper."""
    return lambda paper: Ballot(True, paper)


class Strokes:
    """Plain shapes about a point, in millimetres."""

    @staticmethod
    def cross(x, y, size=6):
        half = size / 2
        return [[(x - half, y - half), (x + half, y + half)], [(x + half, y - half), (x - half, y + half)]]

    @staticmethod
    def tick(x, y, size=6):
        return [[(x - size / 2, y), (x - size / 6, y + size / 2), (x + size / 2, y - size / 2)]]

    @staticmethod
    def ring(x, y, width=6, height=None):
        angles = np.linspace(0, 2 * np.pi, 50)
        return [np.column_stack([x + width / 2 * np.cos(angles), y + (height or width) / 2 * np.sin(angles)])]

    @staticmethod
    def dash(x, y, size=7):
        return [[(x - size / 2, y + 0.2), (x + size / 2, y - 0.2)]]


@pytest.fixture
def draw():
    return Strokes
