"""The whole printed part of a page, at a coarse scale, beside its blank."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.imaging.geometry import Placement
from ballotocr.imaging.pixels import above, at_scale, box, scaled, softened
from ballotocr.imaging.shade import DARKEST_TINT, Shade, shade_of
from ballotocr.imaging.zones import Zone
from ballotocr.layout.model import Page, Rect
from ballotocr.layout.rects import bounds, grown
from ballotocr.template.option_rows import OptionRow
from ballotocr.template.template import Blank
from ballotocr.template.wording import Wording, Words

SCALE = 3.0  # pixels a millimetre: the coarsest at which one name differs from another
MARGIN_MM = 4.0  # around the print, so that a ring around a name is whole
HEADINGS_MM = 12.0  # around the cells, where the print says what each column means
RULE_MM, RULE_WIDTH_MM, RULE_DARKNESS = 9.0, 1.7, 35  # a straight run this long, thin and dark is a rule
UNLIKE_DARKNESS = 25  # of 255: a smaller difference is the scanner's
NO_OFFSETS = np.empty(0)


class Comparison(NamedTuple):
    shade: Shade
    seen: np.ndarray  # its darkness, as soft as the blank's
    wording: Wording


class Survey(Zone):
    def __init__(self, blank: Blank, page: Page, rows: Sequence[OptionRow], cells: Sequence[Rect]) -> None:
        self.whole_rows = [row.whole(blank.frames, rows) for row in rows]
        """Each row at its full length."""
        super().__init__(grown(bounds([blank.printed_area, *self.whole_rows]), MARGIN_MM), SCALE)
        self._blank_scale = blank.placement.pixels_per_mm
        self.heeded = 255 - self.mask(page.ignore)
        printed = shade_of(self._picture(blank.grey, blank.placement), self).dark
        names = self.mask([*self.whole_rows, *(grown(row.cells, HEADINGS_MM) for row in rows)])
        in_cells = self.mask(grown(cell, 1) for cell in cells)
        among_cells = self.mask(grown(row.cells, 1) for row in rows)
        # Thickened only across, since thickening along a line of text would join its letters into a run.
        runs = box(self.odd_pixels(RULE_MM), 1), box(1, self.odd_pixels(RULE_MM))
        level, upright = (cv2.morphologyEx(cv2.dilate(printed, run.T[:2, :2]), cv2.MORPH_OPEN, run) for run in runs)
        lines = cv2.max(level, upright)
        self._printed_only = cv2.subtract(self.heeded, among_cells)
        # A line of small text also makes a long run, but it is thicker than a rule.
        thin = cv2.subtract(lines, cv2.morphologyEx(lines, cv2.MORPH_OPEN, box(self.odd_pixels(RULE_WIDTH_MM))))
        self.rules = cv2.dilate(above(thin, RULE_DARKNESS), box(3))
        text = cv2.subtract(names & self.heeded, cv2.max(in_cells, self.rules))
        self._words = Words(softened(printed), text, among_cells)

    def compare(self, grey: np.ndarray, placement: Placement) -> Comparison:
        picture = self._picture(grey, placement)
        shade = shade_of(picture, self)
        wording = self._words.compare(seen := self._as_soft(shade))
        if not wording.same:  # a tint that came out dark passes for a shadow, and the print on it then looks lost
            tinted = self._as_soft(shade_of(picture, self, DARKEST_TINT))
            wording = wording._replace(same=self._words.compare(tinted).same)
        return Comparison(shade, seen, wording)

    def overwritten(self, comparison: Comparison) -> list[Rect]:
        """The pieces of names and headings that have ink on their letters."""
        windows = self._words.overwritten(comparison.seen, comparison.wording)
        return [self.rect(xs.start, ys.start, xs.stop - xs.start, ys.stop - ys.start) for ys, xs in windows]

    def mismatch(self, comparison: Comparison) -> float:
        """Square millimetres of full black by which the image and the blank differ, outside the cells."""
        seen, expected = softened(comparison.shade.dark), scaled(comparison.wording.blank, comparison.wording.gain)
        either = cv2.max(
            cv2.subtract(seen, cv2.dilate(expected, box(3))), cv2.subtract(expected, cv2.dilate(seen, box(3)))
        )
        return float(either[(either > UNLIKE_DARKNESS) & (self._printed_only > 0)].sum()) / 255 / SCALE**2

    def _picture(self, grey: np.ndarray, placement: Placement) -> np.ndarray:
        return self.resample(at_scale(grey, placement.pixels_per_mm / SCALE), placement, NO_OFFSETS)

    def _as_soft(self, shade: Shade) -> np.ndarray:
        """A small blank is blurred, so the image is too."""
        return cv2.GaussianBlur(shade.dark, (5, 5), 0) if self._blank_scale < SCALE else softened(shade.dark)
