from pathlib import Path

import click

from ballotocr.cli import _training as shared
from ballotocr.errors import UsageError
from ballotocr.methods import CLASSIFIERS, DEFAULT_CLASSIFIER, DEFAULT_METHOD, METHODS

OUTPUT = click.Path(dir_okay=False, writable=True, path_type=Path)


@click.command()
@shared.samples_argument
@click.option("--method", type=click.Choice(list(METHODS)), help=f"How to find features.  [default: {DEFAULT_METHOD}]")
@click.option(
    "--classifier", type=click.Choice(list(CLASSIFIERS)), help=f"How to name them.  [default: {DEFAULT_CLASSIFIER}]"
)
@click.option("--out", default="model.npz", show_default=True, type=OUTPUT, help="The file for `scan --model`.")
@click.option("--size", default=40_000, show_default=True, type=shared.SIZE, help="Training marks to draw.")
@click.option("--rank", type=shared.RANK, help="Features to find.  [default: 96]")
@click.option("--seed", default=0, show_default=True, type=click.IntRange(0))
@click.option("--basis", type=OUTPUT, help="Also draw the basis images, in this PNG file.")
@click.option(
    "--from-count",
    metavar="DIR",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="Learn from the decisions made in this count's review.",
)
@click.option("--model", type=shared.MODEL_FILE, help="With --from-count: the current model.  [default: embedded]")
def command(
    samples: tuple[Path, ...],
    method: str | None,
    classifier: str | None,
    out: Path,
    size: int,
    rank: int | None,
    seed: int,
    basis: Path | None,
    from_count: Path | None,
    model: Path | None,
) -> None:
    """Train a model that names the shapes of marks.

    It learns from built-in synthetic marks and from any SAMPLES: folders of pictures named by shape (tick/1.png),
    .jsonl.gz pen trajectories or .npz pictures. Some writers are held out, to set the review threshold and to test.

    With --from-count it goes on from the current model, unless --method, --classifier or --rank asks for a new one.
    """
    from ballotocr.marks.model import load_model
    from ballotocr.training.basis import basis_picture
    from ballotocr.training.samples import load_samples
    from ballotocr.training.trainer import Recipe, draw_corpora, train
    from ballotocr.training.trial import Trial

    if model and not from_count:
        raise UsageError("--model names the model that --from-count goes on from. Use --out to name the new one.")
    for file in filter(None, (out, basis)):
        file.parent.mkdir(parents=True, exist_ok=True)
    recipe = Recipe(method or DEFAULT_METHOD, classifier or DEFAULT_CLASSIFIER, rank or Recipe.rank, seed)
    current = load_model(model) if from_count else None
    labelled = load_samples(samples)

    with shared.shown_steps() as steps:
        if from_count and current:
            from ballotocr.training.adapt import adapt, marks_of_count

            election = marks_of_count(from_count, current, steps("Cutting out the decided marks"))
            corpora = draw_corpora(labelled + election.decided, size, seed, steps)
            trained = adapt(current, corpora, election, recipe if method or classifier or rank else None, steps)
        else:
            corpora = draw_corpora(labelled, size, seed, steps)
            trained = train(corpora, recipe, steps)
        steps("Testing")
        trial = Trial.of(trained, corpora.test)

    partial = out.with_name(f".{out.name}.partial")  # a scan from cron must never load half a model
    partial.write_bytes(trained.to_bytes())
    partial.replace(out)
    if basis:
        basis.write_bytes(basis_picture(trained.method.basis()))

    click.echo(f"Held-out accuracy: {trial.accuracy:.2%} of {trial.is_mark.sum()} ticks, circles, crosses and bars")
    shared.print_confusion(trial)
    shared.print_stages(trial, trained.threshold)
    shared.print_sources(trial, corpora.test.sources, trained.threshold)
    if current:
        shared.print_change(current, trained, {"decisions": election.held_out, "all sources": corpora.test})
    click.echo(f"\nWrote {out} ({trained.method_name}, {trained.nmf.name}). Use it with: ballotocr scan --model {out}")
