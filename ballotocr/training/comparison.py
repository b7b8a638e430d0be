"""The common ground on which `evaluate` compares models."""

import time
from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ballotocr.errors import UsageError
from ballotocr.marks.model import IS_KIND, Model
from ballotocr.marks.tiles import tight
from ballotocr.methods.loop import Progress
from ballotocr.training.corpus import Corpus, corpus_of, draw, redraw
from ballotocr.training.samples import Sample

MARKS_A_SHEET = 20
SHEETS_TIMED = 50


def with_sources_held_out(samples: list[Sample], sources: Collection[str]) -> list[Sample]:
    """Makes those sources the whole of the test part. With none, the split by writer stands."""
    known = {sample.source for sample in samples}
    if unknown := set(sources) - known:
        raise UsageError(
            f"No source is named {min(unknown)}. The samples' sources are: {', '.join(sorted(known)) or 'none'}."
        )
    if not sources:
        return samples
    kept = [sample for sample in samples if sample.source not in sources and sample.part != "test"]
    return kept + [replace(sample, part="test") for sample in samples if sample.source in sources]


def held_out_corpus(samples: list[Sample], count: int, seed: int, progress: Progress) -> Corpus:
    """People's held-out marks, each redrawn about equally often; synthetic marks only if there are no samples."""
    rng = np.random.default_rng([seed, count])
    held_out = [sample for sample in samples if sample.part == "test"]
    if samples and all(sample.shape in ("other", "filled") for sample in held_out):
        raise UsageError(
            "No tick, circle, cross or bar is held out. Give more samples, or name a source with --hold-out."
        )
    return corpus_of(redraw(held_out, count, rng) if samples else draw([], count, rng), count, progress)


def microseconds_a_mark(model: Model, corpus: Corpus) -> float:
    """CPU time, reading a sheet's marks at a time as a scan does, without the odd ones, which ballots seldom have."""
    crops = [
        tight(tile)
        for tile in corpus.tiles[IS_KIND[corpus.shapes].any(axis=1)][: MARKS_A_SHEET * SHEETS_TIMED]
        if tile.any()
    ]
    start = time.process_time()
    for first in range(0, len(crops), MARKS_A_SHEET):
        model.read(crops[first : first + MARKS_A_SHEET])
    return (time.process_time() - start) * 1e6 / max(len(crops), 1)
