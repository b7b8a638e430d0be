"""One image to one reading: a pure function of the image, the layouts and the model."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain
from math import prod
from typing import TypeVar

import numpy as np

from ballotocr.ink.page import InkReader, PageInk, Sheet
from ballotocr.intake.page import PageImage
from ballotocr.layout.model import Form
from ballotocr.locate.picture import Picture
from ballotocr.locate.refusals import RefusalError
from ballotocr.locate.search import locate
from ballotocr.locate.side import Location, Side
from ballotocr.marks.model import Model
from ballotocr.reading import Empty, Outcome, PageReading, SetAside

Item = TypeVar("Item")
Page = Sheet | Empty | SetAside

SAMPLES_TOGETHER = 20_000_000  # at full size, in the images that are decoded before any is located: 6 office scans
BYTES_TOGETHER = 32_000_000  # held by the sheets that wait to be read: about 16 office scans, or one large photo


class Reader:
    def __init__(self, forms: Sequence[Form], model: Model) -> None:
        self._threshold, self._ink = model.threshold, InkReader(model)
        self._sides = [Side(form, number) for form in forms for number in range(1, len(form.layout.pages) + 1)]
        self._longest = max(side.scale * max(side.page.size) for side in self._sides)

    def read(self, image: PageImage) -> Outcome:
        return next(self.read_all([image]))

    def read_all(self, images: Iterable[PageImage]) -> Iterator[Outcome]:
        """Just what `read` gives for each, and sooner: a step costs less for each sheet when it takes several."""
        pages = chain.from_iterable(map(self._cut_up, _in_lots(images, _samples, SAMPLES_TOGETHER)))
        return chain.from_iterable(map(self._outcomes, _in_lots(pages, _bytes, BYTES_TOGETHER)))

    def locate(self, image: PageImage) -> Location | None:
        """None for a blank back. Raises RefusalError for an image that cannot be read safely."""
        return locate(Picture(image, self._longest), self._sides)

    def read_at(self, location: Location) -> PageReading:
        return self._readings([self._ink.cut_up(location)])[0]

    def crops(self, image: PageImage) -> dict[int, np.ndarray]:
        """The ink that the model is given, by the index of its cell. Empty for an image that is not read."""
        if not isinstance(sheet := self._cut_up([image])[0], Sheet):
            return {}
        return {index: mark.crop for index, mark in self._ink.read([sheet])[0].cells.marks.items()}

    def _cut_up(self, images: Sequence[PageImage]) -> list[Page]:
        pictures = [Picture(image, self._longest) for image in images]
        places = list(map(self._place, pictures))
        return [self._ink.cut_up(place) if isinstance(place, Location) else place for place in places]

    def _place(self, picture: Picture) -> Location | Empty | SetAside:
        try:
            return locate(picture, self._sides) or Empty()
        except RefusalError as refusal:
            return SetAside(str(refusal))

    def _outcomes(self, pages: Sequence[Page]) -> list[Outcome]:
        readings = iter(self._readings([page for page in pages if isinstance(page, Sheet)]))
        return [next(readings) if isinstance(page, Sheet) else page for page in pages]

    def _readings(self, sheets: Sequence[Sheet]) -> list[PageReading]:
        return list(map(self._reading, [sheet.location for sheet in sheets], self._ink.read(sheets)))

    def _reading(self, location: Location, ink: PageInk) -> PageReading:
        side, view = location.side, location.view
        height, width = view.grey.shape
        to_fractions = np.array([[1 / width, 0, 0.5 / width], [0, 1 / height, 0.5 / height], [0, 0, 1]])
        to_image = tuple((to_fractions @ view.placement.homography).ravel().tolist())
        cells = ink.cells.readings(side.cells)
        return PageReading(side.layout.id, side.number, cells, tuple(ink.outside), self._threshold, to_image)


def _samples(image: PageImage) -> int:
    return prod(image.size) * (3 if image.has_colour else 1)


def _bytes(page: Page) -> int:
    return page.size if isinstance(page, Sheet) else 0


def _in_lots(items: Iterable[Item], size_of: Callable[[Item], int], room: int) -> Iterator[list[Item]]:
    """Each lot ends with the item that fills the room. None is kept once it has been given out."""
    remaining = iter(items)

    def next_lot() -> list[Item]:
        lot, size = [], 0
        for item in remaining:
            lot.append(item)
            if (size := size + size_of(item)) >= room:
                break
        return lot

    return iter(next_lot, [])
