"""A file's bytes to page images."""

import io

import pi_heif
import pypdfium2
from PIL import Image

from ballotocr.intake.jpeg import Jpeg
from ballotocr.intake.page import PageImage
from ballotocr.intake.problems import decoding
from ballotocr.intake.raster import Raster

pi_heif.register_heif_opener()


def open_image(data: bytes, number: int = 1) -> PageImage:
    """Page `number` of a file in any supported format. Raises `BrokenImageError`."""
    with decoding():
        if data.startswith(b"\xff\xd8\xff"):
            return Jpeg(data)
        if data.startswith(b"%PDF"):
            return Raster(pypdfium2.PdfDocument(data)[number - 1].render(200 / 72).to_pil())
        image = Image.open(io.BytesIO(data))
        image.seek(number - 1)
        return Raster(image)
