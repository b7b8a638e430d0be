"""PDF. A page that is one scanned picture gives that picture; any other page is rendered, so that no layer is lost."""

import io
import os
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from functools import partial

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from ballotocr.intake import limits, refusals
from ballotocr.intake.document import Document, Source, open_source
from ballotocr.intake.page import BrokenImageError, PageImage
from ballotocr.intake.pdf_images import check_image, embedded_picture, image_id, images_on
from ballotocr.intake.pdf_placement import has_layers, whole_page_scan
from ballotocr.intake.picture import decoded

TAIL_BYTES = 1024  # the end marker may come this early
BYTES_PER_OPENING = 16_000_000  # PDFium holds every stream that it has read until the document is closed
RENDER_DPI = 200  # at least; a page is rendered as finely as its pictures, up to MOST_RENDERED_PIXELS
MOST_RENDERED_PIXELS = 3508  # on the longer side: A4 at 300 dpi
_pdfium = threading.RLock()  # PDFium is not thread-safe


class PdfFile(Document):
    def __init__(self, source: Source) -> None:
        self._source = source
        with open_source(source) as file:
            size = file.seek(0, os.SEEK_END)
            file.seek(max(0, size - TAIL_BYTES))
            # PDFium would repair a truncated file, and show its missing pictures as white paper.
            if b"%%EOF" not in file.read():
                raise refusals.damaged("the PDF has no end")
        with _pdfium:
            self._open()
            self._pages = len(self._document)
        limits.check_pages(self._pages)
        self._pages_per_opening = max(1, BYTES_PER_OPENING * self._pages // size)

    def __len__(self) -> int:
        return self._pages

    def sheet(self, number: int) -> str:
        try:
            with self._loaded(number) as page:
                scan = whole_page_scan(page)
                return image_id(scan.image) if scan else ""
        except BrokenImageError:
            return ""

    def page(self, number: int) -> PageImage:
        with self._loaded(number) as page:
            scan = whole_page_scan(page)
            picture = scan and embedded_picture(scan)
        if picture:
            return _Embedded(picture, partial(_rendered, self._source, number))
        return self.render(number)

    def render(self, number: int) -> PageImage:
        with self._loaded(number) as page:
            if not raw.FPDFPage_CountObjects(page):
                raise refusals.damaged("the page has no content")
            images = images_on(page)
            for image in images:
                check_image(image)
            side = max(page.get_size())
            longest = max([side * RENDER_DPI / 72, *(max(image.get_px_size()) for image in images)])
            with closing(page.render(min(longest, MOST_RENDERED_PIXELS) / side, rev_byteorder=True)) as bitmap:
                return decoded(np.array(bitmap.to_numpy()))

    def extract(self, number: int) -> bytes | None:
        with self._loaded(number) as page:
            # Whether a layer shows, and what a form field holds, is stated outside the page.
            if has_layers(page) or raw.FPDFPage_GetAnnotCount(page):
                return None
            with pdfium.PdfDocument.new() as single, io.BytesIO() as file:
                single.import_pages(self._document, [number - 1])
                single.save(file)
                return file.getvalue()

    def close(self) -> None:
        with _pdfium:
            self._document.close()

    def _open(self) -> None:
        self._pages_loaded = 0
        try:
            self._document = pdfium.PdfDocument(self._source)
        except pdfium.PdfiumError as error:
            if error.err_code == raw.FPDF_ERR_PASSWORD:
                raise BrokenImageError(refusals.LOCKED) from None
            raise

    @contextmanager
    def _loaded(self, number: int) -> Iterator[pdfium.PdfPage]:
        with _pdfium, refusals.decoding():
            if self._pages_loaded >= self._pages_per_opening:
                self._document.close()
                self._open()
            self._pages_loaded += 1
            with closing(self._document[number - 1]) as page:
                yield page


def _rendered(source: Source, number: int) -> PageImage:
    with closing(PdfFile(source)) as document:
        return document.render(number)


class _Embedded:
    """A page's own picture, unless that turns out to be mostly dark.

    Paper is light, so the PDF then inverts the picture or paints through it as a mask. PDFium does not say which,
    but it renders both.
    """

    def __init__(self, picture: PageImage, render: Callable[[], PageImage]) -> None:
        self._picture = picture
        self._render: Callable[[], PageImage] | None = render

    @property
    def size(self) -> tuple[int, int]:
        return self._picture.size

    @property
    def has_colour(self) -> bool:
        return self._picture.has_colour

    def grey(self, longest: int) -> np.ndarray:
        return self._checked(lambda: self._picture.grey(longest))

    def rgb(self, longest: int) -> np.ndarray:
        return self._checked(lambda: self._picture.rgb(longest))

    def _checked(self, pixels: Callable[[], np.ndarray]) -> np.ndarray:
        if self._render and pixels()[::16, ::16].mean() < 128:
            self._picture = self._render()
        self._render = None
        return pixels()
