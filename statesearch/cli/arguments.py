"""The arguments that the commands share."""

from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, get_args

import click

from statesearch.cli.streams import STDIN, read_stdin
from statesearch.core.errors import InputError
from statesearch.core.options import StrategyName, check_option
from statesearch.core.source import Source
from statesearch.spec.loading import Request
from statesearch.spec.problem_file import Input

Command = Callable[..., Any]


class _WholeNumber(click.ParamType):  # type: ignore[type-arg]
    """An int, which may be written as 1e6 or 1_000_000."""

    name = "N"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        try:
            number = float(value) if "e" in str(value).lower() else int(value)
            if number == int(number):
                return int(number)
        except (ValueError, OverflowError):
            pass
        self.fail(f"{value!r} is not a whole number", param, ctx)


def _number(text: str) -> float:
    """An int stays one, so that it is exact however large."""
    return int(text) if text.lstrip("+-").isdecimal() else float(text)


WHOLE_NUMBER = _WholeNumber()
_FLAGS: dict[str, dict[str, Any]] = {
    "strategy": {"metavar": "NAME", "help": f"How to search: {', '.join(get_args(StrategyName))}."},
    "engine": {
        "metavar": "auto|python|compiled",
        "help": "auto starts in Python and compiles a long search.",
    },
    "first": {"is_flag": True, "help": "Stop at the first solution."},
    "weight": {"type": float, "help": "For weighted-astar: within this factor of the best (default 2)."},
    "beam_width": {"type": WHOLE_NUMBER, "help": "For beam: one pass of this width."},
    "max_depth": {"type": WHOLE_NUMBER, "help": "The most moves that a path may have."},
    "cutoff": {"type": _number, "metavar": "VALUE", "help": "Ask only for solutions better than this."},
    "time_limit": {"type": float, "metavar": "SECONDS", "help": "Search time for each instance."},
    "node_limit": {"type": WHOLE_NUMBER, "help": "Expansions for each instance."},
    "memory_limit": {"metavar": "SIZE", "help": "Such as 2G. The default is a safe share of what is free."},
    "workers": {"metavar": "N|all", "help": "Cores to use (default 1)."},
    "cluster": {"metavar": "ADDRESS", "help": "A Dask scheduler's address, or `local`."},
    "all_optimal": {"is_flag": True, "help": "List the best solutions, up to 1,000."},
    "tree_nodes": {"type": WHOLE_NUMBER, "help": "How many nodes --tree records."},
}
LIMITS = ("max_depth", "time_limit", "node_limit", "memory_limit")
SEARCH = ("strategy", "engine", "first", "cutoff", "weight", "beam_width", *LIMITS)

json_flag = click.option("--json", "as_json", is_flag=True, help="Print JSON, one object a line.")
encoding_flag = click.option("--encoding", metavar="NAME", help="That of the files, if they are not UTF-8.")


def standard_input(encoding: str | None) -> Input:
    return Input(Source(read_stdin(encoding)), STDIN, asks=True)


def problem_arguments(command: Command) -> Command:
    """Add PROBLEM, --input, --encoding, --pick and --set. The command gets them as `request`."""

    @click.argument("problem")
    @click.option(
        "--input",
        "files",
        multiple=True,
        metavar="FILE|-",
        help="Instances in the puzzle's own format. Repeat it for more files.",
    )
    @encoding_flag
    @click.option("--pick", type=click.IntRange(1), metavar="N", help="Only the Nth instance, from 1.")
    @click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", help="Override a param (YAML).")
    @wraps(command)
    def wrapper(problem: str, files: tuple[str, ...], pick: int | None, settings: Any, **rest: Any) -> Any:
        encoding = rest.pop("encoding")
        if files.count("-") > 1:
            raise InputError("standard input can be read only once, so give `--input -` once")
        given = tuple(standard_input(encoding) if file == "-" else Path(file) for file in files)
        return command(request=Request(problem, given, settings, pick, encoding, asks=True), **rest)

    return wrapper


def search_flags(*names: str) -> Callable[[Command], Command]:
    """Add the flags of these search options. The command gets those that were given as the dict `search`."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def wrapper(**arguments: Any) -> Any:
            given = {name: value for name in names if (value := arguments.pop(name)) is not None}
            if given.get("workers", "").isdecimal():
                given["workers"] = int(given["workers"])
            return command(
                search={name: check_option(name, value) for name, value in given.items()}, **arguments
            )

        flagged: Command = wrapper
        for name in reversed(names):
            flagged = click.option(f"--{name.replace('_', '-')}", default=None, **_FLAGS[name])(flagged)
        return flagged

    return decorate
