"""Forms that the reader was not developed on. Each seed is another form, and none was used in training."""

import cv2
import numpy as np
import pytest

from ballotocr.count.interpret import Interpreter
from ballotocr.count.side import MARKS, Side
from ballotocr.intake.decode import open_image
from ballotocr.layout.model import Rect
from ballotocr.marks.model import load_model
from ballotocr.paper.simulate import PENS, PRESETS, Damage, Paper, encode, office_form, scan
from ballotocr.paper.simulate.office import KINDS
from ballotocr.reader import Reader
from ballotocr.reading import PageReading

PAGE = (148, 160)


class Sheet:
    def __init__(self, kind, seed, sides=None, blank=True, page=PAGE):
        office = office_form(kind, seed, page, sides)
        form = office.form if blank or office.needs_blank else office.without_blank
        self.reader, self.side = Reader([form], load_model(None)), Side(form.layout, 1)
        self.paper, self.cells = office.paper.at(200), [cell.rect for cell in self.side.cells]

    def read(self, paper, damage=None):
        reading = self.reader.read(open_image(encode([scan(paper, damage or Damage(skew=1))], "png")))
        assert isinstance(reading, PageReading), reading
        return reading

    def counted(self, paper, damage=None):
        """What each cell is counted as, or `review`."""
        meaning = Interpreter("", self.side, self.read(paper, damage), {})
        return [
            "review" if held == "y" else MARKS[mark] for mark, held in zip(meaning.marks, meaning.review, strict=True)
        ]


def stroke_in(cell, rng):
    """3 mm, at any angle, anywhere that keeps it off the outline; through the middle of a cell too small for that."""
    half = 1.5 * np.array([np.cos(angle := rng.uniform(0, np.pi)), np.sin(angle)])
    middle = cell.centre + rng.uniform(-1, 1, 2) * (np.divide(cell[2:], 2) - abs(half) - 1).clip(0)
    return [middle - half, middle + half]


@pytest.mark.parametrize("seed", range(800_000, 800_012))
@pytest.mark.parametrize("kind", KINDS)
def test_a_stroke_of_3_mm_is_never_counted_as_blank(kind, seed):
    rng, sheet = np.random.default_rng(seed), Sheet(kind, seed, blank=seed % 2)
    inked = rng.permutation(len(sheet.cells))[: 1 + len(sheet.cells) // 3]
    pen = PENS[("black", "blue", "pencil", "red")[seed % 4]]
    paper = sheet.paper.drawn([stroke_in(sheet.cells[index], rng) for index in inked], pen, rng)
    counted = sheet.counted(paper, PRESETS[("office", "office", "bitonal")[seed % 3]].draw(sheet.cells, rng))
    assert [index for index in inked if counted[index] == "blank"] == []


@pytest.mark.parametrize("pen", ["black", "blue"])
def test_a_small_tick_on_the_letter_in_a_box_is_never_counted_as_blank(pen):
    sheet = Sheet("boxes", 520_117, page=(210, 297))
    paper, inked = sheet.paper, range(0, len(sheet.cells), 4)
    for index in inked:
        paper = paper.marked(sheet.cells[index], "tick", PENS[pen], index, size=0.5)
    counted = sheet.counted(paper)
    assert [index for index in inked if counted[index] == "blank"] == []
    assert {cell.stage for cell in sheet.read(paper).cells} == {"context"}


@pytest.mark.parametrize("seed", range(800_020, 800_024))
@pytest.mark.parametrize("kind", KINDS)
def test_an_unmarked_sheet_is_blank_with_a_confidence_short_of_certainty(kind, seed):
    sheet = Sheet(kind, seed, blank=seed % 2)
    assert set(sheet.counted(sheet.paper)) == {"blank"}
    assert all(0.97 < cell.probabilities[-1] < 1 for cell in sheet.read(sheet.paper).cells)


@pytest.mark.parametrize("pen", ["black", "pencil"])
@pytest.mark.parametrize("seed", range(800_030, 800_034))
def test_ink_in_every_bubble_does_not_pass_for_dark_print(seed, pen):
    sheet = Sheet("bubbles", seed)
    paper = sheet.paper
    for cell in sheet.cells:
        paper = paper.filled(cell, PENS[pen])
    assert set(sheet.counted(paper)) <= {"filled", "review"}


@pytest.mark.parametrize("side", [1.6, 2, 25])
@pytest.mark.parametrize("kind", KINDS)
def test_the_least_and_the_largest_cells_hide_no_mark(kind, side):
    sheet = Sheet(kind, 800_041, (side, side))
    cell = sheet.cells[0]
    paper = sheet.paper.marked(cell, "cross", size=max(0.5, 3.2 / side))
    assert sheet.counted(paper)[0] in ("cross", "review")


@pytest.fixture(scope="module")
def boxes():
    """3 mm boxes in running Chinese text, for ticks and crosses."""
    return Sheet("boxes", 800_087, (3, 3))


@pytest.mark.parametrize("size", [0.8, 1.2, 2, 3])
def test_ticks_and_crosses_up_to_three_times_their_box(boxes, draw, size):
    (x, y), cross = boxes.cells[0].centre, boxes.cells[-1].centre
    span = 3 * size
    strokes = draw.tick(x + span / 6, y + 0.9 - span / 2, span) + draw.cross(*cross, span)
    assert boxes.counted(boxes.paper.drawn(strokes)) == ["tick", *["blank"] * (len(boxes.cells) - 2), "cross"]


def test_a_box_blacked_in_to_cancel_goes_to_review(boxes, draw):
    cell = boxes.cells[0]
    assert boxes.counted(boxes.paper.drawn(draw.cross(*cell.centre, 3.5)).filled(cell, oval=False))[0] == "review"


def test_a_box_under_correction_fluid_goes_to_review_and_the_rest_is_read(boxes, draw):
    (x, y, width, height), per_mm, printed = boxes.cells[0], boxes.paper.per_mm, boxes.paper.printed.copy()
    left, top, right, bottom = (round(mm * per_mm) for mm in (x - 0.6, y - 0.6, x + width + 0.5, y + height + 0.8))
    printed[top:bottom, left:right] = 255
    paper = Paper(printed, boxes.paper.dpi).drawn(draw.cross(*boxes.cells[1].centre, 3.5))
    assert boxes.counted(paper)[:3] == ["review", "cross", "blank"]


def test_a_cross_on_the_word_beside_an_empty_box_is_reported(boxes):
    cell = boxes.cells[0]
    paper = boxes.paper.marked(Rect(cell.right + 3, cell.y - 0.5, 4, 4), "cross", size=1)
    assert [ink.kind for ink in boxes.read(paper).outside_ink] == ["stray"]


@pytest.mark.parametrize("way", [(1, 0), (0, 1)])
def test_a_box_that_is_out_of_place_is_not_counted_as_blank(way):
    """With no blank to follow, bent paper can move a small box further than its sides are sought."""
    sheet = Sheet("boxes", 800_087, (3, 3), blank=False)
    (x, y, width, height), per_mm, printed = sheet.cells[0], sheet.paper.per_mm, sheet.paper.printed.copy()
    left, top, right, bottom = (round(mm * per_mm) for mm in (x - 3.5, y - 3.5, x + width + 3.5, y + height + 3.5))
    printed[top:bottom, left:right] = 255
    for sign in (-1, 1):  # a box either side of its place, whose near sides pass for its own
        corner = (np.array([x, y]) + sign * 3 * np.array(way)) * per_mm
        cv2.rectangle(printed, corner.round().astype(int), (corner + 3 * per_mm).round().astype(int), 0, 2)
    assert sheet.read(Paper(printed, sheet.paper.dpi)).cells[0].doubt == "lost"


@pytest.mark.parametrize("seed", range(800_050, 800_058))
def test_a_fine_pencil_tick_inside_a_bubble_is_never_counted_as_blank(seed):
    rng, sheet = np.random.default_rng(seed), Sheet("bubbles", seed)
    paper = sheet.paper
    for cell in sheet.cells[::4]:
        paper = paper.marked(cell, "tick", PENS["pencil"]._replace(width=0.25), rng, size=0.8)
    assert "blank" not in sheet.counted(paper)[::4]
