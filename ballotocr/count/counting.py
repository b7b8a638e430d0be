"""The counting rules: what one side of one ballot adds to each contest."""

from typing import Literal, NamedTuple

from ballotocr.count.interpret import Verdict
from ballotocr.count.side import BLANK, Block, Row, Side
from ballotocr.layout.rules import SPOILED

Fate = Literal["valid", "blank", "overvoted", "undervoted", "voided", "pending"]
INVALID = ("overvoted", "undervoted", "voided")
UNUSED = "none"
"""The response of a write-in line with no name and no mark, where `unmarked` would make it an approval."""


class Vote(NamedTuple):
    """One contest on one ballot."""

    contest: str
    fate: Fate
    responses: dict[str, str]  # by option; added to the totals only where the fate is valid or blank


def votes_on(side: Side, verdict: Verdict) -> list[Vote]:
    votes = []
    marks = verdict.marks
    voids = [_voids(block, verdict) for block in side.blocks]
    for block, void in zip(side.blocks, voids, strict=True):
        contest = block.contest
        responses = {row.option.name: _response(block, row, marks[row.span]) for row in block.rows}
        if block.write_ins:
            _name_write_ins(block, verdict, responses)
        approvals = list(responses.values()).count(contest.approves)
        fate: Fate
        if "y" in verdict.review[block.span]:
            fate = "pending"
        elif void or "side" in voids:
            fate = "voided"
        elif contest.most_approvals is not None and approvals > contest.most_approvals:
            fate = "overvoted"
        elif not marks[block.span].strip(BLANK) and not any(row.span.start in verdict.names for row in block.write_ins):
            fate = "blank"
        else:
            fate = "undervoted" if approvals < contest.minimum else "valid"
        votes.append(Vote(contest.id, fate, responses))
    return votes


def _voids(block: Block, verdict: Verdict) -> str:
    """What this contest voids on this ballot: `side`, `contest` or nothing."""
    if block.contest.id in verdict.voided:
        return "contest"
    scopes = [scope for letter, scope in block.voids.items() if letter in verdict.marks[block.span]]
    return "side" if "side" in scopes else "contest" if scopes else ""


def _response(block: Block, row: Row, letters: str) -> str:
    if row.option.cells is None:
        return block.responses.get(letters, block.contest.unmarked)
    selected = [column for column, letter in zip(row.option.cells, letters, strict=True) if letter in block.responses]
    return SPOILED if len(selected) > 1 else selected[0] if selected else block.contest.unmarked


def _name_write_ins(block: Block, verdict: Verdict, responses: dict[str, str]) -> None:
    """Moves each write-in's response to its name. A ballot gives one response to a name, however often it is there."""
    marked = {row.option.name for row in block.rows if block.responses.keys() & set(verdict.marks[row.span])}
    for option, span in block.write_ins:
        if (name := verdict.names.get(span.start, option.name)) != option.name:
            response = responses.pop(option.name)
            if name not in responses or (option.name in marked and name not in marked):
                responses[name] = response
            if option.name in marked:
                marked.add(name)
        elif option.name not in marked and responses[name] == block.contest.approves:
            responses[name] = UNUSED
