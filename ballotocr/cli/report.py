from pathlib import Path

import click

from ballotocr.cli._count import count_argument
from ballotocr.cli._language import language_option


@click.command()
@count_argument
@language_option
@click.option(
    "--refresh",
    metavar="SECONDS",
    type=click.IntRange(1, 86400),
    help="For a hall screen: large type, and the page reloads itself this often.",
)
@click.option(
    "--out", type=click.Path(dir_okay=False, path_type=Path), help="Where to write.  [default: DIR/report.html]"
)
@click.option("--quiet", "-q", is_flag=True, help="Print nothing unless it fails, for cron.")
def command(folder: Path, code: str | None, refresh: int | None, out: Path | None, quiet: bool) -> None:
    """Write the result as one self-contained page, to print and sign or to show in the hall."""
    from ballotocr.count.results import result_of
    from ballotocr.count.store import Count
    from ballotocr.errors import UsageError
    from ballotocr.export.files import replace_file
    from ballotocr.export.report import report_html
    from ballotocr.language import language, language_of

    out = out or folder / "report.html"
    if out.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"the report is a web page, so the name {out} must end in .html")
    with Count.open(folder) as count:
        result, words = result_of(count), language(code or language_of(count.layouts))
    out.parent.mkdir(parents=True, exist_ok=True)
    replace_file(out, report_html(result, words, refresh).encode())
    if not quiet:
        click.echo(f"Wrote {out} ({result.status}).")
