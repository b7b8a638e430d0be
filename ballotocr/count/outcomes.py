"""Who is elected and what passes, and whether open questions could change that. Arithmetic only."""

from bisect import bisect_left, bisect_right
from typing import Literal, NamedTuple

Outcome = Literal["elected", "not elected", "passed", "failed", "tied", "no quorum", "withdrawn", ""]
"""Empty where the layout gives nothing to decide by, or nothing has been counted."""


class Runner(NamedTuple):
    approvals: int
    needed: int  # to pass the threshold; at least 1

    @property
    def qualifies(self) -> bool:
        return self.approvals >= self.needed


class Field:
    """All the runners of a contest. `seats` is None where each stands or falls alone."""

    def __init__(self, runners: dict[str, Runner], seats: int | None) -> None:
        self.runners, self.seats = runners, seats
        self.qualified = sorted(runner.approvals for runner in runners.values() if runner.qualifies)

    def outcome(self, name: str, runner: Runner) -> Outcome:
        """How `name` would fare with these figures, while its rivals keep theirs."""
        if self.seats is None:
            return "passed" if runner.qualifies else "failed"
        ahead = len(self.qualified) - bisect_right(self.qualified, runner.approvals)
        level = len(self.qualified) - bisect_left(self.qualified, runner.approvals) - ahead
        if (own := self.runners[name]).qualifies:
            ahead -= own.approvals > runner.approvals
            level -= own.approvals == runner.approvals
        if not runner.qualifies or ahead >= self.seats:
            return "not elected"
        return "elected" if ahead + level < self.seats else "tied"

    def outcomes(self) -> dict[str, Outcome]:
        return {name: self.outcome(name, runner) for name, runner in self.runners.items()}


def could_change(now: Field, worst: Field, best: Field) -> bool:
    """Whether any runner fares otherwise at its best against its rivals' worst, or at its worst against their best."""
    return any(
        {worst.outcome(name, best.runners[name]), best.outcome(name, worst.runners[name])} != {outcome}
        for name, outcome in now.outcomes().items()
    )
