"""Sheets of one print, laid on each other."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from ballotocr.imaging.composite import flattened
from ballotocr.imaging.geometry import Placement, from_fractions, inverse, mm_to_pixels, project, shifting
from ballotocr.imaging.outline import PART_OF_SHEET
from ballotocr.imaging.seals import find_seals
from ballotocr.imaging.units import Homography, PixelsPerMm
from ballotocr.imaging.zones import Zone
from ballotocr.layout.model import Rect
from ballotocr.registration.clues import Clues
from ballotocr.registration.picture import Picture
from ballotocr.registration.side import Location
from ballotocr.template.learnt import Ruling

EDGE_MM = 3.0  # by which the edge of bent paper strays from the line between its corners
NO_OFFSETS = np.empty(0)


class Sample(NamedTuple):
    """A sheet to learn from."""

    sheet: str
    picture: Picture
    clues: Clues
    to_sheet: Homography  # from fractions of the picture to those of the sheet's image, which it may stand in for
    ruling: Ruling | None


class Copy(NamedTuple):
    """A sample in the frame of its pile."""

    sample: Sample
    rough: Homography  # the homography onto its overview
    grey: np.ndarray  # without seals
    placement: Placement  # onto that

    @classmethod
    def at(cls, sample: Sample, location: Location) -> "Copy":
        grey, rgb, placement = location.view
        seals = find_seals(rgb, grey, placement.pixels_per_mm) if rgb is not None else None
        return cls(sample, location.rough, seals.washed if seals else grey, placement)

    def off_paper(self, zone: Zone) -> np.ndarray:
        """255 beyond the sheet and along its edges, which are no part of its print."""
        outline, size = self.sample.clues.outline, self.sample.clues.sides[0].page.size
        edges = project(inverse(self.rough), outline.corners)
        if (np.ptp(edges, axis=0) < PART_OF_SHEET * np.array(size)).any():  # the outline may have ended at a fold
            edges = project(inverse(self.rough), outline.frame)
        polygon = zone.to_pixels(edges).round().astype(np.int32)
        mask = cv2.fillConvexPoly(np.full(zone.shape, 255, np.uint8), polygon, 0)
        return cv2.polylines(mask, [polygon], True, 255, zone.odd_pixels(2 * EDGE_MM)) if outline.seen else mask

    @property
    def to_image(self) -> np.ndarray:
        """The homography onto fractions of its sheet's image."""
        return self.sample.to_sheet @ inverse(from_fractions(self.grey)) @ self.placement.homography


class Pile(NamedTuple):
    copies: Sequence[Copy]
    varies: bool = False  # their print differs beside the cells

    def unbent(self) -> "Pile":
        """In the frame of flat paper, if that is how its sheets lie on the whole."""
        drifts = [copy.placement.drift for copy in self.copies]
        if not (known := [drift for drift in drifts if drift is not None]):
            return self
        usual = np.sum(known, axis=0) / np.float32(len(drifts))
        placements = (
            replace(copy.placement, drift=-usual if drift is None else drift - usual)
            for copy, drift in zip(self.copies, drifts, strict=True)
        )
        return self._replace(
            copies=[copy._replace(placement=own) for copy, own in zip(self.copies, placements, strict=True)]
        )

    def reframed(self, frame: np.ndarray) -> "Pile":
        """For a page that lies in the present frame by this homography."""
        copies = [
            copy._replace(rough=copy.rough @ frame, placement=copy.placement.after(frame)) for copy in self.copies
        ]
        return self._replace(copies=copies)

    def pages(self, area: Rect, scale: PixelsPerMm) -> list[np.ndarray]:
        """An area of each copy under even light, at so many pixels a millimetre."""
        zone = Zone(area, scale)
        pages = []
        for copy in self.copies:
            page = flattened(zone.resample(copy.grey, copy.placement, NO_OFFSETS), scale)
            pages.append((page | copy.off_paper(zone))[zone.window(area)])
        return pages


def to_pixels(area: Rect, scale: PixelsPerMm) -> Homography:
    """The homography from a pile's frame onto its `pages`."""
    return mm_to_pixels(scale, scale) @ shifting(-area.x, -area.y)
