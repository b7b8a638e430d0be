import csv
import io
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from ballotocr.check.findings import examine
from ballotocr.check.pictures import ASKED, COUNTED, OUTSIDE, layout_picture
from ballotocr.check.steps import MARK_COLOURS
from ballotocr.imaging.geometry import project
from ballotocr.intake.decode import open_image
from ballotocr.layout.load import parse_layout
from ballotocr.layout.model import Form
from ballotocr.learning.alone import register_alone
from ballotocr.marks.model import load_model
from ballotocr.paper.simulate import Damage, encode, print_page, save, scan

ROOT = Path(__file__).resolve().parents[1]
LAYOUT = """
id: card
pages: [{size: [148, 105], reference_marks: [[8, 8, 5, 5], [135, 8, 5, 5], [8, 92, 5, 5]]}]
contests:
  - id: 委员
    seats: 2
    marks: {tick: for, cross: against}
    options: [{names: [王文明, 李建华, Chloé, Dmitri], cell: [90, 30, 22, 12], step: [0, 12]}]
"""


def marked(layout=LAYOUT):
    form = Form(parse_layout(layout), {})
    cells = form.layout.cells(1)
    return print_page(form).marked(cells[0].rect, "cross").marked(cells[1].rect, "circle")


def has_colour(path, colour):
    """On the page, to the left of the notes and their swatches."""
    return (np.array(Image.open(path))[:, :1200] == colour).all(axis=2).any()


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "card.yaml").write_text(LAYOUT, "utf-8")
    save([scan(marked(), Damage(skew=2, turns=2))], tmp_path / "scans" / "one.jpg")
    return tmp_path


@pytest.mark.parametrize("name", ["council", "union-zh"])
def test_an_example_layout_is_valid_and_drawn(ballotocr, tmp_path, name):
    assert "is valid" in ballotocr("check", ROOT / "layouts" / f"{name}.yaml", cwd=tmp_path).stdout
    assert max(Image.open(tmp_path / f"{name}-check.png").size) > 2000


def test_a_mistake_is_named_and_nothing_is_drawn(ballotocr, folder):
    (folder / "card.yaml").write_text(LAYOUT.replace("seats", "seets"), "utf-8")
    assert "seets" in ballotocr("check", "card.yaml", cwd=folder, status=2).stderr
    assert not list(folder.glob("*.png"))


def test_chinese_names_are_drawn_with_their_own_glyphs():
    first, second = (layout_picture(Form(parse_layout(LAYOUT.replace("王", each)), {})) for each in "王赵")
    first_cell = 24 + 8 * 90, 24 + 8 * 30, 24 + 8 * 112, 24 + 8 * 42
    assert first.crop(first_cell).tobytes() != second.crop(first_cell).tobytes()


def test_it_says_what_scan_stores(ballotocr, folder):
    printed = ballotocr("check", "card.yaml", "scans/one.jpg", cwd=folder).stdout
    ballotocr("scan", "scans", "--layout", "card.yaml", "--jobs", 1, cwd=folder)
    stored = list(csv.DictReader(io.StringIO(ballotocr("export", "marks", cwd=folder).stdout)))
    rows = [line.split()[1:7] for line in printed.splitlines() if re.match(r" +\d  委员", line)]
    assert rows == [
        [row[key] for key in ("contest", "option", "mark", "confidence", "stage", "review")] for row in stored
    ]
    assert [row[2] for row in rows] == ["cross", "circle", "blank", "blank"]
    assert "2 李建华: This contest does not list this shape." in printed
    assert re.search(r"委员 +pending", printed)
    assert has_colour(folder / "one-check.png", COUNTED) and has_colour(folder / "one-check.png", ASKED)


def test_ink_outside_the_cells_is_listed_and_drawn(ballotocr, folder):
    paper = marked().drawn([[(116, 56), (123, 64)], [(123, 56), (116, 64)]])
    save([scan(paper, Damage())], folder / "beside.jpg")
    assert re.search(r"stray +委员 +Chloé", ballotocr("check", "card.yaml", "beside.jpg", cwd=folder).stdout)
    assert has_colour(folder / "beside-check.png", OUTSIDE)


def test_cells_are_outlined_where_they_are_printed():
    printed_elsewhere = marked(LAYOUT.replace("[90, 30, 22, 12]", "[91.5, 29, 23, 12]"))
    image = open_image(encode([scan(printed_elsewhere, Damage())]))
    findings = examine(*register_alone(Form(parse_layout(LAYOUT), {}), image, load_model(None)))
    on_paper = project(np.reshape(findings.reading.to_image, (3, 3)), findings.cells[0].corners) * (148, 105)
    assert on_paper == pytest.approx(np.array([[91.5, 29], [114.5, 29], [114.5, 41], [91.5, 41]]), abs=0.5)


def test_each_page_of_a_tiff(ballotocr, folder):
    sheet = scan(marked(), Damage())
    other = scan(marked(LAYOUT.replace("[90, 30, 22, 12]", "[40, 36, 30, 12]")), Damage())
    save([np.full_like(sheet, 250), sheet, other], folder / "box.tif")
    check = "check", "card.yaml", "box.tif", "--image"
    assert "image 1 of 3, is empty" in ballotocr(*check, 1, cwd=folder).stdout
    assert "image 2 of 3, is read as page 1" in ballotocr(*check, 2, cwd=folder).stdout
    assert re.search("is set aside. .* scan it again", ballotocr(*check, 3, cwd=folder, status=3).stdout)
    assert "its last is 3" in ballotocr(*check, 4, cwd=folder, status=2).stderr
    assert {path.name for path in folder.glob("*.png")} == {"box-check.png", "box-2-check.png", "box-3-check.png"}


def test_a_truncated_image_is_set_aside(ballotocr, folder):
    (folder / "half.jpg").write_bytes((folder / "scans" / "one.jpg").read_bytes()[:9000])
    assert "incomplete or damaged" in ballotocr("check", "card.yaml", "half.jpg", cwd=folder, status=3).stdout


def test_no_input_is_replaced(ballotocr, folder):
    (folder / "card.yaml").write_text(LAYOUT.replace("{size:", "{blank: card-check.png, size:"), "utf-8")
    save([print_page(Form(parse_layout(LAYOUT), {})).printed], folder / "card-check.png")
    before = {path: path.read_bytes() for path in folder.rglob("*.*")}
    for arguments in ([], ["scans/one.jpg", "--out", "scans/../scans/one.jpg"], ["--out", "card.yaml"]):
        assert "would replace" in ballotocr("check", "card.yaml", *arguments, cwd=folder, status=2).stderr
    assert {path: path.read_bytes() for path in folder.rglob("*.*")} == before


def test_the_picture_is_not_left_among_the_scans(ballotocr, folder):
    ballotocr("check", "../card.yaml", "one.jpg", cwd=folder / "scans")
    assert [path.relative_to(folder) for path in folder.rglob("*.png")] == [Path("one-check.png")]


def test_the_steps_show_the_marks_apart_from_the_print(ballotocr, folder):
    ballotocr("check", "card.yaml", "scans/one.jpg", "--steps", "--out", "steps.png", cwd=folder)
    assert [has_colour(folder / "steps.png", colour) for colour in MARK_COLOURS[:4]] == [True, True, False, False]
    assert "Give a scan" in ballotocr("check", "card.yaml", "--steps", cwd=folder, status=2).stderr
