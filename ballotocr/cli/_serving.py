"""The options and the start-up of a command that serves a local page."""

from collections.abc import Callable
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from flask import Flask


def server_options(command: Callable[..., None]) -> Callable[..., None]:
    """Adds the arguments `host`, `port` and `launch`."""
    for option in (
        click.option("--open", "launch", is_flag=True, help="Open the page in the default browser."),
        click.option("--port", type=click.IntRange(0, 65535), default=0, help="[default: any free port]"),
        click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on."),
    ):
        command = option(command)
    return command


def serve_page(app: "Flask", host: str, port: int, launch: bool) -> None:
    from ballotocr.web.guard import is_loopback
    from ballotocr.web.server import serve

    def announce(address: str) -> None:
        click.echo(f"Open {address}")
        click.echo("Anyone who has the whole address can use the page. Press Ctrl+C to stop.", err=True)
        if not is_loopback(host):
            click.echo("The connection is not encrypted: use it only on a network that you trust.", err=True)
        if launch:
            click.launch(address)

    serve(app, host, port, announce)
