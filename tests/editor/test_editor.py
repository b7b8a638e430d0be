import re
from pathlib import Path

import pytest
import yaml
from PIL import Image, ImageDraw
from playwright.sync_api import expect

from ballotocr import editor
from ballotocr.layout.load import load_form
from ballotocr.paper.simulate import Damage, print_page, save, scan

LAYOUT = """\
# Measured by the clerk.
id: club
pages:
  - size: [148, 210]
    reference_marks: [[10, 10, 6, 6]]
    blank: blank.png
contests:
  - id: chair
    seats: 1  # by rule 4
    marks: [tick, cross]
    options:
      - {name: Ada, cell: [100, 40, 20, 12]}
      - {name: Bo, cell: [100, 52, 20, 12]}
"""
GRID = [[(80 + 20 * column, 120 + 12 * row, 20, 12) for column in range(2)] for row in range(3)]
"""Printed on the blank, but not yet in the layout."""

expect.set_options(timeout=30_000)


@pytest.fixture
def layout(tmp_path):
    blank = Image.new("L", (1480, 2100), 255)
    pen = ImageDraw.Draw(blank)
    pen.rectangle((100, 100, 159, 159), 0)
    pen.text((300, 200), "Club election", 0, font_size=80)
    for x, y, width, height in [(100, 40, 20, 12), (100, 52, 20, 12), *(rect for row in GRID for rect in row)]:
        pen.rectangle((x * 10 - 2, y * 10 - 2, (x + width) * 10 + 1, (y + height) * 10 + 1), outline=0, width=4)
    blank.save(tmp_path / "blank.png")
    (tmp_path / "ballot.yaml").write_text(LAYOUT)
    return tmp_path / "ballot.yaml"


@pytest.fixture
def edit(open_page, served):
    def start(*arguments, **options):
        page = open_page(served("edit", *arguments), **options)
        page.wait_for_selector("#status[aria-busy=false]")
        return page

    return start


def on_screen(page, x, y):
    box = page.locator("#sheet").bounding_box()
    return box["x"] + x * box["width"] / 148, box["y"] + y * box["height"] / 210


def drag(page, start, end):
    page.mouse.move(*on_screen(page, *start))
    page.mouse.down()
    page.mouse.move(*on_screen(page, *end), steps=3)
    page.mouse.up()


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def saved(page, path):
    page.keyboard.press("Control+s")
    expect(page.locator("#messages")).to_contain_text("Saved")
    return load_form(path).layout


def test_move_resize_nudge_and_undo(edit, layout):
    page = edit(layout)
    drag(page, (110, 46), (60, 36))
    drag(page, (71, 43), (76, 45))  # the corner handle
    page.keyboard.press("Shift+ArrowDown")
    page.mouse.click(*on_screen(page, 110, 58))
    page.keyboard.press("Delete")
    expect(page.locator(".area.cell")).to_have_count(1)
    page.keyboard.press("Control+z")

    ada, bo = saved(page, layout).cells(1)
    assert ada.rect == pytest.approx((50, 31, 25, 14), abs=0.4)
    assert bo.rect == (100, 52, 20, 12)
    assert layout.read_text().startswith("# Measured by the clerk.\n")
    assert layout.with_name("ballot.yaml.bak").read_text() == LAYOUT


def test_a_roughly_drawn_grid_lands_on_the_lines_and_takes_its_rules(edit, layout):
    page = edit(layout)
    press(page, "Grid")
    drag(page, (79.2, 120.8), (120.9, 155.3))
    page.get_by_label("Rows", exact=True).fill("3")
    page.get_by_label("Columns", exact=True).fill("2")
    page.get_by_label("An option is").select_option("rows")
    page.get_by_label("Names, one on each line").fill("No\n007\n<img src=x>")
    page.get_by_label("Make it a new contest").check()
    press(page, "Add")
    page.get_by_label("Contest id").fill("motions")
    page.get_by_text("Marks", exact=True).click()
    page.get_by_label("Circle", exact=True).select_option("side")
    page.get_by_text("Counting rules").click()
    page.get_by_label("Threshold").select_option("at_least")
    page.get_by_label("Fraction").fill("2/3")

    motions = saved(page, layout).contests[1]
    assert [option.name for option in motions.options] == ["No", "007", "<img src=x>"]
    for option, (left, right) in zip(motions.options, GRID, strict=True):
        assert option.cells == {"for": pytest.approx(left, abs=0.15), "against": pytest.approx(right, abs=0.15)}
    assert (motions.id, motions.voids, motions.threshold.at_least) == ("motions", {"circle": "side"}, "2/3")
    assert page.locator("img").count() == 0


def test_add_cells_then_regroup_and_rename_them(edit, layout):
    page = edit(layout)
    for x in (80, 100):
        press(page, "Cell")
        drag(page, (x + 0.5, 119.5), (x + 19.5, 132.5))
    drag(page, (70, 110), (130, 135))
    page.get_by_label("Move to contest…").select_option("new")
    press(page, "Join…")
    press(page, "Join")
    press(page, "Responses…")
    page.get_by_label("against").fill("no")
    press(page, "Rename")
    page.get_by_label("Name 1").fill("New lifts")

    chair, motion = saved(page, layout).contests
    assert [option.name for option in chair.options] == ["Ada", "Bo"]
    assert [(option.name, list(option.cells)) for option in motion.options] == [("New lifts", ["for", "no"])]
    press(page, "Split")
    assert [option.name for option in saved(page, layout).contests[1].options] == ["New lifts for", "New lifts no"]


def test_a_faulty_layout_opens_but_is_saved_only_when_right_and_unchanged_on_disk(edit, layout):
    layout.write_text(faulty := LAYOUT.replace("[100, 52,", "[100, 46,"))
    page = edit(layout)
    expect(page.locator(".area.faulty")).to_have_count(1)
    press(page, "Save")
    expect(page.locator("#messages")).to_contain_text("Not saved.")
    assert layout.read_text() == faulty

    page.get_by_role("button", name="overlaps").click()
    page.get_by_label("Top").fill("52")
    expect(page.locator("#status")).to_have_text("Not saved yet")
    layout.write_text(theirs := LAYOUT.replace("Bo", "Cy"))
    press(page, "Save")
    expect(page.locator("#messages")).to_contain_text("has changed since it was opened")
    assert layout.read_text() == theirs


def test_the_page_cannot_name_other_files(edit, layout):
    page = edit(layout)
    Image.new("L", (9, 9)).save(layout.with_name("private.png"))
    assert page.request.get(f"{page.url}api/blank?name=private.png").status == 404
    draft = yaml.safe_load(LAYOUT.replace("blank.png", "private.png"))
    assert "cannot choose files" in page.request.post(f"{page.url}api/check", data={"draft": draft}).text()


def test_an_election_is_previewed_made_and_tried(edit, tmp_path):
    page = edit(tmp_path / "club.yaml", "--new", permissions=["clipboard-read", "clipboard-write"])
    picture = page.locator("#sheet image")
    before = picture.get_attribute("href")
    page.get_by_label("Name 1").focus()
    page.evaluate("navigator.clipboard.writeText('王文明\\t一车间\\r\\nZoë\\r\\nNo\\r\\n')")
    page.keyboard.press("Control+v")
    page.get_by_label("Seats").fill("2")
    expect(picture).not_to_have_attribute("href", before)
    press(page, "Make the ballot")
    expect(page.locator("#messages")).to_contain_text("Wrote ballot.pdf")
    options = [{"name": "王文明", "detail": "一车间"}, "Zoë", "No"]
    contest = {"id": "chair", "title": "Chair", "seats": 2, "options": options}
    assert yaml.safe_load((tmp_path / "club.yaml").read_bytes())["contests"] == [contest]

    form = load_form(tmp_path / "club-ballot" / "ballot.yaml")
    _, zoe, no = (cell.rect for cell in form.layout.cells(1))
    paper = print_page(form).marked(zoe, "tick").marked(no, "circle")
    save([scan(paper, Damage(skew=2, turns=2))], tmp_path / "marked.jpg")
    page.set_input_files("input[type=file]", tmp_path / "marked.jpg")
    expect(page.locator(".readings tr")).to_have_text(["Zoë✓ Tick", "No○ Circle Review"])
    page.set_input_files("input[type=file]", tmp_path / "club.yaml")
    expect(page.locator("#messages")).to_contain_text("This sheet was not read.")


def test_everything_on_the_page_has_a_chinese_translation(edit, layout):
    page = edit(layout, locale="zh-CN")
    expect(page.locator("#status")).to_have_text("没有错误")
    translated = page.evaluate("import('./static/zh.js').then((words) => Object.keys(words.CHINESE))")
    scripts = "".join(path.read_text("utf-8") for path in Path(editor.__path__[0]).glob("static/*.js"))
    assert set(re.findall(r'\bt\(\s*"([^"]+)"', scripts)) <= set(translated)


def test_a_missing_file_is_not_silently_a_new_one(ballotocr, tmp_path):
    assert "No such file" in ballotocr("edit", tmp_path / "lost.yaml", status=2).stderr
