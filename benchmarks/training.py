"""Times `train-nmf` through the command line, and scores each model on marks that it never learnt.

    python -m benchmarks.training [SAMPLES...] [--size 4000 --size 40000 --size 400000]

The baseline is the embedded model's time to read as many marks as the command draws, at its rate on the scoring marks.
Those are people's held-out marks if there are SAMPLES, and otherwise synthetic.
"""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

import click
import cv2

from ballotocr.marks.model import load_model
from ballotocr.methods.loop import quietly
from ballotocr.training.comparison import held_out_corpus
from ballotocr.training.samples import load_samples
from ballotocr.training.trainer import MOST_HELD_OUT
from ballotocr.training.trial import Trial
from benchmarks.commands import print_heading, print_row
from benchmarks.timing import PROGRAM, cost_of

SCORING_MARKS = 20_000


@click.command(help=__doc__)
@click.argument("samples", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--size", "sizes", multiple=True, default=(4_000, 40_000, 400_000), show_default=True)
def main(samples: tuple[Path, ...], sizes: tuple[int, ...]) -> None:
    test, embedded = held_out_corpus(load_samples(samples), SCORING_MARKS, 0, quietly), load_model(None)
    start = time.process_time()
    embedded.read_tiles(test.tiles)
    a_mark = (time.process_time() - start) / len(test)
    print_heading("`--size`", "Baseline", "Accuracy")
    for size in sizes:
        with TemporaryDirectory() as scratch:
            model = Path(scratch, "model.npz")
            cost = cost_of(PROGRAM, "train-nmf", *samples, "--size", size, "--out", model)
            accuracy = Trial.of(load_model(model), test).accuracy
        drawn = size + min(size, 3 * MOST_HELD_OUT) // 2
        print_row(f"{size:,}", cost, drawn * a_mark, f"{accuracy:.2%}")


if __name__ == "__main__":
    cv2.setNumThreads(1)
    main()
