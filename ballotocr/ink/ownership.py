"""Which cell each component belongs to. A mark that crosses a rule stays whole and has one owner."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from ballotocr.imaging.components import Components
from ballotocr.ink.cell_zone import CellZone

# Depths are shares of the way from a cell's outline to its middle.
RULE_DEPTH = 0.24  # a component that never gets this far is a flaw in the rule
INSIDE_DEPTH = 0.3  # one that does get this far, and lies largely in cells, is the cell's
MIDDLE_DEPTH = 0.7  # one that reaches this is the cell's wherever the rest lies
LARGELY, WHOLLY = 0.4, 0.9  # shares of a component's pixels


class Ownership(NamedTuple):
    """By component: `cells` holds most of it, `depths` is how far in it gets, and `owners` has it. -1 is no cell."""

    components: Components
    zone: CellZone
    cells: np.ndarray
    depths: np.ndarray
    owners: np.ndarray


def ownerships_of(parts: Sequence[Components], zones: Sequence[CellZone]) -> list[Ownership]:
    """For the components of several zones at once."""
    if not parts:
        return []
    components = Components.measured(parts)
    component, cell, sizes, reaches = _pieces(
        components, *map(np.concatenate, zip(*map(_under, parts, zones), strict=True))
    )
    cells, depths = np.full(components.count, -1), np.zeros(components.count)
    cells[component], depths[component] = cell, reaches
    inside = np.bincount(component, sizes, components.count) / np.maximum(components.areas, 1)
    needed = np.where(inside > WHOLLY, RULE_DEPTH, np.where(inside >= LARGELY, INSIDE_DEPTH, MIDDLE_DEPTH))
    owners = np.where(depths >= needed, cells, -1)

    spans = pairwise(accumulate((part.count for part in parts), initial=0))
    return [
        Ownership(part, zone, cells[start:end], depths[start:end], owners[start:end])
        for part, zone, (start, end) in zip(parts, zones, spans, strict=True)
    ]


def _under(components: Components, zone: CellZone) -> tuple[np.ndarray, np.ndarray]:
    """The cell and the depth at each pixel."""
    places = components.ys * zone.shape[1] + components.xs
    return zone.cell_at.take(places), zone.depth.take(places)


def _pieces(components: Components, cells: np.ndarray, depths: np.ndarray) -> tuple[np.ndarray, ...]:
    """The component, cell, size and depth of each part of a component that lies in one cell.

    The smallest come first, so that the largest wins an assignment by component.
    """
    inside = np.flatnonzero(cells >= 0)
    labels, cells = components.labels.take(inside), cells.take(inside).astype(np.intp)
    # Each component gets a number for every cell from its first to its last, which keeps them few on a large table.
    first, last = np.full(components.count, cells.max(initial=0)), np.full(components.count, -1)
    np.minimum.at(first, labels, cells)
    np.maximum.at(last, labels, cells)
    spans = np.maximum(last + 1 - first, 0)
    offsets = spans.cumsum() - spans - first
    numbers = offsets.take(labels) + cells
    sizes = np.bincount(numbers)
    deepest = np.zeros(len(sizes), np.float32)
    np.maximum.at(deepest, numbers, depths.take(inside))
    pieces = sizes.argsort(kind="stable")[len(sizes) - np.count_nonzero(sizes) :]
    component = np.arange(components.count).repeat(spans)[pieces]
    return component, pieces - offsets[component], sizes[pieces], deepest[pieces]
