import json

import click


@click.command()
def command() -> None:
    """Print the JSON Schema of layouts and elections, for text editors."""
    from ballotocr.layout.schema import json_schema

    click.echo(json.dumps(json_schema(), indent=2, ensure_ascii=False))
