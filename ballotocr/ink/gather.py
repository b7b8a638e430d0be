"""Putting each cell's components together as its mark, and telling which marks stand clear of print and other ink."""

from typing import NamedTuple

import numpy as np

from ballotocr.imaging.components import Components
from ballotocr.imaging.pixels import dilated
from ballotocr.ink.ownership import Ownership

SPECK_MM = 1.3  # dust, blur included
HALO_SHARE = 0.17  # of a component's darkest pixel: anything fainter is blur and JPEG ringing
CORE_SHARE, HALO_PIXELS = 0.5, 3  # the strokes without their blur, and how much smaller that makes a mark's box
WHOLE_SHARE, OWN_SHARE = 0.7, 0.8  # of a mark's pixels, in its cell
GRAZING_SHARE, GRAZING_DEPTH = 0.97, 0.3  # of a mark's pixels, in its cell; and of the way in, where it meets print
OWN_DEPTH = 0.5  # of the way to a cell's middle: what comes over a rule and gets less far may be a neighbour's


class CellInk(NamedTuple):
    """Each is by cell."""

    components: Components
    whole: np.ndarray  # true where its mark is mostly in it and larger than its outline hides
    own: np.ndarray  # true where its mark cannot be the end of a neighbour's
    clear: np.ndarray  # true for one component, evenly dark, that is alone in the cell and touches no print
    grazing: np.ndarray  # the same, but it may touch the cell's outline


def gather(ownership: Ownership, printed: np.ndarray, floor: int) -> CellInk:
    """`printed` is the darkness that was put down to print and streaks, and `floor` that of the paper's grain."""
    components, zone, owners = ownership.components, ownership.zone, ownership.owners
    count = len(zone.cells)
    owned = np.flatnonzero(owners >= 0)
    owned = owned[components.masses[owned].argsort(kind="stable")]
    main = np.zeros(count + 1, np.intp)  # component 0 is empty, and the last place is for no cell
    main[owners[owned]] = owned
    kept = (components.extents > SPECK_MM * zone.scale) | (main[owners] == np.arange(components.count))
    peaks = components.peaks.take(main)
    cells = np.where(kept, owners, -1).take(components.labels)
    cells[components.values <= HALO_SHARE * peaks.take(cells)] = -1
    marks = components.regrouped(cells, count)

    places = components.ys * zone.shape[1] + components.xs
    under = zone.cell_at.take(places)
    foreign = (components.labels != main.take(under)) & (components.values > HALO_SHARE * peaks.take(under))
    touching = (under != cells) | (dilated(printed, 3).take(places) > floor)

    def pixels_of(owners: np.ndarray) -> np.ndarray:
        return np.bincount(owners + 1, minlength=count + 1)[1:]

    apart, alone = pixels_of(cells[touching]) == 0, pixels_of(under[foreign]) == 0
    shallow = pixels_of(cells[touching & (zone.depth.take(places) > GRAZING_DEPTH)]) == 0
    inside = pixels_of(cells[under == cells]) / np.maximum(marks.areas, 1)
    in_core = marks.values > CORE_SHARE * marks.peaks.take(marks.labels)
    cores = marks.regrouped(np.where(in_core, marks.labels, -1), count)
    even = ((marks.boxes[2:] - cores.boxes[2:]).max(axis=0) <= HALO_PIXELS) & (CORE_SHARE * marks.peaks > floor)
    own = (inside >= OWN_SHARE) & (apart | (ownership.depths.take(main[:-1]) >= OWN_DEPTH))
    whole = (inside >= WHOLE_SHARE) & ~np.array(zone.is_small)
    return CellInk(marks, whole, own, alone & even & apart, alone & even & shallow & (inside >= GRAZING_SHARE))
