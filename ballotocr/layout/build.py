"""A tree of text values to typed structs. The wanted type decides what a value is, so a name such as 007 stays text."""

import math
import types
from functools import cache
from typing import Annotated, Any, Literal, TypeVar, Union, get_args, get_origin

import msgspec
from msgspec import Struct
from msgspec.structs import FieldInfo

from ballotocr.layout.model import Rect
from ballotocr.layout.tree import Mistake, Node, Place

T = TypeVar("T")

TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
FULL_WIDTH_PUNCTUATION = "，：、【】［］｛｝"


class WrongKind(Mistake):
    """The value is not of the wanted type at all, so another member of a union may suit it."""


def build(kind: type[T], node: Node, place: Place = ()) -> T:
    built: T = _build(kind, node, place)
    return built


def suggestion(word: str, known: list[str]) -> str:
    """How to replace an unknown word."""
    from difflib import get_close_matches  # only a faulty layout pays for the import

    close = get_close_matches(word.lower(), known, 1)
    return f"did you mean `{close[0]}`?" if close else f"use one of: {', '.join(known)}"


def _build(kind: Any, node: Node, place: Place) -> Any:
    value, (origin, arguments) = node.value, _parts(kind)
    if origin is Annotated:
        built = _build(arguments[0], node, place)
        try:
            return msgspec.convert(built, kind)
        except msgspec.ValidationError as error:
            raise Mistake(place, f"{_shown(node)} is not allowed here: {error}") from None
    if origin in (Union, types.UnionType):
        return _first_that_suits(kind, node, place)
    if isinstance(value, str):
        if (scalar := _scalar(kind, value)) is not None:
            return scalar
    elif isinstance(value, list):
        if origin is tuple and arguments[-1] is ...:
            return tuple(_build(arguments[0], item, (*place, index)) for index, item in enumerate(value))
        if origin is tuple and len(arguments) == len(value):
            return tuple(_build(part, item, place) for part, item in zip(arguments, value, strict=True))
        if kind is Rect and len(value) == 4:
            return Rect(*(_build(float, item, place) for item in value))
    elif origin is dict:
        return {key: _build(arguments[1], item, (*place, key)) for key, item in value.items()}
    elif _is_struct(kind):
        return _struct(kind, value, place)
    raise _wrong_kind(kind, node, place)


def _scalar(kind: Any, text: str) -> object:
    if kind is str:
        return text
    if kind is bool:
        return TRUTHS.get(text.lower())
    if kind in (int, float):
        try:
            number = kind(text)
            return number if math.isfinite(number) else None
        except (ValueError, OverflowError):
            return None
    origin, choices = _parts(kind)
    return {str(choice).lower(): choice for choice in choices}.get(text.lower()) if origin is Literal else None


def _first_that_suits(kind: Any, node: Node, place: Place) -> Any:
    members = _parts(kind)[1]
    if node.null and types.NoneType in members:
        return None
    if len(members) == 2 and members[1] is types.NoneType:
        return _build(members[0], node, place)
    for member in members:
        try:
            return _build(member, node, place)
        except WrongKind as mistake:
            if mistake.place != place:
                raise
    raise _wrong_kind(kind, node, place)


def _struct(kind: type[Struct], given: dict[str, Node], place: Place) -> Struct:
    fields, values = _fields(kind), {}
    for key, node in given.items():
        if key not in fields:
            fix = suggestion(key, list(fields))
            if node.value == "":
                fix += " (if it is part of the text before it, put that text in quotes)"
            raise Mistake((*place, key), f"unknown key `{key}`; {fix}{_punctuation_hint(key)}")
        if not (node.null and node.value == ""):
            values[fields[key].name] = _build(fields[key].type, node, (*place, key))
    for key, field in fields.items():
        if field.required and field.name not in values:
            raise Mistake(place, f"`{key}` is missing; add it, as {_wanted(field.type)}")
    try:
        return kind(**values)
    except ValueError as error:
        raise Mistake(place, str(error)) from None


@cache
def _fields(kind: type[Struct]) -> dict[str, FieldInfo]:
    return {field.encode_name: field for field in msgspec.structs.fields(kind)}


@cache
def _parts(kind: Any) -> tuple[Any, tuple[Any, ...]]:
    return get_origin(kind), get_args(kind)


def _is_struct(kind: Any) -> bool:
    return isinstance(kind, type) and issubclass(kind, Struct)


def _wrong_kind(kind: Any, node: Node, place: Place) -> WrongKind:
    hint = _punctuation_hint(str(node.value))
    if kind is str:
        hint = '; put text that holds ": " or starts with a bracket in quotes'
    return WrongKind(place, f"found {_shown(node)}; write {_wanted(kind)}{hint}")


def _punctuation_hint(text: str) -> str:
    wide = any(character in text for character in FULL_WIDTH_PUNCTUATION)
    return "; type commas, colons and brackets in their English (half-width) forms" if wide else ""


def _shown(node: Node) -> str:
    if isinstance(node.value, str):
        return f'"{node.value[:60]}"' if node.value else "nothing"
    return f"a list of {len(node.value)}" if isinstance(node.value, list) else "`key: value` pairs"


def _wanted(kind: Any) -> str:
    origin, arguments = _parts(kind)
    if origin is Annotated:
        return _wanted(arguments[0])
    if origin in (Union, types.UnionType):
        return " or ".join(_wanted(member) for member in arguments if member is not types.NoneType)
    if origin is Literal:
        return " or ".join(f"`{choice}`" for choice in arguments)
    if origin is tuple:
        return "a list" if arguments[-1] is ... else f"a list of {len(arguments)} numbers, in millimetres"
    if _is_struct(kind):
        required = ", ".join(f"`{key}`" for key, field in _fields(kind).items() if field.required)
        return f"`key: value` pairs with {required}" if required else "`key: value` pairs"
    plain = {str: "text", int: "a whole number", float: "a number such as 12.5", bool: "`true` or `false`"}
    return "[x, y, width, height] in millimetres" if kind is Rect else plain.get(kind, "`key: value` pairs")
