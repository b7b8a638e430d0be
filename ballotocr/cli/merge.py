from pathlib import Path

import click

from ballotocr.cli._count import FOLDER, by_option


@click.command()
@click.argument("folders", metavar="DIR...", type=FOLDER, nargs=-1, required=True)
@click.option("--out", type=FOLDER, required=True, help="A folder for the new count.")
@by_option
def command(folders: tuple[Path, ...], out: Path, who: str | None) -> None:
    """Join the counts of several stations into a new count.

    It has the result that `tally DIR...` prints. Use it to review what is pending across stations, and to close,
    report and export the whole election.
    """
    from ballotocr.cli._result import print_result
    from ballotocr.count.copies import merge_into
    from ballotocr.count.store import Count
    from ballotocr.export.files import write_files
    from ballotocr.learning.compare import same_print

    merge_into(folders, out, same_print, who)
    with Count.open(out) as count:
        count.allow_readers()
        print_result(write_files(count))
