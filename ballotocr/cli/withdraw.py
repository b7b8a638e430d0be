from pathlib import Path

import click

from ballotocr.cli._count import by_option, changing, count_argument


@click.command()
@click.argument("batch")
@count_argument
@click.option("--reason", default="", help="Why, for the log. Required, except with --undo.")
@click.option("--undo", is_flag=True, help="Put a withdrawn batch back into the count.")
@by_option
def command(batch: str, folder: Path, reason: str, undo: bool, who: str | None) -> None:
    """Take a batch out of the totals, on the record.

    Its images stay in the count as evidence. Scan the paper again, into the same folder or another, and the new
    images are counted.
    """
    from ballotocr.cli._result import counted
    from ballotocr.count.officer import reinstate, withdraw

    batch = batch.rstrip("/")
    with changing(folder) as count:
        images, copied = (reinstate(count, batch, who), 0) if undo else withdraw(count, batch, reason, who)
    click.echo(f"{'Reinstated' if undo else 'Withdrew'} {counted(images, 'image')} of the batch {batch}.")
    if copied:
        click.echo(f"Still in the count, as copies in other batches: {counted(copied, 'sheet')}.")
