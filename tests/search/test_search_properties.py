"""Random graphs against brute force and networkx. No verdict may claim more than is true."""

import math
from unittest import mock

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import many, solve_on_both

from statesearch import RuleError, count, solutions, solve
from statesearch.search import strategies
from statesearch_problems.graph import Graph

MINIMIZING = ("dfs", "best-score", "bfs", "dijkstra", "astar", "weighted-astar", "greedy", "idastar", "beam")
MAXIMIZING = ("dfs", "best-score", "astar", "weighted-astar", "greedy", "beam")
INEXACT = ("bfs", "weighted-astar", "greedy")
VERTICES = range(6)


def path_values(edges, start, goals, max_depth, repeat=False):
    """The value of every path to a goal that repeats no vertex, or of every walk."""

    def onward(path, total):
        if path[-1] in goals:
            yield total
        for a, b, value in edges if max_depth is None or len(path) <= max_depth else ():
            if a == path[-1] and (repeat or b not in path):
                yield from onward([*path, b], total + value)

    return list(onward([start], 0))


@st.composite
def cases(draw, sense):
    """Edges, goals, valid but inconsistent bounds, a depth limit, and the values of all solutions."""
    low = 0 if sense == "minimize" else -3
    values = draw(
        st.sampled_from([st.integers(low, 4), st.just(1), st.integers(low * 5, 20).map(lambda n: n / 10)])
    )
    vertex = st.sampled_from(VERTICES)
    edges = draw(st.lists(st.tuples(vertex, vertex, values), min_size=4, max_size=14))
    goals = draw(st.sets(st.sampled_from(VERTICES[1:]), min_size=1, max_size=2))
    max_depth = draw(st.none() | st.integers(0, 4))
    repeat = sense == "maximize" and max_depth is not None
    if sense == "maximize" and not repeat:
        edges = [(a, b, value) for a, b, value in edges if a < b]
    bounds = {}
    for name in {0, *goals, *(end for edge in edges for end in edge[:2])}:
        rest, slack = path_values(edges, name, goals, max_depth, repeat), draw(st.sampled_from([0, 0, 1, 3]))
        if sense == "minimize":
            bounds[name] = min(rest, default=math.inf if slack else 9) - slack
        else:
            bounds[name] = max(rest, default=-math.inf if slack else 0) + slack
    return (
        Graph(edges, 0, sorted(goals), bounds, sense),
        max_depth,
        path_values(edges, 0, goals, max_depth, repeat),
    )


def check(problem, values, complete, **options):
    result = solve_on_both(problem, **options)
    sign = 1 if problem.sense == "minimize" else -1
    if not values:
        assert result.status == "infeasible" or (result.status == "unknown" and not complete)
        return
    best = sign * min(sign * value for value in values)
    assert result.status != "infeasible"
    assert result.bound is None or sign * result.bound <= sign * best + 1e-9
    if result.status == "optimal":
        assert result.value == pytest.approx(best)
    elif complete:
        assert options["strategy"] in INEXACT
        assert result.status == "feasible"
    if complete and options["strategy"] == "weighted-astar" and sign > 0:
        assert result.value <= 2 * best + 1e-9


LIMITS = st.sampled_from([{"first": True}, {"node_limit": 2}, {"node_limit": 5}, {"beam_width": 1}])


@pytest.mark.parametrize(
    ("sense", "strategy"),
    [*(("minimize", name) for name in MINIMIZING), *(("maximize", name) for name in MAXIMIZING)],
)
@settings(max_examples=many(50))
@given(data=st.data(), limits=LIMITS)
def test_verdicts_agree_with_brute_force(sense, strategy, data, limits):
    problem, max_depth, values = data.draw(cases(sense))
    check(problem, values, True, strategy=strategy, max_depth=max_depth)
    check(problem, values, False, strategy=strategy, max_depth=max_depth, **limits)


@settings(max_examples=many(100))
@given(cases("minimize"))
def test_the_large_passes_of_idastar_agree_with_brute_force(case):
    problem, max_depth, values = case
    with mock.patch.object(strategies, "_LARGE_PASS", 0):
        check(problem, values, True, strategy="idastar", max_depth=max_depth)


def test_a_move_back_sets_no_limit_for_the_next_pass(monkeypatch):
    monkeypatch.setattr(strategies, "_LARGE_PASS", 0)
    problem = Graph([(0, 1, 1), (1, 0, 1), (1, 2, 10)], 0, [2])
    result = solve_on_both(problem, strategy="idastar")
    assert (result.value, result.expanded) == (11, 1 + 2 + 2)


@settings(max_examples=many(150))
@given(cases("minimize") | cases("maximize"))
def test_best_solutions_are_counted_and_listed(case):
    problem, max_depth, values = case
    result = solve(problem, max_depth=max_depth, all_optimal=True, engine="python")
    best = sum(value == pytest.approx(result.value) for value in values)
    if problem.sense == "maximize" and max_depth is not None:
        assert bool(values) <= result.optimal_paths <= best  # the walks include cycles that gain nothing
    else:
        assert result.optimal_paths == best
    assert len(result.all_optimal) == result.optimal_paths
    assert (
        count(problem, paths=True, max_depth=max_depth, engine="compiled").optimal_paths
        == result.optimal_paths
    )


@pytest.mark.parametrize("strategy", ["best-score", "dijkstra", "astar", "beam"])
@pytest.mark.parametrize("seed", range(4))
def test_large_networkx_graph(strategy, seed):
    network = nx.random_geometric_graph(150, 0.16, seed=seed)
    places = network.nodes(data="pos")
    for a, b, data in network.edges(data=True):
        data["weight"] = math.dist(places[a], places[b])
    bounds = {name: math.dist(place, places[1]) * (name % 3 > 0) for name, place in places}
    result = solve_on_both(Graph(network, 0, [1], bounds), strategy=strategy)
    assert result.status == "optimal"
    assert result.value == pytest.approx(nx.dijkstra_path_length(network, 0, 1))


@settings(max_examples=many(60))
@given(
    st.lists(st.tuples(st.sampled_from(VERTICES), st.sampled_from(VERTICES), st.integers(-3, 2)), max_size=10)
)
def test_gaining_cycle_is_found_exactly_when_there_is_one(edges):
    costs = nx.MultiDiGraph([(a, b, {"weight": -value}) for a, b, value in edges])
    costs.add_node(0)
    for engine in ("python", "compiled"):
        try:
            best = -min(nx.single_source_bellman_ford_path_length(costs, 0).values())
        except nx.NetworkXUnbounded:
            with pytest.raises(RuleError, match="cycle gains"):
                solve(Graph(edges, 0, sense="maximize"), engine=engine)
        else:
            assert solve(Graph(edges, 0, sense="maximize"), engine=engine).value == best


@settings(max_examples=many(30))
@given(cases("minimize"), st.sampled_from(["dfs", "beam", "astar"]))
def test_solutions_improve_to_the_best(case, strategy):
    problem, max_depth, values = case
    python, compiled = (
        [found.value for found in solutions(problem, strategy=strategy, max_depth=max_depth, engine=engine)]
        for engine in ("python", "compiled")
    )
    assert python == compiled == sorted(set(python), reverse=True)
    assert python[-1:] == pytest.approx(sorted(values)[:1])
