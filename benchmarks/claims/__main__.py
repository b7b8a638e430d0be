"""Reruns the source research's claims, and prints them as a table. It fails if a floor is missed.

python -m benchmarks.claims ../shared/data/benchmarks [--only NAME]
"""

from pathlib import Path

import click
from threadpoolctl import threadpool_limits

from benchmarks.claims import low_rank, nmf, reconstruction, trees
from benchmarks.claims.data import Data

EXPERIMENTS = {each.__name__: each for family in (nmf, reconstruction, low_rank, trees) for each in family.EXPERIMENTS}


@click.command(help=__doc__)
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--only", multiple=True, type=click.Choice(list(EXPERIMENTS)), help="Run this experiment; repeatable.")
def main(folder: Path, only: tuple[str, ...]) -> None:
    missed = []
    click.echo("| Method | Claim | Our figure | Verdict |\n| --- | --- | --- | --- |")
    with threadpool_limits(1):
        for name in only or EXPERIMENTS:
            for finding in EXPERIMENTS[name](Data(folder)):
                verdict = "held" if finding.held else "**failed**"
                click.echo(
                    f"| {finding.method} | {'Floor: ' * finding.floor}{finding.claim} | {finding.figure} | {verdict} |"
                )
                if finding.floor and not finding.held:
                    missed.append(finding.claim)
    if missed:
        raise click.ClickException(f"floors missed: {'; '.join(missed)}")


if __name__ == "__main__":
    main()
