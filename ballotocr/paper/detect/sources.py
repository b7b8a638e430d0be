"""Files to scans, with their resolution and their text."""

import io
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pypdfium2
from PIL import Image

from ballotocr.errors import UsageError
from ballotocr.intake.decode import open_document
from ballotocr.intake.formats import HEAD_BYTES, format_of
from ballotocr.intake.limits import check_pixels
from ballotocr.intake.page import BrokenImageError
from ballotocr.intake.refusals import decoding
from ballotocr.paper.detect.blemishes import without_seals
from ballotocr.paper.detect.sheet import DPI, MM_PER_INCH, Scan
from ballotocr.paper.detect.text import Text

POINTS_PER_INCH = 72
LONGEST = 3300  # pixels that are enough: A3 at 200 dpi
LEAST_SIDE = 200  # pixels


def count_pages(path: Path) -> int:
    with _reading(path), closing(open_document(path)) as document:
        return len(document)


def scans_in(path: Path) -> Iterator[Scan]:
    data = path.read_bytes()
    with _reading(path):
        yield from (_pdf_pages if format_of(data[:HEAD_BYTES], len(data)) == "PDF" else _pictures)(data, path.name)


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        with decoding():
            yield
    except BrokenImageError as error:
        cause = str(error).split(". ")[0].rstrip(".")  # the rest is advice for a count
        raise UsageError(f"{path}: {cause}. Give a whole scan, photo or PDF of the ballot.") from None


def _page_name(name: str, index: int, pages: int) -> str:
    return name if pages == 1 else f"{name}, page {index + 1}"


def _pictures(data: bytes, name: str) -> Iterator[Scan]:
    with closing(open_document(data)) as document:
        pages = len(document)
        for index in range(pages):
            image = document.page(index + 1)
            if min(image.size) < LEAST_SIDE:
                raise BrokenImageError("The image is too small to show a ballot. Scan the page at 200 dpi.")
            grey = without_seals(image.rgb(LONGEST)) if image.has_colour else image.grey(LONGEST)
            tags = Image.open(io.BytesIO(data))
            tags.seek(index)
            # A fax's pixels have been made square by stretching the coarser direction.
            dpi = float(max(tags.info.get("dpi", (0,)))) * max(grey.shape) / max(image.size)
            yield Scan(_page_name(name, index, pages), grey, dpi if dpi > 0 else None)


def _pdf_pages(data: bytes, name: str) -> Iterator[Scan]:
    document = pypdfium2.PdfDocument(data)
    for index, page in enumerate(document):
        scale = DPI / POINTS_PER_INCH
        check_pixels(*(round(side * scale) for side in page.get_size()))
        bitmap = page.render(scale, rev_byteorder=True)
        grey = without_seals(np.asarray(bitmap.to_pil().convert("RGB")))
        to_pixels, layer = bitmap.get_posconv(page).to_bitmap, page.get_textpage()
        characters, corners = [], []
        for place in range(layer.count_chars()):
            character = chr(pypdfium2.raw.FPDFText_GetUnicode(layer, place))
            if character.isprintable() and not pypdfium2.raw.FPDFText_IsGenerated(layer, place):
                left, bottom, right, top = layer.get_charbox(place, loose=True)
                characters.append(character)
                corners.append((to_pixels(left, top), to_pixels(right, bottom)))
        drawn = any(part.type == pypdfium2.raw.FPDF_PAGEOBJ_PATH for part in page.get_objects())
        text = Text(characters, np.array(corners, float).reshape(-1, 2, 2))
        width, height = (round(side / POINTS_PER_INCH * MM_PER_INCH, 1) for side in page.get_size())
        yield Scan(_page_name(name, index, len(document)), grey, DPI, text, (width, height) if drawn else None)
