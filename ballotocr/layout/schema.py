"""The JSON Schema of layouts and elections, for text editors. The loader checks more than a schema can say."""

from typing import Any

import msgspec

from ballotocr.layout.checks import LISTABLE_SHAPES
from ballotocr.layout.election import Election
from ballotocr.layout.model import Layout
from ballotocr.layout.table import Table

Schema = dict[str, Any]

# Names are text as typed, but an editor sees 007 as a number and, in YAML 1.1, No as false.
TEXT = ["string", "number", "boolean"]
DESCRIPTIONS = {
    "id": "A short name, used in the results.",
    "version": "Of the file format.",
    "title": "The name that people read.",
    "pages": "One entry for each printed side.",
    "size": "[width, height] in millimetres.",
    "reference_marks": "Solid rectangles printed on the page.",
    "blank": "A picture of the unmarked page that spans `size` exactly, relative to this file.",
    "ignore": "Areas where writing is expected and means nothing.",
    "code": "The printed code that `design` puts on each side.",
    "page": "The side that the contest is on, from 1.",
    "seats": "The most approvals on a valid ballot, or `unlimited`.",
    "approves": "The response that is an approval.",
    "unmarked": "The response of an option left blank.",
    "marks": "The shapes that select a cell, or the response that each shape gives.",
    "target": "What voters mark: a ruled rectangle, or an oval.",
    "cell": "The option's one cell.",
    "cells": "A cell for each response.",
    "write_in": "Where the voter writes a name.",
    "withdrawn": "Still printed on the ballot, but cannot be elected.",
    "step": "[right, down] in millimetres from one option to the next.",
    "responses": "Gives each option a cell for each of these.",
    "write_ins": "How many spaces to leave for other names.",
    "instructions": "Replaces the instructions that are made from the rules.",
    "heading": "The heading of the names.",
    "detail": "Smaller print under the name, such as a party or branch.",
    "notice": "Replaces the line about pens and mistakes.",
    "numbers": "Number the options.",
    "seal": "Leave a place for an official seal.",
    "font": "A TrueType font to use before the packaged ones, relative to this file.",
}


def json_schema() -> Schema:
    (layout, election, table), parts = msgspec.json.schema_components([Layout, Election, Table])
    _allow_any_scalar_as_text(parts)
    for part in parts.values():
        for key, value in part.get("properties", {}).items():
            if key in DESCRIPTIONS:
                value.setdefault("description", DESCRIPTIONS[key])
    parts["Rect"]["description"] = "[x, y, width, height] in millimetres from the page's top-left corner, y down."
    for name in ("Option", "Table"):
        parts[name]["oneOf"] = [{"required": ["cell"]}, {"required": ["cells"]}]
    shape = {"enum": LISTABLE_SHAPES}
    for name, short_form in (("Contest", table), ("Question", {"type": TEXT})):
        keys = parts[name]["properties"]
        keys["options"]["items"] = {"anyOf": [keys["options"]["items"], short_form]}
        keys["marks"]["anyOf"] = [
            {"type": "array", "items": shape},
            {"type": "object", "propertyNames": shape, "additionalProperties": {"type": TEXT}},
        ]
        keys["voids"]["propertyNames"] = shape
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "A ballotocr layout or election",
        "if": {"required": ["pages"]},
        "then": layout,
        "else": election,
        "$defs": dict(sorted(parts.items())),
    }


def _allow_any_scalar_as_text(schema: object) -> None:
    if isinstance(schema, dict) and schema.get("type") == "string":
        schema["type"] = TEXT
    elif isinstance(schema, dict | list):
        for part in schema.values() if isinstance(schema, dict) else schema:
            _allow_any_scalar_as_text(part)
