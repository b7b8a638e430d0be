"""The words that `design` prints, and instructions made from a contest's rules."""

from collections.abc import Iterable, Iterator
from functools import cache
from importlib.resources import files

import msgspec
import yaml

from ballotocr.layout.election import Election, Language, Question
from ballotocr.paper.design.typeset import is_wide, printed
from ballotocr.shapes import BARS


class Wording(msgspec.Struct, frozen=True):
    """One language of wording.yaml."""

    words: dict[str, str]
    shapes: dict[str, str]
    responses: dict[str, str]

    def say(self, key: str, **values: object) -> str:
        return self.words[key].format(**values)

    def response(self, response: str) -> str:
        return self.responses.get(response, response)

    def any_of(self, shapes: Iterable[str]) -> str:
        *others, last = (self.shapes[shape] for shape in shapes)
        return self.say("either", others=self.say("comma").join(others), last=last) if others else last

    def limit(self, question: Question) -> str:
        """How many to vote for."""
        if question.seats == "unlimited" and _selects(question):
            return self.say("any_number")
        if not question.most_approvals:
            return ""
        key = ("one" if question.seats == 1 else "up_to") if _selects(question) else "response_limit"
        return printed(self.say(key, seats=question.seats, response=self.response(question.approves)))

    def instructions(self, question: Question, names: str) -> str:
        if question.instructions is not None:
            return question.instructions
        return self.say("space").join([*self._how_to_mark(question, names), *self._consequences(question)])

    def _how_to_mark(self, question: Question, names: str) -> Iterator[str]:
        target, where = self.say(question.target), self.say(f"by_name_in_{names}")
        if isinstance(question.marks, dict):
            shapes: dict[str, list[str]] = {}
            for shape, response in (question.meanings if question.marks.keys() & set(BARS) else question.marks).items():
                shapes.setdefault(response, []).append(shape)
            meanings = (self.say("meaning", shapes=self.any_of(shapes[r]), response=self.response(r)) for r in shapes)
            yield self.say("legend", target=target, where=where, meanings=self.say("semicolon").join(meanings))
            return
        action = (
            self.say("fill") if question.marks == ("filled",) else self.say("put", shapes=self.any_of(question.marks))
        )
        key = "one_response" if question.answers else "choice" if question.seats == 1 else "choices"
        yield self.say(key, action=action, target=target, where=where)
        if len(question.marks) > 1 and question.seats != 1 and not question.answers:
            yield self.say("same_mark")

    def _consequences(self, question: Question) -> Iterator[str]:
        if question.write_ins:
            yield self.say("how_to_write_in", target=self.say(question.target))
        if question.unmarked != "none":
            yield self.say("unmarked", response=self.response(question.unmarked))
        if question.most_approvals and question.most_approvals < question.entries:
            key = "overvote" if _selects(question) else "response_overvote"
            yield self.say(key, seats=question.seats, response=self.response(question.approves))
        if question.minimum:
            yield self.say("minimum", least=question.minimum)
        for extent in ("contest", "side"):
            if voiding := [shape for shape in question.voids if question.voids[shape] == extent]:
                yield self.say(f"voids_{extent}", shapes=self.any_of(voiding))


def _selects(question: Question) -> bool:
    """Whether a voter just marks the options that they want."""
    return isinstance(question.marks, tuple) and not question.answers and question.unmarked != question.approves


@cache
def wording_in(language: Language) -> Wording:
    text = files(__package__).joinpath("wording.yaml").read_bytes()
    return msgspec.convert(yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))[language], Wording)


def language_of(election: Election) -> Language:
    """The stated language, or that of the titles."""
    if election.design.language:
        return election.design.language
    names = "".join(option.name for question in election.contests for option in question.options)
    titles = election.title + "".join(question.title for question in election.contests) or names
    chinese = sum("\u4e00" <= character <= "\u9fff" for character in titles)
    # A Chinese character says as much as about three letters.
    if 3 * chinese <= sum(character.isalpha() and not is_wide(character) for character in titles):
        return "en"
    return "zh-Hant" if is_traditional(titles + names) else "zh-Hans"


def is_traditional(text: str) -> bool:
    """Big5 holds the traditional characters and GB 2312 the simplified ones."""
    return len(text.encode("big5", "ignore")) > len(text.encode("gb2312", "ignore"))
