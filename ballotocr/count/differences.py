"""What differs between two versions of a layout, in words."""

from collections.abc import Iterator
from typing import NamedTuple

import msgspec

from ballotocr.layout.model import Contest, Form
from ballotocr.layout.rules import ContestRules, ElectionRules

ADOPTABLE = {"title", "withdrawn", *ContestRules.__struct_fields__, *ElectionRules.__struct_fields__}
"""Keys that play no part in reading an image."""

MOST_SHOWN = 12  # lines; a shifted table differs in every cell


class Difference(NamedTuple):
    text: str
    adoptable: bool = False


def differences(old: Form, new: Form) -> list[Difference]:
    return list(_compare_forms(old, new))


def listed(found: list[Difference]) -> str:
    lines = [difference.text for difference in sorted(found, key=lambda difference: difference.adoptable)]
    if len(lines) > MOST_SHOWN:
        lines[MOST_SHOWN:] = [f"and {len(lines) - MOST_SHOWN} more"]
    return "".join(f"\n  {line}" for line in lines)


def _compare_forms(old: Form, new: Form) -> Iterator[Difference]:
    yield from compare_keys("", old.layout, new.layout, but={"pages", "contests"})
    if len(old.layout.pages) != len(new.layout.pages):
        yield Difference(f"pages: was {len(old.layout.pages)}, is now {len(new.layout.pages)}")
    for number, pages in enumerate(zip(old.layout.pages, new.layout.pages, strict=False), 1):
        yield from compare_keys(f"page {number}: ", *pages, but={"blank"})
        if old.blanks.get(number) != new.blanks.get(number):
            yield Difference(f"page {number}: the blank is not the same picture")
    before, after = ({contest.id: contest for contest in form.layout.contests} for form in (old, new))
    yield from _compare_names("", "contest", list(before), list(after))
    for name, contest in before.items():
        if name in after:
            yield from _compare_contests(contest, after[name])


def _compare_contests(old: Contest, new: Contest) -> Iterator[Difference]:
    place = f"contest {old.id}: "
    yield from compare_keys(place, old, new, but={"options"})
    before, after = ({option.name: option for option in contest.options} for contest in (old, new))
    yield from _compare_names(place, "option", list(before), list(after))
    for name, option in before.items():
        if name in after:
            yield from compare_keys(f"{place}option {name}: ", option, after[name], but=set())
            if option.columns == after[name].columns:
                yield from _compare_names(
                    f"{place}option {name}: ", "column", [*option.columns], [*after[name].columns]
                )


def _compare_names(place: str, kind: str, old: list[str], new: list[str]) -> Iterator[Difference]:
    yield from (Difference(f"{place}{kind} {name} is gone") for name in old if name not in new)
    yield from (Difference(f"{place}{kind} {name} is new") for name in new if name not in old)
    if old != new and set(old) == set(new):
        yield Difference(f"{place}the {kind}s are in another order")


def compare_keys(place: str, old: msgspec.Struct, new: msgspec.Struct, but: set[str]) -> Iterator[Difference]:
    for key in old.__struct_fields__:
        before, after = getattr(old, key), getattr(new, key)
        if key not in but and before != after:
            yield Difference(f"{place}{key} was {_shown(before)}, is now {_shown(after)}", key in ADOPTABLE)


def _shown(value: object) -> str:
    return "not given" if value is None else msgspec.json.format(msgspec.json.encode(value), indent=0).decode()
