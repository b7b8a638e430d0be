"""What voters choose."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ballotocr.layout.model import Cell, Contest, Layout, Option
from ballotocr.marks import synthetic
from ballotocr.paper.simulate.hand import Hand, Handwriting, rooms_of
from ballotocr.paper.simulate.paper import Paper
from ballotocr.paper.simulate.pens import Pen
from ballotocr.shapes import BARS

SKIPPED = 0.12  # share of options left blank, where every option can take a response


@dataclass(frozen=True, kw_only=True)
class Electorate:
    overvotes: float = 0.04  # share of contests with an approval too many
    blanks: float = 0.03  # share of contests left unmarked
    odd_marks: float = 0.02  # share of marks that are a doodle or are cancelled
    handwriting: Handwriting = synthetic.strokes


class Voter:
    """One person, with one hand and a favourite shape."""

    def __init__(self, electorate: Electorate, pen: Pen, rng: np.random.Generator) -> None:
        self.electorate = electorate
        # The hand has its own stream, so that neither the pen nor the resolution changes a vote.
        self.mind, strokes = rng.spawn(2)
        self.hand = Hand.of(pen, electorate.handwriting, rng, strokes)
        self.taste = rng.random()

    def vote(self, paper: Paper, layout: Layout, page: int) -> tuple[Paper, list[tuple[Cell, str]]]:
        """The marked paper, and what each of its cells truly holds."""
        chosen = {
            (contest.id, option.name, column): shape
            for contest in layout.contests
            if contest.page == page
            for option, column, shape in self._choices(contest)
        }
        truth, cells = [], layout.cells(page)
        self.hand.last_mark = None
        for cell, room in zip(cells, rooms_of(cells), strict=True):
            shape = chosen.get((cell.contest.id, cell.option.name, cell.column), "blank")
            if shape != "blank" and self.mind.random() < self.electorate.odd_marks:
                paper, shape = self.hand.spoil(paper, cell, shape, room), "other"
            elif shape != "blank":
                paper = self.hand.mark(paper, cell, shape, room)
            truth.append((cell, shape))
        return paper, truth

    def _choices(self, contest: Contest) -> list[tuple[Option, str, str]]:
        """The option, column and shape of each mark."""
        rng = self.mind
        if rng.random() < self.electorate.blanks:
            return []
        options = [contest.options[index] for index in rng.permutation(len(contest.options))]
        options = [option for option in options if not option.write_in]
        if not isinstance(contest.seats, int):
            approvals = rng.binomial(len(options), 0.5)
        elif rng.random() < self.electorate.overvotes:
            approvals = contest.seats + 1
        else:
            approvals = max(1, contest.minimum, rng.binomial(min(contest.seats, len(options)), 0.85))
        choices, ways_for = [], self._ways(contest)
        for rank, option in enumerate(options):
            ways = ways_for(option)
            if contest.approves in ways and rank < approvals:
                choices.append((option, *ways[contest.approves]))
            elif (others := [way for said, way in ways.items() if said != contest.approves]) and rng.random() > SKIPPED:
                choices.append((option, *others[rng.integers(len(others))]))
        return choices

    def _ways(self, contest: Contest) -> Callable[[Option], dict[str, tuple[str, str]]]:
        """For an option, the column and shape with which this voter gives each response."""
        meanings = contest.meanings
        in_any_column = self._favourite(list(meanings))
        in_one_cell = {
            response: ("", self._favourite([shape for shape in meanings if meanings[shape] == response]))
            for response in meanings.values()
        }
        return lambda option: {column: (column, in_any_column) for column in option.cells or ()} or in_one_cell

    def _favourite(self, shapes: list[str]) -> str:
        weights = np.cumsum([1 / len(BARS) if shape in BARS else 1 for shape in shapes])
        return shapes[np.searchsorted(weights, self.taste * weights[-1])]
