from contextlib import closing
from pathlib import Path
from typing import Any

import click

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
SOME_SET_ASIDE = 3


@click.command()
@click.argument("images", nargs=-1, required=True, type=click.Path(exists=True, path_type=Path))
@click.option("--layout", "layouts", required=True, multiple=True, type=FILE, help="Once for each ballot style.")
@click.option("--out", "folder", default="count", show_default=True, type=click.Path(path_type=Path), help="The count.")
@click.option("--jobs", type=click.IntRange(1, 1024), help="Worker processes.  [default: one for each core]")
@click.option("--model", type=FILE, help="A model from train-nmf.  [default: the embedded one]")
@click.option("--quiet", "-q", is_flag=True, help="Print only what needs attention, and only once.")
@click.option("--keep/--no-keep", default=True, show_default=True, help="Keep each file's bytes in the count.")
@click.option(
    "--timeout",
    default=20.0,
    show_default=True,
    type=click.FloatRange(0, 86_400, min_open=True),
    metavar="SECONDS",
    help="Set aside an image that takes longer.",
)
@click.option("--scheduler", metavar="ADDRESS", help="Read on the Dask cluster with this scheduler.")
def command(quiet: bool, **options: Any) -> None:
    """Read the images that are not yet in the count, and update its CSV files.

    IMAGES are folders or files: JPEG, PNG, BMP, WebP, HEIC, PNM, TIFF or PDF. Each sub-folder is a batch.

    \b
    Exit status: 0 done; 1 failed; 2 bad usage or layout;
    3 done, but an image was set aside; 75 another scan holds the count.
    """
    from ballotocr.batch.scan import Options, scan
    from ballotocr.cli._result import print_result
    from ballotocr.cli._scan_report import ScanReport

    with closing(ScanReport(quiet)) as report:
        before, after = scan(Options(**options), report)
    report.finish(before, after)
    if not quiet:
        print_result(after)
    if report.failed or report.set_aside:
        raise SystemExit(1 if report.failed else SOME_SET_ASIDE)
