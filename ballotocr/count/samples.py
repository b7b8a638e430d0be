"""Which sheets a template is next to be learnt from. It follows from the count alone, so a kill changes nothing."""

from collections import defaultdict
from typing import NamedTuple

from ballotocr.count.settle import UNSETTLED, decode_outcome
from ballotocr.count.sheets import reading_of
from ballotocr.count.store import Count
from ballotocr.count.templates import UNLEARNT, hold_on, sampled
from ballotocr.reading import Outcome, PageReading, side_of
from ballotocr.template.learnt import SAMPLE


class Sample(NamedTuple):
    side: tuple[str, int]
    sheets: list[str]  # in the order of scanning
    retired: list[str]  # the templates that the new ones replace
    others: list[str]  # the first sheets of those that stay


def next_sample(count: Count, last: bool) -> Sample | None:
    """A page is learnt from a full sample, after a ruling, and from what there is once the `last` sheet is in."""
    by_side: dict[tuple[str, int], dict[str, Outcome]] = defaultdict(dict)
    query = f"SELECT sheet, outcome FROM sheets WHERE retry AND retry & {UNSETTLED} ORDER BY id"
    for sheet, digest in count.db.execute(query).fetchall():
        if side := side_of(outcome := decode_outcome(count.blob(digest))):
            by_side[side][sheet] = outcome
    samples = (_sample(count, side, outcomes, last) for side, outcomes in by_side.items())
    return next(filter(None, samples), None)


def _sample(count: Count, side: tuple[str, int], outcomes: dict[str, Outcome], last: bool) -> Sample | None:
    used = sampled(count, side)
    old, new = ([sheet for sheet in outcomes if (sheet in used) == seen] for seen in (True, False))
    if len(used) >= SAMPLE:  # those that only came near have had their turn, or another form would fill every sample
        old = [sheet for sheet in old if isinstance(outcomes[sheet], PageReading)]
    own = {name: each for name, each in count.templates.items() if each.side == side}
    holds = {name: hold_on(count, name) for name in own}
    early = [name for name in own if not holds[name].settled]
    # A ruling has changed one, or an added style has taken its first sheet.
    is_stale = any(holds[name].reason == UNLEARNT or _shows_another(count, holds[name].first, side) for name in early)
    if not (is_stale or (new and (last or len(old) + len(new) >= SAMPLE))):
        return None
    chosen = {*old, *new[: max(SAMPLE - len(old), SAMPLE // 2)]}
    others = [holds[name].first for name in own if name not in early]
    return Sample(side, [sheet for sheet in outcomes if sheet in chosen], early, others)


def _shows_another(count: Count, sheet: str, side: tuple[str, int]) -> bool:
    return side_of(reading_of(count, sheet)) not in (side, None)


def awaits_template(count: Count) -> bool:
    """True while some page has neither a blank nor a settled template."""
    settled = {each.side for each in count.templates.values() if each.settled}
    return any(page not in count.forms[layout].blanks for layout, page in count.sides.keys() - settled)
