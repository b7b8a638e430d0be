"""Connected ink, kept as flat lists of pixels so that each measure is one call for a whole zone."""

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

import cv2
import numpy as np

from ballotocr.imaging.pixels import dilated
from ballotocr.imaging.zones import Zone


class Components:
    """Pixels in numbered groups. A number may have no pixels."""

    def __init__(self, xs: np.ndarray, ys: np.ndarray, values: np.ndarray, labels: np.ndarray, count: int) -> None:
        self.xs, self.ys, self.values, self.labels, self.count = xs, ys, values, labels, count

    @classmethod
    def of(cls, ink: np.ndarray) -> "Components":
        left, top, width, height = cv2.boundingRect(ink)  # on a whole page, all the ink is often in one column
        part = ink[top : top + height + 1, left : left + width + 1].copy()
        count, labels = cv2.connectedComponents(dilated(part, 2))
        places = np.flatnonzero(part > 0)
        ys, xs = np.divmod(places, part.shape[1])
        return cls(xs + left, ys + top, part.take(places), labels.take(places).astype(np.intp), count)

    @classmethod
    def joined(cls, parts: Sequence["Components"]) -> "Components":
        """All their groups, numbered in order."""
        firsts = list(accumulate((part.count for part in parts), initial=0))
        pixels = [
            (part.xs, part.ys, part.values, part.labels + first) for part, first in zip(parts, firsts, strict=False)
        ]
        xs, ys, values, labels = map(np.concatenate, zip(*pixels, strict=True))
        return cls(xs, ys, values, labels, firsts[-1])

    @classmethod
    def measured(cls, parts: Sequence["Components"]) -> "Components":
        """Joins them, and gives each its measures from the whole: those cost less in one call than in many."""
        whole, first = cls.joined(parts), 0
        for part in parts:
            own = slice(first, first := first + part.count)
            part.areas, part.peaks, part.masses = whole.areas[own], whole.peaks[own], whole.masses[own]
            part.boxes, part.extents = whole.boxes[:, own], whole.extents[own]
        return whole

    def regrouped(self, labels: np.ndarray, count: int) -> "Components":
        """The same pixels with new labels; those labelled below zero are dropped."""
        kept = np.flatnonzero(labels >= 0)
        return Components(self.xs.take(kept), self.ys.take(kept), self.values.take(kept), labels.take(kept), count)

    def total(self, weights: np.ndarray | None = None) -> np.ndarray:
        return np.bincount(self.labels, weights, self.count)

    def greatest(self, values: np.ndarray) -> np.ndarray:
        """For each group, of values that are not negative."""
        result = np.zeros(self.count, values.dtype)
        np.maximum.at(result, self.labels, values)
        return result

    @cached_property
    def areas(self) -> np.ndarray:
        return self.total()

    @cached_property
    def masses(self) -> np.ndarray:
        return self.total(self.values)

    @cached_property
    def peaks(self) -> np.ndarray:
        return self.greatest(self.values)

    @cached_property
    def boxes(self) -> np.ndarray:
        """(left, top, width, height) by group; the size of an empty one is negative."""
        far = 1 << 30
        left, top = far - self.greatest(far - self.xs), far - self.greatest(far - self.ys)
        return np.array([left, top, self.greatest(self.xs) + 1 - left, self.greatest(self.ys) + 1 - top])

    @cached_property
    def extents(self) -> np.ndarray:
        return self.boxes[2:].max(axis=0)

    def gaps(self, groups: np.ndarray | list[int], others: np.ndarray | list[int]) -> np.ndarray:
        """(group, other) pixels between their boxes, negative where they overlap."""
        first, second = self.boxes.take(groups, axis=1)[:, :, None], self.boxes.take(others, axis=1)[:, None]
        return np.maximum(second[:2] - first[:2] - first[2:], first[:2] - second[:2] - second[2:]).max(axis=0)

    def only(self, group: int) -> "Components":
        members = np.flatnonzero(self.labels == group)
        return Components(
            self.xs.take(members), self.ys.take(members), self.values.take(members), np.zeros_like(members), 1
        )

    def points(self, group: int, zone: Zone) -> np.ndarray:
        """(n, 2) mm."""
        component = self.only(group)
        return zone.to_mm(np.column_stack([component.xs, component.ys]))

    def share_on(self, mask: np.ndarray) -> np.ndarray:
        """Of each group's pixels."""
        on_mask = self.labels[mask.take(self.ys * mask.shape[1] + self.xs) > 0]
        return np.bincount(on_mask, minlength=self.count) / np.maximum(self.areas, 1)

    def crops(self) -> list[np.ndarray]:
        """A tight picture of each group alone."""
        left, top, (width, height) = *self.boxes[:2], self.boxes[2:].clip(0)
        ends = (width * height).cumsum()
        pictures = np.zeros(ends[-1], np.uint8)
        origins = ends - (height + top) * width - left
        pictures[origins.take(self.labels) + self.ys * width.take(self.labels) + self.xs] = self.values
        return [
            pictures[end - rows * columns : end].reshape(rows, columns)
            for end, rows, columns in zip(ends.tolist(), height.tolist(), width.tolist(), strict=True)
        ]
