"""Choosing among the sides and places that fit an image. A choice that is not clear is refused."""

from collections.abc import Sequence

import numpy as np

from ballotocr.imaging.geometry import inverse, project
from ballotocr.imaging.outline import Misfit, Outline
from ballotocr.registration import refusals
from ballotocr.registration.refine import Attempt
from ballotocr.registration.refusals import RefusalError
from ballotocr.registration.side import Location

SAME_PLACE_MM = 3.5  # two candidates this close found the same lines
CLEAR_LEAD = 2  # more edges found than any rival
MISSING_EDGE = 2  # edges found that one missing outweighs
CLEAR_GAPS, CLEAR_GAPS_SHARE = 3, 0.05  # edges, and a share of them all: more than ink hides on one fit alone
CLEAR_MISMATCH_MM2 = 0.6  # less print unlike the blank than any rival: about one letter
NEARLY_FOUND = 0.75  # share of the edges: a damaged sheet shows so many where it truly lies
CLEAR_MISFIT_MM = 3.5  # better placed on the paper than any rival
CENTRED_MM = 5.0  # as far as printers and feeders shift a page


def choose(attempts: Sequence[Attempt]) -> Attempt | None:
    """None if every attempt met an objection."""
    if any(tried.objection == refusals.AMBIGUOUS for tried in attempts):
        raise RefusalError(refusals.AMBIGUOUS)
    passed = _distinct([tried for tried in attempts if not tried.objection])
    passed = [tried for tried in passed if not any(_is_more_whole(rival, tried) for rival in passed)]
    if not passed:
        return None
    # A damaged sheet may fail as itself and still pass as a side that has only some of its cells.
    rivals = _distinct([*passed, *(tried for tried in attempts if tried.objection == refusals.LINES_DO_NOT_FIT)])
    if len(rivals) == 1:
        return passed[0]
    merits = np.array([_evidence(tried) / CLEAR_LEAD for tried in rivals])
    if len(passed) > 1 and all(tried.location.comparison for tried in passed):
        mismatches = np.array([_mismatch(tried.location) for tried in passed])
        merits[: len(passed)] -= (mismatches - mismatches.min()) / CLEAR_MISMATCH_MM2
    second, best = np.argsort(merits)[-2:]
    if objection := rivals[best].objection:
        raise RefusalError(objection)
    if merits[best] - merits[second] < 1:
        raise RefusalError(refusals.AMBIGUOUS)
    return rivals[best]


def on_the_paper(attempts: Sequence[Attempt], outline: Outline) -> Sequence[Attempt]:
    """With few marks, a regular table also fits a row along or upside down. The paper's edges may rule those out."""
    passed_first = sorted(attempts, key=lambda tried: bool(tried.objection))
    likely = _distinct([tried for tried in passed_first if tried.share > NEARLY_FOUND])
    if len(likely) < 2 or all(tried.location.comparison for tried in likely):
        return attempts
    misfits = [outline.misfit(tried.location.rough, tried.location.side.page.size) for tried in likely]
    centred = [misfit.mm for misfit in misfits if _is_centred(misfit)]
    best = min(centred or (misfit.mm for misfit in misfits))
    if best > CENTRED_MM:  # the print is not where it should be, so the paper says nothing
        return likely
    kept = [
        tried
        for tried, misfit in zip(likely, misfits, strict=True)
        if misfit.mm < best + CLEAR_MISFIT_MM and (misfit.same_shape or not centred)
    ]
    favourite = max(kept, key=_evidence)
    alike = [tried for tried in likely if _evidence(tried) >= _evidence(favourite) - (1 + MISSING_EDGE)]
    against_mark = not is_witnessed(favourite, outline) and any(is_witnessed(tried, outline) for tried in alike)
    by_edges = any(misfit.by_edges for misfit in misfits)  # the middle of an image need not be that of its paper
    if against_mark or (not by_edges and _may_start_on_heading(favourite, alike)):
        return [tried._replace(objection=tried.objection or refusals.AMBIGUOUS) for tried in kept]
    return kept


def _may_start_on_heading(tried: Attempt, rivals: Sequence[Attempt]) -> bool:
    """Whether the lines alone place it, with a row to spare after the last option and none before the first."""
    location = tried.location
    if tried.fiducials_seen or location.comparison:
        return False
    moves = [_moves(location, rival.location) for rival in rivals if rival.location.side is location.side]
    for axis in {1 - row.axis for row in location.side.rows}:  # along which the options follow each other
        after, before = (any((way * move[:, axis] > SAME_PLACE_MM).all() for move in moves) for way in (1, -1))
        if after and not before:
            return True
    return False


def is_witnessed(tried: Attempt, outline: Outline) -> bool:
    """Whether the side's only mark is where the lines found say that it should be."""
    side, rough, fit = tried.location.side, tried.location.rough, tried.location.fit
    if not (side.witness and side.edges and tried.fiducials_seen):
        return False
    flat = outline.flattening(rough, side.page.size)
    return side.witness.agrees(flat @ rough, fit.offsets[side.edges.of_cells], project(flat, tried.solids)[0])


def is_centred(tried: Attempt, outline: Outline) -> bool:
    return _is_centred(outline.misfit(tried.location.rough, tried.location.side.page.size))


def _is_centred(misfit: Misfit) -> bool:
    return misfit.same_shape and misfit.mm < CENTRED_MM


def _is_more_whole(first: Attempt, second: Attempt) -> bool:
    """A column of names passes for a rule, but only where the letters are."""
    one, other = first.location, second.location
    lead = CLEAR_GAPS + CLEAR_GAPS_SHARE * len(one.fit.found)
    return one.side is other.side and one.fit.gaps + lead < other.fit.gaps


def _distinct(attempts: Sequence[Attempt]) -> list[Attempt]:
    kept: list[Attempt] = []
    for tried in attempts:
        if not any(_same(tried.location, other.location) for other in kept):
            kept.append(tried)
    return kept


def _same(first: Location, second: Location) -> bool:
    return first.side is second.side and bool(abs(_moves(first, second)).max() < SAME_PLACE_MM)


def _moves(first: Location, second: Location) -> np.ndarray:
    """How far the corners of the cells lie on the second from where they lie on the first, mm."""
    extent = first.side.extent
    return project(inverse(first.rough) @ second.rough, extent) - extent


def _evidence(tried: Attempt) -> int:
    """The lines and marks that speak for an attempt, less those that speak against it, counted in edges."""
    found, marks = tried.location.fit.found, tried.location.side.fiducials
    lost_marks = len(marks.sides) - tried.fiducials_seen if marks else 0
    by_marks = CLEAR_LEAD * (tried.fiducials_seen - lost_marks)
    return int(found.sum() - MISSING_EDGE * (~found).sum()) + by_marks


def _mismatch(location: Location) -> float:
    survey, comparison = location.side.survey, location.comparison
    return survey.mismatch(comparison) if survey and comparison else np.inf
