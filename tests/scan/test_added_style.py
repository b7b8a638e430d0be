"""A style that was left out: its sheets were set aside, or were read as a style that has only some of its rows."""

import shutil

import pytest

from ballotocr.count.decisions import decide
from ballotocr.count.events import Mark
from ballotocr.count.store import Count
from ballotocr.layout.load import load_form
from ballotocr.paper.simulate import PENS, Damage, encode, print_page, scan
from benchmarks.kills import LAYOUT

STYLES = {
    "card": LAYOUT,
    "long": LAYOUT.replace("[A, B, C, D, E, F, G, H]", "[Z, A, B, C, D, E, F, G, H]").replace("[60, 20,", "[60, 11,"),
    "wide": LAYOUT.replace("[60, 20, 24, 9]", "[20, 22, 40, 9]"),
}


@pytest.fixture
def layouts(desk, tmp_path):
    """The desk holds a sheet of each style, with a circle in its first cell."""
    options = []
    for seed, (name, text) in enumerate(STYLES.items()):
        (path := tmp_path / f"{name}.yaml").write_text(text.replace("id: card", f"id: {name}"))
        form = load_form(path)
        paper = print_page(form, dpi=150).marked(form.layout.cells(1)[0].rect, "circle", PENS["black"], seed)
        desk.put(f"{name}.jpg", encode([scan(paper, Damage(skew=1), seed)]))
        options += ["--layout", path]
    return options


def styles(desk):
    return {row["file"].removesuffix(".jpg"): row["layout"] for row in desk.export("sheets")}


def votes(desk):
    return sorted((row["file"][:4], row["option"]) for row in desk.export("marks") if row["mark"] != "blank")


def test_every_sheet_is_tried_against_an_added_style(desk, layouts):
    desk.scan(status=3)
    assert styles(desk) == {"card": "card", "long": "card", "wide": ""}
    with Count.open(desk.count) as count:
        read = [row["sheet"] for row in desk.export("sheets") if row["layout"]]
        decide(count, [Mark(sheet, 2, "tick") for sheet in read], "Ann")
    shutil.rmtree(desk.images)
    desk.images.mkdir()
    desk.run("adopt", desk.count, *layouts)
    desk.scan()
    assert styles(desk) == {name: name for name in STYLES}
    assert votes(desk) == [("card", "A"), ("card", "C"), ("long", "Z"), ("wide", "A")]
    assert "read 3 sheets again: 2 read otherwise" in desk.run("log", desk.count).stdout
    assert "No new images" in desk.scan().stdout
    desk.run("close", desk.count, "--ballots", 3)
    desk.run("verify", desk.count)


def test_the_count_waits_for_images_that_it_did_not_keep(desk, layouts, tmp_path):
    desk.scan("--no-keep", status=3)
    desk.run("adopt", desk.count, *layouts)
    (desk.images / "long.jpg").rename(tmp_path / "long.jpg")
    desk.scan("--no-keep")
    refusal = desk.run("close", desk.count, "--ballots", 3, status=1).stderr
    assert "not yet tried against the added style: 1." in refusal
    assert "run `scan` there first" in desk.run("merge", desk.count, "--out", tmp_path / "all", status=2).stderr
    (tmp_path / "long.jpg").rename(desk.images / "found.jpg")
    desk.scan("--no-keep")
    assert styles(desk)["long"] == "long"
    desk.run("close", desk.count, "--ballots", 3)
