"""Ink in no cell that may still say what the voter meant, on a page whose print is known."""

from collections.abc import Collection
from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.imaging.components import Components
from ballotocr.imaging.pixels import above, box, scaled
from ballotocr.imaging.zones import counts_within
from ballotocr.ink.mark import PEN_DARKNESS, Mark, chosen_marks
from ballotocr.ink.overshoot import CUT_OFF_MM, OVERSHOOT_MM, is_an_overshoot, reach_of
from ballotocr.ink.separate import PRINT_MARGIN, lift
from ballotocr.ink.stamps import stamped
from ballotocr.ink.streak_shade import darkness_of
from ballotocr.ink.streaks import Streak, StreakFinder
from ballotocr.ink.write_ins import LETTER_MM, write_ins
from ballotocr.layout.model import Rect
from ballotocr.layout.rects import contains, grown
from ballotocr.reading import OutsideInk
from ballotocr.registration.side import Side
from ballotocr.shapes import READINGS
from ballotocr.template.survey import Comparison, Survey

DRAWN = slice(READINGS.index("filled"))  # the shapes that are made of strokes
STREAK_DARKNESS = 15  # of 255: nothing under this much of a streak is believed
MARK_MM, STROKE_MM = (2.0, 3.8), 8.0  # a stray mark is this wide and long, or else this long
STROKE_WIDTH_MM = 2.8  # on average, blur included
STREAK_MM = 50.0  # a component this long may be a streak even if it runs through cells
PENNED_SHARE = 0.3  # of a component that is no mere stroke must be off the print
SMUDGE_SHARE = 0.35  # a small component that fills this much of its box bled through from the back
SMUDGE_PROBABILITY = 0.1  # unless the model gives a drawn shape this probability
CELL_SHARE = 0.2  # of a component's pixels: with this much in cells, it is a cell's mark overshooting
RULE_SHARE = 0.85  # of a component's pixels: with this much along rules or around cells, it is a rule or a mark's edge
ROW_SHARE, ROW_MM2 = 0.3, 8.0  # a component concerns a row that holds this share of it, or this much ink
PAGE_EDGE_MM = 3.0  # what reaches this near the edge is a torn corner, the backing or a staple
TONER_MARGIN = 1.5  # on a faint sheet, the best printed patches are this much darker than most


class Suspect(NamedTuple):
    points: np.ndarray  # (n, 2) mm
    area: Rect
    smudge: Mark | None  # where it is small and solid enough to be one

    @property
    def is_drawn(self) -> bool:
        return self.smudge is None or bool(self.smudge.probabilities[DRAWN].sum() > SMUDGE_PROBABILITY)


class NewInk(NamedTuple):
    """The `Strays` of a page whose print is known."""

    side: Side
    survey: Survey
    written: list[OutsideInk]
    suspects: list[Suspect]
    overwritten: list[Rect]  # pieces of print with a mark on them that is too small to show around them

    @property
    def unnamed(self) -> list[Mark]:
        return [suspect.smudge for suspect in self.suspects if suspect.smudge]

    def findings(self, marked: Collection[int]) -> list[OutsideInk]:
        if not (self.suspects or self.overwritten):
            return self.written
        rects = (self.side.cells[index].rect for index in marked)
        strays, reaches = {}, {cell: reach_of(cell) for cell in rects}
        for suspect in self.suspects:
            if suspect.is_drawn and not is_an_overshoot(suspect.points, reaches):
                enough = min(ROW_SHARE * len(suspect.points), ROW_MM2 * self.survey.scale**2)
                for row in np.flatnonzero(counts_within(suspect.points, self.survey.whole_rows) > enough):
                    strays[self.side.rows[row][:2]] = suspect.area
        for piece in self.overwritten:
            if not any(contains(reach, piece.centre) for reach in reaches.values()):
                for row in np.flatnonzero(counts_within(np.array([piece.centre]), self.survey.whole_rows)):
                    strays.setdefault(self.side.rows[row][:2], piece)
        return self.written + [OutsideInk("stray", *option, area) for option, area in strays.items()]


class AgainstTemplate:
    """Anything new on an option's row or column shows: a cross beside it, a ring or a stroke."""

    def __init__(self, side: Side, survey: Survey) -> None:
        self._side, self._survey = side, survey
        self._in_cells = survey.mask(grown(cell.rect, 0.5) for cell in side.cells)
        self._near_cells = survey.mask(grown(cell.rect, OVERSHOOT_MM) for cell in side.cells)
        self._near_rules = cv2.dilate(survey.rules, box(7))
        page = Rect(0, 0, *side.page.size)
        ignored = survey.mask(grown(area, -OVERSHOOT_MM) for area in side.page.ignore)  # all but where ink runs out
        self._heeded = survey.mask([grown(page, 1 - PAGE_EDGE_MM)]) & ~ignored
        self._write_ins = survey.mask(cell.option.write_in for cell in side.cells if cell.option.write_in)
        self._near_edge = 255 - survey.mask([grown(page, -PAGE_EDGE_MM)])
        self._near_edge[:2] = self._near_edge[-2:] = self._near_edge[:, :2] = self._near_edge[:, -2:] = 255

    def find(self, comparison: Comparison, finder: StreakFinder) -> NewInk:
        survey = self._survey
        components, lines = self._without_streaks(comparison, finder)
        free = self._is_free(components) & (components.share_on(self._near_edge) == 0)
        if self._side.page.ignore:
            free &= ~self._ignored(components)
        written, free = write_ins(self._side, components, free, survey)
        if overwritten := survey.overwritten(comparison):
            # Ink that also shows beside the letters is judged by what shows.
            judged = (components.extents > STROKE_MM * survey.scale) | self._stamped(components)
            taken = lines | self._write_ins
            taken[components.ys, components.xs] |= judged.take(components.labels)
            overwritten = [piece for piece in overwritten if not taken[survey.window(grown(piece, CUT_OFF_MM))].any()]
        return NewInk(self._side, survey, written, self._suspects(components, free), overwritten)

    def _without_streaks(self, comparison: Comparison, finder: StreakFinder) -> tuple[Components, np.ndarray]:
        """The new ink, and a mask of the streaks."""
        survey, dark = self._survey, comparison.shade.dark
        gain, template = comparison.wording.gain, comparison.wording.template
        darkest = max(gain, min(TONER_MARGIN * gain, 1))
        # The template is softened, so its thin strokes need more margin than usual.
        printed = scaled(cv2.dilate(template, box(3)), PRINT_MARGIN**2 * darkest)

        def new_ink(streaks: list[Streak]) -> tuple[Components, np.ndarray]:
            lines = np.zeros_like(dark)
            if streaks:
                lines = cv2.dilate(above(darkness_of(streaks, survey, dark), STREAK_DARKNESS), box(2))
            ink = lift(comparison.shade, cv2.max(printed, lines | survey.rules), survey)
            return Components.of(cv2.min(ink, self._heeded)), lines

        known = finder.known(survey)
        components, lines = new_ink(known)
        lengths = components.extents / survey.scale
        suspects = np.flatnonzero((self._is_free(components) & (lengths > STROKE_MM)) | (lengths > STREAK_MM))
        streaks = finder.among(components, suspects, survey, dark)
        return new_ink(streaks) if len(streaks) > len(known) else (components, lines)

    def _suspects(self, components: Components, free: np.ndarray) -> list[Suspect]:
        """The free components that are not dust, a picture printed darker, or an official's stamp."""
        survey = self._survey
        lengths, widths = components.extents / survey.scale, components.boxes[2:].min(axis=0) / survey.scale
        stroke = (lengths > STROKE_MM) & (components.areas < STROKE_WIDTH_MM * lengths * survey.scale**2)
        stroke &= components.share_on(self._near_cells) < RULE_SHARE
        penned = components.total(components.values > PEN_DARKNESS + 1) > PENNED_SHARE * components.areas
        if not (strays := free & (stroke | (penned & (widths > MARK_MM[0]) & (lengths > MARK_MM[1])))).any():
            return []
        strays &= ~self._stamped(components)
        solid = components.areas > SMUDGE_SHARE * components.boxes[2:].prod(axis=0)
        small = (lengths < STROKE_MM) & (solid | (widths < LETTER_MM))
        smudges = chosen_marks(components, np.flatnonzero(strays & small), survey)
        return [
            Suspect(
                components.points(label, survey), survey.rect(*components.boxes[:, label].tolist()), smudges.get(label)
            )
            for label in np.flatnonzero(strays).tolist()
        ]

    def _ignored(self, components: Components) -> np.ndarray:
        """Writing in an ignored area, and its tails, which the line that it is written on may cut off."""
        scale = self._survey.scale
        ignored = components.share_on(self._survey.heeded) < 1 - CELL_SHARE
        large = components.extents > LETTER_MM * scale
        tails = np.flatnonzero(large & ~ignored)
        ignored[tails] = (components.gaps(tails, np.flatnonzero(large & ignored)) < 2 * CUT_OFF_MM * scale).any(axis=1)
        return ignored

    def _stamped(self, components: Components) -> np.ndarray:
        return stamped(components, self._survey, components.share_on(self._near_rules) > 0)

    def _is_free(self, components: Components) -> np.ndarray:
        on_rule = components.share_on(self._near_rules) > RULE_SHARE
        return (components.share_on(self._in_cells) < CELL_SHARE) & ~on_rule & (components.peaks > PEN_DARKNESS)
