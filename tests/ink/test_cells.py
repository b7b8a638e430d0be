"""Cells 0 to 6 are a ruled column, 9 mm each from y = 35, around x = 111. Cells 7 to 10 are ovals."""

import cv2
import numpy as np
import pytest
from scipy import ndimage

from ballotocr.intake.decode import open_image
from ballotocr.layout.model import Rect
from ballotocr.paper.simulate import PENS, Damage, Line, Paper, encode, scan

X = 111


def middle(row):
    return 39.5 + 9 * row


def four_shapes(ballot, draw, pen=PENS["black"]):
    shapes = (draw.tick, draw.ring, draw.cross, draw.dash)
    return ballot.paper.drawn([line for row, shape in enumerate(shapes) for line in shape(X, middle(row))], pen)


FOUR_SHAPES = {0: "tick", 1: "circle", 2: "cross", 3: "bar"}


@pytest.mark.parametrize("pen", ["black", "blue", "red", "pencil", "felt"])
@pytest.mark.parametrize("paper", [{}, {"mode": "colour", "tint": (250, 200, 210)}], ids=["white", "pink"])
def test_every_pen_counts(ballot, draw, pen, paper):
    assert ballot.marks(four_shapes(ballot, draw, PENS[pen]), **paper) == FOUR_SHAPES


@pytest.mark.parametrize(
    "damage",
    [
        {"show_through": 0.15},
        {"dust": 300},
        {"toner": 0.5},
        {"photocopies": 2},
        {"shadow": 0.5},
        {"mode": "bitonal"},
        {"mode": "bitonal", "dpi": 204, "aspect": 0.48},
    ],
    ids=str,
)
def test_wear_adds_no_mark_and_hides_none(ballot, draw, damage):
    assert ballot.marks(four_shapes(ballot, draw), **damage) == FOUR_SHAPES


def test_a_mark_that_crosses_the_rules_belongs_to_one_cell(ballot, draw):
    paper = ballot.paper.drawn(draw.cross(X, middle(1), 12) + draw.ring(X, middle(4) + 1, 11))
    assert ballot.marks(paper) == {1: "cross", 4: "circle"}


def test_a_circle_that_runs_along_both_rules_is_whole(ballot, draw):
    assert ballot.marks(ballot.paper.drawn(draw.ring(X, middle(2), 15, 9))) == {2: "circle"}


def test_a_mark_astride_a_rule_sends_both_cells_to_review(ballot, draw):
    assert ballot.marks(ballot.paper.drawn(draw.cross(X, 53, 11))) == {1: "review", 2: "review"}


def test_marks_that_touch_are_told_apart(ballot, draw):
    paper = ballot.paper.drawn(draw.ring(X, middle(1) + 1, 7.5) + draw.cross(X + 3.5, middle(2) - 1, 7.5))
    assert ballot.marks(paper) == {1: "circle", 2: "cross"}


def test_a_tick_whose_point_meets_the_next_bar_is_never_a_bar(ballot):
    paper = ballot.paper.drawn([[(107, 47), (107.5, 53.2), (114, 47)], [(107.8, 53.6), (112, 60)]])
    assert ballot.marks(paper)[1] in ("tick", "review")


def test_a_dot_is_not_a_vote(ballot):
    assert ballot.marks(ballot.paper.drawn([[(X, middle(0))], [ballot.cells[7].centre]], PENS["felt"])) == {}


def test_cancelled_and_doubled_marks_go_to_review(ballot, draw):
    scribble = [[(X - 4 + step, middle(0) + 3 * (-1) ** step) for step in range(9)]]
    overdrawn = draw.ring(X, middle(2)) + draw.cross(X, middle(2), 7)
    two = draw.tick(X - 5, middle(4), 5) + draw.cross(X + 5, middle(4), 5)
    paper = ballot.paper.drawn(draw.tick(X, middle(0)) + scribble + overdrawn + two)
    assert ballot.marks(paper) == {0: "review", 2: "review", 4: "review"}


def test_an_erased_mark_among_firm_ones_goes_to_review(ballot, draw):
    erased = PENS["black"]._replace(colour=(175, 175, 175))
    assert ballot.marks(four_shapes(ballot, draw).drawn(draw.cross(X, middle(5)), erased)) == FOUR_SHAPES | {
        5: "review"
    }


@pytest.mark.parametrize("kind", ["folds", "streaks"])
@pytest.mark.parametrize(
    "line",
    [Line(X, middle(5)), Line(X, middle(2) + 1), Line(X + 1, 60, 90), Line(26.5, 140, 90)],
    ids=["blank cell", "marked cell", "down the column", "down the ovals"],
)
def test_a_line_across_the_page_is_no_bar_and_spoils_no_mark(ballot, draw, kind, line):
    reading = {kind: (line._replace(darkness=0.35),), "skew": 3}
    assert ballot.marks(four_shapes(ballot, draw), **reading) == FOUR_SHAPES
    assert ballot.outside(four_shapes(ballot, draw), **reading) == []


def test_a_streak_does_not_erase_a_filled_oval(ballot):
    paper = ballot.paper.filled(ballot.cells[8])
    assert ballot.marks(paper, streaks=(Line(*ballot.cells[8].centre),)) in ({8: "filled"}, {8: "review"})


def test_a_dark_pen_is_read_through_a_seal(ballot, draw):
    paper = four_shapes(ballot, draw, PENS["blue"]).sealed((X - 4, middle(3)))
    assert ballot.marks(paper, mode="colour", dpi=300) == FOUR_SHAPES


def test_a_red_pen_under_a_red_seal_is_never_lost(ballot, draw):
    paper = ballot.paper.drawn(draw.cross(X, middle(0)) + draw.cross(X, middle(5)), PENS["red"])
    marks = ballot.marks(paper.sealed((X - 4, middle(5)), 30), mode="colour", dpi=300)
    assert (marks[0], marks[5]) == ("cross", "review")


def test_shaded_rows_are_not_ink(ballot, draw):
    printed = ballot.paper.printed.copy()
    for row in (0, 2, 4, 6):
        band = printed[round((35 + 9 * row) * ballot.paper.per_mm) : round((44 + 9 * row) * ballot.paper.per_mm)]
        band[:, round(16 * ballot.paper.per_mm) : round(122 * ballot.paper.per_mm)] //= 5
        band[:, round(16 * ballot.paper.per_mm) : round(122 * ballot.paper.per_mm)] *= 4
    paper = Paper(printed, ballot.paper.dpi, four_shapes(ballot, draw).inks)
    assert ballot.marks(paper) == FOUR_SHAPES


def test_print_inside_a_cell_is_not_ink(with_blank, draw, reprinted):
    printed, per_mm = with_blank.paper.printed.copy(), with_blank.paper.per_mm
    for row in range(4):
        cv2.putText(printed, str(row), (round((X - 1) * per_mm), round((middle(row) + 1.5) * per_mm)), 0, 0.9, 0, 2)
    for row in range(4, 7):
        corners = np.array([(X - 2.5, middle(row) - 2.5), (X + 2.5, middle(row) + 2.5)]) * per_mm
        cv2.rectangle(printed, *corners.round().astype(int).tolist(), 0, 2)
    ballot = reprinted(Paper(printed, with_blank.paper.dpi))
    assert ballot.marks(ballot.paper) == {}
    assert ballot.marks(ballot.paper.drawn(draw.cross(X, middle(1), 7) + draw.tick(X, middle(5), 7))) == {
        1: "cross",
        5: "tick",
    }


@pytest.mark.parametrize(("pen", "density"), [("black", 2), ("pencil", 1.5), ("blue", 0.5), ("felt", 1)])
def test_an_oval_is_filled_by_a_light_scribble_too(ballot, pen, density):
    assert ballot.marks(ballot.paper.filled(ballot.cells[8], PENS[pen], density=density)) == {8: "filled"}


def test_a_crossed_out_oval_goes_to_review(ballot, draw):
    paper = ballot.paper.filled(ballot.cells[8]).drawn(draw.cross(*ballot.cells[8].centre, 8))
    assert ballot.marks(paper) == {8: "review"}


def test_a_small_tick_in_an_oval_is_neither_blank_nor_filled(ballot, draw):
    assert ballot.marks(ballot.paper.drawn(draw.tick(*ballot.cells[8].centre, 2.6)))[8] in ("tick", "bar", "review")


def test_a_mark_broken_into_crumbs_is_never_blank_or_a_bar(ballot):
    crumbs = [[(X + step, middle(1) + sign * step)] for step in np.arange(-3.6, 3.7, 1.2) for sign in (-1, 1)]
    assert ballot.marks(ballot.paper.drawn(crumbs)) in ({1: "review"}, {1: "cross"})


def test_a_very_pale_mark_on_its_own_goes_to_review(ballot, draw):
    pale = PENS["black"]._replace(colour=(222, 222, 222))
    assert ballot.marks(ballot.paper.drawn(draw.cross(X, middle(1)), pale)) == {1: "review"}


def test_a_narrow_shaded_band_does_not_fill_an_oval(ballot):
    printed, per_mm = ballot.paper.printed.copy(), ballot.paper.per_mm
    band = printed[round(129.3 * per_mm) : round(133.7 * per_mm), round(20 * per_mm) : round(90 * per_mm)]
    band[:] = band * 0.75
    assert ballot.marks(Paper(printed, ballot.paper.dpi).filled(ballot.cells[8])) == {8: "filled"}


def test_a_seal_that_red_marks_cling_to_is_still_a_seal(ballot, draw):
    marks = draw.cross(X + 7, middle(0), 8) + draw.cross(X + 7, middle(5), 8)
    paper = ballot.paper.drawn(marks, PENS["red"]).sealed((X - 3, middle(2) + 4.5), 44)
    assert set(ballot.marks(paper, mode="colour", dpi=300).values()) <= {"review", "cross"}


def test_a_tick_whose_short_arm_is_under_a_fold_is_never_a_bar(ballot):
    paper = ballot.paper.drawn(
        [[(X - 2.4, middle(1) + 0.5), (X - 2, middle(1) + 3), (X + 3, middle(1) - 3)]], PENS["pencil"]
    )
    assert ballot.marks(paper, folds=(Line(X - 2.2, 60, 90, 0.5),))[1] in ("tick", "review")


@pytest.mark.parametrize("x", range(X - 16, X + 17, 4))
def test_no_part_of_a_seal_is_counted_on_a_grey_scan(ballot, x):
    assert set(ballot.marks(ballot.paper.sealed((x, middle(3) + x % 5))).values()) <= {"review"}


@pytest.mark.parametrize("style", ["dotted", "thick", "double"])
def test_other_styles_of_rule_are_not_ink(ballot, draw, reprinted, style):
    printed, per_mm = ballot.paper.printed.copy(), ballot.paper.per_mm
    table = printed[round(33 * per_mm) : round(100 * per_mm), round(98 * per_mm) : round(124 * per_mm)]
    if style == "dotted":
        rows, columns = np.indices(table.shape)
        table[(rows + columns) % 10 < 3] = 255
    else:
        table[:] = (
            cv2.erode(table, np.ones((5, 5))) if style == "thick" else np.minimum(table, np.roll(table, 5, (0, 1)))
        )
    paper = Paper(printed, ballot.paper.dpi)
    ballot = reprinted(paper) if ballot.has_blank else ballot
    assert ballot.marks(Paper(printed, paper.dpi, four_shapes(ballot, draw).inks)) == FOUR_SHAPES


def test_a_slash_that_ends_on_the_arm_of_a_cross_is_never_a_tick(ballot):
    cross = [[(107, 51.5), (113.5, 60)], [(114, 51.5), (106, 59)]]
    assert ballot.marks(ballot.paper.drawn([*cross, [(114.5, 46.5), (108.7, 53.7)]]))[1] in ("bar", "review")


@pytest.mark.parametrize("ring", [(38.3, 15, 9.6), (37.5, 15, 8), (38.5, 16, 9)], ids=str)
def test_the_flat_of_a_ring_just_outside_the_table_is_no_rule(ballot, draw, ring):
    image = open_image(encode([scan(ballot.paper.drawn(draw.ring(X, *ring)), Damage(skew=1))], "jpeg"))
    enclosed = ndimage.binary_fill_holes(cv2.dilate(ballot.reader.crops(image)[0], np.ones((2, 2))))
    assert enclosed.mean() > 0.7  # a whole ellipse covers 0.79 of its box


def test_pale_pencil_on_a_pale_scan_is_read(ballot, draw):
    paper = four_shapes(ballot, draw, PENS["pencil"]._replace(colour=(130, 130, 130)))
    assert ballot.marks(paper, contrast=0.45) == FOUR_SHAPES


def test_a_dash_over_a_cross_from_the_back_is_no_cross(ballot, draw):
    back = PENS["black"]._replace(width=0.8, colour=(195, 195, 195), smear=0.2)
    paper = four_shapes(ballot, draw).drawn(draw.cross(X, middle(3)) + draw.cross(X, middle(5)), back)
    marks = ballot.marks(paper)
    assert marks[3] in ("bar", "review") and marks.get(5, "review") == "review"


@pytest.mark.parametrize("seed", range(4))
def test_no_crease_is_counted(ballot, seed):
    image = open_image(encode([scan(ballot.paper, Damage(creases=120), seed)], "jpeg"))
    reading = ballot.reader.read(image)
    counted = [cell for cell in reading.cells if not cell.doubt and max(cell.probabilities) >= reading.threshold]
    assert {cell.best_guess for cell in counted} == {"blank"}


@pytest.mark.parametrize("row", [1.3, 4.5, 5.2])
def test_the_edge_of_a_hard_shadow_is_no_ink(ballot, draw, row):
    paper = four_shapes(ballot, draw)
    image = scan(paper, Damage(skew=1))
    image[round((35 + 9 * row) * paper.per_mm) :] //= 2
    reading = ballot.reader.read(open_image(encode([image], "jpeg")))
    assert ballot.named(reading) == FOUR_SHAPES and not reading.outside_ink


def test_the_foot_of_a_circle_is_no_dash_in_the_cell_below(ballot, draw):
    assert ballot.marks(ballot.paper.drawn(draw.ring(X, middle(2) + 1.5, 12, 10))) == {2: "circle"}


@pytest.mark.parametrize("level", [120, 200])
def test_a_broad_even_fill_is_not_taken_for_shading(ballot, level):
    printed, per_mm = ballot.paper.printed.copy(), ballot.paper.per_mm
    cv2.ellipse(printed, (round(X * per_mm), round(middle(2) * per_mm)), (70, 33), 0, 0, 360, level, cv2.FILLED)
    assert ballot.marks(Paper(printed, ballot.paper.dpi))[2] in ("filled", "review")


@pytest.mark.parametrize("pen", ["blue", "red"])
def test_solid_fills_are_not_washed_out_with_a_seal(ballot, pen):
    paper = ballot.paper
    for x, y, width, height in ballot.cells[:7:2]:
        paper = paper.filled(Rect(x + 3, y + 1, width - 6, height - 2), PENS[pen], density=3, oval=False)
    assert {0, 2, 4, 6} <= ballot.marks(paper.sealed((111, 66), 42), mode="colour").keys()


def test_an_oval_under_the_rim_of_a_seal_may_hold_a_fill_of_its_colour(ballot):
    paper = ballot.paper.filled(ballot.cells[7], PENS["red"]).filled(ballot.cells[10], PENS["red"])
    x, y = ballot.cells[7].centre
    for distance in (19, 20, 21):
        assert ballot.read(paper.sealed((x, y - distance), 42), mode="colour").cells[7].doubt == "obscured"


def test_a_bar_that_meets_a_rule_gets_a_second_opinion(ballot):
    """It may be a tick whose short arm lies along the rule."""
    cell = ballot.read(ballot.paper.drawn([[(100.3, middle(1) + 3.2), (106, middle(1) - 3)]])).cells[1]
    assert (cell.best_guess, cell.stage) == ("slash", "context")
