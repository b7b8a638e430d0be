"""Signs of another sheet beside or under the one found. Reading one of two would lose the other unseen.

A false alarm would come on every sheet of an election. So no sign may be one that a form's own print can give,
such as a logo or a fiducial that the layout does not list.
"""

import cv2
import numpy as np

from ballotocr.imaging.features import QUICK, Features, match_features
from ballotocr.imaging.geometry import FLAT, Placement, corners, inverse, project, tilt
from ballotocr.imaging.outline import is_within
from ballotocr.imaging.overview import Overview
from ballotocr.imaging.pixels import above, box, closed
from ballotocr.imaging.solids import as_points, on_paper, same_size
from ballotocr.registration.clues import Clues
from ballotocr.registration.empty import has_print
from ballotocr.registration.refine import Fit
from ballotocr.registration.side import Location

BEYOND_MM = 4.0  # outside the page, for the error in placing its edges
LEAST_ROOM = 0.03  # share of the image that must lie off the page for another sheet to show there
HEADING_MM = 7.0  # along the image's border, where a fax or a scanning app writes
MOST_PRINT_MM2 = 80.0  # off the page: more than dust and an imprinted number
PRINT_DARKNESS = 45  # of 255: above the shade of a fold
LINE_GAP = 0.05  # share of the image's side: a streak is nearly unbroken, and a column of boxes is no streak
# A `size` that is none of these may be only part of the paper.
PAPERS_MM = np.array([(148, 210), (210, 297), (297, 420), (176, 250), (182, 257), (216, 279), (216, 356), (279, 432)])
PAPER_TOLERANCE_MM = 2.5
SAME_SCALE = 1.12  # ratio, either way, between two sheets on one image
APART_MM = 3.0  # an edge that is nearer than this to one of the page's own is the same line
LEAST_IN_VIEW, LEAST_NEW = 0.5, 0.05  # shares of a second sheet's edges: on the image, and each way no own line
LEAST_FOUND = 0.85  # share of those
PAPER_BRIGHTNESS, BACKING_BRIGHTNESS = 0.75, 0.2  # shares of the brightest paper's; a desk's grain lies between
MOST_BETWEEN = 0.05  # share of a scan on a dark backing
NOTCH_MM = 5.0  # where the edges of two sheets cross
LEAST_BEYOND_MM2 = 1500.0  # of paper more than the page has


def shows_second_sheet(chosen: Fit, clues: Clues) -> bool:
    location, overview = chosen.location, clues.overview
    if (
        location.side.fiducials
        and len(clues.solids.sides) > len(chosen.fiducials)
        and _has_twin_fiducials(location, clues)
    ):
        return True
    page = project(location.rough, _beyond_page(location))
    frame = corners(0, 0, *overview.grey.shape[::-1])
    if cv2.intersectConvexConvex(page, frame)[0] > (1 - LEAST_ROOM) * overview.grey.size:
        return False
    if _has_print_off_page(location, overview):
        return (_is_flat(location) and _is_whole_paper(location)) or _has_twin_print(location, clues)
    return _is_flat(location) and _has_notches(location, overview)


def _has_twin_fiducials(location: Location, clues: Clues) -> bool:
    """Marks off the paper, or fiducials that place the page a second time."""
    side, fiducials = location.side, location.side.fiducials
    if not fiducials:
        return False
    others = side.stray_fiducials(location.rough, clues.solids, clues.overview)
    if not len(others.sides):
        return False
    off_page = others.take(_is_off_page(location, as_points(others.centres))).through(location.rough)
    # A scanner lights all of a second sheet well. The grain of a desk is bright only beside its own dark bands.
    if on_paper(off_page, clues.overview, evenly_lit=True).any() and _is_flat(location) and _is_whole_paper(location):
        return True
    if len(others.sides) > len(fiducials.sides):  # more are timing marks
        return False
    shifts = as_points(others.centres[:, None] - fiducials.centres)[same_size(others.sides[:, None], fiducials.sides)]
    moves = [np.array([[1, 0, x], [0, 1, y], [0, 0, 1]]) for x, y in shifts]
    moves += [twin.homography for twin in fiducials.by_any_two(others)]
    return any(_has_cells(location, move, clues.overview) for move in moves)


def _has_cells(location: Location, move: np.ndarray, overview: Overview) -> bool:
    """Whether there are more cells where this move of the page puts them."""
    side, edges = location.side, location.side.edges
    if not (edges and is_within(np.array(Placement(move, side.centre).pixels_per_mm), SAME_SCALE)):
        return False
    placement = Placement(location.rough @ move, side.centre)
    pixels = project(placement.homography, edges.middles)
    in_view = ((pixels > 0) & (pixels < overview.grey.shape[::-1])).all(axis=1)
    if in_view.mean() < LEAST_IN_VIEW:
        return False
    apart = cv2.batchDistance(project(move, edges.middles), edges.middles, cv2.CV_32F, K=1)[0].ravel() > APART_MM
    found = edges.search(overview.grey, placement).found
    new = [in_view & apart & (edges.axes == axis) for axis in (0, 1)]
    return all(which.mean() > LEAST_NEW and found[which].mean() > LEAST_FOUND for which in (*new, in_view))


def _has_print_off_page(location: Location, overview: Overview) -> bool:
    small = overview.small
    to_small = inverse(overview.to_grey(small)) @ location.rough
    scale = Placement(to_small, location.side.centre).pixels_per_mm
    strokes = overview.small_strokes.copy()
    cv2.fillConvexPoly(strokes, project(to_small, _beyond_page(location)).round().astype(np.int32), 0)
    cv2.rectangle(strokes, (0, 0, *small.shape[::-1]), 0, round(2 * HEADING_MM * scale))
    most = MOST_PRINT_MM2 * scale**2
    if cv2.countNonZero(above(strokes, PRINT_DARKNESS)) < most:
        return False
    on_paper = above(cv2.dilate(small, box(5)), PAPER_BRIGHTNESS * overview.lighting.max())
    return has_print(strokes & on_paper, PRINT_DARKNESS, most, LINE_GAP)


def _has_twin_print(location: Location, clues: Clues) -> bool:
    """The template's print again, off the page."""
    side = location.side
    if not side.template:
        return False
    points, descriptors = clues.features(QUICK)
    outside = _is_off_page(location, project(inverse(location.rough), points))
    pixel = max(clues.overview.grey.shape) / QUICK.side
    again = match_features(side.template.features(QUICK), Features(points[outside], descriptors[outside]), pixel)
    scale = Placement(location.rough, side.centre).pixels_per_mm
    return any(SAME_SCALE**-2 < Placement(twin, side.centre).pixels_per_mm / scale < SAME_SCALE**2 for twin in again)


def _has_notches(location: Location, overview: Overview) -> bool:
    """On a dark backing, paper well beyond the page whose outline turns inward at two distant places."""
    tiny = overview.tiny
    to_tiny = inverse(overview.to_grey(tiny)) @ location.rough
    scale = Placement(to_tiny, location.side.centre).pixels_per_mm
    bare, brightest = closed(tiny, 5), overview.lighting.max()
    lit = above(bare, PAPER_BRIGHTNESS * brightest)
    if not lit.any() or cv2.countNonZero(above(bare, BACKING_BRIGHTNESS * brightest) & ~lit) > MOST_BETWEEN * lit.size:
        return False
    outlines = cv2.findContours(lit, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    paper = cv2.approxPolyDP(max(outlines, key=cv2.contourArea), NOTCH_MM * scale / 2, True)
    steps = np.diff(paper[[-1, *range(len(paper)), 0], 0] @ [1, 1j])
    turns = np.angle(steps[1:] * steps[:-1].conj())  # an outer outline turns anticlockwise
    # Sheets cross at about a right angle; a shadow's edge is blunter and a tear is ragged.
    notches = (abs(turns - np.pi / 2) < np.pi / 8) & (np.minimum(abs(steps[1:]), abs(steps[:-1])) > NOTCH_MM * scale)
    places, size = paper[notches, 0] @ [1, 1j] / scale, location.side.page.size
    far_apart = abs(places[:, None] - places).max(initial=0) > min(size) / 2
    return bool(far_apart and cv2.contourArea(paper) / scale**2 > np.prod(size) + LEAST_BEYOND_MM2)


def _beyond_page(location: Location) -> np.ndarray:
    width, height = location.side.page.size
    return corners(-BEYOND_MM, -BEYOND_MM, width + 2 * BEYOND_MM, height + 2 * BEYOND_MM)


def _is_off_page(location: Location, points: np.ndarray) -> np.ndarray:
    half = np.array(location.side.page.size) / 2
    return np.any(abs(points - half) > half + BEYOND_MM, axis=1)


def _is_whole_paper(location: Location) -> bool:
    return bool((abs(PAPERS_MM - sorted(location.side.page.size)) < PAPER_TOLERANCE_MM).all(axis=1).any())


def _is_flat(location: Location) -> bool:
    """On a photo, anything may lie on the desk."""
    return tilt(location.rough, location.side.page.size) < FLAT
