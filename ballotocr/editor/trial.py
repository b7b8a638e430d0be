"""Reads one marked sheet with a draft, as `scan` would, and stores nothing."""

from typing import Any

from ballotocr.check.findings import examine
from ballotocr.errors import BallotError
from ballotocr.intake.decode import open_image
from ballotocr.intake.page import BrokenImageError
from ballotocr.layout.model import Form, Rect
from ballotocr.learning.alone import register_alone
from ballotocr.marks.model import load_model
from ballotocr.reading import Empty, SetAside
from ballotocr.review.pictures import upright


def try_sheet(form: Form, data: bytes) -> dict[str, Any]:
    """The sheet turned upright, what each cell holds, and what a person would be asked."""
    try:
        image = open_image(data)
        reader, found = register_alone(form, image, load_model(None))
    except BrokenImageError as error:
        raise BallotError(str(error)) from None
    if isinstance(found, Empty):
        raise BallotError("This image is an empty page. Choose a scan of the printed side.")
    if isinstance(found, SetAside):
        raise BallotError(found.reason)
    findings = examine(reader, found)
    reading = findings.reading
    size = form.layout.pages[reading.page - 1].size
    return {
        "page": reading.page,
        "size": size,
        "picture": upright(image, reading.to_image, Rect(0, 0, *size)),
        "cells": [
            {
                "rect": each.cell.rect,
                "option": each.cell.option.name,
                "column": each.cell.column,
                "mark": each.mark,
                "review": each.review,
            }
            for each in findings.cells
        ],
        "questions": [
            *({"option": form.layout.title or form.layout.id, "sentence": doubt} for doubt in findings.form_doubts),
            *({"option": each.option, "sentence": each.sentence} for each in findings.questions),
        ],
    }
