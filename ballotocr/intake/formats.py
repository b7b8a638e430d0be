"""A file's format, from its first bytes: scanners and people get suffixes wrong."""

import re

from ballotocr.intake import limits, refusals
from ballotocr.intake.page import BrokenImageError

HEAD_BYTES = 1024  # a PDF's header may come this late
SIGNATURES = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG\r\n\x1a\n",
    "TIFF": rb"II[*+]\x00|MM\x00[*+]",
    "BMP": rb"BM.{12}[\x0c-\x7c]\x00\x00\x00",
    "WEBP": rb"RIFF.{4}WEBP",
    "HEIF": rb".{4}ftyp(hei[cxms]|hev[cxms]|mif1|msf1)",
    "PPM": rb"P[1-6]\s+[#\d]",
    "PDF": rb".*%PDF-\d",
}
SIGNATURE = re.compile(b"|".join(b"(?P<%b>%b)" % (name.encode(), mark) for name, mark in SIGNATURES.items()), re.DOTALL)
PAGED = ("TIFF", "PDF")


def format_of(head: bytes, size: int) -> str:
    """The format of a file of `size` bytes that starts with `head`. Raises `BrokenImageError` where there is none."""
    match = SIGNATURE.match(head, 0, HEAD_BYTES)
    if not match or not match.lastgroup:
        raise BrokenImageError(refusals.UNKNOWN_FILE if head else refusals.EMPTY_FILE)
    limits.check_bytes(size, limits.MAX_FILE_BYTES if match.lastgroup in PAGED else limits.MAX_IMAGE_BYTES)
    return match.lastgroup
