"""Drawings to a vector PDF with its fonts embedded, and a PDF to pictures of its pages.

`write_pdf` is not for two threads at once: reportlab keeps its fonts in one register.
"""

import io
from collections import defaultdict
from pathlib import Path
from threading import Lock

import pypdfium2
import uharfbuzz
from reportlab.lib.units import mm
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFError, TTFont
from reportlab.pdfgen.canvas import Canvas

from ballotocr.errors import UsageError
from ballotocr.paper.design.drawing import Box, Drawing, Text
from ballotocr.paper.design.typeset import WEIGHTS
from ballotocr.paper.fonts import face_of

Fonts = dict[tuple[Path, bool], TTFont]  # by file and boldness

BLANK_DPI = 200

_PDFIUM = Lock()  # it is not thread-safe


def write_pdf(drawings: list[Drawing], size: tuple[float, float], title: str) -> bytes:
    fonts, file = _embedded_fonts(drawings), io.BytesIO()
    try:
        for font in fonts.values():
            pdfmetrics.registerFont(font)
        # Without an initial font of our own, every page would name Helvetica, which is not embedded.
        initial = next(iter(fonts.values())).fontName
        canvas = Canvas(file, (size[0] * mm, size[1] * mm), invariant=True, initialFontName=initial)
        canvas.setTitle(title)
        canvas.setCreator("ballotocr")
        canvas.setViewerPreference("PrintScaling", "None")
        for drawing in drawings:
            canvas.translate(0, size[1] * mm)
            for item in drawing.items:
                if isinstance(item, Box):
                    _draw_box(canvas, item)
                else:
                    _draw_text(canvas, item, drawing, fonts)
            canvas.showPage()
        canvas.save()
    finally:
        for font in fonts.values():
            font.unregister()
    return file.getvalue()


def page_picture(pdf: bytes, number: int, dpi: float = BLANK_DPI) -> bytes:
    """One page as a grey PNG."""
    with _PDFIUM, pypdfium2.PdfDocument(pdf) as document:
        bitmap = document[number - 1].render(scale=dpi / 72, grayscale=True)
        picture = bitmap.to_pil().copy()
        bitmap.close()
    file = io.BytesIO()
    picture.save(file, "PNG", dpi=(dpi, dpi), compress_level=3)
    return file.getvalue()


def _draw_box(canvas: Canvas, box: Box) -> None:
    x, y, width, height = (length * mm for length in box.rect)
    canvas.setLineWidth(box.rule * mm)
    if box.fill:
        canvas.setFillGray(box.fill)
    if box.oval:
        canvas.ellipse(x, -y, x + width, -y - height)
    else:
        canvas.rect(x, -y - height, width, height, stroke=bool(box.rule), fill=box.fill is not None)
    if box.fill:
        canvas.setFillGray(0)


def _draw_text(canvas: Canvas, item: Text, drawing: Drawing, fonts: Fonts) -> None:
    text = canvas.beginText(item.x * mm, -item.y * mm)
    if item.sideways:
        text.setTextTransform(0, -1, 1, 0, item.x * mm, -item.y * mm)
    for path, run in drawing.typesetter.runs(item.text):
        text.setFont(fonts[path, item.style.bold].fontName, item.style.points)
        text.textOut(run)
    canvas.drawText(text)


def _embedded_fonts(drawings: list[Drawing]) -> Fonts:
    used: dict[tuple[Path, bool], set[str]] = defaultdict(set)
    for drawing in drawings:
        for item in drawing.items:
            if isinstance(item, Text):
                for path, run in drawing.typesetter.runs(item.text):
                    used[path, item.style.bold].update(run)
    return {key: _instance(*key, characters, number) for number, (key, characters) in enumerate(used.items())}


def _instance(path: Path, bold: bool, characters: set[str], number: int) -> TTFont:
    """A small fixed-weight font with just these characters: reportlab cannot set the weight of a variable one."""
    face, wanted = face_of(path), uharfbuzz.SubsetInput()
    wanted.unicode_set.update({ord(" "), *map(ord, characters)})
    if face.has_var_data:
        wanted.pin_all_axes_to_default(face)
        wanted.pin_axis_location(face, "wght", WEIGHTS[bold])
    try:
        font = TTFont(f"ballot{number}", io.BytesIO(uharfbuzz.subset(face, wanted).blob.data))
    except (TTFError, RuntimeError) as error:
        raise UsageError(f"{path} cannot be embedded ({error}); give another TrueType font") from None
    # The register takes faces of one name to be one font, and an instance keeps the name of its default weight.
    font.face.name = b"%s-%s-%d" % (font.face.name.split(b"-")[0], b"Bold" if bold else b"Regular", number)
    return font
