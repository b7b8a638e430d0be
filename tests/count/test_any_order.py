"""Whatever happens to a count, in whatever order, it adds up and every image is accounted for."""

import random
from collections import Counter
from contextlib import suppress

import pytest

from ballotocr.count.binding import adopt
from ballotocr.count.decisions import history, undo
from ballotocr.count.events import Enter, Ink, Mark, Reject, Twin, Void, WriteIn
from ballotocr.count.merge import merged_result
from ballotocr.count.officer import reinstate, withdraw
from ballotocr.errors import BallotError
from ballotocr.export.cvr import report
from ballotocr.learning.compare import same_print
from ballotocr.reading import Empty, OutsideInk, SetAside
from tests.count.ballots import contest, form, layout, reading

MARKS = ("tick", "cross", "blank")


def two_sided(seats=2):
    board = contest(names=["Ada", "Bo", {"name": "Other", "write_in": True}], seats=seats)
    return layout(board, contest("motion", ["Lifts"], ("for", "against"), marks=["tick", "cross"], page=2))


def any_outcome(rng):
    ink = [OutsideInk("stray", "board", "Bo", (0, 0, 5, 5))] * (rng.random() < 0.2)
    front, back = reading(rng.choices("vx.~", k=3), ink=ink), reading(rng.choices("vx.~", k=2), page=2)
    return rng.choice([front, front, back, Empty(), SetAside("Torn.")])


def answer_to(question, rng):
    sheet = question.sheet
    return {
        "mark": [Mark(sheet, question.cell, rng.choice(MARKS)), Void(sheet, question.contest)],
        "ink": [Ink(sheet, question.contest)],
        "write-in": [WriteIn(sheet, question.cell, rng.choice(["Eve", "eve", "Ada", ""]))],
        "rescan": [Twin(sheet, question.twin, rng.random() < 0.5)],
        "set-aside": [
            Reject(sheet, "No good", rng.choice([None, ("ballot", 1)])),
            Enter(sheet, "ballot", 1, tuple(rng.choices(MARKS, k=3))),
            Enter(sheet, "ballot", 2, tuple(rng.choices(MARKS, k=2))),
        ],
    }[question.kind]


def act(election, rng, images):
    count, batch, known = election.count, rng.choice("abc"), rng.choice(images or [None])
    match rng.choices(["scan", "answer", "overrule", "undo", "withdraw", "reinstate", "adopt"], [9, 8, 3, 2, 1, 1, 1])[
        0
    ]:
        case "scan":
            sheet = f"sheet-{rng.randrange(50)}"
            twin = known if sheet not in images and rng.random() < 0.3 else None
            images += election.scan(any_outcome(random.Random(sheet)), batch=batch, sheet=sheet, twin=twin)
        case "answer" if election.questions:
            election.decide(rng.choice(answer_to(rng.choice(election.questions), rng)))
        case "overrule" if known:
            answers = [Mark(known, 1, rng.choice(MARKS)), Reject(known, "Signed"), Enter(known, "ballot", 2, MARKS[1:])]
            election.decide(rng.choice(answers), correct=True)
        case "undo" if history(count):
            undo(count, rng.choice(history(count)).entry, "Ana")
        case "withdraw":
            withdraw(count, batch, "Streaks")
        case "reinstate":
            reinstate(count, batch)
        case "adopt":
            adopt(count, [form(two_sided(rng.randint(1, 2)))])


def busy_night(election, rng):
    images = []
    with election.count.writing():
        for _ in range(150):
            with suppress(BallotError):  # such as a cell of a rejected sheet
                act(election, rng, images)
        adopt(election.count, [form(two_sided())])
    return images


@pytest.mark.parametrize("seed", range(12))
def test_every_image_is_accounted_for_and_every_question_can_be_answered(elect, seed):
    rng, election = random.Random(seed), elect(two_sided())
    images = busy_night(election, rng)
    listed, total = election.exported("sheets"), election.result.total
    assert [row["sheet"] for row in listed] == images
    assert total.images == len(images) == sum(batch.images for batch in election.result.batches)
    read = Counter(row["sheet"] for row in listed if row["status"] == "read")
    assert read.total() == len(read) == sum(each.ballots for each in election.result.contests)
    assert "".join(report(election.count)).count('"CVR.CVR"') == len(read)
    assert len({question.sheet for question in election.questions}) == total.pending + total.set_aside

    with election.count.writing():
        while questions := election.questions:
            election.decide(rng.choice(answer_to(questions[0], rng)))
    assert election.result.total.pending == election.result.total.set_aside == 0


@pytest.mark.parametrize("seed", range(12))
def test_merging_changes_no_total_that_it_should_not(elect, seed):
    rng = random.Random(seed)
    north, south, unused = (elect(two_sided(), name=name) for name in ("north", "south", "unused"))
    images = busy_night(north, rng) + busy_night(south, rng)
    assert merged_result([north.folder, unused.folder], same_print).contests == north.result.contests
    assert merged_result([north.folder, south.folder], same_print).total.images == len(images)
