"""The command line. Each public module here holds one click `command`, named after the module."""

import importlib
import os
import pkgutil
import sys

import click

from ballotocr.errors import BallotError


class Commands(click.Group):
    """Imports a command only when it is asked for, so that a cron run starts quickly."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        modules = (module.name for module in pkgutil.iter_modules(__path__))
        return sorted(name.replace("_", "-") for name in modules if not name.startswith("_"))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return importlib.import_module(f"{__name__}.{cmd_name.replace('-', '_')}").command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly when the reader of a pipe goes away
        except (BallotError, OSError) as error:
            click.echo(f"Error: {error}", err=True)
            ctx.exit(error.exit_status if isinstance(error, BallotError) else 1)


@click.group(cls=Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="ballotocr")
def ballotocr() -> None:
    """Count scanned paper ballots by the shape of each mark."""


def main() -> None:
    # Work is spread over processes; BLAS threads on top of them only contend.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Cron's locale is often ASCII, and names are not.
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    ballotocr(prog_name="ballotocr")
