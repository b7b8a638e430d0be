"""English and Chinese. The English sentence is the key; `{name}` stands for a part that varies."""

import re
import tomllib
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from ballotocr.layout.model import Layout

TAGS = {"en": "en", "zh": "zh-Hans"}
"""Each language's tag for HTML."""

PLACEHOLDER = re.compile(r"\{(\w+)\}")
CHINESE = re.compile(r"[\u4e00-\u9fff]")
KANA = re.compile(r"[\u3040-\u30ff]")


class Language:
    def __init__(self, code: str) -> None:
        self.code, self.tag = code, TAGS[code]
        words = {} if code == "en" else tomllib.loads(Path(__file__).with_name(f"{code}.toml").read_text("utf-8"))
        self.responses: dict[str, str] = words.get("responses", {})
        self.page: dict[str, str] = words.get("page", {})
        self.stored: dict[str, str] = words.get("stored", {})
        self._all = self.stored | self.page | words.get("report", {})

    def __call__(self, english: str, **values: object) -> str:
        return self._all.get(english, english).format(**values)

    def response(self, response: str) -> str:
        """Responses are the layout's own text; only the customary ones are translated."""
        return self.responses.get(response, response)

    def sentence(self, english: str) -> str:
        """Translates a sentence whose parts are already filled in. One that people typed comes back as it is."""
        for template, translation in self.stored.items():
            if parts := filled_in(template, english):
                return translation.format(**parts.groupdict())
        return english


def filled_in(template: str, sentence: str) -> re.Match[str] | None:
    """The match, with a group for each placeholder, if `sentence` was made from `template`."""
    return _pattern(template).fullmatch(sentence)


@cache
def _pattern(template: str) -> re.Pattern[str]:
    pieces = enumerate(PLACEHOLDER.split(template))
    return re.compile("".join(f"(?P<{piece}>.*?)" if place % 2 else re.escape(piece) for place, piece in pieces), re.S)


@cache
def language(code: str) -> Language:
    return Language(code)


def language_of(layouts: Iterable[Layout]) -> str:
    """The language to use where none is asked for: Chinese for an election whose titles are."""
    text = "".join(layout.title + "".join(contest.title for contest in layout.contests) for layout in layouts)
    return "zh" if CHINESE.search(text) and not KANA.search(text) else "en"
