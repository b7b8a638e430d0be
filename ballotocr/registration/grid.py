"""Placing a page by its ruled lines, under any skew, perspective or pixel shape.

Once the lines are level and upright, each axis has only a scale and a shift left, and is matched on its own.
"""

from typing import NamedTuple

import numpy as np

from ballotocr.imaging.geometry import inverse
from ballotocr.imaging.lines import Lines
from ballotocr.imaging.outline import MOST_STRETCH, is_fax_stretch, is_within
from ballotocr.imaging.solids import Solids, as_points, same_size
from ballotocr.imaging.units import Mm
from ballotocr.registration.candidate import NO_POINTS
from ballotocr.registration.edges import Edges
from ballotocr.registration.fiducials import Fiducials

# How far a line or a fiducial may lie from its place. Fiducials are further from the lines.
LINE_MM, FIDUCIAL_MM = 1.8, 3.5
PAGE_SHARE = (0.3, 1.5)  # the page's longer side over the image's
LEAST_SUPPORT = 0.8  # share of the layout's lines
MOST_AXIS_FITS = 400
RULER_MM = 0.7  # the standard error of a length in a layout
FLAT_STRETCH = 0.018  # and of the ratio between the axes, from uneven feed; a tilted camera adds to it
FAX_AREA = 1.3  # ratio, either way, of a faxed page's area to its image's
MOST_EDGES = 80  # sampled to rank a candidate
SCREENING_POINTS, SCREENING_SUPPORT = 10, 0.7  # a few of them rule out most candidates cheaply
MOST_CANDIDATES = 200
SAME_LINE_MM, SAME_PLACE_MM = 1.2, 4.0


class AxisFits(NamedTuple):
    scales: np.ndarray
    shifts: np.ndarray

    def take(self, which: np.ndarray | slice) -> "AxisFits":
        return AxisFits(self.scales[which], self.shifts[which])

    def rescaled(self, factors: np.ndarray, about: float) -> "AxisFits":
        return AxisFits(self.scales * factors, self.shifts + self.scales * (1 - factors) * about)

    def place(self, positions: np.ndarray) -> np.ndarray:
        """(fit, position) pixels."""
        return self.scales[:, None] * positions + self.shifts[:, None]


class Grid:
    """The lines that a side's cells lie between."""

    def __init__(self, edges: Edges, size: tuple[Mm, Mm]) -> None:
        self._size = size
        self._positions = [_merged(edges.middles[edges.axes == axis, axis]) for axis in (0, 1)]
        chosen = np.random.default_rng(0).permutation(len(edges.axes))[:MOST_EDGES]
        # Two points on each edge, which a letter seldom covers both of.
        apart = np.eye(2)[1 - edges.axes[chosen]] * edges.lengths[chosen, None] / 3
        self._points = np.vstack([edges.middles[chosen] + sign * apart for sign in (-1, 1)])
        self._axes = np.tile(edges.axes[chosen], 2)
        self._ends = np.array([self._points.min(axis=0), self._points.max(axis=0)])

    def match(self, lines: Lines, fiducials: Fiducials | None, solids: Solids) -> list[np.ndarray]:
        """Distinct homographies that put the layout's lines on the image's, and its fiducials if given on solids."""
        if min(map(len, lines.positions)) < 2:
            return []
        solids = solids.through(inverse(lines.to_image))
        candidates, support = map(
            np.concatenate, zip(*(self._laid(lines, onto, fiducials, solids) for onto in ((0, 1), (1, 0))), strict=True)
        )
        return [
            lines.to_image @ candidate for candidate in self._distinct(candidates[np.argsort(-support, kind="stable")])
        ]

    def _laid(
        self, lines: Lines, onto: tuple[int, int], fiducials: Fiducials | None, solids: Solids
    ) -> tuple[np.ndarray, np.ndarray]:
        """Those with the page's x and y along these axes of the frame, and the share of lines that each meets."""
        spots = as_points(solids.centres)[:, onto]
        scales = np.array(PAGE_SHARE) * max(lines.shape) / max(self._size)
        centres = fiducials.points if fiducials else NO_POINTS
        x, y = (
            _fit_axis(self._positions[axis], lines.positions[onto[axis]], scales, centres[:, axis], spots[:, axis])
            for axis in (0, 1)
        )
        x, y = self._paired(x, y, 1 if onto[0] == 0 else -1, lines, np.vstack([self._ends, centres]))
        if fiducials:
            keep = _fiducials_seen(x, y, fiducials, spots, solids.sides) >= fiducials.needed
            x, y = x.take(keep), y.take(keep)
        for count, least in ((SCREENING_POINTS, SCREENING_SUPPORT), (None, LEAST_SUPPORT)):
            support = self._support(lines, onto, x, y, slice(count))
            keep = support >= least
            x, y, support = x.take(keep), y.take(keep), support[keep]
        affine = np.zeros((len(support), 3, 3))
        affine[:, onto[0], 0], affine[:, onto[0], 2] = x
        affine[:, onto[1], 1], affine[:, onto[1], 2] = y
        affine[:, 2, 2] = 1
        return affine, support

    def _paired(
        self, x: AxisFits, y: AxisFits, handedness: int, lines: Lines, points: np.ndarray
    ) -> tuple[AxisFits, AxisFits]:
        """The pairs of fits that neither mirror the page nor stretch it more than a camera or a fax does."""
        errors = RULER_MM / np.ptp(points, axis=0)  # of each scale
        leeway = FLAT_STRETCH + lines.tilt
        stretches = handedness * x.scales[:, None] / y.scales
        areas = abs(x.scales[:, None] * y.scales) * (np.prod(self._size) / np.prod(lines.shape))
        natural = is_within(stretches, min(1 + 3 * (leeway + errors.max()), MOST_STRETCH))
        i, j = np.nonzero(natural | (is_fax_stretch(stretches) & is_within(areas, FAX_AREA)))
        # A narrow column says little of its scale, and takes it from the other axis.
        stretch = np.where(natural[i, j], stretches[i, j], 1)
        pulls, middle = errors**2 / (errors @ errors + leeway**2), points.mean(axis=0)
        return x.take(i).rescaled(stretch ** -pulls[0], middle[0]), y.take(j).rescaled(stretch ** pulls[1], middle[1])

    def _support(self, lines: Lines, onto: tuple[int, int], x: AxisFits, y: AxisFits, which: slice) -> np.ndarray:
        points, axes = self._points[which], np.take(onto, self._axes[which])
        places = [fits.place(points[:, axis]).round().astype(np.intp) for axis, fits in enumerate((x, y))]
        pixels = np.ravel_multi_index((axes, places[onto[1]], places[onto[0]]), lines.masks.shape, mode="clip")
        return (lines.masks.take(pixels) > 0).mean(axis=1)

    def _distinct(self, candidates: np.ndarray) -> list[np.ndarray]:
        """The first of each group of candidates that put the cells in the same place."""
        kept: list[np.ndarray] = []
        places = self._ends @ candidates[:, :2, :2].mT + candidates[:, None, :2, 2]
        while len(candidates) and len(kept) < MOST_CANDIDATES:
            kept.append(candidates[0])
            apart = abs(places - places[0]).max(axis=(1, 2)) > SAME_PLACE_MM * abs(candidates[0, :2, :2]).max()
            candidates, places = candidates[apart], places[apart]
        return kept


def _merged(positions: np.ndarray) -> np.ndarray:
    """In order, with one for each run that differ only by a ruler's error."""
    ordered = np.sort(positions)
    lines = np.split(ordered, 1 + np.flatnonzero(np.diff(ordered) > SAME_LINE_MM))
    merged = np.concatenate([[run.mean()] if np.ptp(run) < 2 * SAME_LINE_MM else np.unique(run) for run in lines])
    return merged if len(merged) > 1 else ordered[[0, -1]]


def _fit_axis(
    wanted: np.ndarray, seen: np.ndarray, scales: np.ndarray, fiducials: np.ndarray, spots: np.ndarray
) -> AxisFits:
    """Scales and shifts, best first, that put the wanted lines on those seen, from the outermost line or fiducial."""
    everything = np.append(wanted, fiducials)
    first, last = (spots if end >= len(wanted) else seen for end in (everything.argmin(), everything.argmax()))
    scale = (last - first[:, None]) / np.ptp(everything)
    i, j = np.nonzero((abs(scale) > scales[0]) & (abs(scale) < scales[1]))
    fits = AxisFits(scale[i, j], first[i] - scale[i, j] * everything.min())
    pixels = fits.place(wanted)
    nearest = seen[np.searchsorted((seen[1:] + seen[:-1]) / 2, pixels)]
    misses = abs((nearest - pixels) / fits.scales[:, None])
    good = np.flatnonzero((misses < LINE_MM).mean(axis=1) >= LEAST_SUPPORT)
    most = MOST_AXIS_FITS if len(everything) > 2 else None  # two lines fit any scale, so nothing ranks their fits
    return fits.take(good[np.argsort(misses[good].clip(0, LINE_MM).mean(axis=1), kind="stable")[:most]])


def _fiducials_seen(x: AxisFits, y: AxisFits, fiducials: Fiducials, spots: np.ndarray, sides: np.ndarray) -> np.ndarray:
    scale = abs(x.scales * y.scales)[:, None] ** 0.5
    across, down = x.place(fiducials.points[:, 0]), y.place(fiducials.points[:, 1])
    seen = np.zeros(across.shape, bool)
    for (left, top), side in zip(spots, sides, strict=True):
        seen |= (np.hypot(across - left, down - top) < FIDUCIAL_MM * scale) & same_size(side, scale * fiducials.sides)
    return seen.sum(axis=1)
