"""Reads one marked sheet with a draft, as `scan` would, and stores nothing."""

from typing import Any

from ballotocr.count.interpret import Interpreter
from ballotocr.count.side import MARKS, Side
from ballotocr.errors import BallotError
from ballotocr.intake.decode import open_image
from ballotocr.intake.page import BrokenImageError
from ballotocr.layout.model import Form, Rect
from ballotocr.marks.model import load_model
from ballotocr.reader import Reader
from ballotocr.reading import Empty, SetAside
from ballotocr.review.pictures import upright


def try_sheet(form: Form, data: bytes) -> dict[str, Any]:
    """The sheet turned upright, what each cell holds, and what a person would be asked."""
    try:
        image = open_image(data)
        reading = Reader([form], load_model(None)).read(image)
    except BrokenImageError as error:
        raise BallotError(str(error)) from None
    if isinstance(reading, Empty):
        raise BallotError("This image is an empty page. Choose a scan of the printed side.")
    if isinstance(reading, SetAside):
        raise BallotError(reading.reason)
    side = Side(form.layout, reading.page)
    meaning = Interpreter("", side, reading, {})
    size = form.layout.pages[reading.page - 1].size
    return {
        "page": reading.page,
        "size": size,
        "picture": upright(image, reading.to_image, Rect(0, 0, *size)),
        "cells": [
            {"rect": rect, "option": option.name, "column": column, "mark": MARKS[letter], "review": review == "y"}
            for (_, option, column, rect), letter, review in zip(side.cells, meaning.marks, meaning.review, strict=True)
        ],
        "questions": [{"option": each.option, "sentence": each.sentence} for each in meaning.questions],
    }
