"""A zone that holds cells, with the masks that are the same for every sheet."""

from collections.abc import Sequence
from functools import cached_property
from math import ceil
from typing import NamedTuple

import numpy as np

from ballotocr.imaging.geometry import mesh
from ballotocr.imaging.units import PixelsPerMm
from ballotocr.imaging.zones import Zone
from ballotocr.ink.rules import Rules
from ballotocr.ink.separate import BRIDGE_MM
from ballotocr.ink.straight import Gates
from ballotocr.layout.model import Cell, Contest, Rect
from ballotocr.registration.edges import Edges
from ballotocr.shapes import READINGS

SMALL_MM = 5.6  # people draw over a smaller cell, rather than in it
OVAL_BRIDGE_MM = 1.5
RULE_SLACK = 1.3  # pixels on each side of a rule, for the error in finding it
DRAWN_RULE_MM = 0.3  # a usual weight
INNER_STEP = 2  # pixels: about a stroke's width
INNER_DEPTH = 0.3  # of the way to a cell's middle: clear of its printed outline


class Outlines(NamedTuple):
    mask: np.ndarray  # 255 on the cells' outlines
    printable: np.ndarray  # 255 wherever other lines may be printed, which is all but the cells' insides
    rules: Rules
    bridges: tuple[float, ...]  # mm, see `lift`


class CellZone(Zone):
    def __init__(self, area: Rect, scale: PixelsPerMm, edges: Edges, cells: Sequence[Cell], indices: list[int]) -> None:
        super().__init__(area, scale, edges)
        self.indices = indices  # of its cells among the page's
        self.cells = [cells[index] for index in indices]
        self.centres = np.array([cell.rect.centre for cell in self.cells])
        self.sizes = np.array([cell.rect[2:] for cell in self.cells])
        self.narrowest_row = float(self.sizes.min())
        self.fillable = ["filled" in cell.contest.meanings for cell in self.cells]
        self.is_small = (self.sizes.min(axis=1) < SMALL_MM).tolist()
        contests = {cell.contest.id: cell.contest for cell in self.cells}
        alike = {name: _alike(contest) for name, contest in contests.items()}
        self.alike = np.array([alike[cell.contest.id] for cell in self.cells])
        """For each cell, which pairs of READINGS are counted the same way."""
        countable = [{*cell.contest.meanings, *cell.contest.voiding, "blank"} for cell in self.cells]
        self.listed = np.array([[mark in each for mark in READINGS] for each in countable])
        """For each cell, which of READINGS can be counted."""
        self.gates = Gates([cell.rect for cell in self.cells], self)
        self.cell_at = np.full(self.shape, -1, np.int16)
        self.depth = np.zeros(self.shape, np.float32)  # 0 on a cell's outline, 1 along its middle
        self._to_outline = np.full(self.shape, np.inf, np.float32)  # mm
        self._outlines: dict[int, Outlines] = {}
        points = self.to_mm(mesh(np.arange(self.shape[1]), np.arange(self.shape[0])))
        for number, cell in enumerate(self.cells):
            x, y, width, height = cell.rect
            window = self.window(Rect(x - 2, y - 2, width + 4, height + 4))
            deepest, shallowest = _inset(abs(points[window] - cell.rect.centre), cell)
            self.cell_at[window][deepest > 0] = number
            self.depth[window] = np.maximum(self.depth[window], deepest / (min(width, height) / 2))
            self._to_outline[window] = np.minimum(self._to_outline[window], np.maximum(shallowest, -deepest).clip(0))

    @cached_property
    def inner_points(self) -> tuple[np.ndarray, np.ndarray]:
        """A coarse grid well inside the cells: (n, 2) mm, and the cell of each."""
        rows, columns = INNER_STEP * np.array(np.nonzero(self.depth[::INNER_STEP, ::INNER_STEP] > INNER_DEPTH))
        return self.to_mm(np.column_stack([columns, rows])).astype(np.float32), self.cell_at[rows, columns]

    def drawn(self) -> np.ndarray:
        """A grey picture of the cells' outlines."""
        cover = (DRAWN_RULE_MM / 2 - self._to_outline) * self.scale + 0.5
        return (255 * (1 - cover.clip(0, 1))).astype(np.uint8)

    def outlines(self, rule_width: float) -> Outlines:
        half_width = ceil(rule_width / 2 * self.scale + RULE_SLACK - 0.5)
        if half_width not in self._outlines:
            mask = self._to_outline * self.scale < half_width + 0.5
            ruled = [cell.rect for cell in self.cells if cell.contest.target == "cell"]
            # Nothing shows through an oval's outline, so strokes have further to go.
            bridges = (BRIDGE_MM,) if len(ruled) == len(self.cells) else (BRIDGE_MM, OVAL_BRIDGE_MM)
            self._outlines[half_width] = Outlines(
                np.uint8(255) * mask,
                np.uint8(255) * (mask | (self.depth == 0)),
                Rules(ruled, self, half_width),
                bridges,
            )
        return self._outlines[half_width]


def _alike(contest: Contest) -> np.ndarray:
    meanings = [contest.meaning(mark) for mark in READINGS]
    return np.array([[one == other for other in meanings] for one in meanings])


def _inset(offsets: np.ndarray, cell: Cell) -> tuple[np.ndarray, np.ndarray]:
    """Most and least mm by which points lie inside the outline. An oval may be an ellipse or have straight sides."""
    half = np.array(cell.rect[2:]) / 2
    if cell.contest.target == "cell":
        inset = (half - offsets).min(axis=-1)
        return inset, inset
    radius = half.min()
    stadium = radius - np.linalg.norm((offsets - (half - radius)).clip(0), axis=-1)
    level = np.linalg.norm(offsets / half, axis=-1)
    slope = np.linalg.norm(offsets / half**2, axis=-1)
    return stadium, np.minimum((1 - level) * np.maximum(level, 1e-6) / np.maximum(slope, 1e-6), stadium)
