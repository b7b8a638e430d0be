"""What the operator is told about a file or image that cannot be read."""

from collections.abc import Iterator
from contextlib import contextmanager

from ballotocr.intake.page import BrokenImageError

EMPTY_FILE = "The file is empty. It will be read once the scanner has written it; otherwise scan the sheets again."
UNKNOWN_FILE = (
    "The file is not a JPEG, PNG, BMP, WebP, HEIC, PNM, TIFF or PDF. "
    "If it holds ballots, save it in one of those formats; otherwise remove it."
)


def damaged(detail: object) -> BrokenImageError:
    return BrokenImageError(
        f"The image is incomplete or damaged ({str(detail).rstrip('.')}). "
        "It will be read once the scanner has finished writing it; otherwise scan the sheet again."
    )


@contextmanager
def decoding() -> Iterator[None]:
    """Decoders raise almost any type of exception on bad bytes; to the operator they all mean the same."""
    try:
        yield
    except (BrokenImageError, MemoryError):
        raise
    except Exception as error:
        raise damaged(error) from error
