"""The proposers in turn, on one image, until a fit stands clear of its rivals."""

from collections.abc import Iterable, Sequence

from ballotocr.registration import refusals
from ballotocr.registration.aliases import aliases
from ballotocr.registration.candidate import CLOSE, Candidate
from ballotocr.registration.clues import Clues
from ballotocr.registration.picture import Picture
from ballotocr.registration.proposers import OTHER_PROPOSERS, QUICK_PROPOSERS, Proposer
from ballotocr.registration.refine import Fit, refine, refine_closely
from ballotocr.registration.score import choose, is_same_place, score
from ballotocr.registration.side import Side

PROPOSERS = QUICK_PROPOSERS + OTHER_PROPOSERS
NEAR_MISS = 0.6  # share of the edges: with fewer, a candidate was no ballot with lines out of place
STALLS_TRIED = 2  # of the fits that failed, since that is slow


class Search:
    def __init__(self, picture: Picture, sides: Sequence[Side], clues: Clues | None = None) -> None:
        self.clues = clues or Clues(picture.overview, sides)
        self.fits: list[Fit] = []
        self._picture = picture
        self._known = sorted((side for side in sides if side.template), key=lambda side: side.is_early)
        self._bare = [side for side in sides if not side.template]

    @property
    def objections(self) -> set[str]:
        return {refusals.NOT_FOUND, *(fit.objection for fit in self.fits if fit.objection and fit.share > NEAR_MISS)}

    @property
    def nearest_miss(self) -> Fit | None:
        """Of the pages that have no template. Bent paper may keep every sheet from a fit that their average has."""
        known = {side.key for side in self._known}
        misses = (fit for fit in self.fits if fit.objection == refusals.LINES_DO_NOT_FIT and fit.share > NEAR_MISS)
        return max((fit for fit in misses if fit.location.side.key not in known), key=score, default=None)

    def by_template(self, proposers: Iterable[Proposer]) -> Fit | None:
        """A side whose template the image shows, as soon as a fit is whole or two proposers have found it."""
        for proposer in proposers:
            if _is_foreign(self.fits):
                break
            earlier, new = [fit for fit in self.fits if not fit.objection], list[Fit]()
            for side in self._known:
                if not (side.is_early and _is_settled(side, new)):
                    new += self._refined(side, proposer(self.clues, side))
            passed = (fit for fit in new if not fit.objection)
            if any(fit.is_whole or any(is_same_place(fit, other) for other in earlier) for fit in passed):
                return self._chosen()
        return None

    def at_length(self, proposers: Iterable[Proposer] = PROPOSERS) -> Fit | None:
        """The same, or else the best of all that they found."""
        if found := self.by_template(proposers):
            return found
        if all(fit.objection for fit in self.fits):
            misses = sorted((fit for fit in self.fits if fit.share > NEAR_MISS), key=lambda fit: -score(fit))
            self.fits += [refine_closely(miss, self._picture) for miss in misses[:STALLS_TRIED]]
        return self._chosen()

    def by_layout(self) -> Fit | None:
        """A side that has no template yet."""
        return choose(self.layout_fits())

    def layout_fits(self) -> list[Fit]:
        """Every fit of those sides. Only fiducials all round the cells leave no other place to try."""
        fits: list[Fit] = []
        for proposer in PROPOSERS:
            for side in self._bare:
                fits += self._refined(side, proposer(self.clues, side))
            if any(fit.is_pinned and not fit.objection for fit in fits) or _is_foreign(fits):
                break
        return fits

    def first_with_cells(self) -> list[Fit]:
        """Whatever else may be wrong with them."""
        for proposer in PROPOSERS:
            sides = *self._known, *self._bare
            fits = [fit for side in sides for fit in self._refined(side, proposer(self.clues, side))]
            if fits := [fit for fit in fits if fit.objection != refusals.LINES_DO_NOT_FIT]:
                return fits
        return []

    def _chosen(self) -> Fit | None:
        if not (passed := [fit for fit in self.fits if not fit.objection]):
            return None
        self._try_runners_up(passed[-1])
        chosen = choose(self.fits)
        return chosen and refine_closely(chosen, self._picture)

    def _try_runners_up(self, found: Fit) -> None:
        """What the proposers may have missed: the same page a row along, and other pages in the same place."""
        side, rough = found.location.side, found.location.rough
        moves = [] if found.is_pinned else aliases(side)
        self._refined(side, [Candidate(rough @ move, CLOSE) for move in moves])
        tried = {fit.location.side.key for fit in self.fits}
        for other in (*self._known, *self._bare):
            if other.key not in tried and other.page.size == side.page.size:
                here = other.fiducials.anchored(rough, self.clues.solids) if other.fiducials else None
                self._refined(other, [here or Candidate(rough, CLOSE)])

    def _refined(self, side: Side, candidates: Iterable[Candidate]) -> list[Fit]:
        fits = [fit for candidate in candidates if (fit := refine(side, self._picture, candidate))]
        self.fits += fits
        return fits


def _is_foreign(fits: Sequence[Fit]) -> bool:
    """True if the fiducials have placed another ballot's code. From a poorer place it might pass for a torn one."""
    return any(fit.is_pinned and fit.objection == refusals.CODE_DIFFERS for fit in fits)


def _is_settled(side: Side, fits: Sequence[Fit]) -> bool:
    """True if the image shows a settled template of the same page."""
    sides = (fit.location.side for fit in fits if not fit.objection)
    return any(other.key == side.key and not other.is_early for other in sides)
