"""Finding which side an image shows, and where. The cheapest guesses come first; every guess is verified."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property

import numpy as np

from ballotocr.locate import refusals
from ballotocr.locate.features import QUICK, THOROUGH, Effort, by_features, describe_image
from ballotocr.locate.overview import Overview
from ballotocr.locate.paper import is_empty, overhang, paper_outline
from ballotocr.locate.picture import Picture
from ballotocr.locate.placement import project
from ballotocr.locate.reference_marks import Blobs, find_blobs
from ballotocr.locate.refusals import RefusalError
from ballotocr.locate.second_sheet import has_print_off_page, has_twin_marks, has_twin_print
from ballotocr.locate.side import Location, Side
from ballotocr.locate.table import Lines, by_table, find_lines

SAME_PLACE_MM = 3.5  # two guesses this close found the same lines
CLEAR_LEAD = 2  # more edges found than any rival
CLEAR_MISMATCH_MM2 = 0.6  # less print unlike the blank than any rival: about one letter
CLEAR_OVERHANG_MM = 4.0  # less of the page off the paper than any rival
MOST_OVERHANG_MM = 12.0


class Guesses:
    """Ways to guess a side's homography on one image. What they measure is shared between the sides."""

    def __init__(self, overview: Overview) -> None:
        self.overview = overview
        self.features = cache(lambda effort: describe_image(overview, effort))

    @cached_property
    def blobs(self) -> Blobs:
        return find_blobs(self.overview)

    @cached_property
    def lines(self) -> Lines | None:
        return find_lines(self.overview)

    def by_marks(self, side: Side) -> list[np.ndarray]:
        return side.marks.by_similarity(self.blobs) if side.marks else []

    def by_corner_marks(self, side: Side) -> list[np.ndarray]:
        return side.marks.by_outline(self.blobs) if side.marks else []

    def by_blank(self, side: Side, effort: Effort = QUICK) -> list[np.ndarray]:
        if not side.blank:
            return []
        pixel = max(self.overview.grey.shape) / effort.side
        return by_features(side.blank.features(effort), self.features(effort), pixel)

    def by_blank_thoroughly(self, side: Side) -> list[np.ndarray]:
        return self.by_blank(side, THOROUGH)

    def by_table_and_marks(self, side: Side) -> list[np.ndarray]:
        if not (side.marks and side.edges and side.ruled and self.lines):
            return []
        return by_table(self.lines, side.edges, max(side.page.size), side.marks, self.blobs)

    def by_table_alone(self, side: Side) -> list[np.ndarray]:
        """Also for a page whose only mark may be torn off. One that has lost several is not a whole page."""
        if not (side.edges and side.ruled and len(side.page.reference_marks) <= 2 and self.lines):
            return []
        guesses = by_table(self.lines, side.edges, max(side.page.size), None, self.blobs)
        return [guess for guess in guesses if not (side.marks and side.marks.shown_elsewhere(guess, self.blobs))]


WAYS: tuple[Callable[[Guesses, Side], list[np.ndarray]], ...] = (
    Guesses.by_marks,
    Guesses.by_corner_marks,
    Guesses.by_blank,
    Guesses.by_blank_thoroughly,
    Guesses.by_table_and_marks,
    Guesses.by_table_alone,
)


def locate(picture: Picture, sides: Sequence[Side]) -> Location | None:
    """The one side and place that fit the image, or None for a blank back. Raises RefusalError otherwise."""
    guesses = Guesses(picture.overview)
    reasons = {refusals.NOT_FOUND}
    for way in WAYS:
        found: list[Location] = []
        for side in sides:
            for homography in way(guesses, side):
                try:
                    location = side.verify(picture, homography)
                except RefusalError as refusal:
                    reasons.add(str(refusal))
                else:
                    found += [] if any(_same(location, other) for other in found) else [location]
        if found and way is Guesses.by_table_alone:
            found = _on_the_paper(found, picture.overview)
        if found:
            return _alone(_best(found), guesses)
        if way is WAYS[0] and is_empty(picture.overview):
            return None
    raise RefusalError(min(reasons, key=refusals.NEAREST_MISS_FIRST.index))


def _alone(location: Location, guesses: Guesses) -> Location:
    side, overview = location.side, guesses.overview
    if side.marks and has_twin_marks(location, guesses.blobs):
        raise RefusalError(refusals.TWO_SHEETS)
    if side.blank and not side.marks and has_twin_print(location, overview, guesses.features(QUICK)):
        raise RefusalError(refusals.TWO_SHEETS)
    if not side.blank and has_print_off_page(location, overview):
        raise RefusalError(refusals.TWO_SHEETS)
    return location


def _same(first: Location, second: Location) -> bool:
    if first.side is not second.side:
        return False
    extent = first.side.extent
    return bool(abs(project(np.linalg.inv(first.rough) @ second.rough, extent) - extent).max() < SAME_PLACE_MM)


def _lines_seen(location: Location) -> int:
    return int(location.fit.found.sum() - 2 * (~location.fit.found).sum())


def _on_the_paper(found: list[Location], overview: Overview) -> list[Location]:
    """A regular table also fits a row along, or upside down. Then the page would hang over the paper's edge."""
    if all(location.comparison for location in found):
        return found
    outline = paper_outline(overview, project(found[0].rough, found[0].side.centre))
    overhangs = [overhang(outline, location.rough, location.side.page.size) for location in found]
    limit = min(min(overhangs) + CLEAR_OVERHANG_MM, MOST_OVERHANG_MM)
    return [location for location, mm in zip(found, overhangs, strict=True) if mm < limit]


def _best(found: list[Location]) -> Location:
    if len(found) == 1:
        return found[0]
    merits = [
        -location.side.survey.mismatch(location.comparison) / CLEAR_MISMATCH_MM2
        for location in found
        if location.side.survey and location.comparison
    ]
    if len(merits) < len(found):
        merits = [_lines_seen(location) / CLEAR_LEAD for location in found]
    second, best = np.argsort(merits)[-2:]
    if merits[best] - merits[second] < 1:
        raise RefusalError(refusals.AMBIGUOUS)
    return found[best]
