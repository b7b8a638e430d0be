"""One image to one reading: a pure function of the image, the layouts and the model."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from ballotocr.ink.page import InkReader, PageInk
from ballotocr.intake.page import PageImage
from ballotocr.layout.model import Form
from ballotocr.locate.picture import Picture
from ballotocr.locate.refusals import RefusalError
from ballotocr.locate.search import locate
from ballotocr.locate.side import Location, Side
from ballotocr.marks.model import Model
from ballotocr.reading import Empty, Outcome, PageReading, SetAside


class Reader:
    def __init__(self, forms: Sequence[Form], model: Model) -> None:
        self._threshold = model.threshold
        self._sides = [Side(form, number) for form in forms for number in range(1, len(form.layout.pages) + 1)]
        self._ink_reader = cache(lambda side: InkReader(side, model))
        self._longest = max(side.scale * max(side.page.size) for side in self._sides)

    def read(self, image: PageImage) -> Outcome:
        try:
            location = self.locate(image)
        except RefusalError as refusal:
            return SetAside(str(refusal))
        return self.reading(location, self.ink(location)) if location else Empty()

    def crops(self, image: PageImage) -> dict[int, np.ndarray]:
        """The ink that the model is given, by the index of its cell. Empty for an image that is not read."""
        try:
            location = self.locate(image)
        except RefusalError:
            return {}
        return {index: mark.crop for index, mark in self.ink(location).cells.marks.items()} if location else {}

    def locate(self, image: PageImage) -> Location | None:
        """None for a blank back. Raises RefusalError for an image that cannot be read safely."""
        return locate(Picture(image, self._longest), self._sides)

    def ink(self, location: Location) -> PageInk:
        return self._ink_reader(location.side).read(location)

    def reading(self, location: Location, ink: PageInk) -> PageReading:
        side, view = location.side, location.view
        height, width = view.grey.shape
        to_fractions = np.array([[1 / width, 0, 0.5 / width], [0, 1 / height, 0.5 / height], [0, 0, 1]])
        to_image = tuple((to_fractions @ view.placement.homography).ravel().tolist())
        cells = ink.cells.readings(side.cells)
        return PageReading(side.layout.id, side.number, cells, tuple(ink.outside), self._threshold, to_image)
