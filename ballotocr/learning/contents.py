"""What the cells and rows of a pile hold, as the layout lies on it in one way."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.imaging.composite import median, on_every_copy
from ballotocr.imaging.pixels import box
from ballotocr.imaging.zones import Zone
from ballotocr.layout.model import Rect
from ballotocr.layout.rects import grown
from ballotocr.registration.side import Side

INK_SHARE = 0.25  # of the paper's light: more is lost only under ink or print
INSET_SHARE, MOST_INSET_MM = 0.3, 1.5  # of a cell's shorter side: clear of its outline
LEAST_INK_MM2, LEAST_INK_SHARE = 0.6, 0.08  # more than dust; or this much of a small cell's inside
FILL_INSET_SHARE, FILLED_SHARE = 0.17, 0.8  # of a cell's shorter side; and of what is left: no letter covers so much
HAND_MM = 1.5  # around a cell, where marks that are alike inside it differ
MOST_OWN_INK_MM2 = 0.25  # that a sheet has beyond all the others, in a cell that its voter left alone
RULE_SHARE = 0.85  # of a row's height: what is dark so far across is a rule
NAME_SHARE = 0.15  # of the usual row's letters


class Contents(NamedTuple):
    """Each is by cell."""

    voters: np.ndarray  # how many sheets have ink there
    printlike: np.ndarray  # true where they all have the same


def cell_contents(pages: Sequence[np.ndarray], zone: Zone, cells: Sequence[Rect]) -> Contents:
    """`pages` are pictures of the zone, one for each sheet."""
    insides = [zone.window(grown(cell, -min(INSET_SHARE * min(cell[2:]), MOST_INSET_MM))) for cell in cells]
    surroundings = [zone.window(grown(cell, HAND_MM)) for cell in cells]
    inked, common = [_is_inked(page) for page in pages], on_every_copy(pages)
    near_common = cv2.erode(common, box(3)) < 255 * (1 - INK_SHARE / 2)

    def areas(mask: np.ndarray, windows: Sequence[tuple[slice, slice]]) -> np.ndarray:
        return np.array([np.count_nonzero(mask[window]) for window in windows]) / zone.scale**2

    whole, shared = areas(np.ones_like(common), insides), areas(_is_inked(common), insides)
    least = np.minimum(LEAST_INK_MM2, LEAST_INK_SHARE * whole)
    # Votes that overlap also differ, on every sheet. Print is all that two sheets or more have there.
    is_all = np.sum([areas(own & ~near_common, surroundings) < MOST_OWN_INK_MM2 for own in inked], axis=0) > 1
    fillings = [zone.window(grown(cell, -FILL_INSET_SHARE * min(cell[2:]))) for cell in cells]
    usual = _is_inked(median(pages))
    is_filled = np.array([usual[window].mean() > FILLED_SHARE for window in fillings])
    printlike = is_all & (shared > least) & ~is_filled
    return Contents(np.sum([areas(own, insides) > least for own in inked], axis=0), printlike)


def _is_inked(page: np.ndarray) -> np.ndarray:
    return page < 255 * (1 - INK_SHARE)


def nameless_rows(page: np.ndarray, zone: Zone, side: Side) -> int:
    """How many options, other than write-ins, have next to no print anywhere along their row."""
    paper = page | zone.mask(grown(cell.rect, MOST_INSET_MM) for cell in side.cells)[zone.window(zone.area)]
    write_ins = {(cell.contest.id, cell.option.name) for cell in side.cells if cell.option.write_in}
    letters = []
    for row in side.rows:
        if (row.contest, row.option) not in write_ins:
            rows, columns = zone.window(grown(row.cells, -min(INSET_SHARE * min(row.cells[2:]), MOST_INSET_MM)))
            band = paper[:, columns].T if row.axis else paper[rows]
            dark = _is_inked(band).mean(axis=0)
            letters.append(np.count_nonzero((dark > 0) & (dark < RULE_SHARE)))
    return int((np.array(letters) < NAME_SHARE * np.median(letters)).sum()) if letters else 0
