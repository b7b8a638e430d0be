"""One cell's ink, and what the model makes of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

from ballotocr.imaging.components import Components
from ballotocr.imaging.zones import Zone
from ballotocr.layout.model import Rect
from ballotocr.marks.model import Model

DOT_MM, DOT_SHARE = 1.9, 0.45  # a pen that rested on the paper, blur included, is shorter than both; of a cell
PEN_DARKNESS = 40  # of 255: above show-through


@dataclass
class Mark:
    crop: np.ndarray
    corner: tuple[int, int]  # the crop's, on its zone
    zone: Zone
    peak: int  # its darkest pixel
    probabilities: np.ndarray = field(init=False)
    by_structure: bool = field(init=False)

    @property
    def extent(self) -> float:
        """Its longer side, mm."""
        return max(self.crop.shape) / self.zone.scale

    @property
    def area(self) -> Rect:
        return self.zone.rect(*self.corner, *self.crop.shape[::-1])


def marks_of(parts: Sequence[tuple[Components, Zone]]) -> list[dict[int, Mark]]:
    """Of each part, the groups that are more than a dot."""
    if not parts:
        return []
    joined = Components.joined([components for components, _ in parts])
    groups = zip(joined.crops(), *joined.boxes[:2].tolist(), joined.peaks.tolist(), strict=True)
    return [
        {
            group: Mark(crop, (left, top), zone, peak)
            for group, (crop, left, top, peak) in enumerate(islice(groups, components.count))
            if max(crop.shape) > min(DOT_MM, DOT_SHARE * (zone.narrowest_row or np.inf)) * zone.scale
        }
        for components, zone in parts
    ]


def chosen_marks(components: Components, labels: np.ndarray, zone: Zone) -> dict[int, Mark]:
    """The same for only these groups."""
    if not len(labels):
        return {}
    numbers = np.full(components.count, -1)
    numbers[labels] = np.arange(len(labels))
    (marks,) = marks_of([(components.regrouped(numbers.take(components.labels), len(labels)), zone)])
    return {int(labels[number]): mark for number, mark in marks.items()}


def name_shapes(sheets: Sequence[Sequence[Mark]], model: Model) -> None:
    """Of several sheets' marks at once, since much of the model's cost is for each call."""
    if not (marks := [mark for marks in sheets for mark in marks]):
        return
    numbers = np.arange(len(sheets)).repeat([len(marks) for marks in sheets])
    probabilities, settled = model.read([mark.crop for mark in marks], numbers)
    for mark, own, by_structure in zip(marks, probabilities, settled.tolist(), strict=True):
        mark.probabilities, mark.by_structure = own, by_structure
