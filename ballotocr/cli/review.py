from pathlib import Path

import click

from ballotocr.cli._count import count_argument
from ballotocr.cli._language import language_option
from ballotocr.cli._serving import serve_page, server_options


@click.command()
@count_argument
@language_option
@server_options
def command(folder: Path, code: str | None, host: str, port: int, launch: bool) -> None:
    """Answer a count's open questions in the browser, and spot-check the rest.

    Prints an address with a random token. Several people can use it at once, while a scan runs.
    """
    import cv2

    from ballotocr.count.store import Count
    from ballotocr.language import language_of
    from ballotocr.review.app import review_app

    cv2.setNumThreads(1)  # pictures are made side by side in the server's threads
    # While one connection stays open, SQLite does not fold its journal back after every request.
    with Count.open(folder) as count:
        serve_page(review_app(folder, code or language_of(count.layouts)), host, port, launch)
