"""What a reading means: each cell's mark after people's decisions, and the questions that are still open."""

from collections import Counter
from math import fsum
from typing import Literal, NamedTuple

from msgspec import Struct

from ballotocr.count.events import Answer, Mark, Void, WriteIn
from ballotocr.count.reasons import REASONS
from ballotocr.count.side import BLANK, LETTERS, MARKS, Block, Side
from ballotocr.reading import CellReading, PageReading
from ballotocr.shapes import BARS, READINGS

Kind = Literal["mark", "ink", "write-in", "rescan", "set-aside", "form"]
Answers = dict[str, Answer | None]
"""The standing answer on each subject of one sheet; None where merged stations disagree."""

STAGES = {"s": "structure", "n": "nmf", "c": "context", "p": "person"}
CERTAIN = 1_000_000  # confidence is stored in millionths
FAMILIES = {LETTERS[shape]: "bar" if shape in BARS else shape for shape in READINGS}


class Question(NamedTuple):
    sheet: str
    subject: str
    kind: Kind
    reason: str  # a key of REASONS, or the reader's own sentence for a sheet that it set aside
    contest: str = ""  # empty for a question about the whole sheet
    option: str = ""
    cell: int | None = None
    guess: str = ""
    confidence: float = 0.0
    twin: str = ""  # the sheet that this may be a rescan of, or the first of its template
    decisive: bool = False  # what is open in this contest could change an outcome

    @property
    def sentence(self) -> str:
        return REASONS.get(self.reason, self.reason)


class Verdict(Struct, array_like=True, gc=False):
    """A sheet as it is counted. The strings hold one letter for each cell."""

    layout: str
    page: int
    marks: str  # values of LETTERS
    stages: str  # keys of STAGES
    review: str  # y or n
    confidence: tuple[int, ...]
    names: dict[int, str]  # write-ins, by their first cell
    voided: tuple[str, ...]  # contests that a person voided


def weigh(block: Block, cell: CellReading) -> tuple[str, float]:
    """The likeliest shape of the likeliest meaning, and that meaning's probability."""
    probabilities = cell.probabilities
    if probabilities[-1] > 0.5:
        return BLANK, probabilities[-1]
    most, likeliest = -1.0, block.alike[0]
    for group in block.alike:
        probability = fsum(group.pick(probabilities))
        if probability > most:
            most, likeliest = probability, group
            if probability > 0.5:
                break
    shares = likeliest.pick(probabilities)
    return likeliest.letters[shares.index(max(shares))], most


class Interpreter:
    """Works through the contests of one sheet. `reading` is None for votes entered by hand."""

    def __init__(self, sheet: str, side: Side, reading: PageReading | None, answers: Answers) -> None:
        self.sheet, self.side, self.reading, self.answers = sheet, side, reading, answers
        size = len(side.cells)
        self.marks = [BLANK] * size
        self.stages = ["p"] * size
        self.probabilities = [1.0] * size
        self.review = ["n"] * size
        self.names: dict[int, str] = {}
        self.voided: list[str] = []
        self.questions: list[Question] = []
        for block in side.blocks:
            self._interpret(block)
        # Until a contest that can void the side is settled, nobody knows whether the others count.
        if any("side" in block.voids.values() and "y" in self.review[block.span] for block in side.blocks):
            self.hold(slice(0, size))

    def verdict(self) -> Verdict:
        confidence = tuple([round(probability * CERTAIN) for probability in self.probabilities])
        letters = "".join(self.marks), "".join(self.stages), "".join(self.review)
        return Verdict(self.side.layout.id, self.side.page, *letters, confidence, self.names, tuple(self.voided))

    def hold(self, span: slice) -> None:
        self.review[span] = "y" * len(self.review[span])

    def _interpret(self, block: Block) -> None:
        doubts = self._read_cells(block, self.reading) if self.reading else {}
        if self.answers:
            self._correct_cells(block, doubts)
        if isinstance(self.answers.get(f"void:{block.contest.id}"), Void):
            self.voided.append(block.contest.id)
            return
        for cell, reason in sorted(doubts.items()):
            self._ask("mark", reason, cell)
        if not isinstance(block.contest.marks, dict):
            self._compare_shapes(block, doubts)
        self._look_outside(block)
        self._name_write_ins(block)

    def _read_cells(self, block: Block, reading: PageReading) -> dict[int, str]:
        """Fills in the block's marks, and returns the reason for each cell in doubt."""
        doubts = {}
        for index in range(block.span.start, block.span.stop):
            cell = reading.cells[index]
            letter, probability = weigh(block, cell)
            self.marks[index], self.probabilities[index], self.stages[index] = letter, probability, cell.stage[0]
            if cell.doubt:
                doubts[index] = cell.doubt
            elif letter not in block.countable:
                doubts[index] = "unknown" if MARKS[letter] == "other" else "unlisted"
            elif probability < reading.threshold:
                doubts[index] = "unsure"
        return doubts

    def _correct_cells(self, block: Block, doubts: dict[int, str]) -> None:
        for index in range(block.span.start, block.span.stop):
            if (subject := f"mark:{index}") in self.answers:
                doubts[index] = "disputed"
                if isinstance(answer := self.answers[subject], Mark):
                    self.marks[index], self.probabilities[index], self.stages[index] = LETTERS[answer.mark], 1.0, "p"
                    del doubts[index]

    def _compare_shapes(self, block: Block, doubts: dict[int, str]) -> None:
        """Unlike shapes compete among lone cells, and among one option's cells.

        All of them are held, but a person is asked only about the odd ones out: that answer settles the rest.
        """
        if len({FAMILIES[letter] for letter in self.marks[block.span] if letter in block.responses}) < 2:
            return
        lone = [row.span.start for row in block.rows if row.option.cell]
        rows = [range(row.span.start, row.span.stop) for row in block.rows if not row.option.cell]
        for cells in (lone, *rows):
            marked = [cell for cell in cells if self.marks[cell] in block.responses and cell not in doubts]
            shapes = Counter(FAMILIES[self.marks[cell]] for cell in marked).most_common(2)
            if len(shapes) < 2:
                continue
            usual = shapes[0][0] if shapes[0][1] > shapes[1][1] else None
            undecided = [cell for cell in marked if self.stages[cell] != "p"]
            odd = [cell for cell in undecided if FAMILIES[self.marks[cell]] != usual]
            for cell in odd:
                self._ask("mark", "competing", cell)
            for cell in undecided if odd else ():
                self.review[cell] = "y"

    def _inked(self, block: Block, kind: str) -> set[str]:
        inks = self.reading.outside_ink if self.reading else ()
        return {ink.option for ink in inks if ink.kind == kind and ink.contest == block.contest.id}

    def _look_outside(self, block: Block) -> None:
        subject = f"ink:{block.contest.id}"
        if (options := self._inked(block, "stray")) and not self.answers.get(subject):
            row = next((row for row in block.rows if row.option.name in options), block.rows[0])
            self._ask("ink", "stray", row.span.start, subject)
            self.hold(block.span)

    def _name_write_ins(self, block: Block) -> None:
        for option, span in block.write_ins:
            subject = f"writein:{span.start}"
            if isinstance(answer := self.answers.get(subject), WriteIn):
                if answer.name:
                    self.names[span.start] = answer.name
            elif subject in self.answers:
                self._ask("write-in", "disputed", span.start, subject)
            elif option.name in self._inked(block, "write-in"):
                self._ask("write-in", "write-in", span.start, subject)
            elif any(letter in block.responses for letter in self.marks[span]):
                self._ask("write-in", "no-name", span.start, subject)

    def _ask(self, kind: Kind, reason: str, cell: int, subject: str = "") -> None:
        contest, option, _, _ = self.side.cells[cell]
        guess = (MARKS[self.marks[cell]], self.probabilities[cell]) if kind == "mark" else ("", 0.0)
        subject = subject or f"mark:{cell}"
        self.questions.append(Question(self.sheet, subject, kind, reason, contest.id, option.name, cell, *guess))
        self.review[cell] = "y"
