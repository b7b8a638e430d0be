"""Putting each cell's blots together as its mark, without the dust, the show-through and its neighbours' ends."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from ballotocr.ink.blots import Blots
from ballotocr.ink.mark import DOT_MM, PEN_DARKNESS
from ballotocr.ink.ownership import RULE_DEPTH, Ownership

SPECK_MM = 1.3  # dust, blur included
NEAR_MM = 0.6  # a speck this near the main blot's box is part of a broken stroke
GHOST_SHARE = 0.3  # of the main blot's darkness: anything fainter shows through from the back
DUST_SHARE = 1.3  # and a speck this much darker is not from the same pen
HALO_SHARE = 0.17  # of a blot's darkest pixel: anything fainter is blur and JPEG ringing
STROKE_DEPTH = 0.5  # a second blot that gets no further in may be the end of a neighbour's mark
SECOND_MARK_MM, APART_MM = 2.8, 1.2  # a blot this long and this far from the main one is another mark
CRUMBS, CRUMB_MM = 3, 1.6  # this many specks, each this near other ink, are a pencil stroke that a 1-bit scan broke up
STUMP_MM, OUTLINE_MM = 0.9, 0.85  # ink this long and this near an outline may go on under it


class CellInk(NamedTuple):
    blots: Blots  # grouped by cell
    crowded: list[int]  # the cells with two separate marks
    pieced: list[int]  # those whose mark is put together from crumbs, or from pieces that end at a rule
    stumps: list[int]  # those with a little ink that runs under the outline


def gather(ownership: Ownership) -> CellInk:
    blots, scale = ownership.blots, ownership.zone.scale
    owned = np.flatnonzero(ownership.owners >= 0)
    owned = owned[np.argsort(-blots.masses[owned], kind="stable")]
    by_cell: dict[int, list[int]] = defaultdict(list)
    for blot, cell in zip(owned.tolist(), ownership.owners[owned].tolist(), strict=True):
        by_cell[cell].append(blot)
    lengths = (blots.extents / scale).tolist()
    labels = np.full(blots.count, -1)
    crowded, pieced, stumps = [], [], []
    for cell, (main, *others) in by_cell.items():
        labels[main] = cell
        if others:
            parts = _parts(ownership, main, others)
            labels[parts.kept] = cell
            crowded += [cell] * parts.crowded
            pieced += [cell] * parts.pieced
        if STUMP_MM < lengths[main] < DOT_MM + SPECK_MM and _is_stump(ownership, main):
            stumps.append(cell)
    solid = blots.values > HALO_SHARE * blots.peaks.take(blots.labels)
    marks = blots.regrouped(np.where(solid, labels.take(blots.labels), -1), len(ownership.zone.cells))
    return CellInk(marks, crowded, pieced, stumps)


class Parts(NamedTuple):
    kept: np.ndarray
    crowded: bool
    pieced: bool


def _parts(ownership: Ownership, main: int, others: list[int]) -> Parts:
    """Which of a cell's other blots go with its main one."""
    blots, scale = ownership.blots, ownership.zone.scale
    gaps = blots.gaps(others, [main, *others]) / scale
    lengths, depths = blots.extents[others] / scale, ownership.depths[others]
    darkness = blots.peaks[others] / blots.peaks[main]
    inked, long = darkness > GHOST_SHARE, lengths > SECOND_MARK_MM
    strokes = inked & (lengths > SPECK_MM) & (depths >= STROKE_DEPTH)
    arcs = inked & long & ~strokes
    if arcs.any() and _depths(ownership, main).min() >= RULE_DEPTH:
        arcs[:] = False  # the main blot meets no rule, so nothing that comes over one belongs to it
    same_pen = inked & (darkness < DUST_SHARE)
    broken = same_pen & (gaps[:, 0] < NEAR_MM) & (depths >= ownership.depths[main] / 3)
    crumbs = same_pen & ~(strokes | arcs | broken) & ((gaps < CRUMB_MM).sum(axis=1) > 1)
    crumbs &= crumbs.sum() >= CRUMBS
    return Parts(
        np.compress(strokes | arcs | broken | crumbs, others),
        crowded=bool((strokes & long & (gaps[:, 0] > APART_MM)).any()),
        pieced=bool((arcs | crumbs).any()),
    )


def _is_stump(ownership: Ownership, blot: int) -> bool:
    """Whether a blot the size of a dot may be all that shows of a mark, as in an oval, whose outline hides much."""
    depths = _depths(ownership, blot)
    clearance = depths.min() * ownership.zone.sizes[ownership.owners[blot]].min() / 2
    return bool(depths.max() > STROKE_DEPTH and clearance < OUTLINE_MM and ownership.blots.peaks[blot] > PEN_DARKNESS)


def _depths(ownership: Ownership, blot: int) -> np.ndarray:
    pixels = ownership.blots.only(blot)
    return ownership.zone.depth[pixels.ys, pixels.xs]
