"""Which cell each blot belongs to. A mark that crosses a rule stays whole and has one owner."""

from typing import NamedTuple

import numpy as np

from ballotocr.ink.blots import Blots
from ballotocr.ink.cell_zone import CellZone

INSIDE_DEPTH = 0.3  # of the way to a cell's middle: a blot that reaches this and lies mostly in cells is the cell's
RULE_DEPTH = 0.24  # one that never gets this far is a flaw in the rule
MIDDLE_DEPTH = 0.7  # one that reaches this is the cell's wherever the rest lies
INSIDE_SHARE = 0.4  # of a blot's pixels
SPECK_MM = 1.3  # dust, blur included
GHOST_SHARE = 0.3  # of the darkest ink in the cell: anything fainter shows through from the back
HALO_SHARE = 0.17  # of a blot's darkest pixel: anything fainter is blur and JPEG ringing
STROKE_DEPTH = 0.5  # a second blot that gets no further in is the end of a neighbour's mark
SECOND_MARK_MM, APART_MM = 2.8, 1.2  # a blot this long and this far from the main one is another mark
NEAR_MM = 0.6  # a speck this near the main blot's box is part of a broken stroke


class Intrusion(NamedTuple):
    """Part of a blot, and the most ink in a cell that does not own it."""

    blot: int
    cell: int
    share: float  # of the blot's pixels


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
        largest = largest[largest >= 0]
        shares = sizes[largest] / blots.areas[blot[largest]]
        foreign = (self.owners[blot[largest]] != cell[largest]) & (depths[largest] >= INSIDE_DEPTH)
        self.intrusions = [
            Intrusion(int(blot[piece]), int(cell[piece]), float(share))
            for piece, share in zip(largest[foreign], shares[foreign], strict=True)
        ]

    def by_cell(self) -> tuple[Blots, list[int]]:
        """Each cell's ink: its main blot and the others that it owns, less dust and show-through.

        With it, the cells that hold two separate marks.
        """
        blots, scale = self.blots, self.zone.scale
        owned = np.flatnonzero(self.owners >= 0)
        masses = blots.total(blots.values)
        owned = owned[np.argsort(masses[owned], kind="stable")]
        main = np.zeros(len(self.zone.cells), int)
        main[self.owners[owned]] = owned
        mains = main[self.owners[owned]]
        own, around = blots.boxes[:, owned], blots.boxes[:, mains]
        gaps = np.maximum(around[:2] - own[:2] - own[2:], own[:2] - around[:2] - around[2:]).max(axis=0)
        stroke = (blots.extents[owned] > SPECK_MM * scale) & (self.depths[owned] >= STROKE_DEPTH)
        broken = (gaps < NEAR_MM * scale) & (blots.peaks[owned] < 1.3 * blots.peaks[mains]) & (blots.areas[owned] > 2)
        broken &= self.depths[owned] >= self.depths[mains] / 3
        kept = (owned == mains) | ((stroke | broken) & (blots.peaks[owned] > GHOST_SHARE * blots.peaks[mains]))
        apart = kept & (gaps > APART_MM * scale) & (blots.extents[owned] > SECOND_MARK_MM * scale)
        labels = np.full(blots.count, -1)
        labels[owned[kept]] = self.owners[owned[kept]]
        solid = blots.values > HALO_SHARE * blots.peaks.take(blots.labels)
        marks = blots.regrouped(np.where(solid, labels.take(blots.labels), -1), len(self.zone.cells))
        return marks, self.owners[owned[apart]].tolist()
