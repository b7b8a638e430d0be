"""What the operator is told about a file or image that cannot be read."""

from collections.abc import Iterator
from contextlib import contextmanager

from ballotocr.intake.page import BrokenImageError

EMPTY_FILE = "The file is empty. It will be read once the scanner has written it; otherwise scan the sheets again."
UNKNOWN_FILE = (
    "The file is not a JPEG, PNG, BMP, WebP, HEIC, PNM, TIFF or PDF. "
    "If it holds ballots, save it in one of those formats; otherwise reject it in review."
)
UNREADABLE_FILE = "The file cannot be opened ({cause}). Put that right, and the next run will read it."
DAMAGED = (
    "The image is incomplete or damaged ({cause}). "
    "It will be read once the scanner has finished writing it; otherwise scan the sheet again."
)
LOCKED = "The PDF needs a password. Save it again without one."
SEVERAL_PICTURES = "The file holds {pictures} pictures. Save them as one TIFF or PDF, or as a file each."
TOO_MANY_PIXELS = "The image has {width} × {height} pixels, over the limit of {limit}. Scan it again at 200 to 600 dpi."
TOO_MANY_PAGES = "The file has more pages than the limit of {limit}. Split it into smaller files."
TOO_MANY_BYTES = "The file is larger than the limit of {limit} MB. Split it, or scan again at 200 to 600 dpi."
CRASHED = "Reading this image crashed the program. Scan the sheet again, or enter its votes in review."
TIMED_OUT = "Reading this image took over {seconds} seconds. Scan the sheet again, or enter its votes in review."
OUT_OF_MEMORY = "Memory ran out, or the program was killed, while reading this image. The next run will try again."
FAILED = "Reading this image failed ({cause}). Scan the sheet again, or enter its votes in review."


def damaged(cause: object) -> BrokenImageError:
    return BrokenImageError(DAMAGED.format(cause=str(cause).rstrip(".")))


@contextmanager
def decoding() -> Iterator[None]:
    """Decoders raise almost any type of exception on bad bytes; to the operator they all mean the same."""
    try:
        yield
    except (BrokenImageError, MemoryError):
        raise
    except Exception as error:
        raise damaged(error) from error
