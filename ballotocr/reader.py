"""One image to one reading: a pure function of the image, the layouts and the model."""

from collections.abc import Sequence

import numpy as np

from ballotocr.ink.extract import InkExtractor
from ballotocr.ink.seals import find_seals
from ballotocr.ink.verdicts import Verdicts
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
        self._model = model
        self._sides = [Side(form, number) for form in forms for number in range(1, len(form.layout.pages) + 1)]
        self._extractors = {side: InkExtractor(side) for side in self._sides}
        self._longest = max(side.scale * max(side.page.size) for side in self._sides)

    def locate(self, image: PageImage) -> Location | None:
        """None for a blank back. Raises RefusalError for an image that cannot be read safely."""
        return locate(Picture(image, self._longest), self._sides)

    def read(self, image: PageImage) -> Outcome:
        try:
            location = self.locate(image)
        except RefusalError as refusal:
            return SetAside(str(refusal))
        if location is None:
            return Empty()
        side, view = location.side, location.view
        verdicts = self._judge(location)
        height, width = view.grey.shape
        to_fractions = np.array([[1 / width, 0, 0.5 / width], [0, 1 / height, 0.5 / height], [0, 0, 1]])
        to_image = tuple((to_fractions @ view.placement.homography).ravel().tolist())
        return PageReading(
            side.layout.id, side.number, verdicts.readings(side.cells), (), self._model.threshold, to_image
        )

    def crops(self, image: PageImage) -> dict[int, np.ndarray]:
        """The ink that the model is given, by the index of its cell. Empty for an image that is not read."""
        try:
            location = self.locate(image)
        except RefusalError:
            return {}
        return {index: mark.crop for index, mark in self._judge(location).marks.items()} if location else {}

    def _judge(self, location: Location) -> Verdicts:
        view = location.view
        seals = find_seals(view.rgb, view.grey, view.placement.pixels_per_mm) if view.rgb is not None else None
        return Verdicts(
            self._extractors[location.side].extract(location, seals.washed if seals else view.grey), self._model
        )
