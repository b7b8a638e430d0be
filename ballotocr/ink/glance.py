"""A quick look beside the cells. On most sheets nothing is there, and those areas need not be read."""

from collections.abc import Sequence

import cv2
import numpy as np

from ballotocr.imaging.geometry import Placement, mesh, sample
from ballotocr.imaging.pixels import box, scaled
from ballotocr.template.option_rows import BESIDE_MM, OptionRow

ALONG, ACROSS = 24, 10  # samples of each strip: close enough along it that a slanting stroke shows in most rows
ROWS_AT_ONCE = 10  # OpenCV is quick on long rows, up to a limit on their length
INSET_MM = 1.0  # from the row's own rules
INK_SHARE = 0.1  # of the paper's light
LEAST_MM = 2.0  # across a row: less than the smallest mark that would be reported


class Glance:
    def __init__(self, rows: Sequence[OptionRow]) -> None:
        strips, steps = [], []
        for _, _, cells, axis, beside in rows:
            start, width = beside[1 - axis], beside[3 - axis]
            across = np.linspace(start + INSET_MM, start + width - INSET_MM, ACROSS)
            along = np.linspace(INSET_MM, BESIDE_MM, ALONG)
            for points in (mesh(cells[axis] - along, across), mesh(cells[axis] + cells[2 + axis] + along, across)):
                strips.append(points[..., ::-1] if axis else points)
                steps.append(across[1] - across[0])
        self._points = np.stack(strips, axis=1).reshape(-1, 2 * ALONG * ROWS_AT_ONCE, 2) if strips else None
        self._steps = np.array(steps)

    def sees_ink(self, grey: np.ndarray, placement: Placement) -> bool:
        if self._points is None:
            return False
        strips = sample(grey, placement.pixels(self._points)).reshape(ACROSS, -1)
        # A rule that crosses the strip is in every row, so it stays in the lightest.
        bare = scaled(cv2.erode(cv2.reduce(strips, 0, cv2.REDUCE_MAX), box(3, 1)), 1 - INK_SHARE)
        inked = np.zeros((ACROSS, len(self._steps)), bool)
        inked.put(np.flatnonzero(strips < bare) // ALONG, True)
        return bool((inked.sum(axis=0) * self._steps >= LEAST_MM).any())
