"""Voters: what they choose, and how they draw it."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ballotocr.layout.model import Cell, Contest, Layout, Option, Rect
from ballotocr.marks import synthetic
from ballotocr.paper.rects import shared_height, shared_width
from ballotocr.paper.simulate.paper import Drawing, Paper, centred
from ballotocr.paper.simulate.pens import Pen
from ballotocr.shapes import BARS

Handwriting = Callable[[str, np.random.Generator], Drawing]
"""Gives a drawing of a shape, or of `other`."""

AIMS = 3  # tries at a place that is clear of the last mark
SKIPPED = 0.12  # share of options left blank, where every option can take a response
LARGEST_MARK = 20  # mm: a hand draws no larger for a larger cell
SMALLEST_MARK = 3  # mm


@dataclass(frozen=True, kw_only=True)
class Electorate:
    overvotes: float = 0.04  # share of contests with an approval too many
    blanks: float = 0.03  # share of contests left unmarked
    odd_marks: float = 0.02  # share of marks that are a doodle or are cancelled
    handwriting: Handwriting = synthetic.strokes


class Voter:
    """One person, with one pen and a habit of shape, size, slant and aim."""

    def __init__(self, electorate: Electorate, pen: Pen, rng: np.random.Generator) -> None:
        self.electorate = electorate
        # The hand has its own stream, so that neither the pen nor the resolution changes a vote.
        self.mind, self.hand = rng.spawn(2)
        self.pen = pen._replace(width=pen.width * rng.uniform(0.75, 1.25))
        self.size = rng.uniform(0.55, 0.95)  # of a cell's shorter side
        self.slant = rng.normal(0, 0.06)
        self.aim = rng.normal(0, 0.06, 2)  # of a cell's sides
        self.density = rng.uniform(0.7, 2)
        self.taste = rng.random()
        self.last_mark: Rect | None = None

    def vote(self, paper: Paper, layout: Layout, page: int) -> tuple[Paper, list[tuple[Cell, str]]]:
        """The marked paper, and what each of its cells truly holds."""
        chosen = {
            (contest.id, option.name, column): shape
            for contest in layout.contests
            if contest.page == page
            for option, column, shape in self._choices(contest)
        }
        truth = []
        self.last_mark = None
        for cell in layout.cells(page):
            shape = chosen.get((cell.contest.id, cell.option.name, cell.column), "blank")
            if shape != "blank" and self.mind.random() < self.electorate.odd_marks:
                paper, shape = self._spoil(paper, cell, shape), "other"
            elif shape != "blank":
                paper = self._mark(paper, self._aimed(cell.rect, shape), shape)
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

    def _aimed(self, cell: Rect, shape: str) -> Rect:
        """Where the mark lands. People mostly, but not always, keep clear of the mark that they have just made."""
        for _ in range(AIMS):
            box, last = self._landing(cell, shape), self.last_mark
            if not last or min(shared_width(box, last), shared_height(box, last)) < -self.pen.width:
                break
        self.last_mark = box
        return box

    def _landing(self, cell: Rect, shape: str) -> Rect:
        """The mark's middle stays well inside the cell; its ends often do not."""
        misses = (self.aim + self.hand.normal(0, 0.08, 2)).tolist()
        right, down = (min(max(miss, -0.22), 0.22) * side for miss, side in zip(misses, cell[2:], strict=True))
        if shape == "filled":
            share = self.hand.uniform(0.85, 1.1)
            width, height, right, down = cell.width * share, cell.height * share, right / 3, down / 3
        else:
            span = min(cell.width, cell.height, LARGEST_MARK) * self.size * self.hand.uniform(0.8, 1.25)
            width = height = max(span, SMALLEST_MARK)
        x, y = cell.centre
        return Rect(x + right - width / 2, y + down - height / 2, width, height)

    def _mark(self, paper: Paper, box: Rect, shape: str) -> Paper:
        # People with a broad pen and little room draw with its tip.
        pen = self.pen._replace(width=min(self.pen.width, box.width / 7))
        if shape == "filled":
            return paper.filled(box, pen, self.hand, self.density)
        drawing = self.electorate.handwriting(shape, self.hand)
        if isinstance(drawing, list):
            drawing = [line @ np.array([[1, 0], [-self.slant, 1]]) for line in drawing]
        return paper.marked(box, drawing, pen, self.hand, size=1)

    def _spoil(self, paper: Paper, cell: Cell, shape: str) -> Paper:
        """Draws a doodle, or draws `shape` and cancels it."""
        rng, box = self.hand, self._aimed(cell.rect, shape)
        if "filled" in cell.contest.meanings:  # a scribble would be a vote, so it is crossed out
            cross = [line * 1.9 * max(box.width, box.height) + box.centre for line in centred(_CROSS)]
            return self._mark(paper, box, "filled").drawn(cross, self.pen, rng)
        if rng.random() < 0.5:
            return self._mark(paper, box, "other")
        turns = int(rng.integers(7, 14))
        zigzag = np.column_stack([np.linspace(-0.5, 0.5, turns), np.resize([-0.45, 0.45], turns)])
        scribble = (zigzag + rng.normal(0, 0.05, zigzag.shape))[:, :: rng.choice([-1, 1])]
        return self._mark(paper, box, shape).drawn([scribble * box.width + box.centre], self.pen, rng)


_CROSS = [np.array([(0, 0), (1, 0.75)]), np.array([(1, 0), (0, 0.75)])]
