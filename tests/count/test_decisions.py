"""Scans and decisions: what the store makes of them, alone and side by side."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from ballotocr.count import spotcheck
from ballotocr.count.decisions import AlreadyDecided, decide, decided_marks, history, undo
from ballotocr.count.events import Enter, Mark, Reject, Twin, WriteIn
from ballotocr.count.officer import reinstate, withdraw
from ballotocr.count.questions import lookalikes, queue, waiting
from ballotocr.count.scans import unfinished
from ballotocr.count.sheets import sheet_of
from ballotocr.count.store import Count
from ballotocr.errors import UsageError
from ballotocr.export.files import altered_files, write_files
from ballotocr.reading import Empty, SetAside
from tests.count.ballots import UNSURE, cell, contest, layout

TORN = SetAside("The sheet is torn.")


def states(election):
    return [(row["status"], row["state"]) for row in election.exported("sheets")]


def test_a_copy_counts_once_and_identical_blank_backs_are_not_copies(election):
    election.scan("v..", "v..", sheet="same")
    election.scan(Empty(), Empty(), sheet="white")
    assert [status for status, _ in states(election)] == ["read", "duplicate", "empty", "empty"]
    assert (election.approvals, len(election.exported("marks"))) == ({"Ada": 1}, 3)


def test_a_file_that_is_touched_or_moved_adds_nothing(election, tmp_path):
    (first := tmp_path / "a.png").touch()
    election.add("v..", sheet="one", path=first)
    digest = election.count.digest
    assert (election.add("v..", sheet="one", path=first), election.count.digest) == ([], digest)
    moved = first.rename(tmp_path / "b.png")
    assert election.add("v..", sheet="one", path=moved, batch="done") == []
    assert [added.status for added in election.add("v..", sheet="one")] == ["duplicate"]
    assert [(batch.name, batch.ballots) for batch in election.result.batches] == [("box", 1)]


def test_a_finished_file_clears_its_entry_and_any_votes_entered_for_it(election):
    (sheet,) = election.scan(TORN, unfinished=True)
    election.decide(Enter(sheet, "ballot", 1, ("tick", "blank", "blank")))
    election.scan("v..", clears=[entry.id for entry in unfinished(election.count)])
    assert (states(election), election.approvals) == ([("read", "counted")], {"Ada": 1})


def test_a_decision_records_who_keeps_the_reading_and_can_be_undone(election):
    (sheet,) = election.scan("~..")
    entry = election.decide(Mark(sheet, 0, "circle"), who=" 王 伟 ")
    assert election.approvals == {"Ada": 1}
    assert sheet_of(election.count, sheet).outcome.cells[0] == UNSURE
    assert sheet_of(election.count, sheet).cells[0][1:] == ("circle", 1.0, "person", False)
    assert [(each.entry, each.who) for each in history(election.count)] == [(entry, "王 伟")]
    assert list(decided_marks(election.count)) == [(sheet, 0, "circle")]
    undo(election.count, entry, "Wei")
    assert (election.contest.pending, waiting(election.count), history(election.count)) == (1, {"mark": 1}, [])
    with pytest.raises(UsageError, match="undone already"):
        undo(election.count, entry, "Wei")


def test_the_first_of_two_answers_stands_unless_it_is_corrected(election):
    (sheet,) = election.scan("~..")
    election.decide(Mark(sheet, 0, "tick"), who="Ana")
    with pytest.raises(AlreadyDecided, match="Ana decided this otherwise"):
        election.decide(Mark(sheet, 1, "tick"), Mark(sheet, 0, "cross"))
    assert election.approvals == {"Ada": 1}
    entry = election.decide(Mark(sheet, 0, "cross"), correct=True)
    assert election.approvals == {}
    undo(election.count, entry, "Wei")
    assert election.approvals == {"Ada": 1}


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (Mark("nobody", 0, "tick"), "no sheet nobody"),
        (Mark("one", -1, "tick"), "no cell -1"),
        (Mark("one", 0, "bar"), "not a mark"),
        (WriteIn("one", 0, "Di"), "does not start a write-in line"),
        (Enter("one", "ballot", 2, ()), "no page 2"),
        (Enter("one", "ballot", 1, ("tick",)), "each of the 3 cells"),
        (Reject("one", " "), "say why"),
    ],
)
def test_an_answer_that_does_not_fit_is_refused(election, answer, cause):
    election.scan("v..", sheet="one")
    with pytest.raises(UsageError, match=cause):
        election.decide(answer)


def test_a_sheet_set_aside_is_entered_by_hand_or_rejected(election):
    entered, foreign, spoilt = election.scan(TORN, TORN, TORN)
    assert [question.sentence for question in election.questions] == [TORN.reason] * 3
    entry = election.decide(Enter(entered, "ballot", 1, ("tick", "tick", "blank")))
    election.decide(
        Reject(foreign, "A cover sheet"), Reject(spoilt, "Signed", ("ballot", 1)), Mark(entered, 1, "blank")
    )
    assert states(election) == [("read", "counted"), ("set-aside", "rejected"), ("read", "counted")]
    assert (election.approvals, election.contest.ballots, election.contest.voided) == ({"Ada": 1}, 2, 1)
    rejections = [(each.state, each.reason) for each in election.result.rejections]
    assert rejections == [("rejected", "A cover sheet"), ("void", "Signed")]
    with pytest.raises(UsageError, match="undo that first"):
        undo(election.count, entry, "Wei")


@pytest.mark.parametrize(("same", "ballots", "questions"), [(True, 1, []), (False, 2, ["mark"])])
def test_a_suspected_rescan_waits_beside_its_twin(election, same, ballots, questions):
    (first,) = election.scan("v..")
    (again,) = election.scan("v~.", twin=first)
    assert [(question.kind, question.twin) for question in election.questions] == [("rescan", first)]
    assert (election.approvals, election.contest.pending) == ({"Ada": 1}, 1)
    assert [row["review"] for row in election.exported("marks")] == ["no"] * 3 + ["yes"] * 3
    election.decide(Twin(again, first, same))
    assert (election.contest.ballots, [question.kind for question in election.questions]) == (ballots, questions)


def test_one_rescan_takes_the_place_of_a_first_scan_that_leaves_the_count(election):
    (first,) = election.scan("v..", batch="bad")
    second, third = election.scan("v..", "v..", twin=first)
    election.decide(Twin(second, first, same=True))
    entry = election.decide(Reject(first, "Skewed"))
    assert (election.approvals, [(q.sheet, q.twin) for q in election.questions]) == ({"Ada": 1}, [(third, second)])
    undo(election.count, entry, "Wei")
    withdraw(election.count, "bad", "Streaks")
    assert [state for _, state in states(election)] == ["withdrawn", "counted", "suspected"]
    reinstate(election.count, "bad")
    assert [state for _, state in states(election)] == ["counted", "duplicate", "suspected"]


def test_questions_that_could_change_an_outcome_come_first_on_every_page(elect):
    election = elect(layout(contest("safe", ["Ada", "Bo"], seats=1), contest("close", ["Cy", "Di"], seats=1)))
    election.scan("~.v.", "?..v", "v.~.", "v.~.", *["v..."] * 3)
    expected = [("close", True)] * 2 + [("safe", False)] * 2
    for offset in range(5):
        assert [(q.contest, q.decisive) for q in queue(election.count, offset, 3)] == expected[offset : offset + 3]
    assert lookalikes(election.count) == [("tick", "unsure", 3), ("other", "unknown", 1)]
    assert len(queue(election.count, limit=9, kind="mark", guess="tick", reason="unsure")) == 3


def test_spot_checks_show_the_least_sure_first_and_the_overvotes(election):
    sure, shaky, over, _ = election.scan("vx.", [cell(circle=0.92, cross=0.08), ".", "."], "vvv", "~..")
    assert spotcheck.groups(election.count) == [("board", "for", 5), ("board", "against", 1), ("board", "", 5)]
    assert spotcheck.counted(election.count, "board", "for", 0, 2) == [(shaky, 0, "circle", 0.92), (sure, 0, "tick", 1)]
    assert spotcheck.invalid(election.count) == [(over, "board", "overvoted")]
    election.decide(Mark(over, 2, "blank"), Mark(shaky, 0, "circle"))
    assert spotcheck.invalid(election.count) == []
    assert [each.sheet for each in spotcheck.counted(election.count, "board", "for")] == [sure, over, over]


def test_every_page_of_a_spot_check_is_part_of_one_order(election):
    probabilities = random.Random(0).choices([0.93, 0.95, 0.97, 1.0], k=40)
    sheets = election.scan(
        *[[cell(tick=probability, cross=1 - probability), ".", "."] for probability in probabilities]
    )
    due = [sheets[place] for place in sorted(range(40), key=probabilities.__getitem__)]
    for offset in range(0, 43, 3):
        page = spotcheck.counted(election.count, "board", "for", offset, 3)
        assert [each.sheet for each in page] == due[offset : offset + 3]


def test_two_people_and_a_scan_lose_nothing(election):
    sheets = election.scan(*["~.."] * 30)

    def review(who, mark):
        won = 0
        with Count.open(election.folder) as count:
            for sheet in random.Random(who).sample(sheets, len(sheets)):
                try:
                    decide(count, [Mark(sheet, 0, mark)], who)
                    write_files(count)
                    won += 1
                except AlreadyDecided:
                    pass
        return won

    with ThreadPoolExecutor() as people:
        ticks, crosses = people.submit(review, "Ana", "tick"), people.submit(review, "Wei", "cross")
        for _ in range(30):
            election.scan(".v.")
            write_files(election.count)
    assert ticks.result() + crosses.result() == 30
    ada, bo, _ = election.contest.options
    assert (ada.votes["for"], ada.votes["against"], bo.approvals) == (ticks.result(), crosses.result(), 30)
    assert altered_files(election.count) == []
