"""Which cell each blot belongs to. A mark that crosses a rule stays whole and has one owner."""

from typing import NamedTuple

import numpy as np

from ballotocr.ink.blots import Blots
from ballotocr.ink.cell_zone import CellZone
from ballotocr.ink.mark import DOT_MM

INSIDE_DEPTH = 0.3  # of the way to a cell's middle: a blot that reaches this and lies mostly in cells is the cell's
RULE_DEPTH = 0.24  # one that never gets this far is a flaw in the rule
MIDDLE_DEPTH = 0.7  # one that reaches this is the cell's wherever the rest lies
INSIDE_SHARE = 0.4  # of a blot's pixels
SPECK_MM = 1.3  # dust, blur included
STUMP_MM, OUTLINE_MM = 0.9, 0.85  # ink this long and this near an outline may go on under it
PEN_DARKNESS = 40  # of 255: above show-through
GHOST_SHARE = 0.3  # of the darkest ink in the cell: anything fainter shows through from the back
DUST_SHARE = 1.3  # and a speck this much darker is not from the same pen
HALO_SHARE = 0.17  # of a blot's darkest pixel: anything fainter is blur and JPEG ringing
STROKE_DEPTH = 0.5  # a second blot that gets no further in may be the end of a neighbour's mark
SECOND_MARK_MM, APART_MM = 2.8, 1.2  # a blot this long and this far from the main one is another mark
NEAR_MM = 0.6  # a speck this near the main blot's box is part of a broken stroke


class Intrusion(NamedTuple):
    """Part of a blot, in a cell that does not own it: the most ink there, or reaching its middle."""

    blot: int
    cell: int
    share: float  # of the blot's pixels


class CellInk(NamedTuple):
    blots: Blots  # grouped by cell
    crowded: list[int]  # the cells with two separate marks
    pieced: list[int]  # those whose mark is put together from pieces that end at a rule
    stumps: list[int]  # those with a little ink that runs under the outline


class Ownership:
    def __init__(self, blots: Blots, zone: CellZone) -> None:
        self.blots, self.zone = blots, zone
        places = blots.ys * zone.shape[1] + blots.xs
        nowhere = len(zone.cells)
        # A piece is the part of one blot that lies in one cell.
        keys = blots.labels * (nowhere + 1) + zone.cell_at.take(places)
        sizes = np.bincount(keys)
        found = np.flatnonzero(sizes)
        depths = np.zeros(len(sizes), np.float32)
        np.maximum.at(depths, keys, zone.depth.take(places))
        found = found[found % (nowhere + 1) < nowhere]
        found = found[np.argsort(sizes[found], kind="stable")]  # so that, on assignment, the largest piece wins
        blot, cell = np.divmod(found, nowhere + 1)
        sizes, depths = sizes[found], depths[found]

        # The cell that holds most of each blot, or -1, and how deep the blot reaches there.
        self.cells, self.depths = np.full(blots.count, -1), np.zeros(blots.count)
        self.cells[blot], self.depths[blot] = cell, depths
        self.inside = np.bincount(blot, sizes, blots.count) / np.maximum(blots.areas, 1)
        mostly_inside = (self.inside >= INSIDE_SHARE) & (self.depths >= INSIDE_DEPTH)
        self.owners = np.where(
            mostly_inside | (self.depths >= MIDDLE_DEPTH) | ((self.inside > 0.9) & (self.depths > RULE_DEPTH)),
            self.cells,
            -1,
        )

        largest = np.full(nowhere, -1)
        largest[cell] = np.arange(len(cell))
        deep = depths >= np.where(largest[cell] == np.arange(len(cell)), INSIDE_DEPTH, MIDDLE_DEPTH)
        self.intrusions = [
            Intrusion(int(blot[piece]), int(cell[piece]), float(sizes[piece] / blots.areas[blot[piece]]))
            for piece in np.flatnonzero(deep & (self.owners[blot] != cell))
        ]

    def by_cell(self) -> CellInk:
        """Each cell's main blot and the others that it owns, less dust, show-through and neighbours' ends."""
        blots, scale = self.blots, self.zone.scale
        owned = np.flatnonzero(self.owners >= 0)
        owned = owned[np.argsort(blots.total(blots.values)[owned], kind="stable")]
        main = np.zeros(len(self.zone.cells), int)
        main[self.owners[owned]] = owned
        mains = main[self.owners[owned]]
        labels = np.full(blots.count, -1)
        labels[mains] = self.owners[mains]
        crowded, pieced = [], []
        for blot, first in zip(owned[owned != mains].tolist(), mains[owned != mains].tolist(), strict=True):
            own, around, cell = blots.boxes[:, blot], blots.boxes[:, first], int(self.owners[blot])
            gap = max(*(around[:2] - own[:2] - own[2:]), *(own[:2] - around[:2] - around[2:])) / scale
            length, darkness = blots.extents[blot] / scale, blots.peaks[blot] / blots.peaks[first]
            if darkness < GHOST_SHARE:
                continue
            if length > SPECK_MM and self.depths[blot] >= STROKE_DEPTH:
                crowded += [cell] if gap > APART_MM and length > SECOND_MARK_MM else []
            elif length > SECOND_MARK_MM and self._meets_rule(first):
                pieced.append(cell)
            elif gap > NEAR_MM or darkness > DUST_SHARE or self.depths[blot] < self.depths[first] / 3:
                continue
            labels[blot] = cell
        solid = blots.values > HALO_SHARE * blots.peaks.take(blots.labels)
        short = np.flatnonzero((blots.extents[main] > STUMP_MM * scale) & (blots.extents[main] <= 1.5 * DOT_MM * scale))
        stumps = [int(cell) for cell in short if self._is_stump(main[cell])]
        marks = blots.regrouped(np.where(solid, labels.take(blots.labels), -1), len(main))
        return CellInk(marks, crowded, pieced, stumps)

    def _is_stump(self, blot: int) -> bool:
        """Whether a blot the size of a dot may be all that shows of a mark, in a cell so small that its outline hides the rest."""
        members = self.blots.labels == blot
        depths = self.zone.depth[self.blots.ys[members], self.blots.xs[members]]
        clearance = depths.min() * self.zone.sizes[self.owners[blot]].min() / 2
        return bool(depths.max() > STROKE_DEPTH and clearance < OUTLINE_MM and self.blots.peaks[blot] > PEN_DARKNESS)

    def _meets_rule(self, blot: int) -> bool:
        members = self.blots.labels == blot
        return bool(self.zone.depth[self.blots.ys[members], self.blots.xs[members]].min() < RULE_DEPTH)
