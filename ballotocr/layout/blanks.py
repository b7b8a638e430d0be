"""The pictures of unmarked pages that a layout names."""

import io
from functools import lru_cache
from pathlib import Path

from PIL import Image, ImageChops, ImageFilter, ImageOps

from ballotocr.layout.limits import MAX_BLANK_BYTES, MAX_BLANK_PIXELS, MAX_PAGES
from ballotocr.layout.model import Page
from ballotocr.layout.tree import Mistake, Place

FORMATS = ("PNG", "JPEG", "TIFF", "BMP", "WEBP")
SKETCH_PIXELS = 400  # across, when blanks are compared: a letter is still a pixel or two
ALIKE_LEVELS = 24  # of 255: resampling changes a sketch by less, and a changed letter by more


def read_blank(folder: Path, page: Page, place: Place) -> bytes:
    path = folder / str(page.blank).replace("\\", "/")
    try:
        with path.open("rb") as file:
            data = file.read(min(path.stat().st_size, MAX_BLANK_BYTES) + 1)
    except OSError as error:
        fix = "give its path relative to the layout file, or remove `blank`"
        raise Mistake(place, f"cannot open {path} ({error.strerror}); {fix}") from None
    too_large = (
        f"{path} passes the limit of {MAX_BLANK_PIXELS:,} pixels or {MAX_BLANK_BYTES:,} bytes; save it at 200 dpi"
    )
    try:
        picture = Image.open(io.BytesIO(data), formats=FORMATS)
        if len(data) > MAX_BLANK_BYTES or picture.width * picture.height > MAX_BLANK_PIXELS:
            raise Mistake(place, too_large)
        if picture.format == "PNG":
            picture.verify()  # its checksums prove it whole, for far less than decoding costs
        else:
            picture.draft("L", (1, 1))
            picture.load()
    except Image.DecompressionBombError:
        raise Mistake(place, too_large) from None
    except (OSError, SyntaxError, ValueError):
        fix = "save the unmarked page as PNG, JPEG, TIFF, BMP or WebP"
        raise Mistake(place, f"{path} is not a whole, readable picture; {fix}") from None
    return data


def look_alike(first: bytes, second: bytes, quarter_turns: int) -> bool:
    """Whether the first picture, turned clockwise, shows the same print as the second."""
    if first == second and not quarter_turns:
        return True
    difference = ImageChops.difference(_sketch(first).rotate(-90 * quarter_turns), _sketch(second))
    return not any(difference.histogram()[ALIKE_LEVELS:])


@lru_cache(MAX_PAGES)
def _sketch(data: bytes) -> Image.Image:
    picture = ImageOps.exif_transpose(Image.open(io.BytesIO(data), formats=FORMATS)).convert("L")
    return picture.resize((SKETCH_PIXELS, SKETCH_PIXELS), Image.Resampling.BOX).filter(ImageFilter.BoxBlur(1))
