"""Cases that other search tools get wrong, on every strategy and both engines.

`SA1` is an edge from S to A of value 1. S starts and G is the goal.
"""

import os
from itertools import pairwise

import pytest
from support import ENGINES, many, run_process, solve_on_both

from statesearch import InputError, Move, Problem, Record, RuleError, solve
from statesearch.compiled.loops.depth_first import DepthFirst
from statesearch_problems.graph import Graph

EXACT = ("auto", "dfs", "best-score", "dijkstra", "astar", "idastar", "beam")
ALL = (*EXACT, "bfs", "weighted-astar", "greedy")
every_strategy = pytest.mark.parametrize("strategy", ALL)
both_engines = pytest.mark.parametrize("engine", ENGINES)


def graph(edges, goals="G", cls=Graph, **params):
    return cls([(e[0], e[1], int(e[2:])) for e in edges.split()], "S", goals and list(goals), **params)


class Endings(Graph):
    def final_value(self, at):
        return 5 if self.names[at.number] == "G" else 0


def assert_sound(result, strategy, optimum):
    if strategy in EXACT:
        assert (result.status, result.stop_reason) == ("optimal", "complete")
    assert result.bound <= optimum <= result.value
    assert result.status == "feasible" or result.value == optimum


@every_strategy
@pytest.mark.parametrize(
    ("problem", "max_depth", "optimum"),
    [
        pytest.param(graph("SA1 SB3 AB1 BG3", bounds={"A": 4}), None, 5, id="a closed state is reopened"),
        pytest.param(graph("SA1 SB9 AB1 BG1 SG5"), None, 3, id="a cheaper path replaces a queued one"),
        pytest.param(graph("SA1 AA0 AG1"), None, 2, id="a free loop"),
        pytest.param(graph("SA1 AB1 SB1 BG1"), 2, 2, id="met deep, then shallow"),
        pytest.param(graph("SA1 AB1 SB5 BG1"), 2, 6, id="the cheapest way is too long"),
        pytest.param(graph("SG1 SH2", "GH", Endings), None, 2, id="the first goal is not the best"),
        pytest.param(graph("SG5 SA1 AG1"), None, 2, id="fewest moves is not cheapest"),
        pytest.param(graph("SA1 SB1 AG1 BG0"), None, 1, id="the unequal move comes last"),
        pytest.param(graph(f"SG{2**60 + 1} SA{2**60} AG0"), None, 2**60, id="large ints are exact"),
    ],
)
def test_optimum(problem, max_depth, optimum, strategy):
    assert_sound(solve_on_both(problem, strategy=strategy, max_depth=max_depth), strategy, optimum)


def test_first_solution_retries_a_state_met_shallower():
    assert solve_on_both(graph("SA1 AB1 SB1 BG1"), strategy="dfs", first=True, max_depth=2).value == 2


@every_strategy
@pytest.mark.parametrize("edges", ["SA1", "SA1 AB1 BS1", "SA0 AB0 BS0"])
def test_unreachable_goal(edges, strategy):
    result = solve_on_both(graph(edges), strategy=strategy)
    assert (result.status, result.value, result.bound) == ("infeasible", None, None)


@every_strategy
@pytest.mark.parametrize("first", [False, True])
def test_start_is_a_goal(strategy, first):
    result = solve_on_both(graph("SA1", "S"), strategy=strategy, first=first)
    assert result
    assert (result.status, result.value, result.actions) == ("optimal", 0, [])


@pytest.mark.parametrize("strategy", ["auto", "dfs", "best-score", "astar", "beam"])
def test_maximizing_through_a_loss(strategy):
    bounds = {"S": 25, "A": 20, "B": 20, "C": 0}
    result = solve_on_both(graph("SA5 AB-9 BC20", None, sense="maximize", bounds=bounds), strategy=strategy)
    assert (result.status, result.value) == ("optimal", 16)


@pytest.mark.parametrize(
    "strategy", ["bfs", "dijkstra", "astar", "weighted-astar", "greedy", "idastar", "beam"]
)
def test_unsound_strategy_is_refused_with_one_that_works(strategy):
    with pytest.raises(InputError, match="best-score"):
        solve(graph("SA5 AB-9 BC20", None, sense="maximize"), strategy=strategy)


@both_engines
@pytest.mark.parametrize("strategy", ["dfs", "best-score", "astar", "beam"])
def test_gaining_cycle_is_shown_or_limited(strategy, engine):
    problem = graph("SA1 AB2 BA-1 SG0 AG0", sense="maximize", bounds={"S": 99, "A": 99, "B": 99, "G": 0})
    with pytest.raises(RuleError, match=r"(?s)cycle gains 1 .*A -> B; B -> A"):
        solve(problem, strategy=strategy, engine=engine)
    problem = graph("SA1 AB2 BA-1", None, sense="maximize", bounds={"S": 99, "A": 99, "B": 99})
    assert solve(problem, strategy=strategy, engine=engine, max_depth=6).value == 5


@pytest.mark.parametrize("strategy", ["dfs", "best-score"])
def test_cycle_that_gains_only_by_rounding_is_cut(strategy):
    problem = Graph([("S", "A", 0.1), ("A", "B", 0.2), ("B", "S", -0.3)], "S", sense="maximize")
    assert solve_on_both(problem, strategy=strategy).value == pytest.approx(0.3)


def chain(length):
    return Graph([(a, b, 1) for a, b in pairwise(range(length))], 0, [length - 1])


@every_strategy
def test_node_limit_proves_nothing(strategy):
    result = solve_on_both(chain(10), strategy=strategy, node_limit=3)
    assert (result.status, result.stop_reason, result.value, result.expanded) == (
        "unknown",
        "node_limit",
        None,
        3,
    )


def test_narrow_beam_is_never_infeasible():
    result = solve_on_both(graph("SA1 SB2 BG1"), strategy="beam", beam_width=1)
    assert (result.status, result.stop_reason) == ("unknown", "beam_width")


class Number(Record):
    n: int


class Long(Problem):
    """A chain, or a star whose last ray leads to the goal."""

    initial = Number(0)

    def __init__(self, size, star):
        self.size, self.star = size, star

    def transitions(self, at):
        if self.star and at.n == 0:
            for n in range(1, self.size):
                yield n, Number(n), self.size - n
        elif at.n == self.size - 1 or (at.n < self.size and not self.star):
            yield at.n, Number(at.n + 1), 1

    def is_goal(self, at):
        return at.n == self.size


@every_strategy
@both_engines
@pytest.mark.parametrize(("size", "star"), [(100_000, False), (50_000, True)])
def test_long_chain_and_wide_star_take_near_linear_work(size, star, strategy, engine):
    size = many(size) // (4 if engine == "python" else 1)
    result = solve(Long(size, star), strategy=strategy, engine=engine, node_limit=20 * size)
    assert result.value == (2 if star else size)
    assert result.generated <= 20 * size


def test_output_is_the_same_under_other_hash_seeds(tmp_path):
    (tmp_path / "tie.py").write_text(
        "import json\nfrom statesearch import Problem, solve\n"
        "class Tie(Problem):\n"
        "    initial = 'S'\n"
        "    def transitions(self, s): return [(t, t, 1) for t in {'S': 'AB', 'G': ''}.get(s, 'G')]\n"
        "    def is_goal(self, s): return s == 'G'\n"
        f"    def answer(self, _): return str([solve(self, strategy=name).labels for name in {ALL}])\n"
    )
    runs = (os.environ | {"PYTHONHASHSEED": str(seed)} for seed in range(many(10)))
    (output,) = {run_process("run", tmp_path / "tie.py", "--answer", env=env).stdout for env in runs}
    assert output.count("'G']") == len(ALL)


class Plain(Problem):
    def __init__(self, initial, transitions, goal=None):
        self.initial, self.transitions, self.goal = initial, transitions, goal

    def is_goal(self, state):
        return state == self.goal


@every_strategy
def test_equal_hashes_are_kept_apart(strategy):
    moves = {0: [-1], -1: [-2], -2: [5], 5: []}
    assert solve(Plain(0, lambda s: [(t, t, 1) for t in moves[s]], 5), strategy=strategy).value == 3
    records = Plain(Number(0), lambda s: [(0, Number(s.n - 1), 1)] if s.n > -3 else [], Number(-3))
    assert solve_on_both(records, strategy=strategy).value == 3


class Box:
    def __init__(self, n):
        self.n = n

    def __eq__(self, other):
        return isinstance(other, Box) and self.n == other.n

    def __hash__(self):
        return 0


def change_parent(box):
    box.n += 1
    yield Move("on", Box(box.n))


def change_parent_late(box):
    return change_parent(box) if box.n > 250 else [Move("on", Box(box.n + 1))]


@pytest.mark.parametrize(
    ("initial", "transitions", "goal", "moves"),
    [
        (Box(0), change_parent, Box(3), 3),
        (Box(0), change_parent_late, Box(260), 260),
        (0, lambda s: [("on", [s], 1)], [[0]], 2),
        (0, lambda s: [("on", s + 1 if s < 300 else [s], 1)], [300], 301),
    ],
)
def test_states_may_turn_out_to_be_mutable(initial, transitions, goal, moves):
    result = solve(Plain(initial, transitions, goal), engine="python")
    assert (result.value, result.states[0], result.states[-1]) == (moves, initial, goal)


@every_strategy
@pytest.mark.parametrize(
    ("initial", "transitions", "message"),
    [
        (0, lambda s: [("on", 1, -1)], "never negative"),
        (0, lambda s: [("on", 1, float("nan"))], "finite"),
        (0, lambda s: [("on", 1)], "must yield Move"),
        (0, lambda s: None, "returned None"),
    ],
)
def test_broken_rules_name_cause_and_cure(initial, transitions, message, strategy):
    with pytest.raises(RuleError, match=message):
        solve(Plain(initial, transitions), strategy=strategy)


@every_strategy
@both_engines
def test_bound_that_the_path_contradicts(strategy, engine):
    with pytest.raises(RuleError, match=r"(?s)bound is wrong.*at least 7.*costs 1.*\n +A\n"):
        solve(graph("SA1 AG1", bounds={"A": 7}), strategy=strategy, engine=engine)


@pytest.mark.parametrize("strategy", ["dfs", "idastar"])
@pytest.mark.parametrize(("size", "star", "optimum"), [(100_000, False, 100_000), (50_000, True, 2)])
def test_workers_do_not_share_out_what_is_costly_to_reach(size, star, optimum, strategy, monkeypatch):
    starts, start = [], DepthFirst.start
    monkeypatch.setattr(DepthFirst, "start", lambda loop, *where: starts.append(where) or start(loop, *where))
    assert solve(Long(size, star), strategy=strategy, engine="compiled", workers=2).value == optimum
    assert len(starts) < 500


@pytest.mark.parametrize("strategy", ["bfs", "beam", "dijkstra"])
def test_solution_found_at_the_memory_limit_is_kept(strategy):
    problem = graph("SA1 " * 40 + "AG1 " * 40)
    for limit in range(5_000, 80_000, 5_000):
        result = solve(problem, engine="compiled", strategy=strategy, max_depth=2, memory_limit=limit)
        assert (result.status, result.value) in (("optimal", 2), ("unknown", None))
        assert result.bound <= 2


@both_engines
def test_float_costs_whose_sum_is_infinite_are_refused(engine):
    with pytest.raises(RuleError, match="infinite"):
        solve(Graph([("S", "A", 1e308), ("A", "G", 1e308)], "S", ["G"]), engine=engine)


def test_best_solutions_whose_scores_cancel():
    edges = [("S", "A", 0.1), ("A", "B", 0.2), ("B", "G", -0.3), ("B", "S", -0.3), ("S", "G", 0)]
    assert solve(Graph(edges, "S", ["G"], sense="maximize"), all_optimal=True).optimal_paths == 2
