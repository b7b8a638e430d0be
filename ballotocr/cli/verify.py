import re
from pathlib import Path

import click

from ballotocr.cli._count import count_argument
from ballotocr.errors import BallotError, UsageError


@click.command()
@count_argument
@click.option("--digest", help="A digest written down earlier, or its first 12 digits or more: the log must hold it.")
def command(folder: Path, digest: str | None) -> None:
    """Check that a count is intact, and print its digest.

    Checks the log's chain, rebuilds every total from the log and the stored readings, compares the CSV files and
    rehashes the images that are present.
    """
    from tqdm import tqdm

    from ballotocr.cli._result import counted
    from ballotocr.count.store import Count
    from ballotocr.count.verify import entry_with_digest, steps, verify
    from ballotocr.export.files import altered_files

    if digest is not None and not re.fullmatch("[0-9a-f]{12,64}", digest := "".join(digest.lower().split())):
        raise UsageError("--digest takes 12 to 64 hexadecimal digits")
    with Count.open(folder) as count:
        with tqdm(total=steps(count), disable=None, leave=False, unit="step") as bar:
            found = verify(count, bar.update)
        if not found.faults:
            advice = f"`ballotocr tally {folder} --out {folder}` writes it again"
            found.faults += [f"{path} does not show the count's result; {advice}." for path in altered_files(count)]
        entry = entry_with_digest(count, digest) if digest else None
    if digest and entry is None:
        found.faults.append(f"The log never had the digest {digest}: it is another count's, or the log was rewritten.")
    if found.faults:
        raise BallotError("\n  ".join([f"the count in `{folder}` is NOT intact:", *found.faults]))
    absent = f"; {found.absent} not present" if found.absent else ""
    click.echo(f"Log: unbroken up to entry {found.entries}.")
    click.echo(f"Totals: recomputed from {counted(found.sheets, 'sheet')}, and the same.")
    click.echo(f"Images: {counted(found.files, 'file')} rehashed, and unchanged{absent}.")
    if entry:
        click.echo(f"The digest given is that of entry {entry}.")
    click.echo(f"Digest: {found.digest}")
