"""The edges of the sheet of paper itself."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.imaging.geometry import corners, inverse, project, sample, tilt
from ballotocr.imaging.overview import Overview
from ballotocr.imaging.pixels import above, box, closed, darkness
from ballotocr.imaging.units import Homography, Mm, PixelPoints

# Finding the edges. Pixels are those of the tiny view.
WIDEST_PRINT = 5  # pixels
EDGE_STEPS = (26, 7, 4)  # darkness of 255 across a paper's edge: against a desk, then against a white backing
DIMMEST = 80  # of 255: less light counts as this much, so that noise on a black backing is no edge
EDGE_PIXELS, ASIDE_PIXELS = 1.0, 3.0  # half the width of an edge, and far enough from it to be clear of it
LEAST_EDGE = 2  # times the image's side: the fewest pixels that edges around a sheet have
LONG_EDGE = 0.35  # share of the image's shorter side; print makes shorter ones
LEAST_PAPER = 0.15  # share of the image
TINTED_PAPER = 0.6  # share of the image: a region so large may be paper that is darker than its backing
LEAST_FILL = 0.93  # share of its four sides' area that a sheet fills, with a corner torn off
LEAST_SHOWN = 0.55  # share of each side that is an edge on the image
ALONG_SIDE = np.linspace(0.05, 0.95, 20, dtype=np.float32)[:, None]  # where that is measured
WIDEST_STRIP, STRIP_STEP = 0.1, 8  # share of the image, and the pixels between the columns that are looked at

# Fitting a page to them.
SCANNED_TILT = 0.025  # from the error in finding the corners
MOST_STRETCH = 1.3  # between the axes: a tilted camera
FAX_STRETCH, FAX_TOLERANCE = 204 / 98, 1.12  # a standard fax's dots an inch across and down; a ratio either way
SAME_SHAPE = 0.05  # difference in proportions, with uneven feed; A4 and Letter differ by 0.09
MOST_PAPER = 1.14  # times the page's size, when the print is reduced
PART_OF_SHEET = 0.85  # of the page's size: an outline so small is not the whole sheet's
MOST_CUT_MM = 8.0  # by which a sheet may be smaller than its page at no cost
TURNED = (np.arange(4)[:, None] + np.arange(4)) % 4  # the order of the corners at each quarter turn


class Misfit(NamedTuple):
    mm: Mm  # by which a page is out of place on its sheet
    same_shape: bool  # on a sheet of another shape, the page may lie anywhere
    by_edges: bool  # measured from the paper's own edges, and not from the image's


class Outline(NamedTuple):
    corners: PixelPoints  # clockwise, on the overview
    frame: PixelPoints  # those of the image, less any strips of backing: the sheet's corners unless it is `seen`
    seen: bool = False  # an edge shows all round

    @property
    def sides(self) -> np.ndarray:
        """(side, end, 2) for the edges that show."""
        return np.stack([self.corners, np.roll(self.corners, 1, axis=0)], axis=1)[: 4 * self.seen]

    @property
    def tilted(self) -> bool:
        """Whether the sheet is seen in perspective, as a scanner never shows it."""
        return tilt(cv2.getPerspectiveTransform(corners(0, 0, 1, 1), self.corners), (1, 1)) > SCANNED_TILT

    def spreadings(self, size: tuple[Mm, Mm]) -> list[Homography]:
        """The homographies that spread a page over the sheet, at each quarter turn that suits its shape."""
        top, right, bottom, left = np.hypot(*(self.corners[TURNED[1]] - self.corners).T).tolist()
        shape = (top + bottom) / (left + right)
        stretches = np.array([shape, 1 / shape] * 2) * (size[1] / size[0])
        suits = is_within(stretches, MOST_STRETCH) | (is_fax_stretch(stretches) & (not self.seen))
        page = corners(0, 0, *size)
        return [cv2.getPerspectiveTransform(page, turned) for turned in self.corners[TURNED[suits]]]

    def flattening(self, homography: Homography, size: tuple[Mm, Mm]) -> Homography:
        """From the overview to a view without perspective. `homography` tells which way round the page lies."""
        if not self.tilted:
            return np.eye(3)
        page = corners(0, 0, *size)
        first = np.hypot(*project(inverse(homography), self.corners).T).argmin()
        return cv2.getPerspectiveTransform(self.corners[TURNED[first]], page)

    def misfit(self, homography: Homography, size: tuple[Mm, Mm]) -> Misfit:
        points = project(inverse(homography), self.corners)
        low, high = np.sort(points, axis=0).reshape(2, 2, 2).mean(axis=1)
        off_centre, spare, ratios = abs(low + high - size) / 2, high - low - size, (high - low) / size
        if self.seen and ratios.min() < PART_OF_SHEET:  # as far as a fold, or a shaded table
            return Outline(self.frame, self.frame).misfit(homography, size)
        same_shape = bool(abs(ratios[0] / ratios[1] - 1) < SAME_SHAPE and ratios.max() < MOST_PAPER)
        out_of_place = off_centre if same_shape else off_centre - abs(spare) / 2  # reduced print is centred
        return Misfit(float(max(*out_of_place, *(-spare - MOST_CUT_MM), 0)), same_shape, self.seen)


def is_within(ratios: np.ndarray, most: float) -> np.ndarray:
    return (ratios > 1 / most) & (ratios < most)


def is_fax_stretch(ratios: np.ndarray) -> np.ndarray:
    """For ratios of the scale across to the scale down."""
    return is_within(ratios * FAX_STRETCH, FAX_TOLERANCE) | is_within(ratios / FAX_STRETCH, FAX_TOLERANCE)


def find_outline(overview: Overview) -> Outline:
    """The four sides along which the brightness steps, once the print is closed over."""
    bare = closed(overview.tiny, WIDEST_PRINT)
    steps = darkness(cv2.erode(bare, box(3)), cv2.dilate(bare, box(3)), DIMMEST)
    top, right, bottom, left = (_backing_strip(np.rot90(overview.tiny, turn)) for turn in range(4))
    inside = corners(left - 0.5, top - 0.5, bare.shape[1] - left - right, bare.shape[0] - top - bottom)
    frame = project(overview.to_grey(bare), inside)
    for step in EDGE_STEPS:
        edges = above(steps, step)
        if cv2.countNonZero(edges) < LEAST_EDGE * max(edges.shape):
            continue
        for hull in _hulls(edges):
            four = _four_sides(hull)
            if four is not None and _steps_all_round(bare, four, step):
                return Outline(project(overview.to_grey(bare), four), frame, seen=True)
    return Outline(frame, frame)


def _backing_strip(picture: np.ndarray) -> int:
    """How many rows along the top are backing, as when the sheet lay low on the scanner."""
    rows = np.sort(picture[: max(round(WIDEST_STRIP * len(picture)), 3), ::STRIP_STEP], axis=1)
    levels = rows[:, rows.shape[1] // 2].astype(int)
    rises = np.minimum(levels[2:] - levels[:-2], levels[2:] - levels[0])
    return int(rises.argmax()) + 1 if rises.max() > EDGE_STEPS[-1] else 0


def _hulls(edges: np.ndarray) -> Iterator[np.ndarray]:
    """What may be the sheet: the largest closed edge, or else all the long ones, which a fold may have broken."""
    outlines = cv2.findContours(edges, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
    long = [line for line in outlines if max(cv2.boundingRect(line)[2:]) > LONG_EDGE * min(edges.shape)]
    holes = [line for line in long if cv2.contourArea(line, oriented=True) > 0]
    for points, outer in ((sorted(holes, key=cv2.contourArea)[-1:], False), (long, True)):
        if points and cv2.contourArea(hull := cv2.convexHull(np.concatenate(points))) > LEAST_PAPER * edges.size:
            outward = hull - hull.mean(axis=0)
            lengths = np.linalg.norm(outward, axis=2, keepdims=True)
            yield (hull + outward / lengths * (-EDGE_PIXELS if outer else EDGE_PIXELS)).astype(np.float32)


def _four_sides(hull: np.ndarray) -> np.ndarray | None:
    """Clockwise corners, if the hull is a quadrilateral but for a torn corner."""
    hull = cv2.convexHull(hull)  # a corner that was moved may have fallen in line with its neighbours
    four = cv2.approxPolyN(hull, 4).reshape(-1, 2) if len(hull) > 3 else hull
    if len(four) < 4 or cv2.contourArea(hull) < LEAST_FILL * cv2.contourArea(four):
        return None
    return four if cv2.contourArea(four, oriented=True) > 0 else four[::-1]


def _steps_all_round(bare: np.ndarray, four: np.ndarray, step: int) -> bool:
    """Whether each side parts paper from backing. A fold has paper both sides, and a shaded table is the darker."""
    along = four[:, None] + ALONG_SIDE * (four[TURNED[1]] - four)[:, None]
    outward = along - four.mean(axis=0)
    outward *= ASIDE_PIXELS / np.linalg.norm(outward, axis=2, keepdims=True)
    inside, outside = sample(bare, along - outward), sample(bare, along + outward)
    steps = [darkness(outside, inside, DIMMEST)]
    if cv2.contourArea(four) > TINTED_PAPER * bare.size:
        steps.append(darkness(inside, outside, DIMMEST))
    return any((across > step / 2).mean(axis=1).min() > LEAST_SHOWN for across in steps)
