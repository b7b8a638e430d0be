"""Finding which side an image shows, and where. The cheapest guesses come first, and every guess is tested."""

from collections.abc import Sequence
from typing import Literal

import cv2

from ballotocr.locate import refusals
from ballotocr.locate.attempt import Attempt, attempt
from ballotocr.locate.choice import choose, on_the_paper
from ballotocr.locate.empty import BOLD_DARKNESS, PRINT_DARKNESS, TRACE_DARKNESS, deepened, is_plain
from ballotocr.locate.picture import Picture
from ballotocr.locate.refusals import RefusalError
from ballotocr.locate.second_sheet import shows_second_sheet
from ballotocr.locate.side import Location, Side
from ballotocr.locate.ways import FIRST_WAYS, OTHER_WAYS, TABLE_WAYS, Clues, Way

NEAR_MISS = 0.6  # share of the edges: with fewer, a guess was no ballot with lines out of place


def locate(picture: Picture, sides: Sequence[Side]) -> Location | None:
    """The one side and place that fit the image, or None for a blank back. Raises RefusalError otherwise."""
    search, overview = Search(picture, sides), picture.overview
    if chosen := search.by(FIRST_WAYS):
        return chosen.location
    if is_plain(overview, PRINT_DARKNESS):
        if is_plain(overview, TRACE_DARKNESS):
            return None
        if not search.saw_marks and _faint_print(picture, sides) in ("back", None):
            return None
        raise RefusalError(refusals.TOO_FAINT)
    chosen = search.by(OTHER_WAYS)
    # Lines alone may fit what shows through thin paper, which has them mirrored.
    if not (chosen and (chosen.marks_seen or chosen.location.comparison)) and is_plain(overview, BOLD_DARKNESS):
        face = _faint_print(picture, sides)
        if face == "back":
            return None
        if face:
            search.objections.add(refusals.TOO_FAINT)
        if face == "either":
            chosen = None
    if not chosen:
        raise RefusalError(min(search.objections, key=refusals.NEAREST_MISS_FIRST.index))
    return chosen.location


class Search:
    def __init__(self, picture: Picture, sides: Sequence[Side]) -> None:
        self._picture, self._sides, self._clues = picture, sides, Clues(picture.overview, sides)
        self.objections = {refusals.NOT_FOUND}
        self.saw_marks = False

    def by(self, ways: Sequence[Way]) -> Attempt | None:
        """From the first of these ways that finds a side."""
        for way in ways:
            attempts = self.attempts(way)
            if chosen := choose(attempts):
                if shows_second_sheet(chosen, self._clues):
                    raise RefusalError(refusals.TWO_SHEETS)
                return chosen
            self.saw_marks |= any(tried.marks_seen for tried in attempts)
            self.objections |= {tried.objection for tried in attempts if tried.objection and tried.share > NEAR_MISS}
        return None

    def attempts(self, way: Way) -> Sequence[Attempt]:
        attempts = [
            tried
            for side in self._sides
            for guess in way(self._clues, side)
            if (tried := attempt(side, self._picture, guess))
        ]
        return on_the_paper(attempts, self._clues.outline) if len(attempts) > 1 and way in TABLE_WAYS else attempts


def _faint_print(picture: Picture, sides: Sequence[Side]) -> Literal["front", "back", "either"] | None:
    """From which face of the paper a ballot's faint print is seen. None if it is no ballot's."""
    grey = deepened(picture.overview.grey)
    front, back = (_best_fit(picture.retouched(face), sides) for face in (grey, cv2.flip(grey, 1)))
    return None if not (front or back) else "front" if front > back else "back" if back > front else "either"


def _best_fit(picture: Picture, sides: Sequence[Side]) -> tuple[int, ...]:
    """A rank, which is empty if no side's cells are there."""
    search = Search(picture, sides)
    for way in FIRST_WAYS + OTHER_WAYS:
        if fitting := [tried for tried in search.attempts(way) if tried.objection != refusals.LINES_DO_NOT_FIT]:
            return max((not tried.objection, tried.marks_seen) for tried in fitting)
    return ()
