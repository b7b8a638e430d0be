"""Fax coding inside a PDF. PDFium does not say which kind a stream is, nor whether it met damage in it."""

import io

import numpy as np
import pypdfium2 as pdfium
from PIL import Image

from ballotocr.intake.libtiff import decode_strictly
from ballotocr.intake.page import BrokenImageError
from ballotocr.intake.tiff_page import CodedPage, Tag

# Group 4; Group 3 in one and in two dimensions; run lengths with each row starting on a byte.
CODINGS = ({Tag.Compression: 4}, {Tag.Compression: 3}, {Tag.Compression: 3, Tag.T4Options: 1}, {Tag.Compression: 2})
END_MARK_ONES = 2  # the set bits in Group 4's end mark, which a PDF may leave out


def decode_fax(image: pdfium.PdfImage, coded: bytes) -> np.ndarray:
    """Whole data decodes in just one coding, and damaged data in none."""
    width, height = image.get_px_size()
    faults = []
    for coding in CODINGS:
        tags = {Tag.ImageWidth: width, Tag.ImageLength: height, Tag.PhotometricInterpretation: 0, **coding}
        try:
            return decode_strictly(bytes(CodedPage(tags, {Tag.StripOffsets: [coded]})), colour=False)
        except BrokenImageError as fault:
            faults.append(fault)
    if (pixels := _aligned_group_4(image, coded)) is None:
        raise faults[0]
    return pixels


def _aligned_group_4(image: pdfium.PdfImage, coded: bytes) -> np.ndarray | None:
    """TIFF has no Group 4 with each row starting on a byte, so PDFium decodes it.

    The standard gives a picture only one coding: if PDFium made nothing up, its pixels code back to the stream.
    """
    dark = np.atleast_3d(image.get_bitmap().to_numpy())[:, :, 0] < 128
    for black in (dark, ~dark):
        if _differs_by_padding(coded, _group_4(black)):
            return ~black * np.uint8(255)
    return None


def _group_4(black: np.ndarray) -> bytes:
    file = io.BytesIO()
    Image.fromarray(black).save(file, "TIFF", compression="group4", tiffinfo={Tag.RowsPerStrip: len(black)})
    tags = Image.open(file).getexif()
    return file.getvalue()[tags[Tag.StripOffsets] :][: tags[Tag.StripByteCounts]]


def _differs_by_padding(padded: bytes, plain: bytes) -> bool:
    """Whether `padded` is `plain` with zeros put in before the ends of bytes."""
    theirs, ours = (np.flatnonzero(np.unpackbits(np.frombuffer(data, np.uint8))) for data in (padded, plain))
    ours = ours[:-END_MARK_ONES]
    if len(theirs) < len(ours):
        return False
    theirs = theirs[: len(ours)]
    added, in_one_byte = np.diff(theirs - ours), np.diff(theirs // 8) == 0
    return bool(((added >= 0) & (added < 8)).all() and not added[in_one_byte].any())
