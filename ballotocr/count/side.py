"""One printed side, arranged for counting: a ballot is a string with one letter for each cell."""

from collections.abc import Callable
from operator import itemgetter
from typing import NamedTuple, Self

from ballotocr.layout.model import Contest, Layout, Option
from ballotocr.shapes import READINGS

LETTERS = {
    "tick": "v",
    "circle": "o",
    "cross": "x",
    "slash": "/",
    "backslash": "\\",
    "dash": "-",
    "filled": "#",
    "other": "?",
    "blank": ".",
}
MARKS = {letter: mark for mark, letter in LETTERS.items()}
BLANK = LETTERS["blank"]


class Row(NamedTuple):
    """An option and where its cells are on the side."""

    option: Option
    span: slice


class Alike(NamedTuple):
    """Readings that mean the same in a contest."""

    letters: str
    pick: Callable[[tuple[float, ...]], tuple[float, ...]]  # their probabilities, from those of all READINGS

    @classmethod
    def of(cls, indices: list[int]) -> Self:
        # For a lone index, itemgetter would give no tuple.
        pick = itemgetter(*indices) if len(indices) > 1 else itemgetter(slice(indices[0], indices[0] + 1))
        return cls("".join(LETTERS[READINGS[index]] for index in indices), pick)


class Block:
    """A contest and where its cells are on the side."""

    def __init__(self, contest: Contest, start: int) -> None:
        self.contest = contest
        self.rows: list[Row] = []
        stop = start
        for option in contest.options:
            self.rows.append(Row(option, slice(stop, stop + len(option.columns))))
            stop += len(option.columns)
        self.span = slice(start, stop)
        self.write_ins = [row for row in self.rows if row.option.write_in]
        self.responses = {LETTERS[shape]: response for shape, response in contest.meanings.items()}
        self.voids = {LETTERS[shape]: scope for shape, scope in contest.voiding.items()}
        self.countable = {BLANK, *self.responses, *self.voids}
        alike: dict[object, list[int]] = {}
        for index, mark in enumerate(READINGS):
            alike.setdefault(contest.meaning(mark), []).append(index)
        self.alike = [Alike.of(indices) for indices in alike.values()]


class Side:
    def __init__(self, layout: Layout, page: int) -> None:
        self.layout, self.page = layout, page
        self.cells = layout.cells(page)
        self.blocks: list[Block] = []
        for contest in layout.contests:
            if contest.page == page:
                self.blocks.append(Block(contest, self.blocks[-1].span.stop if self.blocks else 0))
