"""The count's objects as the page's scripts take them."""

from collections.abc import Iterable
from contextlib import suppress

from ballotocr.count.interpret import Question
from ballotocr.count.questions import held_by
from ballotocr.count.reasons import REASONS
from ballotocr.count.sheets import reading_of, sheet_of
from ballotocr.count.side import Side
from ballotocr.count.store import Count
from ballotocr.count.templates import doubts_about, rivals_of
from ballotocr.errors import UsageError
from ballotocr.language import Language
from ballotocr.reading import OutsideInk, PageReading
from ballotocr.review.leases import key_of

Json = dict[str, object]


def election_view(count: Count, language: Language) -> Json:
    return {
        "title": " / ".join(dict.fromkeys(layout.title or layout.id for layout in count.layouts)),
        "binding": _binding(count),
        "closed": count.closed,
        "sides": [_side_view(side) for side in count.sides.values() if side.cells],
        "language": language.code,
        "tag": language.tag,
        "translations": language.page,
        "responses": language.responses,
    }


def _side_view(side: Side) -> Json:
    contests = [
        {
            "id": contest.id,
            "title": contest.title or contest.id,
            "approves": contest.approves,
            "meanings": contest.meanings,
            "unmarked": contest.unmarked,
            "voiding": contest.voiding,
        }
        for contest in (block.contest for block in side.blocks)
    ]
    cells = [
        {
            "index": index,
            "contest": contest.id,
            "option": option.name,
            "column": column,
            "rect": rect,
            "write_in": option.write_in,
        }
        for index, (contest, option, column, rect) in enumerate(side.cells)
    ]
    size = side.layout.pages[side.page - 1].size
    return {"layout": side.layout.id, "page": side.page, "size": size, "contests": contests, "cells": cells}


def _binding(count: Count) -> str:
    """Changes when other titles, rules or styles are adopted."""
    return " ".join(count.setting("forms", tuple[str, ...]))


def sheets_view(count: Count, names: Iterable[str]) -> Json:
    sheets = {}
    for name in set(names):
        with suppress(UsageError):  # a half-written file's sheet goes when the file is complete
            sheets[name] = _sheet_view(count, name)
    return {"sheets": sheets, "binding": _binding(count)}


def _sheet_view(count: Count, name: str) -> Json:
    sheet = sheet_of(count, name)
    reading = sheet.outcome if isinstance(sheet.outcome, PageReading) else None
    read_as = reading and (reading.layout, reading.page)
    side = (sheet.layout.id, sheet.page) if sheet.layout else read_as
    if side != read_as:  # a person entered it as another page
        reading = None
    return {
        "id": name,
        "file": sheet.file,
        "number": sheet.number,
        "side": side,
        "located": reading is not None,
        "marks": [cell.mark for cell in sheet.cells],
        "guesses": [cell.best_guess for cell in reading.cells] if reading else [],
        "ink": [{"contest": ink.contest, "option": ink.option, "area": ink.area} for ink in _stray_ink(reading)],
    }


def _stray_ink(reading: PageReading | None) -> list[OutsideInk]:
    return [ink for ink in reading.outside_ink if ink.kind == "stray"] if reading else []


def _form_view(count: Count, question: Question, language: Language) -> Json:
    reading = reading_of(count, question.sheet)
    assert isinstance(reading, PageReading)
    template = count.template(reading.template)
    return {
        "template": reading.template,
        "side": template.side,
        "doubts": [language.sentence(REASONS[doubt]) for doubt in doubts_about(count, template)],
        "fits": len(template.fits),
        "printlike": template.printlike,
        "printed": [cell for cell in template.printed if cell in template.printlike],
        "rivals": list(rivals_of(count, template))[:1],
        "waiting": held_by(count, question),
    }


def questions_view(count: Count, questions: list[Question], language: Language) -> Json:
    sheets = [sheet for question in questions for sheet in (question.sheet, question.twin) if sheet]
    return {
        "questions": [
            question._asdict()
            | {"key": key_of(question), "sentence": language.sentence(question.sentence)}
            | ({"form": _form_view(count, question, language)} if question.kind == "form" else {})
            for question in questions
        ],
    } | sheets_view(count, sheets)
