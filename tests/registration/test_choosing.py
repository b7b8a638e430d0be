"""Which side an image shows and which way up: the right answer or a refusal, never another answer."""

from functools import cache
from itertools import product

import cv2
import numpy as np
import pytest

from ballotocr.paper.simulate import PRESETS, Corner, Paper, scan
from tests.registration.sheets import CORNERS, DPI, Ballot, dotted, find, form, outcome, overprinted, shows_dots, table


def chosen(image, ballots):
    location = find(image, [ballot.side for ballot in ballots])
    assert shows_dots(location)
    return [ballot.side.key for ballot in ballots].index(location.side.key)


STYLES = {
    "other cells": lambda: [Ballot(table(10)), Ballot(table(8, x=100, y=120))],
    "fewer rows": lambda: [Ballot(table(10)), Ballot(table(11)), Ballot(table(14))],
    "fewer rows and no marks": lambda: [Ballot(table(10, [])), Ballot(table(14, []))],
    "fewer rows, with blanks": lambda: [Ballot(table(rows, []), blank_dpi=DPI) for rows in (10, 11, 16)],
    "one more mark": lambda: [Ballot(table(10)), Ballot(table(10, [*CORNERS, [60, 10, 6, 6]]))],
    "other names": lambda: [
        Ballot(table(6, [], names=[f"{name} {letter}" for letter in "ABCDEF"]), blank_dpi=DPI)
        for name in ("Ada Okafor", "Bruno Haddad")
    ],
}


@pytest.mark.parametrize("turns", [0, 2])
@pytest.mark.parametrize("difference", STYLES)
def test_the_style_comes_from_the_image(difference, turns):
    ballots = STYLES[difference]()
    found = [chosen(ballot.scan(turns=turns, skew=1), ballots) for ballot in ballots]
    assert found == list(range(len(ballots)))


def test_a_damaged_sheet_is_not_read_as_the_style_with_fewer_rows():
    short, long = Ballot(table(10)), Ballot(table(24))
    image = long.scan(paper=overprinted(long.paper, [(135, 252, 50, 20)], 255))
    assert outcome(image, [short.side, long.side]) == "LINES_DO_NOT_FIT"


@pytest.mark.parametrize("page", [{}, {"blank_dpi": DPI, "reference_marks": []}])
def test_a_side_with_no_cells(page):
    source = table(10)
    source["pages"].append({"size": [210, 297], "reference_marks": [*CORNERS[:3], [100, 281, 6, 6]]})
    print_of_notes = Ballot(table(12, source["pages"][1]["reference_marks"], x=100, y=130)).paper
    ballots = [Ballot(source), Ballot(source, print_of_notes, number=2, **page)]
    assert [chosen(ballot.scan(turns=2), ballots) for ballot in ballots] == [0, 1]


def test_a_table_that_fits_both_ways_up_is_a_question():
    ballot = Ballot(table(11, [*CORNERS, [24, 11.5, 16, 3]], x=87, y=99))
    assert ballot.outcome(ballot.scan(turns=2)) == "read"
    assert ballot.outcome(ballot.scan(turns=2, corner=Corner(0, 56))) == "two-fits"


def two_tables_abreast():
    """Turned over, its cells fall on the first letters of the names, between the same level rules."""
    source, rows = table(24, x=85, y=52.5, columns=("for",), height=8), range(24)
    source["contests"].append(table(24, x=180, y=52.5, columns=("for",), height=8)["contests"][0] | {"id": "others"})
    printed = overprinted(Paper(np.full((1754, 1240), 255, np.uint8), DPI), CORNERS).printed
    for left, row in product((12, 107), rows):
        x, rule, right, y, foot = (
            round(mm * DPI / 25.4) for mm in (left, left + 73, left + 91, 52.5 + 8 * row, 60.5 + 8 * row)
        )
        for end in (rule, right):
            cv2.rectangle(printed, (x, y), (end, foot), 0)
        cv2.putText(printed, f"Hillel Mihill {row}", (x + 8, foot - 12), cv2.FONT_HERSHEY_SIMPLEX, 0.9, 0, 2)
    return Ballot(source, Paper(printed, DPI))


@pytest.mark.parametrize("turns", [0, 2])
def test_a_column_of_names_is_no_rule(turns):
    ballot = two_tables_abreast()
    assert ballot.outcome(ballot.scan(turns=turns, skew=1)) == "read"


def with_heading_row(rows, marks, **place):
    """A table printed with one row more than it has options, so that its lines also fit a row up."""
    listed = table(rows, marks, **place)
    printed = table(rows + 1, marks, **place | {"y": place["y"] - place["height"]})
    return Ballot(listed, Ballot(printed).paper)


@pytest.mark.parametrize("shift", [-9, -7, 7, 9])
@pytest.mark.parametrize(("margin", "cut"), [(0, 0), (10, 0), (0, 18), (10, 18)])
def test_a_table_with_no_marks_that_lay_off_centre_on_the_scanner_is_not_read_a_row_off(shift, margin, cut):
    ballot = with_heading_row(12, [], y=60, height=9)
    image = ballot.scan(shift=(0, shift), margin=margin, backing=20 if cut else 235)
    assert ballot.outcome(image[: len(image) - round(cut * ballot.paper.per_mm)]) in {"read", "two-fits"}


PAPER_WHITE = 245  # a backing on which no edge of the sheet shows


@pytest.mark.parametrize("turns", [0, 2])
@pytest.mark.parametrize(("shift", "expected"), [(0, "read"), (7, "two-fits"), (9, "two-fits"), (12, "two-fits")])
def test_the_middle_of_an_image_does_not_make_a_heading_the_first_row(shift, expected, turns):
    ballot = with_heading_row(12, [], y=60, height=9)
    image = ballot.scan(shift=(0, shift), backing=PAPER_WHITE)
    assert ballot.outcome(np.rot90(image, turns).copy()) == expected


def test_a_scan_that_begins_before_its_paper_is_not_read_a_row_off():
    ballot = with_heading_row(12, [], y=60, height=9)
    image = np.pad(ballot.scan(backing=PAPER_WHITE), [(80, 0), (0, 0)], mode="edge")
    assert ballot.outcome(image) == "two-fits"


def test_a_spare_row_at_the_foot_needs_the_edges_of_the_paper_or_a_blank():
    listed, paper = table(12, []), Ballot(table(13, [])).paper
    ballot, with_blank = Ballot(listed, paper), Ballot(listed, paper, blank_dpi=DPI)
    assert ballot.outcome(ballot.scan(margin=10, backing=20)) == "read"
    assert ballot.outcome(ballot.scan(backing=PAPER_WHITE)) == "two-fits"
    assert with_blank.outcome(ballot.scan(backing=PAPER_WHITE)) == "read"


@pytest.mark.parametrize("shift", [(0, 0), (-2, -7), (0, -8), (3, 9), (-1, 4)])
@pytest.mark.parametrize(("rows", "height", "x", "y", "mark"), [(19, 8, 66, 86, 1), (12, 9, 158, 99, 0)])
def test_a_narrow_table_is_not_sheared_by_a_row_to_suit_its_only_mark(rows, height, x, y, mark, shift):
    marks, column = [CORNERS[mark]], {"x": x, "height": height, "columns": ["vote"]}
    printed = table(rows + 2, marks, y=y - height, **column)
    ballot = Ballot(table(rows, marks, y=y, **column), Ballot(printed).paper)
    allowed = {"read", "two-fits"} if any(shift) else {"read"}
    assert ballot.outcome(ballot.scan(shift=shift, skew=1, backing=PAPER_WHITE)) in allowed


def test_styles_that_share_their_only_mark():
    ballots = [Ballot(table(rows, CORNERS[:1])) for rows in (10, 11, 14)]
    assert [chosen(ballot.scan(skew=1, shift=(2, -2)), ballots) for ballot in ballots] == [0, 1, 2]


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("marks", [1, 2])
@pytest.mark.parametrize("name", ["ward", "ovals"])
def test_lone_targets_on_a_steep_photo_are_never_misplaced(name, marks, seed):
    ballot = with_first_marks(name, marks)
    image = ballot.scan(seed, perspective=0.25, bend=2, skew=seed, margin=28, desk=True, backing=140)
    assert ballot.outcome(image) in {"read", "NOT_FOUND", "LINES_DO_NOT_FIT", "AMBIGUOUS", "two-fits"}


@cache
def with_first_marks(name, count):
    return Ballot(name, reference_marks=form(name).source["pages"][0]["reference_marks"][:count])


@pytest.mark.parametrize("seed", range(20))
def test_random_tables_are_never_misplaced(seed):
    rng = np.random.default_rng(seed)
    place = {"x": int(rng.integers(70, 150)), "y": int(rng.integers(50, 110)), "height": int(rng.integers(8, 12))}
    ballot = with_heading_row(int(rng.integers(4, 15)), CORNERS[: seed % 5], **place)
    paper, rects = dotted(ballot.paper, ballot.side), [cell.rect for cell in ballot.side.cells]
    outcomes = [
        ballot.outcome(scan(paper, PRESETS[name].draw(rects, rng), rng)) for name in ("office", "rough", "photo")
    ]
    assert outcomes[0] == "read"
    assert not {"misplaced", "empty", "TWO_SHEETS"} & set(outcomes)
