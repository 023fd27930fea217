"""`statesearch schema`."""

import json

import click

from statesearch.spec.schema import problem_file_schema


@click.command("schema")
def command() -> None:
    """Print a JSON Schema of problem files, for editors."""
    click.echo(json.dumps(problem_file_schema(), indent=2))
