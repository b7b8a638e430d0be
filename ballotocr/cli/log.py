import json
from pathlib import Path

import click

from ballotocr.cli._count import count_argument


@click.command()
@count_argument
@click.option("--json", "as_json", is_flag=True, help="Print each entry in full, as a line of JSON with its digest.")
def command(folder: Path, as_json: bool) -> None:
    """List everything that has happened to a count."""
    from ballotocr.cli._table import printable
    from ballotocr.count.log import decode_entry
    from ballotocr.count.store import Count
    from ballotocr.export.narrative import describe

    with Count.open(folder) as count:
        for number, body, digest in count.db.execute("SELECT entry, body, digest FROM log ORDER BY entry"):
            if as_json:
                click.echo(json.dumps({"entry": number, "body": body, "digest": digest}, ensure_ascii=False))
            else:
                entry = decode_entry(body)
                click.echo(printable(f"{number:>5}  {entry.at}  {entry.who}  {describe(entry.event)}"))
