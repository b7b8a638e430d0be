"""Thresholds, quorums, ties, and whether open questions could change an outcome."""

import random
from collections import Counter
from fractions import Fraction
from itertools import combinations, combinations_with_replacement

import pytest

from ballotocr.count.contests import contest_results
from ballotocr.count.events import Mark, Twin
from ballotocr.layout.rules import Share
from ballotocr.reading import SetAside
from tests.count.ballots import contest, form, layout

NAMES = ("Ada", "Bo", "Cy")


def motion(**rules):
    return contest(
        "motion", ["Lifts"], ("for", "against", "abstain"), marks=["tick"], voids={"filled": "contest"}, **rules
    )


@pytest.mark.parametrize("ratio", ["1/2", "2/3", "3 / 4", "60%", "0.55", "1"])
def test_the_approvals_needed_are_exact(ratio):
    fraction = Fraction(3, 5) if ratio == "60%" else Fraction(ratio.replace(" ", ""))
    for base in range(1, 200):
        assert Share(at_least=ratio).needed(base) == next(n for n in range(300) if Fraction(n, base) >= fraction)
        assert Share(more_than=ratio).needed(base) == next(n for n in range(300) if Fraction(n, base) > fraction)


@pytest.mark.parametrize(
    ("threshold", "needed", "outcome"),
    [
        ({"at_least": "2/3", "of": ["for", "against"]}, 4, "passed"),
        ({"more_than": "2/3", "of": ["for", "against"]}, 5, "failed"),
        ({"more_than": "1/2", "of": "valid-marked"}, 4, "passed"),
        ({"more_than": "1/2", "of": "valid"}, 5, "failed"),
        ({"at_least": "1/2", "of": "valid"}, 4, "passed"),
        ({"at_least": "1/2", "of": "cast"}, 5, "failed"),
        ({"at_least": "1/2", "of": "eligible"}, 10, "failed"),
    ],
)
def test_a_threshold_is_a_share_of_the_base_that_the_layout_states(elect, threshold, needed, outcome):
    election = elect(layout(motion(threshold=threshold), eligible=20))
    election.scan(*["v.."] * 4, ".v.", ".v.", "..v", "...", "#..")
    assert (election.contest.options[0].needed, election.outcomes) == (needed, {"Lifts": outcome})


def test_nothing_is_declared_without_a_rule_to_declare_it_by(elect, run):
    election = elect(layout(motion()))
    election.scan("v..")
    assert election.outcomes == {"Lifts": ""}
    assert "gives no threshold" in run("tally", election.folder)


def test_a_seat_stays_open_where_too_few_pass_the_threshold(elect, run):
    election = elect(layout(contest(threshold={"more_than": "1/2", "of": "cast"})))
    election.scan("vv.", "v..", "v.v", ".v.")
    assert election.outcomes == {"Ada": "elected", "Bo": "not elected", "Cy": "not elected"}
    assert "1 seat not filled" in run("tally", election.folder)


def test_a_withdrawn_candidate_keeps_votes_and_takes_no_seat(elect):
    election = elect(layout(contest(names=[{"name": "Ada", "withdrawn": True}, "Bo", "Cy"], seats=1)))
    election.scan("v..", "v..", ".v.")
    assert election.approvals == {"Ada": 2, "Bo": 1}
    assert election.outcomes == {"Ada": "withdrawn", "Bo": "elected", "Cy": "not elected"}


def test_a_quorum_met_only_by_a_suspected_rescan_is_in_doubt(elect):
    election = elect(
        layout(motion(threshold={"at_least": "1/4", "of": "cast"}), eligible=6, quorum={"more_than": "1/2"})
    )
    first, *_ = election.scan("v..", "v..", "v..")
    assert (election.outcomes, election.contest.quorum) == ({"Lifts": "no quorum"}, 4)
    (again,) = election.scan("v..", twin=first)
    assert (election.outcomes, election.contest.could_change) == ({"Lifts": "passed"}, True)
    election.decide(Twin(again, first, same=True))
    assert (election.outcomes, election.contest.could_change) == ({"Lifts": "no quorum"}, False)


def test_a_tie_is_broken_only_by_a_recorded_lot_which_lapses_with_it(election, run):
    sheets = election.scan("vv.", "v.v")
    assert election.outcomes == {"Ada": "elected", "Bo": "tied", "Cy": "tied"}
    lot = "lot", election.folder, "--contest", "board", "--winner"
    assert "exactly 1 of those tied: Bo, Cy" in run(*lot, "Ada", status=2)
    run(*lot, "Bo")
    run(*lot, "cy")
    assert election.outcomes == {"Ada": "elected", "Bo": "not elected", "Cy": "elected"}
    assert "elected, by lot" in run("tally", election.folder)
    election.decide(Mark(sheets[1], 2, "blank"))
    assert election.outcomes == {"Ada": "elected", "Bo": "elected", "Cy": "not elected"}
    assert "there is no tie" in run(*lot, "Cy", status=2)


def test_sheets_set_aside_could_change_a_close_result_only(elect, run):
    election = elect(layout(contest(seats=1)))
    election.scan("v..", "v..", SetAside("Torn."))
    assert "cannot change any outcome" in run("tally", election.folder)
    election.scan("~..")
    assert "could still change this outcome" in run("tally", election.folder)


def result_for(layouts, ballots, pending=0, set_aside=0):
    """A ballot is the set of names that it approves, or None where it is invalid."""
    totals = Counter({("fate", "board", "pending"): pending, ("state", "set-aside"): set_aside})
    for ballot in ballots:
        totals["fate", "board", "voided" if ballot is None else "valid" if ballot else "blank"] += 1
        totals.update(("vote", "board", name, "for") for name in ballot or ())
    return contest_results(layouts, totals, {})[0]


def plain_outcomes(ballots, seats, threshold):
    valid = [ballot for ballot in ballots if ballot is not None]
    votes = {name: sum(name in ballot for ballot in valid) for name in NAMES}
    base = {"valid": len(valid), "valid-marked": sum(map(bool, valid)), "cast": len(ballots), "eligible": 14}
    able = [name for name in NAMES if votes[name] and (not threshold or 2 * votes[name] > base[threshold["of"]])]
    ranked = sorted((votes[name] for name in able), reverse=True)
    last_in, first_out = (ranked[seats - 1], ranked[seats]) if len(ranked) > seats else (0, -1)
    return [
        "not elected"
        if name not in able or votes[name] < last_in
        else "tied"
        if votes[name] == first_out
        else "elected"
        for name in NAMES
    ]


@pytest.mark.parametrize("seed", range(8))
def test_outcomes_and_their_certainty_equal_trying_every_way_the_open_sheets_could_go(seed):
    rng = random.Random(seed)
    for _ in range(60):
        seats, pending, set_aside = rng.randint(1, 2), rng.randint(0, 2), rng.randint(0, 1)
        base = rng.choice([None, "valid", "valid-marked", "cast", "eligible"])
        threshold = base and {"more_than": "1/2", "of": base}
        layouts = [form(layout(contest(seats=seats, threshold=threshold), eligible=14)).layout]
        kinds = [None, *(names for size in range(seats + 1) for names in combinations(NAMES, size))]
        ballots = rng.choices(kinds, [rng.random() ** 3 for _ in kinds], k=rng.randint(1, 12))

        result = result_for(layouts, ballots, pending, set_aside)
        now = plain_outcomes(ballots + [None] * pending, seats, threshold)
        assert [option.outcome for option in result.options] == now
        endings = (
            plain_outcomes(ballots + list(rest), seats, threshold)
            for entered in range(set_aside + 1)
            for rest in combinations_with_replacement(kinds, pending + entered)
        )
        assert result.could_change == any(ending != now for ending in endings)
