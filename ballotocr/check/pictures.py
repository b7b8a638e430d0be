"""The three pictures of `check`: a layout, a sheet that was read, and an image that was not."""

import io
from collections.abc import Sequence
from itertools import cycle

import numpy as np
from PIL import Image

from ballotocr.check.drawing import Colour, Note, Overlay, with_notes
from ballotocr.check.findings import Findings
from ballotocr.intake.page import PageImage
from ballotocr.layout.model import Cell, Form, Page, Rect
from ballotocr.paper.simulate.paper import MM_PER_INCH
from ballotocr.paper.simulate.printer import print_page
from ballotocr.review.pictures import LONGEST, PIXELS_PER_MM, as_scanned, upright

COUNTED: Colour = (0, 130, 60)
EMPTY: Colour = (70, 130, 220)
ASKED: Colour = (215, 95, 0)
HELD: Colour = (150, 125, 0)
UNSEEN: Colour = (235, 0, 0)
OUTSIDE: Colour = (175, 0, 175)
REFERENCE: Colour = (0, 175, 200)
IGNORED: Colour = (120, 120, 120)
CONTESTS: tuple[Colour, ...] = ((0, 90, 200), COUNTED, OUTSIDE, ASKED, (110, 60, 200), (190, 30, 30))
OVAL_LABEL_MM = 45  # an oval is too small to hold its label, which goes above it


def layout_picture(form: Form) -> Image.Image:
    layout = form.layout
    notes = [Note(layout.title or layout.id), Note("")]
    for contest, colour in zip(layout.contests, cycle(CONTESTS)):
        notes.append(Note(f"{contest.title or contest.id} (page {contest.page})", colour))
    pages = [_layout_page(form, number) for number in range(1, len(layout.pages) + 1)]
    return with_notes(pages, [*notes, *_area_notes(*layout.pages)])


def sheet_picture(image: PageImage, findings: Findings) -> Image.Image:
    reading = findings.reading
    page = findings.layout.pages[reading.page - 1]
    overlay = Overlay(Image.open(io.BytesIO(upright(image, reading.to_image, Rect(0, 0, *page.size)))), page.size)
    _draw_areas(overlay, page)
    asked = {question.cell for question in findings.questions if question.kind == "mark"}
    colours = [
        ASKED if index in asked else HELD if found.review else EMPTY if found.mark == "blank" else COUNTED
        for index, found in enumerate(findings.cells)
    ]
    # Neighbours share their rules, so the cells that matter most are drawn last.
    drawn = sorted(zip(findings.cells, colours, strict=True), key=lambda pair: (pair[1] == ASKED, pair[1] != EMPTY))
    for found, colour in drawn:
        overlay.tint(found.corners, colour, 55 if colour == ASKED else 0 if colour == EMPTY else 18)
        for start, end, seen in zip(found.corners, np.roll(found.corners, -1, axis=0), found.seen, strict=True):
            overlay.line(start, end, colour if seen else UNSEEN)
    for found, colour in drawn:
        text = str(found.number) if found.mark == "blank" else f"{found.number} {found.mark}"
        _label(overlay, found.cell, [text], found.corners[0], colour)
    for ink in reading.outside_ink:
        overlay.box(ink.area, OUTSIDE, grown=0.5)
        overlay.label(ink.kind, ink.area.x - 0.5, ink.area.y - 0.5, OVAL_LABEL_MM, OUTSIDE, row=-1)
    return with_notes([overlay.image], _sheet_notes(findings, page))


def unread_picture(image: PageImage, form: Form, reason: str) -> Image.Image:
    """The image as it is, beside the first pages that it was compared with."""
    expected = [_layout_page(form, number) for number in range(1, len(form.layout.pages[:3]) + 1)]
    notes = [Note(reason, UNSEEN), Note(""), Note("The image is on the left, and the layout beside it.")]
    return with_notes([Image.open(io.BytesIO(as_scanned(image))), *expected], notes)


def _layout_page(form: Form, number: int) -> Image.Image:
    page = form.layout.pages[number - 1]
    dpi = MM_PER_INCH * min(PIXELS_PER_MM, LONGEST / max(page.size))
    overlay = Overlay(Image.fromarray(print_page(form, number, dpi).printed), page.size)
    _draw_areas(overlay, page)
    colours = {contest.id: colour for contest, colour in zip(form.layout.contests, cycle(CONTESTS))}
    for cell in form.layout.cells(number):
        colour = colours[cell.contest.id]
        overlay.box(cell.rect, colour)
        _label(overlay, cell, [cell.option.name, cell.column][: 1 + bool(cell.column)], cell.rect[:2], colour)
        if area := cell.option.write_in:
            overlay.box(area, colour, opacity=0)
            overlay.label("write-in", area.x, area.y, area.width, colour)
    return overlay.image


def _label(overlay: Overlay, cell: Cell, lines: list[str], corner: Sequence[float], colour: Colour) -> None:
    x, y = corner
    if cell.contest.target == "oval":
        room = OVAL_LABEL_MM if cell.option.cell else 2 * cell.rect.width
        overlay.label(": ".join(reversed(lines)), x, y, room, colour, row=-1)
    else:
        for row, line in enumerate(lines):
            overlay.label(line, x, y, cell.rect.width, colour, row, clear=True)


def _draw_areas(overlay: Overlay, page: Page) -> None:
    for mark in (*page.reference_marks, *([page.code.area] if page.code else [])):
        overlay.box(mark, REFERENCE, opacity=0, grown=0.8)
    for area in page.ignore:
        overlay.box(area, IGNORED, opacity=50)


def _area_notes(*pages: Page) -> list[Note]:
    marks = [Note("Reference mark or code", REFERENCE)] if any(page.reference_marks for page in pages) else []
    return [*marks, *([Note("Ignored area", IGNORED)] if any(page.ignore for page in pages) else [])]


def _sheet_notes(findings: Findings, page: Page) -> list[Note]:
    layout = findings.layout
    return [
        Note(f"{layout.title or layout.id}, page {findings.reading.page}"),
        *(Note(f"{vote.contest}: {vote.fate}") for vote in findings.votes),
        Note(""),
        Note("Mark read", COUNTED),
        Note("Blank", EMPTY),
        Note("A person will be asked", ASKED),
        Note("Held until a question is answered", HELD),
        Note("Ink outside the cells", OUTSIDE),
        Note("Line not seen, placed by its neighbours", UNSEEN),
        *_area_notes(page),
        Note(""),
        Note("For review:" if findings.remarks else "Nothing for review."),
        *(Note(remark, ASKED) for remark in findings.remarks),
    ]
