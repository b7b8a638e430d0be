"""The parts of a layout that say how to count, and can change without a rescan."""

from typing import Literal

from msgspec import Struct

from ballotocr.shapes import BARS


class ElectionRules(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """Rules for the whole ballot."""


class ContestRules(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True):
    """Rules for one contest."""

    marks: dict[str, str] | tuple[str, ...]
    seats: int | Literal["unlimited"] | None = None
    approves: str = "for"
    unmarked: str = "none"

    @property
    def meanings(self) -> dict[str, str]:
        """The response of each listed shape, with `bar` spelled out. A listed shape approves."""
        given = self.marks if isinstance(self.marks, dict) else dict.fromkeys(self.marks, self.approves)
        bars = dict.fromkeys(BARS, given["bar"]) if "bar" in given else {}
        return bars | {shape: response for shape, response in given.items() if shape != "bar"}
