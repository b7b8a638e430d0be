"""The whole printed part of a page, at a coarse scale, beside its template."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.imaging.geometry import Placement
from ballotocr.imaging.pixels import above, at_scale, box, scaled, softened
from ballotocr.imaging.shade import DARKEST_TINT, Shade, shade_of
from ballotocr.imaging.zones import Zone
from ballotocr.layout.model import Cell, Page, Rect
from ballotocr.layout.rects import bounds, grown
from ballotocr.template.learnt import LearntTemplate
from ballotocr.template.option_rows import OptionRow
from ballotocr.template.template import Template
from ballotocr.template.wording import Wording, Words

SCALE = 3.0  # pixels a millimetre: the coarsest at which one name differs from another
MARGIN_MM = 4.0  # around the print, so that a ring around a name is whole
HEADINGS_MM = 12.0  # around the cells, where the print says what each column means
OVERSHOOT_MM = 3.0  # around cells and write-ins, where a template of one or two sheets still has their ink
RULE_MM, RULE_WIDTH_MM, RULE_DARKNESS = 9.0, 1.7, 25  # a straight run this long, thin and dark is a rule
RULE_POINTS, IN_PLACE, ASTRAY_MM = 400, 2, 4.0  # each way; pixels from its place; and as far as it is sought
SQUARE, SPOT_DARKNESS = 8, 60  # pixels; and of 255, which few scanners lose
MOST_SPOTS = 600  # enough to tell a hundredth
UNLIKE_DARKNESS = 25  # of 255: a smaller difference is the scanner's
NO_OFFSETS = np.empty(0)


class Comparison(NamedTuple):
    shade: Shade
    seen: np.ndarray  # its darkness, as soft as the template's
    wording: Wording
    lacking: float  # the share of the print, by the area that it is spread over, that does not show in its place
    astray: float  # the share of the level or of the upright rules that show near their place, but not in it


class Survey(Zone):
    def __init__(
        self,
        template: Template,
        page: Page,
        rows: Sequence[OptionRow],
        cells: Sequence[Cell],
        learnt: LearntTemplate | None,
    ) -> None:
        self.whole_rows = [row.whole(template.frames, rows) for row in rows]
        """Each row at its full length."""
        super().__init__(grown(bounds([template.printed_area, *self.whole_rows]), MARGIN_MM), SCALE)
        self._template_scale = template.placement.pixels_per_mm
        self.heeded = 255 - self.mask(page.ignore)
        printed = shade_of(self._picture(template.grey, template.placement), self).dark
        # Nobody has marked a serial number beside the headings as one to ignore, if the layout has no blank.
        headings = (row.headings(HEADINGS_MM) if learnt else grown(row.cells, HEADINGS_MM) for row in rows)
        names = self.mask([] if learnt and learnt.varies else [*self.whole_rows, *headings])
        in_cells = self.mask(grown(cell.rect, 1) for cell in cells)
        if learnt and not learnt.is_clean:
            write_ins = (cell.option.write_in for cell in cells if cell.option.write_in)
            in_cells = self.mask(grown(rect, OVERSHOOT_MM) for rect in (*write_ins, *(cell.rect for cell in cells)))
        among_cells = self.mask(grown(row.cells, 1) for row in rows)
        # Thickened only across, since thickening along a line of text would join its letters into a run.
        runs = box(self.odd_pixels(RULE_MM), 1), box(1, self.odd_pixels(RULE_MM))
        level, upright = (cv2.morphologyEx(cv2.dilate(printed, run.T[:2, :2]), cv2.MORPH_OPEN, run) for run in runs)
        lines = cv2.max(level, upright)
        self._printed_only = cv2.subtract(self.heeded, among_cells)
        # A line of small text also makes a long run, but it is thicker than a rule.
        thin = cv2.subtract(lines, cv2.morphologyEx(lines, cv2.MORPH_OPEN, box(self.odd_pixels(RULE_WIDTH_MM))))
        self.rules = cv2.dilate(above(thin, RULE_DARKNESS), box(3))
        long = (
            np.flatnonzero(
                cv2.min(above(cv2.min(thin, run), RULE_DARKNESS), above(printed, RULE_DARKNESS)) & self.heeded
            )
            for run in (level, upright)
        )
        steps = np.arange(-(reach := round(ASTRAY_MM * SCALE)), reach + 1)[:, None]
        self._rule_slices = [
            places[:: len(places) // RULE_POINTS + 1] + stride * steps
            for places, stride in zip(long, (self.shape[1], 1), strict=True)
            if len(places)
        ]
        around = np.add.outer(np.arange(-IN_PLACE, IN_PLACE + 1) * self.shape[1], np.arange(-IN_PLACE, IN_PLACE + 1))
        self._print_spots = _spots(printed & self.heeded) + around.reshape(-1, 1)
        text = cv2.subtract(names & self.heeded, cv2.max(in_cells, self.rules))
        self._words = Words(softened(printed), text, among_cells)

    def compare(self, grey: np.ndarray, placement: Placement) -> Comparison:
        picture = self._picture(grey, placement)
        shade = shade_of(picture, self)
        wording = self._words.compare(seen := self._as_soft(shade))
        if not wording.same:  # a tint that came out dark passes for a shadow, and the print on it then looks lost
            tinted = self._as_soft(shade_of(picture, self, DARKEST_TINT))
            wording = wording._replace(same=self._words.compare(tinted).same)
        lacking = shade.dark.take(self._print_spots, mode="clip").max(axis=0) <= shade.floor
        astray = max((_astray(shade, slices) for slices in self._rule_slices), default=0)
        return Comparison(shade, seen, wording, float(lacking.sum() / max(len(lacking), 1)), astray)

    def overwritten(self, comparison: Comparison) -> list[Rect]:
        """The pieces of names and headings that have ink on their letters."""
        windows = self._words.overwritten(comparison.seen, comparison.wording)
        return [self.rect(xs.start, ys.start, xs.stop - xs.start, ys.stop - ys.start) for ys, xs in windows]

    def mismatch(self, comparison: Comparison) -> float:
        """Square millimetres of full black by which the image and the template differ, outside the cells."""
        seen, expected = softened(comparison.shade.dark), scaled(comparison.wording.template, comparison.wording.gain)
        either = cv2.max(
            cv2.subtract(seen, cv2.dilate(expected, box(3))), cv2.subtract(expected, cv2.dilate(seen, box(3)))
        )
        return float(either[(either > UNLIKE_DARKNESS) & (self._printed_only > 0)].sum()) / 255 / SCALE**2

    def _picture(self, grey: np.ndarray, placement: Placement) -> np.ndarray:
        return self.resample(at_scale(grey, placement.pixels_per_mm / SCALE), placement, NO_OFFSETS)

    def _as_soft(self, shade: Shade) -> np.ndarray:
        """A small template is blurred, so the image is too."""
        return cv2.GaussianBlur(shade.dark, (5, 5), 0) if self._template_scale < SCALE else softened(shade.dark)


def _spots(printed: np.ndarray) -> np.ndarray:
    """The flat place of the darkest pixel in each square that has any print."""
    squares = (
        np.arange(printed.size)
        .reshape(len(printed) // SQUARE, SQUARE, -1, SQUARE)
        .swapaxes(1, 2)
        .reshape(-1, SQUARE**2)
    )
    darkest = squares[np.arange(len(squares)), printed.take(squares).argmax(axis=1)]
    darkest = darkest[printed.take(darkest) > SPOT_DARKNESS]
    return darkest[:: len(darkest) // MOST_SPOTS + 1]


def _astray(shade: Shade, slices: np.ndarray) -> float:
    """A rule that is nowhere near has only faded."""
    shown, middle = shade.dark.take(slices, mode="clip") > shade.floor, len(slices) // 2
    return float((shown.any(axis=0) & ~shown[middle - IN_PLACE : middle + IN_PLACE + 1].any(axis=0)).mean())
