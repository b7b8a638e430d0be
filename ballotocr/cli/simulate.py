from pathlib import Path
from typing import Any

import click

SHARE = click.FloatRange(0, 1)


def up_to(most: float) -> click.FloatRange:
    return click.FloatRange(0, most)


@click.command()
@click.option("--layout", required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--count", default=20, show_default=True, type=click.IntRange(1, 1_000_000), help="Ballots to make.")
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="A new folder.")
@click.option("--seed", default=0, show_default=True, type=click.IntRange(0), help="The same seed gives the same deck.")
@click.option("--jobs", type=click.IntRange(1), help="Cores to use.  [default: all]")
@click.option(
    "--preset",
    default="office",
    show_default=True,
    type=click.Choice(["clean", "office", "bitonal", "colour", "rough", "photo", "fax"]),
    help="Sets all the options from --format on.",
)
@click.option(
    "--samples",
    multiple=True,
    type=click.Path(exists=True, path_type=Path),
    help="People's marks to draw with, in any form that train-nmf takes. Only the held-out fifth is used.",
)
@click.option("--overvotes", type=SHARE, help="Share of contests overvoted.")
@click.option("--blanks", type=SHARE, help="Share of contests left unmarked.")
@click.option("--odd-marks", type=SHARE, help="Share of marks that are doodles or cancelled.")
@click.option("--format", "file_format", type=click.Choice(["jpeg", "png", "tiff", "pdf"]))
@click.option("--quality", type=click.IntRange(1, 100), help="JPEG quality.")
@click.option("--dpi", type=click.FloatRange(50, 600))
@click.option("--aspect", type=click.FloatRange(0.25, 2), help="Vertical over horizontal resolution.")
@click.option("--mode", type=click.Choice(["grey", "colour", "bitonal"]))
@click.option("--pen", "pens", multiple=True, type=click.Choice(["black", "blue", "red", "pencil", "felt"]))
@click.option("--paper", type=click.Choice(["white", "pink", "yellow", "blue", "green"]))
@click.option("--shaded-rows/--no-shaded-rows", default=None, help="On pages that have no blank.")
@click.option("--backing", type=click.IntRange(0, 255), help="Grey level behind the sheet, but for a desk.")
@click.option("--desk/--no-desk", default=None, help="A desk behind the sheet.")
@click.option("--margin", type=up_to(100), help="Backing seen around the sheet, mm.")
@click.option("--skew", type=up_to(45), help="Most skew, degrees.")
@click.option("--shift", type=up_to(100), help="Most displacement, mm.")
@click.option("--scale", type=click.FloatRange(0.5, 1.2), help="Furthest print scale from 1.")
@click.option("--feed", type=up_to(5), help="Most uneven feed, mm.")
@click.option("--perspective", type=SHARE, help="Most foreshortening.")
@click.option("--bend", type=up_to(20), help="Most curl, mm.")
@click.option("--shadow", type=SHARE, help="Most light lost.")
@click.option("--show-through", type=SHARE, help="Darkest print from the back.")
@click.option("--toner", type=SHARE, help="Least toner left.")
@click.option("--dust", type=click.IntRange(0, 100_000), help="Most specks on a sheet.")
@click.option("--blur", type=up_to(2), help="Blur, mm.")
@click.option("--noise", type=up_to(50), help="Sensor noise, grey levels.")
@click.option("--upside-down", type=SHARE, help="Share of sheets upside down.")
@click.option("--sideways", type=SHARE, help="Share of sheets on their side.")
@click.option("--black-backing", type=SHARE, help="Share of sheets on a black backing.")
@click.option("--corners", type=SHARE, help="Share of sheets with a torn or folded corner.")
@click.option("--folds", type=SHARE, help="Share of sheets folded through a cell.")
@click.option("--streaks", type=SHARE, help="Share of sheets streaked through a cell.")
@click.option("--photocopies", type=SHARE, help="Share of sheets that are photocopies of the form.")
@click.option("--seal", type=SHARE, help="Share of sheets with a red seal over cells.")
def command(layout: Path, count: int, out: Path, seed: int, jobs: int | None, preset: str, **options: Any) -> None:
    """Write a deck of test ballots whose marks are known.

    The folder gets ballot.yaml, images/ and truth.csv. Scan it to try a layout before the day.
    """
    from dataclasses import replace

    import cv2

    from ballotocr.layout.load import load_form
    from ballotocr.paper.simulate import PRESETS, Electorate, write_deck
    from ballotocr.paper.simulate.handwriting import SampledHandwriting

    cv2.setNumThreads(1)
    given = {name: value for name, value in options.items() if value not in (None, ())}
    voting: dict[str, Any] = {name: given.pop(name) for name in ("overvotes", "blanks", "odd_marks") if name in given}
    form = load_form(layout)
    if samples := given.pop("samples", None):
        voting["handwriting"] = handwriting = SampledHandwriting(samples)
        if lacking := handwriting.lacking(form.layout):
            click.echo(f"The samples hold no held-out {', '.join(lacking)}; those marks are synthetic.", err=True)
    write_deck(form, count, out, replace(PRESETS[preset], **given), Electorate(**voting), seed, jobs)
    click.echo(f"Wrote the ballots to {out / 'images'} and their true marks to {out / 'truth.csv'}.")
