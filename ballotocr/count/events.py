"""Everything that can happen to a count. The log holds these as JSON, and the other tables follow from them."""

from typing import Literal

from msgspec import Struct


class Record(Struct, frozen=True, omit_defaults=True, tag=str.lower):
    """A typed object in the log."""


class Mark(Record, frozen=True):
    """What a cell holds: one of READINGS. A shape that the contest does not list is no vote."""

    sheet: str
    cell: int  # its place in Layout.cells(page)
    mark: str


class Ink(Record, frozen=True):
    """Ink outside a contest's cells has been looked at, and the cells now say what the voter meant."""

    sheet: str
    contest: str


class WriteIn(Record, frozen=True):
    """The name on a write-in line; empty where there is none."""

    sheet: str
    cell: int  # the first cell of the write-in option
    name: str


class Void(Record, frozen=True):
    """One contest on one ballot is invalid."""

    sheet: str
    contest: str


class Twin(Record, frozen=True):
    """Whether a sheet is the same paper as an earlier one."""

    sheet: str
    twin: str
    same: bool


class Enter(Record, frozen=True):
    """The votes on a sheet, typed in by a person."""

    sheet: str
    layout: str
    page: int
    marks: tuple[str, ...]  # one of READINGS for each of Layout.cells(page)


class Reject(Record, frozen=True):
    """With `side` (layout id and page) the sheet is a ballot cast, void in every contest; without, it is no ballot."""

    sheet: str
    reason: str
    side: tuple[str, int] | None = None


class FormRuling(Record, frozen=True):
    """A person has seen a learnt template with the cells and names drawn on it. It covers every sheet of that print."""

    sheet: str  # the template's first
    template: str  # its digest
    fit: int = 0  # which of its fits is right
    printed: tuple[int, ...] = ()  # the cells in which it shows print, and not votes
    foreign: bool = False  # it is not this ballot


Answer = Mark | Ink | WriteIn | Void | Twin | Enter | Reject | FormRuling


def subject(answer: Answer) -> str:
    """What an answer is about on its sheet. A later answer on the same subject takes the place of an earlier one."""
    match answer:
        case Mark(cell=about) | WriteIn(cell=about):
            return f"{answer.__struct_config__.tag}:{about}"
        case Ink(contest=name) | Void(contest=name) | Twin(twin=name):
            return f"{answer.__struct_config__.tag}:{name}"
        case FormRuling():
            return "form"
    return "sheet"


class Sighting(Struct, frozen=True, array_like=True):
    """One image of one file."""

    path: str
    file: str
    number: int
    batch: str
    sheet: str
    original: str  # the digest of the file's bytes
    outcome: str  # the digest of the reader's outcome; empty where the sheet was already known
    unfinished: bool


class Rescan(Struct, frozen=True, array_like=True):
    """A suspicion that `sheet` is the same paper as the earlier `twin`."""

    sheet: str
    twin: str
    evidence: Literal["handwriting", "sequence"] = "handwriting"


class ModelUsed(Struct, frozen=True):
    name: str
    digest: str


class Bound(Record, frozen=True):
    """The count takes these layouts, as digests of stored forms."""

    forms: tuple[str, ...]
    changes: tuple[str, ...] = ()
    reread: bool = False  # every sheet is to be tried against them, and not only those that were set aside


class Scanned(Record, frozen=True):
    model: ModelUsed
    images: tuple[Sighting, ...]
    cleared: tuple[int, ...] = ()  # entries of files that were still being written
    moved: tuple[tuple[int, str], ...] = ()  # images whose file is now at another path


class Learnt(Record, frozen=True):
    """Templates, as digests, for pages that have no blank."""

    templates: tuple[str, ...]
    retired: tuple[str, ...] = ()  # those that they replace
    sample: tuple[str, ...] = ()  # the sheets that they were learnt from
    side: tuple[str, int] | None = None  # the layout and page of those
    unlike: tuple[tuple[str, str], ...] = ()  # in a merger: the first sheets of two stations' templates that differ


class Reread(Record, frozen=True):
    """Sheets were tried against a style or a template that came after they were read."""

    model: ModelUsed
    outcomes: dict[str, str]  # digests, by sheet; empty where the sheet shows the same side and template as before
    kept: tuple[str, ...] = ()  # sheets whose cells lie where they did, so that decisions on those stand


class Suspected(Record, frozen=True):
    rescans: tuple[Rescan, ...]


class Decided(Record, frozen=True):
    answers: tuple[Answer, ...]


class Undone(Record, frozen=True):
    entry: int


class Disputed(Record, frozen=True):
    """Stations that were merged disagree on these subjects."""

    sheet: str
    subjects: tuple[str, ...]


class Withdrawn(Record, frozen=True):
    batch: str
    reason: str


class Reinstated(Record, frozen=True):
    batch: str


class Expected(Record, frozen=True):
    """The manifest: how many ballots each batch should hold."""

    ballots: dict[str, int]


class Drawn(Record, frozen=True):
    """A lot was drawn among tied candidates."""

    contest: str
    tied: tuple[str, ...]
    winners: tuple[str, ...]


class Merged(Record, frozen=True):
    stations: dict[str, str]  # each one's digest, by name


class Closed(Record, frozen=True):
    ballots: int  # the independent number that the count agreed with


class Reopened(Record, frozen=True):
    reason: str


Event = (
    Bound
    | Scanned
    | Learnt
    | Reread
    | Suspected
    | Decided
    | Undone
    | Disputed
    | Withdrawn
    | Reinstated
    | Expected
    | Drawn
    | Merged
    | Closed
    | Reopened
)


class Entry(Struct, frozen=True):
    at: str  # ISO 8601, with the offset from UTC
    who: str
    event: Event
