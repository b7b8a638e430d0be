"""Layouts and elections to tidy YAML that any loader reads the same way."""

import math
import re
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
import yaml
from msgspec import Struct

from ballotocr.layout.tree import Place

FIRST_KEYS = ("id", "title", "name", "page", "size", "seats", "target", "marks")
LAST_KEYS = ("design", "pages", "contests", "options")
ONE_ITEM_A_LINE = ("pages", "contests", "options", "reference_marks", "ignore")
LINE_WIDTH = 110
DECIMALS = 3
PLAIN_TEXT = re.compile(r"[^\W_][\w .()/'（）·-]*(?<! )")
UNITS = "Lengths are millimetres from the page's top-left corner. A rectangle is [x, y, width, height]."


def dump_layout(layout: Struct, header: str = "", notes: Mapping[Place, str] | None = None) -> str:
    """`header` opens the file as a comment. Each note is a comment on its place, such as `("contests", 0, "seats")`."""
    return dump_data(msgspec.to_builtins(layout), header, notes)


def dump_data(data: dict[str, Any], header: str = "", notes: Mapping[Place, str] | None = None) -> str:
    opening = header.splitlines() + ([UNITS] if "pages" in data and UNITS not in header else [])
    return "\n".join([*_comment(opening, ""), *_mapping(data, (), notes or {}, "")]) + "\n"


def _mapping(data: dict[str, Any], place: Place, notes: Mapping[Place, str], indent: str) -> Iterator[str]:
    order = [*FIRST_KEYS, *(key for key in data if key not in FIRST_KEYS + LAST_KEYS), *LAST_KEYS]
    for key in sorted(data, key=order.index):
        value, here = data[key], (*place, key)
        start, note = f"{indent}{_flow(key)}:", _remark(notes.get(here))
        if key in ONE_ITEM_A_LINE and value and isinstance(value, list | tuple):
            yield from [start + note] if place else ["", start + note]
            for index, item in enumerate(value):
                if key == "contests" and index:
                    yield ""
                yield from _item(item, (*here, index), notes, indent + "  ")
        elif isinstance(value, dict) and value and (not place or len(start + _flow(value)) > LINE_WIDTH):
            yield start + note
            yield from (f"{indent}  {_flow(name)}: {_flow(item)}" for name, item in value.items())
        else:
            yield f"{start} {_flow(value)}{note}"


def _item(item: Any, place: Place, notes: Mapping[Place, str], indent: str) -> Iterator[str]:
    line = f"{indent}- {_flow(item)}" if len(place) > 2 else ""  # pages and contests always take several lines
    if not isinstance(item, dict) or not item or (line and len(line) <= LINE_WIDTH):
        yield f"{indent}- {_flow(item)}{_remark(notes.get(place))}"
        return
    yield from _comment(notes.get(place, "").splitlines(), indent)
    first, *rest = _mapping(item, place, notes, indent + "  ")
    yield f"{indent}- {first.lstrip(' ')}"
    yield from rest


def _flow(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_flow(key)}: {_flow(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(_flow, value)) + "]"
    if isinstance(value, float):
        return f"{round(value, DECIMALS) + 0.0:.{DECIMALS}f}".rstrip("0").removesuffix(".")
    if not isinstance(value, str):
        return msgspec.json.encode(value).decode()
    if PLAIN_TEXT.fullmatch(value) and not value[0].isdigit() and _resolves_to_text(value):
        return value
    return yaml.dump(value, default_style='"', allow_unicode=True, width=math.inf).rstrip("\n")


def _resolves_to_text(value: str) -> bool:
    """False for words such as No and null, which most loaders would not read as text."""
    return not any(pattern.match(value) for _, pattern in yaml.SafeLoader.yaml_implicit_resolvers.get(value[0], ()))


def _comment(lines: list[str], indent: str) -> list[str]:
    return [f"{indent}# {_printable(line)}".rstrip() for line in lines]


def _remark(note: str | None) -> str:
    return f"  # {_printable(note)}" if note else ""


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)
