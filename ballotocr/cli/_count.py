"""What the commands on a count share."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from ballotocr.count.store import Count

FOLDER = click.Path(file_okay=False, path_type=Path)
FILE = click.Path(exists=True, dir_okay=False, path_type=Path)

count_argument = click.argument("folder", metavar="[DIR]", type=FOLDER, default="count")
by_option = click.option("--by", "who", metavar="NAME", help="Who does this, for the log.  [default: your login name]")
layouts_option = click.option(
    "--layout", "layouts", type=FILE, multiple=True, required=True, help="A layout; repeat it for several styles."
)


@contextmanager
def changing(folder: Path, between_scans: bool = False) -> Iterator["Count"]:
    """Opens a count, and brings its CSV files up to date afterwards."""
    from ballotocr.count.store import Count, scan_lock
    from ballotocr.export.files import write_files

    with Count.open(folder) as count, scan_lock(folder) if between_scans else nullcontext():
        yield count
        write_files(count)
