"""Sheets that must be found, with every cell in its place."""

import io

import cv2
import numpy as np
import pytest
from PIL import Image

from ballotocr.imaging.outline import _four_sides
from ballotocr.paper.simulate import Corner, Line, Paper
from tests.registration.sheets import CORNERS, DPI, Ballot, find, form, overprinted, table

KINDS = [(name, False) for name in ("committee", "appraisal", "delegates", "branch", "ward", "ovals")]
KINDS += [("ward", True), ("delegates", True)]
DAMAGE = {
    "straight": {},
    "skewed": {"skew": 6, "margin": 14},
    "quarter turn": {"turns": 1, "skew": -1},
    "upside down": {"turns": 2, "skew": 1, "shift": (2, -2)},
    "three quarters": {"turns": 3, "skew": -5, "margin": 14, "backing": 20},
    "reduced": {"scale": 0.9, "skew": 1},
    "uneven feed": {"feed": 0.6, "skew": -1},
    "worn": {"toner": 0.5, "show_through": 0.15, "dust": 80, "photocopies": 1},
    "folded": {"folds": (Line(100, 99, 1), Line(74, 100, 90)), "streaks": (Line(120, 50, 90),), "skew": 2},
    "photo": {"perspective": 0.2, "bend": 1.5, "shadow": 0.4, "skew": 7, "margin": 28, "desk": True, "backing": 110},
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize(("name", "blank"), KINDS)
def test_every_kind_of_form_is_found(name, blank, damage):
    ballot = form(name, blank)
    assert ballot.outcome(ballot.scan(**DAMAGE[damage])) == "read"


@pytest.mark.parametrize("corner", [Corner(0, 36), Corner(1, 20, folded=True)])
@pytest.mark.parametrize("name", ["committee", "appraisal", "delegates", "ward", "ovals"])
def test_a_lost_corner_may_take_a_mark_with_it(name, corner):
    corner = corner._replace(size=42) if (name, corner.which) == ("delegates", 0) else corner
    ballot = form(name)
    assert ballot.outcome(ballot.scan(corner=corner, skew=2, turns=2, margin=8, backing=20)) == "read"


@pytest.mark.parametrize("turns", [0, 2])
def test_a_photo_whose_only_mark_is_torn_off(turns):
    ballot = form("delegates")
    assert ballot.outcome(ballot.scan(corner=Corner(0, 42), turns=turns, **DAMAGE["photo"])) == "read"


@pytest.mark.parametrize("name", ["ward", "ovals"])
def test_few_marks_place_a_photo_that_shows_no_edge_of_the_paper(name):
    ballot = form(name)
    assert ballot.outcome(ballot.scan(perspective=0.1, skew=3, margin=12, backing=245)) == "read"


@pytest.mark.parametrize("tags", [{}, {"dpi": (204, 98)}])
@pytest.mark.parametrize(("name", "blank"), KINDS)
def test_a_fax_has_oblong_pixels(name, blank, tags):
    ballot, file = form(name, blank), io.BytesIO()
    image = ballot.scan(dpi=204, aspect=98 / 204, mode="bitonal", skew=1, turns=2)
    Image.fromarray(image).convert("1").save(file, "TIFF", compression="group4", **tags)
    assert ballot.outcome(file.getvalue()) == "read"


@pytest.mark.parametrize("damage", ["upside down", "photo"])
def test_the_blank_may_be_a_small_picture(damage):
    ballot = Ballot("ward", blank_dpi=60, reference_marks=[])
    assert ballot.outcome(ballot.scan(**DAMAGE[damage])) == "read"


@pytest.mark.parametrize("page", [{}, {"blank_dpi": DPI, "reference_marks": []}])
@pytest.mark.parametrize("backing", [20, 235])
def test_the_paper_may_be_larger_than_the_page(page, backing):
    ballot = Ballot(table(8, [[5, 5, 6, 6], [139, 5, 6, 6]], x=100, y=40, size=(150, 130)), **page)
    image = ballot.scan()
    image = cv2.copyMakeBorder(image, 300, 680, 100, 250, cv2.BORDER_CONSTANT, value=245)
    cv2.putText(image, "Return this paper to the office by noon", (100, 1400), cv2.FONT_HERSHEY_SIMPLEX, 1.5, 0, 3)
    image[100:135, 100:135] = 0  # a logo
    assert ballot.outcome(cv2.copyMakeBorder(image, *[40] * 4, cv2.BORDER_CONSTANT, value=backing)) == "read"


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("marks", [4, 2, 1, 0])
def test_each_position_may_be_a_millimetre_out(marks, seed):
    rng = np.random.default_rng(seed)
    true = Ballot(table(14, CORNERS[:marks]))
    measured = table(14, [[*(mark[:2] + rng.uniform(-1, 1, 2)).tolist(), 6, 6] for mark in CORNERS[:marks]])
    xs, ys = (140 + 18 * np.arange(3) + rng.uniform(-1, 1, 3)), (50 + 9 * np.arange(15) + rng.uniform(-1, 1, 15))
    measured["contests"][0]["options"] = [
        {
            "name": str(row),
            "cells": {
                name: np.array([xs[at], ys[row], xs[at + 1] - xs[at], ys[row + 1] - ys[row]]).tolist()
                for at, name in enumerate(["for", "against"])
            },
        }
        for row in range(14)
    ]
    assert Ballot(measured).outcome(true.scan(skew=1, turns=2 * seed)) == "read"


def ruled(style):
    """A table's layout on a page whose rules are drawn in this style."""
    source = table(12)
    printed = Ballot(source).paper.printed
    printed = overprinted(Paper(printed, DPI), [(138, 49, 40, 111)], 255)
    lines = [(140, 50 + 9 * row, 36, 0) for row in range(13)] + [(140 + 18 * at, 50, 0, 108) for at in range(3)]
    rects = []
    for x, y, width, height in lines:
        if style in ("dotted", "dashed"):
            period, length = (0.9, 0.35) if style == "dotted" else (3, 1.8)
            for along in np.arange(0, width + height, period):
                rects.append((x + along, y - 0.17, length, 0.35) if width else (x - 0.17, y + along, 0.35, length))
        else:
            for aside, thick in [(0, 1.3)] if style == "thick" else [(-0.4, 0.25), (0.4, 0.25)]:
                rects.append((x + aside - thick / 2, y + aside - thick / 2, width + thick, height + thick))
    return source, overprinted(printed, rects)


@pytest.mark.parametrize("marks", [4, 1])
@pytest.mark.parametrize("style", ["dotted", "dashed", "thick", "double"])
def test_rules_of_any_style(style, marks):
    source, paper = ruled(style)
    ballot = Ballot(source, overprinted(paper, CORNERS[marks:], 255), reference_marks=CORNERS[:marks])
    assert ballot.outcome(ballot.scan(skew=1.5, turns=2)) == "read"


def test_a_page_with_hundreds_of_listed_timing_marks():
    marks = [[x, y, 4, 2.5] for x in (8, 198) for y in np.arange(10, 286, 5.0).tolist()]
    marks += [[x, y, 4, 2.5] for y in (10, 285) for x in range(15, 192, 7)]
    ballot = Ballot(table(14, marks))
    assert ballot.outcome(ballot.scan(skew=1, turns=2)) == "read"


def test_more_edges_than_opencv_resamples_at_once():
    source = table(60, [[10, 10, 6, 6], [400, 10, 6, 6], [10, 400, 6, 6]], size=(420, 420))
    source["contests"][0]["options"] = [
        {
            "names": list(map(str, range(60))),
            "step": [0, 6],
            "cells": {str(at): [60 + 8 * at, 30, 8, 6] for at in range(40)},
        }
    ]
    source["contests"][0] |= {"approves": "0"}
    ballot = Ballot(source)
    assert ballot.outcome(ballot.scan(skew=0.5)) == "read"


def test_an_outline_with_a_flat_corner_is_no_sheet():
    assert _four_sides(np.float32([[[289.1, 349.6]], [[114.9, 350]], [[3.7, 350.4]], [[3.4, 0.9]]])) is None


@pytest.mark.parametrize("turns", [0, 1])
@pytest.mark.parametrize("at", [0.3, 0.42, 0.55])
def test_a_stall_in_the_feeder_is_undone(at, turns):
    ballot = Ballot(table(18), blank_dpi=DPI)
    image = ballot.scan(skew=1)
    stall, lines = round(at * len(image)), round(4 * DPI / 25.4)
    repeats = np.ones(len(image), int)
    repeats[stall : stall + lines] = 2  # 4 mm of paper take 8
    stalled = np.ascontiguousarray(np.rot90(image.repeat(repeats, axis=0), turns))
    assert ballot.outcome(stalled) == "read"
    assert find(stalled, [ballot.side]).comparison.astray < 0.01
