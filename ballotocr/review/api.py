"""What the page's scripts ask of the count, and the decisions that they send."""

import math
from typing import Annotated

from flask import Blueprint, Response, current_app, request
from msgspec import Meta, Struct

from ballotocr.count import decisions, questions, spotcheck
from ballotocr.count.events import Answer
from ballotocr.count.reasons import REASONS
from ballotocr.count.store import Count
from ballotocr.errors import BallotError
from ballotocr.export.files import write_files
from ballotocr.language import TAGS, Language, language
from ballotocr.review.views import election_view, questions_view, sheets_view
from ballotocr.web.server import posted, reply

ANSWERS_LISTED = 3  # of each decision in the history; a gallery makes dozens at once
RANKED_AT_ONCE = 1000  # cells of a spot check; more than a person pages through
NEED_CONTEXT = ("competing", "disputed")  # a close-up of the mark cannot settle these
FILES_STALE = "The decision is saved, but the CSV files could not be updated: {cause}"

Limit = Annotated[int, Meta(ge=1, le=5000)]

api = Blueprint("api", __name__, url_prefix="/api")


def open_count() -> Count:
    return Count.open(current_app.config["FOLDER"])


def page_language() -> Language:
    code = request.args.get("language", "")
    return language(code if code in TAGS else current_app.config["LANGUAGE"])


@api.errorhandler(BallotError)
def refuse(error: BallotError) -> Response:
    status = 409 if isinstance(error, decisions.AlreadyDecided) else 400
    return reply({"error": page_language().sentence(str(error))}, status)


@api.get("/election")
def election() -> Response:
    with open_count() as count, count.snapshot():
        return reply(election_view(count, page_language()))


class Hand(Struct):
    """A page's request for questions."""

    desk: str
    limit: Limit
    skipped: frozenset[str] = frozenset()
    group: tuple[str, str] | None = None  # the guess and reason that a gallery shows


def _deal(count: Count, hand: Hand, *alike: str) -> dict[str, object]:
    leases = current_app.config["LEASES"]
    dealt = leases.deal(hand.desk, hand.limit, hand.skipped, lambda limit: questions.queue(count, 0, limit, *alike))
    return questions_view(count, dealt, page_language())


def _waiting(count: Count) -> dict[str, int]:
    return {"waiting": sum(questions.waiting(count).values())}


@api.post("/next")
def next_questions() -> Response:
    with open_count() as count, count.snapshot():
        return reply(_deal(count, posted(Hand)) | _waiting(count))


@api.post("/gallery")
def gallery() -> Response:
    """The group asked for, or else the largest that has questions left."""
    hand, translate = posted(Hand), page_language().sentence
    with open_count() as count, count.snapshot():
        found = [group for group in questions.lookalikes(count) if group[1] not in NEED_CONTEXT]
        groups = [{"group": group[:2], "sentence": translate(REASONS[group[1]]), "size": group[2]} for group in found]
        for place in sorted(range(len(found)), key=lambda place: found[place][:2] != hand.group):
            dealt = _deal(count, hand, "mark", *found[place][:2])
            if dealt["questions"]:
                return reply(dealt | _waiting(count) | {"groups": groups, "chosen": place})
        return reply({"questions": []} | _waiting(count))


class Decision(Struct):
    answers: list[Answer]
    who: str
    correct: bool = False


@api.post("/decide")
def decide() -> Response:
    decision = posted(Decision)
    with open_count() as count:
        entry = decisions.decide(count, decision.answers, decision.who, decision.correct)
        return reply({"entry": entry} | _update_files(count))


class Undo(Struct):
    entry: Annotated[int, Meta(ge=1, lt=2**62)]
    who: str


@api.post("/undo")
def undo() -> Response:
    asked = posted(Undo)
    with open_count() as count:
        decisions.undo(count, asked.entry, asked.who)
        return reply(_update_files(count))


def _update_files(count: Count) -> dict[str, object]:
    """The decision already stands, so a failure here must not be reported as its own."""
    try:
        write_files(count)
    except (BallotError, OSError) as error:
        return {"warning": page_language()(FILES_STALE, cause=error)}
    return {}


class Stretch(Struct):
    """Part of a list."""

    limit: Limit
    offset: Annotated[int, Meta(ge=0, lt=2**31)] = 0
    contest: str = ""
    response: str = ""


@api.post("/history")
def history() -> Response:
    with open_count() as count, count.snapshot():
        made = decisions.history(count, limit=posted(Stretch).limit)
        listed = [
            each._asdict() | {"answers": each.answers[:ANSWERS_LISTED], "size": len(each.answers)} for each in made
        ]
        sheets = (answer.sheet for each in made for answer in each.answers[:ANSWERS_LISTED])
        return reply({"decisions": listed} | sheets_view(count, sheets))


@api.post("/sheets")
def sheets() -> Response:
    with open_count() as count, count.snapshot():
        return reply(sheets_view(count, posted(list[str])))


@api.get("/names")
def names() -> Response:
    with open_count() as count:
        return reply(decisions.write_in_names(count, request.args["contest"]))


@api.get("/spot-groups")
def spot_groups() -> Response:
    with open_count() as count, count.snapshot():
        titles = {contest.id: contest.title or contest.id for layout in count.layouts for contest in layout.contests}
        groups = spotcheck.groups(count)
    fields = "title", "contest", "response", "size"
    return reply([dict(zip(fields, (titles[group[0]], *group), strict=True)) for group in groups])


def _least_sure(count: Count, asked: Stretch) -> list[spotcheck.CountedCell]:
    """One pass through every sheet serves many pages, until anything is added to the log."""
    stop = asked.offset + asked.limit
    depth = math.ceil(stop / RANKED_AT_ONCE) * RANKED_AT_ONCE
    key = count.digest, asked.contest, asked.response, depth
    if (ranked := current_app.config["RANKED"].get(key)) is None:
        ranked = spotcheck.counted(count, asked.contest, asked.response, limit=depth)
        current_app.config["RANKED"] = {key: ranked}
    return ranked[asked.offset : stop]


@api.post("/counted")
def counted() -> Response:
    asked = posted(Stretch)
    with open_count() as count, count.snapshot():
        cells = _least_sure(count, asked)
        sheets = sheets_view(count, (cell.sheet for cell in cells))
    return reply({"items": [cell._asdict() for cell in cells]} | sheets)


@api.post("/invalid")
def invalid() -> Response:
    asked = posted(Stretch)
    with open_count() as count, count.snapshot():
        found = spotcheck.invalid(count, asked.offset, asked.limit)
        sheets = sheets_view(count, (sheet for sheet, _, _ in found))
    items = [{"sheet": sheet, "contest": contest, "fault": fault} for sheet, contest, fault in found]
    return reply({"items": items} | sheets)
