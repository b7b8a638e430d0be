"""One image to one reading: a pure function of the image, the layouts, the templates and the model."""

from collections.abc import Iterable, Iterator, Sequence
from math import prod

import numpy as np

from ballotocr.ink.page import InkReader, PageInk
from ballotocr.ink.sheet import SheetInk
from ballotocr.intake.page import PageImage
from ballotocr.layout.model import Form
from ballotocr.marks.model import Model
from ballotocr.reading import NO_TEMPLATE, Empty, Outcome, PageReading, SetAside
from ballotocr.registration.picture import Picture
from ballotocr.registration.refusals import RefusalError
from ballotocr.registration.register import register
from ballotocr.registration.side import Location, sides_of
from ballotocr.template.learnt import Templates

BYTES_TOGETHER = 62_000_000  # that the sheets of one chunk may hold: 16 grey A4 scans, or 3 in colour at 300 dpi
# Reading takes about this much, at the most, for each pixel of a page at the scale of its cells, or for each cell.
BYTES_A_PIXEL, BYTES_A_CELL = 4, 100_000


class Reader:
    def __init__(self, forms: Sequence[Form], model: Model, templates: Templates | None = None) -> None:
        self._threshold, self._ink = model.threshold, InkReader(model)
        self.sides = sides_of(forms, templates or {})
        self._longest = max(side.scale * max(side.page.size) for side in self.sides)
        self._page_bytes = max(
            max(BYTES_A_PIXEL * side.scale**2 * prod(side.page.size), BYTES_A_CELL * len(side.cells))
            for side in self.sides
        )

    def read(self, image: PageImage) -> Outcome:
        return self._read_chunk([image])[0]

    def read_all(self, images: Iterable[PageImage]) -> Iterator[Outcome]:
        """Just what `read` gives for each, and sooner.

        Each step is taken on a whole chunk of sheets before the next. Its code then stays in the processor's cache, and
        the steps on marks need only one call.
        """
        remaining = iter(images)
        while outcomes := self._read_chunk(self._next_chunk(remaining)):
            yield from outcomes

    def register(self, image: PageImage) -> Location | Empty | SetAside:
        return self._register(self.picture(image))

    def picture(self, image: PageImage) -> Picture:
        return Picture.decoded(image, self._longest)

    def read_at(self, locations: Sequence[Location]) -> list[PageReading]:
        return list(map(self._reading, locations, self._ink.read(locations)))

    def crops(self, image: PageImage) -> dict[int, np.ndarray]:
        """The marks that the shape model has a say in, by the index of the cell. Empty if the image is not read."""
        ink = self.ink(image)
        return {index: mark.crop for index, mark in ink.whole_marks.items()} if ink else {}

    def ink(self, image: PageImage) -> SheetInk | None:
        """What is found in the cells, before anything is decided. None for an image that is not read."""
        location = self.register(image)
        return self._ink.separate(location) if isinstance(location, Location) else None

    def _next_chunk(self, images: Iterator[PageImage]) -> list[PageImage]:
        chunk, size = [], 0.0
        for image in images:
            chunk.append(image)
            size += max(prod(image.size) * (3 if image.has_colour else 1), self._page_bytes)
            if size >= BYTES_TOGETHER:
                break
        return chunk

    def _read_chunk(self, images: Sequence[PageImage]) -> list[Outcome]:
        places = list(map(self._register, list(map(self.picture, images))))
        readings = iter(self.read_at([place for place in places if isinstance(place, Location)]))
        return [next(readings) if isinstance(place, Location) else place for place in places]

    def _register(self, picture: Picture) -> Location | Empty | SetAside:
        try:
            return register(picture, self.sides) or Empty()
        except RefusalError as refusal:
            return SetAside(str(refusal), refusal.nearly)

    def _reading(self, location: Location, ink: PageInk) -> PageReading:
        side, to_image = location.side, tuple(location.to_image.ravel().tolist())
        template = side.name if side.template else NO_TEMPLATE
        return PageReading(*side.key, ink.cells, tuple(ink.outside), self._threshold, to_image, template)
