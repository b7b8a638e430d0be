"""One printed side of one layout with one template, prepared once."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ballotocr.imaging.geometry import corners, from_fractions, inverse, within
from ballotocr.imaging.overview import Overview
from ballotocr.imaging.solids import Solids, as_points, on_paper
from ballotocr.imaging.units import Homography
from ballotocr.layout.model import Form, Rect
from ballotocr.layout.rects import bounds
from ballotocr.registration.code import PrintedCodeProbe
from ballotocr.registration.edges import EdgeFit, Edges
from ballotocr.registration.fiducials import Fiducials
from ballotocr.registration.grid import Grid
from ballotocr.registration.picture import View
from ballotocr.registration.targets import Targets
from ballotocr.template.learnt import MOST_PRINTS, LearntTemplate, Templates
from ballotocr.template.option_rows import rows_of
from ballotocr.template.survey import Comparison, Survey
from ballotocr.template.template import Template

CELL_PIXELS = 32  # across the smallest cell, so that a small mark keeps its shape
SCALES = (4.0, 6.0)  # pixels a millimetre: the least shows a fine pen, and more adds nothing to an oval
LARGEST_TARGET_MM = 8.0  # the sides of a larger box are long enough to be found as lines
NO_EDGES = EdgeFit(np.empty(0), np.empty(0, bool), 0.0)


class Side:
    def __init__(self, form: Form, number: int, learnt: LearntTemplate | None = None, name: str = "") -> None:
        """Its template is the form's blank, or else the `learnt` one of that `name`. It may have neither yet."""
        self.form, self.layout, self.number, self.learnt, self.name = form, form.layout, number, learnt, name
        self.key = form.layout.id, number
        self.page = page = form.layout.pages[number - 1]
        self.cells = cells = form.layout.cells(number)
        self.rows = rows_of(cells)
        smallest = min((min(cell.rect[2:]) for cell in cells), default=CELL_PIXELS)
        self.scale = float(np.clip(CELL_PIXELS / smallest, *SCALES))
        self.extent = corners(*(bounds(cell.rect for cell in cells) if cells else (0, 0, *page.size)))
        self.centre = self.extent.mean(axis=0)
        self.centres = np.array([cell.rect.centre for cell in cells]) if cells else self.extent
        self._inked_areas = np.array([*(cell.rect for cell in cells), *page.ignore])

        # The layout has yet to be fitted to a draft, whose cells may so lie anywhere.
        self.edges = Edges(cells) if cells and not (learnt and not learnt.fits) else None
        self.fiducials = Fiducials(page.reference_marks, self.extent) if page.reference_marks else None
        self.thinnest_fiducial = min((min(rect[2:]) / max(page.size) for rect in page.reference_marks), default=1)
        self.code = PrintedCodeProbe(page.code) if page.code else None

        picture = learnt.picture if learnt else form.blanks.get(number)
        self.template = template = Template(picture, page, cells, self.scale, self.centre) if picture else None
        self.template_edges = NO_EDGES
        if template and self.edges:
            self.template_edges = self.edges.search(template.grey, template.placement)
        self.survey = Survey(template, page, self.rows, cells, learnt) if template else None

    @property
    def is_early(self) -> bool:
        """True if its template may yet be learnt again."""
        return bool(self.learnt and not self.learnt.settled)

    @property
    def knows_print(self) -> bool:
        """True if it has a template that is free of voters' ink."""
        return bool(self.template) and (not self.learnt or self.learnt.is_clean)

    @cached_property
    def grid(self) -> Grid | None:
        ruled = [cell for cell in self.cells if cell.contest.target == "cell"]
        return Grid(Edges(ruled), self.page.size) if ruled else None

    @cached_property
    def targets(self) -> Targets | None:
        ovals = [cell.rect for cell in self.cells if cell.contest.target == "oval"]
        small = ovals or [cell.rect for cell in self.cells if max(cell.rect[2:]) < LARGEST_TARGET_MM]
        return Targets(small, self.page.size) if small else None

    def stray_fiducials(self, homography: Homography, solids: Solids, overview: Overview) -> Solids:
        """What looks like a fiducial where neither the page, a voter nor a clerk put one, in the page's millimetres."""
        on_page = solids.through(inverse(homography))
        strays = self.fiducials.unlisted(on_page) if self.fiducials else np.zeros(len(solids.sides), bool)
        if strays.any():
            strays &= ~within(as_points(on_page.centres), self._inked_areas) & on_paper(solids, overview)
        return on_page.take(strays)


def sides_of(forms: Sequence[Form], templates: Templates) -> list[Side]:
    """One for each template of each page, and one with none for a page that may have a print still to be learnt."""
    sides = []
    for form in forms:
        for number in range(1, len(form.layout.pages) + 1):
            own = {name: each for name, each in templates.items() if each.side == (form.layout.id, number)}
            sides += [Side(form, number, learnt, name) for name, learnt in own.items()]
            if len(own) < MOST_PRINTS:
                sides.append(Side(form, number))
    return sides


class Location(NamedTuple):
    side: Side
    rough: Homography  # the homography onto the overview
    view: View
    edges: EdgeFit
    comparison: Comparison | None

    @property
    def shifts(self) -> np.ndarray:
        """(cell, 2) mm by which the lines found move each of the side's `centres`."""
        if not self.side.edges:
            return np.zeros_like(self.side.centres)
        return self.edges.offsets[self.side.edges.of_cells].reshape(-1, 2, 2).mean(axis=2)

    @property
    def seen_centres(self) -> np.ndarray:
        """Where the side's `centres` lie on the overview."""
        placement = replace(self.view.placement, homography=self.rough)
        return placement.pixels((self.side.centres + self.shifts).astype(np.float32)[None])[0]

    @property
    def cells(self) -> list[Rect]:
        """Each where its lines were found."""
        moved = zip(self.side.cells, self.shifts.tolist(), strict=False)
        return [cell.rect._replace(x=cell.rect.x + x, y=cell.rect.y + y) for cell, (x, y) in moved]

    @property
    def to_image(self) -> np.ndarray:
        """The homography onto fractions of the image's width and height."""
        return inverse(from_fractions(self.view.grey)) @ self.view.placement.homography
