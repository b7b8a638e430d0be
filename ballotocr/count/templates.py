"""The templates that a count has learnt, people's rulings on them, and what holds their sheets back."""

from collections.abc import Callable
from typing import NamedTuple

import msgspec

from ballotocr.count.events import FormRuling
from ballotocr.count.store import Count
from ballotocr.layout.model import Form
from ballotocr.reading import NO_TEMPLATE
from ballotocr.template.learnt import LearntTemplate, Ruling

FORM = "form"  # the subject of a ruling, and the kind of its question
UNLEARNT, OUTDATED, FOREIGN = "unlearnt", "outdated", "foreign"
"""Holds that are no question: a template is still to be learnt; it has been learnt again; it is of another ballot."""
SAMPLED = "sampled:{1}:{0}"  # a setting, by layout and page
RIVAL_FROM = 2  # sheets of another print. One alone may only be damaged, so it holds back no larger pile

SamePrint = Callable[[Form, LearntTemplate, LearntTemplate], bool]


class Hold(NamedTuple):
    """How the sheets of one template stand."""

    reason: str = ""  # one of the three above, or the first of its doubts, or empty if they count
    first: str = ""  # the sheet that a ruling is about
    settled: bool = False


def sampled(count: Count, side: tuple[str, int]) -> set[str]:
    """The sheets that any template of this layout and page was learnt from, or was meant to be."""
    return count.setting(SAMPLED.format(*side), set[str], set())


def ruling_on(count: Count, sheet: str, side: tuple[str, int]) -> FormRuling | None:
    """One that was made while the sheet was taken for another side is void."""
    query = "SELECT answer FROM decisions WHERE sheet = ? AND subject = ? ORDER BY id DESC"
    (answer,) = count.db.execute(query, (sheet, FORM)).fetchone() or (None,)
    ruling = msgspec.json.decode(answer, type=FormRuling) if answer else None
    return ruling if ruling and count.template(ruling.template).side == side else None


def ruling_to_learn_by(count: Count, sheet: str, side: tuple[str, int]) -> Ruling | None:
    ruling = ruling_on(count, sheet, side)
    return Ruling(count.template(ruling.template).fits[ruling.fit], ruling.printed) if ruling else None


def hold_on(count: Count, name: str) -> Hold:
    """`name` is a reading's `template`."""
    if not name:
        return Hold(settled=True)
    if name not in count.templates:
        return Hold(UNLEARNT if name == NO_TEMPLATE else OUTDATED)
    template = count.template(name)
    first = template.sheets[0]
    if (ruling := ruling_on(count, first, template.side)) and ruling.foreign:
        return Hold(FOREIGN, first, template.settled)
    wanted = ruling_to_learn_by(count, first, template.side) or Ruling(template.fits[0], ())
    if wanted != Ruling(template.fits[0], template.printed):
        return Hold(UNLEARNT, first)
    return Hold(next(iter(doubts_about(count, template)), ""), first, template.settled)


def doubts_about(count: Count, template: LearntTemplate) -> list[str]:
    """Those that no person has settled, as keys of REASONS."""
    if ruling := ruling_on(count, template.sheets[0], template.side):
        # More sheets may have shown print in more cells since.
        seen = () if ruling.fit else count.template(ruling.template).printlike
        return ["print-in-cells"] if {*template.printlike} - {*seen, *ruling.printed} else []
    has_rival = any(_holds_back(count, rival, template) for rival in rivals_of(count, template).values())
    return ["two-prints"] * has_rival + template.doubts


def rivals_of(count: Count, template: LearntTemplate) -> dict[str, LearntTemplate]:
    """The other prints of the same page."""
    first, pairs = template.sheets[0], unlike_pairs(count)
    return {
        name: other
        for name, other in count.templates.items()
        if other.side == template.side and {(first, other.sheets[0]), (other.sheets[0], first)} & pairs
    }


def unlike_pairs(count: Count) -> set[tuple[str, str]]:
    """The first sheets of each two templates that were found to differ."""
    learnt = {(template.sheets[0], other) for template in count.templates.values() for other in template.unlike}
    return learnt | count.setting("unlike", set[tuple[str, str]], set())


def _holds_back(count: Count, rival: LearntTemplate, template: LearntTemplate) -> bool:
    if ruling := ruling_on(count, rival.sheets[0], rival.side):
        return not ruling.foreign
    return len(rival.sheets) >= min(RIVAL_FROM, len(template.sheets))
