"""Finding which side an image shows, and where."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.imaging.geometry import inverse, project, sample
from ballotocr.imaging.pixels import box
from ballotocr.registration import refusals
from ballotocr.registration.double_feed import shows_second_sheet
from ballotocr.registration.empty import BOLD_DARKNESS, PRINT_DARKNESS, TRACE_DARKNESS, deepened, is_plain
from ballotocr.registration.picture import Picture, require_workable
from ballotocr.registration.proposers import OTHER_PROPOSERS, QUICK_PROPOSERS
from ballotocr.registration.refine import Fit
from ballotocr.registration.refusals import RefusalError
from ballotocr.registration.search import Search
from ballotocr.registration.side import Location, Side

CENTRED_MM = 5.0  # as far as printers and feeders shift a page
OWN_PRINT = 2.0  # times as dark as other lines, which then only show through


class Face(NamedTuple):
    """How well one face of the paper fits a ballot. The default is not at all."""

    has_cells: bool = False
    passed: bool = False
    fiducials: int = 0
    centred: bool = False


def register(picture: Picture, sides: Sequence[Side]) -> Location | None:
    """The one side and place that fit the image, or None for a blank back. Raises RefusalError otherwise."""
    require_workable(picture.overview.grey)
    search = Search(picture, sides)
    if not (chosen := search.by_template(QUICK_PROPOSERS) or _slowly(search, picture, sides)):
        return None
    if shows_second_sheet(chosen, search.clues):
        raise RefusalError(refusals.TWO_SHEETS)
    return chosen.location


def _slowly(search: Search, picture: Picture, sides: Sequence[Side]) -> Fit | None:
    overview = picture.overview
    if is_plain(overview, PRINT_DARKNESS):
        if is_plain(overview, TRACE_DARKNESS):
            return None
        front, back = _faces(picture, sides, PRINT_DARKNESS)
        if any(len(fit.fiducials) for fit in search.fits) or (front.has_cells and front >= back):
            raise RefusalError(refusals.TOO_FAINT)
        return None
    chosen = search.at_length(OTHER_PROPOSERS) or search.by_layout()
    objections = search.objections
    # Lines alone may also fit what shows through thin paper, which has them mirrored.
    if not (chosen and (len(chosen.fiducials) or chosen.location.comparison)) and is_plain(overview, BOLD_DARKNESS):
        front, back = _faces(picture, sides, BOLD_DARKNESS)
        front = max(front, _face(search, chosen)) if chosen else front
        if back > front and back.passed and (back.fiducials or back.centred):
            return None
        if front.has_cells and (back >= front or not chosen):
            objections, chosen = objections | {refusals.TOO_FAINT}, None
    if not chosen:
        reason, miss = min(objections, key=refusals.NEAREST_MISS_FIRST.index), search.nearest_miss
        raise RefusalError(reason, miss.location.side.key if miss and reason == miss.objection else None)
    return chosen


def _faces(picture: Picture, sides: Sequence[Side], level: int) -> list[Face]:
    """How well print no darker than the level fits a ballot: as it is, and mirrored as if seen through the paper."""
    grey = deepened(picture.overview.grey, level)
    searches = (Search(Picture.of(face), sides) for face in (grey, cv2.flip(grey, 1)))
    (front, front_darkness), (back, back_darkness) = map(_best_face, searches)
    # What shows through a sheet that is printed on both sides may fit well, but it is fainter than the sheet's own.
    return [front, back if front_darkness < OWN_PRINT * back_darkness else Face()]


def _best_face(search: Search) -> tuple[Face, float]:
    """And the darkness of its cells' outlines."""
    faces = ((_face(search, fit), _outline_darkness(search, fit)) for fit in search.first_with_cells())
    return max(faces, default=(Face(), 0))


def _outline_darkness(search: Search, fit: Fit) -> float:
    overview, location = search.clues.overview, fit.location
    if not (edges := location.side.edges):
        return 1.0
    pixels = project(inverse(overview.to_grey(overview.strokes)) @ location.rough, edges.as_found(location.edges))
    return float(np.median(sample(cv2.dilate(overview.strokes, box(5)), pixels[None].astype(np.float32))))


def _face(search: Search, fit: Fit) -> Face:
    misfit = search.clues.outline.misfit(fit.location.rough, fit.location.side.page.size)
    return Face(True, not fit.objection, len(fit.fiducials), misfit.same_shape and misfit.mm < CENTRED_MM)
