"""`statesearch list`."""

import inspect
import json
from typing import Any

import click

from statesearch.cli.arguments import json_flag
from statesearch.core.errors import StateSearchError
from statesearch.spec.params import REQUIRED, signature_of
from statesearch.spec.plugins import installed
from statesearch.spec.problem_file import resolve
from statesearch.spec.typed_values import describe_type


@click.command("list")
@json_flag
def command(as_json: bool) -> None:
    """List the installed problems and their params."""
    for name in installed():
        try:
            entry = _describe(name)
        except StateSearchError as error:
            entry = {"name": name, "error": str(error)}
        click.echo(json.dumps(entry, default=str) if as_json else _as_text(entry))


def _describe(name: str) -> dict[str, Any]:
    cls = resolve(name).cls
    params = {
        key: {"type": describe_type(param.hint)}
        | ({} if param.default is REQUIRED else {"default": param.default})
        for key, param in signature_of(cls).params.items()
    }
    summary = inspect.cleandoc(cls.__doc__ or "").partition("\n")[0]
    return {"name": name, "summary": summary, "params": params}


def _as_text(entry: dict[str, Any]) -> str:
    title = click.style(entry["name"].ljust(15), bold=True)
    if "error" in entry:
        return f"{title} {click.style(entry['error'].splitlines()[0], fg='red')}"
    lines = [f"{title} {entry['summary']}"]
    for key, param in entry["params"].items():
        default = f"default {json.dumps(param['default'], default=str)}" if "default" in param else "required"
        lines.append(f"    {key}: {param['type']} ({default})")
    return "\n".join(lines)
