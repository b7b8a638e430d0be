"""The result as one self-contained page. It is made from totals alone, so it can show no single ballot."""

import re
from collections import Counter
from datetime import datetime
from functools import cache
from importlib.metadata import version
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import jinja2

from ballotocr.count.contests import ContestResult, OptionResult
from ballotocr.count.reconcile import PROBLEMS
from ballotocr.count.results import Result
from ballotocr.language import Language
from ballotocr.layout.rules import SPOILED

POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'"
"""The report's content security policy: it runs nothing and loads nothing."""

APPROVAL_COLOUR = "#1d4f9c"
OTHER_COLOURS = ("#e8834a", "#b9c1cc", "#7fb8a4", "#c9a7d8", "#e6cf6b")  # lighter than an approval, in grey print too
UNCHARTED = "none"  # the response of an option left blank, unless the layout names another


class Segment(NamedTuple):
    """Part of a bar, in hundredths of the chart's width."""

    start: float
    width: float
    colour: str


class Line(NamedTuple):
    option: OptionResult
    segments: list[Segment]
    needed_at: float | None


class Chart:
    """A bar for each option, divided by response. The full width is every valid ballot."""

    def __init__(self, contest: ContestResult) -> None:
        ranked = sorted(contest.options, key=lambda option: (-option.approvals, option.outcome != "elected"))
        options = ranked if contest.seats else contest.options
        given = {response for option in options for response, votes in option.votes.items() if votes}
        self.responses = [each for each in contest.responses if each in given or each not in (UNCHARTED, SPOILED)]
        others = [each for each in self.responses if each not in (contest.approves, UNCHARTED)]
        self.colours = {contest.approves: APPROVAL_COLOUR} | dict(zip(others, cycle(OTHER_COLOURS)))
        reaches = (max(option.needed or 0, sum(option.votes.values())) for option in options)
        self.scale = 100 / max(1, contest.valid, *reaches)
        self.lines = [self._line(option) for option in options]

    def _line(self, option: OptionResult) -> Line:
        segments, start = [], 0.0
        for response, colour in self.colours.items():
            if width := option.votes.get(response, 0) * self.scale:
                segments.append(Segment(round(start, 2), round(width, 2), colour))
                start += width
        return Line(option, segments, option.needed and round(option.needed * self.scale, 2))


def rejections(result: Result, language: Language) -> list[tuple[tuple[str, str], int]]:
    """Sheets by state and reason. The reader's reasons lose their advice, and any detail of one file."""
    sheets: Counter[tuple[str, str]] = Counter()
    for rejection in result.rejections:
        reason = language.sentence(rejection.reason)
        if rejection.state == "set-aside":
            reason = re.split(r"\. |。", re.sub(r" ?[(（].*[)）]", "", reason, flags=re.DOTALL))[0]
        sheets[rejection.state, reason] += rejection.sheets
    return sheets.most_common()


@cache
def _template() -> jinja2.Template:
    loader = jinja2.FileSystemLoader(Path(__file__).with_name("templates"))
    environment = jinja2.Environment(
        loader=loader, autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters["figure"] = "{:,}".format
    environment.filters["response"] = lambda response, language: language.response(response)
    return environment.get_template("report.html")


def report_html(result: Result, language: Language, refresh: int | None = None) -> str:
    return _template().render(
        _=language,
        result=result,
        refresh=refresh,
        policy=POLICY,
        charts=[(contest, Chart(contest)) for contest in result.contests],
        problems=[(each.error, language(PROBLEMS[each.kind], **each.values)) for each in result.problems],
        rejections=rejections(result, language),
        made=datetime.now().astimezone(),
        version=version("ballotocr"),
    )
