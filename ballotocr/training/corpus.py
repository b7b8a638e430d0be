"""Sets of crops to learn from or to measure on: people's marks, redrawn many ways, mixed with synthetic ones."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np

from ballotocr.marks.synthetic import strokes
from ballotocr.marks.tiles import NAMES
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


def draw(samples: Sequence[Sample], count: int, rng: np.random.Generator) -> Iterator[tuple[np.ndarray, int, str]]:
    """Yields `count` times a crop, its index in NAMES and its source, in random order."""
    shapes = rng.choice(len(NAMES), count, p=[MIX[name] for name in NAMES])
    picks = [iter(_picks(samples, name, int((shapes == index).sum()), rng)) for index, name in enumerate(NAMES)]
    for index in shapes:
        shape, sample = NAMES[index], next(picks[index])
        if sample is None:
            yield render(strokes(shape, rng), shape, rng), index, "synthetic"
        else:
            either_way = MIRRORED.get(shape) == shape and rng.random() < 0.3
            yield render(sample.mark, shape, rng, mirror=sample.shape != shape or either_way), index, sample.source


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
