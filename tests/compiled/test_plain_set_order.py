"""The engines meet a set's items in different orders. No verdict, value or path may suffer from that."""

import json
import os
from itertools import pairwise, permutations

import pytest
from support import run, run_process

from statesearch import CompileError, RuleError, analyze, count, define, load, solve

TOWNS = ("Ash", "Birch", "Cedar", "Elm", "Fir", "Oak", "Yew")
MILES = {(a, b): (7 * i + 3) * (j + 2) ** 2 % 23 for i, a in enumerate(TOWNS) for j, b in enumerate(TOWNS)}
TOUR = f"""
from statesearch import Move, define

MILES = {MILES}

def drives(state):
    at, left = state
    for town in left:
        yield Move(town, (town, left - {{town}}), MILES[at, town])

problem = define(("Ash", frozenset({TOWNS[1:]})), moves=drives, is_goal=lambda state: not state[1])
"""


def miles_of(towns):
    return sum(MILES[leg] for leg in pairwise(("Ash", *towns)))


BEST = min(map(miles_of, permutations(TOWNS[1:])))


@pytest.fixture(scope="module")
def tour(tmp_path_factory):
    path = tmp_path_factory.mktemp("set_order") / "tour.py"
    path.write_text(TOUR, encoding="utf-8")
    return path


def assert_best_tour(result):
    assert (result["status"], result["value"]) == ("optimal", BEST)
    assert (sorted(result["labels"]), miles_of(result["labels"])) == (list(TOWNS[1:]), BEST)


@pytest.mark.parametrize("seed", range(3))
def test_any_hash_seed(tour, seed):
    environment = os.environ | {"PYTHONHASHSEED": str(seed)}
    done = run_process("run", tour, "--engine", "compiled", "--json", env=environment)
    assert_best_tour(json.loads(done.stdout))


@pytest.mark.parametrize(
    ("strategy", "workers"), [("astar", 1), ("dfs", 1), ("dfs", 3), ("idastar", 1), ("idastar", 3)]
)
def test_strategies_and_workers(tour, strategy, workers):
    assert_best_tour(solve(load(tour), strategy=strategy, workers=workers, engine="compiled").to_dict())


def test_counts(tour):
    """After k drives there is a state for each set of k towns and each last town in it."""
    assert list(count(load(tour), engine="compiled").per_depth) == [1, 6, 30, 60, 60, 30, 6]


@pytest.mark.parametrize("work", [count, analyze, solve])
def test_a_goal_test_that_fails_is_reported_with_its_path(work):
    def successors(n):
        return [n + step for step in {n % 2 + 1, 3} if n < 9]

    with pytest.raises(RuleError, match=r"(?s)ZeroDivisionError.*in the state 6\nafter these moves"):
        work(define(0, successors=successors, is_goal=lambda n: 1 // (n - 6) > 5), engine="compiled")


def test_check_finds_no_fault(tour):
    assert run("check", tour, "--hash-seeds=2").exit_code == 0


def test_a_cluster_searches_in_python(tour):
    pytest.importorskip("distributed")
    options = {"strategy": "dfs", "cluster": "local", "workers": 1}
    with pytest.raises(CompileError, match=r"a loop over a set is not compiled.*sorted"):
        solve(load(tour), engine="compiled", **options)
    assert_best_tour(solve(load(tour), **options).to_dict())


def test_a_result_that_depends_on_the_order_is_pythons(compile_at_once):
    """Python meets these two sets in one order, and compiled code meets each in the order of its making."""

    def moves(n):
        rising, falling = set(range(n, n + 4)), set(range(n + 3, n - 1, -1))
        yield n + 1, 1 + abs(next(iter(rising)) - next(iter(falling)))

    problem = define(0, moves=moves, goal=500)
    result = solve(problem)
    assert (result.value, result.engine) == (solve(problem, engine="python").value, "python")
    assert "the order of a set" in result.note
