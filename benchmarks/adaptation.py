"""Which way of learning from one election's review helps most: retraining, or semi-supervised learning?

    python -m benchmarks.adaptation SAMPLES... [--reviewed 100] [--size 20000]

The model at hand knows only synthetic marks, and the election is in people's handwriting, from SAMPLES. A few of the
marks that it sends to review are decided; 3,000 others stay unlabelled. Each contender is what `train-nmf
--from-count` does with those, and is tested on other writers.
"""

from pathlib import Path
from time import process_time

import click
import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from ballotocr.marks.model import IS_KIND, Model
from ballotocr.marks.tiles import NAMES
from ballotocr.training.adapt import MOST_UNDECIDED, SOURCE, Election, adapt
from ballotocr.training.corpus import Drawn, corpus_of, draw
from ballotocr.training.samples import Part, Sample, load_samples, part_of
from ballotocr.training.trainer import Recipe, draw_corpora, silently, train
from ballotocr.training.trial import Trial

TEST_MARKS = 6_000
CONTENDERS = {
    "Going on from the model, with the reviewed": (None, False),
    "Retraining, with the reviewed": (Recipe(), False),
    "`alpha-cnmf`, with the reviewed": (Recipe(method="alpha-cnmf"), False),
    "`alpha-cnmf`, with the unreviewed too": (Recipe(method="alpha-cnmf"), True),
    "`lclrr`, with the reviewed": (Recipe(classifier="lclrr"), False),
    "`lclrr`, with the unreviewed too": (Recipe(classifier="lclrr"), True),
}


def peoples_marks(samples: list[Sample], part: Part, count: int, rng: np.random.Generator) -> list[Drawn]:
    drawn = draw([sample for sample in samples if sample.part == part], 3 * count, rng)
    return [mark for mark in drawn if mark[2] != "synthetic"][:count]


def review(model: Model, marks: list[Drawn], count: int) -> Election:
    """A person decides the first `count` marks that the model doubts."""
    probabilities = model.read([crop for crop, _, _ in marks])[0][:, : len(NAMES)]
    asked = np.flatnonzero((probabilities @ IS_KIND).max(axis=1) < model.threshold)
    # Drawn corpora are a third doodles. An election's review has about as many doodles as real marks.
    odd = np.array([NAMES[marks[index][1]] == "other" for index in asked])
    asked = np.concatenate([asked[odd][: count // 2], asked[~odd][: count // 2]])
    decided = [Sample(NAMES[marks[index][1]], SOURCE, part_of(str(index)), marks[index][0]) for index in asked]
    return Election(decided, [marks[index][0] for index in np.delete(np.arange(len(marks)), asked)][:MOST_UNDECIDED])


@click.command(help=__doc__)
@click.argument("paths", metavar="SAMPLES...", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--reviewed", default=100, show_default=True)
@click.option("--size", default=20_000, show_default=True, help="Training marks, as for train-nmf.")
def main(paths: tuple[Path, ...], reviewed: int, size: int) -> None:
    cv2.setNumThreads(1)
    threadpool_limits(1)
    samples, rng = load_samples(paths), np.random.default_rng(0)
    unseen = peoples_marks(samples, "test", TEST_MARKS, rng)
    test = corpus_of(iter(unseen), len(unseen))

    def report(name: str, model: Model, began: float) -> None:
        seconds, trial = process_time() - began, Trial.of(model, test)
        own, fixed = trial.at(model.threshold), trial.at(trial.threshold_for(0.05))
        click.echo(
            f"| {name} | {own.review_share:.1%} | {own.wrong}/{own.marks} | {own.odd_share:.1%} "
            f"| {fixed.wrong} and {fixed.odd_share:.1%} | {seconds:.0f} |"
        )

    click.echo("| Model | Review | Wrong | Odd marks counted | The last two, at 5% review | Seconds |")
    click.echo("| --- " * 6 + "|")
    synthetic, began = draw_corpora([], size, test=test), process_time()
    current = train(synthetic, Recipe())
    report("Not adapted", current, began)
    election = review(current, peoples_marks(samples, "train", MOST_UNDECIDED + reviewed, rng), reviewed)
    corpora = draw_corpora(election.decided, size, test=test)
    for name, (recipe, semi_supervised) in CONTENDERS.items():
        began, lessons = process_time(), election if semi_supervised else election._replace(undecided=[])
        report(name, adapt(current, corpora, lessons, recipe, silently), began)


if __name__ == "__main__":
    main()
