"""Mistakes in what a layout says: its names, shapes and seats."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from ballotocr.layout.build import suggestion
from ballotocr.layout.limits import MAX_AREAS, MAX_CELLS, MAX_PAGES
from ballotocr.layout.model import Contest, Layout, Option
from ballotocr.layout.rules import ContestRules, ElectionRules, rule_mistakes
from ballotocr.layout.tree import Mistake, Place
from ballotocr.shapes import SHAPES

LISTABLE_SHAPES = [*SHAPES, "bar"]
CODE_VALUE = re.compile(r"[0-9a-fA-F]{1,32}")


def content_mistakes(layout: Layout) -> Iterator[Mistake]:
    if not layout.id.strip():
        yield Mistake(("id",), "the id is empty; give the ballot a short name")
    if not 1 <= len(layout.pages) <= MAX_PAGES:
        yield Mistake(("pages",), f"found {len(layout.pages)} pages; list each printed side, from 1 to {MAX_PAGES}")
    for index, page in enumerate(layout.pages):
        if max(len(page.reference_marks), len(page.ignore)) > MAX_AREAS:
            yield Mistake(("pages", index), f"list at most {MAX_AREAS} reference marks and {MAX_AREAS} ignored areas")
        if page.code and not CODE_VALUE.fullmatch(page.code.value):
            yield Mistake(("pages", index, "code", "value"), "write 1 to 32 hexadecimal digits (0-9, a-f)")
    if sum(len(option.columns) for contest in layout.contests for option in contest.options) > MAX_CELLS:
        yield Mistake(("contests",), f"the layout passes the limit of {MAX_CELLS:,} cells; split the ballot")
    yield from name_mistakes((contest.id for contest in layout.contests), ("contests",), "contest", "id")
    for index, contest in enumerate(layout.contests):
        yield from _contest_mistakes(layout, contest, ("contests", index))


def name_mistakes(names: Iterable[str], place: Place, noun: str, key: str) -> Iterator[Mistake]:
    """A list that is empty, or has empty names, or names that read the same."""
    seen: dict[str, int] = {}
    for index, name in enumerate(names):
        printed = " ".join(unicodedata.normalize("NFC", name).split())
        if not printed:
            yield Mistake((*place, index), f"the {key} is empty; give it one")
        elif printed in seen:
            fix = "remove one, or add something that tells them apart"
            yield Mistake((*place, index), f'duplicate {key}: {noun} {seen[printed] + 1} is also "{name}"; {fix}')
        seen.setdefault(printed, index)
    if not seen:
        yield Mistake(place, f"the list is empty; add at least one {noun}")


def counting_mistakes(
    election: ElectionRules, rules: ContestRules, place: Place, options: list[list[str]]
) -> Iterator[Mistake]:
    """`options` holds each option's columns; a lone cell has the empty one."""
    marking = list(_marking_mistakes(rules, place, {column for columns in options for column in columns}))
    yield from marking or (Mistake((*place, key), why) for key, why in rule_mistakes(election, rules, options))


def _marking_mistakes(rules: ContestRules, place: Place, columns: set[str]) -> Iterator[Mistake]:
    if not rules.marks:
        yield Mistake((*place, "marks"), "no shape is listed; write, for example, `marks: [tick, cross]`")
    for shape in rules.marks:
        if shape not in LISTABLE_SHAPES:
            yield Mistake((*place, "marks"), f"unknown shape `{shape}`; {suggestion(shape, LISTABLE_SHAPES)}")
        elif isinstance(rules.marks, dict) and not rules.marks[shape].strip():
            yield Mistake((*place, "marks", shape), f"no response is given; write, for example, `{shape}: for`")
    for key in ("approves", "unmarked"):
        if not getattr(rules, key).strip():
            yield Mistake((*place, key), "the response is empty; name it, or remove the key")

    responses = [*sorted(columns - {""}), *(rules.meanings.values() if "" in columns else ()), rules.unmarked]
    for response in dict.fromkeys(responses) if rules.approves in responses else ():
        if response != rules.approves and response.strip().casefold() == rules.approves.casefold():
            yield Mistake(place, f'"{response}" would not count as the approval "{rules.approves}"; spell them alike')
    if rules.seats is None and "" in columns:
        fix = "add `seats:` with the most options that a voter may approve, or `unlimited`"
        yield Mistake(place, f"`seats` is required where options have one cell; {fix}")
    elif isinstance(rules.seats, int) and rules.seats < 1:
        yield Mistake((*place, "seats"), f"found {rules.seats}; write 1 or more, or `unlimited`")
    elif isinstance(rules.seats, int) and rules.marks and columns and rules.approves not in responses:
        fix = f"set `approves` to one of {', '.join(dict.fromkeys(responses))}, or write `seats: unlimited`"
        yield Mistake((*place, "seats"), f'seats limit approvals, but nothing here gives "{rules.approves}"; {fix}')


def _contest_mistakes(layout: Layout, contest: Contest, place: Place) -> Iterator[Mistake]:
    pages = len(layout.pages)
    if not 1 <= contest.page <= pages:
        yield Mistake((*place, "page"), f"there is no page {contest.page}; use 1 to {pages}, or add it to `pages`")
    yield from name_mistakes((option.name for option in contest.options), (*place, "options"), "option", "name")
    for index, option in enumerate(contest.options):
        yield from _option_mistakes(option, (*place, "options", index))
    yield from counting_mistakes(layout, contest, place, [list(option.columns) for option in contest.options])


def _option_mistakes(option: Option, place: Place) -> Iterator[Mistake]:
    if option.cell and option.cells is not None:
        yield Mistake(place, "it has both `cell` and `cells`; keep one")
    elif not option.columns:
        yield Mistake(place, "it has no cell; add `cell: [x, y, width, height]`, or `cells` with one for each response")
    elif any(not column.strip() for column in option.cells or ()):
        yield Mistake((*place, "cells"), "a column has no name; name it after its response")
