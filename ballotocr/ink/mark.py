"""One cell's ink, and what the model makes of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np

from ballotocr.ink.blots import Blots
from ballotocr.locate.zones import Zone
from ballotocr.marks.model import IS_KIND, KINDS, Model
from ballotocr.reading import Handwriting

DOT_MM = 1.9  # a pen that rested on the paper, blur included
PEN_DARKNESS = 40  # of 255: above show-through
PIXEL_VARIANCE = 1 / 12  # of a point spread evenly over one pixel; keeps a level hairline's spread above zero
KIND_NAMES = list(KINDS)


@dataclass
class Mark:
    crop: np.ndarray
    corner: tuple[int, int]  # the crop's, on its zone
    zone: Zone
    peak: int  # its darkest pixel
    chances: np.ndarray = field(init=False)
    by_structure: bool = field(init=False)
    kind: str = field(init=False)  # one of the model's KINDS if it is clearly that, or else empty

    @property
    def extent(self) -> float:
        """Its longer side, mm."""
        return max(self.crop.shape) / self.zone.scale

    @property
    def window(self) -> tuple[slice, slice]:
        """Where the crop lies on its zone."""
        (left, top), (height, width) = self.corner, self.crop.shape
        return slice(top, top + height), slice(left, left + width)

    def handwriting(self, centre: tuple[float, float]) -> Handwriting:
        moments, zone = cv2.moments(self.crop), self.zone
        mass = moments["m00"]
        x = zone.area.x + (self.corner[0] + moments["m10"] / mass + 0.5) / zone.scale - centre[0]
        y = zone.area.y + (self.corner[1] + moments["m01"] / mass + 0.5) / zone.scale - centre[1]
        wide, tall = (moments["mu20"] / mass + PIXEL_VARIANCE) ** 0.5, (moments["mu02"] / mass + PIXEL_VARIANCE) ** 0.5
        return Handwriting(
            x,
            y,
            wide / zone.scale,
            tall / zone.scale,
            moments["mu11"] / (mass * wide * tall),
            moments["mu30"] / (mass * wide**3),
            moments["mu21"] / (mass * wide**2 * tall),
            moments["mu12"] / (mass * wide * tall**2),
            moments["mu03"] / (mass * tall**3),
        )


def marks_of(blots: Blots, zone: Zone, chosen: np.ndarray | None = None) -> dict[int, Mark]:
    """The `chosen` groups, or else all that are more than a dot."""
    groups = np.flatnonzero(blots.extents > DOT_MM * zone.scale if chosen is None else chosen)
    if not len(groups):
        return {}
    measures = np.array([groups, *blots.boxes[:2, groups], blots.peaks[groups]]).T.tolist()
    return {
        group: Mark(crop, (left, top), zone, peak)
        for crop, (group, left, top, peak) in zip(blots.crops(groups), measures, strict=True)
    }


def name_shapes(sheets: Sequence[Sequence[Mark]], model: Model) -> None:
    """Of several sheets' marks at once, since much of the model's cost is for each call."""
    if not (marks := [mark for marks in sheets for mark in marks]):
        return
    numbers = np.arange(len(sheets)).repeat([len(marks) for marks in sheets])
    chances, settled = model.read([mark.crop for mark in marks], numbers)
    set_chances(marks, chances, model.threshold)
    for mark, by_structure in zip(marks, settled.tolist(), strict=True):
        mark.by_structure = by_structure


def set_chances(marks: Sequence[Mark], chances: np.ndarray, threshold: float) -> None:
    kinds = chances[:, : len(IS_KIND)] @ IS_KIND
    for mark, own, best, chance in zip(
        marks, chances, kinds.argmax(axis=1).tolist(), kinds.max(axis=1).tolist(), strict=True
    ):
        mark.chances, mark.kind = own, KIND_NAMES[best] if chance >= threshold else ""
