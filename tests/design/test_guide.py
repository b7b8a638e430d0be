import csv
import re
import shlex
import shutil
import urllib.request
from pathlib import Path

from ballotocr.count.decisions import decide
from ballotocr.count.events import Mark
from ballotocr.count.questions import queue
from ballotocr.count.store import Count
from tests.chromium import served  # noqa: F401

GUIDE = (Path(__file__).parents[2] / "docs" / "guide.md").read_text("utf-8")


def blocks(language):
    return re.findall(rf"^```{language}\n(.*?)^```", GUIDE, re.M | re.S)


def test_the_guide_leads_to_a_final_result(ballotocr, served, tmp_path, monkeypatch):  # noqa: F811
    """Runs each command as written. The rehearsal's images stand in for the scanner, and its guesses for a person."""
    monkeypatch.chdir(tmp_path)
    Path("election.yaml").write_text(blocks("yaml")[0], "utf-8")
    for program, *arguments in map(shlex.split, "".join(blocks("sh")).splitlines()):
        assert program == "ballotocr"
        if arguments[:2] == ["scan", "scans"]:
            shutil.copytree("rehearsal/images", "scans")
        if arguments != ["review"]:
            printed = ballotocr(*arguments).stdout
            continue
        assert urllib.request.build_opener(urllib.request.ProxyHandler({})).open(served("review")).status == 200
        with Count.open(Path("count")) as count:
            while questions := queue(count):
                decide(count, [Mark(each.sheet, each.cell, each.guess) for each in questions], "Test")

    tally = list(csv.DictReader(Path("count/tally.csv").read_text("utf-8-sig").splitlines()))
    assert {row["status"] for row in tally} == {"final"}
    assert sum(int(row["votes"]) for row in tally if row["option"] == "Buy a second boat") == 20
    assert re.search("[0-9a-f]{4}", printed)[0] in Path("count/report.html").read_text("utf-8")
    assert "陈美玲" in Path("count/report.html").read_text("utf-8")
