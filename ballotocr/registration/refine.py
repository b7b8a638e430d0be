"""Testing whether a candidate has found a side."""

from typing import NamedTuple

import numpy as np

from ballotocr.imaging.geometry import FLAT, Placement, project, tilt
from ballotocr.registration import refusals
from ballotocr.registration.candidate import MOST_FIDUCIAL_MISS_MM, PINNED, Candidate, grow, settle
from ballotocr.registration.edges import EdgeFit, Edges
from ballotocr.registration.picture import Picture, View
from ballotocr.registration.side import NO_EDGES, Location, Side

LEAST_SCALE = 2.4  # pixels a millimetre: at 60 dpi a fine pen fades into the paper
MOST_OFF_IMAGE = 0.02  # share of the image's side by which a candidate may put cells beyond it
SETTLED_MM = 1.2  # lines that lie further from the candidate, taken together, are used to refit it
MOST_STRAIN_MM = 2.0  # lines that the marks keep the page so far from are other lines, such as those a row along
LEAST_UNSURE = 0.95  # share of the edges
MOST_SCATTER_MM = 0.75  # a ruler's error gives 0.5, and lines met by chance 1
DOTTED_SHARE = 0.2  # of the edges show, at the least, where the rules are dotted


class Attempt(NamedTuple):
    location: Location
    solids: np.ndarray  # where its reference marks were seen on the overview
    objection: str | None  # one of the refusals

    @property
    def fiducials_seen(self) -> int:
        return len(self.solids)

    @property
    def share(self) -> float:
        """Of the edges that were found."""
        found = self.location.fit.found
        return float(found.mean()) if found.size else 1.0


def attempt(side: Side, picture: Picture, candidate: Candidate) -> Attempt | None:
    """Follows the print or the lines from a candidate. None where the side is plainly not there."""
    placement: Placement | None = Placement(candidate.homography, side.centre)
    if placement and side.blank and _shows_cells(side, picture, placement):
        placement = side.blank.tracker.follow(picture.overview, placement, candidate)
    if not (placement and _shows_cells(side, picture, placement)):
        return None
    sure = candidate.looseness == PINNED or placement.drift is not None  # before any line is sought
    location: Location | None = _with_lines(side, picture, placement, sure)
    if location and side.edges and not sure and not _is_settled(side.edges, location.fit):
        location = _refitted(side, side.edges, picture, candidate, location.fit)
    return _judged(location, candidate.solids, sure) if location else None


def _refitted(side: Side, edges: Edges, picture: Picture, candidate: Candidate, fit: EdgeFit) -> Location | None:
    if candidate.witnessed and _is_convincing(fit):
        placement = Placement(settle(candidate, edges, fit, side.centre), side.centre)
    else:
        placement = Placement(grow(candidate, edges, picture.overview.grey, side.centre), side.centre)
    miss = abs(candidate.fiducials_as_seen(placement.homography) - candidate.fiducials).max(initial=0)
    if miss > MOST_FIDUCIAL_MISS_MM or not _shows_cells(side, picture, placement):
        return None
    location = _with_lines(side, picture, placement, sure=False)
    return location if location.fit.shift < MOST_STRAIN_MM else None


def _judged(location: Location, solids: np.ndarray, sure: bool) -> Attempt:
    side, view = location.side, location.view
    code = side.code.compare(view.grey, view.placement) if side.code else "same"
    objection = None
    if side.edges and not _lines_fit(side.edges, location, sure):
        objection = refusals.LINES_DO_NOT_FIT
    elif view.placement.pixels_per_mm < LEAST_SCALE:
        objection = refusals.TOO_COARSE
    elif code == "different":
        objection = refusals.CODE_DIFFERS
    elif side.survey:
        comparison = side.survey.compare(view.grey, view.placement)
        location = location._replace(comparison=comparison)
        objection = None if comparison.wording.same else refusals.PRINT_DIFFERS
    elif code == "unreadable":
        objection = refusals.CODE_UNREADABLE
    return Attempt(location, solids, objection)


def _lines_fit(edges: Edges, location: Location, sure: bool) -> bool:
    if location.view.placement.drift is not None and edges.lacks_only_lone_cells(location.fit):
        return True  # the print places the page, so a lost cell is only a question
    return edges.fits(location.fit) and (sure or _is_convincing(location.fit))


def _shows_cells(side: Side, picture: Picture, placement: Placement) -> bool:
    """Whether all the cells are on the image, and not mirrored."""
    points = [complex(x, y) for x, y in project(placement.homography, side.extent).tolist()]
    steps = [points[index] - points[index - 1] for index in range(4)]
    clockwise = all((steps[index] * steps[index - 1].conjugate()).imag > 0 for index in range(4))
    height, width = picture.overview.grey.shape
    slack = MOST_OFF_IMAGE * max(height, width)
    return clockwise and all(-slack < z.real < width + slack and -slack < z.imag < height + slack for z in points)


def _with_lines(side: Side, picture: Picture, placement: Placement, sure: bool) -> Location:
    view = picture.view(placement, side.scale)
    fit = _search(side.edges, view) if side.edges else NO_EDGES
    if side.edges and (sure or tilt(placement.homography, side.page.size) < FLAT):
        side.edges.excuse_ovals(fit)
    if side.edges and side.blank:  # the print around an oval places it better than its own inked outline does
        fit.offsets[side.edges.of_ovals] = side.blank_fit.offsets[side.edges.of_ovals]
    return Location(side, placement.homography, view, fit, None)


def _search(edges: Edges, view: View) -> EdgeFit:
    fit = edges.search(view.grey, view.placement)
    if edges.fits(fit) or len(edges.of_ovals) or edges.share_found(fit) < DOTTED_SHARE:
        return fit
    dotted = edges.search(view.grey, view.placement, dotted=True)
    return dotted if edges.fits(dotted) else fit


def _is_settled(edges: Edges, fit: EdgeFit) -> bool:
    return fit.shift < SETTLED_MM and edges.fits(fit)


def _is_convincing(fit: EdgeFit) -> bool:
    """A place that only the lines suggest may be one that happens to suit most of them."""
    return bool(fit.found.mean() >= LEAST_UNSURE and fit.scatter < MOST_SCATTER_MM)
