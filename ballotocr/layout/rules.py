"""The parts of a layout that say how to count, and can change without a rescan."""

import re
from collections.abc import Iterable
from fractions import Fraction
from typing import Annotated, Literal

from msgspec import Meta, Struct

from ballotocr.shapes import BARS, SHAPES

SPOILED = "spoiled"
"""The response of an option with two or more selected cells."""

Base = Literal["valid", "valid-marked", "cast", "eligible"]
Positive = Annotated[int, Meta(ge=1)]
Ratio = Annotated[str, Meta(description="An exact fraction such as 2/3, or a percentage such as 60%.")]


class Share(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """More than, or at least, an exact fraction of something."""

    more_than: Ratio | None = None
    at_least: Ratio | None = None

    def __post_init__(self) -> None:
        if (self.more_than is None) == (self.at_least is None):
            raise ValueError("give exactly one of more_than and at_least, as in `more_than: 1/2`")
        if not re.fullmatch(r"\d{1,9}( ?/ ?[1-9]\d{0,8}|(\.\d{1,9})? ?%?)", self.ratio) or self.fraction > 1:
            raise ValueError(f"`{self.ratio}` is not a fraction from 0 to 1; write it like 2/3 or 60%")

    @property
    def ratio(self) -> str:
        return self.more_than or self.at_least or ""

    @property
    def fraction(self) -> Fraction:
        return Fraction(self.ratio.replace(" ", "").removesuffix("%")) / (100 if self.ratio.endswith("%") else 1)

    def needed(self, base: int) -> int:
        """The least whole number that is this share of `base`. Zero is never enough."""
        whole, rest = divmod(self.fraction * base, 1)
        return max(1, whole + bool(self.more_than or rest))


class Threshold(Share, frozen=True, kw_only=True):
    """The approvals that an option needs to be elected or to pass."""

    of: Annotated[
        Base | tuple[str, ...],
        Meta(description="valid, valid-marked (without blank ballots), cast, eligible, or a list of responses."),
    ]


Quorum = Annotated[Positive | Share | None, Meta(description="Ballots needed: a number, or a share of `eligible`.")]


class ElectionRules(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """Rules for the whole ballot."""

    eligible: Annotated[Positive | None, Meta(description="How many people may vote, over all styles.")] = None
    issued: Annotated[Positive | None, Meta(description="How many ballots of this layout were handed out.")] = None
    quorum: Quorum = None


class ContestRules(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """Rules for one contest."""

    marks: dict[str, str] | tuple[str, ...]
    seats: int | Literal["unlimited"] | None = None
    approves: str = "for"
    unmarked: str = "none"
    minimum: Annotated[int, Meta(ge=0, description="The fewest approvals on a valid ballot that is not blank.")] = 0
    voids: Annotated[
        dict[str, Literal["contest", "side"]], Meta(description="Shapes that void the contest, or the whole side.")
    ] = {}
    threshold: Threshold | None = None
    eligible: Annotated[Positive | None, Meta(description="How many people may vote in this contest.")] = None
    quorum: Quorum = None

    @property
    def meanings(self) -> dict[str, str]:
        """The response of each listed shape, with `bar` spelled out. A listed shape approves."""
        return _spell_bars(self.marks if isinstance(self.marks, dict) else dict.fromkeys(self.marks, self.approves))

    @property
    def voiding(self) -> dict[str, str]:
        """What each voiding shape voids, with `bar` spelled out."""
        return _spell_bars(dict(self.voids))

    def meaning(self, mark: str) -> object:
        """Equal for two readings of a cell where either would be counted the same way."""
        effects = self.meanings.get(mark), self.voiding.get(mark)
        return mark if effects == (None, None) else effects

    @property
    def most_approvals(self) -> int | None:
        return self.seats if isinstance(self.seats, int) else None

    def responses(self, columns: Iterable[str]) -> list[str]:
        """Every response that an option with these columns can get, in the order of a result table."""
        named = [column for column in columns if column]
        marked = named or list(self.meanings.values())
        marked.sort(key=lambda response: response != self.approves)
        return list(dict.fromkeys([*marked, self.unmarked, *([SPOILED] if len(named) > 1 else [])]))


def _spell_bars(given: dict[str, str]) -> dict[str, str]:
    bars = dict.fromkeys((bar for bar in BARS if bar not in given), given["bar"]) if "bar" in given else {}
    return {shape: meaning for shape, meaning in given.items() if shape != "bar"} | bars


def rule_mistakes(election: ElectionRules, contest: ContestRules, options: list[list[str]]) -> list[tuple[str, str]]:
    """Each of a contest's keys that cannot be counted by, with the cause and the fix. `options` holds their columns."""
    mistakes = []
    for shape in contest.voiding:
        if shape not in SHAPES:
            mistakes.append(("voids", f"`{shape}` is not a shape; use one of {', '.join(SHAPES)} or bar"))
        elif shape in contest.meanings:
            mistakes.append(("voids", f"`{shape}` is also under marks; keep it in one of the two"))

    offered = [contest.responses(columns) for columns in options]
    approvable = sum(contest.approves in responses for responses in offered)
    most = min(approvable, contest.most_approvals or approvable)
    if contest.minimum > most:
        mistakes.append(("minimum", f"a valid ballot has at most {most} approvals; lower the minimum"))

    eligible = contest.eligible or election.eligible
    if isinstance(contest.quorum or election.quorum, Share) and not eligible:
        mistakes.append(("quorum", "the quorum is a share of the eligible voters; add `eligible:` with their number"))
    if contest.threshold:
        base = contest.threshold.of
        known = {response for responses in offered for response in responses}
        if not approvable:
            mistakes.append(("threshold", f"no option can get `{contest.approves}`; set `approves` to a response"))
        elif base == "eligible" and not eligible:
            mistakes.append(("threshold", "the base is the eligible voters; add `eligible:` with their number"))
        elif isinstance(base, tuple) and not {contest.approves} <= set(base) <= known:
            choices = ", ".join(sorted(known))
            mistakes.append(("threshold", f"`of` must list `{contest.approves}` and only responses among {choices}"))
    return mistakes
