"""JPEG, decoded straight to a reduced size."""

import struct

import numpy as np
import simplejpeg
from PIL import ExifTags, Image

from ballotocr.intake.document import Document, sheet_id
from ballotocr.intake.picture import Picture

SIMD_FACTORS = (8, 4, 2, 1)  # libjpeg-turbo has other scales, but no fast code for them
START_OF_SCAN, END_OF_IMAGE = 0xDA, b"\xff\xd9"
JFIF, EXIF = (0xE0, b"JFIF"), (0xE1, b"Exif")  # a segment's marker and first bytes


class Jpeg(Picture):
    def __init__(self, data: bytes, orientation: int | None = None, dpi: tuple[float, float] | None = None) -> None:
        """A container that places the image itself gives `orientation` and `dpi`, which overrule the tags."""
        self._data = data
        height, width, colours, _ = simplejpeg.decode_jpeg_header(data)
        segments, _ = _header(data)
        if not orientation and EXIF in segments:
            exif = Image.Exif()
            exif.load(segments[EXIF])
            orientation = exif.get(ExifTags.Base.Orientation)
        if not dpi and JFIF in segments:
            dpi = struct.unpack_from(">HH", segments[JFIF], 8)
        super().__init__((width, height), colours != "Gray", orientation or 1, dpi or (1, 1))

    def cheapest_factor(self, most: int) -> int:
        return next(factor for factor in SIMD_FACTORS if factor <= most)

    def decode(self, factor: int, colour: bool) -> np.ndarray:
        width, height = (-(-side // factor) for side in self.stored_size)
        # simplejpeg raises where libjpeg only warns and fills the rest with grey.
        pixels = simplejpeg.decode_jpeg(
            _without_padding(self._data), "RGB" if colour else "GRAY", min_width=width, min_height=height
        )
        return pixels if colour else pixels[:, :, 0]


class JpegFile(Document):
    def __init__(self, data: bytes) -> None:
        self._data = data

    def sheet(self, number: int) -> str:
        return jpeg_id(self._data)

    def page(self, number: int) -> Jpeg:
        return Jpeg(self._data)

    def extract(self, number: int) -> bytes:
        return self._data


def jpeg_id(data: bytes) -> str:
    """From the coded pixels alone: a viewer that rewrites the tags, or a trailer written late, makes no new sheet."""
    coded = memoryview(data)[_header(data)[1] :]
    ends = [shift + 2 * pair for shift in (0, 1) for pair in _end_markers(coded[shift:])]
    return sheet_id([coded[: min(ends)]]) if ends else ""


def _header(data: bytes) -> tuple[dict[tuple[int, bytes], bytes], int]:
    """The first segment of each kind before the coded pixels, and where those start."""
    segments: dict[tuple[int, bytes], bytes] = {}
    start = 2
    while start + 4 <= len(data) and data[start] == 0xFF and (marker := data[start + 1]) != START_OF_SCAN:
        end = start + (1 if marker == 0xFF else 2 + int.from_bytes(data[start + 2 : start + 4], "big"))
        body = data[start + 4 : end]
        segments.setdefault((marker, body[:4]), body)
        start = end
    return segments, start


def _end_markers(data: memoryview) -> list[int]:
    """The first, if any, in the data taken two bytes at a time: far quicker than bytes.find."""
    found = np.frombuffer(data, "<u2", len(data) // 2) == int.from_bytes(END_OF_IMAGE, "little")
    return [int(found.argmax())] if found.any() else []


def _without_padding(data: bytes) -> bytes:
    """Some scanners pad the coded pixels with zeros, which libjpeg would report as corruption."""
    if not data.endswith(bytes(4) + END_OF_IMAGE):
        return data
    coded = data[:-2].rstrip(b"\0")
    return coded + (b"\0" if coded.endswith(b"\xff") else b"") + END_OF_IMAGE
