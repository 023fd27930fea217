"""`graph` reads each file format as its writers mean it."""

import csv
import io
import json

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import from_text, many, run, run_json, solve_on_both

from statesearch import InputError, solve
from statesearch_problems.graph import Graph

EDGES = "1 2 4\n2 3 5\n1 3 20\n"
DIMACS = "c three towns\np sp 3 3\na 1 2 4\nc a detour\na 2 3 5\na 1 3 20\n"
GRAPHML = """<?xml version="1.0" encoding="UTF-8"?>
<graphml><key id="w" for="edge" attr.name="weight" attr.type="int"><default>4</default></key>
<graph edgedefault="undirected"><node id="1"/><node id="2"/><node id="3"/><edge source="2" target="1"/>
<edge source="3" target="2"><data key="w">5</data></edge>
<edge source="1" target="3"><data key="w">20</data></edge>
</graph></graphml>"""
LINKS = [{"source": u, "target": v, "weight": w} for u, v, w in [(1, 2, 4), (2, 3, "5"), (1, 3, 20)]]
FILES = [
    EDGES,
    DIMACS,
    GRAPHML,
    json.dumps({"nodes": [{"id": n} for n in (1, 2, 3)], "links": LINKS}),
    json.dumps({"directed": True, "edges": LINKS}, indent=1),
    *(EDGES.replace(" ", separator) for separator in ["\t", ",", ", ", ";", " | ", "   "]),
    *(
        f"{above}\n{EDGES}"
        for above in ["3 3", "3", "3\n3", "# roads", "% asym", "My roads", "Three very small towns"]
    ),
    *(
        f"{above}\n{EDGES}"
        for above in ["from to km", "Graph 1", "예제 입력 1\n3 3", "Roads\nu v w", "```text"]
    ),
    "source,target,weight\n" + EDGES.replace(" ", ","),
    "Roads, in km\n" + EDGES.replace(" ", ","),
    ",to,from,Weight,year\n0,2,1,4,1990\n1,3,2,5,\n2,3,1,20,2001\n",
    'sep=;\n"From";"To";"Road";"km"\n1;2;"A;1";3,5\n2;3;B;5,5\n1;3;C;20\n;;;\n',
    "Source,Target,Type,Id,Weight\n2,1,Undirected,0,4\n2,3,Directed,1,5\n3,1,Directed,2,1\n",
    "| from | to | cost |\n|---|---|---|\n| 1 | 2 | 4 |\n| 2 | 3 | 5 |\n",
    "1 2 4 # the lane, uphill\n2 3 5 // a road\n1 3 inf\n",
    "1 -> 2 4\n2 -> 3 5\n",
    "1.0e+00 2.0e+00 4.0e+00\n2.0e+00 3.0e+00 5.0e+00\n",
    "1 2 {'weight': 8, 'colour': '#ff0000'}\n2 3 {}\n",
    "p edge 3 2\ne 2 1 4\ne 3 2 5\n",
    "[[1, 2, 4], [2, 3, 5]]",
    ",1,2,3\n1,0,4,20\n2,4,0,5\n3,20,5,0\n",
    ";3;1;2\n1;-;-;4,5\n2;4,5;1;-\n3;-;-;-\n",
    GRAPHML.replace('<node id="3"/>', '<node id="3"><graph><edge source="3" target="4"/></graph></node>'),
    '1 "New York" 4\n"New York" 3 5\n',
]
SETTLED = ("--set=undirected=false", "--set=default_weight=1")


def value(text, start=1, goals=3, **params):
    return solve(from_text(Graph, text, start=start, goals=goals, **params), engine="python").value


@pytest.mark.parametrize("text", FILES)
def test_the_same_roads_in_many_files(text, tmp_path):
    for encoding, end in [("utf-8", "\n"), ("utf-8-sig", "\r"), ("utf-16", "\r\n"), ("utf-8", " \r\n\r\n")]:
        (path := tmp_path / "roads.txt").write_bytes(text.replace("\n", end).encode(encoding))
        (result,) = run_json(
            "run", "graph", "--input", path, "--set", "start=1", "--set", "goals=3", *SETTLED
        )
        assert (result["status"], result["value"]) == ("optimal", 9)
    assert value(text) == 9


def written(graph):
    """A graph in each format, and whether the format says that it is undirected."""
    yield "\n".join(nx.generate_graphml(graph)), True
    for key in ("edges", "links"):
        yield json.dumps(nx.node_link_data(graph, edges=key)), True
    yield "\n".join(nx.generate_edgelist(graph)), False
    yield "\n".join(nx.generate_edgelist(graph, data=["weight"])), False
    edges = list(graph.edges(data="weight"))
    csv.writer(table := io.StringIO(), lineterminator="\n").writerows([("a b", "c", "km"), *edges])
    yield table.getvalue(), False
    if 1 in graph:
        yield "\n".join([f"p sp 5 {len(edges)}", *(f"a {u} {v} {w}" for u, v, w in edges)]), False


@settings(max_examples=many(60))
@given(st.data())
def test_every_format_agrees_with_networkx(data):
    names = st.sampled_from(data.draw(st.sampled_from([range(1, 6), ["a", "b", "서울", "no", "7"]])))
    graph = data.draw(st.sampled_from([nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph]))()
    weights = st.integers(0, 9) | st.just(0.5)
    graph.add_weighted_edges_from(
        data.draw(st.lists(st.tuples(names, names, weights), min_size=1, max_size=9))
    )
    start, goal = (data.draw(st.sampled_from(list(graph))) for _ in range(2))
    expected = nx.single_source_dijkstra_path_length(graph, start).get(goal)
    for text, directs in written(graph):
        undirected = not directs and not graph.is_directed()
        try:
            assert value(text, start, goal, undirected=undirected) == expected, text
        except InputError as error:
            assert "header=false" in error.message, text
            assert value(text, start, goal, undirected=undirected, header=False) == expected
        both_ways = nx.MultiGraph(list(graph.edges(data=True)))
        if directs:
            assert value(text, start, goal, undirected=True) == nx.single_source_dijkstra_path_length(
                both_ways, start
            ).get(goal)


def test_undirected_adds_only_the_missing_ways_back():
    problem = Graph([(2, 1, 4), (1, 2, 4), (3, 2, 5)], 1, 3, undirected=True)
    assert solve_on_both(problem).value == 9
    assert solve(problem, all_optimal=True).all_optimal == [["1 -> 2", "2 -> 3"]]
    (result,) = run_json(
        "run", "graph", "--set", "undirected=true", "--set", "start=work", "--set", "goals=home"
    )
    assert result["value"] == 7


def test_a_list_that_leads_nowhere_suggests_undirected():
    assert "undirected=true" in solve(from_text(Graph, EDGES, start=3, goals=1)).note
    assert "undirected" not in solve(from_text(Graph, DIMACS, start=3, goals=1)).note


@pytest.mark.parametrize(
    ("text", "doubt"),
    [
        ("from,to,far\n1,3,9 km", "Each edge counts 1"),
        ("from,to,far,year\n1,3,9 km,1999", "Took the column 'year'"),
        ("0 1 5\n1 0 3\n1 3 0", "adjacency matrix"),
    ],
)
def test_a_doubtful_table_gets_a_notice(text, doubt):
    assert doubt in solve(from_text(Graph, text, start=1, goals=3)).note


def test_a_first_line_that_may_be_counts_needs_the_param():
    text = "4 3\n1 2\n2 3\n1 4\n"
    with pytest.raises(InputError, match=r"line 1: .*header=false"):
        value(text, 4, 3)
    assert (value(text, 4, 3, header=False), value(text, 4, 3, header=True)) == (1, None)


def test_params_name_vertices_as_text():
    assert value(GRAPHML, "1", "2,3") == value(EDGES, "1", ["2", 3], bounds={"2": 0}) == 4
    assert value("5 3\n" + EDGES, goals=5) is None
    assert value("Three small towns\n" + EDGES) == 9
    assert value("a,b,km,hours\n1,3,9,2", weight="hours") == 2


def test_pictures_and_labels_name_the_vertices():
    graph = nx.path_graph(["n0", "n1"])
    nx.set_node_attributes(graph, {"n0": "Köln", "n1": "Bonn"}, "name")
    problem = from_text(Graph, "\n".join(nx.generate_graphml(graph)), start="Köln", goals="n1")
    result = solve(problem)
    assert result.labels == ["Köln -> Bonn"] and list(map(problem.picture, result.states)) == ["Köln", "Bonn"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no edge"),
        (EDGES + "1 3\n", "line 4: this row has 2 values"),
        ("1 2\n2 3 5\n1 3 20\n3 1 1", "line 1: this is not an edge"),
        ("a b\nb 3 5\n1 a 20\n", "line 1: this row has 2 values"),
        ("1 2 x\n2 3 5\n", "line 1: the weight must be a number, not 'x'"),
        ("a,b,weight\n1,3,\n", "line 2: the weight must be a number"),
        ("a,b,km\n1,2,4\n1,3,far\n", "line 3: the km must be a number"),
        ('a,b,km\n1,3,"1,200"\n', "decimals or thousands"),
        ("a,b,km,hours\n1,3,9,2", "'km' or 'hours'; say which with --set weight"),
        ("7 1 2 5\n8 2 3 1", "ends=FROM,TO"),
        ("1 2 {'weight': 4}\n2 3 {weight}", "line 2: expected"),
        ("1 2 4\n2 33 5", "goals names 3, which is not a vertex"),
        (DIMACS[:-9], "line 2, column 8: this line promises 3 edges, but the file has 2"),
        (DIMACS.replace("a 2 3", "a 2 4"), "line 5, column 5: a vertex must be"),
        ("p max 3 0", "not a graph for paths"),
        ("p sp 99999999999 0", "the number of vertices"),
        (GRAPHML[:-12], "line 6, column 1: this XML is broken"),
        (GRAPHML.replace('<node id="3"/>', "<hyperedge/>"), "plain edges"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><graphml/>', "entities"),
        ('{"nodes": [\n{"id": 1},]}', "line 2.*JSON is broken"),
        ('{"1": {"3": 9}}', "node-link JSON is an object with"),
        (json.dumps({"nodes": [{"id": str(n)} for n in (1, 2, 3)], "links": LINKS}), "not the `id`"),
        ("%%MatrixMarket matrix\n3 3 1\n1 3 9", "looks like Matrix Market"),
        ("1: 2\n2: 3\n3: 1", "adjacency list"),
        ("1: 2,3\n2: 3,1", "adjacency list"),
        ("graph = {1: [3]}", "looks like Python code"),
        ("digraph {\n1 -> 3\n}", "looks like DOT"),
    ],
)
def test_what_cannot_be_read_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        value(text)


def test_an_input_replaces_the_edges(tmp_path):
    assert "'start' is missing" in run("run", "graph", "--input", "-", stdin=EDGES).stderr
    assert "not both" in run("run", "graph", "--input", "-", "--set", "edges=[]", stdin=EDGES).stderr
    (path := tmp_path / "trip.yaml").write_text(
        "problem: graph\nparams: {edges: [[1, 3]], start: 1, goals: 3}"
    )
    assert run_json("run", path, "--input", "-", *SETTLED, stdin=EDGES)[0]["value"] == 9


@settings(max_examples=many(400))
@given(
    st.sampled_from(FILES), st.integers(0, 300), st.integers(0, 9), st.text('019a ,;\t\n"#{}<-.|', max_size=3)
)
def test_a_damaged_file_is_solved_or_refused_in_one_line(text, at, length, scrap):
    at %= len(text)
    try:
        found = value(text[:at] + scrap + text[at + length :])
        assert found is None or found >= 0
    except InputError as error:
        assert "\n" not in str(error) and len(str(error)) < 400
