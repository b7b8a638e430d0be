"""Signs of another sheet beside or under the one found. Reading one of two would lose the other unseen.

A false alarm would come on every sheet of an election. So no sign may be one that a form's own print can give,
such as a logo or a mark that the layout does not list.
"""

import cv2
import numpy as np

from ballotocr.locate.blobs import Blobs, as_points
from ballotocr.locate.empty import PRINT_DARKNESS, has_print
from ballotocr.locate.features import QUICK, Features, by_features
from ballotocr.locate.overview import Overview
from ballotocr.locate.pixels import above, box, closed
from ballotocr.locate.placement import Placement, corners, project
from ballotocr.locate.side import Location
from ballotocr.locate.ways import Clues

BEYOND_MM = 4.0  # outside the page, for the error in placing its edges
LEAST_ROOM = 0.03  # share of the image that must lie off the page for another sheet to show there
MOST_PRINT_MM2 = 400.0  # off the page: more than dust, an imprinted number and a fax's heading
FLAT = 0.02  # change of scale over the page; more is a photo, where anything may lie on the desk
# A `size` that is none of these may be only part of the paper.
PAPERS_MM = np.array([(148, 210), (210, 297), (297, 420), (176, 250), (182, 257), (216, 279), (216, 356), (279, 432)])
PAPER_TOLERANCE_MM = 2.5
SAME_SCALE = 1.12  # ratio, either way, between two sheets on one image
APART_MM = 6.0  # a copy of the cells that is nearer than this is the same print
LEAST_IN_VIEW, LEAST_FOUND = 0.3, 0.85  # shares of a second sheet's edges: on the image, and then found there
PAPER_BRIGHTNESS, BACKING_BRIGHTNESS = 0.8, 0.2  # shares of the brightest paper's; a desk's grain lies between
MOST_BETWEEN = 0.04  # share of a scan on a dark backing
NOTCH_MM = 5.0  # where the edges of two sheets cross
LEAST_BEYOND_MM2 = 1500.0  # of paper more than the page has


def shows_second_sheet(location: Location, clues: Clues) -> bool:
    side, overview = location.side, clues.overview
    if side.marks and len(clues.blobs.sides) > side.marks.needed:
        others = side.outside_cells(side.marks.others(location.rough, clues.blobs))
        if others.sides.size and _has_twin_marks(location, others, overview):
            return True
    page = project(location.rough, _beyond_page(location))
    frame = corners(0, 0, *overview.grey.shape[::-1])
    if cv2.intersectConvexConvex(page, frame)[0] > (1 - LEAST_ROOM) * overview.grey.size:
        return False
    to_small = np.linalg.inv(overview.to_grey(overview.small))
    on_paper = above(cv2.dilate(overview.small, box(5)), PAPER_BRIGHTNESS * overview.lighting.max())
    off_page = cv2.fillConvexPoly(
        overview.small_strokes & on_paper, project(to_small, page).round().astype(np.int32), 0
    )
    scale = Placement(to_small @ location.rough, side.centre).pixels_per_mm
    if has_print(off_page, PRINT_DARKNESS, MOST_PRINT_MM2 * scale**2) and (
        (_is_flat(location) and _is_whole_paper(location)) or _has_twin_print(location, clues)
    ):
        return True
    return _is_flat(location) and _has_notches(location, overview)


def _has_twin_marks(location: Location, others: Blobs, overview: Overview) -> bool:
    """Marks off the paper, or marks that place the page a second time. `others` are in the page's millimetres."""
    side = location.side
    half = np.array(side.page.size) / 2
    off_page = (abs(as_points(others.centres) - half) > half + BEYOND_MM).any()
    if off_page and _is_flat(location) and _is_whole_paper(location):
        return True
    twins = side.marks.by_similarity(others, least=2) if side.marks else []
    return any(_has_cells(location, twin.homography, overview) for twin in twins)


def _has_cells(location: Location, move: np.ndarray, overview: Overview) -> bool:
    """Whether the cells are also where this move of the page puts them."""
    side = location.side
    scale = Placement(move, side.centre).pixels_per_mm
    apart = abs(project(move, side.centre) - side.centre).max() > APART_MM
    if not (side.edges and apart and 1 / SAME_SCALE < scale < SAME_SCALE):
        return False
    placement = Placement(location.rough @ move, side.centre)
    pixels = project(placement.homography, side.edges.middles)
    in_view = ((pixels > 0) & (pixels < overview.grey.shape[::-1])).all(axis=1)
    found = side.edges.search(overview.grey, placement).found
    return bool(in_view.mean() > LEAST_IN_VIEW and found[in_view].mean() > LEAST_FOUND)


def _has_twin_print(location: Location, clues: Clues) -> bool:
    """The blank's print again, off the page."""
    side = location.side
    if not side.blank:
        return False
    points, descriptors = clues.features(QUICK)
    half = np.array(side.page.size) / 2
    outside = (abs(project(np.linalg.inv(location.rough), points) - half) > half + BEYOND_MM).any(axis=1)
    pixel = max(clues.overview.grey.shape) / QUICK.side
    again = by_features(side.blank.features(QUICK), Features(points[outside], descriptors[outside]), pixel)
    scale = Placement(location.rough, side.centre).pixels_per_mm
    return any(SAME_SCALE**-2 < Placement(twin, side.centre).pixels_per_mm / scale < SAME_SCALE**2 for twin in again)


def _has_notches(location: Location, overview: Overview) -> bool:
    """On a dark backing, paper well beyond the page whose outline turns inward twice."""
    tiny = overview.tiny
    to_tiny = np.linalg.inv(overview.to_grey(tiny)) @ location.rough
    scale = Placement(to_tiny, location.side.centre).pixels_per_mm
    bare, brightest = closed(tiny, 5), overview.lighting.max()
    lit = above(bare, brightest / 2)
    if not lit.any() or cv2.countNonZero(above(bare, BACKING_BRIGHTNESS * brightest) & ~lit) > MOST_BETWEEN * lit.size:
        return False
    outlines = cv2.findContours(lit, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    paper = cv2.approxPolyDP(max(outlines, key=cv2.contourArea), NOTCH_MM * scale / 2, True)
    steps = np.diff(paper[[-1, *range(len(paper)), 0], 0] @ [1, 1j])
    turns = np.angle(steps[1:] * steps[:-1].conj())  # an outer outline turns anticlockwise
    # Sheets cross at about a right angle; a shadow's edge is blunter and a tear is ragged.
    notches = (abs(turns - np.pi / 2) < np.pi / 8) & (np.minimum(abs(steps[1:]), abs(steps[:-1])) > NOTCH_MM * scale)
    return bool(
        notches.sum() >= 2 and cv2.contourArea(paper) / scale**2 > np.prod(location.side.page.size) + LEAST_BEYOND_MM2
    )


def _beyond_page(location: Location) -> np.ndarray:
    width, height = location.side.page.size
    return corners(-BEYOND_MM, -BEYOND_MM, width + 2 * BEYOND_MM, height + 2 * BEYOND_MM)


def _is_whole_paper(location: Location) -> bool:
    return bool((abs(PAPERS_MM - sorted(location.side.page.size)) < PAPER_TOLERANCE_MM).all(axis=1).any())


def _is_flat(location: Location) -> bool:
    perspective = location.rough[2] / location.rough[2, 2]
    return bool(abs(perspective[:2]) @ location.side.page.size < FLAT)
