from pathlib import Path

import click

from ballotocr.cli._count import count_argument, layouts_option
from ballotocr.errors import UsageError


@click.command()
@count_argument
@layouts_option
def command(folder: Path, layouts: tuple[Path, ...]) -> None:
    """Open an empty count and print its zero report.

    Do this before the first scan, in front of the observers.
    """
    from ballotocr.cli._result import print_result
    from ballotocr.count.binding import open_for_scan
    from ballotocr.count.store import scan_lock
    from ballotocr.export.files import write_files
    from ballotocr.layout.load import load_forms

    forms = load_forms(layouts)
    with scan_lock(folder), open_for_scan(folder, forms) as count:
        result = write_files(count)
    if result.total.images:
        raise UsageError(f"the count in `{folder}` is not empty (images: {result.total.images}); name a new folder")
    print_result(result)
