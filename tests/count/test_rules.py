"""The counting rules, by example and against a plain reference."""

import random
from collections import Counter

import pytest

from ballotocr.count.events import Ink, Mark, Void, WriteIn
from ballotocr.errors import LayoutError
from ballotocr.layout.load import load_form
from ballotocr.reading import OutsideInk
from ballotocr.shapes import BARS, READINGS
from tests.count.ballots import SYMBOLS, THRESHOLD, cell, contest, layout, reading, saved

COLUMNS = ("for", "against")
WRITE_IN = {"name": "Other", "write_in": True}


def reviewed(election):
    return "".join(row["review"][0] for row in election.exported("marks"))


def test_each_option_adds_one_to_its_response(election):
    election.scan("vx-", "o..", "...")
    assert {option.name: option.votes for option in election.contest.options} == {
        "Ada": {"for": 2, "against": 0, "abstain": 0, "none": 1},
        "Bo": {"for": 0, "against": 1, "abstain": 0, "none": 2},
        "Cy": {"for": 0, "against": 0, "abstain": 1, "none": 2},
    }
    assert (election.contest.valid, election.contest.blank) == (3, 1)


def test_doubt_between_shapes_of_one_meaning_needs_no_review(election):
    election.scan([cell(tick=0.45, circle=0.5, cross=0.05), ".", "."])
    assert election.approvals == {"Ada": 1}
    assert [election.exported("marks")[0][key] for key in ("mark", "confidence", "review")] == [
        "circle",
        "0.9500",
        "no",
    ]


def test_the_exported_mark_has_the_meaning_that_is_likeliest(election):
    election.scan([cell(cross=0.4, slash=0.25, dash=0.35), ".", "."])
    assert election.questions[0].guess == election.exported("marks")[0]["mark"] == "dash"


@pytest.mark.parametrize(
    ("doubtful", "reason"),
    [
        ("~", "unsure"),
        ("#", "unlisted"),
        ("?", "unknown"),
        (cell(blank=0.8, tick=0.2), "unsure"),
        (cell(doubt="obscured", blank=1.0), "obscured"),
    ],
)
def test_a_cell_in_review_holds_its_contest_and_no_other(elect, doubtful, reason):
    election = elect(layout(contest(), contest("chair", ["Di"])))
    election.scan(["v", doubtful, ".", "v"])
    assert [(each.pending, each.options[0].approvals) for each in election.result.contests] == [(1, 0), (0, 1)]
    assert [(question.option, question.reason) for question in election.questions] == [("Bo", reason)]
    assert election.questions[0].sentence.endswith(".")
    assert reviewed(election) == "nynn"


def test_unlike_shapes_compete_and_one_answer_settles_them(elect):
    election = elect(layout(contest(marks=["tick", "cross"])))
    (sheet,) = election.scan("vvx")
    assert reviewed(election) == "yyy"
    assert [(question.cell, question.reason) for question in election.questions] == [(2, "competing")]
    election.decide(Mark(sheet, 2, "blank"))
    assert election.approvals == {"Ada": 1, "Bo": 1}


def test_with_columns_shapes_compete_only_within_an_option(elect):
    election = elect(layout(contest(names=["Lifts", "Roof"], columns=COLUMNS, marks=["tick", "cross", "bar"])))
    election.scan("v..x", "vx..", "vv/-")
    assert reviewed(election) == "nnnn" + "yynn" + "nnnn"
    assert [option.votes["spoiled"] for option in election.contest.options] == [1, 1]


def test_an_unmarked_response_that_approves_counts_against_the_seats(elect):
    election = elect(layout(contest(unmarked="for")))
    election.scan("..x", "...")
    assert (election.approvals, election.contest.overvoted) == ({"Ada": 1, "Bo": 1}, 1)


def test_too_few_choices_are_invalid_but_a_blank_ballot_stays_blank(elect):
    election = elect(layout(contest(minimum=2)))
    election.scan("vv.", "v.x", "...")
    assert (election.contest.valid, election.contest.blank, election.contest.undervoted) == (2, 1, 1)


def test_a_shape_voids_its_contest_or_the_whole_side(elect):
    election = elect(
        layout(contest(marks=["tick"], voids={"circle": "contest", "filled": "side"}), contest("chair", ["Di"]))
    )
    _, _, sheet = election.scan("vo.v", "v#.v", "v?.v")
    assert [(each.valid, each.voided, each.pending) for each in election.result.contests] == [(0, 2, 1), (1, 1, 1)]
    election.decide(Mark(sheet, 1, "blank"))
    assert [each.valid for each in election.result.contests] == [1, 2]


def test_ink_outside_the_cells_holds_the_contest_until_it_is_settled(election):
    ink = [OutsideInk("stray", "board", "Bo", (0, 0, 5, 5))]
    first, second = election.scan(reading("v..", ink=ink), reading("v..", ink=ink))
    assert reviewed(election) == "yyy" * 2
    assert [(question.kind, question.option) for question in election.questions] == [("ink", "Bo")] * 2
    election.decide(Ink(first, "board"), Mark(first, 1, "tick"), Void(second, "board"))
    assert (election.approvals, election.contest.voided, election.questions) == ({"Ada": 1, "Bo": 1}, 1, [])


def test_written_in_names_are_listed_however_they_are_typed(elect):
    election = elect(layout(contest(names=["Ada", "Bo", WRITE_IN])))
    ink = [OutsideInk("write-in", "board", "Other", (0, 0, 5, 5))]
    sheets = election.scan(*[reading(ballot, ink=ink) for ballot in ("..v", "..v", "..v", "v.v")], "..v")
    assert [question.reason for question in election.questions] == ["write-in"] * 4 + ["no-name"]
    for sheet, name in zip(sheets, ["Li Na", " li  NA", "ada", "Ada", "other"], strict=True):
        election.decide(WriteIn(sheet, 2, name))
    assert election.approvals == {"Ada": 2, "Li Na": 2, "Other": 1}
    assert election.outcomes == {"Ada": "elected", "Bo": "not elected", "Other": "", "Li Na": "elected"}


def test_an_unused_write_in_line_is_no_approval(elect):
    election = elect(layout(contest(names=["Ada", "Bo", WRITE_IN], unmarked="for")))
    election.scan("...")
    assert election.approvals == {"Ada": 1, "Bo": 1}


def test_contests_with_one_id_add_up_across_styles(elect):
    election = elect(layout(), layout(contest(names=["Bo", "Di"]), id="annex"))
    election.scan("vv.", reading("vv", style="annex"))
    assert (election.approvals, election.contest.ballots) == ({"Ada": 1, "Bo": 2, "Di": 1}, 2)


@pytest.mark.parametrize(
    ("rules", "cause"),
    [
        ({"threshold": {"more_than": "1/2"}}, "`of`"),
        ({"threshold": {"of": "valid"}}, "exactly one of more_than and at_least"),
        ({"threshold": {"at_least": "3/2", "of": "cast"}}, "not a fraction from 0 to 1"),
        ({"threshold": {"at_least": "1/0", "of": "cast"}}, "not a fraction from 0 to 1"),
        ({"threshold": {"at_least": "50", "of": "cast"}}, "like 2/3 or 60%"),
        ({"threshold": {"at_least": "1/2", "of": "eligible"}}, "add `eligible:`"),
        ({"threshold": {"at_least": "1/2", "of": ["for", "nay"]}}, "only responses among"),
        ({"quorum": {"at_least": "1/2"}}, "add `eligible:`"),
        ({"voids": {"tick": "side"}}, "also under marks"),
        ({"voids": {"star": "side"}}, "not a shape"),
        ({"minimum": 3}, "lower the minimum"),
    ],
)
def test_rules_that_cannot_be_counted_by_are_refused(tmp_path, rules, cause):
    with pytest.raises(LayoutError, match=cause):
        load_form(saved(tmp_path / "ballot.yaml", layout(contest(**rules))))


def random_contest(rng, name):
    columns = rng.choice([(), (), COLUMNS, (*COLUMNS, "abstain")])
    names = "ABCD"[: rng.randint(1, 4)]
    return contest(
        name,
        names,
        columns,
        marks=rng.choice([SYMBOLS, ["tick"], ["tick", "cross", "bar"]]),
        seats=rng.choice([1, 2, "unlimited"]),
        unmarked=rng.choice(["none", "none", "abstain", "for"]),
        minimum=rng.choice([0, 0, 1, 2]),
        voids=rng.choice([{}, {}, {"filled": "contest"}, {"filled": "side"}]),
    )


def random_cell(rng):
    first, second = rng.choices(READINGS, [30, 3, 6, 2, 1, 1, 1, 1, 50], k=2)
    share = rng.choices([1.0, 0.9375, 0.625], [20, 5, 1])[0]
    probabilities = Counter({first: share}) + Counter({second: 1 - share})
    return cell(doubt="faint" if rng.random() < 0.005 else "", **probabilities)


def meaning(rules, shape):
    marks = rules["marks"] if isinstance(rules["marks"], dict) else dict.fromkeys(rules["marks"], "for")
    if shape in rules["voids"]:
        return f"voids {rules['voids'][shape]}"
    return "" if shape == "blank" else marks.get("bar" if shape in BARS else shape)


def judge(rules, cells):
    """One contest on one ballot, straight from the manual: its fate, and each option's response."""
    selected = {option["name"]: [] for option in rules["options"]}
    meanings = []
    for (name, column), read in cells:
        shape = READINGS[read.probabilities.index(max(read.probabilities))]
        meant = meaning(rules, shape)
        probability = sum(
            c for other, c in zip(READINGS, read.probabilities, strict=True) if meaning(rules, other) == meant
        )
        if read.doubt or meant is None or probability < THRESHOLD:
            return "pending", {}
        meanings.append(meant)
        if meant and not meant.startswith("voids"):
            selected[name].append((column or meant, "bar" if shape in BARS else shape))
    rivals = selected.values() if "cells" in rules["options"][0] else [sum(selected.values(), [])]  # noqa: RUF017
    if isinstance(rules["marks"], list) and any(len({shape for _, shape in some}) > 1 for some in rivals):
        return "pending", {}
    for fate in ("voids side", "voids contest"):
        if fate in meanings:
            return fate, {}
    responses = {
        name: rules["unmarked"] if not given else given[0][0] if len(given) == 1 else "spoiled"
        for name, given in selected.items()
    }
    approvals = list(responses.values()).count("for")
    if rules["seats"] != "unlimited" and approvals > rules["seats"]:
        return "overvoted", {}
    if not any(meanings):
        return "blank", responses
    return ("undervoted", {}) if approvals < rules["minimum"] else ("valid", responses)


@pytest.mark.parametrize("seed", range(40))
def test_totals_equal_a_plain_reference(elect, seed):
    rng = random.Random(seed)
    contests = [random_contest(rng, name) for name in ("first", "second", "third")[: rng.randint(1, 3)]]
    election = elect(layout(*contests))
    expected = Counter()
    with election.count.writing():
        for _ in range(60):
            ballot = [
                [((o["name"], column), random_cell(rng)) for o in rules["options"] for column in o.get("cells", [""])]
                for rules in contests
            ]
            election.scan([read for cells in ballot for _, read in cells], batch=rng.choice("xyz"))
            judged = [(rules, *judge(rules, cells)) for rules, cells in zip(contests, ballot, strict=True)]
            side_waits = any(fate == "pending" and "side" in rules["voids"].values() for rules, fate, _ in judged)
            side_void = any(fate == "voids side" for _, fate, _ in judged)
            for rules, fate, responses in judged:
                if side_waits or fate == "pending":
                    expected[rules["id"], "pending"] += 1
                elif side_void or fate == "voids contest":
                    expected[rules["id"], "voided"] += 1
                else:
                    expected.update((rules["id"], kind) for kind in {fate, "valid" if fate == "blank" else fate})
                    expected.update((rules["id"], *response) for response in responses.items())

    counted = Counter()
    for each in election.result.contests:
        assert each.ballots == each.valid + each.invalid + each.pending == 60
        for fate in ("valid", "blank", "overvoted", "undervoted", "voided", "pending"):
            counted[each.id, fate] = getattr(each, fate)
        counted.update({(each.id, o.name, response): n for o in each.options for response, n in o.votes.items()})
    assert +counted == expected
    by_batch = Counter()
    for row in election.exported("batch_tallies"):
        by_batch[row["contest"], row["option"], row["response"]] += int(row["votes"])
    assert +by_batch == {key: votes for key, votes in expected.items() if len(key) == 3}
