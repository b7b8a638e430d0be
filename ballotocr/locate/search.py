"""Finding which side an image shows, and where. The cheapest guesses come first, and every guess is tested."""

from collections.abc import Sequence

import numpy as np

from ballotocr.locate import refusals
from ballotocr.locate.attempt import Attempt, attempt
from ballotocr.locate.choice import choose, on_the_paper
from ballotocr.locate.empty import BOLD_DARKNESS, PRINT_DARKNESS, TRACE_DARKNESS, deepened, is_plain
from ballotocr.locate.picture import Picture
from ballotocr.locate.refusals import RefusalError
from ballotocr.locate.second_sheet import shows_second_sheet
from ballotocr.locate.side import Location, Side
from ballotocr.locate.ways import FIRST_WAYS, OTHER_WAYS, Clues, Way, by_table_alone


def locate(picture: Picture, sides: Sequence[Side]) -> Location | None:
    """The one side and place that fit the image, or None for a blank back. Raises RefusalError otherwise."""
    search, overview = Search(picture, sides), picture.overview
    if location := search.by(FIRST_WAYS):
        return location
    if is_plain(overview, PRINT_DARKNESS):
        if not is_plain(overview, TRACE_DARKNESS) and _faintly_shows(picture, overview.grey, sides):
            raise RefusalError(refusals.TOO_FAINT)
        return None
    if location := search.by(OTHER_WAYS):
        return location
    if is_plain(overview, BOLD_DARKNESS):
        if _faintly_shows(picture, overview.grey, sides):
            raise RefusalError(refusals.TOO_FAINT)
        if _faintly_shows(picture, np.fliplr(overview.grey).copy(), sides):  # through the paper
            return None
    raise RefusalError(min(search.objections, key=refusals.NEAREST_MISS_FIRST.index))


class Search:
    def __init__(self, picture: Picture, sides: Sequence[Side]) -> None:
        self._picture, self._sides, self._clues = picture, sides, Clues(picture.overview)
        self.objections = {refusals.NOT_FOUND}

    def by(self, ways: Sequence[Way]) -> Location | None:
        """The location from the first of these ways that gives one."""
        for way in ways:
            attempts = self.attempts(way)
            self.objections.update(tried.objection for tried in attempts if tried.objection)
            if location := choose(attempts):
                if shows_second_sheet(location, self._clues):
                    raise RefusalError(refusals.TWO_SHEETS)
                return location
        return None

    def attempts(self, way: Way) -> Sequence[Attempt]:
        attempts = [
            tried
            for side in self._sides
            for guess in way(self._clues, side)
            if (tried := attempt(side, self._picture, guess))
        ]
        return on_the_paper(attempts, self._clues.outline) if attempts and way is by_table_alone else attempts


def _faintly_shows(picture: Picture, grey: np.ndarray, sides: Sequence[Side]) -> bool:
    """Whether any side's cells are there once the print is made dark."""
    search = Search(picture.retouched(deepened(grey)), sides)
    return any(
        tried.objection != refusals.LINES_DO_NOT_FIT
        for way in FIRST_WAYS + OTHER_WAYS
        for tried in search.attempts(way)
    )
