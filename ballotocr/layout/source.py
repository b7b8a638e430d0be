"""YAML to a tree of text values that remember their lines, so that a mistake can be pointed at."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import yaml

from ballotocr.errors import LayoutError
from ballotocr.layout.limits import MAX_DEPTH, MAX_FILE_BYTES, MAX_TEXT, MAX_VALUES

Place = tuple[str | int, ...]
"""The keys and list positions that lead to a value, such as `("contests", 0, "seats")`."""

MISTAKES_SHOWN = 10
NOTHING = ("", "~", "null", "Null", "NULL")
CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
ITEM_NOUNS = {"pages": "page", "contests": "contest", "options": "option", "reference_marks": "reference mark"}


class Node(NamedTuple):
    value: "str | list[Node] | dict[str, Node]"
    line: int
    null: bool = False  # YAML would read this text as nothing


class Mistake(Exception):
    def __init__(self, place: Place, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.place, self.line = place, line


class SourceError(LayoutError):
    """Mistakes in one file. `faults` holds each one's place and sentence, for the editor."""

    def __init__(self, message: str, faults: list[tuple[Place, str]]) -> None:
        super().__init__(message)
        self.faults = faults

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return type(self), (str(self), self.faults)


class Source:
    """One YAML file."""

    def __init__(self, text: str | bytes, name: str) -> None:
        self.name = name
        self.root = Node({}, 1)
        try:
            self.root = _Composer(text).document()
        except Mistake as mistake:
            self.refuse([mistake])
        except yaml.MarkedYAMLError as error:
            self.refuse([_syntax_mistake(error)])
        except yaml.reader.ReaderError:
            raise LayoutError(f"{name}: this is not UTF-8 text; save the file as plain text in UTF-8") from None

    @classmethod
    def read(cls, path: Path) -> "Source":
        try:
            with path.open("rb") as file:
                data = file.read(MAX_FILE_BYTES + 1)
        except OSError as error:
            raise LayoutError(f"{path}: {error.strerror}; give the path of a YAML file") from None
        if len(data) > MAX_FILE_BYTES:
            raise LayoutError(f"{path}: the file is over the limit of {MAX_FILE_BYTES:,} bytes; is it a layout?")
        return cls(data, str(path))

    def refuse(self, mistakes: Iterable[Mistake]) -> None:
        """Raises the first few of the mistakes, if there are any."""
        lines, faults = [], []
        for mistake in islice(mistakes, MISTAKES_SHOWN):
            line, words = self._find(mistake.place)
            sentence = f"{words}: {mistake}" if words else str(mistake)
            lines.append(f"{self.name}, line {mistake.line or line}: {sentence}")
            faults.append((mistake.place, sentence))
        if lines:
            raise SourceError("\n".join(lines), faults) from None

    def _find(self, place: Place) -> tuple[int, str]:
        """The line of a place, or of the nearest one that exists, and the place in words."""
        node, words = self.root, list[str]()
        for step in place:
            if isinstance(node.value, dict) and step in node.value:
                node = node.value[str(step)]
                words.append(str(step))
            elif isinstance(node.value, list) and isinstance(step, int) and step < len(node.value):
                node = node.value[step]
                key = words.pop()
                noun = ITEM_NOUNS.get(key, f"{key}, item")
                words.append(
                    f'{noun} "{label}"' if key in ITEM_NOUNS and (label := _label(node)) else f"{noun} {step + 1}"
                )
            else:
                break
        return node.line, ", ".join(words)


def _label(node: Node) -> str:
    named = node.value.get("id") or node.value.get("name") if isinstance(node.value, dict) else None
    return named.value if named and isinstance(named.value, str) else ""


def _syntax_mistake(error: yaml.MarkedYAMLError) -> Mistake:
    problem = error.problem or ""
    if "cannot start any token" in problem or "tab" in problem:
        fix = "indent with spaces, not tabs, and put text that starts with @, % or ` in quotes"
    elif "flow" in (error.context or ""):
        fix = "close each [ and {, and put text that holds a comma, colon or bracket in quotes"
    else:
        fix = 'line up the indentation, follow each key with ": ", and put text that holds a colon or # in quotes'
    mark, opening = error.problem_mark, error.context_mark
    since = f" in what starts on line {opening.line + 1}" if mark and opening and opening.line != mark.line else ""
    return Mistake((), f"this is not valid YAML ({problem}{since}); {fix}", mark.line + 1 if mark else 1)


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
            node = Node(list(self.children(depth)), line)
        else:
            node = Node(_mapping(self.children(depth)), line)
        if event.anchor:
            self.anchors[event.anchor] = node, self.values - before
        return node

    def children(self, depth: int) -> Iterator[Node]:
        while not isinstance(event := next(self.events), yaml.CollectionEndEvent):
            yield self.node(event, depth + 1)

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
