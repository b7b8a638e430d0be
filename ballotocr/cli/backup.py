from pathlib import Path

import click

from ballotocr.cli._count import FOLDER, count_argument


@click.command()
@count_argument
@click.option("--out", type=FOLDER, required=True, help="A new folder, or an earlier backup to bring up to date.")
def command(folder: Path, out: Path) -> None:
    """Copy a count, safely even during a scan.

    The copy is a count like any other.
    """
    from ballotocr.count.copies import back_up
    from ballotocr.count.store import Count
    from ballotocr.export.files import write_files

    with Count.open(folder) as count:
        back_up(count, out)
    with Count.open(out) as copy:
        result = write_files(copy)
    click.echo(f"Backed up to {out}.\nDigest: {result.digest}")
