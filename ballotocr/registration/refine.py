"""From a candidate to a fit: follow the template's print and the cells' lines, and see what speaks against it."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ballotocr.imaging.geometry import FLAT, Placement, project, tilt
from ballotocr.registration import refusals
from ballotocr.registration.candidate import MOST_FIDUCIAL_MISS_MM, PINNED, Candidate, grow
from ballotocr.registration.edges import EdgeFit, Edges
from ballotocr.registration.picture import Picture, View
from ballotocr.registration.side import NO_EDGES, Location, Side

LEAST_SCALE = 2.4  # pixels a millimetre: at 60 dpi a fine pen fades into the paper
MOST_OFF_IMAGE = 0.02  # share of the image's side by which a candidate may put cells beyond it
SETTLED_MM = 1.2  # lines that lie further from the candidate, taken together, are used to refit it
MOST_STRAIN_MM = 2.0  # lines that the fiducials keep the page so far from are others, such as those a row along
LEAST_UNSURE = 0.95  # share of the edges
MOST_SCATTER_MM = 0.75  # a ruler's error gives 0.5, and lines met by chance 1
STALL_ASTRAY, MOST_ASTRAY = 0.01, 0.25  # shares of the rules
WHOLE_LACKING, MOST_LACKING = 0.005, 0.35  # shares of the print; a torn corner loses less than the second
DOTTED_SHARE = 0.2  # of the edges show, at the least, where the rules are dotted


class Fit(NamedTuple):
    location: Location
    fiducials: np.ndarray  # where they were seen on the overview
    is_pinned: bool  # by them alone
    objection: str | None  # one of the refusals

    @property
    def share(self) -> float:
        """Of the edges that were found."""
        found = self.location.edges.found
        return float(found.mean()) if found.size else 1.0

    @property
    def is_whole(self) -> bool:
        """True if no other place could suit the image better. The names alone may be in place, and the rest not."""
        comparison = self.location.comparison
        shows_all = bool(comparison and comparison.lacking < WHOLE_LACKING and self.share == 1)
        return not self.objection and (self.is_pinned or shows_all)


def refine(side: Side, picture: Picture, candidate: Candidate) -> Fit | None:
    """None where the side is plainly not there."""
    placement: Placement | None = Placement(candidate.homography, side.centre)
    if placement and side.template and _shows_cells(side, picture, placement):
        # A learnt template has the fiducials where they are printed, which the layout may know less well.
        held = slice(0 if side.learnt else None)
        placement = side.template.tracker.follow(
            picture.overview, placement, candidate.fiducials[held], candidate.solids[held]
        )
    if not (placement and _shows_cells(side, picture, placement)):
        return None
    is_pinned = candidate.looseness == PINNED
    sure = is_pinned or placement.drift is not None  # before any line is sought
    location: Location | None = with_lines(side, picture, placement, sure)
    if location and side.edges and not sure and not _is_settled(side.edges, location.edges):
        location = _refitted(side, side.edges, picture, candidate)
    if not location:
        return None
    location, objection = _judged(location, sure, is_pinned)
    return Fit(location, candidate.solids, is_pinned, objection)


def refine_closely(fit: Fit, picture: Picture) -> Fit:
    """The same fit after a stall in the feeder is undone, if rules astray point to one and that mends it."""
    side, rough, view, _, comparison = fit.location
    stalled = comparison.astray > STALL_ASTRAY if comparison else fit.objection == refusals.LINES_DO_NOT_FIT
    if not (side.template and stalled and view.placement.drift is not None):
        return fit
    placement = side.template.tracker.follow_closely(picture.overview, replace(view.placement, homography=rough))
    location, objection = _judged(with_lines(side, picture, placement, sure=True), True, fit.is_pinned)
    is_mended = location.comparison and location.comparison.astray < STALL_ASTRAY and not objection
    return fit._replace(location=location, objection=None) if is_mended else fit


def with_lines(side: Side, picture: Picture, placement: Placement, sure: bool) -> Location:
    """The page at this placement. It is `sure` if it cannot be a cell out of place."""
    view = picture.view(placement, side.scale)
    edges = _search(side.edges, view) if side.edges else NO_EDGES
    if side.edges and (sure or tilt(placement.homography, side.page.size) < FLAT):
        side.edges.excuse_ovals(edges)
    if side.edges and side.template:  # the print around an oval places it better than its own inked outline does
        edges.offsets[side.edges.of_ovals] = side.template_edges.offsets[side.edges.of_ovals]
    # A rule that is too faint on the template is so on most sheets.
    if side.edges and side.learnt and placement.drift is not None:
        edges.found[~side.template_edges.found] = True
    return Location(side, placement.homography, view, edges, None)


def _refitted(side: Side, edges: Edges, picture: Picture, candidate: Candidate) -> Location | None:
    placement = Placement(grow(candidate, edges, picture.overview.grey, side.centre), side.centre)
    miss = abs(candidate.fiducials_as_seen(placement.homography) - candidate.fiducials).max(initial=0)
    if miss > MOST_FIDUCIAL_MISS_MM or not _shows_cells(side, picture, placement):
        return None
    location = with_lines(side, picture, placement, sure=False)
    return location if location.edges.shift < MOST_STRAIN_MM else None


def _judged(location: Location, sure: bool, is_pinned: bool) -> tuple[Location, str | None]:
    side, view = location.side, location.view
    code = side.code.compare(view.grey, view.placement) if side.code else "same"
    if side.edges and not _lines_fit(side.edges, location, sure):
        return location, refusals.LINES_DO_NOT_FIT
    if view.placement.pixels_per_mm < LEAST_SCALE:
        return location, refusals.TOO_COARSE
    if code == "different":
        return location, refusals.CODE_DIFFERS
    if not side.survey:
        return location, refusals.CODE_UNREADABLE if code == "unreadable" else None
    comparison = side.survey.compare(view.grey, view.placement)
    if comparison.astray > MOST_ASTRAY and not is_pinned:  # as when the names are in place, and the cells a row off
        return location, refusals.LINES_DO_NOT_FIT
    is_same = comparison.wording.same and comparison.lacking < MOST_LACKING
    return location._replace(comparison=comparison), None if is_same else refusals.PRINT_DIFFERS


def _lines_fit(edges: Edges, location: Location, sure: bool) -> bool:
    found = location.edges
    if location.view.placement.drift is not None and edges.has_only_faded(found):
        return True  # the print places the page, so a lost cell is only a question
    # A place that only the lines suggest may be one that happens to suit most of them.
    return edges.fits(found) and (sure or (found.found.mean() >= LEAST_UNSURE and found.scatter < MOST_SCATTER_MM))


def _shows_cells(side: Side, picture: Picture, placement: Placement) -> bool:
    """True if all the cells are on the image, and not mirrored."""
    points = [complex(x, y) for x, y in project(placement.homography, side.extent).tolist()]
    steps = [points[index] - points[index - 1] for index in range(4)]
    clockwise = all((steps[index] * steps[index - 1].conjugate()).imag > 0 for index in range(4))
    height, width = picture.overview.grey.shape
    slack = MOST_OFF_IMAGE * max(height, width)
    return clockwise and all(-slack < z.real < width + slack and -slack < z.imag < height + slack for z in points)


def _search(edges: Edges, view: View) -> EdgeFit:
    fit = edges.search(view.grey, view.placement)
    if edges.fits(fit) or len(edges.of_ovals) or edges.share_found(fit) < DOTTED_SHARE:
        return fit
    dotted = edges.search(view.grey, view.placement, dotted=True)
    return dotted if edges.fits(dotted) else fit


def _is_settled(edges: Edges, fit: EdgeFit) -> bool:
    return fit.shift < SETTLED_MM and edges.fits(fit)
