"""Dominance, misleading guides, cutoffs and reversible graphs against brute force, on both engines."""

import math

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from resource_graphs import timetables
from support import many, solve_on_both

from statesearch import Move, Problem, solve

MINIMIZING = ("auto", "dfs", "best-score", "bfs", "dijkstra", "astar", "weighted-astar", "greedy", "beam")
MAXIMIZING = ("auto", "best-score", "astar", "weighted-astar", "greedy", "beam")
INEXACT = ("bfs", "weighted-astar", "greedy")
LIMITS = st.sampled_from([{}, {}, {"first": True}, {"node_limit": 3}, {"node_limit": 9}, {"beam_width": 2}])
CUTOFFS = st.sampled_from([None, None, None, -1, 0, 0.25, 1])
"""Above the least cost."""
pytestmark = pytest.mark.usefixtures("short_turns")


def hold_to(result, least, cutoff, options):
    sign = 1 if result.problem.sense == "minimize" else -1
    is_limited = "node_limit" in options or "beam_width" in options
    assert result.bound is None or sign * result.bound <= least + 1e-9
    if least >= cutoff:
        assert result.status == "infeasible" or (result.status == "unknown" and is_limited)
    elif result.status == "optimal":
        assert sign * result.value == pytest.approx(least)
    elif result.status == "feasible":
        assert sign * result.value < cutoff
        assert is_limited or "first" in options or options["strategy"] in INEXACT
    else:
        assert (result.status, is_limited) == ("unknown", True)


@pytest.mark.parametrize(
    ("sense", "strategy"),
    [*(("minimize", name) for name in MINIMIZING), *(("maximize", name) for name in MAXIMIZING)],
)
@settings(max_examples=many(50))
@given(data=st.data(), limits=LIMITS, above=CUTOFFS)
def test_no_false_verdict_or_bound(sense, strategy, data, limits, above):
    problem, max_depth, least = data.draw(timetables(sense))
    cutoff = math.inf if above is None else min(least, 9) + above
    options = {"strategy": strategy, "max_depth": max_depth, **limits}
    options |= {"first": True} if strategy == "dfs" else {}  # only then does it keep a table
    if above is not None:
        options["cutoff"] = cutoff if sense == "minimize" else -cutoff
    hold_to(solve_on_both(problem, **options), least, cutoff, options)


@pytest.mark.parametrize("strategy", ["best-score", "beam"])
@settings(max_examples=many(40))
@given(case=timetables("minimize") | timetables("maximize"))
def test_workers_keep_dominance_sound(strategy, case):
    problem, max_depth, least = case
    options = {"strategy": strategy, "max_depth": max_depth}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("statesearch.compiled.beam_team.LEAST_WIDTH", 1)
        hold_to(solve(problem, engine="compiled", workers=3, **options), least, math.inf, options)


class Network(Problem):
    def __init__(self, edges, endings):
        self.edges, self.endings, self.initial = edges, endings, 0

    def transitions(self, vertex):
        return [Move(number, b, value) for number, (a, b, value) in enumerate(self.edges) if a == vertex]

    def is_goal(self, vertex):
        return self.endings[vertex] >= 0

    def final_value(self, vertex):
        return self.endings[vertex]

    def goal_states(self):
        return [vertex for vertex, ending in enumerate(self.endings) if ending >= 0]


class Roads(Network):
    reversible = True


class OneWayStreets(Network):
    def predecessors(self, vertex):
        return [Move(number, a, value) for number, (a, b, value) in enumerate(self.edges) if b == vertex]


@settings(max_examples=many(300))
@given(st.randoms(use_true_random=True), st.sampled_from(["auto", "bidirectional"]), LIMITS, CUTOFFS)
def test_searches_from_both_ends_agree_with_networkx(random, strategy, limits, above):
    size, values = random.choice([4, 12, 30]), random.choice([[1], [0, 1, 5], range(20), [0.1, 0.2, 0.7]])
    edges = [(random.randrange(size), random.randrange(size), random.choice(values)) for _ in range(2 * size)]
    endings = [random.choice([0, 0, 4]) if random.random() < 2 / size else -1 for _ in range(size)]
    if reversible := random.random() < 0.5:
        edges = [*edges[:size], *((b, a, value) for a, b, value in edges[:size])]
    graph = nx.MultiDiGraph([(a, b, {"weight": value}) for a, b, value in edges])
    graph.add_node(0)
    distances = nx.single_source_dijkstra_path_length(graph, 0)
    least = min((d + endings[v] for v, d in distances.items() if endings[v] >= 0), default=math.inf)
    cutoff = math.inf if above is None else min(least, 9) + above
    options = {"strategy": strategy, **limits} | ({} if above is None else {"cutoff": cutoff})
    result = solve_on_both((Roads if reversible else OneWayStreets)(edges, endings), **options)
    hold_to(result, least, cutoff, options)
