"""Which cell each blot belongs to. A mark that crosses a rule stays whole and has one owner."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from ballotocr.ink.blots import Blots
from ballotocr.ink.cell_zone import CellZone

# Depths are shares of the way from a cell's outline to its middle.
RULE_DEPTH = 0.24  # a blot that never gets this far is a flaw in the rule
INSIDE_DEPTH = 0.3  # one that does get this far, and lies largely in cells, is the cell's
MIDDLE_DEPTH = 0.7  # one that reaches this is the cell's wherever the rest lies
LARGELY, WHOLLY = 0.4, 0.9  # shares of a blot's pixels


class Ownership(NamedTuple):
    """By blot: `cells` holds most of it, `depths` is how far it gets in there, and `owners` has it. -1 is no cell."""

    blots: Blots
    zone: CellZone
    cells: np.ndarray
    depths: np.ndarray
    owners: np.ndarray


def ownerships_of(parts: Sequence[Blots], zones: Sequence[CellZone]) -> list[Ownership]:
    """For the blots of several zones at once."""
    if not parts:
        return []
    blots = Blots.measured(parts)
    blot, cell, sizes, reaches = _pieces(blots, *map(np.concatenate, zip(*map(_under, parts, zones), strict=True)))
    cells, depths = np.full(blots.count, -1), np.zeros(blots.count)
    cells[blot], depths[blot] = cell, reaches
    inside = np.bincount(blot, sizes, blots.count) / np.maximum(blots.areas, 1)
    needed = np.where(inside > WHOLLY, RULE_DEPTH, np.where(inside >= LARGELY, INSIDE_DEPTH, MIDDLE_DEPTH))
    owners = np.where(depths >= needed, cells, -1)

    spans = pairwise(accumulate((part.count for part in parts), initial=0))
    return [
        Ownership(part, zone, cells[start:end], depths[start:end], owners[start:end])
        for part, zone, (start, end) in zip(parts, zones, spans, strict=True)
    ]


def _under(blots: Blots, zone: CellZone) -> tuple[np.ndarray, np.ndarray]:
    """The cell and the depth at each pixel."""
    places = blots.ys * zone.shape[1] + blots.xs
    return zone.cell_at.take(places), zone.depth.take(places)


def _pieces(blots: Blots, cells: np.ndarray, depths: np.ndarray) -> tuple[np.ndarray, ...]:
    """The blot, cell, size and depth of each part of a blot that lies in one cell.

    The smallest come first, so that the largest wins an assignment by blot.
    """
    inside = np.flatnonzero(cells >= 0)
    labels, cells = blots.labels.take(inside), cells.take(inside).astype(np.intp)
    # Each blot gets a number for every cell from its first to its last, which keeps the numbers few on a large table.
    first, last = np.full(blots.count, cells.max(initial=0)), np.full(blots.count, -1)
    np.minimum.at(first, labels, cells)
    np.maximum.at(last, labels, cells)
    spans = np.maximum(last + 1 - first, 0)
    offsets = spans.cumsum() - spans - first
    numbers = offsets.take(labels) + cells
    sizes = np.bincount(numbers)
    deepest = np.zeros(len(sizes), np.float32)
    np.maximum.at(deepest, numbers, depths.take(inside))
    pieces = sizes.argsort(kind="stable")[len(sizes) - np.count_nonzero(sizes) :]
    blot = np.arange(blots.count).repeat(spans)[pieces]
    return blot, pieces - offsets[blot], sizes[pieces], deepest[pieces]
