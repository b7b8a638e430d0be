"""Signs of another sheet beside or under the one found. Reading one of two would lose the other unseen."""

import cv2
import numpy as np

from ballotocr.locate.features import QUICK, Features, by_features
from ballotocr.locate.overview import Overview
from ballotocr.locate.paper import loose_print
from ballotocr.locate.placement import Placement, corners, project
from ballotocr.locate.reference_marks import MATCH_MM, Blobs, as_points, same_size
from ballotocr.locate.side import Location
from ballotocr.locate.zones import contains

BEYOND_MM = 4.0  # outside the page, for the error in placing its edges
LEAST_ROOM = 0.1  # share of the image that must lie off the page for another sheet to show there
MOST_PRINT_MM2 = 150.0  # off the page: more than dust and an imprinted number
PAPER_SHAPES = (2**0.5, 11 / 8.5)  # a `size` of another shape may be only part of the paper
FLAT = 0.02  # change of scale over the page; more is a photo, where anything may lie on the desk


def has_twin_marks(location: Location, blobs: Blobs) -> bool:
    """Solid marks that are off the page, or that repeat two of the page's own."""
    side, marks = location.side, location.side.marks
    if not marks or len(blobs.sides) <= marks.needed:
        return False
    size = np.array(side.page.size)
    places = project(np.linalg.inv(location.rough), as_points(blobs.centres))
    scale = Placement(location.rough, side.centre).pixels_per_mm
    # A layout may list only some of the marks that stand in the page's corners.
    known = np.concatenate([abs(size * flip - as_points(marks.centres)) for flip in ((0, 0), (0, 1), (1, 0), (1, 1))])
    extra = (abs(places[:, None] - known).max(axis=2).min(axis=1) > MATCH_MM) & same_size(
        blobs.sides[:, None] / scale, marks.sides
    ).any(axis=1)
    extras = np.array(
        [complex(*place) for place in places[extra] if not any(contains(cell.rect, place) for cell in side.cells)]
    )
    if not 0 < len(extras) <= len(marks.sides):  # more than that are timing marks
        return False
    off_page = (abs(as_points(extras) - size / 2) > size / 2 + BEYOND_MM).any()
    spans = abs(marks.centres[:, None] - marks.centres).ravel()
    repeated = (abs(abs(extras[:, None] - extras).reshape(-1, 1) - spans[spans > 0]) < MATCH_MM / 3).any()
    return bool((off_page and _is_flat(location)) or (repeated and (off_page or not side.blank)))


def has_twin_print(location: Location, overview: Overview, features: Features) -> bool:
    """The blank's print again, off the page."""
    side = location.side
    if not (side.blank and len(features.points)):
        return False
    half = np.array(side.page.size) / 2
    outside = (abs(project(np.linalg.inv(location.rough), features.points) - half) > half + BEYOND_MM).any(axis=1)
    again = by_features(
        side.blank.features(QUICK),
        Features(features.points[outside], features.descriptors[outside]),
        max(overview.grey.shape) / QUICK.side,
    )
    scale = Placement(location.rough, side.centre).pixels_per_mm
    return any(0.75 < Placement(homography, side.centre).pixels_per_mm / scale < 1.33 for homography in again)


def has_print_off_page(location: Location, overview: Overview) -> bool:
    width, height = location.side.page.size
    whole_paper = any(abs(max(width, height) / min(width, height) - shape) < 0.02 for shape in PAPER_SHAPES)
    to_small = np.linalg.inv(overview.to_grey(overview.small)) @ location.rough
    page = project(to_small, corners(-BEYOND_MM, -BEYOND_MM, width + 2 * BEYOND_MM, height + 2 * BEYOND_MM))
    frame = corners(0, 0, *overview.small.shape[::-1])
    if cv2.intersectConvexConvex(page, frame)[0] > (1 - LEAST_ROOM) * overview.small.size or not (
        whole_paper and _is_flat(location)
    ):
        return False
    strokes = cv2.fillConvexPoly(overview.small_strokes.copy(), page.round().astype(np.int32), 0)
    return loose_print(strokes, MOST_PRINT_MM2 * Placement(to_small, location.side.centre).pixels_per_mm ** 2)


def _is_flat(location: Location) -> bool:
    perspective = location.rough[2] / location.rough[2, 2]
    return bool(abs(perspective[:2]) @ location.side.page.size < FLAT)
