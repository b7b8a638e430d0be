from pathlib import Path

import click

from ballotocr.cli._count import by_option, changing, count_argument, layouts_option


@click.command()
@count_argument
@layouts_option
@by_option
def command(folder: Path, layouts: tuple[Path, ...], who: str | None) -> None:
    """Take corrected titles or counting rules into a count.

    The stored readings are counted again by the new rules, with no rescan, and the change is logged. To add a ballot
    style, give its layout together with all the others.
    """
    from ballotocr.count.binding import adopt
    from ballotocr.layout.load import load_forms

    forms = load_forms(layouts)
    with changing(folder, between_scans=True) as count:
        changes = adopt(count, forms, who)
    click.echo("\n  ".join(["Adopted:", *changes]) if changes else "The count has this layout already.")
