"""Names written in an option's write-in area. A person reads them."""

from itertools import compress

import numpy as np

from ballotocr.imaging.components import Components
from ballotocr.imaging.zones import Zone, counts_within
from ballotocr.ink.mark import PEN_DARKNESS
from ballotocr.reading import OutsideInk
from ballotocr.registration.side import Side

LETTER_MM = 2.5  # the least that is writing rather than dust
INSIDE_SHARE = 0.3  # of a component's pixels; writing often strays from its line


def write_ins(side: Side, components: Components, free: np.ndarray, zone: Zone) -> tuple[list[OutsideInk], np.ndarray]:
    """The names written with the `free` components, and which components are still free."""
    areas = {(cell.contest.id, cell.option.name): cell.option.write_in for cell in side.cells if cell.option.write_in}
    if not areas:
        return [], free
    letters = free & (components.extents > LETTER_MM * zone.scale) & (components.peaks > PEN_DARKNESS)
    free, written = free.copy(), np.zeros(len(areas), bool)
    for label in np.flatnonzero(letters).tolist():
        points = components.points(label, zone)
        inside = counts_within(points, list(areas.values())) > INSIDE_SHARE * len(points)
        written |= inside
        free[label] = not inside.any()
    return [OutsideInk("write-in", *option, area) for option, area in compress(areas.items(), written)], free
