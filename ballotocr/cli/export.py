import pkgutil
import sys
from contextlib import nullcontext
from pathlib import Path

import click

from ballotocr.cli._count import count_argument
from ballotocr.errors import UsageError

EXPORTS = {
    "marks": "listings:marks",
    "sheets": "listings:sheets",
    "batches": "listings:batch_tallies",
    "cvr": "cvr:report",
    "arlo-manifest": "arlo:manifest",
    "arlo-tallies": "arlo:batch_tallies",
}


@click.command()
@click.argument("what", metavar="WHAT", type=click.Choice(list(EXPORTS)))
@count_argument
@click.option("--out", type=click.Path(dir_okay=False, path_type=Path), help="Write to this file instead.")
def command(what: str, folder: Path, out: Path | None) -> None:
    """Write the details of a count to standard output.

    \b
    WHAT is one of:
      marks          every cell of every image read (CSV)
      sheets         every image seen, and what became of it (CSV)
      batches        the tally of each batch (CSV)
      cvr            cast vote records (NIST SP 1500-103 JSON)
      arlo-manifest  the ballot manifest for an Arlo audit (CSV)
      arlo-tallies   the batch tallies for an Arlo audit (CSV)

    With --out, CSV starts with a byte-order mark. Spreadsheets and Arlo need it to show names that are not ASCII.
    """
    from ballotocr.count.store import DATABASE, Count
    from ballotocr.export.files import FILES
    from ballotocr.export.spreadsheet import BYTE_ORDER_MARK

    if out and out.resolve().parent == folder.resolve() and out.name.startswith((DATABASE, *FILES)):
        raise UsageError(f"{out} is one of the count's own files; give --out another name")
    export = pkgutil.resolve_name(f"ballotocr.export.{EXPORTS[what]}")
    with (
        Count.open(folder) as count,
        count.decoding(),
        out.open("wb") if out else nullcontext(sys.stdout.buffer) as file,
    ):
        if out and what != "cvr":
            file.write(BYTE_ORDER_MARK.encode())
        file.writelines(text.encode() for text in export(count))
        file.flush()
