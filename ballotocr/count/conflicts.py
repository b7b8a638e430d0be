"""Where two stations that hold the same sheet disagree about it."""

from collections.abc import Iterator
from typing import NamedTuple

from ballotocr.count.events import Reject, WriteIn
from ballotocr.count.interpret import Answers, Verdict
from ballotocr.count.names import name_key
from ballotocr.count.side import Block, Side

WHOLE_SHEET = "sheet"


class View(NamedTuple):
    """One station's view of a sheet."""

    verdict: Verdict | None
    answers: Answers  # but for those on rescans


def conflicts(one: View, other: View, sides: dict[tuple[str, int], Side]) -> set[str]:
    """The subjects to ask again. A person's decision stands against a station where only the machine has looked."""
    first, second = one.answers.get(WHOLE_SHEET), other.answers.get(WHOLE_SHEET)
    if isinstance(first, Reject) and isinstance(second, Reject):
        return set() if first.side == second.side else {WHOLE_SHEET}
    if first or second:
        if not (one.answers and other.answers):
            return set()
        if type(first) is not type(second):
            return {WHOLE_SHEET}
    if not (one.verdict and other.verdict):
        return set()
    place = one.verdict.layout, one.verdict.page
    if place != (other.verdict.layout, other.verdict.page):
        return {WHOLE_SHEET}
    return {subject for block in sides[place].blocks for subject in _in_contest(block, one, other)}


def _in_contest(block: Block, one: View, other: View) -> Iterator[str]:
    first, second = one.verdict, other.verdict
    assert first and second
    ink = f"ink:{block.contest.id}"
    for voiding, counting, answers in ((first, second, other.answers), (second, first, one.answers)):
        decided = ink in answers or "p" in counting.stages[block.span]
        if decided and block.contest.id in set(voiding.voided) - set(counting.voided):
            yield WHOLE_SHEET
    # Settling outside ink vouches for every cell of the contest.
    vouched = ink in one.answers, ink in other.answers
    for cell in range(block.span.start, block.span.stop):
        by_person = {
            verdict.stages[cell] == "p" or all_cells
            for verdict, all_cells in zip((first, second), vouched, strict=True)
        }
        settled = by_person == {True} or first.review[cell] == second.review[cell] == "n"
        if settled and len(by_person) == 1 and _differ(block, first.marks[cell], second.marks[cell]):
            yield f"mark:{cell}"
    for row in block.write_ins:
        subject = f"writein:{row.span.start}"
        answers_given = one.answers.get(subject), other.answers.get(subject)
        if len({name_key(answer.name) for answer in answers_given if isinstance(answer, WriteIn)}) > 1:
            yield subject


def _differ(block: Block, one: str, other: str) -> bool:
    return any(effects.get(one) != effects.get(other) for effects in (block.responses, block.voids))
