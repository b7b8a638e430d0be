"""Placing a page by its ruled lines, under any skew, perspective or pixel shape.

Once the lines are level and upright, each axis has only a scale and a shift left, and is matched on its own.
"""

from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.locate.edges import Edges
from ballotocr.locate.overview import Overview
from ballotocr.locate.pixels import above, box
from ballotocr.locate.placement import project
from ballotocr.locate.rectify import rectify
from ballotocr.locate.reference_marks import Blobs, ReferenceMarks, as_points, same_size

STROKE_DARKNESS = 28  # of 255: a thin rule on a blurred photo
SHORTEST_LINE = 0.012  # share of the image's longer side: a small box's side
MOST_LINES = 80  # the longest in each direction
LINE_MM, MARK_MM = 1.8, 3.5  # how far a line or a mark may lie from its place; marks are further from the lines
PAGE_SHARE = (0.3, 1.5)  # the page's longer side over the image's
MOST_STRETCH = 1.3  # between the axes: a tilted camera
FAX_STRETCH = 2.0
LEAST_SUPPORT = 0.8  # share of the layout's lines
MOST_AXIS_FITS = 40
MOST_EDGES = 80  # sampled to rank a guess
MOST_GUESSES = 12
SAME_GUESS_MM = 4.0


class Lines(NamedTuple):
    """The straight lines of an image, in a frame where they are level and upright."""

    to_image: np.ndarray
    positions: list[np.ndarray]  # x of the upright lines, y of the level ones
    masks: np.ndarray  # (axis, y, x) near such a line
    side: int  # the image's longer side in this frame


class AxisFits(NamedTuple):
    scales: np.ndarray
    shifts: np.ndarray


def find_lines(overview: Overview) -> Lines | None:
    strokes = above(overview.strokes, STROKE_DARKNESS)
    if not (rectified := rectify(strokes)):
        return None
    homography, size = rectified
    level = cv2.warpPerspective(strokes, homography, size, flags=cv2.INTER_NEAREST)
    side = max(strokes.shape)
    length = max(round(SHORTEST_LINE * side), 3)
    positions, masks = [], []
    for axis, (along, across) in enumerate([(box(1, length), box(2, 1)), (box(length, 1), box(1, 2))]):
        lines = cv2.morphologyEx(cv2.dilate(level, across), cv2.MORPH_OPEN, along)
        positions.append(_peaks(cv2.reduce(lines, axis, cv2.REDUCE_SUM, dtype=cv2.CV_32F).reshape(-1, 1)))
        masks.append(cv2.dilate(lines, box(side // 110 + 1)))
    return Lines(overview.to_grey(strokes) @ np.linalg.inv(homography), positions, np.array(masks), side)


def _peaks(lengths: np.ndarray) -> np.ndarray:
    """Where, in order, a column of line lengths is greatest."""
    smooth = cv2.GaussianBlur(lengths, (1, 7), 0)
    peaks = np.flatnonzero((smooth == cv2.dilate(smooth, box(1, 7))) & (smooth > 0))
    return np.sort(peaks[np.argsort(-smooth[peaks, 0])[:MOST_LINES]]) - 0.5  # the lines were thickened on one side


def by_table(
    lines: Lines, edges: Edges, page_side: float, marks: ReferenceMarks | None, blobs: Blobs
) -> list[np.ndarray]:
    """Distinct homographies that put the layout's lines on the image's, and its marks if given on blobs."""
    if min(map(len, lines.positions)) < 2 or (marks and not len(blobs.sides)):
        return []
    spots = project(np.linalg.inv(lines.to_image), as_points(blobs.centres)) if marks else np.empty((0, 2))
    centres = as_points(marks.centres) if marks else np.empty((0, 2))
    scales = np.array(PAGE_SHARE) * lines.side / page_side
    step = len(edges.axes) // MOST_EDGES + 1
    # Two points on each, which a letter seldom covers both of.
    apart = np.eye(2)[1 - edges.axes[::step]] * edges.lengths[::step, None] / 3
    middles, axes = (
        np.vstack([edges.middles[::step] + sign * apart for sign in (-1, 1)]),
        np.tile(edges.axes[::step], 2),
    )
    guesses, ranks = [], []
    for onto in ((0, 1), (1, 0)):  # which of the frame's axes the page's x and y lie along
        x, y = (
            _fit_axis(
                (np.unique(edges.middles[edges.axes == axis, axis].round(1)), centres[:, axis]),
                (lines.positions[other], spots[:, other]),
                scales,
            )
            for axis, other in enumerate(onto)
        )
        ratios = x.scales[:, None] / y.scales * (1 if onto[0] == 0 else -1)  # negative for a mirror image
        stretch = abs(np.log(abs(ratios)))
        plausible = (stretch < np.log(MOST_STRETCH)) | (abs(stretch - np.log(FAX_STRETCH)) < 0.1)
        i, j = np.nonzero((ratios > 0) & plausible)
        affine = np.zeros((len(i), 3, 3))
        affine[:, onto[0], 0], affine[:, onto[0], 2] = x.scales[i], x.shifts[i]
        affine[:, onto[1], 1], affine[:, onto[1], 2] = y.scales[j], y.shifts[j]
        affine[:, 2, 2] = 1
        if marks:
            scale = abs(x.scales[i] * y.scales[j])[:, None, None] ** 0.5
            near = np.linalg.norm(_apply(affine, centres)[:, :, None] - spots, axis=3) < MARK_MM * scale
            sides = blobs.sides / abs(np.linalg.det(lines.to_image[:2, :2] / lines.to_image[2, 2])) ** 0.5
            seen = (near & same_size(sides, scale * marks.sides[:, None])).any(axis=2).sum(axis=1)
            affine = affine[seen >= marks.needed]
        pixels = _apply(affine, middles).round().astype(int).clip(0, np.array(lines.masks.shape[:0:-1]) - 1)
        ranks.append((lines.masks[np.array(onto)[axes], pixels[..., 1], pixels[..., 0]] > 0).mean(axis=1))
        guesses.append(affine)
    support = np.concatenate(ranks)
    order = np.argsort(-support, kind="stable")[: np.count_nonzero(support >= LEAST_SUPPORT)]
    return [lines.to_image @ guess for guess in _distinct(np.concatenate(guesses)[order], middles)]


def _apply(affine: np.ndarray, points: np.ndarray) -> np.ndarray:
    return points @ affine[:, :2, :2].mT + affine[:, None, :2, 2]


def _fit_axis(
    wanted: tuple[np.ndarray, np.ndarray], seen: tuple[np.ndarray, np.ndarray], scales: np.ndarray
) -> AxisFits:
    """Scales and shifts, best first, that put the wanted (lines, marks) on those seen along one axis."""
    everything = np.concatenate(wanted)
    ends = everything.argmin(), everything.argmax()
    first, last = (seen[int(end >= len(wanted[0]))] for end in ends)
    scale = (last - first[:, None]) / np.ptp(everything)
    i, j = np.nonzero((abs(scale) > scales[0]) & (abs(scale) < scales[1]))
    scale = scale[i, j]
    shift = first[i] - scale * everything.min()
    pixels = scale[:, None] * wanted[0] + shift[:, None]
    after = np.searchsorted(seen[0], pixels).clip(1, len(seen[0]) - 1)
    misses = np.minimum(abs(seen[0][after] - pixels), abs(seen[0][after - 1] - pixels)) / abs(scale)[:, None]
    good = np.flatnonzero((misses < LINE_MM).mean(axis=1) >= LEAST_SUPPORT)
    # Two lines fit any scale, so nothing ranks their fits and all are kept.
    most = MOST_AXIS_FITS if len(everything) > 4 else None
    best = good[np.argsort(misses[good].clip(0, LINE_MM).mean(axis=1), kind="stable")[:most]]
    return AxisFits(scale[best], shift[best])


def _distinct(guesses: np.ndarray, points: np.ndarray) -> list[np.ndarray]:
    """The first of each group of guesses that put the points in the same places."""
    kept: list[np.ndarray] = []
    places = _apply(guesses, np.array([points.min(axis=0), points.max(axis=0)]))
    while len(guesses) and len(kept) < MOST_GUESSES:
        kept.append(guesses[0])
        apart = abs(places - places[0]).max(axis=(1, 2)) > SAME_GUESS_MM * abs(guesses[0, :2, :2]).max()
        guesses, places = guesses[apart], places[apart]
    return kept
