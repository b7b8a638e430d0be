import html
import re

import pypdfium2

from ballotocr.count import decisions
from ballotocr.count.events import Expected, Reject, WriteIn
from ballotocr.count.log import record
from ballotocr.count.results import result_of
from ballotocr.export.report import report_html
from ballotocr.intake import refusals
from ballotocr.language import language
from ballotocr.reading import SetAside
from tests.review.helpers import ADA, BO, LAYOUT, MARKUP, ROOF, WRITE_IN, MadeCount, reading


def report(made, code="en"):
    with made.open() as count:
        return report_html(result_of(count), language(code))


def words(page):
    return " ".join(html.unescape(re.sub(r"<style>.*</style>|<[^>]*>", " ", page, flags=re.DOTALL)).split())


def test_winners_thresholds_and_bars(made):
    made.add(*[reading({BO: "tick", ROOF: "tick"})] * 3, reading({ADA: "tick", ROOF: "cross"}))
    page = report(made)
    assert "Provisional result" in words(page)
    assert "Elected if the count ended now: Bo" in words(page)
    assert "Bo 3 1 Elected Ada 1 3 Not elected" in words(page)
    assert "New roof 3 1 3 Passed" in words(page)
    bars = re.findall(r'<rect x="([\d.]+)%" width="([\d.]+)%"', page)
    assert [(float(start), float(width)) for start, width in bars] == [(0, 75), (0, 25), (0, 75), (75, 25)]
    assert '<line x1="75.0%"' in page


def test_a_tie_names_no_winner(made):
    made.add(reading({ADA: "tick"}), reading({BO: "tick"}))
    text = words(report(made))
    assert "Tied: Ada, Bo. Seats left for them: 1." in text
    assert "Elected" not in text


def test_a_zero_report(made):
    assert "Zero report" in words(report(made))
    assert "Ada 0 Bo 0" in words(report(made))


def test_every_sheet_is_accounted_for_and_none_is_shown(made):
    (written,) = made.add(reading({WRITE_IN: "tick"}), batch="north")
    made.add(reading({ADA: ("tick", 0.7)}), batch="north")
    damaged = [SetAside(refusals.DAMAGED.format(cause=f"byte {at} of secret.jpg")) for at in range(2)]
    *_, menu, torn = made.add(*damaged, *[SetAside("Not found.")] * 2, batch="south")
    with made.open() as count:
        answers = [WriteIn(written, WRITE_IN, "Cy"), Reject(menu, "Not a ballot"), Reject(torn, "Torn", ("club", 1))]
        decisions.decide(count, answers, "Mei")
        with count.writing():
            record(count, Expected({"north": 2, "south": 3}))
        digest = count.digest
    page = report(made)
    text = words(page)
    assert "Cy (write-in) 1" in text
    assert "north 2 2 2 1 1 0 0 0 0 0 south * 3 1 4 1 0 0 0 2 1 0 Total 5 3 6 2 1 0 0 2 1 0" in text
    assert "Batch south should hold 3 ballots, but has 1." in text
    assert "The image is incomplete or damaged Set aside 2" in text
    assert "Not a ballot Rejected 1" in text
    assert "Torn Void 1" in text
    assert "could still change this outcome" in text
    assert digest in text.replace(" ", "")
    assert not re.search(rf"\.jpg|{written}|Mei", page)

    chinese = words(report(made, "zh"))
    for expected in "初步结果", "图像不完整或已损坏 暂搁 2", "不是选票 已剔除 1", "批次 south 应有 3 张选票":
        assert expected in chinese


def test_names_stay_text(tmp_path):
    made = MadeCount(tmp_path / "count", re.sub("Club election|Chair|Ada|against", f'"{MARKUP}"', LAYOUT))
    made.add(reading({ADA: "tick"}), reading({BO: "tick"}), SetAside(MARKUP), batch=MARKUP)
    assert "<img" not in report(made)
    assert f"Tied: {MARKUP}, Bo" in words(report(made))


def test_the_command_writes_a_final_report_in_the_layout_s_language(tmp_path, ballotocr):
    made = MadeCount(tmp_path / "count", LAYOUT.replace("Club election", "俱乐部选举"))
    made.add(reading({ADA: "tick"}))
    ballotocr("close", made.folder, "--ballots", 1)
    ballotocr("report", cwd=tmp_path)
    page = (made.folder / "report.html").read_text("utf-8")
    assert "最终结果" in words(page)
    assert "当选： Ada" in words(page)
    assert "refresh" not in page
    assert ".html" in ballotocr("report", made.folder, "--out", made.folder / "tally.csv", status=2).stderr


def test_the_page_stands_alone_prints_and_refreshes(made, ballotocr, open_page):
    made.add(reading({ADA: "tick"}))
    assert ballotocr("report", made.folder, "--refresh", 1, "--quiet").stdout == ""
    address = (made.folder / "report.html").as_uri()
    page = open_page(address)
    fetched = set()
    page.on("request", lambda request: fetched.add(request.url))
    made.add(*[reading({BO: "tick"})] * 2)
    ballotocr("report", made.folder)
    page.locator(".winners", has_text="Bo").wait_for()
    assert fetched <= {address}
    printed = "".join(sheet.get_textpage().get_text_range() for sheet in pypdfium2.PdfDocument(page.pdf(format="A4")))
    assert "Returning" in printed
