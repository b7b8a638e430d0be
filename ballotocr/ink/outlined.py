"""Whether each ruled cell lies where the layout puts it. Out of place, its mark may pass for a neighbour's."""

from collections.abc import Sequence

import numpy as np

from ballotocr.imaging.shade import Shade
from ballotocr.imaging.zones import Zone
from ballotocr.layout.model import Cell

ALONG = np.linspace(-0.4, 0.4, 7)  # shares of a side, from its middle
ACROSS_MM = (-0.4, 0.0, 0.4)  # a rule this near to its place is in it
WHOLE_SHARE = 0.7  # of the points along a side, and of the cells that must have such a side


class OutlineCheck:
    def __init__(self, zone: Zone, cells: Sequence[Cell]) -> None:
        self._ruled = np.array([cell.contest.target == "cell" for cell in cells])
        rects = np.array([cell.rect for cell in cells])[:, None, None, None]
        centres, sizes = rects[..., :2] + rects[..., 2:] / 2, rects[..., 2:]
        shares = np.stack(np.broadcast_arrays([[-0.5], [0.5]], ALONG), axis=-1)[:, :, None]
        nudges = np.outer(ACROSS_MM, (1, 0))
        points = np.stack([centres + sizes * shares[..., ::way] + nudges[:, ::way] for way in (1, -1)], axis=1)
        columns, rows = np.moveaxis(zone.to_pixels(points).round().astype(np.intp), -1, 0)
        self._places = np.ravel_multi_index((rows, columns), zone.shape, mode="clip")
        """(cell, axis, side, along, across)"""

    def outlined(self, shade: Shade) -> np.ndarray:
        """For each cell, whether one side each way shows whole. Ink, and wear on one rule, change nothing."""
        whole = (shade.dark.take(self._places).max(axis=4) > shade.floor).mean(axis=3).max(axis=2) > WHOLE_SHARE
        telling = whole.mean(axis=0) > WHOLE_SHARE  # faint and dotted rules are not
        return (whole | ~telling).all(axis=1) | ~self._ruled
