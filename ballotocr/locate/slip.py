"""Whether a side's only reference mark would show up a fit that has slipped by a row or a column."""

from collections.abc import Sequence

import numpy as np

from ballotocr.layout.model import Cell, Page
from ballotocr.layout.rects import bounds
from ballotocr.locate.guess import MOST_MARK_MISS_MM, MOST_STRAIN_MM
from ballotocr.locate.paper import SAME_SHAPE


def mark_shows_slips(page: Page, cells: Sequence[Cell]) -> bool:
    """A slipped fit can reach the mark only by stretching the page, and a wide table leaves little room for that.

    A narrow one may stretch further across, but only while the page keeps the shape of its paper.
    """
    if len(page.reference_marks) != 1 or not cells or any(cell.contest.target == "oval" for cell in cells):
        return False
    table = bounds(cell.rect for cell in cells)
    stretches = MOST_STRAIN_MM / (np.array(table[2:]) / 2)
    stretches = np.minimum(stretches, stretches[::-1] + SAME_SHAPE)
    distances = abs(np.subtract(page.reference_marks[0].centre, table.centre))
    hidden = MOST_MARK_MISS_MM + np.maximum(stretches * distances, MOST_STRAIN_MM)
    return bool((hidden < np.min([cell.rect[2:] for cell in cells], axis=0)).all())
