"""A marked sheet given as a blank would lose its marked cells, so it is refused. Print that is like a mark is not."""

import pytest

from ballotocr.errors import BallotError
from ballotocr.layout.load import load_form
from ballotocr.layout.model import Rect
from ballotocr.paper.detect import survey_files
from ballotocr.paper.simulate import PENS, Damage, Paper, save, scan
from tests.paper.forms import KINDS, MARK, RuledForm, worst_miss


def marked_file(folder, form, cells, shape, size=0.8):
    paper = Paper(form.picture(), 200)
    for seed, cell in enumerate(cells):
        paper = paper.marked(Rect(*cell), shape, PENS["blue"], seed, size)
    return save([scan(paper)], folder / "sheet.jpg")


def found_cells(file):
    return [cell for group in survey_files([file])[0].groups for cell in group.cells]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("place", [0, 1, -1])
def test_one_mark_is_enough_and_the_message_says_where(tmp_path, kind, place):
    form = RuledForm(kind, KINDS.index(kind) + 16)
    cell = Rect(*form.cells[place])
    with pytest.raises(BallotError, match=r"sheet\.jpg is a marked ballot") as refusal:
        survey_files([marked_file(tmp_path, form, [cell], "filled" if kind == "ovals" else "tick")])
    assert [int(word) for word in str(refusal.value).split() if word.isdigit()] == pytest.approx(cell.centre, abs=1)


@pytest.mark.parametrize("shape", ["tick", "circle", "cross"])
def test_a_table_with_every_cell_marked_is_not_lost_beside_an_empty_one(tmp_path, shape):
    form = RuledForm("two_up", 20)
    with pytest.raises(BallotError, match="is a marked ballot"):
        survey_files([marked_file(tmp_path, form, form.cells[: len(form.cells) // 2], shape)])


@pytest.mark.parametrize("kind", ["right", "chinese"])
def test_a_tick_that_cuts_its_cell_in_two(tmp_path, kind):
    form = RuledForm(kind, KINDS.index(kind) + 16)
    cell = Rect(*form.cells[1])
    x, bottom = cell.centre[0], cell.bottom - 0.2
    paper = Paper(form.picture(), 200).drawn([[(x - 3.5, bottom - 3.5), (x, bottom), (x + 0.5, cell.y - 1)]])
    with pytest.raises(BallotError, match="is a marked ballot"):
        survey_files([save([scan(paper)], tmp_path / "sheet.jpg")])


class PrintLikeMarks(RuledForm):
    def symbols_over_the_columns(self):
        rows = [["Name", "O", "X"], ["Ada Li", MARK, MARK], ["Otto Li", MARK, MARK]]
        self.true = self._grid(20, 50, [80, 20, 20], [10] * 3, rows, False)

    def a_key_to_the_symbols(self):
        self._grid(20, 100, [20] * 2, [10] * 2, [["For", "Against"], ["○", "×"]], False)
        self.true = self._grid(20, 50, [80, 20], [10] * 2, [["Ada Li", MARK], ["Otto Li", MARK]], False)

    def a_second_header(self):
        rows = [["Chair", "Vote"], ["Ada Li", MARK], ["Olga Li", MARK], ["Clerk", "Vote"], ["Otto Li", MARK]]
        self.true = self._grid(20, 50, [80, 20], [10] * 5, rows, False)

    def a_circle_in_each_cell(self):
        self._grid(20, 50, [80, 20], [10] * 3, [["Ada Li", ""], ["Olga Li", ""], ["Otto Li", ""]], False)
        self.true = [(107, y, 6, 6) for y in (52, 62, 72)]
        self.canvas.setLineWidth(0.8)
        for x, y, width, height in (self._placed(*cell) for cell in self.true):
            self.canvas.ellipse(x, y, x + width, y + height)


@pytest.mark.parametrize("kind", [name for name in vars(PrintLikeMarks) if not name.startswith("_")])
@pytest.mark.parametrize("damage", [Damage(), Damage(mode="bitonal", noise=6)], ids=["grey", "bitonal"])
def test_print_is_no_vote(tmp_path, kind, damage):
    form = PrintLikeMarks(kind, 3)
    file = save([scan(Paper(form.picture(), 200), damage)], tmp_path / "blank.png")
    assert worst_miss(found_cells(file), form.true) <= 0.6


def test_the_command_writes_nothing_unless_told_that_the_mark_is_print(ballotocr, tmp_path, form, paper):
    cells, out = [cell.rect for cell in form.layout.cells(1)], tmp_path / "draft.yaml"
    sheet = save([scan(paper.marked(cells[0], "cross"))], tmp_path / "sheet.jpg")
    assert (
        "a mark 177 mm from the left and 56 mm from the top"
        in ballotocr("detect", sheet, "--out", out, status=1).stderr
    )
    assert list(tmp_path.iterdir()) == [sheet]
    ballotocr("detect", sheet, "--out", out, "--unmarked")
    assert worst_miss([cell.rect for cell in load_form(out).layout.cells(1)], cells[1:]) <= 0.3
