"""`count`, `--all-optimal`, `canonical` and `compare`."""

from math import comb

import pytest
from support import ENGINES, run, run_json, solve_on_both

from statesearch import Move, Problem, Record, RuleError, count, define, solve
from statesearch_problems.graph import Graph

both_engines = pytest.mark.parametrize("engine", ENGINES)


class Corner(Record):
    down: int
    right: int


class Lattice(Problem):
    initial = Corner(0, 0)

    def __init__(self, size, symmetric=False, right_value=1):
        self.size, self.right_value = size, right_value
        if not symmetric:
            self.canonical = None

    def transitions(self, at):
        if at.down < self.size:
            yield Move("down", Corner(at.down + 1, at.right))
        if at.right < self.size:
            yield Move("right", Corner(at.down, at.right + 1), self.right_value)

    def is_goal(self, at):
        return at.down == at.right == self.size

    def canonical(self, at):
        return Corner(min(at.down, at.right), max(at.down, at.right))


@both_engines
@pytest.mark.parametrize(("symmetric", "right_value"), [(False, 1), (True, 1), (False, 2), (False, 0.1)])
def test_paths_are_counted_however_many(symmetric, right_value, engine):
    census = count(Lattice(70, symmetric, right_value), paths=True, engine=engine)
    assert census.optimal_paths == comb(140, 70) > 2**128
    assert (census.states, census.canonical) == (71 * 72 // 2 if symmetric else 71 * 71, symmetric)
    assert ("classes" in census.note) == symmetric
    assert census.farthest == Corner(70, 70)


@pytest.mark.parametrize("strategy", ["dfs", "best-score", "bfs", "astar", "greedy", "idastar", "beam"])
def test_paths_stay_real_under_canonical(strategy):
    result = solve_on_both(Lattice(4, symmetric=True), strategy=strategy)
    for steps, state in enumerate(result.states):
        assert state == Corner(result.actions[:steps].count("down"), result.actions[:steps].count("right"))


def test_unsound_canonical_is_an_error():
    with pytest.raises(RuleError, match="canonical"):
        solve(Lattice(3, symmetric=True, right_value=2))


def test_all_optimal_lists_distinct_real_paths_up_to_the_cap():
    few, many = (solve(Lattice(size, symmetric=True), all_optimal=True) for size in (3, 7))
    assert len(set(map(tuple, few.all_optimal))) == few.optimal_paths == comb(6, 3)
    assert (len(many.all_optimal), many.optimal_paths) == (1000, comb(14, 7))
    assert "40 best solutions" in run("run", "sliding_tiles", "--all-optimal").stdout


@both_engines
def test_goals_dead_ends_and_limits(engine):
    problem = Graph([("S", "A"), ("S", "G"), ("S", "B"), ("B", "C"), ("C", "S")], "S", ["G"])
    whole, shallow, stopped = (
        count(problem, engine=engine, **o) for o in ({}, {"max_depth": 1}, {"node_limit": 2})
    )
    assert (whole.per_depth, whole.goals, whole.dead_ends, whole.complete) == ([1, 3, 1], 1, 1, True)
    assert (shallow.per_depth, shallow.goals, shallow.complete) == ([1, 3], 1, True)
    assert (stopped.states, stopped.complete, stopped.stop_reason) == (4, False, "node_limit")


def test_count_shows_a_histogram_and_a_farthest_state():
    lines = run("count", "graph", "--paths").stdout.splitlines()
    assert lines[0] == "graph: 4 states, 1 goal, 0 dead ends, 1 best solution"
    assert [line.count("█") for line in lines[3:5]] == [13, 40]
    assert lines[6:8] == ["A farthest state, 1 move from the start:", "  shop"]
    assert run("count", "sliding_tiles", "--node-limit", 5).exit_code == 4


def test_compare_runs_what_applies_under_the_same_limits():
    rows = run_json("compare", "young_shark")
    assert [row["strategy"] for row in rows] == [
        "dfs",
        "best-score",
        "astar",
        "weighted-astar",
        "greedy",
        "beam",
    ]
    assert {row["value"] for row in rows if row["status"] == "optimal"} == {33}
    limited = run_json("compare", "sliding_tiles", "--node-limit", 20)
    assert [row["expanded"] for row in limited] == [20] * 9
    assert "verdict" in run("compare", "graph").stdout


def test_a_float_bound_does_not_round_away_a_path_of_huge_ints():
    class Chain(Problem):
        initial = 0

        def transitions(self, n):
            if n < 300:
                yield Move("on", n + 1, 2**45 + 1 if n < 290 else 0.5)

        def is_goal(self, n):
            return n == 300

        def bound(self, n):
            return (300 - n) * 0.1

    assert count(Chain(), paths=True).optimal_paths == 1


@pytest.mark.parametrize("engine", ENGINES)
def test_counting_needs_no_goal(engine):
    problem = define(0, successors=lambda n: [n + 1, n + 2] if n < 9 else [])
    census = count(problem, engine=engine)
    assert (census.states, census.goals, census.dead_ends) == (11, 0, 2)
    with pytest.raises(RuleError, match="needs `goal`"):
        count(problem, paths=True)
