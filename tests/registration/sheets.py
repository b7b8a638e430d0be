"""Simulated sheets, and a check of where the reader finds their cells that needs no ink stage."""

from functools import cache
from itertools import count

import cv2
import msgspec
import numpy as np
import yaml

from ballotocr.imaging.geometry import sample
from ballotocr.intake.decode import open_image
from ballotocr.layout.load import parse_layout
from ballotocr.layout.model import Form, Page
from ballotocr.learning.learn import SheetImage, learn
from ballotocr.marks.model import load_model
from ballotocr.paper.simulate import PENS, Damage, Paper, encode, print_page, scan
from ballotocr.registration import refusals
from ballotocr.registration.picture import Picture
from ballotocr.registration.register import register
from ballotocr.registration.side import Side
from benchmarks.forms import FORMS

DPI = 150
STYLES = count()  # each ballot is a style of its own
MODEL = load_model(None)
CORNERS = [[10, 10, 6, 6], [194, 10, 6, 6], [10, 281, 6, 6], [194, 281, 6, 6]]
NAMES = {getattr(refusals, name): name for name in dir(refusals) if isinstance(getattr(refusals, name), str)}


class Ballot:
    """One page of a layout, with its print. Keywords replace the page's own, in the layout alone."""

    def __init__(self, layout, paper=None, blank_dpi=None, number=1, **page):
        self.source = yaml.safe_load(FORMS[layout]) if isinstance(layout, str) else layout
        self.paper = paper or print_page(Form(_parsed(self.source), {}), number, DPI)
        pages = [
            entry | page if index == number else entry for index, entry in enumerate(self.source["pages"], start=1)
        ]
        blanks = {}
        if blank_dpi:
            factor = blank_dpi / self.paper.dpi
            small = cv2.resize(self.paper.printed, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA)
            blanks[number] = encode([small], "png")
        self.side = Side(Form(_parsed(self.source | {"pages": pages}), blanks), number)

    def scan(self, seed=0, paper=None, **damage):
        return scan(dotted(paper or self.paper, self.side), Damage(**damage), seed)

    def outcome(self, image):
        return outcome(image, [self.side])


def _parsed(source):
    """Without the checks of the whole layout, since some pages here are ambiguous until they get their blank."""
    marks = [[[1, 1 + 4 * index, 3, 3]] for index in range(len(source["pages"]))]
    stand_in = [{"size": [1200, 1200], "reference_marks": mark} for mark in marks]
    layout = parse_layout(yaml.safe_dump(source | {"pages": stand_in}))
    return msgspec.structs.replace(
        layout, id=f"style-{next(STYLES)}", pages=msgspec.convert(source["pages"], tuple[Page, ...])
    )


@cache
def form(name, blank=False):
    """One of the benchmarks' forms. With a blank, its marks are printed but not listed."""
    return Ballot(name, blank_dpi=DPI, reference_marks=[]) if blank else Ballot(name)


def table(rows, marks=CORNERS, x=140, y=50, columns=("for", "against"), size=(210, 297), names=None, height=9):
    """The source of a layout with one ruled table."""
    cells = {column: [x + 18 * index, y, 18, height] for index, column in enumerate(columns)}
    names = names or [f"Candidate {chr(65 + row)}{row * 37 % 100}" for row in range(rows)]
    options = [{"names": names, "cells": cells, "step": [0, height]}]
    return {
        "id": "table",
        "pages": [{"size": list(size), "reference_marks": marks}],
        "contests": [{"id": "members", "marks": ["cross"], "options": options}],
    }


def witnesses(side):
    """The cells that get a dot: no shift or turn of a table maps them onto each other."""
    cells = len(side.cells)
    return sorted({0, cells // 3, cells - 1}) if cells else []


def dotted(paper, side):
    for index in witnesses(side):
        x, y = side.cells[index].rect.centre
        paper = paper.drawn(
            [[(x - 0.5, y - 0.5), (x + 0.5, y + 0.5), (x + 0.5, y - 0.5), (x - 0.5, y + 0.5)]], PENS["felt"]
        )
    return paper


def overprinted(paper, rects, grey=0):
    printed = paper.printed.copy()
    for x, y, width, height in (np.reshape(rects, (-1, 4)) * paper.per_mm).round().astype(int):
        printed[y : y + height, x : x + width] = grey
    return Paper(printed, paper.dpi)


def find(image, sides):
    """As a scan of this one image would. `image` is an array or a file's bytes."""
    page = open_image(image if isinstance(image, bytes) else encode([image], "jpeg"))
    picture = Picture.decoded(page, max(side.scale * max(side.page.size) for side in sides))
    location = register(picture, sides)
    if location and not (bare := location.side).template:
        (learnt,) = learn(bare.form, bare.number, [SheetImage("", page)], MODEL)
        location = register(picture, [*sides, Side(bare.form, bare.number, learnt)])
        assert location.side.learnt is learnt
    return location


def outcome(image, sides):
    """`read`, `misplaced`, `empty`, the name of the refusal, or the doubt that a person is asked about."""
    try:
        location = find(image, sides)
    except refusals.RefusalError as refusal:
        return NAMES[str(refusal)]
    if location is None:
        return "empty"
    if location.side.learnt and location.side.learnt.doubts:
        return location.side.learnt.doubts[0]
    return "read" if shows_dots(location) else "misplaced"


def shows_dots(location):
    side, (grey, _, placement) = location.side, location.view
    steps = np.linspace(-1, 1, 9)
    square = np.stack(np.meshgrid(steps, steps), axis=-1)
    for index in witnesses(side):
        sides = side.edges.of_cells[index]
        centre = side.cells[index].rect.centre + location.edges.offsets[sides].reshape(2, 2).mean(axis=1)
        middle, around = (sample(grey, placement.pixels(np.float32(centre + mm * square))) for mm in (1.0, 4.0))
        if np.percentile(middle, 15) > 0.6 * around.max():
            return False
    return True
