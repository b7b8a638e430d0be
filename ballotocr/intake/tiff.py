"""TIFF. Each page is lifted into a file of its own, so that its cost and its id depend on no other page."""

import os
import warnings
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO

from PIL.TiffImagePlugin import ImageFileDirectory_v2 as Directory

from ballotocr.intake import limits
from ballotocr.intake.document import Document, Source, open_source, sheet_id
from ballotocr.intake.page import BrokenImageError, PageImage
from ballotocr.intake.refusals import damaged
from ballotocr.intake.tiff_page import DATA_TAGS, Chunks, CodedPage, Tag

CODING_TAGS = (
    *(Tag.ImageWidth, Tag.ImageLength, Tag.BitsPerSample, Tag.SamplesPerPixel, Tag.ExtraSamples, Tag.SampleFormat),
    *(Tag.Compression, Tag.FillOrder, Tag.Predictor, Tag.T4Options, Tag.T6Options, Tag.JPEGTables, Tag.JPEGProc),
    *(Tag.JpegRestartInterval, Tag.PhotometricInterpretation, Tag.ColorMap, Tag.YCbCrSubSampling),
    *(Tag.ReferenceBlackWhite, Tag.PlanarConfiguration, Tag.RowsPerStrip, Tag.TileWidth, Tag.TileLength),
)
PLACING_TAGS = (Tag.Orientation, Tag.XResolution, Tag.YResolution)


class TiffFile(Document):
    def __init__(self, source: Source) -> None:
        self._file: BinaryIO = open_source(source)
        self._header = self._file.read(16)
        self._size = self._file.seek(0, os.SEEK_END)
        self._offsets: list[int] = []
        self._walk = self._page_offsets()

    def __len__(self) -> int:
        self._offsets += self._walk
        return len(self._offsets)

    def sheet(self, number: int) -> str:
        try:
            chunks = self._chunks(self._tags(number))
        except BrokenImageError:
            return ""
        return sheet_id(chunk for group in chunks.values() for chunk in group)

    def page(self, number: int) -> PageImage:
        tags = self._tags(number)
        limits.check_pixels(tags[Tag.ImageWidth], tags[Tag.ImageLength])
        page = CodedPage(_only(tags, CODING_TAGS), self._chunks(tags), tags.prefix)
        dpi = float(tags.get(Tag.XResolution, 0)), float(tags.get(Tag.YResolution, 0))
        return page.picture(tags.get(Tag.Orientation, 1), dpi)

    def extract(self, number: int) -> bytes:
        tags = self._tags(number)
        return bytes(CodedPage(_only(tags, CODING_TAGS + PLACING_TAGS), self._chunks(tags), tags.prefix))

    def close(self) -> None:
        self._file.close()

    def _page_offsets(self) -> Iterator[int]:
        """Where each page's tags lie. A link to tags that are not all there yet is a last, broken page."""
        offset, seen, width = self._blank_tags.next, set(), 0
        while offset not in seen:
            seen.add(offset)
            limits.check_pages(len(seen))
            try:
                tags = self._load(offset)
            except BrokenImageError:
                yield offset
                return
            is_thumbnail = tags.get(Tag.NewSubfileType, 0) & 1 and tags[Tag.ImageWidth] <= width / 2
            if not is_thumbnail:
                width = tags[Tag.ImageWidth]
                yield offset
            if not (offset := tags.next):
                return

    @property
    def _blank_tags(self) -> Any:
        return Directory(self._header if self._header[2] == ord("+") else self._header[:8])

    def _tags(self, number: int) -> Directory:
        while len(self._offsets) < number and (offset := next(self._walk, None)) is not None:
            self._offsets.append(offset)
        if number > len(self._offsets):
            raise damaged(f"there is no page {number}")
        return self._load(self._offsets[number - 1])

    def _load(self, offset: int) -> Directory:
        tags = self._blank_tags
        tags.next = None  # set by `load` only when it gets to the end
        if 0 < offset < self._size:
            self._file.seek(offset)
            with warnings.catch_warnings(action="ignore"):
                tags.load(self._file)
        if tags.next is None or Tag.ImageWidth not in tags or Tag.ImageLength not in tags:
            raise damaged("the file ends before this page")
        return tags

    def _chunks(self, tags: Directory) -> Chunks:
        spans = {
            tag: list(zip(_several(tags[tag]), _several(tags.get(lengths, ())), strict=False))
            for tag, lengths in DATA_TAGS.items()
            if tag in tags
        }
        every = [span for group in spans.values() for span in group]
        if not every or any(not length or start + length > self._size for start, length in every):
            raise damaged("the file ends before this page does")
        limits.check_bytes(sum(length for _, length in every), limits.MAX_IMAGE_BYTES)
        return {tag: [self._read(*span) for span in group] for tag, group in spans.items()}

    def _read(self, start: int, length: int) -> bytes:
        self._file.seek(start)
        return self._file.read(length)


def _only(tags: Directory, wanted: Sequence[int]) -> dict[int, Any]:
    return {tag: tags[tag] for tag in wanted if tag in tags}


def _several(value: int | tuple[int, ...]) -> tuple[int, ...]:
    return value if isinstance(value, tuple) else (value,)
