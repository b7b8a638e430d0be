from pathlib import Path

import click

from ballotocr.cli._serving import serve_page, server_options


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@click.option("--new", is_flag=True, help="Start a new election, to be saved as FILE.")
@server_options
def command(file: Path, new: bool, host: str, port: int, launch: bool) -> None:
    """Edit a layout or an election in the browser.

    A layout is shown over its blank, with cells to drag. An election is shown as the ballot that `design` makes of it.
    """
    from ballotocr.editor.app import editor_app
    from ballotocr.editor.document import Document

    serve_page(editor_app(Document(file, new)), host, port, launch)
