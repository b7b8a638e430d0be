"""One contest's result, from the totals."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from ballotocr.count.events import Drawn
from ballotocr.count.outcomes import Field, Outcome, Runner, could_change
from ballotocr.count.totals import Key
from ballotocr.layout.model import Contest, Layout
from ballotocr.layout.rules import Share, Threshold


class OptionResult(Struct):
    name: str
    votes: dict[str, int]  # by response
    approvals: int
    written_in: bool = False
    needed: int | None = None  # approvals, where there is a threshold
    outcome: Outcome = ""
    by_lot: bool = False


class ContestResult(Struct):
    id: str
    title: str
    seats: int | None
    approves: str
    threshold: Threshold | None
    eligible: int | None
    quorum: int | None  # ballots needed
    responses: list[str]
    options: list[OptionResult]
    ballots: int  # valid + overvoted + undervoted + voided + pending
    valid: int
    blank: int  # of the valid
    overvoted: int
    undervoted: int
    voided: int
    pending: int
    could_change: bool = False

    @property
    def invalid(self) -> int:
        return self.overvoted + self.undervoted + self.voided

    @property
    def quorate(self) -> bool:
        return self.ballots >= (self.quorum or 0)

    def named(self, outcome: Outcome) -> list[str]:
        return [option.name for option in self.options if option.outcome == outcome]

    @property
    def open_seats(self) -> int:
        return (self.seats or 0) - len(self.named("elected"))


def contest_results(layouts: Sequence[Layout], totals: Counter[Key], lots: dict[str, Drawn]) -> list[ContestResult]:
    styles: dict[str, list[tuple[Layout, Contest]]] = {}
    for layout in layouts:
        for contest in layout.contests:
            styles.setdefault(contest.id, []).append((layout, contest))
    votes: dict[str, dict[str, dict[str, int]]] = {name: {} for name in styles}
    for (kind, *about), number in sorted(totals.items()):
        if kind == "vote" and number:
            votes[about[0]].setdefault(about[1], {})[about[2]] = number

    results = []
    for name, printings in styles.items():
        contests = [contest for _, contest in printings]
        result = _figures(printings[0][0], contests, totals, votes[name])
        _decide(result, contests, totals["state", "set-aside"], totals["suspected", name])
        if name in lots:
            _apply_lot(result, lots[name])
        results.append(result)
    return results


def _figures(
    layout: Layout, contests: list[Contest], totals: Counter[Key], votes: dict[str, dict[str, int]]
) -> ContestResult:
    rules = contests[0]
    printed: dict[str, dict[str, int]] = {}
    for contest in contests:
        for option in contest.options:
            printed.setdefault(option.name, {}).update(dict.fromkeys(contest.responses(option.columns), 0))
    options = []
    for name in printed | votes:
        given = printed.get(name, {}) | votes.get(name, {})
        options.append(OptionResult(name, given, given.get(rules.approves, 0), written_in=name not in printed))
    eligible, quorum = rules.eligible or layout.eligible, rules.quorum or layout.quorum
    fates = {fate: totals["fate", rules.id, fate] for fate in ("blank", "overvoted", "undervoted", "voided", "pending")}
    marked = totals["fate", rules.id, "valid"]
    return ContestResult(
        id=rules.id,
        title=rules.title or rules.id,
        seats=rules.most_approvals,
        approves=rules.approves,
        threshold=rules.threshold,
        eligible=eligible,
        quorum=quorum.needed(eligible or 0) if isinstance(quorum, Share) else quorum,
        responses=list(dict.fromkeys(response for option in options for response in option.votes)),
        options=options,
        ballots=marked + sum(fates.values()),
        valid=marked + fates["blank"],
        **fates,  # type: ignore[arg-type]
    )


def _needed(result: ContestResult, option: OptionResult, set_aside: int = 0, unknown: int = 0) -> int:
    """The approvals needed once `set_aside` more ballots are cast, and `unknown` more are valid."""
    if not result.threshold:
        return 1
    match result.threshold.of:
        case "valid":
            base = result.valid + unknown
        case "valid-marked":
            base = result.valid - result.blank + unknown
        case "cast":
            base = result.ballots + set_aside
        case "eligible":
            base = result.eligible or 0
        case responses:
            base = sum(option.votes.get(response, 0) for response in set(responses)) + unknown
    return result.threshold.needed(base)


def _decide(result: ContestResult, contests: list[Contest], set_aside: int, suspected: int) -> None:
    """A sheet set aside could be any ballot; a suspected rescan could be any ballot, or none."""
    printed = [option for contest in contests for option in contest.options]
    withdrawn = {option.name for option in printed if option.withdrawn}
    lines = {option.name for option in printed if option.write_in}
    not_running = withdrawn | lines
    running = {option.name: option for option in result.options if option.name not in not_running}
    for option in result.options:
        option.outcome = "withdrawn" if option.name in withdrawn else ""
    if not result.seats and not result.threshold:
        return

    unknown = result.pending + set_aside
    # A name that nobody has written in yet could be on every unknown ballot.
    runners = running | {line: OptionResult(line, {}, 0) for line in lines}

    def field(gain: int, *growth: int) -> Field:
        figures = {name: Runner(o.approvals + gain, _needed(result, o, *growth)) for name, o in runners.items()}
        return Field(figures, result.seats)

    now = field(0)
    outcomes = now.outcomes()
    for name, option in running.items():
        option.needed = now.runners[name].needed if result.threshold else None
        option.outcome = "" if not result.ballots else outcomes[name] if result.quorate else "no quorum"
    if unknown and result.ballots + set_aside >= (result.quorum or 0):
        in_doubt = result.ballots - suspected < (result.quorum or 1)
        result.could_change = in_doubt or could_change(
            now, field(0, set_aside, unknown), field(unknown, set_aside, unknown)
        )


def _apply_lot(result: ContestResult, lot: Drawn) -> None:
    """A lot stands only while the tie that it was drawn for does."""
    if set(result.named("tied")) == set(lot.tied) and result.open_seats == len(lot.winners):
        for option in result.options:
            if option.outcome == "tied":
                option.outcome, option.by_lot = "elected" if option.name in lot.winners else "not elected", True
