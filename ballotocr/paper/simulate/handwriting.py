"""Marks that people drew, for simulated voters to copy."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from ballotocr.layout.model import Layout
from ballotocr.marks import synthetic
from ballotocr.paper.simulate.paper import Drawing
from ballotocr.training.samples import load_samples


class SampledHandwriting:
    """Draws only on the samples that training holds out, so that a deck is a fair test of any model."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self.drawings: dict[str, list[Drawing]] = defaultdict(list)
        for sample in load_samples(paths):
            if sample.part == "test":
                self.drawings[sample.shape].append(sample.mark)

    def __call__(self, shape: str, rng: np.random.Generator) -> Drawing:
        drawings = self.drawings.get(shape)
        return drawings[rng.integers(len(drawings))] if drawings else synthetic.strokes(shape, rng)

    def lacking(self, layout: Layout) -> list[str]:
        """The layout's shapes that have to be synthetic. Ovals are always filled by the simulated hand."""
        shapes = {shape for contest in layout.contests for shape in contest.meanings} | {"other"}
        return sorted(shapes - {"filled", *self.drawings})
