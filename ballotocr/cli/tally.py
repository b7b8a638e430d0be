from pathlib import Path

import click

from ballotocr.cli._count import FOLDER
from ballotocr.errors import UsageError


@click.command()
@click.argument("folders", metavar="[DIR]...", type=FOLDER, nargs=-1)
@click.option("--out", type=FOLDER, help="Also write the CSV files into this folder.")
@click.option("--batches", is_flag=True, help="Also account for the sheets of each batch.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def command(folders: tuple[Path, ...], out: Path | None, batches: bool, as_json: bool) -> None:
    """Count again from the stored readings, and print the result.

    DIR is a count, `count` by default. Several are added up: a sheet that they share counts once, and rescans and
    conflicting decisions across them are pending.
    """
    import msgspec

    from ballotocr.cli._result import print_result
    from ballotocr.count.results import result_of
    from ballotocr.count.store import DATABASE, Count
    from ballotocr.export.files import write_files, write_result

    folders = tuple({folder.resolve(): folder for folder in folders}.values()) or (Path("count"),)
    own_folder = out is not None and (out / DATABASE).exists()
    if out and own_folder and [out.resolve()] != [folder.resolve() for folder in folders]:
        raise UsageError(f"{out} is a count with CSV files of its own; give --out another folder")
    if len(folders) > 1:
        from ballotocr.count.merge import merged_result
        from ballotocr.learning.compare import same_print

        result = merged_result(folders, same_print)
    else:
        with Count.open(folders[0]) as count:
            result = result_of(count, afresh=True)
            if own_folder:
                write_files(count)
    if out and not own_folder:
        write_result(result, out)
    if as_json:
        click.echo(msgspec.json.format(msgspec.json.encode(result)).decode())
    else:
        print_result(result, batches)
