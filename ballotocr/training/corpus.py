"""Sets of crops to learn from or to measure on: people's marks, redrawn many ways, mixed with synthetic ones."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from ballotocr.marks.model import BATCH
from ballotocr.marks.structure import describe
from ballotocr.marks.synthetic import strokes
from ballotocr.marks.tiles import NAMES, SIDE, to_tiles
from ballotocr.methods.loop import Progress, quietly
from ballotocr.training.render import MIRRORED, render
from ballotocr.training.samples import Sample

MIX = {
    "tick": 0.17,
    "circle": 0.14,
    "cross": 0.16,
    "slash": 0.09,
    "backslash": 0.04,
    "dash": 0.04,
    "filled": 0.03,
    "other": 0.33,
}
"""Each shape's share of a corpus. Odd marks are far more varied than the rest, and slashes are close to ticks."""

PEOPLES_SHARE = 0.6  # of a shape's crops, where there are samples enough
SAMPLES_ENOUGH = 200  # of one shape; fewer get a smaller share, so that they are not learnt by heart


Drawn = tuple[np.ndarray, int, str]
"""A crop, its shape's place in NAMES, and its source."""


@dataclass(frozen=True)
class Corpus:
    tiles: np.ndarray
    shapes: np.ndarray  # places in NAMES, or UNLABELLED
    sources: np.ndarray

    def __len__(self) -> int:
        return len(self.shapes)

    def __getitem__(self, which: np.ndarray | slice) -> "Corpus":
        return Corpus(self.tiles[which], self.shapes[which], self.sources[which])

    def __add__(self, other: "Corpus") -> "Corpus":
        return Corpus(
            *map(
                np.concatenate, ((self.tiles, other.tiles), (self.shapes, other.shapes), (self.sources, other.sources))
            )
        )

    def features(self, of_tiles: Callable[[np.ndarray], np.ndarray], progress: Progress = quietly) -> np.ndarray:
        rows = []
        for start in range(0, len(self), BATCH):
            rows.append(of_tiles(self.tiles[start : start + BATCH]))
            progress(min(start + BATCH, len(self)), len(self))
        return np.concatenate(rows)

    @cached_property
    def measures(self) -> np.ndarray:
        return self.features(describe)


def corpus_of(drawn: Iterator[Drawn], count: int, progress: Progress = quietly) -> Corpus:
    corpus = Corpus(np.empty((count, SIDE, SIDE), np.uint8), np.empty(count, int), np.empty(count, object))
    for start in range(0, count, BATCH):
        batch = slice(start, start + BATCH)
        crops, corpus.shapes[batch], corpus.sources[batch] = zip(*islice(drawn, BATCH), strict=True)
        corpus.tiles[batch] = to_tiles(crops)
        progress(start + len(crops), count)
    return corpus


def draw(samples: Sequence[Sample], count: int, rng: np.random.Generator) -> Iterator[Drawn]:
    """Crops of every shape in the shares of MIX, in random order."""
    shapes = rng.choice(len(NAMES), count, p=[MIX[name] for name in NAMES])
    picks = [iter(_picks(samples, name, int((shapes == index).sum()), rng)) for index, name in enumerate(NAMES)]
    for index in shapes:
        shape, sample = NAMES[index], next(picks[index])
        if sample is None:
            yield render(strokes(shape, rng), shape, rng), index, "synthetic"
        else:
            either_way = MIRRORED.get(shape) == shape and rng.random() < 0.3
            yield render(sample.mark, shape, rng, mirror=sample.shape != shape or either_way), index, sample.source


def redraw(samples: Sequence[Sample], count: int, rng: np.random.Generator) -> Iterator[Drawn]:
    """Crops of these samples alone, each about equally often."""
    for place in np.resize(rng.permutation(len(samples)), count).tolist():
        sample = samples[place]
        yield render(sample.mark, sample.shape, rng), NAMES.index(sample.shape), sample.source


def _picks(samples: Sequence[Sample], shape: str, count: int, rng: np.random.Generator) -> list[Sample | None]:
    """A sample to redraw for each crop of this shape, or None for a synthetic mark."""
    pool = [sample for sample in samples if shape in (sample.shape, MIRRORED.get(sample.shape))]
    if not pool:
        return [None] * count
    sizes = Counter(sample.source for sample in pool)
    weights = np.array([sizes[sample.source] ** -0.5 for sample in pool])  # a large source must not drown a small one
    share = PEOPLES_SHARE * min(1, len(pool) / SAMPLES_ENOUGH) ** 0.5
    chosen = rng.choice(len(pool) + 1, count, p=[*(share * weights / weights.sum()), 1 - share])
    return [pool[index] if index < len(pool) else None for index in chosen]
