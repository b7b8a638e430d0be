from pathlib import Path

import click

from ballotocr.cli._count import by_option, changing, count_argument


@click.command()
@count_argument
@click.option("--contest", metavar="ID", required=True, help="The contest with the tie.")
@click.option("--winner", "winners", metavar="NAME", multiple=True, required=True, help="Repeat it for each seat.")
@by_option
def command(folder: Path, contest: str, winners: tuple[str, ...], who: str | None) -> None:
    """Record a lot that was drawn to settle a tie.

    The program draws nothing itself. The lot lapses if the tie changes.
    """
    from ballotocr.count.officer import record_lot

    with changing(folder) as count:
        lot = record_lot(count, contest, winners, who)
    click.echo(f"Elected by lot: {', '.join(lot.winners)} (drawn among {', '.join(lot.tied)}).")
