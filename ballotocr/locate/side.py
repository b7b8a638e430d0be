"""One printed side of one layout, prepared once, and the test of whether a guess has found it."""

from typing import NamedTuple

import numpy as np

from ballotocr.layout.model import Form
from ballotocr.locate import refusals
from ballotocr.locate.blank import Blank
from ballotocr.locate.code import PrintedCodeProbe
from ballotocr.locate.edges import EdgeFit, Edges
from ballotocr.locate.lanes import lanes_of
from ballotocr.locate.picture import Picture, View
from ballotocr.locate.placement import Placement, corners, project
from ballotocr.locate.reference_marks import ReferenceMarks
from ballotocr.locate.refusals import RefusalError
from ballotocr.locate.survey import Comparison, Survey
from ballotocr.locate.zones import bounds

CELL_PIXELS = 32  # across the smallest cell, so that a small mark keeps its shape
SCALES = (4.0, 6.0)  # pixels a millimetre: the least shows a fine pen, and more adds nothing to an oval
LEAST_SCALE = 2.4  # pixels a millimetre: at 60 dpi a fine pen fades into the paper
NO_EDGES = EdgeFit(np.empty(0), np.empty(0, bool), 0.0)


class Side:
    def __init__(self, form: Form, number: int) -> None:
        self.layout, self.number = form.layout, number
        self.page = form.layout.pages[number - 1]
        self.cells = form.layout.cells(number)
        smallest = min((min(cell.rect[2:]) for cell in self.cells), default=CELL_PIXELS)
        self.scale = float(np.clip(CELL_PIXELS / smallest, *SCALES))
        self.edges = Edges(self.cells) if self.cells else None
        self.ruled = any(cell.contest.target == "cell" for cell in self.cells)
        self.marks = ReferenceMarks(self.page.reference_marks) if self.page.reference_marks else None
        self.code = PrintedCodeProbe(self.page.code) if self.page.code else None
        self.extent = corners(*(bounds(cell.rect for cell in self.cells) if self.cells else (0, 0, *self.page.size)))
        self.centre = self.extent.mean(axis=0)
        self.blank = Blank(form.blanks[number], self.page, self.scale, self.centre) if number in form.blanks else None
        self.blank_fit = (
            self.edges.search(self.blank.grey, self.blank.placement) if self.blank and self.edges else NO_EDGES
        )
        self.lanes = lanes_of(self.cells)
        self.survey = Survey(self.blank, self.page, self.lanes) if self.blank else None

    def verify(self, picture: Picture, homography: np.ndarray) -> "Location":
        """Follows the print and the lines from a guess, and raises RefusalError unless they are there."""
        placement: Placement | None = Placement(homography, self.centre)
        if placement and self._shows_cells(homography, picture.overview.grey) and self.blank:
            placement = self.blank.tracker.follow(picture.overview, placement)
        if not (placement and self._shows_cells(placement.homography, picture.overview.grey)):
            raise RefusalError(refusals.NOT_FOUND)
        view = picture.view(placement, self.scale)
        fit = self._search_edges(view)
        if self.edges and not self.edges.fits(fit):
            raise RefusalError(refusals.LINES_DO_NOT_FIT)
        if view.placement.pixels_per_mm < LEAST_SCALE:
            raise RefusalError(refusals.TOO_COARSE)
        if self.code and not self.code.matches(view.grey, view.placement):
            raise RefusalError(refusals.CODE_DIFFERS)
        comparison = self.survey.compare(view.grey, view.placement) if self.survey else None
        if comparison and not comparison.wording.same:
            raise RefusalError(refusals.PRINT_DIFFERS)
        return Location(self, placement.homography, view, fit, comparison)

    def _search_edges(self, view: View) -> EdgeFit:
        if not self.edges:
            return NO_EDGES
        fit = self.edges.search(view.grey, view.placement)
        if self.blank:  # the print around an oval places it better than its own inked outline does
            fit.offsets[self.edges.of_ovals] = self.blank_fit.offsets[self.edges.of_ovals]
        return fit

    def _shows_cells(self, homography: np.ndarray, grey: np.ndarray) -> bool:
        """Whether all the cells are on the image, and not mirrored."""
        pixels = project(homography, self.extent)
        steps = (np.roll(pixels, -1, axis=0) - pixels) @ [1, 1j]
        clockwise = ((np.roll(steps, -1) * steps.conj()).imag > 0).all()
        slack = 0.02 * max(grey.shape)
        return bool(clockwise and (pixels > -slack).all() and (pixels < np.add(grey.shape[::-1], slack)).all())


class Location(NamedTuple):
    side: Side
    rough: np.ndarray  # the homography onto the overview
    view: View
    fit: EdgeFit
    comparison: Comparison | None
