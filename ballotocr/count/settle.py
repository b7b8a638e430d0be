"""Brings sheets' standings, their questions and the running totals into line with the readings and decisions."""

from collections.abc import Iterable, Iterator
from functools import cache, partial

import msgspec

from ballotocr.count.events import Answer, Enter, Mark, Reject, Twin, Void, subject
from ballotocr.count.interpret import Answers, Interpreter, Question
from ballotocr.count.reasons import REASONS
from ballotocr.count.store import Count
from ballotocr.count.templates import FOREIGN, FORM, OUTDATED, UNLEARNT, Hold, hold_on, ruling_on
from ballotocr.count.totals import Standing, State, Totals, decode_standing, update_running_totals
from ballotocr.reading import Empty, Outcome, PageReading, SetAside, side_of

OUT_OF_THE_COUNT = ("withdrawn", "rejected", "gone")
UNTRIED, UNSETTLED = 1, 2  # bits of a sheet's `retry`: it is to be read again; it has no settled template

decode_outcome = msgspec.msgpack.Decoder(Outcome).decode
decode_answer = msgspec.json.Decoder(Answer).decode


def answers_on(count: Count, sheet: str) -> Answers:
    answers: Answers = {}
    for about, answer in count.db.execute("SELECT subject, answer FROM decisions WHERE sheet = ? ORDER BY id", [sheet]):
        if about == "sheet":  # a decision on the whole sheet takes the place of those on its parts
            answers = {key: value for key, value in answers.items() if key.startswith(("twin:", FORM))}
        answers[about] = answer and decode_answer(answer)
    return answers


def settle(count: Count, sheets: Iterable[str]) -> None:
    settler = Settler(count)
    for sheet in dict.fromkeys(sheets):
        settler.settle(sheet)
    if settler.twins_moved:
        for (sheet,) in count.db.execute("SELECT DISTINCT sheet FROM rescans").fetchall():
            settler.settle(sheet)
    update_running_totals(count, settler.added, settler.removed)


def settle_afresh(count: Count) -> None:
    """After a change of rules, under which the old standings no longer say what was added."""
    count.db.execute("DELETE FROM totals")
    count.db.execute("DELETE FROM batch_totals")
    count.db.execute("UPDATE sheets SET standing = NULL")
    settle(count, [sheet for (sheet,) in count.db.execute("SELECT sheet FROM sheets ORDER BY id")])


class Settler:
    def __init__(self, count: Count) -> None:
        self.count, self.db, self.sides = count, count.db, count.sides
        self.added, self.removed = Totals(self.sides), Totals(self.sides)
        self._hold_on = cache(partial(hold_on, count))
        self.twins_moved = False  # a sheet left or re-entered the count, so its rescans may stand differently

    def settle(self, sheet: str) -> None:
        row = self.db.execute("SELECT id, outcome, state, standing FROM sheets WHERE sheet = ?", [sheet]).fetchone()
        serial, outcome, state, before = row
        images = self.db.execute("SELECT id, batch, withdrawn FROM images WHERE sheet = ?", [sheet]).fetchall()
        images.sort(key=lambda image: (image[2] is not None, image[0]))
        image, batch, withdrawn = images[0] if images else (None, "", None)
        questions: list[Question] = []
        hold = Hold(settled=True)
        if not images:
            standing = Standing("gone", batch)
        elif withdrawn is not None:
            standing = Standing("withdrawn", batch, withdrawn)
        else:
            reading, answers = decode_outcome(self.count.blob(outcome)), answers_on(self.count, sheet)
            if isinstance(reading, PageReading) and not answers.get("sheet"):
                hold = self._hold_on(reading.template)
            elif isinstance(reading, SetAside) and reading.nearly and not answers.get("sheet"):
                hold = Hold(settled=False)
            standing, questions = self._judge(serial, sheet, batch, reading, answers, hold)
        # Blank backs often come out of a scanner identical, and are not copies of each other for that.
        copy: State = "empty" if standing.state == "empty" else "duplicate"
        standing.copies = tuple((batch, copy if why is None else "withdrawn") for _, batch, why in images[1:])

        if before:
            self.removed.add(decode_standing(before))
        invalid = self.added.add(standing)
        retry = UNTRIED * (hold.reason == OUTDATED) | UNSETTLED * (not hold.settled)
        self.db.execute(
            "UPDATE sheets SET image = ?, batch = ?, state = ?, invalid = ?, standing = ?,"
            f" retry = retry & {UNTRIED} | ? WHERE id = ?",
            (image, batch, standing.state, invalid, msgspec.msgpack.encode(standing), retry, serial),
        )
        if state:
            self.twins_moved |= (state in OUT_OF_THE_COUNT) != (standing.state in OUT_OF_THE_COUNT)
            self.db.execute("DELETE FROM questions WHERE serial = ?", [serial])
        for place, question in enumerate(questions):
            self.db.execute("INSERT INTO questions VALUES (?,?,?,?,?,?,?,?,?,?,?,?)", (serial, place, *question[:-1]))

    def _judge(
        self, serial: int, sheet: str, batch: str, outcome: Outcome, answers: Answers, hold: Hold
    ) -> tuple[Standing, list[Question]]:
        whole, side = answers.get("sheet"), side_of(outcome)
        ruling = ruling_on(self.count, sheet, side) if FORM in answers and side and not whole else None
        if hold.reason == FOREIGN or (ruling and ruling.foreign):
            return Standing("rejected", batch, REASONS[FOREIGN]), []
        disputed = "sheet" in answers and whole is None
        if isinstance(whole, Reject) and not whole.side:
            return Standing("rejected", batch, whole.reason), []
        if isinstance(whole, Enter | Reject):
            cells = self._by_hand(whole, answers)
        elif isinstance(outcome, PageReading):
            cells = Interpreter(sheet, self.sides[outcome.layout, outcome.page], outcome, answers)
        elif isinstance(outcome, Empty) and not disputed:
            return Standing("empty", batch), []
        else:
            reason = outcome.reason if isinstance(outcome, SetAside) and not disputed else "disputed-sheet"
            question = Question(sheet, "sheet", "set-aside", reason)
            return Standing("set-aside", batch, question.sentence), [question]

        questions = [Question(sheet, "sheet", "set-aside", "disputed-sheet")] if disputed else cells.questions
        state: State = "pending" if questions else "counted"
        for twin, evidence in self._twins(serial, sheet):
            answer = answers.get(f"twin:{twin}")
            if not isinstance(answer, Twin):
                state, questions = "suspected", [Question(sheet, f"twin:{twin}", "rescan", evidence, twin=twin)]
            elif answer.same:
                return Standing("duplicate", batch, f"The same paper as sheet {twin}."), []
        if hold.reason:
            cells.hold(slice(None))
            # Nothing else is asked meanwhile, since the answer may move the cells.
            is_question = hold.reason not in (UNLEARNT, OUTDATED)
            asked = [Question(sheet, FORM, "form", hold.reason, twin=hold.first)] if is_question else []
            return Standing("pending", batch, REASONS[hold.reason if asked else UNLEARNT], cells.verdict()), asked
        if questions and not questions[0].contest:
            cells.hold(slice(None))
        reason = whole.reason if isinstance(whole, Reject) else "Entered by hand." if whole else ""
        reason = questions[0].sentence if questions else reason
        void = isinstance(whole, Reject) and not questions
        return Standing(state, batch, reason, cells.verdict(), bool(questions or answers), void), questions

    def _by_hand(self, whole: Enter | Reject, corrections: Answers) -> Interpreter:
        given: list[Answer]
        if isinstance(whole, Enter):
            side = self.sides[whole.layout, whole.page]
            given = [Mark(whole.sheet, cell, mark) for cell, mark in enumerate(whole.marks)]
        else:
            assert whole.side
            side = self.sides[whole.side]
            given = [Void(whole.sheet, block.contest.id) for block in side.blocks]
        return Interpreter(whole.sheet, side, None, {subject(answer): answer for answer in given} | corrections)

    def _twins(self, serial: int, sheet: str) -> Iterator[tuple[str, str]]:
        """Earlier sheets in the count that this may be a rescan of, looking through any that have left it."""
        seen = {sheet}
        pairs = self.db.execute("SELECT twin, evidence FROM rescans WHERE sheet = ?", [sheet]).fetchall()
        for twin, evidence in pairs:
            if twin in seen:
                continue
            seen.add(twin)
            other, state = self.db.execute("SELECT id, state FROM sheets WHERE sheet = ?", [twin]).fetchone()
            if state in OUT_OF_THE_COUNT:
                pairs += self.db.execute("SELECT twin, evidence FROM rescans WHERE sheet = ?", [twin])
                pairs += self.db.execute("SELECT sheet, evidence FROM rescans WHERE twin = ?", [twin])
            elif other < serial:
                yield twin, evidence
