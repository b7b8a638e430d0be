"""The cells that a seal may have hidden a vote in."""

from collections.abc import Collection, Sequence

import numpy as np

from ballotocr.imaging.geometry import project, resizing, sample
from ballotocr.imaging.seals import RIM, Seals
from ballotocr.ink.cell_zone import INNER_STEP, CellZone
from ballotocr.registration.side import Location

INKED_MM2 = 1.5  # of a cell's inside, in the seal's colour


def obscured_cells(seals: Seals, zones: Sequence[CellZone], location: Location, marked: Collection[int]) -> list[int]:
    """The cells where washing out a seal may have washed out a vote.

    That is all those under it, unless the voter's other marks show a pen of another colour.
    """
    under: list[int] = []
    same_pen = not marked
    for zone in zones:
        points, cells = zone.inner_points
        pixels = location.view.placement.pixels((points + zone.moves(points, location.edges.offsets))[None])
        tinted = sample(seals.tinted, project(resizing(seals.covered, seals.tinted), pixels))[0] > RIM
        cells, cover = cells[tinted], sample(seals.covered, pixels)[0][tinted]
        off, on_rim, within = (
            np.bincount(cells[where], minlength=len(zone.cells)) > INKED_MM2 * (zone.scale / INNER_STEP) ** 2
            for where in (cover < RIM / 2, (cover >= RIM / 2) & (cover <= RIM), cover > RIM)
        )
        # A cell with only the rim holds no mark, unless the rim is wide enough to hide one.
        under += np.compress(within | (on_rim & (off | zone.is_small)), zone.indices).tolist()
        same_pen |= bool(off.any())
    return under if same_pen else []
