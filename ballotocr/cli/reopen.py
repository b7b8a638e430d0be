from pathlib import Path

import click

from ballotocr.cli._count import by_option, changing, count_argument


@click.command()
@count_argument
@click.option("--reason", required=True, help="Why, for the log.")
@by_option
def command(folder: Path, reason: str, who: str | None) -> None:
    """Open a closed count again, on the record."""
    from ballotocr.count.officer import reopen

    with changing(folder) as count:
        reopen(count, reason, who)
    click.echo(f"The count in `{folder}` is open again, and its result is provisional.")
