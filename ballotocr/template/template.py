"""The picture of a page's print, prepared for finding the page and for comparing with it."""

from collections.abc import Sequence
from functools import cache

import cv2
import numpy as np

from ballotocr.errors import LayoutError
from ballotocr.imaging.features import Effort, Features, describe_template
from ballotocr.imaging.geometry import Placement, inverse, mm_to_pixels
from ballotocr.imaging.overview import Overview
from ballotocr.imaging.pixels import above, at_scale, box
from ballotocr.imaging.units import PagePoints, PixelsPerMm
from ballotocr.intake.decode import open_image
from ballotocr.intake.page import BrokenImageError
from ballotocr.layout.model import Cell, Page, Rect
from ballotocr.layout.rects import grown
from ballotocr.template.thumbnail import Thumbnail
from ballotocr.template.tracking import Tracker

PRINT_DARKNESS = 40  # of 255
LEAST_FRAME_MM = 15.0


class Template:
    def __init__(self, data: bytes, page: Page, cells: Sequence[Cell], scale: PixelsPerMm, centre: PagePoints) -> None:
        """`scale` is the pixels a millimetre at which cells are read."""
        try:
            grey = open_image(data).grey(round(max(page.size) * scale))
        except BrokenImageError as error:
            raise LayoutError(f"The blank {page.blank} cannot be read. {error}") from None
        self.placement = Placement(_spanning(grey, page), centre)
        self.grey = at_scale(grey, self.placement.pixels_per_mm / scale)
        strokes = Overview(grey).strokes.copy()
        self._to_pixels = _spanning(strokes, page)
        scales = np.tile(self._to_pixels.diagonal()[:2], 2)
        for area in (*page.ignore, *([page.code.area] if page.code else [])):  # its slots look alike a step along
            left, top, width, height = (np.array(area) * scales).round().astype(int).tolist()
            cv2.rectangle(strokes, (left, top, width, height), 0, cv2.FILLED)
        self._strokes = strokes
        self.tracker = Tracker(strokes, page.size, [cell.rect for cell in cells])
        self.thumbnail = Thumbnail(strokes, page.size)
        self.features = cache(self._features)
        printed = cv2.dilate(above(strokes, PRINT_DARKNESS), box(2))
        shapes = cv2.connectedComponentsWithStats(printed)[2][1:, :4] / scales
        self.printed_area = Rect(*(np.array(cv2.boundingRect(printed)) / scales).tolist())
        self.frames = [
            Rect(*shape)
            for shape in shapes.tolist()
            if min(shape[2:]) > LEAST_FRAME_MM / 3 and max(shape[2:]) > LEAST_FRAME_MM
        ]
        """The tables and boxes, and last all the print."""
        self.frames.append(grown(self.printed_area, LEAST_FRAME_MM / 3))

    def _features(self, effort: Effort) -> Features:
        return describe_template(self._strokes, inverse(self._to_pixels), effort)


def _spanning(picture: np.ndarray, page: Page) -> np.ndarray:
    return mm_to_pixels(picture.shape[1] / page.size[0], picture.shape[0] / page.size[1])
