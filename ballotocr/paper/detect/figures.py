"""What is drawn on a page: tables, lone boxes and ovals, and solid reference marks."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.layout.model import Rect
from ballotocr.paper.detect.ink import FAINT, PrintMasks, rect_of, window
from ballotocr.paper.detect.sheet import PER_MM, pixels
from ballotocr.paper.rects import between, clusters, transposed

SMALLEST_HOLE = (2.4, 1.5)  # mm inside the outline; the counters of most letters are smaller
LARGEST_RING = 30  # mm
SMALLEST_TABLE = 12  # mm; anything smaller may be a Chinese character
THICKEST_RULE = 1.3  # mm; a thicker edge is a solid band, whose rule lies at its rim
ROUND = 0.92  # share of its bounding box that an oval fills at most
REFERENCE_SIDES = (1.8, 30)  # mm
REFERENCE_CLEARANCE = 1.5  # mm of bare paper around a reference mark
TRACK_REACH = 30  # mm
MOST_REFERENCE_MARKS = 12  # more are a pattern, which the blank shows better than a list


class Box(NamedTuple):
    rect: Rect  # along the middle of its outline
    content: Rect | None  # the extent of what is printed in it
    oval: bool = False
    in_text: bool = False  # whether other print stands as close as it would to a letter

    @property
    def empty(self) -> bool:
        return self.content is None


def find_tables(ink: PrintMasks) -> list[list[Box]]:
    """The cells of each connected set of rules. A frame or a large lone box is a table of one cell."""
    holes = defaultdict(list)
    for hole, parent, whole in _holes(ink.grid):
        inside = rect_of(cv2.boundingRect(hole))
        if max(whole[2:]) >= SMALLEST_TABLE and min(inside[2:]) > 2 and _fullness(cv2.convexHull(hole)) > 0.85:
            holes[parent, whole].append(inside)
    tables = []
    for (_, whole), insides in holes.items():
        if (
            whole.height < SMALLEST_TABLE
            and sum(width * height for _, _, width, height in insides) < 0.5 * whole.width * whole.height
        ):
            continue  # a line of large letters that touch
        turned = list(map(transposed, _parted(insides, ink.darkness)))
        cells = map(transposed, _parted(turned, ink.darkness.T))
        tables.append([Box(_outline(ink, cell, reach=0.35), ink.print_in(cell, inset=0.5)) for cell in cells])
    return tables


def _parted(insides: list[Rect], darkness: np.ndarray) -> list[Rect]:
    """Splits cells that run together through a gap in a vertical rule, where the rest of the table has the rule."""
    starts = [column[len(column) // 2].x for column in clusters(insides, lambda rect: rect.x, 0.6) if len(column) > 1]

    def inked(x: float, inside: Rect) -> float:
        band = darkness[window(Rect(x - 0.7, inside.y + 0.5, 0.9, inside.height - 1))]
        return float((band.max(axis=1, initial=0) > 255 * FAINT / 2).mean())

    parted = []
    for inside in insides:
        for x in starts:
            if inside.x + 3 < x < inside.right - 3 and inked(x, inside) > 0.5 + max(
                inked(x - 1.2, inside), inked(x + 1.2, inside)
            ):
                parted.append(inside._replace(width=x - 0.3 - inside.x))
                inside = between(x, inside.y, inside.right, inside.bottom)
        parted.append(inside)
    return parted


def find_rings(ink: PrintMasks) -> list[Box]:
    """Small closed outlines, square or round, that are not parts of letters."""
    rings = []
    for hole, _, whole in _holes(cv2.morphologyEx(ink.faint, cv2.MORPH_CLOSE, np.ones((3, 3)))):
        inside = rect_of(cv2.boundingRect(hole))
        if max(inside[2:]) > LARGEST_RING or inside.width < 0.6 * inside.height:
            continue
        alone = max(whole.width - inside.width, whole.height - inside.height) < 2 * THICKEST_RULE
        hull = cv2.convexHull(hole)
        if (alone or max(whole[2:]) > LARGEST_RING) and _regular(hole, hull):
            oval = _fullness(hull) < ROUND
            core = 0.2 * min(inside[2:]) + 0.3 if oval else 0.5
            rect = _outline(ink, inside, reach=0.12 if oval else 0.3)
            rings.append(Box(rect, ink.print_in(inside, core), oval, not alone or _in_text(ink, whole)))
    return rings


def find_reference_marks(ink: PrintMasks) -> list[Rect]:
    """Solid rectangles that stand clear of all else."""
    height, width = ink.solid.shape
    page = rect_of((0, 0, width, height))
    solids = [
        rect_of(stats) for stats in cv2.connectedComponentsWithStats(ink.solid)[2][1:] if stats[4] > 2 * PER_MM**2
    ]
    marks = []
    for rect in solids:
        if min(rect[2:]) < REFERENCE_SIDES[0] or max(rect[2:]) > REFERENCE_SIDES[1]:
            continue
        inland = min(rect.x, rect.y, page.right - rect.right, page.bottom - rect.bottom)
        # Away from the margins, a small square is a bullet.
        placed = inland > REFERENCE_CLEARANCE and (inland < 25 or min(rect[2:]) > 3.5)
        around = ink.distinct[window(rect, REFERENCE_CLEARANCE)].sum() - ink.distinct[window(rect, 0.4)].sum()
        if placed and ink.solid[window(rect, -0.25)].mean() > 0.97 and around < 0.5 * PER_MM**2:
            marks.append(rect)
    marks = [mark for mark in marks if not _in_track(mark, solids)]
    return marks if len(marks) <= MOST_REFERENCE_MARKS else []


def _in_track(mark: Rect, solids: list[Rect]) -> bool:
    """Whether a solid is one of a close row or column of them: a bar code or a timing track."""
    return any(
        sum(
            abs(other.y - own.y) + abs(other.height - own.height) < 0.8 and abs(other.x - own.x) < TRACK_REACH
            for other in others
        )
        > 2
        for own, others in ((mark, solids), (transposed(mark), map(transposed, solids)))
    )


def _holes(mask: np.ndarray) -> Iterator[tuple[np.ndarray, int, Rect]]:
    """The outline of each enclosed area that is large enough, with the number and extent of what encloses it."""
    outlines, family = cv2.findContours(mask, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    extents = [rect_of(cv2.boundingRect(outline)) for outline in outlines]
    for index, (outline, extent) in enumerate(zip(outlines, extents, strict=True)):
        parent = int(family[0, index, 3])
        if parent >= 0 and extent.width >= SMALLEST_HOLE[0] and extent.height >= SMALLEST_HOLE[1]:
            yield outline, parent, extents[parent]


def _fullness(outline: np.ndarray) -> float:
    """The share of its tightest rectangle that a shape fills."""
    width, height = cv2.minAreaRect(outline)[1]
    return cv2.contourArea(outline) / max(width * height, 1)


def _regular(hole: np.ndarray, hull: np.ndarray) -> bool:
    """Whether a hole is convex and balanced about its middle, unlike a D or a triangle."""
    moments = cv2.moments(hull)
    x, y, width, height = cv2.boundingRect(hull)
    if moments["m00"] < 0.68 * (width - 1) * (height - 1) or cv2.contourArea(hole) < 0.88 * moments["m00"]:
        return False
    across = (moments["m10"] / moments["m00"] - x - (width - 1) / 2) / width
    down = (moments["m01"] / moments["m00"] - y - (height - 1) / 2) / height
    return max(abs(across), abs(down)) < 0.035


def _in_text(ink: PrintMasks, ring: Rect) -> bool:
    reach = min(0.3 * max(ring[2:]), 2)
    sides = [ring._replace(x=x, width=reach) for x in (ring.x - reach - 0.2, ring.right + 0.2)]
    sides += [ring._replace(y=y, height=reach) for y in (ring.y - reach - 0.2, ring.bottom + 0.2)]
    return any(ink.distinct[window(side)].sum() > 0.15 * PER_MM**2 for side in sides)


def _outline(ink: PrintMasks, inside: Rect, reach: float) -> Rect:
    """The middle of the lines around a hole, measured over `reach` of each side either way from its middle."""
    x, y = inside.centre
    rows = window(Rect(0, y - reach * inside.height, 0, 2 * reach * inside.height), 0.07)[0]
    columns = window(Rect(x - reach * inside.width, 0, 2 * reach * inside.width, 0), 0.07)[1]
    left, right = _middles(ink.flat[rows], inside.x, inside.right)
    top, bottom = _middles(ink.flat[:, columns].T, inside.y, inside.bottom)
    return between(left, top, right, bottom)


def _middles(strip: np.ndarray, start: float, end: float) -> Sequence[float]:
    """Where a strip of the page crosses the lines on either side of the stretch from `start` to `end`."""
    middles = []
    for edge, outward in ((start, -1), (end, 1)):
        places = (pixels(edge) + outward * np.arange(-pixels(0.6), pixels(THICKEST_RULE) + 2)).clip(
            0, strip.shape[1] - 1
        )
        ranked = np.sort(strip[:, places], axis=0)
        levels = ranked[(len(ranked) - 1) // 2] / 2 + ranked[len(ranked) // 2] / 2  # np.median takes five times as long
        dark = levels <= (levels[:3].max() + levels[: pixels(1.4)].min()) / 2
        first = int(np.argmax(dark))
        thickness = int(np.argmin(dark[first:])) or 2
        middles.append((places[first] + 0.5 + outward * (thickness - 1) / 2) / PER_MM)
    return middles
