from pathlib import Path

import click

from ballotocr.cli._count import FILE, by_option, changing, count_argument


@click.command()
@click.argument("file", type=FILE)
@count_argument
@click.option("--encoding", default="utf-8", show_default=True, help="The file's text encoding, such as gb18030.")
@by_option
def command(file: Path, folder: Path, encoding: str, who: str | None) -> None:
    """Load how many ballots each batch should hold.

    FILE is a CSV file with the columns `batch` and `ballots`. It takes the place of any earlier manifest.
    """
    from ballotocr.cli._result import print_batches
    from ballotocr.count.manifest import read_manifest
    from ballotocr.count.officer import expect
    from ballotocr.count.results import result_of

    manifest = read_manifest(file, encoding)
    with changing(folder) as count:
        expect(count, manifest, who)
        result = result_of(count)
    print_batches(result)
