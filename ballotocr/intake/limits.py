"""Sizes past which input is refused, each above anything that a real count produces."""

from ballotocr.intake import refusals
from ballotocr.intake.page import BrokenImageError

MAX_PIXELS = 120_000_000  # A3 at 600 dpi has 70 million
MAX_PAGES = 20_000  # in one file; the largest feeders hold about 1,000 sheets
MAX_IMAGE_BYTES = 500_000_000  # one image; A3 at 600 dpi in uncompressed 16-bit colour takes 420 MB
MAX_FILE_BYTES = 8_000_000_000  # a TIFF or PDF


def check_pixels(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise BrokenImageError(refusals.TOO_MANY_PIXELS.format(width=width, height=height, limit=f"{MAX_PIXELS:,}"))


def check_pages(pages: int) -> None:
    if pages > MAX_PAGES:
        raise BrokenImageError(refusals.TOO_MANY_PAGES.format(limit=f"{MAX_PAGES:,}"))


def check_bytes(size: int, limit: int) -> None:
    if size > limit:
        raise BrokenImageError(refusals.TOO_MANY_BYTES.format(limit=f"{limit // 10**6:,}"))
