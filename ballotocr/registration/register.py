"""Finding which side an image shows, and where. The cheapest candidates come first, and every candidate is tested."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2

from ballotocr.registration import refusals
from ballotocr.registration.double_feed import shows_second_sheet
from ballotocr.registration.empty import BOLD_DARKNESS, PRINT_DARKNESS, TRACE_DARKNESS, deepened, is_plain
from ballotocr.registration.picture import Picture, require_workable
from ballotocr.registration.proposers import FIRST_WAYS, OTHER_WAYS, TABLE_WAYS, Clues, Way, by_witness
from ballotocr.registration.refine import Attempt, attempt
from ballotocr.registration.refusals import RefusalError
from ballotocr.registration.score import choose, is_centred, is_witnessed, on_the_paper
from ballotocr.registration.side import Location, Side

NEAR_MISS = 0.6  # share of the edges: with fewer, a candidate was no ballot with lines out of place


class Rank(NamedTuple):
    """How well a face of the paper fits a ballot. The default is not at all."""

    has_cells: bool = False
    passed: bool = False
    fiducials_seen: int = 0
    centred: bool = False


def locate(picture: Picture, sides: Sequence[Side]) -> Location | None:
    """The one side and place that fit the image, or None for a blank back. Raises RefusalError otherwise."""
    require_workable(picture.overview.grey)
    search, overview = Search(picture, sides), picture.overview
    if chosen := search.by(FIRST_WAYS):
        return chosen.location
    if is_plain(overview, PRINT_DARKNESS):
        if is_plain(overview, TRACE_DARKNESS):
            return None
        front, back = _faces(picture, sides, PRINT_DARKNESS)
        if search.saw_marks or (front.has_cells and front >= back):
            raise RefusalError(refusals.TOO_FAINT)
        return None
    chosen = search.by(OTHER_WAYS)
    # Lines alone may also fit what shows through thin paper, which has them mirrored.
    if not (chosen and (chosen.fiducials_seen or chosen.location.comparison)) and is_plain(overview, BOLD_DARKNESS):
        front, back = _faces(picture, sides, BOLD_DARKNESS)
        front = max(front, search.rank(chosen)) if chosen else front
        if back > front and back.passed and (back.fiducials_seen or back.centred):
            return None
        if front.has_cells and (back >= front or not chosen):
            search.objections.add(refusals.TOO_FAINT)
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
            self.saw_marks |= any(tried.fiducials_seen for tried in attempts)
            self.objections |= {tried.objection for tried in attempts if tried.objection and tried.share > NEAR_MISS}
        return None

    def attempts(self, way: Way) -> Sequence[Attempt]:
        tested = [
            attempt(side, self._picture, candidate) for side in self._sides for candidate in way(self._clues, side)
        ]
        attempts = [tried for tried in tested if tried]
        if way is by_witness:  # any doubt is left to the later ways, which weigh every rival
            return attempts if all(tried and self._is_borne_out(tried) for tried in tested) else []
        return on_the_paper(attempts, self._clues.outline) if len(attempts) > 1 and way in TABLE_WAYS else attempts

    def _is_borne_out(self, tried: Attempt) -> bool:
        sheet = self._clues.sheet(tried.location.side.page.size)
        return is_witnessed(tried, sheet) and is_centred(tried, sheet)

    def rank(self, tried: Attempt) -> Rank:
        return Rank(True, not tried.objection, tried.fiducials_seen, is_centred(tried, self._clues.outline))

    def best_rank(self) -> Rank:
        for way in FIRST_WAYS + OTHER_WAYS:
            if fitting := [tried for tried in self.attempts(way) if tried.objection != refusals.LINES_DO_NOT_FIT]:
                return max(map(self.rank, fitting))
        return Rank()


def _faces(picture: Picture, sides: Sequence[Side], level: int) -> list[Rank]:
    """How well print no darker than the level fits a ballot: as it is, and mirrored as if seen through the paper."""
    grey = deepened(picture.overview.grey, level)
    return [Search(picture.retouched(face), sides).best_rank() for face in (grey, cv2.flip(grey, 1))]
