"""Names written in an option's write-in area. A person reads them."""

from itertools import compress

import numpy as np

from ballotocr.ink.blots import Blots
from ballotocr.ink.mark import PEN_DARKNESS
from ballotocr.locate.side import Side
from ballotocr.locate.zones import Zone, counts_within
from ballotocr.reading import OutsideInk

LETTER_MM = 2.5  # the least that is writing rather than dust
INSIDE_SHARE = 0.3  # of a blot's pixels; writing often strays from its line


def write_ins(side: Side, blots: Blots, free: np.ndarray, zone: Zone) -> tuple[list[OutsideInk], np.ndarray]:
    """The names written with the `free` blots, and which blots are still free."""
    areas = {(cell.contest.id, cell.option.name): cell.option.write_in for cell in side.cells if cell.option.write_in}
    if not areas:
        return [], free
    letters = free & (blots.extents > LETTER_MM * zone.scale) & (blots.peaks > PEN_DARKNESS)
    free, written = free.copy(), np.zeros(len(areas), bool)
    for label in np.flatnonzero(letters).tolist():
        points = blots.points(label, zone)
        inside = counts_within(points, list(areas.values())) > INSIDE_SHARE * len(points)
        written |= inside
        free[label] = not inside.any()
    return [OutsideInk("write-in", *option, area) for option, area in compress(areas.items(), written)], free
