"""A file to page images."""

import os
from contextlib import closing

from ballotocr.intake.document import Document, Source, open_source
from ballotocr.intake.formats import HEAD_BYTES, format_of
from ballotocr.intake.jpeg import JpegFile
from ballotocr.intake.page import PageImage
from ballotocr.intake.raster import RasterFile
from ballotocr.intake.refusals import decoding
from ballotocr.intake.tiff import TiffFile


def open_image(data: Source, number: int = 1) -> PageImage:
    """Page `number` of a file in any supported format, given its bytes or its path. Raises `BrokenImageError`."""
    with closing(open_document(data)) as document, decoding():
        return document.page(number)


def open_document(source: Source) -> Document:
    with open_source(source) as file, decoding():
        kind = format_of(file.read(HEAD_BYTES), file.seek(0, os.SEEK_END))
        if kind == "PDF":
            from ballotocr.intake.pdf import PdfFile  # slow to import

            return PdfFile(source)
        if kind == "TIFF":
            return TiffFile(source)
        file.seek(0)
        return JpegFile(file.read()) if kind == "JPEG" else RasterFile(source, kind)
