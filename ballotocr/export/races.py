"""Contests as audit formats know them: choices that get votes, with no "against".

An option with several responses becomes a race of its own, whose choices are those responses.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from ballotocr.count.counting import UNUSED
from ballotocr.count.names import write_in_names
from ballotocr.count.store import Count
from ballotocr.layout.model import Contest
from ballotocr.layout.rules import SPOILED


class Choice(NamedTuple):
    id: str
    name: str
    option: str
    response: str
    written_in: bool


class Race(NamedTuple):
    id: str
    name: str
    contest: Contest
    option: str | None  # None where the race is the whole contest
    choices: list[Choice]


def races(count: Count) -> list[Race]:
    styles: dict[str, list[Contest]] = {}
    for layout in count.layouts:
        for contest in layout.contests:
            styles.setdefault(contest.id, []).append(contest)
    titles = Counter(first.title for first, *_ in styles.values())
    found: list[Race] = []
    for number, (name, contests) in enumerate(styles.items(), 1):
        title = contests[0].title
        title = title if title and titles[title] == 1 else name
        found += _races(f"contest-{number}", title, contests, write_in_names(count, name))
    return found


def _races(key: str, title: str, contests: list[Contest], names: list[str]) -> Iterator[Race]:
    rules = contests[0]
    printed = [option for contest in contests for option in contest.options]
    offered: dict[str, dict[str, None]] = {}
    for option in printed:
        responses = dict.fromkeys(name for name in rules.responses(option.columns) if name != SPOILED)
        if UNUSED not in (*option.columns, *rules.meanings.values()):
            responses.pop(UNUSED, None)
        for name in [option.name, *(names if option.write_in else ())]:
            offered.setdefault(name, {}).update(responses)
    on_ballot = {option.name for option in printed if not option.write_in}
    if all(option.cell for option in printed) and all([*each] == [rules.approves] for each in offered.values()):
        choices = [
            Choice(f"{key}-{index}", name, name, rules.approves, name not in on_ballot)
            for index, name in enumerate(offered, 1)
        ]
        yield Race(key, title, rules, None, choices)
        return
    for index, (name, responses) in enumerate(offered.items(), 1):
        choices = [
            Choice(f"{key}-{index}-{place}", response, name, response, name not in on_ballot)
            for place, response in enumerate(responses, 1)
        ]
        yield Race(f"{key}-{index}", f"{title}: {name}", rules, name, choices)
