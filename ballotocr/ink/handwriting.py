"""What tells one voter's mark from another's, measured so that a second scan of the paper gives the same."""

import cv2
import numpy as np

from ballotocr.imaging.pixels import above, box, only_above
from ballotocr.imaging.zones import Zone
from ballotocr.ink.extract import ZoneInk
from ballotocr.ink.gather import HALO_SHARE, SPECK_MM
from ballotocr.layout.model import Rect
from ballotocr.layout.rects import grown
from ballotocr.reading import Handwriting

OVERFLOW_MM = 1.9  # beyond a target, as far as a fill's ragged edge is followed
EDGE_SHARE = 0.4  # of the pen's darkness
SOLID_SHARE = 0.8  # anything darker counts the same, so that the outline weighs no more than the fill
PIXEL_VARIANCE = 1 / 12  # of a point spread evenly over one pixel; keeps a level hairline's spread above zero


def handwritings(ink: ZoneInk, cells: dict[int, bool], pen: float) -> dict[int, Handwriting | None]:
    """For these marked cells of a zone, each with whether it is filled."""
    zone, components = ink.zone, ink.ownership.components
    strokes = np.zeros(zone.shape, np.uint8)
    kept = (components.extents > SPECK_MM * zone.scale).take(components.labels)
    strokes.put(components.ys * zone.shape[1] + components.xs, components.values * kept)
    found = {}
    for cell, filled in cells.items():
        rect = zone.cells[cell].rect
        if filled or zone.is_small[cell]:
            window = zone.window(grown(rect, OVERFLOW_MM))
            picture = _silhouette(ink.shade.dark[window], zone.cell_at[window] == cell, pen)
        else:  # only what lies in the cell, since marks that touch come apart differently in each scan
            window = zone.window(rect)
            picture = only_above(strokes[window], HALO_SHARE * int(strokes[window].max()))
        found[cell] = _moments(picture, zone, zone.rect(window[1].start, window[0].start, 0, 0), rect)
    return found


def _silhouette(dark: np.ndarray, target: np.ndarray, pen: float) -> np.ndarray:
    """The mark together with the outline that it covers."""
    labels = cv2.connectedComponents(above(dark, EDGE_SHARE * pen))[1]
    largest = np.bincount(labels[target], minlength=2)[1:].argmax() + 1
    return np.minimum(dark, int(SOLID_SHARE * pen)) * cv2.dilate((labels == largest).view(np.uint8), box(3))


def _moments(picture: np.ndarray, zone: Zone, corner: Rect, cell: Rect) -> Handwriting | None:
    moments = cv2.moments(picture)
    if not (mass := moments["m00"]):
        return None
    wide, tall = (moments["mu20"] / mass + PIXEL_VARIANCE) ** 0.5, (moments["mu02"] / mass + PIXEL_VARIANCE) ** 0.5
    return Handwriting(
        corner.x + (moments["m10"] / mass + 0.5) / zone.scale - cell.centre[0],
        corner.y + (moments["m01"] / mass + 0.5) / zone.scale - cell.centre[1],
        wide / zone.scale,
        tall / zone.scale,
        moments["mu11"] / (mass * wide * tall),
        moments["mu30"] / (mass * wide**3),
        moments["mu21"] / (mass * wide**2 * tall),
        moments["mu12"] / (mass * wide * tall**2),
        moments["mu03"] / (mass * tall**3),
    )
