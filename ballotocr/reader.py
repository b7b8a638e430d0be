"""One image to one reading: a pure function of the image, the layouts and the model."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from math import ceil
from typing import NamedTuple

import numpy as np

from ballotocr.ink.mark import name_shapes
from ballotocr.ink.page import InkReader, PageInk
from ballotocr.intake.page import PageImage
from ballotocr.layout.model import Form
from ballotocr.locate.picture import Picture
from ballotocr.locate.refusals import RefusalError
from ballotocr.locate.search import locate
from ballotocr.locate.side import Location, Side
from ballotocr.marks.model import Model
from ballotocr.reading import Empty, Outcome, PageReading, SetAside

CELLS_TOGETHER = 400  # of the sheets that wait for the model: enough to share out its cost for each call


class Draft(NamedTuple):
    """A page that is read but for the shapes of its marks."""

    side: Side
    to_image: tuple[float, ...]
    ink: PageInk


class Reader:
    def __init__(self, forms: Sequence[Form], model: Model) -> None:
        self._model = model
        self._sides = [Side(form, number) for form in forms for number in range(1, len(form.layout.pages) + 1)]
        self._ink_reader = cache(InkReader)
        self._longest = max(side.scale * max(side.page.size) for side in self._sides)
        self._together = ceil(CELLS_TOGETHER / max(len(side.cells) + 1 for side in self._sides))

    def read(self, image: PageImage) -> Outcome:
        return next(self.read_all([image]))

    def read_all(self, images: Iterable[PageImage]) -> Iterator[Outcome]:
        """What `read` gives for each, and quicker. Only one image is held at a time."""
        begun = map(self._begin, images)
        while pages := list(islice(begun, self._together)):
            name_shapes([page.ink.unnamed for page in pages if isinstance(page, Draft)], self._model)
            yield from (self._finish(page) if isinstance(page, Draft) else page for page in pages)

    def locate(self, image: PageImage) -> Location | None:
        """None for a blank back. Raises RefusalError for an image that cannot be read safely."""
        return locate(Picture(image, self._longest), self._sides)

    def read_at(self, location: Location) -> PageReading:
        draft = self._draft(location)
        name_shapes([draft.ink.unnamed], self._model)
        return self._finish(draft)

    def crops(self, image: PageImage) -> dict[int, np.ndarray]:
        """The ink that the model is given, by the index of its cell. Empty for an image that is not read."""
        if not isinstance(draft := self._begin(image), Draft):
            return {}
        name_shapes([draft.ink.unnamed], self._model)
        return {index: mark.crop for index, mark in draft.ink.judged(self._model)[0].marks.items()}

    def _begin(self, image: PageImage) -> Draft | Empty | SetAside:
        try:
            location = self.locate(image)
        except RefusalError as refusal:
            return SetAside(str(refusal))
        return self._draft(location) if location else Empty()

    def _draft(self, location: Location) -> Draft:
        height, width = location.view.grey.shape
        to_fractions = np.array([[1 / width, 0, 0.5 / width], [0, 1 / height, 0.5 / height], [0, 0, 1]])
        to_image = tuple((to_fractions @ location.view.placement.homography).ravel().tolist())
        return Draft(location.side, to_image, self._ink_reader(location.side).read(location))

    def _finish(self, draft: Draft) -> PageReading:
        side, (verdicts, outside) = draft.side, draft.ink.judged(self._model)
        cells = verdicts.readings(side.cells)
        return PageReading(side.layout.id, side.number, cells, tuple(outside), self._model.threshold, draft.to_image)
