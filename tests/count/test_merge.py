"""Adding up several stations."""

import json

import pytest

from ballotocr.count.decisions import decide, history
from ballotocr.count.events import Enter, Ink, Mark, Reject, Twin, Void, WriteIn
from ballotocr.count.officer import close, expect, withdraw
from ballotocr.count.questions import queue
from ballotocr.count.store import Count
from ballotocr.reading import OutsideInk, SetAside
from tests.count.ballots import contest, handwritten, layout, reading, rows

WITH_WRITE_IN = layout(contest(names=["Ada", "Bo", {"name": "Other", "write_in": True}]))
INKED = reading("v..", ink=[OutsideInk("stray", "board", "Bo", (0, 0, 5, 5))])
TORN = SetAside("Torn.")


@pytest.fixture
def stations(elect):
    return elect(WITH_WRITE_IN, name="north"), elect(WITH_WRITE_IN, name="south")


@pytest.fixture
def merged(stations, run):
    return lambda: json.loads(run("tally", *(station.folder for station in stations), "--json"))


def approvals(result):
    return {option["name"]: option["approvals"] for option in result["contests"][0]["options"] if option["approvals"]}


def test_stations_add_up_and_a_shared_sheet_counts_once(stations, merged, run, tmp_path):
    north, south = stations
    for station, own in zip(stations, ["v..", ".v."], strict=True):
        station.scan(own)
        station.scan("vv.", sheet="shared")
    south.scan("v..", batch="bad")
    withdraw(south.count, "bad", "Streaks")
    digests = [station.count.digest for station in stations]

    result = merged()
    assert approvals(result) == {"Ada": 2, "Bo": 2}
    figures = [(batch["name"], batch["ballots"], batch["duplicate"], batch["withdrawn"]) for batch in result["batches"]]
    assert figures == [("bad", 0, 0, 1), ("north/box", 2, 0, 0), ("south/box", 1, 1, 0)]
    assert json.loads(run("tally", south.folder, north.folder, "--out", tmp_path / "all", "--json")) == result
    assert rows((tmp_path / "all/contests.csv").read_text("utf-8"))[0]["ballots"] == "3"
    assert [station.count.digest for station in stations] == digests
    assert "CSV files of its own" in run("tally", north.folder, south.folder, "--out", north.folder, status=2)


@pytest.mark.parametrize(
    ("ballot", "at_north", "at_south", "expected"),
    [
        ("~..", [Mark("s", 0, "tick")], [], {"Ada": 1}),
        ("~..", [Mark("s", 0, "tick")], [Mark("s", 0, "circle")], {"Ada": 1}),
        ("~~.", [Mark("s", 0, "tick")], [Mark("s", 1, "tick")], {"Ada": 1, "Bo": 1}),
        ("v..", [], [Mark("s", 0, "blank")], {}),
        ("..v", [WriteIn("s", 2, "Li Na")], [WriteIn("s", 2, "LI NA")], {"Li Na": 1}),
        (TORN, [Reject("s", "Cover")], [Reject("s", "No ballot")], {}),
        ("~..", [Mark("s", 0, "tick")], [Mark("s", 0, "cross")], "open"),
        ("..v", [WriteIn("s", 2, "Li Na")], [WriteIn("s", 2, "Li Ne")], "open"),
        ("~..", [Mark("s", 0, "tick")], [Reject("s", "Signed")], "open"),
        ("~..", [Void("s", "board")], [Mark("s", 0, "tick")], "open"),
        (INKED, [Ink("s", "board")], [Ink("s", "board"), Mark("s", 1, "tick")], "open"),
        (
            TORN,
            [Enter("s", "ballot", 1, ("tick", "blank", "blank"))],
            [Enter("s", "ballot", 1, ("blank",) * 3)],
            "open",
        ),
        (TORN, [Enter("s", "ballot", 1, ("tick", "blank", "blank"))], [Reject("s", "Illegible")], "open"),
    ],
)
def test_decisions_carry_over_and_conflicting_ones_are_pending(stations, merged, ballot, at_north, at_south, expected):
    for station, answers in zip(stations, (at_north, at_south), strict=True):
        station.scan(ballot, sheet="s")
        for answer in answers:
            station.decide(answer)
    result = merged()
    waiting = result["total"]["pending"] + result["total"]["set_aside"]
    assert (approvals(result), waiting) == (({}, 1) if expected == "open" else (expected, 0))


@pytest.mark.parametrize(("other", "pending", "votes"), [(TORN, 0, {"Ada": 1}), ("x..", 1, {})])
def test_stations_whose_machines_read_a_sheet_differently(stations, merged, other, pending, votes):
    stations[0].scan(other, sheet="s")
    stations[1].scan("v..", sheet="s")
    result = merged()
    assert (result["total"]["pending"], result["total"]["set_aside"], approvals(result)) == (pending, 0, votes)


@pytest.mark.parametrize(("same_at_south", "pending", "ballots"), [(True, 0, 1), (False, 1, 2)])
def test_decisions_on_rescans_hold_whichever_sheet_came_first(stations, merged, same_at_south, pending, ballots):
    for station, (first, second), same in zip(stations, ["ab", "ba"], [True, same_at_south], strict=True):
        station.scan("v..", sheet=first)
        station.scan("v..", sheet=second, twin=first)
        station.decide(Twin(second, first, same))
    total = merged()["total"]
    assert (total["pending"], total["ballots"]) == (pending, ballots)


def test_a_merged_count_can_be_reviewed_verified_and_closed(stations, run, tmp_path):
    for station, mark, who in zip(stations, ["tick", "cross"], ["Ana", "Wei"], strict=True):
        station.scan("~..", sheet="s")
        station.decide(Mark("s", 0, mark), who=who)
    folders, whole = [station.folder for station in stations], tmp_path / "whole"
    assert "1 pending" in run("merge", *folders, "--out", whole)
    assert "already holds a count" in run("merge", *folders, "--out", whole, status=2)
    with Count.open(whole) as count:
        assert [question.reason for question in queue(count)] == ["disputed"]
        assert [decision.who for decision in history(count)] == ["Wei", "Ana"]
        decide(count, [Mark("s", 0, "tick")], "Chair")
    assert "final result" in run("close", whole, "--ballots", 1)
    run("verify", whole)


def test_the_sum_is_final_when_every_station_is_closed(stations, merged):
    for station, batch in zip(stations, ["01", "02"], strict=True):
        station.scan("v..", batch=batch)
        expect(station.count, {"1": 1, "2": 1})
    result = merged()
    assert (result["total"]["expected"], result["problems"], result["status"]) == (2, [], "provisional")
    for station, batch in zip(stations, ["01", "02"], strict=True):
        expect(station.count, {batch: 1})
        close(station.count, None)
    assert merged()["status"] == "final"


@pytest.mark.parametrize(
    ("other", "cause"),
    [(layout(contest(seats=1)), "seats was 2, is now 1"), (layout(contest("chair"), id="x"), "no contest in common")],
)
def test_counts_of_other_layouts_do_not_add_up(elect, run, other, cause):
    assert cause in run("tally", elect(name="a").folder, elect(other, name="b").folder, status=2)


def test_a_paper_scanned_at_two_stations_is_pending(elect, run):
    ballot = layout(contest(names="ABCDEFGHIJ", seats=10))
    north, south = elect(ballot, name="north"), elect(ballot, name="south")
    north.scan(*(handwritten("vvvvvxxxxx", voter) for voter in range(20)))
    south.scan(*(handwritten("vvvvvxxxxx", voter) for voter in range(19, 40)))
    total = json.loads(run("tally", north.folder, south.folder, "--json"))["total"]
    assert (total["counted"], total["pending"]) == (40, 1)
