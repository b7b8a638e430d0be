"""One score for every fit. A lead of 1 is clear, and a choice that is not clear is refused."""

from collections.abc import Sequence

import numpy as np

from ballotocr.imaging.geometry import inverse, project
from ballotocr.registration import refusals
from ballotocr.registration.refine import Fit
from ballotocr.registration.refusals import RefusalError

# What makes a lead of 1.
CLEAR_EDGES = 2  # more of them found
CLEAR_GAPS, CLEAR_GAPS_SHARE = 3, 0.05  # edges, and a share of them all: more than ink hides on one fit alone
CLEAR_MISMATCH_MM2 = 0.6  # less print unlike the template: about one letter

MISSING_EDGE = 2  # edges found that one missing outweighs
SAME_PLACE_MM = 2.5  # two fits this close found the same lines


def score(fit: Fit) -> float:
    """The lines and fiducials that speak for a fit, less those that speak against it."""
    fiducials = fit.location.side.fiducials
    return lines_score(fit) + 2 * len(fit.fiducials) - (len(fiducials.sides) if fiducials else 0)


def lines_score(fit: Fit) -> float:
    """Gaps count, since a column of names passes for a rule, but only where the letters are."""
    found, gaps = fit.location.edges.found, fit.location.edges.gaps
    edges = found.sum() - MISSING_EDGE * (~found).sum()
    return float(edges / CLEAR_EDGES - gaps / (CLEAR_GAPS + CLEAR_GAPS_SHARE * len(found)))


def ranked(fits: Sequence[Fit]) -> list[tuple[float, Fit]]:
    """The best fit at each place, and its score with the print counted in. The best come first."""
    passed = [fit for fit in fits if not fit.objection]
    compared = [fit for fit in passed if fit.location.comparison]
    mismatches = {id(fit): mismatch(fit) for fit in compared} if len(compared) > 1 else {}
    least = min(mismatches.values(), default=0)
    # A damaged sheet may fail as itself and still pass as a side that has only some of its cells.
    found = {fit.location.side.key for fit in passed}
    damaged = (fit for fit in fits if fit.objection == refusals.LINES_DO_NOT_FIT and fit.location.side.key not in found)
    rivals = [*passed, *damaged]
    scored = [(score(fit) - (mismatches.get(id(fit), least) - least) / CLEAR_MISMATCH_MM2, fit) for fit in rivals]
    kept: list[tuple[float, Fit]] = []
    for entry in sorted(scored, key=lambda entry: (bool(entry[1].objection), -entry[0])):
        if not any(is_same_place(entry[1], other) for _, other in kept):
            kept.append(entry)
    return sorted(kept, key=lambda entry: -entry[0])


def choose(fits: Sequence[Fit]) -> Fit | None:
    """None if every fit met an objection. Which way a page with no template lies is left to the learning of one."""
    if all(fit.objection for fit in fits):
        return None
    if len(fits) == 1:
        return fits[0]
    (lead, best), *others = ranked(fits)
    side = best.location.side
    if best.objection:
        raise RefusalError(best.objection)
    if any(lead - other < 1 for other, fit in others if side.template or fit.location.side is not side):
        raise RefusalError(refusals.AMBIGUOUS)
    return best


def is_same_place(first: Fit, second: Fit) -> bool:
    one, other = first.location, second.location
    if one.side.key != other.side.key:
        return False
    to_page = inverse(one.rough)
    moved = project(to_page, other.seen_centres) - project(to_page, one.seen_centres)
    return bool(np.median(np.hypot(*moved.T)) < SAME_PLACE_MM and abs(moved).max() < 2 * SAME_PLACE_MM)


def mismatch(fit: Fit) -> float:
    survey, comparison = fit.location.side.survey, fit.location.comparison
    return survey.mismatch(comparison) if survey and comparison else np.inf
