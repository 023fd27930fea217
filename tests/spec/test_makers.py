"""A Python file may hold a problem, or a function that makes one, in place of a class."""

from pathlib import Path

import pytest
from support import run, run_json

from statesearch import load, solve

HEAD = """from statesearch import Instance, adapt, define
def grow(n):
    return [m for m in (n + 1, n * 2) if m < 99]
"""
WITH_PARAMS = "def reach(target: int = 50):\n    return define(1, successors=grow, goal=target)\n"
WITH_INPUT = """
def read(source):
    for line in source.text.split():
        yield Instance(line, int(line))
def reach(target, /):
    return define(1, successors=lambda n: grow(n), goal=target)
"""
TWO = "near = define(1, successors=grow, goal=4)\nfar = define(1, successors=grow, goal=50)\n"


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(text):
    Path("sums.py").write_text(HEAD + text)
    return "sums.py"


def test_every_command_takes_a_defined_problem():
    file = saved("problem = define(1, successors=lambda n: grow(n), goal=50)")
    assert "sums: optimal, cost 7" in run("run", file, "--tree", "tree.dot").stdout
    assert run_json("count", file)[0]["states"] == 98
    assert "7. 50" in run("replay", file).stdout
    assert "2. 4" in run("replay", file, "--moves", "2, 4").stdout
    assert "no fault found in all 98" in run("check", file, "--hash-seeds=2").stdout


def test_an_adapted_problem():
    file = saved("from textbook import Queens\nqueens = adapt(Queens(5))")
    assert "queens: optimal, cost 5" in run("run", file).stdout


def test_one_of_several_is_chosen_by_name():
    file = saved(TWO)
    assert [solve(load(f"{file}:{name}")).value for name in ("near", "far")] == [2, 7]


def test_a_problem_file_leaves_no_options_on_the_shared_problem():
    saved(TWO)
    Path("hasty.yaml").write_text("problem: sums.py:far\nsearch: {node_limit: 1}")
    hasty, patient = load("hasty.yaml"), load("sums.py:far")
    assert (solve(hasty).status, solve(patient).status) == ("unknown", "optimal")


def test_the_arguments_of_a_function_are_params():
    file = saved(WITH_PARAMS)
    assert run("run", file, "--answer").stdout == "7\n"
    assert run("run", file, "--set", "target=8", "--answer").stdout == "3\n"
    assert "whole number" in run("run", file, "--set", "target=many").stderr
    Path("sums.yaml").write_text("params: {target: 4}")
    assert run("run", file, "--answer").stdout == "2\n"


@pytest.mark.parametrize("workers", [1, 2])
def test_read_beside_a_function_gives_it_instances(workers):
    done = run("run", saved(WITH_INPUT), "--input", "-", "--answer", "--workers", workers, stdin="4 50")
    assert done.stdout == "2\n7\n"


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        ("", "", "has no problem; it needs `problem = define(...)`"),
        (TWO, "", "needs `:Class` or `:name` after it"),
        (TWO, ":nearr", "near"),
        ("def make():\n    return 5", ":make", "`make` must return a problem"),
        (WITH_INPUT.replace("def read", "def parse"), "", "needs a function `read(source)`"),
        ("problem = define(1, goal=5)", "", "sums.py:4: define needs `successors`"),
        ("def make():\n    return define(1, goal=5)", "", "define needs `successors`"),
    ],
)
def test_a_file_without_a_clear_problem(text, name, message):
    done = run("run", saved(text) + name)
    assert done.exit_code in (1, 2) and message in done.stderr
