import pytest
from PIL import Image, ImageDraw

from ballotocr.layout.load import load_form, load_forms

CENTRED = """\
id: one
pages:
  - size: [200, 300]
    reference_marks: [[10, 10, 6, 6], [184, 284, 6, 6]]
contests:
  - id: c
    seats: 1
    marks: [tick]
    options: [{cell: [90, 140, 20, 10], step: [0, 10], names: [Ada, Bo]}]
"""
MARKS = "reference_marks: [[10, 10, 6, 6], [184, 284, 6, 6]]"
ODD_MARK = ("[[10, 10, 6, 6], ", "[[10, 10, 6, 6], [30, 10, 6, 6], ")


def blank(path, heading):
    picture = Image.new("L", (800, 1200), 255)
    pen = ImageDraw.Draw(picture)
    pen.rectangle((360, 560, 439, 639), outline=0)
    pen.text((100, 100), heading, 0, font_size=16)
    picture.save(path)
    return f"blank: {path.name}"


@pytest.mark.parametrize("changes", [(), (MARKS, ""), ("[90, 140,", "[90.4, 140.5,")])
def test_a_page_that_is_the_same_upside_down_is_refused(layout_file, refusal, changes):
    message = refusal(layout_file(*changes, text=CENTRED))
    assert "line 3: page 1: its marks and cells look the same upside down" in message
    assert "add a `blank`" in message


@pytest.mark.parametrize("changes", [ODD_MARK, ("[90, 140,", "[120, 140,"), (MARKS, "", "[90, 140,", "[90, 135,")])
def test_an_odd_mark_or_an_off_centre_table_fixes_the_orientation(layout_file, changes):
    assert load_form(layout_file(*changes, text=CENTRED)).layout.id == "one"


def test_a_blank_fixes_the_orientation_unless_it_is_symmetrical_too(layout_file, refusal, tmp_path):
    assert load_form(layout_file(MARKS, blank(tmp_path / "a.png", "Chair"), text=CENTRED)).blanks
    assert "cells and blank look the same" in refusal(layout_file(MARKS, blank(tmp_path / "b.png", ""), text=CENTRED))


def test_a_square_page_that_is_the_same_after_a_quarter_turn_is_refused(layout_file, refusal):
    changes = ("[200, 300]", "[200, 200]", MARKS, "", "[90, 140, 20, 10]", "[90, 90, 20, 20]", "Ada, Bo", "Ada")
    assert "look the same" in refusal(layout_file(*changes, text=CENTRED))


def two_styles(layout_file, first, second, *changes):
    one = layout_file(*ODD_MARK, "300]", f"300]\n    {first}", text=CENTRED, name="one.yaml")
    two = layout_file(*ODD_MARK, "300]", f"300]\n    {second}", "one", "two", *changes, text=CENTRED, name="two.yaml")
    return [one, two]


def test_styles_that_nothing_tells_apart_are_refused(layout_file, refusal, tmp_path):
    upside_down = ("[30, 10, 6, 6]", "[164, 284, 6, 6]")
    picture = blank(tmp_path / "a.png", "North")
    for arguments in [("", "", "Ada", "Cy"), ("", "", *upside_down), (picture, ""), (picture, picture)]:
        message = refusal(two_styles(layout_file, *arguments), load_forms)
        assert f"two.yaml, line 3: page 1: nothing tells it apart from page 1 of {tmp_path / 'one.yaml'}" in message


def test_blanks_codes_or_cells_tell_styles_apart(layout_file, tmp_path):
    blanks = blank(tmp_path / "a.png", "Ward 1"), blank(tmp_path / "b.png", "Ward 7")
    codes = (f"code: {{area: [50, 10, 50, 3], value: {value}}}" for value in ("0a", "0b"))
    for arguments in [blanks, codes, ("", "", "Ada,", "Ada, Cy,")]:
        assert [form.layout.id for form in load_forms(two_styles(layout_file, *arguments))] == ["one", "two"]


def test_two_pages_that_nothing_tells_apart_are_refused(layout_file, refusal):
    back = CENTRED[CENTRED.index("  - id: c") :].replace("id: c", "id: d\n    page: 2")
    path = layout_file(
        *ODD_MARK, "- size", "- &page\n    size", "contests:", "  - *page\ncontests:", text=CENTRED + back
    )
    assert "page 2: nothing tells it apart from page 1" in refusal(path)


def test_styles_need_their_own_ids_but_one_may_be_given_twice(layout_file, refusal):
    first, second = layout_file(name="first"), layout_file("[160, 50,", "[100, 50,", name="second")
    assert len(load_forms([first, first])) == 1
    assert "give each style its own id" in refusal([first, second], load_forms)
