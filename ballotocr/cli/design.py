from pathlib import Path

import click


@click.command()
@click.argument("election", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="The folder to write to.")
@click.option(
    "--paper",
    type=click.Choice(["A4", "A5", "A3", "Letter"], case_sensitive=False),
    metavar="[A4|A5|A3|Letter]",
    help="[default: A4, or A3 if a contest needs it]",
)
@click.option("--orientation", type=click.Choice(["portrait", "landscape"]), help="[default: portrait]")
@click.option(
    "--names",
    type=click.Choice(["rows", "columns"]),
    help="Names beside their cells, or written downwards under them.  [default: rows]",
)
@click.option(
    "--language",
    type=click.Choice(["en", "zh-Hans", "zh-Hant"]),
    help="Of the instructions.  [default: that of the titles]",
)
@click.option(
    "--font",
    type=click.Path(exists=True, dir_okay=False, resolve_path=True),
    help="A TrueType font to use before the packaged ones.",
)
def command(election: Path, out: Path, **choices: str | None) -> None:
    """Make a ballot and its layout from a list of candidates.

    ELECTION is a layout with no pages and no cells. Writes ballot.pdf to print, ballot.yaml to scan with, and the
    blanks. The options replace the same keys under `design` in the election.
    """
    from ballotocr.layout.source import Source
    from ballotocr.paper.design.ballot import design
    from ballotocr.paper.design.folder import write_ballot

    ballot = design(Source.read(election), election.parent, **{key: value for key, value in choices.items() if value})
    earlier = write_ballot(ballot, out, election)
    pages = len(ballot.layout.pages)
    click.echo(
        f"Print {out / 'ballot.pdf'} at actual size: {pages} {'page' if pages == 1 else 'pages'} of {ballot.paper}."
    )
    click.echo(f"Scan with --layout {out / 'ballot.yaml'}")
    for remark in ballot.remarks:
        click.echo(remark)
    if earlier:
        click.echo(f"The design that was here is now in {earlier}. Papers printed from it need its layout.")
