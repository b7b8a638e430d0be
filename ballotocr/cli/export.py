import pkgutil
import sys
from pathlib import Path

import click

from ballotocr.cli._count import count_argument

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
def command(what: str, folder: Path) -> None:
    """Write the details of a count to standard output.

    \b
    WHAT is one of:
      marks          every cell of every image read (CSV)
      sheets         every image seen, and what became of it (CSV)
      batches        the tally of each batch (CSV)
      cvr            cast vote records (NIST SP 1500-103 JSON)
      arlo-manifest  the ballot manifest for an Arlo audit (CSV)
      arlo-tallies   the batch tallies for an Arlo audit (CSV)
    """
    from ballotocr.count.store import Count

    export = pkgutil.resolve_name(f"ballotocr.export.{EXPORTS[what]}")
    with Count.open(folder) as count, count.snapshot():
        sys.stdout.buffer.writelines(text.encode() for text in export(count))
        sys.stdout.buffer.flush()
