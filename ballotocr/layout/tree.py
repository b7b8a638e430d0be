"""YAML to a tree of text values that remember their lines."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import yaml

from ballotocr.layout.limits import MAX_DEPTH, MAX_TEXT, MAX_VALUES

Place = tuple[str | int, ...]
"""The keys and list positions that lead to a value, such as `("contests", 0, "seats")`."""

NOTHING = ("", "~", "null", "Null", "NULL")
CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
LOOKALIKES = {
    "\t": "indent with spaces, not tabs",
    "\u00a0": "retype the no-break spaces, which come with text copied from a web page",
    "\u3000": "indent with ordinary spaces, not full-width ones",
    "：": 'follow each key with an English (half-width) colon and a space, not "："',
    "```": "remove the lines of backticks around the text",
}


class Node(NamedTuple):
    value: "str | list[Node] | dict[str, Node]"
    line: int
    null: bool = False  # YAML would read this text as nothing


class Mistake(Exception):
    def __init__(self, place: Place, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.place, self.line = place, line


def tree_of(text: str | bytes) -> Node:
    try:
        return _Composer(text).document()
    except yaml.MarkedYAMLError as error:
        raise _syntax_mistake(error, text if isinstance(text, str) else text.decode(errors="replace")) from None
    except yaml.reader.ReaderError:
        raise Mistake((), "this is not UTF-8 text; save the file as plain text in UTF-8") from None


def _syntax_mistake(error: yaml.MarkedYAMLError, text: str) -> Mistake:
    line = error.problem_mark.line + 1 if error.problem_mark else 1
    start = error.context_mark.line + 1 if error.context_mark else line
    # The parser often notices a line late.
    nearby = "".join(each.partition("#")[0] for each in text.splitlines()[max(0, line - 2) : line])
    if fixes := [fix for lookalike, fix in LOOKALIKES.items() if lookalike in nearby]:
        fix = ", and ".join(fixes)
    elif "flow" in (error.context or ""):
        fix = "close each [ and {, and put text that holds a comma, colon or bracket in quotes"
    else:
        fix = 'line up the indentation, follow each key with ": ", and put text that holds : # or @ in quotes'
    since = f" in what starts on line {start}" if start != line else ""
    return Mistake((), f"this is not valid YAML ({error.problem}{since}); {fix}", line)


class _Composer:
    """Builds nodes from the parser's events, and stops as soon as a limit is passed."""

    def __init__(self, text: str | bytes) -> None:
        self.events: Iterator[yaml.Event] = yaml.parse(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        self.anchors: dict[str, tuple[Node, int]] = {}
        self.values = 0

    def document(self) -> Node:
        nodes = (self.node(event, 0) for event in self.events if isinstance(event, yaml.NodeEvent))
        documents = list(islice((node for node in nodes if not node.null), 2))
        if not documents:
            raise Mistake((), "the file is empty; it needs at least `id` and `contests`")
        if len(documents) > 1:
            raise Mistake((), "a second document starts here; give each layout a file of its own", documents[1].line)
        return documents[0]

    def node(self, event: yaml.Event, depth: int) -> Node:
        assert isinstance(event, yaml.NodeEvent) and event.start_mark
        line, before = event.start_mark.line + 1, self.values
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self.anchors:
                fix = f"define &{event.anchor} above it, or put text that starts with * in quotes"
                raise Mistake((), f"*{event.anchor} repeats nothing; {fix}", line)
            node, size = self.anchors[event.anchor]
            self.count(size, line)
            return node._replace(line=line)
        self.count(1, line)
        if getattr(event, "tag", None) not in (None, "tag:yaml.org,2002:str"):
            raise Mistake((), "YAML tags mean nothing here; put text that starts with ! in quotes", line)
        if depth > MAX_DEPTH:
            raise Mistake((), f"values are nested beyond the limit of {MAX_DEPTH} levels; remove brackets", line)
        if isinstance(event, yaml.ScalarEvent):
            node = Node(_checked_text(event.value, line), line, not event.style and event.value in NOTHING)
        elif isinstance(event, yaml.SequenceStartEvent):
            node = Node(list(self.children(depth, in_brackets=bool(event.flow_style))), line)
        else:
            node = Node(_mapping(self.children(depth)), line)
        if event.anchor:
            self.anchors[event.anchor] = node, self.values - before
        return node

    def children(self, depth: int, in_brackets: bool = False) -> Iterator[Node]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            node = self.node(event, depth + 1)
            unquoted = event.value if in_brackets and isinstance(event, yaml.ScalarEvent) and not event.style else ""
            if "，" in unquoted or "、" in unquoted:
                fix = "separate items with an English (half-width) comma, or put it in quotes if it is one item"
                raise Mistake((), f'"{unquoted[:60]}" holds a Chinese comma; {fix}', node.line)
            yield node

    def count(self, values: int, line: int) -> None:
        self.values += values
        if self.values > MAX_VALUES:
            problem = f"the file passes the limit of {MAX_VALUES:,} values, counting what its aliases repeat"
            raise Mistake((), f"{problem}; split the ballot or remove the aliases", line)


def _checked_text(text: str, line: int) -> str:
    if len(text) > MAX_TEXT:
        raise Mistake((), f"this text passes the limit of {MAX_TEXT:,} characters; shorten it", line)
    if found := CONTROL_CHARACTER.search(text):
        raise Mistake((), f"this text holds the control character U+{ord(found[0]):04X}; remove it", line)
    return text


def _mapping(nodes: Iterator[Node]) -> dict[str, Node]:
    own: dict[str, Node] = {}
    for key in nodes:
        if not isinstance(key.value, str):
            raise Mistake((), "a key must be text; put text that starts with [ or { in quotes", key.line)
        if key.value in own:
            problem = f"the key `{key.value}` is repeated from line {own[key.value].line}"
            raise Mistake((), f'{problem}; remove one, or start a new list item with "- "', key.line)
        value = next(nodes)
        own[key.value] = Node(value.value, key.line, value.null)
    if merged := own.pop("<<", None):
        for defaults in merged.value if isinstance(merged.value, list) else [merged]:
            if not isinstance(defaults.value, dict):
                raise Mistake((), "`<<` merges keys; give it an alias of a mapping", merged.line)
            own = defaults.value | own
    return own
