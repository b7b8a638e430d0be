"""Which cell each blot belongs to. A mark that crosses a rule stays whole and has one owner."""

from typing import NamedTuple

import numpy as np

from ballotocr.ink.blots import Blots
from ballotocr.ink.cell_zone import CellZone

# Depths are shares of the way from a cell's outline to its middle.
RULE_DEPTH = 0.24  # a blot that never gets this far is a flaw in the rule
INSIDE_DEPTH = 0.3  # one that does get this far, and lies largely in cells, is the cell's
MIDDLE_DEPTH = 0.7  # one that reaches this is the cell's wherever the rest lies
LARGELY, WHOLLY = 0.4, 0.9  # shares of a blot's pixels


class Intrusion(NamedTuple):
    """Part of a blot, in a cell that does not own it: the most ink there, or reaching its middle."""

    blot: int
    cell: int
    share: float  # of the blot's pixels


class Ownership:
    """By blot: `cells` holds most of it, `depths` is how far it gets in there, and `owners` has it. -1 is no cell."""

    def __init__(self, blots: Blots, zone: CellZone) -> None:
        self.blots, self.zone = blots, zone
        blot, cell, sizes, depths = _pieces(blots, zone)
        self.cells, self.depths = np.full(blots.count, -1), np.zeros(blots.count)
        self.cells[blot], self.depths[blot] = cell, depths
        inside = np.bincount(blot, sizes, blots.count) / np.maximum(blots.areas, 1)
        needed = np.where(inside > WHOLLY, RULE_DEPTH, np.where(inside >= LARGELY, INSIDE_DEPTH, MIDDLE_DEPTH))
        self.owners = np.where(self.depths >= needed, self.cells, -1)

        pieces, largest = np.arange(len(cell)), np.full(len(zone.cells), -1)
        largest[cell] = pieces
        deep = depths >= np.where(largest[cell] == pieces, INSIDE_DEPTH, MIDDLE_DEPTH)
        self.intrusions = [
            Intrusion(int(blot[piece]), int(cell[piece]), float(sizes[piece] / blots.areas[blot[piece]]))
            for piece in np.flatnonzero(deep & (self.owners[blot] != cell))
        ]


def _pieces(blots: Blots, zone: CellZone) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The blot, cell, size and depth of each part of a blot that lies in one cell.

    The smallest come first, so that the largest wins an assignment by blot or by cell.
    """
    places = blots.ys * zone.shape[1] + blots.xs
    cells = zone.cell_at.take(places)
    inside = np.flatnonzero(cells < len(zone.cells))
    labels, cells = blots.labels.take(inside), cells.take(inside).astype(np.intp)
    # Each blot gets a number for every cell from its first to its last, which keeps the numbers few on a large table.
    first, last = np.full(blots.count, len(zone.cells)), np.full(blots.count, -1)
    np.minimum.at(first, labels, cells)
    np.maximum.at(last, labels, cells)
    spans = np.maximum(last + 1 - first, 0)
    offsets = spans.cumsum() - spans - first
    numbers = offsets.take(labels) + cells
    sizes = np.bincount(numbers)
    depths = np.zeros(len(sizes), np.float32)
    np.maximum.at(depths, numbers, zone.depth.take(places.take(inside)))
    pieces = sizes.argsort(kind="stable")[len(sizes) - np.count_nonzero(sizes) :]
    blot = np.arange(blots.count).repeat(spans)[pieces]
    return blot, pieces - offsets[blot], sizes[pieces], depths[pieces]
