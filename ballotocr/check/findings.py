"""What `scan` would make of one image, cell by cell."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from ballotocr.count.counting import Vote, votes_on
from ballotocr.count.interpret import STAGES, Interpreter, Question
from ballotocr.count.reasons import REASONS
from ballotocr.count.side import MARKS, Side
from ballotocr.imaging.geometry import project
from ballotocr.layout.model import Cell, Layout
from ballotocr.reader import Reader
from ballotocr.reading import PageReading
from ballotocr.registration.side import Location


class CellFinding(NamedTuple):
    number: int  # on its page, from 1
    cell: Cell
    mark: str
    confidence: float
    stage: str
    review: bool
    corners: np.ndarray  # (4, 2) mm on the straightened page, clockwise from the top left
    seen: tuple[bool, ...]  # whether the line from each corner to the next was found, rather than inferred

    @property
    def shift(self) -> float:
        """Millimetres from where the layout puts the cell."""
        return float(np.hypot(*(self.corners.mean(axis=0) - self.cell.rect.centre)))


class Findings(NamedTuple):
    layout: Layout
    reading: PageReading
    cells: list[CellFinding]
    questions: list[Question]
    votes: list[Vote]
    form_doubts: list[str]  # sentences; any of them holds the whole sheet until a person has seen its form

    @property
    def remarks(self) -> list[str]:
        """Each reason for review once, after the cells that it is about."""
        subjects = defaultdict(list)
        for question in self.questions:
            subjects[question.sentence].append(f"{(question.cell or 0) + 1} {question.option}")
        return self.form_doubts + [f"{', '.join(cells)}: {sentence}" for sentence, cells in subjects.items()]


def examine(reader: Reader, location: Location) -> Findings:
    (reading,) = reader.read_at([location])
    side = Side(location.side.layout, reading.page)
    meaning = Interpreter("", side, reading, {})
    doubts = [REASONS[doubt] for doubt in location.side.learnt.doubts] if location.side.learnt else []
    if doubts:
        meaning.hold(slice(None))
    cells = [
        CellFinding(
            index + 1,
            cell,
            MARKS[meaning.marks[index]],
            meaning.probabilities[index],
            STAGES[meaning.stages[index]],
            meaning.review[index] == "y",
            *_outline(location, index),
        )
        for index, cell in enumerate(side.cells)
    ]
    return Findings(side.layout, reading, cells, meaning.questions, votes_on(side, meaning.verdict()), doubts)


def _outline(location: Location, index: int) -> tuple[np.ndarray, tuple[bool, ...]]:
    assert location.side.edges
    rect, edges = location.side.cells[index].rect, location.side.edges.of_cells[index]
    left, right, top, bottom = (rect.x, rect.right, rect.y, rect.bottom) + location.edges.offsets[edges]
    corners = np.array([[[left, top], [right, top], [right, bottom], [left, bottom]]], np.float32)
    # The picture is straightened by the homography alone, so bent paper still shows in it.
    placement = location.view.placement
    straightened = project(np.linalg.inv(placement.homography), placement.pixels(corners))[0]
    return straightened, tuple(location.edges.found[edges[[2, 1, 3, 0]]].tolist())
