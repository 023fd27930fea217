"""Graphviz in a process of its own, as it cannot be interrupted and reports faults only on standard error."""

import shutil
import subprocess
import sys
from collections.abc import Sequence
from importlib.util import find_spec

from statesearch.core.errors import InputError, StateSearchError

TIME_LIMIT = 120.0
_SLOW_TREE = "tree", "lower --tree-nodes, or use .html"
_BUNDLED = """
import sys, pygraphviz
graph = pygraphviz.AGraph(string=sys.stdin.buffer.read().decode())
graph.graph_attr.update(setting[2:].split("=") for setting in sys.argv[2:])
sys.stdout.buffer.write(graph.draw(format=sys.argv[1][2:], prog="dot"))
"""


def command(otherwise: str = ".html") -> list[str]:
    """A program that takes `dot`'s -T and -G: pygraphviz's own Graphviz, or else the system's."""
    if find_spec("pygraphviz"):
        return [sys.executable, "-P", "-c", _BUNDLED]
    if dot := shutil.which("dot"):
        return [dot]
    raise InputError(
        f"this format needs pygraphviz or Graphviz's `dot`, and neither is installed; use {otherwise}"
    )


def render(dot: str, kind: str, if_slow: Sequence[str] = _SLOW_TREE, /, **settings: object) -> bytes:
    """`if_slow` is what is being drawn, and the advice if that takes too long."""
    arguments = [*command(), f"-T{kind}", *(f"-G{name}={value}" for name, value in settings.items())]
    try:
        done = subprocess.run(arguments, input=dot.encode(), capture_output=True, timeout=TIME_LIMIT)
    except subprocess.TimeoutExpired:
        raise InputError(
            f"Graphviz did not lay out the {if_slow[0]} in {TIME_LIMIT:g} s; {if_slow[1]}"
        ) from None
    complaints = done.stderr.decode(errors="replace").splitlines()
    errors = [line for line in complaints if line.startswith("Error")]
    if done.returncode or errors or not done.stdout:
        why = (errors or complaints[-1:] or [f"exit code {done.returncode}"])[0]
        raise StateSearchError(f"Graphviz failed: {why}")
    return done.stdout


def inches(dot: str) -> tuple[float, float]:
    """The width and height of the layout."""
    _, _, width, height = render(dot, "plain").split(b"\n", 1)[0].split()
    return float(width), float(height)
