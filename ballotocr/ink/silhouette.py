"""What tells one filled oval from another: its ragged edge, which lies on and beyond the printed outline."""

import cv2
import numpy as np

from ballotocr.ink.mark import Mark
from ballotocr.layout.model import Rect
from ballotocr.layout.rects import grown
from ballotocr.locate.pixels import above, box

OVERFLOW_MM = 1.9
EDGE_SHARE = 0.4  # of the mark's darkest pixel
SOLID_SHARE = 0.8  # anything darker counts the same, so that the outline weighs no more than the fill


def silhouette(mark: Mark, target: Rect, dark: np.ndarray) -> Mark:
    """The fill with all that it touches. `dark` is the zone with its print."""
    rows, columns = window = mark.zone.window(grown(target, OVERFLOW_MM))
    labels = cv2.connectedComponents(above(dark[window], EDGE_SHARE * mark.peak))[1]
    within = tuple(
        slice(inner.start - outer.start, inner.stop - outer.start)
        for inner, outer in zip(mark.zone.window(target), window, strict=True)
    )
    sizes = np.bincount(labels[within].ravel(), minlength=2)[1:]
    if not sizes.any():
        return mark
    own = cv2.dilate((labels == sizes.argmax() + 1).view(np.uint8), box(3))
    crop = np.minimum(dark[window], int(SOLID_SHARE * mark.peak)) * own
    return Mark(crop, (columns.start, rows.start), mark.zone, mark.peak)
