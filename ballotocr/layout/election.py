"""An election: a layout without pages or cells, from which `design` makes a ballot."""

from collections.abc import Iterator
from typing import Annotated, Literal

from msgspec import Meta, field
from msgspec.structs import replace

from ballotocr.layout.build import build
from ballotocr.layout.checks import counting_mistakes, name_mistakes
from ballotocr.layout.limits import MAX_CELLS, MAX_PAGES
from ballotocr.layout.model import Part
from ballotocr.layout.rules import ContestRules, ElectionRules
from ballotocr.layout.source import Source
from ballotocr.layout.table import option_lists
from ballotocr.layout.tree import Mistake, Node

Arrangement = Literal["rows", "columns"]
Language = Literal["en", "zh-Hans", "zh-Hant"]
PaperName = Literal["A4", "A5", "A3", "Letter"]
Orientation = Literal["portrait", "landscape"]

MAX_WRITE_INS = 50
MAX_RESPONSES = 12
MAX_CHARACTERS = 150_000  # in all the names and details
MOTION_RESPONSES = ("for", "against")


class Design(Part, frozen=True):
    """How the ballot looks."""

    paper: PaperName | None = None
    orientation: Orientation = "portrait"
    names: Arrangement = "rows"
    language: Language | None = None
    subtitle: str = ""
    notice: str | None = None
    numbers: bool = True
    seal: bool = False
    font: str | None = None


class Candidate(Part, frozen=True):
    name: str
    detail: str = ""
    withdrawn: bool = False


class Question(ContestRules, frozen=True, kw_only=True):
    """A contest before it has a place on paper."""

    id: str
    title: str = ""
    marks: dict[str, str] | tuple[str, ...] = ()
    page: Annotated[int, Meta(ge=1, le=MAX_PAGES)] = 1
    target: Literal["cell", "oval"] = "cell"
    answers: Annotated[tuple[str, ...], Meta(max_length=MAX_RESPONSES)] = field(name="responses", default=())
    write_ins: Annotated[int, Meta(ge=0, le=MAX_WRITE_INS)] = 0
    names: Arrangement | None = None
    heading: str | None = None
    instructions: str | None = None
    options: tuple[Candidate, ...]

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns of each option; a lone cell has the empty one."""
        return self.answers or ("",)

    @property
    def entries(self) -> int:
        return len(self.options) + self.write_ins

    @property
    def rules(self) -> ContestRules:
        return ContestRules(**{key: getattr(self, key) for key in ContestRules.__struct_fields__})


class Election(ElectionRules, frozen=True, kw_only=True):
    id: str
    title: str = ""
    design: Design = Design()
    contests: tuple[Question, ...]

    @property
    def rules(self) -> ElectionRules:
        return ElectionRules(**{key: getattr(self, key) for key in ElectionRules.__struct_fields__})


def election_from(source: Source) -> Election:
    """An election of the right types, as it was written."""
    for _, options in option_lists(source.root):
        options[:] = [Node({"name": node}, node.line) if isinstance(node.value, str) else node for node in options]
    try:
        if isinstance(source.root.value, dict) and "pages" in source.root.value:
            raise Mistake(("pages",), "this is a finished layout; to design a ballot, remove `pages` and every cell")
        election = build(Election, source.root)
    except Mistake as mistake:
        source.refuse([mistake])
    return election


def checked_election(source: Source) -> Election:
    """An election with no mistakes, and with its marks and responses settled."""
    election = election_from(source)
    election = replace(election, contests=tuple(map(_settled, election.contests)))
    source.refuse(_mistakes(election))
    return election


def _settled(question: Question) -> Question:
    marks = question.marks or (("filled",) if question.target == "oval" else ("tick", "cross"))
    is_motion = question.seats is None and not isinstance(marks, dict)
    return replace(question, marks=marks, answers=question.answers or (MOTION_RESPONSES if is_motion else ()))


def _mistakes(election: Election) -> Iterator[Mistake]:
    if not election.id.strip():
        yield Mistake(("id",), "the id is empty; give the ballot a short name")
    if sum(each.entries * len(each.columns) for each in election.contests) > MAX_CELLS:
        yield Mistake(("contests",), f"the election passes the limit of {MAX_CELLS:,} cells; split the ballot")
    if sum(len(option.name + option.detail) for each in election.contests for option in each.options) > MAX_CHARACTERS:
        yield Mistake(("contests",), f"the names pass the limit of {MAX_CHARACTERS:,} characters; split the ballot")
    yield from name_mistakes((question.id for question in election.contests), ("contests",), "contest", "id")
    for index, question in enumerate(election.contests):
        place = ("contests", index)
        if question.options or not question.write_ins:
            yield from name_mistakes((each.name for each in question.options), (*place, "options"), "option", "name")
        if question.answers:
            yield from name_mistakes(question.answers, (*place, "responses"), "response", "name")
            if isinstance(question.marks, dict):
                fix = "list the shapes, as in `marks: [tick, cross]`, or remove `responses`"
                yield Mistake((*place, "marks"), f"with `responses` the cell gives the response, not the shape; {fix}")
        yield from counting_mistakes(election, question, place, [list(question.columns)] * question.entries)
