import socket
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import cv2
import numpy as np
import pytest

from ballotocr.count import originals
from ballotocr.count.interpret import Question
from ballotocr.intake import refusals
from ballotocr.intake.decode import open_image
from ballotocr.layout.model import Rect
from ballotocr.reading import SetAside
from ballotocr.review import leases, pictures
from tests.review.helpers import ADA, BO, ROOF, reading

UNSURE_TICK = "tick", 0.7


def decide(client, sheet, cell, mark, who="Mei", language="en"):
    answers = [{"type": "mark", "sheet": sheet, "cell": cell, "mark": mark}]
    return client.post(f"/api/decide?language={language}", json={"answers": answers, "who": who})


def test_what_could_change_an_outcome_comes_first(made, client):
    made.add(*[reading({ADA: "tick", ROOF: "tick"}), reading({BO: "tick", ROOF: "tick"})] * 3)
    made.add(reading({ROOF: UNSURE_TICK}), reading({ADA: UNSURE_TICK, ROOF: "tick"}))
    dealt = client.post("/api/next", json={"desk": "a", "limit": 5}).json["questions"]
    assert [(question["option"], question["decisive"]) for question in dealt] == [("Ada", True), ("New roof", False)]


def test_a_spot_check_s_pages_follow_corrections_and_scans(made, client):
    def page(offset, response="for"):
        asked = {"contest": "chair", "response": response, "offset": offset, "limit": 2}
        return [item["sheet"] for item in client.post("/api/counted", json=asked).json["items"]]

    first, second, third = made.add(*[reading({ADA: ("tick", sure)}) for sure in (0.97, 0.98, 0.99)])
    assert (page(0), page(2), page(0, "against"), page(999)) == ([first, second], [third], [], [])
    assert page(0) == [first, second]
    decide(client, first, ADA, "blank")
    assert page(0) == [second, third]
    (latest,) = made.add(reading({ADA: ("tick", 0.96)}))
    assert page(0) == [latest, second]


def test_people_and_a_scan_lose_nothing(made, client):
    sheets = made.add(*[reading({ADA: UNSURE_TICK})] * 30)

    def work(who):
        own = client.application.test_client()
        return {decide(own, sheet, ADA, "tick", str(who)).status_code for sheet in sheets[who::3]}

    with ThreadPoolExecutor() as pool:
        statuses = pool.map(work, range(3))
        for _ in range(10):
            made.add(reading({BO: "tick"}))
    assert list(statuses) == [{200}] * 3
    assert made.votes() == {("Ada", "for"): 30, ("Bo", "for"): 10}


def test_a_clash_is_refused_in_the_page_s_language(made, client):
    (sheet,) = made.add(reading({ADA: UNSURE_TICK}))
    decide(client, sheet, ADA, "tick", "Raj")
    refused = decide(client, sheet, ADA, "blank", language="zh")
    assert (refused.status_code, made.votes()) == (409, {("Ada", "for"): 1})
    assert refused.json["error"].startswith("Raj 已于")


def test_a_decision_stands_when_the_csv_files_cannot_be_written(made, client):
    (sheet,) = made.add(reading({ADA: UNSURE_TICK}))
    (made.folder / "tally.csv").unlink()
    (made.folder / "tally.csv").mkdir()
    assert decide(client, sheet, ADA, "tick").json["warning"].startswith("The decision is saved")
    assert client.post("/api/next", json={"desk": "a", "limit": 1}).json["waiting"] == 0


@pytest.mark.parametrize(
    ("cell", "mark", "who"), [(99, "tick", "Mei"), (ADA, "star", "Mei"), (ADA, "tick", " "), ("0", "tick", "Mei")]
)
def test_a_bad_decision_changes_nothing(made, client, cell, mark, who):
    (sheet,) = made.add(reading({ADA: UNSURE_TICK}))
    assert (decide(client, sheet, cell, mark, who).status_code, made.votes()) == (400, {})


def test_the_gallery_leaves_out_marks_that_need_their_context(made, client):
    made.add(reading({ADA: "tick", BO: "cross"}))
    dealt = client.post("/api/gallery", json={"desk": "a", "limit": 24}).json
    assert (dealt["questions"], dealt["waiting"]) == ([], 2)


@pytest.mark.parametrize("area", ["1&area=2", "0&area=0&area=0&area=5", "nan&area=0&area=5&area=5", "x"])
def test_a_bad_area_is_refused(made, client, area):
    (sheet,) = made.add(reading({}))
    assert client.get(f"/pictures/{sheet}?area={area}").status_code == 400


def test_a_missing_picture_says_why(made, client):
    crashed, fine = made.add(SetAside(refusals.TIMED_OUT.format(seconds=60)), SetAside("Not found."))
    (broken,) = made.add(SetAside("Damaged."), data=b"\xff\xd8\xff and no more")
    assert client.get(f"/pictures/{fine}").mimetype == "image/jpeg"
    for sheet in crashed, broken:
        assert "cannot be shown" in client.get(f"/pictures/{sheet}").json["error"]
    (made.folder / originals.ORIGINALS).rename(made.folder / "elsewhere")
    assert "did not keep" in client.get(f"/pictures/{fine}").json["error"]


def test_a_crop_is_upright_in_colour_and_keeps_a_hairline():
    page = np.full((4000, 4000, 3), 255, np.uint8)  # 100 mm at 40 pixels a millimetre
    page[800:1000, 400:800] = 0, 0, 255
    page[800:1200, 1000] = 0
    image = open_image(cv2.imencode(".png", cv2.rotate(page, cv2.ROTATE_180))[1].tobytes())
    jpeg = pictures.upright(image, (-0.01, 0, 1, 0, -0.01, 1, 0, 0, 1), Rect(10, 20, 20, 10))
    crop = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
    assert crop.shape == (80, 160, 3)
    assert crop[3:37, 3:77].mean(axis=(0, 1)) == pytest.approx([0, 0, 255], abs=8)
    assert crop[44:, :110].min() > 235
    assert crop[:, 120].mean() < 225


def test_desks_share_only_the_last_questions_and_let_go_in_time(monkeypatch):
    waiting = [Question(sheet, f"mark:{cell}", "mark", "unsure") for sheet in "abc" for cell in range(9)]
    dealer = leases.Leases()

    def deal(desk):
        return dealer.deal(desk, 1, (), lambda limit: waiting[:limit])[0].sheet

    assert [deal(desk) for desk in "12341"] == ["a", "b", "c", "c", "a"]
    monkeypatch.setattr(leases.time, "monotonic", lambda: float("inf"))
    assert deal("5") == "a"


def test_the_command_listens_on_loopback(made, served):
    assert urlsplit(served("review", made.folder)).hostname == "127.0.0.1"


def test_the_command_names_a_port_in_use_and_a_missing_count(made, ballotocr, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port" in ballotocr("review", made.folder, "--port", taken.getsockname()[1], status=2).stderr
    assert "holds no count" in ballotocr("review", tmp_path, status=2).stderr
