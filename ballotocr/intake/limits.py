"""Sizes past which input is refused, each above anything that a real count produces."""

from ballotocr.intake.page import BrokenImageError

MAX_PIXELS = 120_000_000  # A3 at 600 dpi is 70 million; the largest common phone photo, 108 million
MAX_PAGES = 20_000  # in one file; the largest feeders hold about 1,000 sheets
MAX_FILE_BYTES = 4 * 2**30  # where a classic TIFF ends


def check_pixels(width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise BrokenImageError(
            f"The image has {width} × {height} pixels, over the limit of {MAX_PIXELS:,}. "
            "Scan the sheet again at 200 to 600 dpi."
        )
