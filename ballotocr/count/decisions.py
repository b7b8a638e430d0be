"""People's decisions: checking and recording them, taking them back, and looking them up."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from ballotocr.count.events import (
    Answer,
    Decided,
    Enter,
    FormRuling,
    Ink,
    Mark,
    Reject,
    Twin,
    Undone,
    Void,
    WriteIn,
    subject,
)
from ballotocr.count.log import record
from ballotocr.count.names import Spellings, tidy, write_in_names
from ballotocr.count.settle import answers_on, decode_answer
from ballotocr.count.sheets import standing_of
from ballotocr.count.side import Side
from ballotocr.count.store import Count
from ballotocr.errors import BallotError, UsageError
from ballotocr.shapes import READINGS

__all__ = ["AlreadyDecided", "Decision", "decide", "decided_marks", "history", "undo", "write_in_names"]


class AlreadyDecided(BallotError):
    """Somebody else was quicker, and answered otherwise."""


class Decision(NamedTuple):
    entry: int
    at: str
    who: str
    answers: list[Answer]


def decide(count: Count, answers: Sequence[Answer], who: str, correct: bool = False) -> int:
    """Records the answers as one log entry, all or none. Only `correct` overrules an earlier decision."""
    who = tidy(who, "who is deciding")
    if not answers:
        raise UsageError("there is nothing to decide")
    with count.writing():
        count.require_open()
        checker = Checker(count)
        checked = tuple(checker.check(answer) for answer in answers)
        for answer in () if correct else checked:
            _require_first(count, answer)
        return record(count, Decided(checked), who)


def undo(count: Count, entry: int, who: str) -> None:
    who = tidy(who, "who is undoing")
    with count.writing():
        count.require_open()
        if not count.db.execute("SELECT 1 FROM decisions WHERE entry = ? AND answer NOT NULL", [entry]).fetchone():
            raise UsageError(f"entry {entry} is not a standing decision; it may have been undone already")
        built_on = count.db.execute(
            "SELECT later.who FROM decisions AS this JOIN decisions AS later USING (sheet)"
            " WHERE this.entry = ? AND this.subject = 'sheet' AND later.entry > this.entry",
            [entry],
        ).fetchone()
        if built_on:
            raise UsageError(f"{built_on[0]} has since decided more on this sheet; undo that first")
        record(count, Undone(entry), who)


class Checker:
    """Refuses an answer that does not fit its sheet, and tidies the text in one that does."""

    def __init__(self, count: Count) -> None:
        self.count, self.sides = count, count.sides
        self.entered: dict[str, Side | None] = {}  # by earlier answers of the same decision
        self.spellings = Spellings(count)

    def check(self, answer: Answer) -> Answer:
        standing = standing_of(self.count, answer.sheet)
        if isinstance(answer, FormRuling):
            return self._check_ruling(answer)
        if standing.state == "withdrawn":
            raise UsageError("this sheet has been withdrawn with its batch")
        match answer:
            case Enter():
                side = self.entered[answer.sheet] = self._side(answer.layout, answer.page)
                if len(answer.marks) != len(side.cells) or not set(answer.marks) <= set(READINGS):
                    raise UsageError(f"give one of {', '.join(READINGS)} for each of the {len(side.cells)} cells")
            case Reject():
                self.entered[answer.sheet] = answer.side and self._side(*answer.side)
                return replace(answer, reason=tidy(answer.reason, "why the sheet is rejected"))
            case Twin():
                standing_of(self.count, answer.twin)
            case _:
                read = standing.verdict and self.sides[standing.verdict.layout, standing.verdict.page]
                if not (counted := self.entered.get(answer.sheet, read)):
                    raise AlreadyDecided(f"this sheet is {standing.state}, so it has no cells to decide")
                return self._check_part(answer, counted)
        return answer

    def _check_ruling(self, ruling: FormRuling) -> FormRuling:
        template = self.count.templates.get(ruling.template)
        if not template or template.sheets[0] != ruling.sheet:
            raise AlreadyDecided("the form has been learnt again from more sheets; look at it again")
        if ruling.fit not in range(len(template.fits)) or not {*ruling.printed} <= {*template.printlike}:
            raise UsageError("this form has no such fit, or no such cell with print in it")
        if ruling.fit or ruling.foreign:  # the cells that were shown are then not this ballot's
            return replace(ruling, printed=())
        unshown = {*template.printed} - {*template.printlike}  # an earlier ruling on these stands
        return replace(ruling, printed=tuple(sorted({*ruling.printed, *unshown})))

    def _side(self, layout: str, page: int) -> Side:
        if (layout, page) not in self.sides:
            raise UsageError(f"this count has no page {page} of a layout {layout}")
        return self.sides[layout, page]

    def _check_part(self, answer: Mark | Ink | Void | WriteIn, side: Side) -> Answer:
        if isinstance(answer, Mark):
            if answer.cell not in range(len(side.cells)):
                raise UsageError(f"this sheet has no cell {answer.cell}")
            if answer.mark not in READINGS:
                raise UsageError(f"`{answer.mark}` is not a mark; use one of {', '.join(READINGS)}")
        elif isinstance(answer, WriteIn):
            lines = {row.span.start: row.option.name for block in side.blocks for row in block.write_ins}
            if answer.cell not in lines:
                raise UsageError(f"cell {answer.cell} does not start a write-in line")
            name = self.spellings.of(tidy(answer.name, "the name", required=False))
            return replace(answer, name="" if name in lines.values() else name)  # a line's label is nobody's name
        elif not any(block.contest.id == answer.contest for block in side.blocks):
            raise UsageError(f"this sheet has no contest {answer.contest}")
        return answer


def _require_first(count: Count, answer: Answer) -> None:
    earlier = answers_on(count, answer.sheet).get(subject(answer))
    if isinstance(earlier, FormRuling) and isinstance(answer, FormRuling) and earlier.template != answer.template:
        return  # about an earlier picture, and the question has been asked again
    if earlier and earlier != answer:
        query = "SELECT who, at FROM decisions WHERE sheet = ? AND subject = ? ORDER BY id DESC"
        who, at = count.db.execute(query, (answer.sheet, subject(answer))).fetchone()
        raise AlreadyDecided(f"{who} decided this otherwise at {at}, and that decision stands")


def history(count: Count, who: str | None = None, limit: int = 20, sheet: str | None = None) -> list[Decision]:
    """Standing decisions, newest first."""
    wanted = {key: value for key, value in {"who": who, "sheet": sheet}.items() if value is not None}
    where = "".join(f" AND {key} = :{key}" for key in wanted)
    query = (
        f"SELECT DISTINCT entry, at, who FROM decisions WHERE answer NOT NULL{where} ORDER BY entry DESC LIMIT :limit"
    )
    parts = "SELECT answer FROM decisions WHERE entry = ? ORDER BY id"
    with count.snapshot():
        return [
            Decision(entry, at, name, [decode_answer(answer) for (answer,) in count.db.execute(parts, [entry])])
            for entry, at, name in count.db.execute(query, wanted | {"limit": limit}).fetchall()
        ]


def decided_marks(count: Count) -> Iterator[tuple[str, int, str]]:
    """The sheet, cell and mark of every standing decision on a cell that the machine located."""
    query = "SELECT DISTINCT sheet FROM decisions JOIN sheets USING (sheet) WHERE state IN ('counted', 'pending')"
    for (sheet,) in count.db.execute(query).fetchall():
        answers = answers_on(count, sheet)
        if "sheet" not in answers:
            yield from ((sheet, answer.cell, answer.mark) for answer in answers.values() if isinstance(answer, Mark))
