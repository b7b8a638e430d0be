"""Images to the files that scanners write."""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

SUFFIXES = {"jpeg": ".jpg", "png": ".png", "tiff": ".tif", "pdf": ".pdf"}
MULTI_PAGE = ("tiff", "pdf")


def encode(
    images: Sequence[np.ndarray], file_format: str = "jpeg", dpi: tuple[float, float] = (200, 200), quality: int = 80
) -> bytes:
    """One file's bytes. TIFF and PDF hold several pages, and store black-and-white ones as Group 4."""
    if file_format not in MULTI_PAGE and len(images) != 1:
        raise ValueError(f"a {file_format} file holds one image, not {len(images)}")
    file = io.BytesIO()
    if file_format == "jpeg":
        Image.fromarray(images[0]).save(file, "jpeg", dpi=dpi, quality=quality)
        return file.getvalue()
    bitonal = all(image.ndim == 2 and not np.any((image > 0) & (image < 255)) for image in images)
    first, *rest = (Image.fromarray(image > 0 if bitonal else image) for image in images)
    if file_format == "png":
        first.save(file, "png", dpi=dpi, compress_level=1)
    elif file_format == "tiff":
        compression = "group4" if bitonal else "tiff_lzw"
        first.save(file, "tiff", dpi=dpi, save_all=True, append_images=rest, compression=compression)
    else:
        # Without dates, one seed always gives the same bytes.
        options = {"creationDate": None, "modDate": None} | ({} if bitonal else {"quality": quality})
        first.save(file, "pdf", dpi=dpi, save_all=True, append_images=rest, **options)
    return file.getvalue()


def save(images: Sequence[np.ndarray], path: Path, dpi: tuple[float, float] = (200, 200), quality: int = 80) -> Path:
    """Writes a .jpg, .png, .tif or .pdf file, and any folders above it."""
    formats = {suffix: name for name, suffix in SUFFIXES.items()}
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(encode(images, formats[path.suffix.lower()], dpi, quality))
    return path
