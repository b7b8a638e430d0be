"""The page in Chromium, by the keyboard alone, on counts with dictated readings."""

import http.server
import re
import threading
from functools import partial

from ballotocr.count import decisions
from ballotocr.count.binding import adopt
from ballotocr.count.events import Mark
from ballotocr.count.scans import unfinished
from ballotocr.count.sheets import sheet_of
from ballotocr.intake import refusals
from ballotocr.layout.load import parse_layout
from ballotocr.layout.model import Form
from ballotocr.reading import OutsideInk, SetAside
from tests.review.helpers import ADA, BO, LAYOUT, MARKUP, ROOF, WRITE_IN, MadeCount, reading

UNSURE_TICK = "tick", 0.7


def test_one_key_decides_and_one_undoes(made, served, sit_down):
    first, _ = made.add(reading({ADA: UNSURE_TICK}), reading({BO: UNSURE_TICK}))
    mei = sit_down(served("review", made.folder))
    assert mei.text("h2") == "Ada"
    assert "70% sure" in mei.text(".guess")
    mei.press("Enter")
    mei.saved("Ada → Tick")
    assert (mei.text("h2"), made.votes()) == ("Bo", {("Ada", "for"): 1})

    mei.press("u")
    assert (mei.text("h2"), made.votes()) == ("Ada", {})
    mei.press("0", "3")
    assert (mei.text("h2"), made.votes()) == ("Nothing is waiting", {("Bo", "for"): 1})
    with made.open() as count:
        assert [decision.who for decision in decisions.history(count)] == ["Mei", "Mei"]
        sheet = sheet_of(count, first)
    assert (sheet.cells[ADA].mark, sheet.outcome.cells[ADA].best_guess) == ("blank", "tick")

    mei.press("h")
    assert "(machine: Tick)" in mei.text(".history")
    mei.page.get_by_role("button", name="Undo", exact=True).first.press("Enter")
    mei.wait_for("#status", "Undone")
    assert made.votes() == {}


def test_nothing_is_decided_unseen_or_by_a_key_held_down(made, served, sit_down):
    made.add(*[reading({ADA: UNSURE_TICK})] * 3)
    mei = sit_down(served("review", made.folder))
    mei.look()
    for _ in range(5):
        mei.page.keyboard.down("1")
        mei.look()
    mei.page.keyboard.up("1")
    mei.saved()
    assert made.votes() == {("Ada", "for"): 1}

    held = []
    mei.page.route("**/pictures/**", lambda route: held.append(route))
    mei.page.reload()
    mei.page.wait_for_selector(".item")
    mei.page.keyboard.press("1")
    assert (mei.page.inner_text(".origin"), mei.page.inner_text("#status")) in [("2.jpg", ""), ("3.jpg", "")]


def test_skipping_the_whole_sheet_and_questions_from_a_running_scan(made, served, sit_down):
    made.add(reading({ADA: UNSURE_TICK}))
    mei = sit_down(served("review", made.folder))
    mei.look()
    assert mei.page.locator("canvas").count() == 2
    mei.press(" ")
    assert mei.page.locator("canvas").count() == 1
    mei.press("ArrowRight")
    assert mei.text("h2") == "Only skipped questions are left"
    made.add(reading({BO: UNSURE_TICK}))
    mei.wait_for("h2", "Bo")
    mei.press("1", "Enter")
    mei.wait_for("h2", "Ada")


def test_two_people_get_different_sheets_and_a_clash_is_shown(made, served, sit_down):
    sheets = made.add(*[reading({ADA: UNSURE_TICK})] * 12)
    address = served("review", made.folder)
    mei = sit_down(address)
    assert mei.text(".origin") == "1.jpg"
    raj = sit_down(address, "Raj")
    assert raj.text(".origin") != "1.jpg"

    with made.open() as count:
        decisions.decide(count, [Mark(sheets[0], ADA, "blank")], "Ines")
    mei.press("1")
    mei.wait_for("dialog", "Ines decided this otherwise")
    mei.page.keyboard.press("Enter")
    assert "Not saved" in mei.page.inner_text("dialog")
    mei.page.keyboard.press("Escape")

    working = [mei, raj]
    while working := [person for person in working if person.look().get_attribute("data-kind")]:
        for person in working:
            person.press("1")
    assert made.votes() == {("Ada", "for"): 11}
    with made.open() as count:
        assert {decision.who for decision in decisions.history(count, limit=50)} == {"Mei", "Raj", "Ines"}


def test_the_gallery_confirms_many_at_once(made, served, sit_down):
    made.add(*[reading({ROOF: UNSURE_TICK})] * 30, reading({ROOF: ("cross", 0.7)}))
    mei = sit_down(served("review", made.folder))
    mei.press("g")
    assert mei.text("select option:checked").startswith("Tick (30)")
    mei.press("3", "ArrowRight", "x", "Enter")
    mei.saved("23 marks")
    assert made.votes() == {("New roof", "for"): 22, ("New roof", "against"): 1}
    mei.look()
    assert mei.page.locator(".tiles li").count() == 6
    mei.press("u")
    mei.wait_for("#status", "Undone: 23 marks")
    assert made.votes() == {}
    mei.press("n", "Enter")
    mei.saved()
    assert made.votes() == {("New roof", "against"): 1}


def test_the_spot_check_corrects_counted_marks_and_overvotes(made, served, sit_down):
    made.add(reading({ADA: "tick"}), reading({BO: ("tick", 0.95)}))
    mei = sit_down(served("review", made.folder))
    made.add(reading({ADA: "cross", BO: "cross"}))
    mei.press("s")
    assert (mei.text("h2"), mei.text(".caption")) == ("Bo", "95.0%")
    mei.press("0")
    mei.saved("Bo → No mark")
    assert made.votes() == {("Ada", "for"): 1}

    mei.press("p")
    assert mei.text(".caption") == "Too many choices"
    mei.press("Enter", "9", "Enter")
    assert mei.text("h2") == "Nothing in this group"
    assert made.votes() == {("Ada", "for"): 1, ("Bo", "for"): 1}


def test_write_in_names_are_typed_or_picked(made, served, sit_down):
    ink = [OutsideInk("write-in", "chair", "Write-in", (30, 42, 40, 6))]
    made.add(*[reading({WRITE_IN: "tick"}, ink)] * 2, *[reading({}, ink)] * 2)
    mei = sit_down(served("review", made.folder))
    mei.look()
    mei.page.keyboard.type("Hugo Squire 2\n")  # letters that are keys elsewhere
    mei.wait_for(".picks", "Hugo Squire 2")
    mei.press("1")
    mei.wait_for(".picks", "Hugo Squire 2")
    mei.press("+", "1")
    mei.wait_for(".picks", "Hugo Squire 2")
    mei.press("Control+z")
    mei.wait_for("#status", "Undone")
    assert made.votes() == {("Hugo Squire 2", "for"): 2}
    mei.wait_for(".picks", "Hugo Squire 2")
    mei.press("+", "1", "0")
    assert (mei.text("h2"), made.votes()) == ("Nothing is waiting", {("Hugo Squire 2", "for"): 3})


def test_markup_in_names_stays_text(tmp_path, served, sit_down):
    made = MadeCount(tmp_path / "count", re.sub("Club election|Chair|Ada", f'"{MARKUP}"', LAYOUT))
    made.add(reading({ADA: UNSURE_TICK}), SetAside(MARKUP), name=f"{MARKUP}.jpg", batch=MARKUP)
    mei = sit_down(served("review", made.folder), MARKUP)
    assert (mei.text("h1"), mei.text("h2"), mei.text(".origin")) == (MARKUP, MARKUP, f"{MARKUP}.jpg")
    mei.press("Enter", "4")
    mei.answer_dialog(MARKUP)
    for view in "qsh":
        mei.press(view)
        mei.look()
        assert mei.page.locator("img").count() == 0
    assert f"Rejected: {MARKUP}" in mei.text(".history")

    with mei.page.expect_popup() as opened:
        mei.press("r")
    assert opened.value.inner_text("h1") == MARKUP
    assert opened.value.locator("img").count() == 0
    assert opened.value.locator("header").evaluate("node => getComputedStyle(node).display") == "flex"


def test_the_page_in_chinese_on_a_tablet(made, served, sit_down):
    made.add(SetAside(refusals.TOO_MANY_PAGES.format(limit="9,999")), reading({ROOF: UNSURE_TICK}))
    mei = sit_down(served("review", made.folder, "--language", "zh"), viewport={"width": 768, "height": 1024})
    assert mei.text(".notice") == "文件的页数超过上限 9,999。请拆成几个较小的文件。"
    mei.press("3")
    mei.answer_dialog("撕毁")
    mei.wait_for(".guess", "勾 → 赞成")
    assert mei.page.evaluate("document.body.scrollWidth <= innerWidth && document.body.scrollHeight <= innerHeight")
    mei.wait_for("#status", "已保存")
    mei.press("l")
    mei.wait_for(".guess", "Tick → for")


def test_a_decision_that_cannot_be_sent_is_not_lost_silently(made, served, sit_down):
    made.add(reading({ADA: UNSURE_TICK}))
    mei = sit_down(served("review", made.folder))
    mei.page.route("**/api/decide*", lambda route: route.abort(), times=1)
    mei.press("1")
    mei.wait_for("dialog", "Not saved: Ada → Tick")
    mei.page.keyboard.press("Escape")
    assert mei.text("h2") == "Ada"
    mei.press("1")
    mei.saved()
    assert made.votes() == {("Ada", "for"): 1}


def test_the_page_follows_adopted_rules_and_a_file_that_was_completed(made, served, sit_down):
    made.add(SetAside("Half written."), name="a.jpg", unfinished=True)
    mei = sit_down(served("review", made.folder))
    mei.press("1")
    mei.saved()
    with made.open() as count:
        clears = [entry.id for entry in unfinished(count)]
    made.add(reading({ROOF: UNSURE_TICK}), name="a.jpg", clears=clears)
    mei.wait_for(".guess", "Tick → for")
    with made.open() as count:
        adopt(count, [Form(parse_layout(LAYOUT.replace("tick: for, cross: against", "tick: against, cross: for")), {})])
    mei.wait_for(".guess", "Tick → against")
    mei.press("h")
    assert "This image has left the count." in mei.text(".history")


def test_another_site_can_neither_read_nor_post_even_with_the_token(made, served, open_page, tmp_path):
    (sheet,) = made.add(reading({ADA: UNSURE_TICK}))
    address = served("review", made.folder)
    attempts = """async ([address, sheet]) => {
      const body = JSON.stringify({ who: "Mei", answers: [{ type: "mark", sheet, cell: 0, mark: "tick" }] });
      const picture = Object.assign(new Image(), { src: `${address}pictures/${sheet}` });
      const headers = { "Content-Type": "application/json" };
      const post = fetch(`${address}api/decide`, { method: "POST", headers, body });
      const results = await Promise.allSettled([fetch(`${address}api/election`), picture.decode(), post]);
      return results.map((result) => result.status);
    }"""
    (tmp_path / "site").mkdir()
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=tmp_path / "site")
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        outcomes = open_page(f"http://127.0.0.1:{site.server_port}/").evaluate(attempts, [address, sheet])
        site.shutdown()
    assert (outcomes, made.votes()) == (["rejected"] * 3, {})
    assert open_page(address).evaluate(attempts, [address, sheet]) == ["fulfilled"] * 3
    assert made.votes() == {("Ada", "for"): 1}


def test_ink_outside_the_cells_can_void_a_contest(made, served, sit_down):
    made.add(reading({ADA: "tick", ROOF: "tick"}, [OutsideInk("stray", "chair", "Bo", (60, 32, 8, 6))]))
    mei = sit_down(served("review", made.folder))
    assert mei.text(".cells [aria-current]") == "Bo"
    mei.press("v")
    assert (mei.text("h2"), made.votes()) == ("Nothing is waiting", {("New roof", "for"): 1})


def test_the_back_of_a_ballot_is_entered_by_hand(tmp_path, served, sit_down):
    back = "  - {size: [120, 120], reference_marks: [[40, 5, 5, 5]]}\ncontests:"
    made = MadeCount(tmp_path / "count", LAYOUT.replace("contests:", back).replace("title: Motion", "page: 2"))
    made.add(SetAside("Torn."))
    mei = sit_down(served("review", made.folder))
    mei.press("e", "1", "Escape", "t", "p", "e", "3", "Enter")
    assert (mei.text("h2"), made.votes()) == ("Nothing is waiting", {("New roof", "against"): 1})
