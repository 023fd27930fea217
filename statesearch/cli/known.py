"""`--known`, and what `statesearch check` does with it."""

import json
import sys
from collections import Counter
from functools import wraps
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from statesearch.cli.arguments import Command
from statesearch.core.errors import InputError
from statesearch.spec.loading import Request

known_flag = click.option(
    "--known",
    type=Path,
    metavar="PATH",
    help="Known answers: a JSON-lines file of `input` and `answer`, or a folder of .in and .out pairs.",
)
_FLAGS_WITH_KNOWN = ("problem", "known", "pick", "settings", "max_depth", "time_limit", "node_limit")
_EXIT_CODES = {"differs": 1, "fault": 1, "unreadable": 2, "unproved": 4}


def or_known_answers(check: Command) -> Command:
    """Add --known, under which the rules are held to known answers in place of the other checks."""

    @known_flag
    @wraps(check)
    def wrapper(known: Path | None, **given: Any) -> Any:
        if known is None:
            return check(**given)
        context = click.get_current_context()
        typed = {
            param.name: param.opts[0]
            for param in context.command.params
            if context.get_parameter_source(str(param.name)) is not ParameterSource.DEFAULT
        }
        for name, flag in typed.items():
            if name not in (*_FLAGS_WITH_KNOWN, "no_compiled", "as_json", "encoding"):
                raise InputError(f"{flag} has no meaning together with --known")
        search = given["search"] | {"time_limit": given["time_limit"]}
        search |= {"node_limit": given["node_limit"]} if "node_limit" in typed else {}
        search |= {"engine": "python"} if given["no_compiled"] else {}
        sys.exit(_check_known(given["request"], known, search, given["as_json"]))

    return wrapper


def _check_known(request: Request, path: Path, search: dict[str, Any], as_json: bool) -> int:
    from statesearch.tools.known.comparison import compare
    from statesearch.tools.known.files import read_known
    from statesearch.tools.known.prover import Prover
    from statesearch.view.terminal.known import comparison_text, summary
    from statesearch.view.terminal.progress import LiveProgress

    cases = read_known(path, request.encoding)
    if request.pick:
        if request.pick > len(cases):
            raise InputError(f"cannot pick case {request.pick}: they are numbered from 1 to {len(cases)}")
        cases = [cases[request.pick - 1]]
    outcomes = Counter[str]()
    with LiveProgress(len(cases)) as live:
        prover = Prover(request, search, live.session)
        try:
            for case in cases:
                comparison = compare(prover, case)
                with live.paused():
                    if as_json:
                        click.echo(json.dumps(comparison.to_dict()))
                    elif comparison.outcome != "agrees":
                        click.echo(comparison_text(comparison))
                outcomes[comparison.outcome] += 1
        except KeyboardInterrupt:
            pass  # the summary says how far it got
    if not as_json:
        click.echo(summary(outcomes, len(cases)))
    if outcomes.total() < len(cases):
        return 130
    return next((code for outcome, code in _EXIT_CODES.items() if outcomes[outcome]), 0)
