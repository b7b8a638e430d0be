from itertools import product
from pathlib import Path

import click

from ballotocr.cli import _training as shared
from ballotocr.methods import CLASSIFIERS, DEFAULT_CLASSIFIER, DEFAULT_METHOD, METHODS

REVIEW_SHARE = 0.02


@click.command()
@shared.samples_argument
@click.option("--method", "methods", multiple=True, type=click.Choice([*METHODS, "all"]), help="Repeat for several.")
@click.option("--classifier", "classifiers", multiple=True, type=click.Choice([*CLASSIFIERS, "all"]), help="Likewise.")
@click.option("--model", "models", multiple=True, type=shared.MODEL_FILE, help="A trained model to measure.")
@click.option("--embedded", is_flag=True, help="Measure the embedded model.")
@click.option(
    "--hold-out", metavar="SOURCE", multiple=True, help="Test on all of this source, and never learn from it."
)
@click.option("--size", default=20_000, show_default=True, type=shared.SIZE, help="Training marks to draw.")
@click.option("--test-size", default=10_000, show_default=True, type=shared.SIZE, help="Test marks to draw.")
@click.option("--rank", default=96, show_default=True, type=shared.RANK, help="Features to find.")
@click.option("--seed", default=0, show_default=True, type=click.IntRange(0))
@click.option("--details", is_flag=True, help="Also each model's stages, sources, confusion and review curve.")
def command(
    samples: tuple[Path, ...],
    methods: tuple[str, ...],
    classifiers: tuple[str, ...],
    models: tuple[Path, ...],
    embedded: bool,
    hold_out: tuple[str, ...],
    size: int,
    test_size: int,
    rank: int,
    seed: int,
    details: bool,
) -> None:
    """Compare methods and models on labelled marks that they never learnt.

    SAMPLES are as for train-nmf; without them the marks are synthetic. Every --method is trained with every
    --classifier, and tested on held-out writers, or on the sources named by --hold-out. With nothing named, it
    compares hals and nnmf, each with perceptron and kernel-ridge.
    """
    from ballotocr.marks.model import load_model
    from ballotocr.training.comparison import held_out_corpus, microseconds_a_mark, with_sources_held_out
    from ballotocr.training.samples import load_samples
    from ballotocr.training.trainer import Recipe, draw_corpora, train, train_structure
    from ballotocr.training.trial import Trial

    if not (methods or classifiers or models or embedded):
        methods, classifiers = (DEFAULT_METHOD, "nnmf"), (DEFAULT_CLASSIFIER, "kernel-ridge")
    entrants = {str(path or "embedded"): load_model(path) for path in [*[None] * embedded, *models]}
    labelled = with_sources_held_out(load_samples(samples), hold_out)

    with shared.shown_steps() as steps:
        test = held_out_corpus(labelled, test_size, seed, steps("Drawing test marks"))
        if methods or classifiers:
            corpora = draw_corpora(labelled, size, seed, steps, test)
            structure = train_structure(corpora, seed, steps)
            for method, classifier in product(
                METHODS if "all" in methods else methods or [DEFAULT_METHOD],
                CLASSIFIERS if "all" in classifiers else classifiers or [DEFAULT_CLASSIFIER],
            ):
                recipe = Recipe(method, classifier, rank, seed)
                entrants[f"{method} + {classifier}"] = train(corpora, recipe, steps, structure)
        steps("Testing")
        trials = {name: Trial.of(model, test) for name, model in entrants.items()}

    rows = []
    for name, model in entrants.items():
        trial = trials[name]
        fixed, own = trial.at(trial.threshold_for(REVIEW_SHARE)), trial.at(model.threshold)
        cost = round(microseconds_a_mark(model, test)), round(len(model.to_bytes()) / 1e6, 2)
        at_own = f"{model.threshold:.4f}", f"{own.review_share:.1%}", own.wrong, f"{own.odd_share:.1%}"
        rows.append((name, f"{trial.accuracy:.2%}", fixed.wrong, *at_own, *cost))
        if details:
            click.echo(f"\n== {name} ==")
            shared.print_stages(trial, model.threshold)
            shared.print_sources(trial, test.sources, model.threshold)
            shared.print_confusion(trial)
            shared.print_curve(trial)
    headings = (
        "Model",
        "Accuracy",
        "Wrong at 2% review",
        "Threshold",
        "Review",
        "Wrong",
        "Odd counted",
        "µs a mark",
        "MB",
    )
    title = f"{own.marks} marks and {own.odd} odd marks, held out from {', '.join(sorted(set(test.sources)))}"
    shared.print_table(title, [headings, *rows])
