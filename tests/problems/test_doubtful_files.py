"""An `--input` file gives what it states, and a question where it can mean two things."""

import json

import pytest
from support import ROOT, public, run, run_json

from statesearch import load, solve


def graphml(body, keys='<key id="w" for="edge" attr.name="weight"/>', default=' edgedefault="directed"'):
    return f'<graphml xmlns:y="urn:y">{keys}<graph{default}>{body}</graph></graphml>'


def edge(ends, weight=None, extra="", form='<data key="w">{}</data>'):
    inside = "" if weight is None else form.format(weight)
    return f'<edge source="{ends[0]}" target="{ends[1]}" {extra}>{inside}</edge>'


def node_link(links, **rest):
    links = [{"source": a, "target": b, **data} for a, b, data in links]
    return json.dumps({"nodes": [{"id": name} for name in "abc"], "links": links, **rest})


ROADS = {"ab": 2, "bc": 3, "ac": 9}
YED = '<data key="g"><y:GenericEdge><y:EdgeLabel>{}</y:EdgeLabel></y:GenericEdge></data>'
MINUTES = '<key id="w" for="edge" attr.name="minutes"/>'
SQUARE = "0 2 9 0\n2 0 3 0\n9 3 0 1\n0 0 1 0\n"
TWO_WAY = {"bidirectional": "true", "one_way": "no", "is_directed": "0", "direction": "both"}
GRAPHS = [
    # The text, the ends, the params that it must ask for, and the value.
    ("edge_id,from_node,to_node,weight\n1,1,2,5\n2,2,3,6\n3,1,4,2\n4,4,3,2", "1 3", "", 4),
    ("edge_id,source,target\n10,1,2\n20,2,3", "1 3", "", 2),
    ("road,x,y,km\n1,1,2,5\n2,2,3,6", "1 3", "ends=x,y weight=km undirected=false", 11),
    ("from,to,year\na,b,1999\nb,c,2001", "a c", "weight=null", 2),
    ("from,to,far\na,b,2 km\nb,c,3 km", "a c", "weight=null", 2),
    ("# Undirected graph\n# FromNodeId\tToNodeId\n1\t2\n2\t3\n3\t4\n4\t1", "1 4", "", 1),
    ("# Directed graph\n1\t2\n2\t3\n3\t4\n4\t1", "1 4", "", 3),
    ("% sym posweighted\n% 3 3 3\n1 2 2\n3 2 3\n1 3 9", "1 3", "", 5),
    ("# to from km\nb a 2\nc b 3", "a c", "", 5),
    ("b -- a 2\nb -> c 3", "a c", "", 5),
    ("from,to,km,oneway\nb,a,2,no\nb,c,3,yes\nc,a,1,yes", "a c", "", 5),
    *((f"from,to,km,{name}\nb,a,2,{yes}\nb,c,3,{yes}", "a c", "", 5) for name, yes in TWO_WAY.items()),
    ("from,to,km,direction\nb,a,2,N\nb,c,3,E", "a c", "undirected=true", 5),
    ("6 3\n1 2\n2 3\n3 4\n4 5", "6 1", "header=false undirected=true", 3),
    ("3 4\n0 1 4\n1 2 8\n2 3 1", "0 3", "undirected=true", 13),
    ("1;2;2007-02-16\n2;3;2007-02-17", "1 3", "weight=null undirected=false", 2),
    ("a b 2\nb a 2\nb c 3\nc b 3", "a c", "", 5),
    ("3 3\n1 3 10\n2 1 1\n3 2 1", "1 3", "undirected=true", 2),
    ("from;to;weight\na;b;2,5\nb;c;1.200", "a c", "decimal=comma", 1202.5),
    ('from,to,weight\na,b,2.5\nb,c,"1,200"', "a c", "decimal=point", 1202.5),
    ("km,from,to\n5,Dock,Gate #1\n1,Gate,Town", "Dock Town", "", None),
    ("1.1 z 1\n1.10 z 7", "1.10 z", "undirected=false", 7),
    ("a,b,20,25\nb,c,30,28\na,c,70,60", "a c", "weight=3 undirected=false", 50),
    ("7 1 2 5\n8 2 3 1", "1 3", "ends=2,3 weight=4 undirected=false", 6),
    ("(0, 0) (0, 1) {'weight': 2}\n(0, 1) (1, 1) {'weight': 3}", "[0,0] [[1,1]]", "undirected=false", 5),
    ("3\n0 2 9\n2 0 3\n9 3 0", "0 2", "matrix=true", 5),
    (",a,b,c\na,0,2,9\nb,2,0,3\nc,9,3,0", "a c", "", 5),
    ("a b c\na 0 0 9\nb - 0 3\nc 1 inf 0", "a c", "", 3),
    (",a,b,c\na,0,2,9\nb,,0,3\nc,,,0", "c a", "undirected=true", 5),
    (SQUARE, "0 3", "", 6),
    (SQUARE, "1 4", "", 6),
    (SQUARE, "1 3", "first_vertex=1", 5),
    (
        graphml(
            "".join(edge(e[::-1], None, f'weight="{w}" isDirect="false"') for e, w in ROADS.items()), "", ""
        ),
        "a c",
        "",
        5,
    ),
    (graphml("".join(edge(e, w, form=YED) for e, w in ROADS.items())), "a c", "weight=label", 5),
    (
        graphml(edge("ab", 2) + edge("bc", 3) + edge("ac"), MINUTES),
        "a c",
        "weight=minutes default_weight=99",
        5,
    ),
    (
        graphml(
            edge("ab", 2) + edge("bc", 3) + edge("ac"),
            '<key id="w" for="all" attr.name="weight"><default>9</default></key>',
        ),
        "a c",
        "",
        5,
    ),
    (graphml(edge("ab", 2) + edge("cb", 3, 'directed="false"')), "a c", "", 5),
    (graphml(edge("ba", 2) + edge("bc", 3), default=""), "a c", "undirected=true", 5),
    (
        graphml(edge("ac"), '<key id="z" for="graph" attr.type="float"><default>1,25</default></key>'),
        "a c",
        "",
        1,
    ),
    (node_link([(*ends, {"data": {"weight": w}}) for ends, w in ROADS.items()]), "a c", "", 5),
    (node_link([(*ends, {"length": w}) for ends, w in ROADS.items()]), "a c", "weight=length", 5),
    (node_link([(*"ac", {"weight": 1}), (*"ac", {"weight": 9})], multigraph=False), "a c", "", 1),
    (node_link([(0, 1, {"weight": 2}), (1, 2, {"weight": 3})]), "a c", "", 5),
]
OTHERS = [
    ("sliding_tiles", "1 2 3\n4 5 6\n7 _ 8", "goal=blank-last", 1),
    ("sliding_tiles", "1 2 3 4\n5 6 7 8\n9 10 11 12\n13 14 16 15", "goal=blank-last", 1),
    ("rush_hour", "AA..B.\n....B.\n....B.\n.RR.C.\n....C.\n......", "target=R", 2),
    ("rush_hour", "#\n# Week one\n#\n\n...B.....B..AA.B....................", "", 2),
    ("grid_path", "#####\n#A  #\n# # #\n#  B#\n#####", "", 4),
    ("grid_path", "# # # # #\n# S     #\n# # #   #\n# G     #\n# # # # #", "", 6),
    ("tsptw", "NO. XCOORD. YCOORD.\n1 0 0 0 0 99 0\n2 3 4 0 0 50 2\n999 0 0 0 0 0 0", "", 12),
    ("tsptw", "NO. XCOORD. YCOORD.\n1 0 0 0 0 99 0\n2 2 2 0 0 50 0", "rounding=down", 4),
    (
        ROOT / "examples" / "line_balancing.py",
        "<cycle time>\n10\n<task times>\n2 9\n1 4\n3 4\n<precedence relations>\n1,2\n2,3",
        "",
        3,
    ),
]


def settle(problem, text, given, asked):
    """Give the params one at a time, each only after an error that names it."""
    for param in asked.split():
        done = run("run", problem, "--input", "-", *(f"--set={it}" for it in given), stdin=text)
        assert done.exit_code == 2 and f"--set {param.partition('=')[0]}=" in done.stderr, done.output
        given = [*given, param]
    (result,) = run_json("run", problem, "--input", "-", *(f"--set={it}" for it in given), stdin=text)
    return result.get("error") or result["value"]


@pytest.mark.parametrize(("text", "ends", "asked", "value"), GRAPHS)
def test_graphs(text, ends, asked, value):
    start, goals = ends.split()
    assert settle("graph", text, [f"start={start}", f"goals={goals}"], asked) == value


@pytest.mark.parametrize(("problem", "text", "asked", "value"), OTHERS)
def test_other_puzzles(problem, text, asked, value):
    assert settle(problem, text, [], asked) == value


def test_a_name_that_looks_like_a_comment_is_not_dropped():
    assert "comment or an edge" in settle("graph", "from,to\na,#1\n#1,c\nb,c", ["start=a", "goals=c"], "")


def test_problem_files_calls_and_known_answers_keep_their_defaults(tmp_path):
    (tmp_path / "board.txt").write_text("1 0 2 3")
    (path := tmp_path / "tiles.yaml").write_text("problem: sliding_tiles\ninput_file: board.txt")
    assert run("run", path, "--answer").stdout == "1\n"
    assert (
        solve(load("graph", input="3 3\n1 3 10\n2 1 1\n3 2 1", params={"start": 1, "goals": 3})).value == 10
    )
    (path := tmp_path / "known.jsonl").write_text('```jsonl\n{"input": "1 0 2 3", "answer": 1}\n```\n')
    assert "1 of 1" in run("check", "sliding_tiles", "--known", path).stdout


@pytest.mark.parametrize(
    ("folder", "goal"),
    [
        ("rush_x", ""),
        ("rush_rr", ""),
        ("princeton", "blank-last"),
        ("school42", "spiral"),
        ("korf", "blank-first"),
    ],
)
def test_public_files_are_read(folder, goal):
    problem = ("sliding_tiles", f"--set=goal={goal}") if goal else ("rush_hour",)
    for path in public(f"reader_files/{folder}").iterdir():
        results = run_json("run", *problem, "--input", path, "--node-limit=1", "--engine=python")
        statuses = {result.get("status") for result in results}
        assert statuses == {"infeasible" if "unsolvable" in path.name else "unknown"}, path.name
        assert len(results) == (100 if folder == "korf" else 1)
