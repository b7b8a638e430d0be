"""An election to a printed ballot and the layout that reads it."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import asdict, replace

from ballotocr.errors import UsageError
from ballotocr.layout.election import MOTION_RESPONSES, Election, checked_election
from ballotocr.layout.limits import MAX_PAGES
from ballotocr.layout.model import Contest, Layout, Option
from ballotocr.layout.source import Source
from ballotocr.layout.tree import Mistake, Node, Place
from ballotocr.paper.design.drawing import Drawing
from ballotocr.paper.design.flow import NoRoom, Part, plan
from ballotocr.paper.design.frame import CODE_DIGITS, Frame
from ballotocr.paper.design.pdf import write_pdf
from ballotocr.paper.design.table import COMFORTABLE, TIGHT, TINY
from ballotocr.paper.design.typeset import Typesetter, printed
from ballotocr.paper.design.wording import is_traditional, language_of, wording_in
from ballotocr.paper.fonts import face_of, packaged_fonts

PAPERS = {"A5": (148.0, 210.0), "A4": (210.0, 297.0), "A3": (297.0, 420.0), "Letter": (215.9, 279.4)}


class Ballot(NamedTuple):
    layout: Layout
    pdf: bytes
    paper: str
    remarks: list[str]  # what the officer should know before printing


def design(source: Source, folder: Path, **choices: str) -> Ballot:
    """`choices` replace keys of the election's `design`. A font is named relative to `folder`."""
    election = checked_election(source)
    election = replace(election, design=replace(election.design, **choices))
    typesetter = _typesetter(election, folder)
    source.refuse(_unprintable(source.root, (), typesetter))
    try:
        paper, frame, parts = _arrange(election, typesetter)
    except Mistake as mistake:
        source.refuse([mistake])

    drawings = [Drawing(typesetter) for _ in range(parts[-1].page)]
    for number, drawing in enumerate(drawings, 1):
        frame.draw_header(drawing, number)
    contests, ids = [], {question.id for question in election.contests}
    for part in parts:
        contests.append(_contest(part, part.table.draw(part.entries, drawings[part.page - 1], part.top), ids))
        ids.add(contests[-1].id)

    content = hashlib.sha256(msgspec.json.encode([election.id, *(_rounded_items(each) for each in drawings)])).digest()
    pages = []
    for number, drawing in enumerate(drawings, 1):
        code = hashlib.sha256(content + str(number).encode()).hexdigest()[:CODE_DIGITS]
        page = frame.draw_footer(drawing, number, len(drawings), code)
        pages.append(replace(page, blank="blank.png" if len(drawings) == 1 else f"blank-{number}.png"))
    layout = Layout(
        id=election.id, title=election.title, pages=tuple(pages), contests=tuple(contests), **asdict(election.rules)
    )
    pdf = write_pdf(drawings, frame.size, printed(election.title or election.id))
    return Ballot(layout, pdf, paper, list(_remarks(election, paper, parts, contests)))


def _rounded_items(drawing: Drawing) -> list[object]:
    """The print to a hundredth of a millimetre, so that the same ballot gets the same code on any machine."""

    def coarse(value: object) -> object:
        if isinstance(value, tuple):
            return [coarse(each) for each in value]
        return round(value * 100) if isinstance(value, float | int) else value

    return [coarse(item) for item in drawing.items]


def _typesetter(election: Election, folder: Path) -> Typesetter:
    language = language_of(election)
    names = "".join(option.name for question in election.contests for option in question.options)
    fonts = packaged_fonts(traditional=language == "zh-Hant" or (language == "en" and is_traditional(names)))
    if election.design.font:
        own = folder / election.design.font
        if not own.is_file():
            raise UsageError(f"There is no font file {own}; give its path relative to the election file.")
        if "glyf" not in face_of(own).table_tags:
            raise UsageError(f"{own} is not a font with TrueType outlines; give a .ttf or .ttc file that has them.")
        fonts.insert(0, own)
    return Typesetter(fonts)


def _unprintable(node: Node, place: Place, typesetter: Typesetter) -> Iterator[Mistake]:
    if isinstance(node.value, str):
        if place != ("design", "font") and (fault := typesetter.fault(node.value)):
            yield Mistake(place, fault)
        elif node.value.strip() and not printed(node.value):
            yield Mistake(place, "this text has only invisible characters; type it again")
        return
    children = node.value.items() if isinstance(node.value, dict) else enumerate(node.value)
    for step, child in children:
        yield from _unprintable(child, (*place, step), typesetter)


def _arrange(election: Election, typesetter: Typesetter) -> tuple[str, Frame, list[Part]]:
    """Takes the first paper that holds the election, with cells of a comfortable size if they fit on it."""
    wording, stated = wording_in(language_of(election)), election.design.paper
    # Few offices can scan A3, but tiny cells are harder still to mark and to read.
    attempts = [("A4", COMFORTABLE), ("A4", TIGHT), ("A3", COMFORTABLE), ("A3", TIGHT), ("A3", TINY)]
    for paper, densities in [(stated, each) for each in (COMFORTABLE, TIGHT, TINY)] if stated else attempts:
        width, height = PAPERS[paper]
        size = (height, width) if election.design.orientation == "landscape" else (width, height)
        frame = Frame(election, size, typesetter, wording)
        try:
            parts = plan(election, frame, densities)
        except NoRoom as error:
            failure = error
            continue
        if parts[-1].page > MAX_PAGES:
            raise Mistake(
                ("contests",), f"the ballot needs {parts[-1].page} pages, past the limit of {MAX_PAGES}; split it"
            )
        return paper, frame, parts
    place, larger = ("contests", failure.index), "" if paper == "A3" else "use larger paper, "
    if failure.too_wide:
        raise Mistake(
            place, f"its cells do not fit across {paper}; {larger}turn the page to landscape, or list fewer responses"
        )
    problem = (
        f"it does not fit on one side of {paper}, and its limits on a voter's marks cannot be checked across sides"
    )
    raise Mistake(place, f"{problem}; {larger}shorten its text, or divide it into contests with their own seats")


def _contest(part: Part, options: list[Option], taken_ids: set[str]) -> Contest:
    question = part.table.question
    contest_id, title = question.id, question.title
    if part.entries.start:
        contest_id = next(name for n in range(2, len(taken_ids) + 3) if (name := f"{question.id}-{n}") not in taken_ids)
        title = part.table.setting.wording.say("continued", title=title or question.id)
    rules = asdict(question.rules)
    return Contest(id=contest_id, title=title, page=part.page, target=question.target, options=tuple(options), **rules)


def _remarks(election: Election, paper: str, parts: list[Part], contests: list[Contest]) -> Iterator[str]:
    if paper == "A3" and not election.design.paper:
        yield "The ballot is on A3, because a contest must be on one side and A4 is too small for it."
    if parts[0].table.density.is_cramped:
        yield "The cells are small, to keep a contest on one side. Scan at 200 dpi or more."
    for question in election.contests:
        ids = [contest.id for part, contest in zip(parts, contests, strict=True) if part.table.question is question]
        if len(ids) > 1:
            yield f'"{question.id}" runs over {len(ids)} pages, whose totals are listed as {", ".join(ids)}.'
        if question.seats is None and question.answers == MOTION_RESPONSES:
            yield f'"{question.id}" has no `seats`; each entry gets a cell for: {", ".join(question.answers)}.'
