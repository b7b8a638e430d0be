from pathlib import Path

import click

from ballotocr.cli._count import by_option, changing, count_argument


@click.command()
@count_argument
@click.option(
    "--ballots",
    type=click.IntRange(min=0),
    help="How many ballots there are, by hand or from the register. Required unless there is a manifest.",
)
@by_option
def command(folder: Path, ballots: int | None, who: str | None) -> None:
    """Make the result final.

    Nothing may be pending or set aside, and the ballots counted must agree with an independent number. A closed count
    takes no more scans or decisions.
    """
    from ballotocr.cli._result import print_result
    from ballotocr.count.officer import close
    from ballotocr.count.results import result_of

    with changing(folder, between_scans=True) as count:
        close(count, ballots, who)
        result = result_of(count)
    print_result(result)
