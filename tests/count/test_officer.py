"""From the zero report to a closed count, through the command line."""

import json

import pytest
from wcwidth import wcswidth

from ballotocr.count.binding import open_for_scan
from ballotocr.count.events import Mark, Reject
from ballotocr.count.manifest import read_manifest
from ballotocr.count.store import scan_lock
from ballotocr.errors import LayoutError, UsageError
from ballotocr.reading import SetAside
from tests.count.ballots import contest, form, layout, reading, rows, saved


def csv_file(election, name):
    return rows((election.folder / name).read_text("utf-8"))


def flags(election):
    return {batch.name: batch.flags for batch in election.result.batches if batch.flags}


def test_a_count_opens_with_a_zero_report(tmp_path, run):
    printed = run("open", tmp_path / "count", "--layout", saved(tmp_path / "ballot.yaml", layout()))
    assert "Zero report" in printed
    assert "elected" not in printed
    data = (tmp_path / "count/tally.csv").read_bytes()
    assert data.startswith(b"\xef\xbb\xbfcontest,option,response,votes,status\r\nboard,Ada,for,0,provisional\r\n")
    assert {row["votes"] for row in rows(data.decode())} == {"0"}


def test_no_zero_report_is_given_for_a_count_with_ballots(election, tmp_path, run):
    election.scan("v..")
    assert "not empty" in run("open", election.folder, "--layout", saved(tmp_path / "b.yaml", layout()), status=2)


@pytest.mark.parametrize("command", [["tally"], ["verify"], ["export", "marks"], ["log"], ["close"]])
def test_a_folder_without_a_count_is_named_and_left_alone(tmp_path, run, command):
    assert "holds no count" in run(*command, tmp_path / "typo", status=2)
    assert not (tmp_path / "typo").exists()


def test_the_table_lines_up_with_chinese_names(elect, run):
    election = elect(layout(contest(names=["王文明", "Chloé", "欧阳小明"], marks=["tick"], seats="unlimited")))
    election.scan("vv.")
    lines = [line for line in run("tally", election.folder).splitlines() if line.endswith((" none", " 0", " 1"))]
    assert len(lines) == 4
    assert len({wcswidth(line) for line in lines}) == 1


@pytest.mark.parametrize(
    ("changed", "difference", "advice"),
    [
        (layout(contest(names=["Ada", "Bo", "Di"])), "contest board: option Cy is gone", "another count"),
        (layout(contest(names=["Bo", "Ada", "Cy"])), "the options are in another order", "another count"),
        (layout(contest("first", ["Di"]), contest()), r"option Ada: cell was \[120.0, 40.0", "another count"),
        (layout(id="other"), "bound to the layout ballot", "another count"),
        (layout(contest(seats=1)), "contest board: seats was 2, is now 1", "ballotocr adopt"),
    ],
)
def test_another_layout_is_refused_with_what_differs(election, changed, difference, advice):
    with pytest.raises(LayoutError, match=f"(?s){difference}.*{advice}"):
        open_for_scan(election.folder, [form(changed)])


def test_styles_must_agree_on_the_rules_of_a_shared_contest(tmp_path):
    with pytest.raises(LayoutError, match="eligible was 10, is now 20"):
        open_for_scan(tmp_path, [form(layout(eligible=10)), form(layout(id="annex", eligible=20))])


def test_corrected_rules_are_adopted_without_a_rescan(election, tmp_path, run):
    _, sheet, _ = election.scan("vv.", "~..", "#..")
    election.decide(Mark(sheet, 0, "tick"))
    corrected = layout(contest(seats=1, title="Board", marks=["tick", "filled"]))
    assert "seats was 2, is now 1" in run("adopt", election.folder, "--layout", saved(tmp_path / "b.yaml", corrected))
    assert (election.approvals, election.contest.overvoted, election.contest.title) == ({"Ada": 2}, 1, "Board")
    assert csv_file(election, "contests.csv")[0]["overvoted"] == "1"
    assert "adopted ballot: contest board: " in run("log", election.folder)
    moved = saved(tmp_path / "b.yaml", layout(contest(names=["Ada", "Bo"])))
    assert "option Cy is gone" in run("adopt", election.folder, "--layout", moved, status=2)


def test_a_style_is_added_only_together_with_the_others(election, tmp_path, run):
    annex = saved(tmp_path / "annex.yaml", layout(contest(names=["Ada"]), id="annex"))
    assert "also give --layout for ballot" in run("adopt", election.folder, "--layout", annex, status=2)


@pytest.mark.parametrize(
    "text",
    [
        "batch,ballots\n007,12\n二号箱,1200\n",
        "\ufeffNight;;\r\n;;\r\nClerk;Number of Ballots;BATCH NAME\r\nAna;12,0;007\r\n;;\r\nWei;1.200;二号箱\r\n",
        'Batch , Expected\r007, 12\r二号箱, "1,200"\rTotal,1212',
        "Batch manifest\nBallot box,Ballot count\n007,12\n二号箱,1200\n",
        "批次\t票数\n007\t１２\n二号箱\t1200\n合计\t1212\n",
    ],
)
def test_a_manifest_is_read_as_spreadsheets_save_it(tmp_path, text):
    (path := tmp_path / "manifest.csv").write_bytes(text.encode())
    assert read_manifest(path) == {"007": 12, "二号箱": 1200}


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"a,12\nb,3\n", "no header row"),
        (b"batch,ballots\n", "no batch is listed"),
        (b"batch,ballots\na,twelve\n", "line 2: `a` has `twelve`"),
        (b"batch,ballots\na,1.5\n", "give a whole number"),
        (b"batch,ballots\na,1,200\n", "line 2 has more cells"),
        (b"batch,ballots\na,1\nA,2\n", "also on line 2"),
        (b"batch,ballots\na,1\nTotal,2\n", "not the total above it"),
        (b"batch,ballots,Ballots\na,1,2\n", "columns 2 and 3 could both be"),
        ("批次,票数\n".encode("gb18030"), "--encoding gb18030"),
    ],
)
def test_a_manifest_that_is_unclear_is_refused(tmp_path, data, cause):
    (path := tmp_path / "manifest.csv").write_bytes(data)
    with pytest.raises(UsageError, match=cause):
        read_manifest(path)


def test_batches_are_reconciled_with_the_manifest(election, tmp_path, run):
    election.scan("v..", "~..", batch="007")
    election.scan("v..", SetAside("Torn."), batch="Short")
    election.scan("v..", "v..", batch="over")
    election.scan("v..", "v..", batch="stray", sheet="copied")
    (path := tmp_path / "manifest.csv").write_text("batch,ballots\n7,2\nshort,2\nover,1\nlost,5\n")
    assert "Batch Short should hold 2 ballots, but has 1. Sheets set aside there: 1." in run(
        "manifest", path, election.folder
    )
    assert "nothing scanned yet: 1." in run("tally", election.folder)
    assert flags(election) == {"Short": ["short"], "lost": ["short"], "over": ["over"], "stray": ["unlisted"]}
    figures = [
        [row[key] for key in ("batch", "expected", "ballots", "pending", "duplicate")]
        for row in csv_file(election, "batches.csv")
    ]
    assert (figures[0], figures[-1]) == (["007", "2", "2", "1", "0"], ["stray", "", "1", "0", "1"])


def test_fronts_and_backs_must_balance_even_from_separate_folders(elect):
    election = elect(layout(contest(), contest("chair", ["Di"], page=2)))
    back = reading("v", page=2)
    election.scan("v..", batch="fronts")
    election.scan(back, batch="backs")
    assert (flags(election), election.result.total.ballots) == ({}, 1)
    election.scan("v..", "v..", back, batch="one")
    election.scan("v..", back, back, batch="two")
    assert flags(election) == {"one": ["unbalanced"], "two": ["unbalanced"]}


def test_a_batch_whose_rates_stand_out_is_flagged_and_probability_is_not(election):
    with election.count.writing():
        for batch, overvotes, doubts in [("a", 1, 2), ("b", 0, 3), ("c", 4, 1), ("streaked", 20, 2), ("faint", 1, 25)]:
            election.scan(*["vvv"] * overvotes, *["~.."] * doubts, *["v.."] * (50 - overvotes - doubts), batch=batch)
    assert flags(election) == {"streaked": ["overvote"], "faint": ["review"]}
    assert not any(problem.error for problem in election.result.problems)


def test_a_withdrawn_batch_stays_on_record_and_its_rescan_counts(election, tmp_path, run):
    election.add("v..", sheet="first", path=tmp_path / "1.png")
    assert "there is no batch bxo" in run("withdraw", "bxo", election.folder, "--reason", "Streaks", status=2)
    assert "--reason" in run("withdraw", "box", election.folder, status=2)
    run("withdraw", "box", election.folder, "--reason", "Streaks", "--by", "Ana")
    assert {row["votes"] for row in csv_file(election, "tally.csv")} == {"0"}
    assert [added.status for added in election.add("v..", sheet="first", path=tmp_path / "1.png")] == ["withdrawn"]
    election.scan("v..", twin="first")
    assert (election.approvals, election.contest.ballots) == ({"Ada": 1}, 1)
    assert election.exported("sheets")[0]["reason"] == "Withdrawn with its batch: Streaks"
    assert "Ana  withdrew the batch box: Streaks" in run("log", election.folder)


def test_withdrawing_says_when_copies_elsewhere_still_count(election, run):
    election.scan("v..", sheet="one")
    election.scan("v..", sheet="one", batch="copy")
    assert "as copies in other batches: 1 sheet" in run("withdraw", "box", election.folder, "--reason", "Misfiled")
    assert [(batch.name, batch.ballots) for batch in election.result.batches] == [("box", 0), ("copy", 1)]


def test_more_ballots_than_were_issued_is_an_error(elect, run):
    election = elect(layout(issued=1))
    election.scan("v..", "v..")
    assert "ERROR: 2 ballots of ballot were counted, but only 1 were issued." in run("tally", election.folder)
    assert json.loads(run("tally", election.folder, "--json"))["problems"][0]["kind"] == "over-issued"
    assert "only 1 were issued" in run("close", election.folder, "--ballots", 2, status=1)


def test_closing_needs_everything_decided_and_an_independent_number(election, run):
    _, doubtful, torn = election.scan("v..", "~..", SetAside("Torn."))
    assert "give --ballots, or load a manifest" in run("close", election.folder, status=2)
    refusal = run("close", election.folder, "--ballots", 3, status=1)
    assert all(cause in refusal for cause in ("pending: 1", "set aside: 1", "2 ballots, not 3"))
    election.decide(Mark(doubtful, 0, "tick"), Reject(torn, "Illegible", ("ballot", 1)))
    with scan_lock(election.folder):
        run("close", election.folder, "--ballots", 3, status=75)
    assert "final result" in run("close", election.folder, "--ballots", 3)
    assert {row["status"] for row in csv_file(election, "tally.csv")} == {"final"}

    for change in (lambda: election.scan("v.."), lambda: election.decide(Mark(doubtful, 1, "tick"))):
        with pytest.raises(UsageError, match="is closed"):
            change()
    run("reopen", election.folder, "--reason", "A box was found")
    assert {row["status"] for row in csv_file(election, "tally.csv")} == {"provisional"}
    assert "reopened the count: A box was found" in run("log", election.folder)


def test_a_manifest_is_an_independent_number(election, tmp_path, run):
    election.scan("v..")
    (path := tmp_path / "manifest.csv").write_text("batch,ballots\nbox,2\n")
    run("manifest", path, election.folder)
    assert "should hold 2" in run("close", election.folder, status=1)
    election.scan("v..")
    assert "final result" in run("close", election.folder)
