"""What is measured on an image to find a page on it. Each is measured once, when a proposer first needs it."""

from collections.abc import Sequence
from functools import cached_property

import cv2
import numpy as np

from ballotocr.imaging.features import Effort, Features, describe_image
from ballotocr.imaging.geometry import FLAT, corners, inverse, project
from ballotocr.imaging.lines import Lines, find_lines
from ballotocr.imaging.outline import Outline, find_outline
from ballotocr.imaging.overview import Overview
from ballotocr.imaging.pixels import scaled
from ballotocr.imaging.solids import Solids, find_solids
from ballotocr.imaging.units import Mm
from ballotocr.registration.side import Side
from ballotocr.registration.targets import Holes, find_holes

CROPPED_SHAPE = 0.02  # difference in proportions between a page and a scan that is cut to it
SIDE_VOTES = 4  # lines that an edge of the paper counts as
OFF_SHEET = 0.4  # of their darkness is left to strokes off the paper, in case its outline ended at a fold
NO_SEGMENTS = np.empty((0, 2, 2))


class Clues:
    def __init__(self, overview: Overview, sides: Sequence[Side]) -> None:
        self.overview, self.sides = overview, sides
        self._features: dict[Effort, Features] = {}

    @cached_property
    def solids(self) -> Solids:
        return find_solids(self.overview, min(side.thinnest_fiducial for side in self.sides))

    @cached_property
    def holes(self) -> Holes:
        return find_holes(self.overview)

    @cached_property
    def outline(self) -> Outline:
        return find_outline(self.overview)

    def paper(self, size: tuple[Mm, Mm]) -> Outline:
        """The outline, at no cost where a page of this size seems to be the whole image."""
        shape = self.overview.grey.shape
        stretch = max(shape) / min(shape) * min(size) / max(size)
        if abs(stretch - 1) > CROPPED_SHAPE or self.overview.has_dark_border:
            return self.outline
        whole = corners(-0.5, -0.5, *shape[::-1])
        return Outline(whole, whole)

    def features(self, effort: Effort) -> Features:
        if effort not in self._features:
            self._features[effort] = describe_image(self.overview, effort)
        return self._features[effort]

    @cached_property
    def coarse_lines(self) -> Lines | None:
        overview, strokes = self.overview, self.overview.small_strokes
        lines = None if overview.has_dark_border else find_lines(strokes, overview.to_grey(strokes), NO_SEGMENTS)
        return lines if lines and lines.tilt < FLAT else self._lines_on_paper(strokes)

    @cached_property
    def fine_lines(self) -> Lines | None:
        return self._lines_on_paper(self.overview.strokes)

    def _lines_on_paper(self, strokes: np.ndarray) -> Lines | None:
        """The paper's edges show its perspective better than a narrow table does, and a desk's grain misleads."""
        to_grey = self.overview.to_grey(strokes)
        paper = project(inverse(to_grey), self.outline.corners).round().astype(np.int32)
        on_paper = strokes & cv2.fillConvexPoly(np.zeros_like(strokes), paper, 255)
        edges = self.outline.sides.repeat(SIDE_VOTES, axis=0)
        return find_lines(cv2.max(on_paper, scaled(strokes, OFF_SHEET)), to_grey, edges)
