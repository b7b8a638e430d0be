"""One cell's ink, and what the model makes of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

import cv2
import numpy as np

from ballotocr.ink.blots import Blots
from ballotocr.layout.model import Rect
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
    def area(self) -> Rect:
        return self.zone.rect(*self.corner, *self.crop.shape[::-1])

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


def marks_of(parts: Sequence[tuple[Blots, Zone]]) -> list[dict[int, Mark]]:
    """Of each part, the groups that are more than a dot."""
    if not parts:
        return []
    joined = Blots.joined([blots for blots, _ in parts])
    groups = zip(joined.crops(), *joined.boxes[:2].tolist(), joined.peaks.tolist(), strict=True)
    return [
        {
            group: Mark(crop, (left, top), zone, peak)
            for group, (crop, left, top, peak) in enumerate(islice(groups, blots.count))
            if max(crop.shape) > DOT_MM * zone.scale
        }
        for blots, zone in parts
    ]


def chosen_marks(blots: Blots, labels: np.ndarray, zone: Zone) -> dict[int, Mark]:
    """The same for only these groups."""
    if not len(labels):
        return {}
    numbers = np.full(blots.count, -1)
    numbers[labels] = np.arange(len(labels))
    (marks,) = marks_of([(blots.regrouped(numbers.take(blots.labels), len(labels)), zone)])
    return {int(labels[number]): mark for number, mark in marks.items()}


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
