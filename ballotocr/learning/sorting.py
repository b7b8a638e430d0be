"""Sorting sheets into piles by their print. Each is registered to a draft template, as it will be to the learnt one."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

import cv2
import numpy as np

from ballotocr.imaging.composite import median
from ballotocr.imaging.geometry import Placement, from_fractions, inverse
from ballotocr.layout.model import Rect
from ballotocr.learning.pile import Copy, Pile, Sample
from ballotocr.registration import refusals
from ballotocr.registration.candidate import CLOSE, Candidate
from ballotocr.registration.refine import Fit, refine, with_lines
from ballotocr.registration.refusals import RefusalError
from ballotocr.registration.score import mismatch, score
from ballotocr.registration.search import Search
from ballotocr.registration.side import Side
from ballotocr.template.learnt import CLEAN_FROM, LearntTemplate

SEEDS_TRIED = 3  # sheets that fit the layout, of which the best starts a pile
VARIES_FROM = 4  # sheets that are each unlike all others, if they are the most: then the print is not meant to be alike


def sort_by_print(samples: Sequence[Sample], bare: Side) -> list[Pile]:
    """`bare` is their side with no template. A sheet that fits neither it nor a pile is left out."""
    piles = _piles(samples, bare, lambda waiting: _seed(waiting, bare, nearly=len(waiting) == len(samples)))
    lone = [pile.copies[0] for pile in piles if len(pile.copies) == 1 and not pile.copies[0].sample.ruling]
    if len(lone) < max(VARIES_FROM, len(samples) / 2):
        return piles
    draft = _draft([lone[0]], bare)
    fits = ((copy.sample, _register(copy.sample, draft)) for copy in lone[1:])
    varied = Pile([lone[0], *(Copy.at(sample, fit.location) for sample, fit in fits if fit)], varies=True)
    taken = {copy.sample.sheet for copy in varied.copies}
    return [varied, *(pile for pile in piles if pile.copies[0].sample.sheet not in taken)]


def sort_again(pile: Pile, bare: Side) -> list[Pile]:
    """In its present frame. Names are compared only on the options' rows, so a frame a row off overlooks one."""
    copies = {copy.sample.sheet: copy for copy in pile.copies}
    return _piles([copy.sample for copy in pile.copies], bare, lambda waiting: copies[waiting[0].sheet])


def _piles(samples: Sequence[Sample], bare: Side, seed_of: Callable[[Sequence[Sample]], Copy | None]) -> list[Pile]:
    piles: list[Pile] = []
    waiting = list(samples)
    while waiting and (seed := seed_of(waiting)):
        # What a person said of one sheet is never taken for another that was ruled on.
        others = [sample for sample in waiting if not (sample is seed.sample or sample.ruling)]
        piles.append(_gather(seed, others, bare))
        taken = {copy.sample.sheet for copy in piles[-1].copies}
        waiting = [sample for sample in waiting if sample.sheet not in taken]
    return _absorbed(piles, bare)


def _absorbed(piles: Sequence[Pile], bare: Side) -> list[Pile]:
    """A poor sheet may have started a pile that others could not join, and still belong to a larger one."""
    if len(piles) < 2:
        return list(piles)
    largest, *others = sorted(piles, key=lambda pile: -len(pile.copies))
    if len(largest.copies) < CLEAN_FROM:
        return list(piles)
    draft, joined, left = _draft(largest.copies, bare), list(largest.copies), []
    for pile in others:
        fits = [None if copy.sample.ruling else _register(copy.sample, draft) for copy in pile.copies]
        alike = [
            Copy.at(copy.sample, fit.location)
            for copy, fit in zip(pile.copies, fits, strict=True)
            if fit and not fit.objection
        ]
        if len(alike) == len(fits):
            joined += alike
        else:
            left.append(pile)
    return [Pile(joined), *_absorbed(left, bare)]


def _seed(samples: Sequence[Sample], bare: Side, nearly: bool) -> Copy | None:
    """With `nearly`, a sheet that almost fits the layout will do, if no other does."""
    for sample in samples:
        if sample.ruling:
            to_overview = from_fractions(sample.picture.overview.grey) @ inverse(sample.to_sheet)
            placement = Placement(to_overview @ np.reshape(sample.ruling.fit, (3, 3)), bare.centre)
            return Copy.at(sample, with_lines(bare, sample.picture, placement, sure=True))
    searches = [(sample, Search(sample.picture, [bare], sample.clues)) for sample in samples]
    fits = list(islice(_by_layout(searches), SEEDS_TRIED))
    if not fits and nearly:
        fits = [(sample, miss) for sample, search in searches if (miss := search.nearest_miss)]
    best = max(fits, key=lambda found: score(found[1]), default=None)
    return best and Copy.at(best[0], best[1].location)


def _by_layout(searches: Sequence[tuple[Sample, Search]]) -> Iterator[tuple[Sample, Fit]]:
    for sample, search in searches:
        with suppress(RefusalError):
            if fit := search.by_layout():
                yield sample, fit


def _gather(seed: Copy, others: Sequence[Sample], bare: Side) -> Pile:
    """Twice: one sheet has ink and flaws that pass for print, and the median of those like it has not."""
    if not others:
        return Pile([seed])
    draft = _draft([seed], bare)
    fits = [(sample, _register(sample, draft)) for sample in others]
    alike = [seed, *(Copy.at(sample, fit.location) for sample, fit in fits if fit and not fit.objection)]
    if len(alike) < CLEAN_FROM:
        return Pile(alike)
    draft = _draft(Pile(alike).unbent().copies, bare)
    starts = [(seed.sample, seed.rough), *((sample, fit and fit.location.rough) for sample, fit in fits)]
    fits = [(sample, _register(sample, draft, start)) for sample, start in starts]
    copies = [Copy.at(sample, fit.location) for sample, fit in fits if fit and not fit.objection]
    if not copies or (seed.sample.ruling and copies[0].sample is not seed.sample):
        return Pile([seed])
    return Pile(copies)


def _draft(copies: Sequence[Copy], bare: Side) -> Side:
    picture = median(Pile(copies).pages(Rect(0, 0, *bare.page.size), bare.scale))
    learnt = LearntTemplate(*bare.key, cv2.imencode(".bmp", picture)[1].tobytes(), (copies[0].sample.sheet,))
    return Side(bare.form, bare.number, learnt)


def _register(sample: Sample, draft: Side, start: np.ndarray | None = None) -> Fit | None:
    """Where the sample lies on the draft, even if its print differs. `start` is a homography to try first."""
    if start is not None and (fit := refine(draft, sample.picture, Candidate(start, CLOSE))) and not fit.objection:
        return fit
    search = Search(sample.picture, [draft], sample.clues)
    with suppress(RefusalError):
        if fit := search.at_length():
            return fit
    return min((fit for fit in search.fits if fit.objection == refusals.PRINT_DIFFERS), key=mismatch, default=None)
