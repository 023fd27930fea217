"""`statesearch stress`."""

import json
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import count, takewhile
from pathlib import Path
from typing import TYPE_CHECKING

import click

from statesearch.cli.arguments import WHOLE_NUMBER, encoding_flag, json_flag
from statesearch.cli.known import known_flag
from statesearch.cli.outputs import prepare_to_write
from statesearch.cli.shell import command_line
from statesearch.core.errors import InputError, StateSearchError
from statesearch.core.files import save
from statesearch.spec.loading import Request
from statesearch.view.words import printable

if TYPE_CHECKING:
    from statesearch.tools.known.prover import Prover
    from statesearch.tools.stress.trials import Trial

_COUNTS = ("cases", "known", "skipped", "runs", "exhausted", "interrupted")


@click.command("stress")
@click.argument("problem")
@click.argument("program", nargs=-1, metavar="-- COMMAND...")
@click.option("--cases", type=WHOLE_NUMBER, default=200, help="How many inputs to generate (default 200).")
@known_flag
@click.option("--generator", metavar="COMMAND", help="It prints an input, given a seed as its last argument.")
@click.option("--judge", type=Path, metavar="FILE", help="A Python file with the problem's Judge.")
@encoding_flag
@click.option("--seed", type=int, default=0, metavar="N", help="Another seed gives other inputs (default 0).")
@click.option("--timeout", type=float, default=5, metavar="SECONDS", help="For each run (default 5).")
@click.option("--set", "settings", multiple=True, metavar="NAME=VALUE", help="Override a param (YAML).")
@click.option("--save", "target", type=Path, metavar="FILE", help="Where to write the counterexample.")
@json_flag
def command(
    problem: str,
    program: tuple[str, ...],
    cases: int,
    known: Path | None,
    generator: str | None,
    judge: Path | None,
    encoding: str | None,
    seed: int,
    timeout: float,
    settings: tuple[str, ...],
    target: Path | None,
    as_json: bool,
) -> None:
    """Test your own program against PROBLEM's proved answers, and find a simple input on which it fails.

    The program reads one instance from standard input and prints its answer. Known inputs come first.
    Try: statesearch stress young_shark -- python3 solution.py

    Exit codes: 0 all agree, 1 a counterexample, 2 bad input, 4 no answer could be proved, 130 interrupted.
    """
    from statesearch.tools.known.files import read_known
    from statesearch.tools.stress.cases import Cases
    from statesearch.tools.stress.tester import Stress
    from statesearch.view.terminal.stress import counterexample_fields, failure_text, success_text

    if not program:
        raise InputError("give your program's command after --, as in: stress PROBLEM -- python3 solution.py")
    if cases < (least := 0 if known else 1):
        raise InputError(f"--cases must be at least {least}, not {cases}")
    if not timeout > 0:
        raise InputError(f"--timeout must be more than 0 seconds, not {timeout:g}")
    if target and (os.path.isdir(target) or not os.path.isdir(target.parent)):
        raise InputError("--save needs a file's name in a folder that exists", path=target)
    request = Request(problem, settings=settings, encoding=encoding)
    source = Cases(request, read_known(known, encoding) if known else (), generator, judge)
    if source.notice:
        click.echo(printable(source.notice), err=True)
    if target:
        words = [*program, *(source.generator.words if source.generator else ())]
        prepare_to_write("--save", target, others=[*words, *filter(None, map(shutil.which, words))])
    with _status() as progress:
        verdict = Stress(source, program, timeout, progress).run(cases, seed)
    found = None
    if trial := verdict.counterexample:
        path = _keep(trial.input, target, source.prover.loader.spec.name)
        found = counterexample_fields(verdict, trial, source.known.get(trial.input))
        found |= {"file": path and str(path), "replay": path and _replay_command(source.prover, trial, path)}
    if as_json:
        counts = {key: getattr(verdict, key) for key in _COUNTS}
        click.echo(json.dumps(counts | {"seed": seed, "counterexample": found}))
    else:
        click.echo(failure_text(verdict, found) if found else success_text(verdict, seed))
    sys.exit(130 if verdict.interrupted else 1 if found else 0 if verdict.cases else 4)


@contextmanager
def _status() -> Iterator[Callable[[str], None]]:
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console

    with Console(stderr=True).status("starting") as status:
        yield status.update


def _keep(text: str, target: Path | None, name: str) -> Path | None:
    """Save the input. Without --save, no other file is replaced. A failure does not hide the finding."""
    data = text.encode()
    if target is None:
        names = (Path(f"{name}-counterexample{f'-{n}' if n > 1 else ''}.txt") for n in count(1))
        target = next(path for path in names if not os.path.lexists(path) or _holds(path, data))
    try:
        save(target, data)
    except InputError as error:
        click.echo(printable(f"error: {error}"), err=True)
        return None
    return target


def _holds(path: Path, data: bytes) -> bool:
    with suppress(OSError):
        return path.stat().st_size == len(data) and path.read_bytes() == data
    return False


def _replay_command(prover: "Prover", trial: "Trial", path: Path) -> str | None:
    """None for a known input that the rules cannot read."""
    try:
        instances, settings = len(prover.read(trial.input)), prover.settings(trial.input)
    except StateSearchError:
        return None
    words = ["statesearch", "replay", prover.request.target]
    words += ["--input", str(path)] if prover.has_format else []
    if instances > 1:
        lines = zip(trial.expected.splitlines(), trial.run.output.split(), strict=False)
        right = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], lines))
        words += ["--pick", str(min(right + 1, instances))]
    return command_line(*words, "--detail", *(word for setting in settings for word in ("--set", setting)))
