"""Names stand from x = 18 in rows of 9 mm from y = 35; the cells are at x = 100 to 122."""

import cv2
import numpy as np
import pytest

from ballotocr.paper.simulate import PENS, Paper


def name_box(ballot, row):
    """Left, right and middle of a printed name, mm."""
    per_mm = ballot.paper.per_mm
    top = round((36.5 + 9 * row) * per_mm)
    letters = ballot.paper.printed[top : top + round(6 * per_mm), : round(99 * per_mm)] < 128
    letters[:, letters.all(axis=0)] = False
    x, y, width, height = cv2.boundingRect(letters.astype("uint8"))
    return x / per_mm, (x + width) / per_mm, (top + y + height / 2) / per_mm


@pytest.mark.parametrize("x", [93, 129])
@pytest.mark.parametrize("shape", ["cross", "tick"])
def test_a_mark_beside_its_cell_is_reported(ballot, draw, x, shape):
    paper = ballot.paper.drawn(getattr(draw, shape)(x, 57.5, 5))
    assert ballot.outside(paper) == [("stray", "Esi Silva")]
    assert ballot.marks(paper) == {}


@pytest.mark.parametrize("pen", ["black", "blue", "pencil"])
def test_a_ringed_or_struck_name_is_reported(with_blank, draw, pen):
    left, right, y = name_box(with_blank, 1)
    ringed = with_blank.paper.drawn(draw.ring((left + right) / 2, y, right - left + 5, 7), PENS[pen])
    struck = with_blank.paper.drawn([[(left, y + 0.5), (right, y - 0.2)]], PENS[pen])
    assert with_blank.outside(ringed) == with_blank.outside(struck) == [("stray", "Bruno Haddad")]


def test_a_mark_that_overshoots_its_cell_is_not_stray(ballot, draw):
    assert ballot.outside(ballot.paper.drawn(draw.tick(119, 57, 9))) == []


@pytest.mark.parametrize("place", [(60, 185), (93, 93.5), (144, 57)], ids=["below", "ignored", "margin"])
def test_ink_off_the_options_rows_means_nothing(ballot, draw, place):
    assert ballot.outside(ballot.paper.drawn(draw.cross(*place, 5))) == []


@pytest.mark.parametrize("mode", ["colour", "grey"])
def test_a_seal_over_the_names_is_not_stray(ballot, mode):
    assert ballot.outside(ballot.paper.sealed((75, 60), 36), mode=mode) == []


@pytest.mark.parametrize("upright", [False, True])
def test_an_imprinted_number_is_not_stray(ballot, upright):
    per_mm = ballot.paper.per_mm
    printed = ballot.paper.printed.T.copy() if upright else ballot.paper.printed.copy()
    x, y = (40, 131) if upright else (72, 59)
    cv2.putText(printed, "00417", (round(x * per_mm), round(y * per_mm)), cv2.FONT_HERSHEY_SIMPLEX, 1.4, 0, 2)
    assert ballot.outside(Paper(printed.T.copy() if upright else printed, ballot.paper.dpi)) == []


def test_a_written_name_is_a_write_in(ballot):
    writing = [[(75 + step, 160.5 + 2 * (-1) ** step) for step in range(20)]]
    assert ballot.outside(ballot.paper.drawn(writing)) == [("write-in", "Someone else")]


@pytest.mark.parametrize("damage", [{}, {"dpi": 204, "aspect": 0.48}], ids=["1-bit", "fax"])
def test_letters_that_a_1_bit_scan_thickens_are_not_a_stroke(with_blank, damage):
    assert with_blank.outside(with_blank.paper, mode="bitonal", **damage) == []


def test_a_struck_name_shows_on_a_1_bit_scan(with_blank):
    left, right, y = name_box(with_blank, 1)
    struck = with_blank.paper.drawn([[(left, y + 0.5), (right, y - 0.2)]])
    assert with_blank.outside(struck, mode="bitonal") == [("stray", "Bruno Haddad")]


def test_words_written_on_an_options_row_are_not_a_number(with_blank):
    words = [[(start + step, 59.8 + 2.2 * (-1) ** step) for step in range(9)] for start in (55, 66, 77)]
    assert with_blank.outside(with_blank.paper.drawn(words)) == [("stray", "Esi Silva")]


def test_the_tip_of_a_large_circle_is_not_stray(ballot, draw):
    assert ballot.outside(ballot.paper.drawn(draw.ring(119, 57.5, 13, 8))) == []


@pytest.mark.parametrize("mode", ["grey", "bitonal"])
@pytest.mark.parametrize("shape", ["cross", "tick", "ring"])
def test_a_small_mark_on_a_bold_name_is_reported(with_blank, draw, reprinted, shape, mode):
    ballot = reprinted(Paper(cv2.erode(with_blank.paper.printed, np.ones((2, 2))), with_blank.paper.dpi))
    left, right, y = name_box(ballot, 1)
    paper = ballot.paper.drawn(getattr(draw, shape)((left + right) / 2, y, 3.6))
    assert ballot.outside(ballot.paper, mode=mode) == []
    assert ballot.outside(paper, mode=mode) == [("stray", "Bruno Haddad")]


def test_the_tail_of_writing_in_an_ignored_area_is_not_stray(with_blank):
    writing = [[(70 + step, 93 + 2 * (-1) ** step) for step in range(8)] + [(80, 91), (79, 84.5), (75, 85)]]
    assert with_blank.outside(with_blank.paper.drawn(writing)) == []


def test_a_picture_beside_the_table_may_come_out_dark(with_blank, reprinted):
    def pictured(tint):
        """Thin lines on a tint, in a frame 3 mm from the cells."""
        printed, per_mm = with_blank.paper.printed.copy(), with_blank.paper.per_mm
        left, top, right, bottom = (round(mm * per_mm) for mm in (125, 38, 145, 70))
        cv2.rectangle(printed, (left, top), (right, bottom), tint, cv2.FILLED)
        cv2.rectangle(printed, (left, top), (right, bottom), 0, 3)
        for y in range(top, bottom - 60, 70):
            cv2.line(printed, (left, y), (right, y + 60), 0, 3)
            if tint < 128:  # a scanner's sharpening leaves a bright fringe
                cv2.line(printed, (left, y + 7), (right, y + 67), 200, 2)
        return Paper(printed, with_blank.paper.dpi)

    assert reprinted(pictured(180)).outside(pictured(85)) == []
