"""What the tests share."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner

from statesearch import InputError, Source, solve
from statesearch.cli import cli

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
ENGINES = ("python", "compiled")
THOROUGH = bool(os.environ.get("THOROUGH"))


def many(count):
    """How many random or large cases to try: all under THOROUGH=1, as in CI, and otherwise a fifth."""
    return count if THOROUGH else max(3, count // 5)


def run(*arguments, stdin=None):
    """The command line, in this process. An uncaught exception fails the test."""
    return CliRunner().invoke(cli, [str(a) for a in arguments], input=stdin, catch_exceptions=False)


def run_json(*arguments, stdin=None):
    """The objects that a command prints under --json."""
    return [json.loads(line) for line in run(*arguments, "--json", stdin=stdin).stdout.splitlines()]


def run_process(*arguments, **keywords):
    """The command line, in a process of its own."""
    command = [sys.executable, "-m", "statesearch", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, **keywords)


def public(name):
    """A file of other people's data, which is not ours to ship. The test is skipped without it."""
    path = ROOT.parent / "shared" / "data" / "public" / name
    if not path.exists():
        pytest.skip(f"the public data file {name} is not beside this checkout")
    return path


def cases(path):
    return [json.loads(line) for line in Path(path).read_text(encoding="utf-8").splitlines()]


def from_text(cls, text, **params):
    """The problem for the one instance in a text."""
    (instance,) = cls.read(Source(text))
    if isinstance(instance, InputError):
        raise instance
    return cls(instance.data, **params)


def solve_on_both(problem, **options):
    """Solve on both engines, and hold them to the same verdict, path and counts."""
    python, compiled = (solve(problem, engine=engine, **options) for engine in ENGINES)
    assert (python.engine, compiled.engine) == ENGINES
    for key in ("status", "stop_reason", "value", "bound", "labels", "expanded", "generated", "stored"):
        found, expected = getattr(compiled, key), getattr(python, key)
        assert found == expected, f"{key} is {found} compiled, and {expected} in Python"
    assert compiled.states == python.states
    return python
