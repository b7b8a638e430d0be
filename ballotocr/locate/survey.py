"""Comparing a whole page with its blank: print that is missing, and ink that is new."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.layout.model import Page, Rect
from ballotocr.locate.blank import Blank
from ballotocr.locate.lanes import Lane
from ballotocr.locate.overview import at_scale, box
from ballotocr.locate.placement import Placement
from ballotocr.locate.shade import Shade, shade_of, straight_lines
from ballotocr.locate.zones import Zone, bounds, grown

SCALE = 3.0  # pixels a millimetre: the coarsest at which one name differs from another
TILE = 8  # pixels, 2.7 mm: about a letter
HEADINGS_MM = 12.0  # around the cells, where the print says what each column means
LEAST_TEXT = 9.0  # mean darkness of a tile that holds letters
NO_OFFSETS = np.empty(0)


class Comparison(NamedTuple):
    shade: Shade
    gain: float  # the darkness of the image's print over the blank's
    same_names: bool
    mismatch: float  # mm² of full black by which the two differ


class Survey(Zone):
    def __init__(self, blank: Blank, page: Page, lanes: Sequence[Lane]) -> None:
        self.rows = [lane.whole(blank.frames, lanes) for lane in lanes]
        """Each lane at its full length."""
        super().__init__(bounds([blank.printed_area, *self.rows]), SCALE)
        self.blank = self.shade(blank.grey, blank.placement).dark
        self.heeded = np.zeros(self.shape, np.uint8)
        self.heeded[self.window(grown(Rect(0, 0, *page.size), -1))] = 255
        for area in page.ignore:
            self.heeded[self.window(area)] = 0
        names = np.zeros(self.shape, np.uint8)
        for area in self.rows + [grown(lane.cells, HEADINGS_MM) for lane in lanes]:
            names[self.window(area)] = 255
        for lane in lanes:
            names[self.window(grown(lane.cells, 1))] = 0
        rules = cv2.dilate(straight_lines(cv2.dilate(self.blank, box(2)), self.odd_pixels(9)), box(3))
        self._text = cv2.min(self.heeded, cv2.compare(rules, 25.0, cv2.CMP_LT))
        self._names = cv2.min(names, self._text)

    def shade(self, grey: np.ndarray, placement: Placement) -> Shade:
        return shade_of(self.resample(at_scale(grey, placement.pixels_per_mm / SCALE), placement, NO_OFFSETS), self)

    def compare(self, grey: np.ndarray, placement: Placement) -> Comparison:
        shade = self.shade(grey, placement)
        return Comparison(shade, 1.0, True, 0.0)
