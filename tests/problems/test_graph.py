"""`Graph` reads its edges as networkx does."""

import math
from decimal import Decimal
from itertools import pairwise

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import many, run, run_json, solve_on_both

from statesearch import DEAD_END, InputError, solve
from statesearch_problems.graph import Graph

ROADS = [(1, 2, 4), (2, 3, 5), (1, 3, 20)]
KINDS = [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph]


def roads(kind=nx.DiGraph, edges=ROADS, weight="weight"):
    graph = kind()
    graph.add_weighted_edges_from(edges, weight)
    return graph


def value(*arguments, **params):
    return solve(Graph(*arguments, **params), engine="python").value


@st.composite
def graphs(draw):
    names = draw(st.sampled_from([range(5), "abcde", [divmod(n, 2) for n in range(5)]]))
    graph = draw(st.sampled_from(KINDS))()
    graph.add_nodes_from(names)
    values = st.integers(0, 9) | st.sampled_from([0.5, math.inf])
    attributes = st.fixed_dictionaries({}, optional={"weight": values, "length": values})
    graph.add_edge(names[0], names[1], weight=3, length=4)
    graph.add_edges_from(
        draw(st.lists(st.tuples(*[st.sampled_from(names)] * 2, attributes), min_size=5, max_size=12))
    )
    return graph, draw(st.sampled_from(names)), draw(st.sampled_from(names))


def forms(graph):
    """Each way to write all of a graph."""
    keys = {"keys": True} if graph.is_multigraph() else {}
    directed = graph.to_directed()
    yield from (graph, graph.adj, nx.to_dict_of_dicts(graph), graph.edges, graph.edges(), graph.edges(**keys))
    yield from (graph.edges(data=True), graph.edges(list(graph), data=True, **keys), directed.in_edges)
    yield list(directed.edges(data=True, **keys))
    yield dict(directed.edges)


@settings(max_examples=many(150))
@given(graphs())
def test_every_form_agrees_with_networkx(case):
    graph, start, goal = case

    def uphill(source, target, data):
        lengths = [edge.get("length", 2) for edge in (data.values() if graph.is_multigraph() else [data])]
        return None if 1 in lengths else min(lengths) + 3 * (source < target)

    def expected(weight):
        length = nx.single_source_dijkstra_path_length(graph, start, weight=weight).get(goal)
        return None if length == math.inf else length

    for weight in ("weight", "length", None, uphill):
        for edges in forms(graph):
            assert value(edges, start, [goal], weight=weight) == expected(weight), (edges, weight)
    assert value(graph.edges(data="length"), start, [goal]) == expected("length")
    assert value(nx.to_dict_of_lists(graph), start, [goal]) == expected(None)
    triples = list(graph.to_directed().edges(data="weight", default=1))
    pairs = {name: [(v, cost) for u, v, cost in triples if u == name] for name in graph}
    assert value(triples, start, [goal]) == value(pairs, start, [goal]) == expected("weight")


@pytest.mark.parametrize(
    ("edges", "params"),
    [
        (roads(), {"weight": lambda u, v, data: data["weight"]}),
        (ROADS, {"weight": lambda u, v, data: data["weight"]}),
        (roads().edges, {}),
        (roads(nx.MultiDiGraph).edges, {}),
        (roads(nx.Graph, [(3, 2, 5), (2, 1, 4)]).edges(data="weight"), {}),
        (roads(edges=[*ROADS[:2], (1, 3, math.inf)]), {}),
        (roads(edges=[*ROADS[:2], (1, 3, None)]), {}),
        (nx.DiGraph([(1, 2, {"km": 4}), (2, 3)]).edges(data="km", default=5), {}),
        (roads(edges=[*ROADS, (1, 0, 0), (0, 3, 0)]).edges([1, 2]), {}),
        ({1: {2: 4, 3: 20}, 2: {3: 5}}, {}),
        (nx.get_edge_attributes(roads(), "weight"), {}),
        (nx.get_edge_attributes(roads(nx.MultiDiGraph), "weight"), {}),
        (np.array(ROADS), {}),
        ([(1, 2, Decimal(4)), (2, 3, np.float32(5))], {}),
        ([*ROADS[:2], (1, 3, -math.inf)], {"sense": "maximize"}),
        (ROADS, {"bounds": lambda vertex: 3 - vertex}),
        (ROADS, {"bounds": {2: 5}.get}),
        (ROADS, {"bounds": lambda vertex, goal: np.int64(goal - vertex)}),
        ([*ROADS, (1, 4, 0)], {"bounds": lambda vertex: DEAD_END if vertex == 4 else 0}),
    ],
)
def test_the_same_roads_in_many_forms(edges, params):
    result = solve_on_both(Graph(edges, 1, 3, **params))
    assert (result.status, result.value, result.labels) == ("optimal", 9, ["1 -> 2", "2 -> 3"])


def test_a_heuristic_is_taken_to_the_nearest_goal():
    problem = Graph(nx.grid_2d_graph(5, 5), (0, 0), [(4, 4), (0, 3)], bounds=math.dist)
    assert problem.bound(problem.initial) == solve(problem).value == 3


@pytest.mark.parametrize("weight", ["weight", lambda u, v, data: min(e["weight"] for e in data.values())])
def test_the_label_says_which_parallel_edge(weight):
    graph = roads(nx.MultiGraph, [(1, 2, 7), *ROADS])
    result = solve_on_both(Graph(graph, 1, 3, weight=weight))
    assert (result.value, result.labels) == (9, ["1 -> 2 (edge 1)", "2 -> 3"])
    assert result.actions == [(2, 1), 3]


def test_each_parallel_edge_is_a_path_of_its_own():
    edges = [(a, b, key, 1) for a, b in pairwise("ST") for key in ("bus", "tram")]
    result = solve(Graph(edges, "S", "T"), all_optimal=True)
    assert result.all_optimal == [["S -> T (edge bus)"], ["S -> T (edge tram)"]]


def test_weights_under_another_name_get_a_notice():
    result = solve(Graph(roads(weight="km"), 1, 3))
    assert result.value == 1 and "`weight` can name 'km'" in result.note
    assert "weight" not in solve(Graph(roads(weight="km"), 1, 3, weight=None)).note
    assert "weight" not in solve(Graph(nx.path_graph(4), 1, 3)).note


@pytest.mark.parametrize(
    ("edges", "params", "message"),
    [
        (roads(), {"weight": "wieght"}, "'wieght', which no edge has; those with numbers are 'weight'"),
        (roads(weight="km"), {"weight": "weight"}, "'weight', which no edge has"),
        (roads().edges(data="wieght"), {}, "'wieght', which no edge has"),
        (list(roads().edges(data="wieght")), {}, "1 -> 2 has None"),
        (roads(nx.MultiGraph), {"weight": lambda u, v, data: data["weight"]}, "KeyError.*in a multigraph"),
        (roads().nodes, {}, "not a NodeView"),
        ([(1, 3, "4")], {}, "1 -> 3 has '4'"),
        ([(1, 3, math.nan)], {}, "1 -> 3 has nan"),
        ([(1, 3, math.inf)], {"sense": "maximize"}, "-inf if closed"),
        ([(1, 3, -1)], {}, "less than 0"),
        ([1, 3], {}, r"edges are \(from, to\)"),
        ({1: 3}, {}, "a list or dict of its neighbours"),
        (None, {}, "a list, a dict or a networkx graph"),
        (ROADS, {"bounds": lambda vertex: "far"}, "bounds must be numbers: 1 has 'far'"),
    ],
)
def test_what_cannot_be_read_is_refused(edges, params, message):
    with pytest.raises(InputError, match=message):
        Graph(edges, 1, 3, **params)


@pytest.mark.parametrize(
    "edges",
    [
        "{home: {shop: 4, work: 20}, shop: {work: 5}, work: null}",
        "{home: [[shop, 4], [work, 20]], shop: [[work, 5]]}",
        "{home: {shop: {weight: 4}}, shop: {work: {weight: 5}}}",
    ],
)
def test_neighbours_in_yaml(edges):
    (result,) = run_json("run", "graph", "--set", f"edges={edges}")
    assert result["value"] == 9


@pytest.mark.parametrize(
    ("setting", "message"),
    [("weight=km", "weight names the attribute 'km'"), ("bounds=3", "bounds must be a mapping or null")],
)
def test_a_bad_param_is_shown_at_its_flag(setting, message):
    done = run("run", "graph", "--set", setting)
    assert done.exit_code == 2
    assert f"--set {setting.partition('=')[0]}" in done.stderr and message in done.stderr
