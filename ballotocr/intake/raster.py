"""PNG, BMP, WebP, HEIC and PNM: files of one picture, which is decoded at full size and then shrunk."""

import io
import os
from collections.abc import Iterator
from functools import partial

import cv2
import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from ballotocr.intake import limits, refusals
from ballotocr.intake.document import Document, Source, bytes_of, open_source, sheet_id
from ballotocr.intake.page import BrokenImageError
from ballotocr.intake.picture import BAND_ROWS, MOST_PIXELS_AT_ONCE, Bands, Picture, decoded

Image.MAX_IMAGE_PIXELS = None  # our own limit applies, with a message for the operator
HALVED_PIXELS = 30_000_000  # from here, half size is still 280 dpi on A4 and 200 dpi on A3
BLOCK_BYTES = 1 << 20
PNG_END = b"IEND\xaeB`\x82"


class RasterFile(Document):
    def __init__(self, source: Source, kind: str) -> None:
        self._source, self._kind = source, kind

    def sheet(self, number: int) -> str:
        with open_source(self._source) as file:
            return sheet_id(iter(partial(file.read, BLOCK_BYTES), b""))

    def page(self, number: int) -> Picture:
        with open_with_pillow(self._source, self._kind) as image:
            limits.check_pixels(*image.size)
            if (pictures := getattr(image, "n_frames", 1)) > 1:
                raise BrokenImageError(refusals.SEVERAL_PICTURES.format(pictures=pictures))
            self._require_whole()
            dpi = image.info.get("dpi", (1, 1))
            if self._kind == "HEIF" and image.mode == "RGB":
                return _heif_picture(self._source)
            if _suits_opencv(image):
                if image.width * image.height > HALVED_PIXELS:  # or OpenCV would hold the full size twice
                    return decoded(_imdecode(bytes_of(self._source), cv2.IMREAD_REDUCED_COLOR_2)[:, :, ::-1], dpi=dpi)
                return decoded(decode_with_opencv(bytes_of(self._source), has_colour(image)), dpi=dpi)
            if self._kind == "PNG":
                with open_with_pillow(self._source, "PNG") as again:
                    again.verify()  # its checksums, which Pillow's decoding skips
            image.load()
            orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
        return Bands(partial(bands_of, image), image.size, has_colour(image), orientation, dpi)

    def extract(self, number: int) -> bytes:
        return bytes_of(self._source)

    def _require_whole(self) -> None:
        """Decoding takes a file that lacks its last few bytes, which would be another sheet once it had them."""
        with open_source(self._source) as file:
            stated, size = int.from_bytes(file.read(6)[2:], "little"), file.seek(0, os.SEEK_END)
            file.seek(max(0, size - BLOCK_BYTES))
            if (self._kind == "BMP" and size < stated) or (self._kind == "PNG" and file.read().rfind(PNG_END) < 0):
                raise refusals.damaged("the file ends early")


def open_with_pillow(source: Source, kind: str) -> Image.Image:
    if kind == "HEIF":
        import pi_heif  # slow to import

        pi_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False, decode_threads=1)
    try:
        return Image.open(io.BytesIO(source) if isinstance(source, bytes) else source, formats=[kind])
    except UnidentifiedImageError:
        raise refusals.damaged("its header cannot be read") from None


def _heif_picture(source: Source) -> Picture:
    """Upright, and from libheif's own memory, which Pillow would copy whole."""
    import pi_heif

    file = pi_heif.open_heif(bytes_of(source))
    height, width, _ = np.asarray(file).shape

    def bands() -> Iterator[np.ndarray]:
        # Copies, because a view would not keep `file` and its memory alive.
        return (np.asarray(file)[top : top + BAND_ROWS].copy() for top in range(0, height, BAND_ROWS))

    return Bands(bands, (width, height), has_colour=True)


def has_colour(image: Image.Image) -> bool:
    return Image.getmodebase(image.mode) != "L"


def bands_of(image: Image.Image) -> Iterator[np.ndarray]:
    """In 8-bit grey or RGB, with white paper behind whatever is transparent."""
    mode = "RGB" if has_colour(image) else "L"
    for top in range(0, image.height, BAND_ROWS):
        band = image.crop((0, top, image.width, min(top + BAND_ROWS, image.height)))
        if band.mode.startswith("I"):
            yield (np.asarray(band) >> 8).astype(np.uint8)
            continue
        if band.has_transparency_data:
            band = Image.alpha_composite(Image.new("RGBA", band.size, "white"), band.convert("RGBA"))
        yield np.asarray(band if band.mode == mode else band.convert(mode))


def _suits_opencv(image: Image.Image) -> bool:
    """OpenCV decodes a PNG sooner than Pillow, but holds it twice; Pillow holds a WebP four times."""
    is_small_png = image.format == "PNG" and image.width * image.height <= MOST_PIXELS_AT_ONCE
    is_plain = not image.has_transparency_data and "exif" not in image.info
    return is_plain and (is_small_png or image.format == "WEBP")


def decode_with_opencv(data: bytes, colour: bool) -> np.ndarray:
    return _imdecode(data, cv2.IMREAD_COLOR_RGB if colour else cv2.IMREAD_GRAYSCALE)


def _imdecode(data: bytes, flags: int) -> np.ndarray:
    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    if pixels is None:
        raise refusals.damaged("its pixels cannot be decoded")
    return pixels
