import io

import pytest
from PIL import Image

MARK = "    reference_marks:\n      - [10, 10, 6, 6]\n"


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("seats: 1", "seets: 1", 8, ['contest "chair"', "unknown key `seets`", "did you mean `seats`?"]),
        ("seats: 1", "Seats: 1", 8, ["did you mean `seats`?"]),
        ("seats: 1", "seats: 1\n    seats: 2", 9, ["`seats` is repeated from line 8"]),
        ("seats: 1", "seats: one", 8, ["a whole number or `unlimited`"]),
        ("seats: 1", "seats: 1.5", 8, ["a whole number"]),
        ("seats: 1", "seats: 0", 8, ["1 or more"]),
        ("    seats: 1\n", "", 7, ["`seats` is required"]),
        ("[tick, cross]", "{tick: yes, cross: no}", 8, ['nothing here gives "for"', "yes, no"]),
        ("marks: [tick]", "marks: [tick]\n    seats: 1\n    approves: aye", 15, ['nothing here gives "aye"']),
        ("[tick, cross]", "[tick, crss]", 9, ["unknown shape `crss`", "`cross`"]),
        ("[tick, cross]", "{star: for}", 9, ["unknown shape `star`", "filled, bar"]),
        ("[tick, cross]", "{tick: for, circle: For}", 7, ['"For" would not count as the approval "for"']),
        ("name: Bo", "step: [0, 10], names: [王明，李华]", 12, ["holds a Chinese comma"]),
        ("id: club", "id:\u00a0club", 2, ["no-break spaces"]),
        ("id: club", "id：club", 2, ["half-width"]),
        ("id: club", "id: club\nversion: 2", 1, ["upgrade ballotocr"]),
        ("[tick, cross]", "[]", 9, ["no shape is listed"]),
        ("    marks: [tick, cross]\n", "", 7, ["`marks` is missing"]),
        ("seats: 1", "seats: 1\n    page: 2", 9, ["there is no page 2"]),
        ("seats: 1", "seats: 1\n    target: box", 9, ["`cell` or `oval`"]),
        ("seats: 1", "seats: 1\n    minimum: 2", 9, ["lower the minimum"]),
        ("seats: 1", "seats: 1\n    threshold: {at_least: 3/2, of: valid}", 9, ["not a fraction from 0 to 1"]),
        ("name: Bo", "name: Ada", 12, ['option "Ada"', "duplicate name: option 1"]),
        ("name: Bo", 'name: " "', 12, ["the name is empty"]),
        ("name: Bo", "name: Bo, Jr", 12, ["unknown key `Jr`", "in quotes"]),
        ("name: Bo", 'name: "B\\0"', 12, ["control character U+0000"]),
        ("id: motions", "id: chair", 13, ["duplicate id"]),
        ("[160, 60, 20, 10]", "[195, 60, 20, 10]", 12, ['option "Bo", cell', "off the page, which is 210 by 297"]),
        ("[160, 60, 20, 10]", "[160, -2, 20, 10]", 12, ["off the page"]),
        ("[160, 60, 20, 10]", "[160, 58, 20, 10]", 12, ['overlaps the cell of "Ada"', "20 by 2 mm"]),
        ("[160, 60, 20, 10]", "[8, 11, 20, 10]", 12, ["overlaps reference mark 1"]),
        ("[160, 90, 20, 10]", "[150, 90, 20, 10]", 17, ["cells, against", "overlaps the `for` cell"]),
        ("[160, 60, 20, 10]", "[160, 60, 20, -10]", 12, ["too small"]),
        ("[160, 60, 20, 10]", "[160,5, 60, 20, 10]", 12, ["a list of 5", "[x, y, width, height]"]),
        ("[160, 60, 20, 10]", "[160, nan, 20, 10]", 12, ['found "nan"']),
        ("[160, 60, 20, 10]", "[160，60，20，10]", 12, ["half-width"]),
        (", cell: [160, 60, 20, 10]", "", 12, ["it has no cell"]),
        ("name: Lifts", "name: Lifts\n        cell: [10, 90, 20, 10]", 16, ["both `cell` and `cells`"]),
        ("[210, 297]", "[8.5, 11]", 3, ["in millimetres"]),
        ("    seats: 1", "\tseats: 1", 8, ["not valid YAML", "not tabs"]),
        ("id: club", "id: club\ntitle: Rules: a vote", 2, ["not valid YAML", "in quotes"]),
        ("id: club", "id: !!python/name:os.getcwd", 1, ["YAML tags mean nothing"]),
        ("id: club", "id: *club", 1, ["*club repeats nothing"]),
        ("contests:", "---\ncontests:", 7, ["a second document"]),
        (MARK, "    blank: lost.png\n", 4, ["page 1, blank", "cannot open", "relative to the layout"]),
        (MARK, "    blank: ballot.yaml\n", 4, ["not a whole, readable picture"]),
        (MARK, MARK + "    code: {area: [30, 10, 50, 3], value: xyz}\n", 6, ["hexadecimal"]),
    ],
)
def test_a_mistake_names_the_file_the_line_and_the_fix(layout_file, refusal, old, new, line, words):
    path = layout_file(old, new)
    message = refusal(path)
    assert message.startswith(f"{path}, line {line}: ")
    assert [word for word in words if word not in message] == [], message


def test_a_mistake_exits_2_before_any_work(ballotocr, layout_file, tmp_path):
    done = ballotocr("scan", tmp_path, "--layout", layout_file("cross", "crss"), "--out", tmp_path / "count", status=2)
    assert "ballot.yaml, line 9" in done.stderr
    assert not (tmp_path / "count").exists()


def test_several_mistakes_are_listed_together(layout_file, refusal):
    assert refusal(layout_file("cross", "crss", "name: Bo", "name: Ada")).count("ballot.yaml, line") == 2


def test_names_that_differ_only_in_how_an_accent_is_stored_are_duplicates(layout_file, refusal):
    assert "duplicate name" in refusal(layout_file("Ada", "Zo\u00eb", "Bo", "Zoe\u0308"))


@pytest.mark.parametrize("file_format", ["PNG", "JPEG", "TIFF"])
def test_a_truncated_blank_is_refused(layout_file, refusal, tmp_path, file_format):
    Image.effect_noise((210, 297), 60).save(picture := io.BytesIO(), file_format)
    (tmp_path / "blank").write_bytes(picture.getvalue()[:-5000])
    assert "not a whole, readable picture" in refusal(layout_file(MARK, "    blank: blank\n"))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "the file is empty"),
        ("id: 工会选票".encode("gbk"), "save the file as plain text in UTF-8"),
        (b"- a\n- b\n", "write `key: value` pairs with `id`, `pages`, `contests`"),
        (b"id: x\ncontests: []\n", "run `ballotocr design`"),
    ],
)
def test_a_file_that_is_no_layout(tmp_path, refusal, content, words):
    (tmp_path / "file").write_bytes(content)
    assert words in refusal(tmp_path / "file")


def test_a_missing_file(tmp_path, refusal):
    assert "No such file" in refusal(tmp_path / "lost.yaml")


ALIASES = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n" + "".join(
    f"a{level}: &a{level} [{', '.join([f'*a{level - 1}'] * 9)}]\n" for level in range(1, 12)
)
NAMES = ", ".join(f"n{number}" for number in range(20_001))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("id: club", ALIASES, "limit of 250,000 values"),
        ("id: club", "id: &self [*self]", "repeats nothing"),
        ("club", "[" * 500 + "]" * 500, "limit of 16 levels"),
        ("club", "x" * 2001, "limit of 2,000 characters"),
        ("club", "club\n" + "#\n" * 2_000_000, "limit of 4,000,000 bytes"),
        ("pages:\n", "pages:\n" + "  - size: [210, 297]\n" * 100, "from 1 to 100"),
        ("name: Bo", f"step: [0, 0], names: [{NAMES}]", "limit of 20,000 cells"),
    ],
    ids=["aliases", "a loop", "depth", "text", "bytes", "pages", "cells"],
)
def test_limits(layout_file, refusal, old, new, words):
    assert words in refusal(layout_file(old, new))
