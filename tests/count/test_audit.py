"""The log, `verify`, backups and the exports."""

import hashlib
import json
import sqlite3
from collections import Counter
from contextlib import closing

import jsonschema
import pytest

from ballotocr.count.events import Mark, WriteIn
from ballotocr.count.originals import path_of
from ballotocr.count.store import Count, digest_of
from ballotocr.errors import BallotError
from ballotocr.export.files import write_files
from ballotocr.reading import Empty, SetAside
from tests.count.ballots import Election, contest, layout, rows

WRITE_IN = {"name": "Other", "write_in": True}


@pytest.fixture
def folder(tmp_path):
    """A count at rest, for tests that damage it."""
    election = Election(tmp_path / "count")
    with election.count:
        sheets = election.scan("v..", "~v.", "x.v")
        election.decide(Mark(sheets[1], 0, "tick"))
        write_files(election.count)
    kept = path_of(election.folder, digest_of(sheets[0].encode()))
    kept.parent.mkdir(parents=True)
    kept.write_text(sheets[0])
    return election.folder


@pytest.fixture
def varied(elect):
    mayor = contest("mayor", ["Ada", "Bo", WRITE_IN], seats=1, marks=["tick"], title="Mayor")
    motions = contest("motions", ["电梯"], ("for", "against"), marks=["tick"], title="Motions")
    election = elect(layout(mayor, contest(names=["Cy", "Di"], seats=1, unmarked="abstain"), motions))
    election.scan("v..v.v.", "vv.vvvv", "...x-.v", "?..~.?.", Empty(), SetAside("Torn."), batch="a")
    for sheet, name in zip(
        election.scan("..v..v.", "..v..v.", "v.v..v.", batch="b"), ["Eve", "Bo", "Ada"], strict=True
    ):
        election.decide(WriteIn(sheet, 2, name))
    return election


def tamper(folder, change):
    with closing(sqlite3.connect(folder / "count.sqlite")) as db:
        db.executescript(f"DROP TRIGGER log_keeps_its_text; DROP TRIGGER log_keeps_its_rows; {change}")


def test_the_chain_can_be_checked_with_any_sha256(folder, run):
    digest = "0" * 64
    for entry in map(json.loads, run("log", folder, "--json").splitlines()):
        digest = hashlib.sha256((digest + entry["body"]).encode()).hexdigest()
        assert entry["digest"] == digest
    assert run("verify", folder).endswith(f"3 files rehashed, and unchanged.\nDigest: {digest}\n")
    assert run("tally", folder).endswith(f"Digest: {digest}\n")


def test_the_log_refuses_to_change(folder):
    with closing(sqlite3.connect(folder / "count.sqlite")) as db:
        for change in ("DELETE FROM log", "UPDATE log SET body = ''"):
            with pytest.raises(sqlite3.IntegrityError, match="append-only"):
                db.execute(change)


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ("UPDATE log SET body = replace(body, 'tick', 'cross')", "broken at entry 5"),
        ("DELETE FROM log WHERE entry = 3", "broken at entry 3"),
        ("DELETE FROM log WHERE entry = 5", "`decisions` does not follow"),
        ("UPDATE totals SET number = number + 1 WHERE key LIKE '%Ada%for%'", "`totals` does not follow"),
        ("UPDATE batch_totals SET batch = 'other'", "`batch_totals` does not follow"),
        ("UPDATE sheets SET standing = (SELECT standing FROM sheets WHERE id = 1)", "`sheets` does not follow"),
        ("UPDATE blobs SET data = (SELECT data FROM blobs WHERE rowid = 2) WHERE rowid = 3", "has been altered"),
        ("DELETE FROM blobs WHERE rowid = 3", "has lost the reading"),
        ("INSERT INTO settings VALUES ('closed', 'true')", "`settings` does not follow"),
    ],
)
def test_verify_finds_a_changed_database(folder, run, change, fault):
    tamper(folder, change)
    assert fault in run("verify", folder, status=1)


def test_verify_finds_a_changed_image_and_counts_absent_ones(folder, run):
    (folder.parent / "count-2.png").write_text("another ballot under the same name")
    assert "2 files rehashed, and unchanged; 1 not present" in run("verify", folder)
    next((folder / "originals").glob("*/*")).write_text("changed")
    assert "The kept copy of count-1.png has been altered" in run("verify", folder, status=1)


def test_verify_finds_a_changed_csv_file(folder, run):
    tally = folder / "tally.csv"
    tally.write_bytes(tally.read_bytes().replace(b"Ada,for,2", b"Ada,for,3"))
    assert "tally.csv does not show the count's result" in run("verify", folder, status=1)
    run("tally", folder, "--out", folder)
    run("verify", folder)


def test_a_digest_written_down_earlier_is_found_in_the_log(folder, run):
    earlier = run("verify", folder).split()[-1]
    run("close", folder, "--ballots", 3)
    assert "that of entry 5" in run("verify", folder, "--digest", earlier[:16].upper())
    assert "never had the digest" in run("verify", folder, "--digest", "0" * 16, status=1)


def test_a_damaged_or_later_database_is_named(folder, run):
    tamper(folder, "PRAGMA user_version = 99")
    assert "format 99, from a later release" in run("tally", folder, status=2)
    (folder / "count.sqlite").write_bytes(b"not a database, " * 100)
    assert "is damaged" in run("tally", folder, status=1)


@pytest.mark.parametrize("command", [["tally"], ["export", "marks"], ["export", "cvr"]])
@pytest.mark.parametrize(
    "standing", ["7", "CAST(replace(standing, layout, upper(layout)) AS BLOB)"], ids=["no standing", "unknown layout"]
)
def test_a_stored_value_that_makes_no_sense_is_named_as_damage(folder, run, command, standing):
    with Count.open(folder) as count:
        (name,) = count.forms
    tamper(folder, f"UPDATE sheets SET standing = {standing.replace('layout', repr(name))}")
    assert "count.sqlite is damaged" in run(*command, folder, status=1)


def test_tally_refuses_a_mark_that_damage_has_changed(folder, run):
    tamper(folder, "UPDATE sheets SET standing = CAST(replace(standing, 'x.v', 'v.v') AS BLOB)")
    assert "do not add up to its running totals" in run("tally", folder, status=1)


def test_a_backup_mends_a_file_that_a_power_cut_left_empty(folder, tmp_path, run):
    run("backup", folder, "--out", tmp_path / "copy")
    (kept,) = (tmp_path / "copy").glob("originals/*/*")
    kept.write_bytes(b"")
    run("backup", folder, "--out", tmp_path / "copy")
    assert digest_of(kept.read_bytes()) == kept.name


def test_a_full_disk_loses_nothing(election):
    election.scan("v..")
    election.count.db.execute("PRAGMA max_page_count = 1")  # no larger than it is now
    with pytest.raises(BallotError, match=r"disk is full\. Nothing is lost"):
        election.scan(*["v.."] * 100)
    election.count.db.execute("PRAGMA max_page_count = 100000")
    assert election.approvals["Ada"] == len(election.exported("sheets"))


def test_a_backup_is_a_whole_count_even_while_another_is_written(folder, tmp_path, run):
    copy = tmp_path / "copy"
    with Count.open(folder) as count, count.writing():
        count.db.execute("DELETE FROM totals")
        run("backup", folder, "--out", copy)
        count.db.rollback()
    assert run("verify", copy) == run("verify", folder)
    assert (copy / "tally.csv").read_bytes() == (folder / "tally.csv").read_bytes()
    assert len(list((copy / "originals").glob("*/*"))) == 1

    run("close", folder, "--ballots", 3)
    assert "not an earlier state" in run("backup", copy, "--out", folder, status=2)
    run("backup", folder, "--out", copy)
    assert "final result" in run("tally", copy)


def test_names_stay_text_in_a_spreadsheet(elect, run, tmp_path):
    names = ["=SUM(A1)", "+1", '-2, "x"', "@home", "007"]
    election = elect(layout(contest("=id", names, marks=["tick"])))
    election.add("v....", batch="=batch", path=tmp_path / "=file.png")
    run("tally", election.folder, "--out", tmp_path / "out")
    texts = [path.read_text("utf-8") for path in (tmp_path / "out").iterdir()]
    texts += [
        run("export", what, election.folder) for what in ("marks", "sheets", "batches", "arlo-manifest", "arlo-tallies")
    ]
    cells = {value for text in texts for row in rows(text) for pair in row.items() for value in pair}
    assert {"'=SUM(A1)", "'+1", '\'-2, "x"', "'@home", "007", "'=id", "'=batch", "'=file.png"} <= cells
    assert not any(value.startswith(("=", "+", "-", "@")) for value in cells)


def test_only_files_start_with_a_byte_order_mark(varied, ballotocr, tmp_path):
    printed = ballotocr("export", "marks", varied.folder, env={"LC_ALL": "C"}).stdout
    assert printed.startswith("file,image,contest,option,column,mark,confidence,stage,review,sheet,batch\n")
    ballotocr("export", "marks", varied.folder, "--out", tmp_path / "marks.csv")
    assert (tmp_path / "marks.csv").read_text("utf-8") == f"\ufeff{printed}"


def test_arlo_gets_a_column_for_each_choice(varied, run):
    assert run("export", "arlo-manifest", varied.folder).split() == [
        "Batch",
        "Name,Number",
        "of",
        "Ballots",
        "a,4",
        "b,3",
    ]
    a, b = rows(run("export", "arlo-tallies", varied.folder))
    assert {name: votes for name, votes in a.items() if votes != "0"} == {
        "Batch Name": "a",
        "Mayor - Ada": "1",
        "board: Cy - for": "1",
        "board: Cy - against": "1",
        "board: Di - abstain": "2",
        "Motions: 电梯 - for": "1",
        "Motions: 电梯 - against": "1",
    }
    assert [b[f"Mayor - {name}"] for name in ("Ada", "Bo", "Eve", "Other")] == ["1", "1", "1", "0"]


def test_cast_vote_records_add_up_to_the_tally(varied, run):
    report = json.loads(run("export", "cvr", varied.folder))
    (election,) = report["Election"]
    candidates = {candidate["@id"]: candidate["Name"] for candidate in election["Candidate"]}
    meanings = {
        (race["@id"], choice["@id"]): (candidates[choice["CandidateIds"][0]], "for")
        if "CandidateIds" in choice
        else (race["Name"].split(": ")[1], choice["Selection"])
        for race in election["Contest"]
        for choice in race["ContestSelection"]
    }
    votes = Counter()
    for record in report["CVR"]:
        (snapshot,) = record["CVRSnapshot"]
        assert snapshot["@id"] == record["CurrentSnapshotId"]
        for race in snapshot["CVRContest"]:
            for choice in race["CVRContestSelection"]:
                (position,) = choice["SelectionPosition"]
                votes[meanings[race["ContestId"], choice["ContestSelectionId"]]] += position["IsAllocable"] == "yes"
    options = [option for each in varied.result.contests for option in each.options]
    tally = {
        (o.name, given): n for o in options for given, n in o.votes.items() if n and given not in ("none", "spoiled")
    }
    assert +votes == tally
    snapshots = [record["CVRSnapshot"][0] for record in report["CVR"]]
    assert [snapshot.get("Status") for snapshot in snapshots] == [None] * 3 + [["needs-adjudication"]] + [None] * 3
    assert [race.get("Overvotes") for race in snapshots[1]["CVRContest"]] == [1, None, None, 1]


def test_cast_vote_records_are_valid_nist_json(varied, elect, run, shared):
    schema = json.loads((shared / "data/nist/NIST_V0_cast_vote_records.json").read_text("utf-8"))
    for election in (varied, elect(name="empty")):
        jsonschema.Draft4Validator(schema).validate(json.loads(run("export", "cvr", election.folder)))
