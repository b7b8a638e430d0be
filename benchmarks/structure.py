"""Which confidence lets the structural stage settle most marks: a table, probability trees, or a perceptron?

    python benchmarks/structure.py [SAMPLES...] [--size 100000]

Each learns from the same marks, and is calibrated and given its threshold as in `train-nmf`.
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

from ballotocr.marks.structure import measure
from ballotocr.marks.tiles import NAMES
from ballotocr.methods import make_classifier
from ballotocr.training.calibration import STRUCTURE_BUDGET, calibrate, threshold_of
from ballotocr.training.corpus import Corpus
from ballotocr.training.samples import load_samples
from ballotocr.training.trainer import Corpora, draw_corpora, train_structure
from ballotocr.training.trial import Trial

Scores = Callable[[np.ndarray], np.ndarray]

TREE_LEVELS = 8
TABLE_LEVELS = 4
TABLE_MEASURES = (
    *("ends", "loops", "pieces", "line width", "direction sine", "left arm"),
    *("corner worst misfit", "crossing worst misfit", "ring worst misfit"),
)


def steps_of(measures: np.ndarray, levels: int) -> np.ndarray:
    return np.quantile(measures, np.arange(1, levels) / levels, axis=0)


def table(train: Corpus) -> Scores:
    """The simple alternative: how often each shape had exactly these grades."""
    names = list(measure(train.tiles[:1]))
    columns = [names.index(name) for name in TABLE_MEASURES]
    steps = steps_of(train.measures[:, columns], TABLE_LEVELS)

    def row(measures: np.ndarray) -> np.ndarray:
        return (measures[:, None, columns] > steps).sum(axis=1) @ TABLE_LEVELS ** np.arange(len(columns))

    counts = np.full((TABLE_LEVELS ** len(columns), len(NAMES)), 0.05)
    np.add.at(counts, (row(train.measures), train.shapes), 1)
    return lambda measures: np.log(counts[row(measures)])


def tree(name: str, train: Corpus) -> Scores:
    """Each measure becomes the answers to "is it above this step?"."""
    steps = steps_of(train.measures, TREE_LEVELS)

    def bits(measures: np.ndarray) -> np.ndarray:
        return (measures[:, None] > steps).reshape(len(measures), -1).astype(np.float32)

    classifier = make_classifier(name).fit(bits(train.measures), train.shapes)
    return lambda measures: classifier.decision_function(bits(measures))


def report(name: str, scores: Scores, corpora: Corpora) -> None:
    _, calibration, test = corpora
    stage = calibrate(name, make_classifier("perceptron"), scores(calibration.measures), calibration.shapes)
    held_out, trial = (
        Trial(corpus.shapes, stage.calibrated(scores(corpus.measures)), np.ones(len(corpus), bool))
        for corpus in (calibration, test)
    )
    # No least threshold: a contender is judged by the order in which it trusts marks, not by how sure it is.
    rates = trial.at(threshold_of(held_out, held_out.settled, STRUCTURE_BUDGET._replace(least_threshold=0)))
    start = time.process_time()
    for first in range(0, 2000, 20):
        scores(test.measures[first : first + 20])
    microseconds = (time.process_time() - start) * 1e6 / 2000
    print(
        f"| {name} | {trial.accuracy:.2%} | {1 - rates.review_share:.1%} | {rates.wrong}/{rates.marks} "
        f"| {rates.odd_counted}/{rates.odd} | {microseconds:.1f} |"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("samples", nargs="*", type=Path)
    parser.add_argument("--size", type=int, default=100_000)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    corpora = draw_corpora(load_samples(arguments.samples), arguments.size)
    print("| Confidence | Accuracy | Settled | Wrong | Odd marks settled | µs a mark |\n" + "| --- " * 6 + "|")
    report("table of grades", table(corpora.train), corpora)
    for name in "chow-liu", "large-node":
        report(name, tree(name, corpora.train), corpora)
    report("perceptron", train_structure(corpora).stage.classifier.decision_function, corpora)


if __name__ == "__main__":
    main()
