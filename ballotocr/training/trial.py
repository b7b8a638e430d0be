"""How a model did on labelled marks, in the terms of a count: what was wrong, reviewed, or counted though odd."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ballotocr.marks.model import IS_KIND, Model
from ballotocr.marks.tiles import NAMES
from ballotocr.training.corpus import Corpus


class Rates(NamedTuple):
    marks: int  # ticks, circles, crosses and bars
    reviewed: int
    wrong: int  # counted as another of those four
    odd: int  # doodles and cancelled marks
    odd_counted: int

    @property
    def review_share(self) -> float:
        return self.reviewed / max(self.marks, 1)

    @property
    def odd_share(self) -> float:
        return self.odd_counted / max(self.odd, 1)


@dataclass(frozen=True)
class Trial:
    """Judged as by a layout that gives ticks, circles, crosses and bars four different meanings."""

    shapes: np.ndarray  # the truth, as places in NAMES
    probabilities: np.ndarray  # (n, len(NAMES))
    settled: np.ndarray  # by the structural stage

    @classmethod
    def of(cls, model: Model, corpus: Corpus) -> "Trial":
        probabilities, settled = model.read_tiles(corpus.tiles)
        return cls(corpus.shapes, probabilities[:, : len(NAMES)], settled)

    def __getitem__(self, which: np.ndarray) -> "Trial":
        return Trial(self.shapes[which], self.probabilities[which], self.settled[which])

    @cached_property
    def confidence(self) -> np.ndarray:
        return (self.probabilities @ IS_KIND).max(axis=1)

    @cached_property
    def is_mark(self) -> np.ndarray:
        return IS_KIND[self.shapes].any(axis=1)

    @cached_property
    def is_odd(self) -> np.ndarray:
        return self.shapes == NAMES.index("other")

    @cached_property
    def is_misread(self) -> np.ndarray:
        return self.is_mark & (IS_KIND[self.shapes, (self.probabilities @ IS_KIND).argmax(axis=1)] == 0)

    @property
    def confusion(self) -> np.ndarray:
        """Counts, with a row for each true shape and a column for each best guess."""
        pairs = self.shapes * len(NAMES) + self.probabilities.argmax(axis=1)
        return np.bincount(pairs, minlength=len(NAMES) ** 2).reshape(len(NAMES), -1)

    @property
    def accuracy(self) -> float:
        """The share of ticks, circles, crosses and bars whose best guess is of the right one of the four."""
        right = (IS_KIND[self.shapes] * IS_KIND[self.probabilities.argmax(axis=1)]).sum()
        return float(right / max(self.is_mark.sum(), 1))

    def at(self, threshold: float) -> Rates:
        counted = self.confidence >= threshold
        sets = self.is_mark, self.is_mark & ~counted, self.is_misread & counted, self.is_odd, self.is_odd & counted
        return Rates(*(int(members.sum()) for members in sets))

    def threshold_for(self, review_share: float) -> float:
        return float(np.quantile(self.confidence[self.is_mark], review_share))

    def threshold_within(self, wrong: int, odd_counted: int) -> float:
        """The least threshold that lets through no more than these numbers of wrong and odd marks."""
        least = 0.0
        for faults, allowed in (self.is_misread, wrong), (self.is_odd, odd_counted):
            surest_first = np.sort(self.confidence[faults])[::-1]
            if len(surest_first) > allowed:
                least = max(least, float(np.nextafter(surest_first[allowed], 2)))
        return least
