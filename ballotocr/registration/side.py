"""One printed side of one layout, prepared once."""

from typing import NamedTuple

import numpy as np

from ballotocr.imaging.geometry import corners, inverse, within
from ballotocr.imaging.overview import Overview
from ballotocr.imaging.solids import Solids, as_points, on_paper
from ballotocr.layout.model import Form
from ballotocr.layout.rects import bounds
from ballotocr.registration.code import PrintedCodeProbe
from ballotocr.registration.edges import EdgeFit, Edges
from ballotocr.registration.fiducials import Fiducials
from ballotocr.registration.grid import Grid
from ballotocr.registration.picture import View
from ballotocr.registration.witness import witness_of
from ballotocr.template.option_rows import rows_of
from ballotocr.template.survey import Comparison, Survey
from ballotocr.template.template import Blank

CELL_PIXELS = 32  # across the smallest cell, so that a small fiducial keeps its shape
SCALES = (4.0, 6.0)  # pixels a millimetre: the least shows a fine pen, and more adds nothing to an oval
NO_EDGES = EdgeFit(np.empty(0), np.empty(0, bool), 0.0)


class Side:
    def __init__(self, form: Form, number: int) -> None:
        self.layout, self.number = form.layout, number
        self.page = page = form.layout.pages[number - 1]
        self.cells = cells = form.layout.cells(number)
        self.rows = rows_of(cells)
        smallest = min((min(cell.rect[2:]) for cell in cells), default=CELL_PIXELS)
        self.scale = float(np.clip(CELL_PIXELS / smallest, *SCALES))
        self.extent = corners(*(bounds(cell.rect for cell in cells) if cells else (0, 0, *page.size)))
        self.centre = self.extent.mean(axis=0)
        self._inked_areas = np.array([*(cell.rect for cell in cells), *page.ignore])

        self.edges = Edges(cells) if cells else None
        ruled = [cell for cell in cells if cell.contest.target == "cell"]
        self.table = Grid(Edges(ruled), page.size) if ruled else None
        self.fiducials = Fiducials(page.reference_marks, self.extent) if page.reference_marks else None
        self.thinnest_fiducial = min(
            (min(fiducial[2:]) / max(page.size) for fiducial in page.reference_marks), default=1
        )
        self.witness = None if number in form.blanks else witness_of(page, cells)
        self.code = PrintedCodeProbe(page.code) if page.code else None

        self.blank = blank = (
            Blank(form.blanks[number], page, cells, self.scale, self.centre) if number in form.blanks else None
        )
        self.blank_fit = self.edges.search(blank.grey, blank.placement) if blank and self.edges else NO_EDGES
        self.survey = Survey(blank, page, self.rows, [cell.rect for cell in cells]) if blank else None

    def stray_fiducials(self, homography: np.ndarray, solids: Solids, overview: Overview) -> Solids:
        """What looks like a fiducial where neither the page, a voter nor a clerk put one, in the page's millimetres."""
        on_page = solids.through(inverse(homography))
        strays = self.fiducials.unlisted(on_page) if self.fiducials else np.zeros(len(solids.sides), bool)
        if strays.any():
            strays &= ~within(as_points(on_page.centres), self._inked_areas) & on_paper(solids, overview)
        return on_page.take(strays)


class Location(NamedTuple):
    side: Side
    rough: np.ndarray  # the homography onto the overview
    view: View
    fit: EdgeFit
    comparison: Comparison | None
