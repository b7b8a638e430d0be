"""Images that must be set aside or called empty, and look-alikes that must not be."""

import cv2
import numpy as np
import pytest

from ballotocr.paper.simulate import Corner, Damage, Line, Paper, encode, scan
from tests.registration.sheets import CORNERS, DPI, Ballot, form, overprinted, table

KINDS = [("committee", False), ("delegates", False), ("branch", False), ("ward", True)]
NOT_THIS_BALLOT = {"NOT_FOUND", "LINES_DO_NOT_FIT", "PRINT_DIFFERS"}


def back(ballot, show_through=0.0, **damage):
    printed = cv2.GaussianBlur(np.fliplr(ballot.paper.printed), (0, 0), 0.7)
    return scan(Paper(255 - cv2.convertScaleAbs(255 - printed, alpha=show_through), DPI), Damage(**damage))


BACKS = {
    "plain": {},
    "show-through": {"show_through": 0.12, "noise": 4},
    "thin paper": {"show_through": 0.3, "skew": 1},
    "streaks": {"streaks": (Line(50, 50, 90), Line(120, 50, 90)), "folds": (Line(70, 100, 1),), "dust": 60},
    "black backing": {"backing": 20, "margin": 14, "skew": 4, "corner": Corner(2), "show_through": 0.1},
    "bitonal": {"mode": "bitonal", "dust": 40},
}


@pytest.mark.parametrize("damage", BACKS)
@pytest.mark.parametrize(("name", "blank"), KINDS)
def test_a_blank_back_is_empty(name, blank, damage):
    ballot = form(name, blank)
    assert ballot.outcome(back(ballot, **BACKS[damage])) == "empty"


@pytest.mark.parametrize("strength", [0.08, 0.15, 0.3])
@pytest.mark.parametrize(("name", "blank"), [*KINDS, ("ovals", False)])
def test_a_faint_ballot_is_never_empty(name, blank, strength):
    ballot = form(name, blank)
    faint = Paper(255 - cv2.convertScaleAbs(255 - ballot.paper.printed, alpha=strength), DPI)
    assert ballot.outcome(ballot.scan(paper=faint, skew=1)) in {"read", "TOO_FAINT", "lost-fiducial"}


@pytest.mark.parametrize("strength", [0.2, 0.3])
def test_a_faint_ballot_is_not_the_back_that_shows_through_it(strength):
    ballot = Ballot(table(8, [], x=110))
    darkness = 255.0 - ballot.paper.printed
    off_centre = np.roll(darkness, round(8 * ballot.paper.per_mm), axis=0)
    paper = Paper((255 - strength * np.maximum(off_centre, np.fliplr(darkness) / 4)).astype(np.uint8), DPI)
    assert ballot.outcome(scan(paper, Damage(skew=1))) != "empty"


@pytest.mark.parametrize("other", ["committee", "appraisal", "delegates", "branch", "ward", "ovals"])
@pytest.mark.parametrize(("name", "blank"), [*KINDS, ("appraisal", False), ("ward", False), ("ovals", False)])
def test_another_form_is_set_aside(name, blank, other):
    allowed = {"read"} if name == other else NOT_THIS_BALLOT
    assert form(name, blank).outcome(form(other).scan(skew=1)) in allowed


@pytest.mark.parametrize("padded", [False, True])
@pytest.mark.parametrize("half", [np.s_[:850], np.s_[850:], np.s_[:, :650]])
@pytest.mark.parametrize(("name", "blank"), [("committee", False), ("branch", False), ("appraisal", True)])
def test_half_a_page_is_set_aside(name, blank, half, padded):
    ballot = form(name, blank)
    whole = ballot.scan()
    image = np.full_like(whole, 235)
    image[half] = whole[half]
    assert ballot.outcome(image if padded else whole[half]) in NOT_THIS_BALLOT


@pytest.mark.parametrize("turns", [0, 2])
def test_a_mirrored_page_is_set_aside_even_if_its_cells_are_symmetrical(turns):
    ballot = Ballot(table(14, x=87), blank_dpi=DPI)
    assert ballot.outcome(ballot.scan(turns=turns)) == "read"
    assert ballot.outcome(ballot.scan(turns=turns, mirrored=True)) in NOT_THIS_BALLOT


def overlapping(ballot, offset, skew, backing):
    """One sheet on another, on a scanner that shows both whole."""
    sheet = ballot.scan()
    height, width = sheet.shape
    shift = np.multiply(offset, ballot.paper.per_mm)
    size = (np.array([width, height]) + abs(shift) + 120).astype(int)
    image = np.full(size[::-1], backing, np.uint8)
    for place, angle in ((60 + (-shift).clip(0), 0), (60 + shift.clip(0), skew)):
        matrix = cv2.getRotationMatrix2D((width / 2, height / 2), angle, 1) + np.c_[np.zeros((2, 2)), place]
        cv2.warpAffine(sheet, matrix, size.tolist(), image, borderMode=cv2.BORDER_TRANSPARENT)
    return image


@pytest.mark.parametrize("backing", [20, 235])
@pytest.mark.parametrize("offset", [(0, 60), (0, -120), (50, 0), (-70, 0), (25, 30), (-40, 60), (90, 130), (215, 0)])
@pytest.mark.parametrize(("name", "blank"), KINDS)
def test_overlapping_sheets_are_set_aside(name, blank, offset, backing):
    ballot = form(name, blank)
    assert ballot.outcome(overlapping(ballot, offset, 2, backing)) in {"TWO_SHEETS", "AMBIGUOUS", *NOT_THIS_BALLOT}


@pytest.mark.parametrize("offset", [(12, 14), (0, 31), (-9, 20)])
@pytest.mark.parametrize("name", ["committee", "appraisal"])
def test_a_sheet_that_shows_through_another_is_set_aside(name, offset):
    ballot = form(name)
    top, under = ballot.scan(), ballot.scan(shift=offset, backing=245)
    assert ballot.outcome(np.minimum(top, under)) in {"TWO_SHEETS", "AMBIGUOUS", *NOT_THIS_BALLOT}


UNLISTED = {
    "corner marks": CORNERS[2:],
    "a pair like the listed one": [[10, 250, 6, 6], [194, 250, 6, 6]],
    "logos": [[30, 22, 7, 7], [170, 22, 6, 6], [100, 260, 12, 12]],
    "timing marks": [[x, y, 6, 5] for x in (10, 194) for y in range(30, 280, 12)],
    "filled cells": [[146, 51.5 + 9 * row, 6, 6] for row in (1, 2, 5, 6, 8)],
    "punched holes": [[8, 108, 6, 6], [8, 188, 6, 6]],
}


@pytest.mark.parametrize("damage", [{"turns": 2}, {"skew": 4, "margin": 16, "backing": 20, "scale": 0.9}])
@pytest.mark.parametrize("marks", [1, 2])
@pytest.mark.parametrize("extras", UNLISTED)
def test_solid_print_that_the_layout_does_not_list_is_no_second_sheet(extras, marks, damage):
    ballot = Ballot(table(14, CORNERS[:marks]))
    assert ballot.outcome(ballot.scan(paper=overprinted(ballot.paper, UNLISTED[extras]), **damage)) == "read"


@pytest.mark.parametrize("name", ["committee", "delegates", "branch"])
def test_a_ballot_out_of_focus_is_not_empty(name):
    ballot = form(name)
    assert ballot.outcome(ballot.scan(blur=1.5)) in {"TOO_FAINT", *NOT_THIS_BALLOT}


def test_a_page_too_small_on_its_image():
    ballot = form("committee")
    assert ballot.outcome(ballot.scan(dpi=55)) == "TOO_COARSE"


def patterns():
    rng = np.random.default_rng(0)
    rows, columns = np.indices((900, 700))
    return {
        "one pixel": np.full((1, 1), 255),
        "a strip": rng.integers(256, size=(3, 5000)),
        "a ribbon": rng.integers(256, size=(64, 9000)),
        "a thumbnail": rng.integers(256, size=(70, 64)),
        "black": np.zeros((900, 700)),
        "noise": rng.integers(256, size=(900, 700)),
        "chessboard": (rows // 70 + columns // 70) % 2 * 255,
        "stripes": rows // 4 % 2 * 255,
        "squares": ((rows % 40 > 16) | (columns % 40 > 16)) * 255,
    }


@pytest.mark.parametrize("pattern", patterns())
@pytest.mark.parametrize(("name", "blank"), [*KINDS, ("ovals", False)])
def test_an_image_of_no_paper_is_not_found(name, blank, pattern):
    image = encode([patterns()[pattern].astype(np.uint8)], "png")
    assert form(name, blank).outcome(image) == "NOT_FOUND"


def test_a_lost_row_of_a_table_is_not_excused_by_a_blank():
    """On a photo it may mean that the cells have slipped by a row."""
    ballot = Ballot(table(20, columns=("for",)), blank_dpi=DPI)
    assert ballot.outcome(ballot.scan(paper=overprinted(ballot.paper, [(139, 49, 21, 9)], 255))) == "LINES_DO_NOT_FIT"
