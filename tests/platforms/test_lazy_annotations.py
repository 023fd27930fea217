"""Annotations may name what exists only for a type checker, or only later in the file."""

import sys

import pytest
from support import run, solve_on_both

from statesearch import load, solve
from statesearch.parallel.shipping import pack, unpack

HEAD = (
    ("" if sys.version_info >= (3, 14) else "from __future__ import annotations")
    + """
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar
from statesearch import Problem, Record, define
from statesearch_problems.graph import Graph
if TYPE_CHECKING:
    from hints import Count, Table
"""
)
FILES = {
    "class": """
class At(Record):
    n: Count
    later: Later
    shared: ClassVar[Table] = 1
Later = int
class Walk(Problem):
    def __init__(self, goal: int = 3, table: list[Table] | None = None):
        self.initial, self.goal = At(0, 0), goal
    def transitions(self, at: At) -> Table:
        yield "on", At(at.n + 1, 0), 1
    def is_goal(self, at):
        return at.n == self.goal
    def guide(self, at: At) -> Count:
        return self.goal - at.n
""",
    "functions": """
@dataclass(frozen=True)
class At:
    n: Count
    spare: Count = 0
def onward(at: At) -> Table:
    return [At(at.n + 1)]
def problem(goal: int = 3, table: Table = None):
    return define(At(0), successors=onward, goal=At(goal))
""",
    "graph": """
def rest(vertex: Count) -> Count:
    return 0
def problem(goal: int = 3, table: Table = None):
    return Graph([(n, n + 1, 1) for n in range(9)], 0, [goal], bounds=rest)
""",
}


@pytest.fixture(params=FILES)
def file(request, tmp_path):
    (tmp_path / "walk.py").write_text(HEAD + FILES[request.param])
    return f"{tmp_path / 'walk.py'}:{'Walk' if request.param == 'class' else 'problem'}"


def test_it_loads_and_compiles(file):
    assert solve_on_both(load(file, params={"goal": 5, "table": [1]}), strategy="bfs").value == 5


def test_the_other_params_keep_their_types(file):
    refused = run("run", file, "--set", "goal=far")
    assert refused.exit_code == 2 and "whole number" in refused.stderr


def test_it_travels_to_a_cluster(file):
    pytest.importorskip("cloudpickle")
    assert solve(unpack(pack(load(file))), engine="python").value == 3
