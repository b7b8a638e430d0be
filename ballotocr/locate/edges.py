"""Searching for each side of each cell near where the layout puts it."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.layout.model import Cell
from ballotocr.locate.pixels import at_most, box, closed, darkness
from ballotocr.locate.placement import Placement, sample

STEP_MM = 0.25  # between samples across a rule
REACH_MM = 3.0  # a ruler's error, uneven feed and bent paper together
REACH_SHARE = 0.42  # of the cell's size, so that the search never arrives at the next rule
WIDEST_RULE_STEPS = 7
PROBES = 7  # along each side
RULED_SPAN, OVAL_SPAN = 0.85, 0.3  # share of a side that is straight enough to probe
CLEAR_CONTRAST = 0.12  # share of the paper's light that even a faint rule takes
DIMMEST_PAPER = 60  # of 255
LEAST_SUPPORT = 0.5  # share of a side along which its rule must show
FAR_MM = 1.5  # a line this far from where its neighbours put it counts half, so the nearer of two wins
OVAL_SIZE_MM = 0.9  # by which an oval may be larger or smaller than its rectangle
LEAST_FOUND = 0.9  # share of the sides; blots and low toner hide a few
LEAST_SIDES = 2  # of each cell, or it may be torn off or covered


class EdgeFit(NamedTuple):
    offsets: np.ndarray  # mm across each edge, from the layout's position to the line found
    found: np.ndarray  # whether each edge was seen
    rule_width: float  # mm, blur included


class Edges:
    """The distinct sides of a page's cells."""

    def __init__(self, cells: Sequence[Cell]) -> None:
        index: dict[tuple[float, ...], int] = {}
        sides = []
        for cell in cells:
            (x, y), (left, top, width, height) = cell.rect.centre, cell.rect
            span = OVAL_SPAN if cell.contest.target == "oval" else RULED_SPAN
            upright = [(edge, y, 0, height * span, width) for edge in (left, left + width)]
            level = [(x, edge, 1, width * span, height) for edge in (top, top + height)]
            sides.append([index.setdefault(tuple(round(v, 2) for v in side), len(index)) for side in upright + level])
        table = np.array(list(index), np.float32).reshape(-1, 5)
        self.of_cells = np.array(sides, int).reshape(-1, 4)
        self.middles = table[:, :2]
        self.axes = table[:, 2].astype(int)  # the coordinate that changes across the edge
        self.lengths = table[:, 3]
        self._opposites = self.of_cells[[cell.contest.target == "oval" for cell in cells]].reshape(-1, 2)
        self.of_ovals = self._opposites.ravel()
        half = round(REACH_MM / STEP_MM) + WIDEST_RULE_STEPS // 2
        self._across = np.arange(-half, half + 1, dtype=np.float32) * np.float32(STEP_MM)
        self._in_reach = abs(self._across) <= np.minimum(REACH_MM, REACH_SHARE * table[:, 4:])
        normals = np.eye(2, dtype=np.float32)[self.axes]
        along = np.linspace(-0.5, 0.5, PROBES, dtype=np.float32)[:, None, None] * normals[:, ::-1] * table[:, 3:4]
        probes = (self.middles + along)[:, :, None] + self._across[:, None] * normals[:, None]
        self._probes = probes.reshape(PROBES * len(table), len(self._across), 2)
        # Offsets that change linearly over the page, apart for x and y. Slopes are per 100 mm.
        plane = np.column_stack([np.ones(len(table)), (self.middles - self.middles.mean(axis=0)) / 100])
        self._trend = np.hstack([plane * normals[:, :1], plane * normals[:, 1:]])

    def search(self, grey: np.ndarray, placement: Placement) -> EdgeFit:
        profiles = sample(grey, placement.pixels(self._probes))
        ridges = darkness(profiles, closed(profiles, WIDEST_RULE_STEPS, 1), DIMMEST_PAPER)
        depth = _mean_of_probes(ridges)
        # Capping each probe makes a faint whole rule beat a dark stroke along part of it.
        cap = round(255 * CLEAR_CONTRAST)
        support = _mean_of_probes(at_most(ridges, cap)) / cap
        peaks = (depth >= cv2.dilate(depth, box(3, 1))) & self._in_reach & (support > LEAST_SUPPORT)
        merit = peaks * (support + depth / 512)
        found = peaks.any(axis=1)
        rough = self._across[self._pick(merit, np.zeros(len(merit)), 2 * FAR_MM)]
        if len(self._opposites):
            # Ink that fills an oval hides its outline, and a letter beside it is then the nearest line.
            agree = found[self._opposites].all(axis=1) & (abs(np.diff(rough[self._opposites])[:, 0]) < OVAL_SIZE_MM)
            found[self._opposites] = agree[:, None]
        trend = self._fit_trend(rough, found)
        picks = self._pick(merit, trend, FAR_MM).clip(1, len(self._across) - 2)
        rows = np.arange(len(picks))
        before, peak, after = depth[rows, picks - 1], depth[rows, picks], depth[rows, picks + 1]
        between = (after - before) / (2 * np.maximum(2 * peak - before - after, 1))
        offsets = np.where(found, self._across[picks] + STEP_MM * between.clip(-0.5, 0.5), trend)
        if not found.all():
            found = found | self._blotted(profiles)
            found[self.of_ovals] |= peaks[self.of_ovals].any(axis=1)
        widths = (depth > peak[:, None] / 2)[rows[:, None], (picks[:, None] + np.arange(-3, 4)) % depth.shape[1]]
        return EdgeFit(offsets.astype(np.float32), found, STEP_MM * float(widths.sum()) / len(rows))

    def fits(self, fit: EdgeFit) -> bool:
        return bool(fit.found.mean() >= LEAST_FOUND and fit.found[self.of_cells].sum(axis=1).min() >= LEAST_SIDES)

    def _pick(self, merit: np.ndarray, expected: np.ndarray, far: float) -> np.ndarray:
        return (merit / (1 + ((self._across - expected[:, None]) / far) ** 2)).argmax(axis=1)

    def _fit_trend(self, offsets: np.ndarray, found: np.ndarray) -> np.ndarray:
        """A robust plane through the offsets, drawn gently toward none."""
        weights, trend = found.astype(float), offsets
        for _ in range(2):
            weighted = self._trend.T * weights
            trend = self._trend @ np.linalg.solve(weighted @ self._trend + 0.05 * np.eye(6), weighted @ offsets)
            weights = found / (1 + (2 * (offsets - trend)) ** 2)
        return trend

    def _blotted(self, profiles: np.ndarray) -> np.ndarray:
        """Sides that a filled cell hides: dark where the rule should be, with paper still in reach."""
        mean = _mean_of_probes(profiles)
        middle = len(self._across) // 2
        return mean[:, middle - 2 : middle + 3].min(axis=1) < 0.65 * mean.max(axis=1)


def _mean_of_probes(values: np.ndarray) -> np.ndarray:
    return cv2.reduce(values.reshape(PROBES, -1), 0, cv2.REDUCE_AVG, dtype=cv2.CV_32F).reshape(-1, values.shape[1])
