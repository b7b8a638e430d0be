"""Cast vote records in the JSON form of NIST SP 1500-103: one for each side read, streamed."""

from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from functools import cache, lru_cache
from importlib.metadata import version
from typing import Any, NamedTuple

import msgspec

from ballotocr.count.counting import Fate, Vote, votes_on
from ballotocr.count.interpret import Verdict
from ballotocr.count.sheets import Image, images
from ballotocr.count.side import Block, Side
from ballotocr.count.store import Count
from ballotocr.export.races import Race, races
from ballotocr.layout.rules import SPOILED

Element = dict[str, Any]

ALLOCABLE: dict[Fate, str] = {"valid": "yes", "blank": "yes", "pending": "unknown"}
CACHED_RACES = 20_000  # about 10 MB; most races recur with the same few answers


class Indication(NamedTuple):
    choice: str  # its id
    marked: bool  # False for the response that the rules give to an unmarked option
    by_person: bool


def element(kind: str, /, key: str | None = None, **properties: Any) -> Element:
    given = {"@id": key, "@type": f"CVR.{kind}"} | properties
    return {name: value for name, value in given.items() if value is not None}


def report(count: Count) -> Iterator[str]:
    found = races(count)
    recorder = Recorder(found)
    yield _json(_definitions(count, found)).removesuffix("}") + ',"CVR":['
    sides, separator = count.sides, "\n"
    for image in images(count):
        if image.status == "read" and (verdict := image.standing.verdict):
            yield separator + _json(recorder.record(image, sides[verdict.layout, verdict.page], verdict))
            separator = ",\n"
    yield "\n]}\n"


def _json(value: Element) -> str:
    return msgspec.json.encode(value).decode()


def _definitions(count: Count, found: list[Race]) -> Element:
    title = " / ".join(dict.fromkeys(layout.title or layout.id for layout in count.layouts))
    candidates = [
        element("Candidate", f"candidate-of-{choice.id}", Name=choice.name)
        for race in found
        if race.option is None
        for choice in race.choices
    ]
    contests = [_contest(race) for race in found]
    return element(
        "CastVoteRecordReport",
        Version="1.0.0",
        GeneratedDate=datetime.now().astimezone().isoformat(timespec="seconds"),
        Notes=f"{'Final' if count.closed else 'Provisional'} count, digest {count.digest}",
        ReportGeneratingDeviceIds=["device"],
        ReportingDevice=[element("ReportingDevice", "device", Application=f"ballotocr {version('ballotocr')}")],
        GpUnit=[element("GpUnit", "electorate", Name=title, Type="other", OtherType="electorate")],
        Election=[
            element(
                "Election", "election", Name=title, ElectionScopeId="electorate", Candidate=candidates, Contest=contests
            )
        ],
    )


def _contest(race: Race) -> Element:
    code = [element("Code", Type="local-level", Value=race.contest.id)]
    if race.option is not None:
        selections = [element("BallotMeasureSelection", choice.id, Selection=choice.name) for choice in race.choices]
        return element("BallotMeasureContest", race.id, Name=race.name, Code=code, ContestSelection=selections)
    selections = [
        element(
            "CandidateSelection", choice.id, CandidateIds=[f"candidate-of-{choice.id}"], IsWriteIn=choice.written_in
        )
        for choice in race.choices
    ]
    seats = race.contest.most_approvals
    variation = "approval" if seats is None else "plurality" if seats == 1 else "n-of-m"
    limits = {"NumberElected": seats, "VotesAllowed": seats, "VoteVariation": variation}
    return element("CandidateContest", race.id, Name=race.name, Code=code, ContestSelection=selections, **limits)


class Recorder:
    def __init__(self, found: list[Race]) -> None:
        self.races = {(race.contest.id, race.option): race for race in found}
        self.choices = {
            (race.contest.id, choice.option, choice.response): choice.id for race in found for choice in race.choices
        }
        self.sequence: Counter[str] = Counter()
        self._indications = lru_cache(CACHED_RACES)(self._indicate)

    def record(self, image: Image, side: Side, verdict: Verdict) -> Element:
        self.sequence[image.batch] += 1
        votes = zip(side.blocks, votes_on(side, verdict), strict=True)
        snapshot = element(
            "CVRSnapshot",
            f"sheet-{image.sheet}",
            Type="modified" if "p" in verdict.stages or verdict.names or verdict.voided else "interpreted",
            Status=["needs-adjudication"] if "y" in verdict.review else None,
            CVRContest=[race for block, vote in votes for race in self._contest(block, vote, verdict)],
        )
        return element(
            "CVR",
            UniqueId=image.sheet,
            ElectionId="election",
            BallotStyleId=verdict.layout,
            BallotSheetId=str(verdict.page),
            BatchId=image.batch,
            BatchSequenceId=self.sequence[image.batch],
            CurrentSnapshotId=snapshot["@id"],
            CVRSnapshot=[snapshot],
        )

    def _contest(self, block: Block, vote: Vote, verdict: Verdict) -> list[msgspec.Raw]:
        given: dict[str, tuple[Indication, ...]] = {}
        for option, span in block.rows:
            name, columns = verdict.names.get(span.start, option.name), tuple(option.cells or ())
            marked, indications = self._indications(
                block, name, columns, verdict.marks[span], vote.responses[name], "p" in verdict.stages[span]
            )
            # A name that is written in as well as printed keeps its first mark.
            if name not in given or (marked and not any(each.marked for each in given[name])):
                given[name] = indications
        if whole := self.races.get((vote.contest, None)):
            indications = tuple(indication for each in given.values() for indication in each)
            return [_race(whole.id, whole.contest.most_approvals, indications, vote.fate, whole=True)]
        return [
            _race(self.races[vote.contest, name].id, 1, each, vote.fate, whole=False) for name, each in given.items()
        ]

    def _indicate(
        self, block: Block, name: str, columns: tuple[str, ...], letters: str, response: str, by_person: bool
    ) -> tuple[bool, tuple[Indication, ...]]:
        """Whether an option's cells are marked, and the choices that they indicate."""
        marked = not block.responses.keys().isdisjoint(letters)
        responses = [response]
        if response == SPOILED and columns:
            responses = [column for column, letter in zip(columns, letters, strict=True) if letter in block.responses]
        choices = [self.choices.get((block.contest.id, name, each)) for each in responses]
        return marked, tuple(Indication(choice, marked, by_person) for choice in choices if choice)


@lru_cache(CACHED_RACES)
def _race(key: str, allowed: int | None, indications: tuple[Indication, ...], fate: Fate, whole: bool) -> msgspec.Raw:
    allocable = ALLOCABLE.get(fate, "no")
    figures: Element = {}
    if fate == "pending":
        figures = {"Status": ["other"], "OtherStatus": "needs-adjudication"}
    elif allowed and len(indications) > allowed and (whole or allocable == "yes"):
        allocable, figures = "no", {"Status": ["overvoted", "invalidated-rules"], "Overvotes": allowed}
    elif allocable == "no":
        figures = {"Status": ["invalidated-rules", "other"], "OtherStatus": fate}
    elif allowed and len(indications) < allowed:
        figures = {
            "Status": ["undervoted", *([] if indications else ["not-indicated"])],
            "Undervotes": allowed - len(indications),
        }
    selections = [_selection(indication, allocable) for indication in indications]
    return msgspec.Raw(
        msgspec.json.encode(element("CVRContest", ContestId=key, CVRContestSelection=selections, **figures))
    )


@cache
def _selection(indication: Indication, allocable: str) -> msgspec.Raw:
    statuses = {
        "adjudicated": indication.by_person,
        "generated-rules": not indication.marked,
        "invalidated-rules": allocable == "no",
    }
    position = element(
        "SelectionPosition",
        HasIndication="yes",
        IsGenerated=None if indication.marked else True,
        IsAllocable=allocable,
        NumberVotes=1,
        Status=[status for status, applies in statuses.items() if applies] or None,
    )
    selection = element("CVRContestSelection", ContestSelectionId=indication.choice, SelectionPosition=[position])
    return msgspec.Raw(msgspec.json.encode(selection))
