"""One printed side of one layout, prepared once."""

from typing import NamedTuple

import numpy as np

from ballotocr.layout.model import Form
from ballotocr.layout.rects import bounds
from ballotocr.locate.blank import Blank
from ballotocr.locate.blobs import Blobs, as_points, on_paper
from ballotocr.locate.code import PrintedCodeProbe
from ballotocr.locate.edges import EdgeFit, Edges
from ballotocr.locate.lanes import lanes_of
from ballotocr.locate.overview import Overview
from ballotocr.locate.picture import View
from ballotocr.locate.placement import corners, inverse, within
from ballotocr.locate.reference_marks import ReferenceMarks
from ballotocr.locate.survey import Comparison, Survey
from ballotocr.locate.table import Table
from ballotocr.locate.witness import witness_of

CELL_PIXELS = 32  # across the smallest cell, so that a small mark keeps its shape
SCALES = (4.0, 6.0)  # pixels a millimetre: the least shows a fine pen, and more adds nothing to an oval
NO_EDGES = EdgeFit(np.empty(0), np.empty(0, bool), 0.0)


class Side:
    def __init__(self, form: Form, number: int) -> None:
        self.layout, self.number = form.layout, number
        self.page = page = form.layout.pages[number - 1]
        self.cells = cells = form.layout.cells(number)
        self.lanes = lanes_of(cells)
        smallest = min((min(cell.rect[2:]) for cell in cells), default=CELL_PIXELS)
        self.scale = float(np.clip(CELL_PIXELS / smallest, *SCALES))
        self.extent = corners(*(bounds(cell.rect for cell in cells) if cells else (0, 0, *page.size)))
        self.centre = self.extent.mean(axis=0)
        self._inked_areas = np.array([*(cell.rect for cell in cells), *page.ignore])

        self.edges = Edges(cells) if cells else None
        ruled = [cell for cell in cells if cell.contest.target == "cell"]
        self.table = Table(Edges(ruled), page.size) if ruled else None
        self.marks = ReferenceMarks(page.reference_marks, self.extent) if page.reference_marks else None
        self.thinnest_mark = min((min(mark[2:]) / max(page.size) for mark in page.reference_marks), default=1)
        self.witness = None if number in form.blanks else witness_of(page, cells)
        self.code = PrintedCodeProbe(page.code) if page.code else None

        self.blank = blank = (
            Blank(form.blanks[number], page, cells, self.scale, self.centre) if number in form.blanks else None
        )
        self.blank_fit = self.edges.search(blank.grey, blank.placement) if blank and self.edges else NO_EDGES
        self.survey = Survey(blank, page, self.lanes, [cell.rect for cell in cells]) if blank else None

    def stray_marks(self, homography: np.ndarray, blobs: Blobs, overview: Overview) -> Blobs:
        """What looks like a mark where neither the page, a voter nor a clerk put one, in the page's millimetres."""
        on_page = blobs.through(inverse(homography))
        strays = self.marks.unlisted(on_page) if self.marks else np.zeros(len(blobs.sides), bool)
        if strays.any():
            strays &= ~within(as_points(on_page.centres), self._inked_areas) & on_paper(blobs, overview)
        return on_page.take(strays)


class Location(NamedTuple):
    side: Side
    rough: np.ndarray  # the homography onto the overview
    view: View
    fit: EdgeFit
    comparison: Comparison | None
