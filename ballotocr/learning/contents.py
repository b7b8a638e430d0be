"""What the cells and rows of a pile hold, as the layout lies on it in one way."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.imaging.composite import on_every_copy
from ballotocr.imaging.pixels import box, closed, darkness
from ballotocr.imaging.zones import Zone
from ballotocr.ink.cell_zone import SMALL_MM
from ballotocr.layout.model import Rect
from ballotocr.layout.rects import grown
from ballotocr.registration.side import Side

INK_SHARE = 0.25  # of the paper's light: more is lost only under ink or print
WIDEST_STROKE_MM, DARKEST_SHADING = 6.0, 170  # anything wider is shading, down to this grey
INSET_SHARE, MOST_INSET_MM = 0.3, 1.5  # of a cell's shorter side: clear of its outline
LEAST_INK_MM2, LEAST_INK_SHARE = 0.6, 0.08  # more than dust; or this much of a small cell's inside
FILL_INSET_SHARE, FILLED_SHARE = 0.17, 0.8  # of a cell's shorter side; and of what is left: no letter covers so much
HAND_MM = 1.5  # around a cell, where marks that are alike inside it differ
# What a sheet may have beyond all the others in a cell that its voter left alone; or this share of what they all have.
MOST_OWN_INK_MM2, MOST_OWN_INK_SHARE = 0.25, 0.3
PATTERN_SHARE, MANY_SHEETS = 0.3, 5  # of the cells; and sheets
RULE_SHARE = 0.85  # of a row's height: what is dark so far across is a rule
NAME_SHARE = 0.15  # of the usual row's letters


class Contents(NamedTuple):
    """Each is by cell."""

    voters: np.ndarray  # how many sheets have ink there
    printlike: np.ndarray  # true where they all have the same


def cell_contents(pages: Sequence[np.ndarray], zone: Zone, cells: Sequence[Rect]) -> Contents:
    """`pages` are pictures of the zone, one for each sheet."""
    insides = [zone.window(grown(cell, -min(INSET_SHARE * min(cell[2:]), MOST_INSET_MM))) for cell in cells]
    fillings = [zone.window(grown(cell, -FILL_INSET_SHARE * min(cell[2:]))) for cell in cells]
    surroundings = [zone.window(grown(cell, HAND_MM)) for cell in cells]

    def areas(mask: np.ndarray, windows: Sequence[tuple[slice, slice]]) -> np.ndarray:
        return np.array([np.count_nonzero(mask[window]) for window in windows]) / zone.scale**2

    common = on_every_copy(pages)
    everywhere = np.ones_like(common)
    shading = cv2.max(closed(common, zone.odd_pixels(WIDEST_STROKE_MM)), np.full_like(common, DARKEST_SHADING))
    off_common = ~_is_inked(cv2.erode(common, box(3)), shading, INK_SHARE / 2)
    least = np.minimum(LEAST_INK_MM2, LEAST_INK_SHARE * areas(everywhere, insides))
    # Votes that overlap also differ, on every sheet. Print is all that two sheets or more have there.
    shared = areas(_is_inked(common, shading), insides)
    inked = (_is_inked(page, shading) for page in pages)
    by_sheet = [(areas(own, insides), areas(own, fillings), areas(own & off_common, surroundings)) for own in inked]
    inside, filling, extra = np.swapaxes(by_sheet, 0, 1)
    is_filled = np.median(filling, axis=0) > FILLED_SHARE * areas(everywhere, fillings)
    holds_some = (shared > least) & ~is_filled
    printlike = holds_some & ((extra < np.maximum(MOST_OWN_INK_MM2, MOST_OWN_INK_SHARE * shared)).sum(axis=0) > 1)
    if printlike.mean() < PATTERN_SHARE:  # in a cell here and there, the marks of a few voters coincide by chance
        alike, is_large = (extra < MOST_OWN_INK_MM2).sum(axis=0), np.array(cells)[:, 2:].min(axis=1) >= SMALL_MM
        printlike &= alike > 1 if len(pages) >= MANY_SHEETS else (alike == len(pages)) & is_large
    return Contents((inside > least).sum(axis=0), printlike)


def _is_inked(page: np.ndarray, paper: np.ndarray, share: float = INK_SHARE) -> np.ndarray:
    return darkness(page, paper, DARKEST_SHADING) > 255 * share


def nameless_rows(page: np.ndarray, zone: Zone, side: Side) -> int:
    """How many options, other than write-ins, have next to no print anywhere along their row."""
    paper = page | zone.mask(grown(cell.rect, MOST_INSET_MM) for cell in side.cells)[zone.window(zone.area)]
    write_ins = {(cell.contest.id, cell.option.name) for cell in side.cells if cell.option.write_in}
    letters = []
    for row in side.rows:
        if (row.contest, row.option) not in write_ins:
            rows, columns = zone.window(grown(row.cells, -min(INSET_SHARE * min(row.cells[2:]), MOST_INSET_MM)))
            band = paper[:, columns].T if row.axis else paper[rows]
            dark = (band < 255 * (1 - INK_SHARE)).mean(axis=0)
            letters.append(np.count_nonzero((dark > 0) & (dark < RULE_SHARE)))
    return int((np.array(letters) < NAME_SHARE * np.median(letters)).sum()) if letters else 0
