"""Searching for each side of each cell near where the layout puts it."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.imaging.geometry import Placement, sample
from ballotocr.imaging.pixels import at_most, box, closed, darkness
from ballotocr.imaging.units import PagePoints
from ballotocr.layout.model import Cell

STEP_MM = 0.25  # between samples across a rule
REACH_MM = 3.0  # a ruler's error, uneven feed and bent paper together
REACH_SHARE = 0.42  # of the cell's size, so that the search never arrives at the next rule
WIDEST_RULE_STEPS = 7
HALF_STEPS = round(REACH_MM / STEP_MM) + WIDEST_RULE_STEPS // 2
ACROSS_MM = np.arange(-HALF_STEPS, HALF_STEPS + 1, dtype=np.float32) * np.float32(STEP_MM)
STEPS_MM = ACROSS_MM[:, None]
# Only these points of a probe are placed on the image. So short a line is straight between them.
ANCHORS_MM = ACROSS_MM[[0, HALF_STEPS, -1]]
ANCHOR_SHARES = (1 - abs(STEPS_MM - ANCHORS_MM) / ANCHORS_MM[-1]).clip(0)
AROUND_PEAK = np.arange(-3, 4)[:, None]  # steps
PROBES = 7  # along each side
PROBE_SHARES = np.full(PROBES, 1 / PROBES, np.float32)
AT_PROBE_MM = (0.0,)
AROUND_PROBE_MM = (-0.9, -0.45, 0.0, 0.45, 0.9)  # the darkest of these bridges the gaps of a dotted rule
RULED_SPAN, OVAL_SPAN = 0.85, 0.3  # share of a side that is straight enough to probe
CLEAR_DARKNESS = 31  # of 255: what even a faint rule has
DIMMEST_PAPER = 60  # of 255
LEAST_SUPPORT = 0.5  # share of a side along which its rule must show
DEPTH_MERIT = 0.5  # of a black rule over a faint one, whose merit is 1
FAR_MM = 1.5  # a line this far from where its neighbours put it counts half, so the nearer of two wins
ASTRAY_MM = 2.0  # and one this far is no evidence for the candidate: most places in a table are as near to some line
OUTLIER_MM = 0.5  # an offset this far from the trend counts half in fitting it
TREND_DAMPING = 0.05 * np.eye(6, dtype=np.float32)
NEARNESS = 1 / ((2 * FAR_MM) ** 2 + STEPS_MM**2)  # of each step, while no neighbour says where a line should be
MOST_CLUTTER = 0.6  # darkness around the lines over their own: noise and hatching have a line everywhere
OVAL_REACH_MM = 2.0  # ovals stand apart, so the search may pass their middle
OVAL_RIM_STEPS = 5  # twice the width of the rim that a filled oval is found by
LEAST_OVAL_SIDES = 2.6  # found on average, before one side is enough to show that an oval is there
OVAL_SIZE_STEPS = 3  # by which an oval may be larger or smaller than its rectangle
BLOT_BRIGHTNESS, BLOT_MM = 0.65, 0.8  # share of the paper's, this near to where a side should be
LEAST_FOUND, LEAST_EACH_WAY = 0.9, 0.8  # shares of the sides; blots and low toner hide a few
LEAST_UNFADED = 0.4  # the same each way, where the print has placed the page
LEAST_SIDES = 2  # of each cell


class EdgeFit(NamedTuple):
    offsets: np.ndarray  # mm across each edge, from the layout's position to the line found
    found: np.ndarray  # whether each edge was seen, in step with the others
    rule_width: float  # mm, blur included
    shift: float = 0.0  # mm: the most by which the lines, taken together, lie from the placement
    scatter: float = 0.0  # mm: how far a line usually is from where the others put it
    gaps: float = 0.0  # edges: the sum of the shares of their lengths along which no line shows


class Ridges(NamedTuple):
    """(step across, edge) tables. OpenCV and numpy are quickest with the long axis last."""

    profiles: np.ndarray  # grey, with the edges repeated for each probe
    depth: np.ndarray  # darkness
    support: np.ndarray  # share of the probes that show a line
    merit: np.ndarray  # 0 where there is no line


class Edges:
    """The distinct sides of a page's cells."""

    def __init__(self, cells: Sequence[Cell]) -> None:
        index: dict[tuple[float, ...], int] = {}
        sides = [[index.setdefault(side, len(index)) for side in _sides(cell)] for cell in cells]
        table = np.array(list(index), np.float32).reshape(-1, 5)
        self.of_cells = np.array(sides, int).reshape(-1, 4)
        self.middles = table[:, :2]
        self.axes = table[:, 2].astype(int)  # the coordinate that changes across the edge
        self.lengths = table[:, 3]
        self._opposites = self.of_cells[[cell.contest.target == "oval" for cell in cells]].reshape(-1, 2)
        self.of_ovals = self._opposites.ravel()
        self._oval_probes = (np.arange(PROBES)[:, None] * len(table) + self.of_ovals).ravel()
        reach = np.minimum(REACH_MM, REACH_SHARE * table[:, 4])
        reach[self.of_ovals] = OVAL_REACH_MM
        self._in_reach = abs(STEPS_MM) <= reach
        self._normals = np.eye(2, dtype=np.float32)[self.axes]
        self._axis_shares = self._normals / self._normals.sum(axis=0)
        self._numbers = np.arange(len(table))
        self._probes = cache(self._place_probes)
        # Offsets that change linearly over the page, apart for x and y. Slopes are per 100 mm.
        plane = np.column_stack([np.ones(len(table)), (self.middles - self.middles.mean(axis=0)) / 100])
        self._trend = np.hstack([plane * self._normals[:, :1], plane * self._normals[:, 1:]], dtype=np.float32)

    def nearest(self, grey: np.ndarray, placement: Placement) -> tuple[np.ndarray, np.ndarray]:
        """The offset of the nearest line to each edge, and whether there is one."""
        return self._nearest(self._ridges(grey, placement, AT_PROBE_MM).merit)

    def search(self, grey: np.ndarray, placement: Placement, dotted: bool = False) -> EdgeFit:
        profiles, depth, support, merit = self._ridges(grey, placement, AROUND_PROBE_MM if dotted else AT_PROBE_MM)
        rough, found = self._nearest(merit)
        trend = self._fit_trend(rough, found)
        picks = (merit / (FAR_MM**2 + np.square(STEPS_MM - trend))).argmax(axis=0)
        around = depth.take((picks + AROUND_PEAK) * len(picks) + self._numbers, mode="clip")
        before, peak, after = around[2:5]
        between = (after - before) / (2 * np.maximum(2 * peak - before - after, 1))
        offsets = np.where(found, ACROSS_MM.take(picks) + STEP_MM * between, trend)
        strays = abs(offsets - trend)
        found &= strays < ASTRAY_MM
        if not found.all():
            found |= _blotted(profiles, trend)
        if depth.sum() / len(depth) > MOST_CLUTTER * peak.sum():
            found[:] = False
        width = STEP_MM * np.count_nonzero(around > peak / 2) / len(picks)
        shift, scatter = float(abs(trend).max()), max(strays.dot(self._axis_shares).tolist())
        gaps = float((1 - support[picks, self._numbers]).sum())
        return EdgeFit(offsets, found, float(width), shift, scatter, gaps)

    def excuse_ovals(self, fit: EdgeFit) -> None:
        """Counts an oval as whole if a side of it shows: one a little too high or low is crossed where it is narrower.

        A word has such sides too, so this is only for a page that cannot be an oval's width out of place.
        """
        ovals = self.of_ovals.reshape(-1, 4)
        if len(ovals) and fit.found[ovals].sum() > LEAST_OVAL_SIDES * len(ovals):
            fit.found[ovals] |= fit.found[ovals].any(axis=1, keepdims=True)

    def as_found(self, fit: EdgeFit) -> PagePoints:
        """The middle of each edge."""
        return self.middles + fit.offsets[:, None] * np.eye(2)[self.axes]

    def share_found(self, fit: EdgeFit) -> float:
        """Of the upright sides or of the level ones, whichever is less."""
        return float((fit.found @ self._axis_shares).min())

    def fits(self, fit: EdgeFit) -> bool:
        mostly = fit.found.mean() >= LEAST_FOUND and self.share_found(fit) >= LEAST_EACH_WAY
        return bool(fit.found.all() or (mostly and not self.lost_cells(fit)))

    def has_only_faded(self, fit: EdgeFit) -> bool:
        """True if toner or paint explains what is missing. A lost row of a table may be a slip by a row instead."""
        lost = self.of_cells[self.lost_cells(fit)].ravel()
        return bool((np.bincount(self.of_cells.ravel())[lost] == 1).all() and self.share_found(fit) >= LEAST_UNFADED)

    def lost_cells(self, fit: EdgeFit) -> list[int]:
        """Those with so little outline that they may be torn off, covered or painted over."""
        return np.flatnonzero(fit.found[self.of_cells].sum(axis=1) < LEAST_SIDES).tolist()

    def _place_probes(self, nudges: tuple[float, ...]) -> np.ndarray:
        """Page points, with a row for each anchor, and a column for each nudge, probe and edge."""
        along = np.reshape(nudges, (-1, 1, 1)) + np.linspace(-0.5, 0.5, PROBES)[:, None] * self.lengths
        middles = self.middles + along[..., None].astype(np.float32) * self._normals[:, ::-1]
        return (middles + np.multiply.outer(ANCHORS_MM, self._normals)[:, None, None]).reshape(len(ANCHORS_MM), -1, 2)

    def _ridges(self, grey: np.ndarray, placement: Placement, nudges: tuple[float, ...]) -> Ridges:
        anchors = placement.pixels(self._probes(nudges)).reshape(len(ANCHORS_MM), -1)
        profiles = sample(grey, ANCHOR_SHARES.dot(anchors).reshape(len(ACROSS_MM), -1, 2))
        if len(nudges) > 1:
            profiles = profiles.reshape(len(ACROSS_MM), len(nudges), -1).min(axis=1)
        paper = closed(profiles, 1, WIDEST_RULE_STEPS)
        if len(self._opposites):  # a filled oval shows no outline, but is darker than what lies just outside it
            paper[:, self._oval_probes] = cv2.dilate(profiles[:, self._oval_probes], box(1, OVAL_RIM_STEPS))
        ridges = darkness(profiles, paper, DIMMEST_PAPER)
        depth = _mean_of_probes(ridges)
        # Capping each probe makes a faint whole rule beat a dark stroke along part of it.
        support = _mean_of_probes(at_most(ridges, CLEAR_DARKNESS)) / CLEAR_DARKNESS
        peaks = (depth >= cv2.dilate(depth, box(1, 3))) & self._in_reach & (support > LEAST_SUPPORT)
        merit = peaks * (support + depth * (DEPTH_MERIT / 255))
        if len(self._opposites):
            # An oval's sides move together. One alone is a letter beside it, or the far side.
            facing = cv2.dilate(merit, box(1, 2 * OVAL_SIZE_STEPS + 1))[:, self._opposites[:, ::-1].ravel()]
            merit[:, self.of_ovals] = np.minimum(merit[:, self.of_ovals], facing)
        return Ridges(profiles, depth, support, merit)

    def _nearest(self, merit: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        picks = (merit * NEARNESS).argmax(axis=0)
        return ACROSS_MM.take(picks), merit[picks, self._numbers] > 0

    def _fit_trend(self, offsets: np.ndarray, found: np.ndarray) -> np.ndarray:
        """A robust plane through the offsets, drawn gently toward none."""

        def fit(weights: np.ndarray) -> np.ndarray:
            weighted = self._trend.T * weights
            normal = weighted.dot(self._trend) + TREND_DAMPING
            return self._trend.dot(cv2.invert(normal, flags=cv2.DECOMP_CHOLESKY)[1].dot(weighted.dot(offsets)))

        return fit(found / (1 + np.square((offsets - fit(found)) / OUTLIER_MM)))


def _sides(cell: Cell) -> list[tuple[float, ...]]:
    """Left, right, top and bottom: each as its middle, its axis, the length probed and the cell's size across it."""
    (x, y), (left, top, width, height) = cell.rect.centre, cell.rect
    span = OVAL_SPAN if cell.contest.target == "oval" else RULED_SPAN
    upright = [(edge, y, 0, height * span, width) for edge in (left, left + width)]
    level = [(x, edge, 1, width * span, height) for edge in (top, top + height)]
    return [tuple(round(value, 2) for value in side) for side in upright + level]


def _blotted(profiles: np.ndarray, trend: np.ndarray) -> np.ndarray:
    """Sides that a filled cell hides: dark where the rule should be, with paper still in reach."""
    mean = _mean_of_probes(profiles)
    dark = mean < BLOT_BRIGHTNESS * mean.max(axis=0)
    return np.any(dark & (abs(STEPS_MM - trend) < BLOT_MM), axis=0)


def _mean_of_probes(values: np.ndarray) -> np.ndarray:
    return PROBE_SHARES @ values.reshape(len(values), PROBES, -1).astype(np.float32)
