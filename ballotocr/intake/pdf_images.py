"""The pictures inside a PDF. PDFium draws as much of a damaged one as it can, so each is checked by other means."""

import zlib

import numpy as np
import pypdfium2 as pdfium
import pypdfium2.raw as raw

from ballotocr.intake import limits
from ballotocr.intake.document import sheet_id
from ballotocr.intake.jpeg import Jpeg, jpeg_id
from ballotocr.intake.pdf_fax import decode_fax
from ballotocr.intake.pdf_placement import Scan
from ballotocr.intake.picture import Picture, decoded
from ballotocr.intake.raster import open_with_pillow
from ballotocr.intake.refusals import damaged

PIXEL_BITS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)
NEGATIVE_LEVELS = (3, 64)  # the mean of a ballot in negative, whose print covers from 1% to 25% of it
INFLATE_STEP = 1 << 14  # bytes; each gives at most 17 MB


def images_on(page: pdfium.PdfPage) -> list[pdfium.PdfImage]:
    return list(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE]))


def image_id(image: pdfium.PdfImage) -> str:
    """A JPEG has the same id inside a PDF as in a file of its own."""
    return jpeg_id(_coded(image)) if _coding(image) == "DCTDecode" else sheet_id([memoryview(image.get_data())])


def embedded_picture(scan: Scan) -> Picture | None:
    """None where the picture is transparent, and so needs rendering."""
    image, orientation, dpi = scan
    limits.check_pixels(*image.get_px_size())
    match _coding(image):
        case "DCTDecode":
            return Jpeg(_coded(image), orientation, dpi)
        case "CCITTFaxDecode":
            return decoded(_dark_on_light(decode_fax(image, _coded(image))), orientation, dpi)
    check_image(image)
    bitmap = image.get_bitmap()
    if bitmap.mode not in ("L", "BGR"):
        return None
    pixels = bitmap.to_numpy()  # no copy: the array keeps PDFium's memory alive
    return decoded(pixels.reshape(pixels.shape[:2]) if bitmap.mode == "L" else pixels[:, :, ::-1], orientation, dpi)


def check_image(image: pdfium.PdfImage) -> None:
    limits.check_pixels(*image.get_px_size())
    match _coding(image):
        case "DCTDecode":
            Jpeg(_coded(image)).grey(1)
        case "CCITTFaxDecode":
            decode_fax(image, _coded(image))
        case "JPXDecode":
            open_with_pillow(_coded(image), "JPEG2000").load()
        case "JBIG2Decode":
            image.get_bitmap()
        case _:
            _check_samples(image)


def _coding(image: pdfium.PdfImage) -> str:
    """The filter that is left once plain compression is undone."""
    name = "".join(image.get_filters(skip_simple=True))
    return {"DCT": "DCTDecode", "CCF": "CCITTFaxDecode"}.get(name, name)


def _coded(image: pdfium.PdfImage) -> bytes:
    return bytes(image.get_data(decode_simple=True))


def _check_samples(image: pdfium.PdfImage) -> None:
    """Whole rows take the same number of bytes each, whatever their depth; a stream that was cut short does not."""
    width, height = image.get_px_size()
    is_deflated = image.get_filters() == ["FlateDecode"]
    length = _inflated_length(memoryview(image.get_data())) if is_deflated else len(_coded(image))
    row = length // height
    if not any(row - (width * bits + 7) // 8 in (0, 1) for bits in PIXEL_BITS):  # a predictor adds a byte to a row
        raise damaged("a picture in the PDF ends early")


def _inflated_length(data: memoryview) -> int:
    stream, length = zlib.decompressobj(), 0
    for start in range(0, len(data), INFLATE_STEP):
        length += len(stream.decompress(data[start : start + INFLATE_STEP]))
        limits.check_bytes(length, limits.MAX_IMAGE_BYTES)
    if not stream.eof:
        raise damaged("a picture in the PDF ends early")
    return length


def _dark_on_light(pixels: np.ndarray) -> np.ndarray:
    """Writers code the paper as either colour. Where it is not plainly black, rendering decides."""
    return ~pixels if NEGATIVE_LEVELS[0] < pixels[::7, ::7].mean() < NEGATIVE_LEVELS[1] else pixels
