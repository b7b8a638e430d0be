"""Sets of crops to learn from or to measure on: people's marks, redrawn many ways, mixed with synthetic ones."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cache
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
LOT = 8 * BATCH  # marks that a worker draws at a time: about a seventh of a second


Drawn = tuple[np.ndarray, int, str]
"""A crop, its shape's place in NAMES, and its source."""

Order = tuple[int, Sample | None]
"""A shape's place in NAMES, and the sample to redraw as it, or None for a synthetic mark."""


@dataclass(frozen=True)
class Corpus:
    tiles: np.ndarray
    measures: np.ndarray  # what the structural stage sees of each tile
    shapes: np.ndarray  # places in NAMES, or UNLABELLED
    sources: np.ndarray

    def __len__(self) -> int:
        return len(self.shapes)

    def __getitem__(self, which: np.ndarray | slice) -> "Corpus":
        return Corpus(*(column[which] for column in self._columns))

    def __setitem__(self, which: slice, part: "Corpus") -> None:
        for column, values in zip(self._columns, part._columns, strict=True):
            column[which] = values

    def __add__(self, other: "Corpus") -> "Corpus":
        return _joined([self, other], len(self) + len(other))

    @property
    def _columns(self) -> tuple[np.ndarray, ...]:
        return self.tiles, self.measures, self.shapes, self.sources

    def features(self, of_tiles: Callable[[np.ndarray], np.ndarray], progress: Progress = quietly) -> np.ndarray:
        rows = []
        for start in range(0, len(self), BATCH):
            rows.append(of_tiles(self.tiles[start : start + BATCH]))
            progress(min(start + BATCH, len(self)), len(self))
        return np.concatenate(rows)


def corpus_of(drawn: Iterator[Drawn], count: int, progress: Progress = quietly) -> Corpus:
    def batch() -> Corpus:
        crops, shapes, sources = zip(*islice(drawn, BATCH), strict=True)
        tiles = to_tiles(crops)
        return Corpus(tiles, describe(tiles), np.array(shapes), np.array(sources, object))

    return _joined((batch() for _ in range(0, count, BATCH)), count, progress)


def draw_corpus(
    samples: Sequence[Sample], count: int, rng: np.random.Generator, pool: Executor, progress: Progress = quietly
) -> Corpus:
    """A corpus such as `draw` gives, made in lots. Each lot has its own stream, so any pool gives the same marks."""
    orders = _orders(samples, count, rng)
    lots = [orders[start : start + LOT] for start in range(0, count, LOT)]
    return _joined(pool.map(_lot, lots, rng.spawn(len(lots))), count, progress)


def _lot(orders: list[Order], rng: np.random.Generator) -> Corpus:
    return corpus_of((_drawn(order, rng) for order in orders), len(orders))


def _joined(parts: Iterable[Corpus], count: int, progress: Progress = quietly) -> Corpus:
    """Filled in as the parts come, since concatenating them would hold every mark twice."""
    tiles = np.empty((count, SIDE, SIDE), np.uint8)
    corpus = Corpus(
        tiles, np.empty((count, _measure_count()), np.float32), np.empty(count, int), np.empty(count, object)
    )
    done = 0
    for part in parts:
        corpus[done : done + len(part)] = part
        done += len(part)
        progress(done, count)
    return corpus


@cache
def _measure_count() -> int:
    return describe(to_tiles([np.eye(SIDE, dtype=np.uint8)])).shape[1]


def draw(samples: Sequence[Sample], count: int, rng: np.random.Generator) -> Iterator[Drawn]:
    """Crops of every shape in the shares of MIX, in random order."""
    return (_drawn(order, rng) for order in _orders(samples, count, rng))


def _orders(samples: Sequence[Sample], count: int, rng: np.random.Generator) -> list[Order]:
    shapes = rng.choice(len(NAMES), count, p=[MIX[name] for name in NAMES])
    picks = [iter(pick_samples(samples, name, int((shapes == index).sum()), rng)) for index, name in enumerate(NAMES)]
    return [(index, next(picks[index])) for index in shapes.tolist()]


def _drawn(order: Order, rng: np.random.Generator) -> Drawn:
    index, sample = order
    shape = NAMES[index]
    if sample is None:
        return render(strokes(shape, rng), shape, rng), index, "synthetic"
    either_way = MIRRORED.get(shape) == shape and rng.random() < 0.3
    return render(sample.mark, shape, rng, mirror=sample.shape != shape or either_way), index, sample.source


def redraw(samples: Sequence[Sample], count: int, rng: np.random.Generator) -> Iterator[Drawn]:
    """Crops of these samples alone, each about equally often."""
    for place in np.resize(rng.permutation(len(samples)), count).tolist():
        sample = samples[place]
        yield render(sample.mark, sample.shape, rng), NAMES.index(sample.shape), sample.source


def pick_samples(samples: Sequence[Sample], shape: str, count: int, rng: np.random.Generator) -> list[Sample | None]:
    """A sample to redraw for each crop of this shape, or None for a synthetic mark."""
    pool = [sample for sample in samples if shape in (sample.shape, MIRRORED.get(sample.shape))]
    if not pool:
        return [None] * count
    sizes = Counter(sample.source for sample in pool)
    weights = np.array([sizes[sample.source] ** -0.5 for sample in pool])  # a large source must not drown a small one
    share = PEOPLES_SHARE * min(1, len(pool) / SAMPLES_ENOUGH) ** 0.5
    chosen = rng.choice(len(pool) + 1, count, p=[*(share * weights / weights.sum()), 1 - share])
    return [pool[index] if index < len(pool) else None for index in chosen]
