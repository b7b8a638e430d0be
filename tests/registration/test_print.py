"""With a blank or a printed code, the print itself must be this ballot's."""

from functools import cache

import pytest

from ballotocr.paper.simulate import PENS, Line
from tests.registration.sheets import CORNERS, DPI, Ballot, overprinted, table

LISTS = {
    "latin": ["Ada Okafor", "Bruno Haddad", "Chloé Mensah", "Dmitri Moreau", "Esi Silva", "Farid Novák", "Greta Rossi"],
    "chinese": ["王文明", "李建华", "张晓东", "刘志芳", "陈海军", "杨文兰", "赵建平"],
    "numbered": [f"Candidate {number}" for number in range(10, 17)],
}
OTHER_NAME = {"latin": "Hugo Kowalski", "chinese": "周志华", "numbered": "Candidate 17"}
DAMAGE = {
    "office": {"skew": 1},
    "rough": {"skew": 5, "margin": 14, "scale": 0.9, "feed": 0.6, "toner": 0.6, "blur": 0.1, "noise": 4, "turns": 1},
    "photo": {"perspective": 0.2, "bend": 1.5, "shadow": 0.4, "margin": 25, "desk": True, "backing": 110},
}


def printed_with(names, **page):
    return Ballot(table(7, [], x=95, size=(148, 210), names=names, height=11), **page)


@cache
def expected(script):
    return printed_with(LISTS[script], blank_dpi=DPI)


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("change", ["one name", "two swapped", "all moved up"])
@pytest.mark.parametrize("script", LISTS)
def test_other_names_are_set_aside(script, change, damage):
    names = list(LISTS[script])
    if change == "one name":
        names[4] = OTHER_NAME[script]
    elif change == "two swapped":
        names[1], names[3] = names[3], names[1]
    else:
        names = names[1:] + names[:1]
    assert expected(script).outcome(printed_with(names).scan(**DAMAGE[damage])) == "PRINT_DIFFERS"


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("pair", [("郭表", "杨委"), ("王建国", "王建园"), ("Candidate 15", "Candidate 19")])
def test_names_that_look_alike_cannot_change_places(pair, damage):
    own, swapped = ([*LISTS["chinese"][:5], *names] for names in (pair, pair[::-1]))
    ballot = printed_with(own, blank_dpi=DPI)
    assert ballot.outcome(ballot.scan(**DAMAGE[damage])) == "read"
    assert ballot.outcome(printed_with(swapped).scan(**DAMAGE[damage])) == "PRINT_DIFFERS"


WEAR = {
    "struck out": lambda paper: paper.drawn([[(10, 66.7), (48, 66.2)], [(10, 86), (40, 91)], [(10, 91), (40, 86)]]),
    "scribbled out": lambda paper: paper.drawn([[(12 + step, 75 + step % 2 * 5) for step in range(26)]], PENS["felt"]),
    "sealed": lambda paper: paper.sealed((30, 85)),
    "nothing": lambda paper: paper,
}


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("wear", WEAR)
@pytest.mark.parametrize("script", ["latin", "chinese"])
def test_ink_over_the_names_is_not_other_print(script, wear, damage):
    ballot = expected(script)
    assert ballot.outcome(ballot.scan(paper=WEAR[wear](ballot.paper), **DAMAGE[damage])) == "read"


@pytest.mark.parametrize(
    "damage",
    [
        {"photocopies": 2},
        {"folds": (Line(20, 66.5, 0.5, 0.65), Line(18, 60, 90, 0.65))},
        {"mode": "bitonal", "noise": 6, "dpi": 200},
        {"toner": 0.35},
    ],
)
@pytest.mark.parametrize("script", LISTS)
def test_worn_print_is_the_same_print(script, damage):
    ballot = expected(script)
    assert ballot.outcome(ballot.scan(skew=1, **damage)) == "read"


def coded(value, **page):
    """A small table at the top, with the code far below it."""
    source = table(3, [*CORNERS, [60, 10, 6, 6]], y=40)
    source["pages"][0]["code"] = {"area": [80, 282, 51.2, 3], "value": value}
    return Ballot(source, **page)


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("page", [{}, {"blank_dpi": DPI}])
def test_the_printed_code_must_be_this_version_s(page, damage):
    ballot = coded("b5c3a691", **page)
    assert ballot.outcome(ballot.scan(**DAMAGE[damage])) == "read"
    assert ballot.outcome(coded("9a4e71c7").scan(**DAMAGE[damage])) == "CODE_DIFFERS"


@pytest.mark.parametrize("grey", [0, 255], ids=["black backing", "white backing"])
@pytest.mark.parametrize("lost", [[60, 272, 100, 25], [95, 272, 60, 25]], ids=["all", "half"])
@pytest.mark.parametrize(("page", "expected"), [({}, "CODE_UNREADABLE"), ({"blank_dpi": DPI}, "read")])
def test_a_torn_code_is_not_another_ballot_s(page, expected, lost, grey):
    ballot = coded("b5c3a691", **page)
    assert ballot.outcome(ballot.scan(paper=overprinted(ballot.paper, lost, grey), skew=1)) == expected


@pytest.mark.parametrize("grey", [0, 255], ids=["black backing", "white backing"])
def test_a_sheet_that_lost_its_whole_foot_is_read_by_its_print(grey):
    ballot = coded("b5c3a691", blank_dpi=DPI)
    assert ballot.outcome(ballot.scan(paper=overprinted(ballot.paper, [0, 272, 210, 25], grey), skew=1)) == "read"


def test_what_is_left_of_a_torn_code_still_tells_another_ballot():
    other = coded("9a4e71c7")
    image = other.scan(paper=overprinted(other.paper, [110, 272, 60, 25], 255))
    assert coded("b5c3a691", blank_dpi=DPI).outcome(image) == "CODE_DIFFERS"
