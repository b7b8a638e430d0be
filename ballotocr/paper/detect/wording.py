"""Titles, names and seats, as far as a page's own text gives them."""

import re
from collections.abc import Iterable

from ballotocr.layout.model import Rect
from ballotocr.layout.rects import bounds
from ballotocr.paper.detect.groups import Group
from ballotocr.paper.detect.survey import Survey
from ballotocr.paper.detect.text import COLUMN_HEAD, Phrase, Text
from ballotocr.paper.rects import between, holds, shared_width

HEADING_REACH = 30  # mm above a contest in which its title is looked for
NAME_GAP = 12  # mm between the parts of one name, at most
NUMBER_WORDS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
CHINESE_DIGITS = "一二三四五六七八九"
SEATS = re.compile(
    r"(?:at most|up to|no[t]? more than|vote for(?: only)?|choose|应选|應選|最多可?[选選]?)\s*"
    rf"(\d{{1,3}}(?!\d)|(?:{'|'.join(NUMBER_WORDS)})\b|[{CHINESE_DIGITS}]?十[{CHINESE_DIGITS}]?|[{CHINESE_DIGITS}])",
    re.IGNORECASE,
)
NUMBERING = re.compile(r"[\W\d]*")


def page_title(found: Survey) -> Phrase | None:
    """The largest text above the first contest."""
    top = min((group.top for group in found.groups), default=found.sheet.size[1])
    return _largest(found.sheet.text.phrases(Rect(0, 0, found.sheet.size[0], top)))


def heading(group: Group, found: Survey) -> list[Phrase]:
    """The text between a contest and the one above it."""
    extent = group.extent
    above = [other.extent for other in found.groups if other.extent.bottom < extent.y + 1]
    top = max([group.top - HEADING_REACH, *(other.bottom for other in above if shared_width(other, extent) > 5)])
    return found.sheet.text.phrases(between(extent.x - 5, top, extent.right, extent.y))


def contest_title(group: Group, found: Survey) -> str:
    """The largest text of the heading, but for the page's title and the names of columns."""
    title = page_title(found)
    phrases = [phrase for phrase in heading(group, found) if not (title and holds(title.rect, phrase.rect))]
    if group.style == "rows":  # in the row of column heads, only a lone label over the names can be a title
        heads = [phrase for phrase in phrases if phrase.rect.centre[1] > max(group.top, group.headers[0].y)]
        labels = [phrase for phrase in heads if not any(holds(header, phrase.rect) for header in group.headers)]
        lone = len(labels) == 1 and not COLUMN_HEAD.fullmatch(labels[0].words)
        phrases = [phrase for phrase in phrases if phrase not in heads] or (labels if lone else [])
    best = _largest(phrase for phrase in phrases if not SEATS.search(phrase.words))
    return best.words if best else ""


def stated_seats(group: Group, found: Survey) -> tuple[int, str] | None:
    """The number of seats and the words that state it: in the heading, or anywhere if the page has one such contest."""
    phrases = heading(group, found)
    if sum(len(other.choices[0].cells) == 1 for other in found.groups) == 1:
        phrases += found.sheet.text.phrases(Rect(0, 0, *found.sheet.size))
    for phrase in phrases:
        if (match := SEATS.search(phrase.words)) and (seats := _number(match[1].lower())):
            return seats, match[0]
    return None


def option_names(group: Group, text: Text) -> list[str]:
    """The text of the labels that best tell the options apart, which rules out their numbers and parties."""
    count = max(len(choice.labels) for choice in group.choices)
    columns = [
        [
            _label(text, choice.labels[index], choice.cells[0]) if index < len(choice.labels) else ""
            for choice in group.choices
        ]
        for index in range(count)
    ]

    def variety(names: list[str]) -> int:
        return len({re.sub(r"^[\W\d]+", "", name) for name in names if not NUMBERING.fullmatch(name)})

    most = max(map(variety, columns), default=0)
    return next((names for names in columns if variety(names) > 0.7 * most), [""] * len(group.choices))


def _label(text: Text, area: Rect, cell: Rect) -> str:
    """The words in an area. A band beside a lone target may reach another column's words, which are left out."""
    phrases = [phrase for phrase in text.phrases(area) if not NUMBERING.fullmatch(phrase.words)]
    if not phrases or area.height > area.width:
        return text.within(area)
    nearest = max((phrase.rect for phrase in phrases), key=lambda rect: shared_width(rect, cell))
    own = bounds(phrase.rect for phrase in phrases if shared_width(phrase.rect, nearest) > -NAME_GAP)
    return text.within(area._replace(x=own.x, width=own.width))


def _largest(phrases: Iterable[Phrase]) -> Phrase | None:
    return max(phrases, key=lambda phrase: round(phrase.rect.height / 0.3), default=None)


def _number(word: str) -> int:
    if word.isdecimal():
        return int(word)
    if word in NUMBER_WORDS:
        return NUMBER_WORDS.index(word) + 1
    tens, ten, units = word.rpartition("十")
    return (10 * (CHINESE_DIGITS.index(tens) + 1) if ten else 0) + (CHINESE_DIGITS.index(units) + 1 if units else 0)
