"""One page's coded pixels, written out as a TIFF of their own for a decoder."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any, Self

import numpy as np
from PIL import ExifTags
from PIL.TiffImagePlugin import ImageFileDirectory_v2 as Directory

from ballotocr.intake.libtiff import decode_strictly
from ballotocr.intake.picture import MOST_PIXELS_AT_ONCE, Bands, Picture
from ballotocr.intake.raster import bands_of, open_with_pillow
from ballotocr.intake.refusals import damaged

Tag = ExifTags.Base
UNCOMPRESSED, FAX_OR_JPEG = 1, (2, 3, 4, 6, 7)  # values of Tag.Compression
GREY = (0, 1)  # values of Tag.PhotometricInterpretation
PART_PIXELS = 1_000_000  # a large page is decoded in parts, and again for each size that is asked for
# The tags that point at coded data, each with the tag that holds the lengths.
DATA_TAGS = {
    Tag.StripOffsets: Tag.StripByteCounts,
    Tag.TileOffsets: Tag.TileByteCounts,
    Tag.JpegIFOffset: Tag.JpegIFByteCount,
}
HEADERS = {b"II": b"II*\0\x08\0\0\0", b"MM": b"MM\0*\0\0\0\x08"}

Chunks = dict[ExifTags.Base, Sequence[bytes | memoryview]]


@dataclass(frozen=True)
class CodedPage:
    tags: dict[Any, Any]
    chunks: Chunks
    byte_order: bytes = b"II"

    def __bytes__(self) -> bytes:
        header = HEADERS[self.byte_order]
        directory = self._directory(header, 0)
        if self.chunks.keys() != {Tag.StripOffsets}:
            directory = self._directory(header, len(header) + len(directory))
        return b"".join([header, directory, *(chunk for group in self.chunks.values() for chunk in group)])

    def picture(self, orientation: int = 1, dpi: tuple[float, float] = (1, 1)) -> Picture:
        width, height = size = self.tags[Tag.ImageWidth], self.tags[Tag.ImageLength]
        is_in_parts = self.chunks.keys() in ({Tag.StripOffsets}, {Tag.TileOffsets})
        if is_in_parts and self.tags.get(Tag.PlanarConfiguration, 1) == 1 and width * height > MOST_PIXELS_AT_ONCE:
            return Bands(self._bands_by_parts, size, self._has_colour, orientation, dpi)
        bands = list(self._bands())
        return Bands(lambda: bands, size, self._has_colour, orientation, dpi)

    @property
    def _has_colour(self) -> bool:
        return self.tags.get(Tag.PhotometricInterpretation, 0) not in GREY

    def _bands(self) -> Iterator[np.ndarray]:
        if self.tags.get(Tag.Compression) in FAX_OR_JPEG:
            return iter([decode_strictly(bytes(self), self._has_colour)])
        return bands_of(open_with_pillow(bytes(self), "TIFF"))

    def _bands_by_parts(self) -> Iterator[np.ndarray]:
        width, height = self.tags[Tag.ImageWidth], self.tags[Tag.ImageLength]
        if Tag.TileOffsets in self.chunks:
            page, rows, across = self, self.tags[Tag.TileLength], -(-width // self.tags[Tag.TileWidth])
        else:
            page = self._in_rows() if self.tags.get(Tag.Compression, UNCOMPRESSED) == UNCOMPRESSED else self
            rows, across = min(page.tags.get(Tag.RowsPerStrip, height), height), 1
        ((kind, chunks),) = page.chunks.items()
        if len(chunks) // across * rows < height:
            raise damaged("some of its rows are missing")
        step = max(1, PART_PIXELS // (rows * width))
        for first in range(0, -(-height // rows), step):
            tags = page.tags | {Tag.ImageLength: min(step * rows, height - first * rows)}
            yield from replace(
                page, tags=tags, chunks={kind: chunks[first * across : (first + step) * across]}
            )._bands()

    def _in_rows(self) -> Self:
        """An uncompressed page of one strip, as scanimage writes, with a strip for each row."""
        if len(strips := self.chunks[Tag.StripOffsets]) > 1:
            return self
        bits = self.tags.get(Tag.BitsPerSample, (1,))[0] * self.tags.get(Tag.SamplesPerPixel, 1)
        length, whole = (self.tags[Tag.ImageWidth] * bits + 7) // 8, memoryview(strips[0])
        rows = [whole[start : start + length] for start in range(0, len(whole) - length + 1, length)]
        return replace(self, tags=self.tags | {Tag.RowsPerStrip: 1}, chunks={Tag.StripOffsets: rows})

    def _directory(self, header: bytes, data_start: int) -> bytes:
        directory = Directory(header)
        directory.update(self.tags)
        position = 0
        for tag, group in self.chunks.items():
            lengths = tuple(map(len, group))
            *starts, position = accumulate(lengths, initial=position)
            shift = 0 if tag == Tag.StripOffsets else data_start  # Pillow moves strip offsets itself, and no others
            directory[tag], directory[DATA_TAGS[tag]] = tuple(start + shift for start in starts), lengths
        return directory.tobytes(len(header))
