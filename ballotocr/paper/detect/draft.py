"""Surveyed pages to a layout, with a note on everything that was guessed."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count

from ballotocr.errors import UsageError
from ballotocr.layout.model import Contest, Layout, Option, Page, Rect
from ballotocr.layout.source import Place
from ballotocr.paper.detect import wording
from ballotocr.paper.detect.groups import Group
from ballotocr.paper.detect.survey import Survey

# A list of shapes is the safe guess: if a cross turns out to oppose, it competes with the ticks and goes to review.
MARKS: dict[str, dict[str, str] | tuple[str, ...]] = {
    "rows": ("tick", "cross", "circle"),
    "columns": {"circle": "for", "tick": "for", "cross": "against"},
    "boxes": ("tick", "cross"),
    "ovals": ("filled",),
}
RESPONSES = ("for", "against", "abstain", "yes", "no")  # headers that are written in lower case, as rules name them
LONGEST_ID = 32  # characters


@dataclass
class Draft:
    layout: Layout
    notes: dict[Place, str] = field(default_factory=dict)  # comments for the file
    guesses: list[str] = field(default_factory=list)  # sentences for the user


def draft_layout(surveys: list[Survey], name: str, blanks: list[str], names: list[str] | None = None) -> Draft:
    """`blanks` names each page's picture file. `names` replaces the options' names, in the order of their numbers."""
    total = sum(len(group.choices) for found in surveys for group in found.groups)
    if names is not None and len(names) != total:
        raise UsageError(
            f"The list has {len(names)} names, but the ballot has {total} options. Give one name a line and nothing "
            "else, in the order of the numbered picture that detect draws when it is run without --names."
        )
    pages = tuple(
        Page(found.sheet.size, _rounded(found.reference_marks), blank, _rounded(found.left_out))
        for found, blank in zip(surveys, blanks, strict=True)
    )
    notes: dict[Place, str] = {}
    guesses = []
    contests: list[Contest] = []
    numbers = count(1)
    for page, found in enumerate(surveys, 1):
        notes["pages", page - 1] = "\n".join([f"From {found.sheet.name}.", *found.sheet.notes])
        notes["pages", page - 1, "ignore"] = "empty boxes taken to be for writing, not for votes"
        guesses += [f"Page {page}: {note}" for note in _page_guesses(found)]
        for group in found.groups:
            place = ("contests", len(contests))
            own = [next(numbers) for _ in group.choices]
            contest, remarks = _contest(group, found, page, own, names, [contest.id for contest in contests])
            contests.append(contest)
            notes |= {(*place, key): f"CHECK: {remark}" for key, remark in remarks.items()}
            notes |= {(*place, "options", index): str(number) for index, number in enumerate(own)}
            span = f"option {own[0]}" if len(own) == 1 else f"options {own[0]} to {own[-1]}"
            guesses += [f"Contest {contest.id} ({span}): {remark}." for remark in remarks.values()]
    title = wording.page_title(surveys[0])
    layout = Layout(id=name, title=title.words if title else "", pages=pages, contests=tuple(contests))
    return Draft(layout, notes, guesses)


def _page_guesses(found: Survey) -> Iterator[str]:
    yield from found.sheet.notes
    if not found.groups:
        yield "No cells for marks were found on it."
    if found.left_out:
        yield (
            f"Empty boxes taken to be for writing, and listed under `ignore`: {len(found.left_out)}. They are orange "
            "in the picture. If they take votes, use --all-boxes or the editor."
        )


def _contest(
    group: Group, found: Survey, page: int, numbers: list[int], names: list[str] | None, taken: list[str]
) -> tuple[Contest, dict[str, str]]:
    """The contest, and what was guessed about each of its keys."""
    text = found.sheet.text
    remarks = {}
    given = [names[number - 1] for number in numbers] if names else wording.option_names(group, text)
    if not all(name or choice.write_in for name, choice in zip(given, group.choices, strict=True)):
        remarks["options"] = 'names such as "Option 1" are placeholders'
    labels = _distinct(
        name or f"{'Write-in' if choice.write_in else 'Option'} {number}"
        for name, number, choice in zip(given, numbers, group.choices, strict=True)
    )
    widest = max(len(choice.cells) for choice in group.choices)
    heads = [text.within(header) for header in group.headers] + [""] * widest
    columns = _distinct(
        head.lower() if head.lower() in RESPONSES else head or f"column {number}"
        for number, head in enumerate(heads[:widest], 1)
    )
    if widest > 1 and not all(heads[:widest]):
        remarks["title"] = 'columns such as "column 1" are placeholders; name each after its response, such as `for`'
    options = []
    for label, choice in zip(labels, group.choices, strict=True):
        cells, write_in = _rounded(choice.cells), _rounded([choice.write_in])[0] if choice.write_in else None
        if widest == 1:
            options.append(Option(label, cell=cells[0], write_in=write_in))
        else:
            options.append(Option(label, cells=dict(zip(columns, cells, strict=False)), write_in=write_in))
    marks = MARKS["rows" if widest > 1 and group.style == "columns" else group.style]
    remarks["marks"] = _marks_remark(marks, lone_cell=widest == 1)
    seats = None
    if widest == 1:
        seats, words = wording.stated_seats(group, found) or (1, "")
        remarks["seats"] = f'`seats: {seats}` comes from "{words}"' if words else "`seats: 1` is a placeholder"
    title = wording.contest_title(group, found)
    slug = re.sub(r"\W+", "-", title.lower())[:LONGEST_ID].strip("-") or f"contest-{len(taken) + 1}"
    contest = Contest(
        id=_distinct([*taken, slug], "{}-{}")[-1],
        title=title or f"Contest {len(taken) + 1}",
        page=page,
        target="oval" if group.style == "ovals" else "cell",
        marks=marks,
        seats=seats,
        options=tuple(options),
    )
    return contest, remarks


def _marks_remark(marks: dict[str, str] | tuple[str, ...], lone_cell: bool) -> str:
    if isinstance(marks, dict):
        return "a circle or tick is taken to approve, and a cross to oppose"
    if marks == ("filled",):
        return "a vote is taken to be a filled oval"
    remark = f"a {', '.join(marks[:-1])} or {marks[-1]} is taken to select"
    return remark + ("; if a cross opposes, write `marks: {tick: for, cross: against}`" if lone_cell else "")


def _distinct(names: Iterable[str], pattern: str = "{} ({})") -> list[str]:
    distinct: dict[str, None] = {}
    for name in names:
        variants = (name if number == 1 else pattern.format(name, number) for number in count(1))
        distinct[next(variant for variant in variants if variant not in distinct)] = None
    return list(distinct)


def _rounded(rects: Iterable[Rect]) -> tuple[Rect, ...]:
    """To a tenth of a millimetre, by their edges, so that neighbours still meet."""
    edges = ([round(float(edge), 1) for edge in (rect.x, rect.y, rect.right, rect.bottom)] for rect in rects)
    return tuple(Rect(x, y, round(right - x, 1), round(bottom - y, 1)) for x, y, right, bottom in edges)
