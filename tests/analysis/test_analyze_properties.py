"""`analyze` against networkx and brute force, on random graphs with cycles, zero values and both senses."""

from fractions import Fraction
from functools import cache

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ENGINES, many

from statesearch import InputError, Move, Problem, RuleError, analyze

END = "end"
both_engines = pytest.mark.parametrize("engine", ENGINES)


class Network(Problem):
    initial = 0

    def __init__(self, size, edges, goals, sense, unit):
        self.size, self.edges, self.goals, self.sense, self.unit = size, edges, goals, sense, unit
        self.sign = 1 if sense == "minimize" else -1
        self.sources = [0, *(edge[0] for edge in edges)]  # an unused first item keeps the lists' types
        self.targets = [0, *(edge[1] for edge in edges)]
        self.values = [0 * unit, *(edge[2] * unit for edge in edges)]
        self.is_end = [node in goals for node in range(size)]
        self.finals = [goals.get(node, 0) * unit for node in range(size)]

    def transitions(self, node):
        for edge in range(1, len(self.sources)):
            if self.sources[edge] == node:
                yield Move(edge - 1, self.targets[edge], self.values[edge])

    def is_goal(self, node):
        return self.is_end[node]

    def final_value(self, node):
        return self.finals[node]

    def __repr__(self):
        return f"Network({self.size}, {self.edges}, {self.goals}, {self.sense!r}, {self.unit})"

    def reachable(self):
        """In whole units of cost, with a move to END from each goal."""
        graph = nx.MultiDiGraph()
        graph.add_nodes_from([0, END])
        graph.add_weighted_edges_from((a, b, self.sign * value) for a, b, value in self.edges)
        graph.add_weighted_edges_from((goal, END, self.sign * value) for goal, value in self.goals.items())
        return nx.MultiDiGraph(graph.subgraph({0, END, *nx.descendants(graph, 0)}))

    def worth(self, cost):
        return (
            None if cost is None else pytest.approx(float(self.sign * cost * Fraction(self.unit)), abs=1e-9)
        )


@st.composite
def networks(draw):
    size, sense = draw(st.integers(2, 9)), draw(st.sampled_from(["minimize", "maximize"]))
    ranges = [(1, 1), (0, 1), (0, 6)] if sense == "minimize" else [(-1, -1), (-2, 0), (-6, 2), (0, 3)]
    node, value = st.integers(0, size - 1), st.integers(*draw(st.sampled_from(ranges)))
    edges = draw(st.lists(st.tuples(node, node, value), min_size=size, max_size=3 * size))
    edges += [(0, 1, draw(value))]
    if draw(st.integers(0, 3)) == 0:
        edges = [(min(a, b), max(a, b), worth) for a, b, worth in edges if a != b]
    goals = draw(st.dictionaries(node, value, max_size=3))
    return Network(size, edges, goals, sense, draw(st.sampled_from([1, 0.1])))


@both_engines
@settings(max_examples=many(150))
@given(networks())
def test_it_agrees_with_networkx(engine, problem):
    graph = problem.reachable()
    states = set(graph) - {END}
    try:
        to_go = nx.single_source_bellman_ford_path_length(
            graph.subgraph({END, *nx.ancestors(graph, END)}).reverse(), END
        )
    except nx.NetworkXUnbounded:
        with pytest.raises(RuleError, match=r"a cycle gains (0\.\d*)?[1-9]"):
            analyze(problem, engine=engine)
        return
    analysis, lost = analyze(problem, engine=engine), states - set(to_go)
    assert (analysis.engine, analysis.complete) == (engine, True)
    assert (analysis.states, analysis.goals, analysis.lost) == (len(states), graph.in_degree(END), len(lost))
    assert analysis.best == problem.worth(to_go.get(0))
    assert analysis.hardest == problem.worth(max((to_go[state] for state in states - lost), default=None))
    for state in states:
        assert analysis.to_go(state) == problem.worth(to_go.get(state))
        assert analysis.is_lost(state) == (state in lost)
        assert [move.verdict for move in analysis.moves(state)] == verdicts(problem, to_go, state)
    assert sorted(data["action"] for data in analysis.graph.edges.values()) == [
        number for number, edge in enumerate(problem.edges) if edge[0] in states
    ]
    if lost:
        depths = nx.shortest_path_length(graph, 0)
        assert len(analysis.first_loss) == min(depths[state] for state in lost)
        assert walk(problem, analysis.first_loss)[-1] == analysis.first_lost_state in lost
    else:
        assert analysis.first_loss is None
    if 0 in to_go:
        costs = [
            sum(graph.edges[e]["weight"] for e in path) for path in nx.all_simple_edge_paths(graph, 0, END)
        ]
        assert analysis.unique == (costs.count(to_go[0]) == 1)
        for state, step in zip(walk(problem, analysis.labels), analysis.steps, strict=False):
            assert step[1:] == tuple(map(verdicts(problem, to_go, state).count, ("best", "winnable", "lost")))


def verdicts(problem, to_go, state):
    return [
        "lost" if b not in to_go else "best" if problem.sign * value + to_go[b] == to_go[a] else "winnable"
        for a, b, value in problem.edges
        if a == state
    ]


def walk(problem, labels):
    states = [0]
    for source, target, _ in (problem.edges[int(label)] for label in labels):
        assert source == states[-1]
        states.append(target)
    return states


@both_engines
@settings(max_examples=many(80))
@given(networks(), st.sampled_from(["node_limit", "max_depth"]), st.integers(0, 6))
def test_a_limit_never_makes_it_call_a_state_lost(engine, problem, limit, amount):
    graph = problem.reachable()
    lost = set(graph) - nx.ancestors(graph, END) - {END}
    try:
        analysis = analyze(problem, engine=engine, **{limit: amount})
    except RuleError as error:
        assert limit == "node_limit" and amount >= len(graph) - 1 and "a cycle gains" in str(error)
        return
    called_lost = {state for state in range(problem.size) if analysis.is_lost(state)}
    assert called_lost <= lost and analysis.lost == len(called_lost)
    assert called_lost == {data["state"] for data in analysis.graph.nodes.values() if data["lost"]}
    if analysis.first_loss is not None:
        assert walk(problem, analysis.first_loss)[-1] in lost
    if limit == "node_limit":
        assert analysis.complete == (amount >= len(graph) - 1)
    if not analysis.complete:
        assert (analysis.best, analysis.hardest, analysis.unused) == (None, None, [])
        with pytest.raises(InputError, match="stopped"):
            analysis.to_go(0)


@both_engines
@settings(max_examples=many(80))
@given(networks(), st.integers(0, 5))
def test_under_a_depth_limit_it_agrees_with_brute_force(engine, problem, most):
    @cache
    def to_go(state, left):
        costs = [problem.sign * problem.goals[state]] if state in problem.goals else []
        for a, b, value in problem.edges:
            if a == state and left and to_go(b, left - 1) is not None:
                costs.append(problem.sign * value + to_go(b, left - 1))
        return min(costs, default=None)

    def solutions(state, cost, left, places):
        """Coming back to a state at the same cost makes no new one."""
        if (state, cost) not in places:
            if state in problem.goals:
                yield cost + problem.sign * problem.goals[state]
            for a, b, value in problem.edges:
                if a == state and left:
                    yield from solutions(b, cost + problem.sign * value, left - 1, places | {(state, cost)})

    analysis = analyze(problem, engine=engine, max_depth=most)
    depths = nx.single_source_shortest_path_length(problem.reachable(), 0, most)
    depths.pop(END, None)
    assert (analysis.states, analysis.best) == (len(depths), problem.worth(to_go(0, most)))
    rests = [to_go(state, most - depth) for state, depth in depths.items()]
    assert analysis.lost + analysis.out_of_moves == rests.count(None)
    assert analysis.hardest == problem.worth(max(set(rests) - {None}, default=None))
    for state, depth in depths.items():
        assert analysis.to_go(state) == problem.worth(to_go(state, most - depth))
        for made in range(depth, most + 1):
            assert analysis.to_go(state, made) == problem.worth(to_go(state, most - made))
    if analysis.best is not None:
        assert analysis.unique == (list(solutions(0, 0, most, frozenset())).count(to_go(0, most)) == 1)
