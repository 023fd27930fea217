"""The group of commands, and how their errors end them."""

import os
from importlib import import_module
from typing import Any

import click

from statesearch.core.errors import StateSearchError
from statesearch.core.files import files_read
from statesearch.core.version import VERSION

COMMANDS = (
    "run",
    "count",
    "analyze",
    "compare",
    "replay",
    "play",
    "check",
    "stress",
    "new",
    "list",
    "schema",
)
"""Each is a module of this package with a `command`."""


def load_command(name: str) -> click.Command | None:
    if name not in COMMANDS:
        return None
    command: click.Command = import_module(f"{__package__}.{name}").command
    command.short_help = command.get_short_help_str(limit=200)  # Click would cut it to one line
    return command


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return load_command(cmd_name)

    def invoke(self, ctx: click.Context) -> Any:
        if os.environ.get("NO_COLOR"):
            ctx.color = False
        reading = files_read.set(set())
        try:
            return super().invoke(ctx)
        except StateSearchError as error:
            click.echo(f"error: {error}", err=True)
            ctx.exit(error.exit_code)
        except KeyboardInterrupt:
            click.echo("interrupted", err=True)
            ctx.exit(130)
        except BrokenPipeError:
            ctx.exit(0)
        finally:
            files_read.reset(reading)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, message="statesearch %(version)s")
def cli() -> None:
    """Solve puzzles by state-space search. Try: statesearch run young_shark"""
