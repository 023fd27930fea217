"""Trees as files: every format, and the ways in which Graphviz and pydot mangle things."""

import json
import re
import struct
from xml.etree import ElementTree

import networkx as nx
import pydot
import pytest
from support import run, run_process
from tree_problems import AWKWARD, Awkward, Chain, Edges, Field, Star, through

from statesearch import InputError, Picture, StateSearchError, define, load, solve
from statesearch.view import tree_files, tree_parts
from statesearch.view.boards import window
from statesearch.view.pictures import graphviz
from statesearch.view.tree_files import write_tree

SVG = "{http://www.w3.org/2000/svg}"


def written(problem, path, **options):
    write_tree(solve(problem, engine="python", tree=True, **options).tree, path)
    return path


def texts(path):
    """The words of each node and edge of an SVG by its name, and the heading's under "search"."""
    groups = (g for g in ElementTree.parse(path).iter(f"{SVG}g") if g.find(f"{SVG}title") is not None)
    return {
        group.find(f"{SVG}title").text: [t.text.replace("\xa0", " ") for t in group.findall(f"{SVG}text")]
        for group in groups
    }


def png_size(path):
    data = path.read_bytes()
    assert data.startswith(b"\x89PNG")
    return struct.unpack(">II", data[16:24])


def test_the_shark_is_drawn_with_boards_moves_and_a_legend(tmp_path):
    done = run("run", "young_shark", "--tree", tmp_path / "tree.SVG")
    assert done.exit_code == 0
    words = texts(tmp_path / "tree.SVG")
    assert {"score 7", "S↘", "16↑"} <= set(words["n0"])
    assert " ".join(words["n0->n2"]) == "eat fish 15 at (2, 2) +15"
    assert "optimal: 33" in words["n4"]
    assert {"young_shark: optimal, score 33", "Legend", "best path"} <= set(words["search"])


def test_pictures_need_no_system_graphviz(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert run_process("run", "young_shark", "--tree", tmp_path / "tree.png").returncode == 0
    assert min(png_size(tmp_path / "tree.png")) > 600
    assert written(load("young_shark"), tmp_path / "tree.pdf").read_bytes().startswith(b"%PDF")


@pytest.mark.filterwarnings("ignore::DeprecationWarning")  # from pydot's parser
def test_dot_reads_back_with_the_best_path_marked(tmp_path):
    path = written(Edges([("S", "G", 2), ("S", "A", 3)]), tmp_path / "tree.dot")
    (graph,) = pydot.graph_from_dot_file(path, encoding="utf-8")
    edges = {(edge.get_source(), edge.get_destination()): edge.get("penwidth") for edge in graph.get_edges()}
    assert edges == {("n0", "n1"): "2.5", ("n0", "n2"): None}
    assert "cannot beat 2" in graph.get_node("n2")[0].get("label")


def test_json_and_graphml_load_in_networkx(tmp_path):
    shark = load("young_shark")
    data = json.loads(written(shark, tmp_path / "t.json").read_text(encoding="utf-8"))
    graphml = nx.read_graphml(written(shark, tmp_path / "t.graphml"), node_type=int)
    for tree in nx.node_link_graph(data, edges="edges"), graphml:
        assert nx.is_arborescence(tree)
        assert tree.graph["value"] == 33
        assert [node["value"] for node in tree.nodes.values() if node["best"]] == [7, 22, 33]
        assert tree.nodes[0]["picture"] == str(shark.picture(shark.initial))
        assert tree.edges[0, 2]["label"] == "eat fish 15 at (2, 2)"


def test_awkward_text_is_drawn_as_it_is(tmp_path):
    words = texts(written(through(AWKWARD), tmp_path / "text.svg"))
    for number, text in enumerate(AWKWARD, 1):
        assert text in words[f"n{number}"]
        assert "".join(words[f"n{number - 1}->n{number}"]).replace(" ", "") == text.replace(" ", "")
    words = texts(written(Awkward(), tmp_path / "cells.svg"))
    for number, text in enumerate(AWKWARD, 1):
        assert {"<i>", "&\\N", text} <= set(words[f"n{number}"])


def test_states_that_print_alike_stay_apart(tmp_path):
    words = texts(written(through([1, "1"]), tmp_path / "tree.svg"))
    assert {"n0->n1", "n1->n2"} <= words.keys()


def test_text_that_no_format_can_hold(tmp_path):
    problem = through(["nul\0", "\x1b[2J", "\ud800", "", " ", "x" * 40_000, "two\n  lines\n", "\n" * 20_000])
    words = texts(written(problem, tmp_path / "tree.svg"))
    assert {"nul\\x00", "\\x1b[2J", "\\ud800", "  lines"} <= {
        word for node in words.values() for word in node
    }
    assert max(map(len, written(problem, tmp_path / "tree.dot").read_bytes().splitlines())) < 16_384
    assert nx.read_graphml(written(problem, tmp_path / "tree.graphml")).edges["0", "1"]["label"] == "nul\\x00"
    edges = json.loads(written(problem, tmp_path / "tree.json").read_bytes())["edges"]
    assert [edge["label"] for edge in edges[:3]] == ["nul\0", "\x1b[2J", "\ud800"]


def test_what_is_left_out_is_marked(tmp_path):
    words = texts(written(Star(500), tmp_path / "star.svg", tree_nodes=30))
    assert words["more0"] == ["+470 more"]
    assert "the first 30 nodes, and the best path" in " ".join(words["search"])
    words = texts(written(Chain(5_000), tmp_path / "chain.svg", tree_nodes=10))
    assert words["n49->n4961"][0].strip() == "4,912 moves, not drawn"
    assert "optimal: 5000" in words["n5000"]


def test_a_huge_board_shows_the_place_of_the_move(tmp_path):
    words = texts(written(Field(200, start=197), tmp_path / "tree.svg", tree_nodes=4))
    for node in ("n0", "n1"):
        assert (words[node].count("@"), words[node].count(".")) == (1, 99)
        assert "rows 190-199, columns 190-199" in " ".join(words[node])


def test_slow_pictures_give_way_to_text(tmp_path, monkeypatch):
    monkeypatch.setattr(tree_parts, "PICTURE_SECONDS", 0)
    words = texts(written(Field(2), tmp_path / "tree.svg"))
    assert "@" in words["n0"]
    assert "(0, 1)" in words["n1"]
    assert "state as text" in " ".join(words["search"])


def test_a_large_png_loses_nodes_rather_than_legibility(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(tree_files, "_PNG_SIDE", 1_500)
    render, resolutions = graphviz.render, []

    def spy(dot, kind, **settings):
        resolutions.append(settings.get("dpi"))
        return render(dot, kind, **settings)

    monkeypatch.setattr(graphviz, "render", spy)
    assert max(png_size(written(Star(60), tmp_path / "tree.png"))) <= 1_500
    assert resolutions[-1] >= 72  # a point of text gets a pixel, whichever font draws it
    assert "of these 61 nodes" in capsys.readouterr().err


def test_a_malformed_label_is_an_error():
    with pytest.raises(StateSearchError, match="Graphviz failed"):
        graphviz.render("digraph { a [label=<<b>open>] }", "svg")


def test_a_slow_layout_is_stopped_and_keeps_the_old_file(tmp_path, monkeypatch):
    monkeypatch.setattr(graphviz, "TIME_LIMIT", 0)
    (tmp_path / "tree.svg").write_text("old")
    with pytest.raises(InputError, match="lower --tree-nodes"):
        written(Chain(2), tmp_path / "tree.svg")
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("tree.svg", "old")]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("tree.jpg", "unknown tree format '.jpg'; use one of .html"),
        ("tree", "needs an extension"),
        ("nowhere/tree.svg", "its folder does not exist"),
        ("folder.svg", "it is a folder"),
        ("x" * 300 + ".svg", "cannot write the file"),
    ],
)
def test_a_bad_destination_is_refused_before_the_search(tmp_path, name, message):
    (tmp_path / "folder.svg").mkdir()
    done = run("run", "young_shark", "--tree", tmp_path / name)
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr


def test_without_any_graphviz_the_error_names_a_format_that_works(tmp_path, monkeypatch):
    monkeypatch.setattr(graphviz, "find_spec", lambda name: None)
    monkeypatch.setenv("PATH", "")
    done = run("run", "young_shark", "--tree", tmp_path / "tree.png")
    assert (done.exit_code, done.stdout) == (2, "")
    assert "use .html" in done.stderr
    assert run("run", "young_shark", "--tree", tmp_path / "tree.dot").exit_code == 0


def test_results_and_trees_display_themselves():
    result = solve(load("young_shark"), tree=True)
    assert "optimal, score 33" in result._repr_html_()
    assert result.tree._repr_html_().startswith("<iframe")
    assert result.tree.subgraph([1, 2])._repr_html_() is None
    assert "<svg" not in solve(Edges([]))._repr_html_()


def test_more_nodes_than_graphviz_can_lay_out_are_left_to_the_explorer(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(tree_files, "_MOST_LAID_OUT", 10)
    assert texts(written(Star(60), tmp_path / "tree.svg"))["more0"] == ["+50 more"]
    assert "10 of these 61 nodes" in capsys.readouterr().err


@pytest.mark.parametrize("player", [(20, 20), (35, 4)])
def test_a_window_finds_the_player_when_the_whole_board_scrolls(player):
    def board(shift):
        rows = [["#" if (row + column + shift) % 3 else "." for column in range(40)] for row in range(40)]
        rows[player[0]][player[1]] = "@"
        return Picture(rows)

    assert "@" in str(window(board(1), board(0), 10, 10))
    assert "@" in str(window(board(1), None, 10, 10))


def dot_of(tmp_path, problem, **options):
    write_tree(solve(problem, engine="python", tree=True, **options).tree, tmp_path / "tree.dot")
    return (tmp_path / "tree.dot").read_text(encoding="utf-8")


def test_a_card_shows_its_turn_its_sum_and_what_dominated_it(tmp_path):
    dot = dot_of(tmp_path, load("tsptw"), strategy="astar")
    card = dot[dot.index("\nn11 [") :].split("</table>>")[0]
    assert all(text in card for text in ("g 74 + h 33 = f 107", "dominated by #15", "time 74 here, 70 there"))
    assert "expanded 3rd" in dot[dot.index("\nn1 [") :].split("</table>>")[0]
    assert " + h " not in dot_of(tmp_path, load("tsptw"), strategy="dijkstra")


def test_a_beam_names_its_width_its_ties_and_an_earlier_best():
    def reasons(edges, **options):
        problem = Edges(edges)
        problem.bound = lambda _: 0
        tree = solve(problem, strategy="beam", tree=True, **options).tree
        return {data["state"]: data["reason"] for data in tree.nodes.values()}

    fan = reasons([("S", "A", 1), ("S", "B", 1), ("S", "C", 2), ("A", "G", 5)], beam_width=1)
    assert fan["B"] == "bound 1 ties for the last place in the beam of 1"
    assert fan["C"] == "bound 2 is outside the beam of 1"
    widened = reasons([("S", "A", 1), ("S", "B", 2), ("A", "G", 5), ("B", "C", 7)])
    assert widened["C"] == "bound 9 cannot beat 6, from an earlier pass"


def test_an_edge_does_not_repeat_the_text_of_its_state(tmp_path):
    problem = define(["start"], successors=lambda _: [["somewhere", 1, None]], max_depth=1, goal=[])
    write_tree(solve(problem, tree=True).tree, tmp_path / "tree.dot")
    (graph,) = pydot.graph_from_dot_file(tmp_path / "tree.dot")
    assert graph.get_edges() and not any("somewhere" in edge.get("label") for edge in graph.get_edges())


def test_duplicates_can_be_folded_into_a_count(tmp_path):
    tree = solve(load("water_jugs"), tree=True).tree
    repeated = [node for node, status in tree.nodes(data="status") if status in ("duplicate", "cycle")]
    assert run("run", "water_jugs", "--tree", tmp_path / "tree.dot", "--fold-duplicates").exit_code == 0
    dot = (tmp_path / "tree.dot").read_text()
    assert len(re.findall(r"(?m)^n\d+ \[", dot)) == len(tree) - len(repeated) < len(tree) / 2
    assert sum(map(int, re.findall(r"\+(\d+) repeated", dot))) == len(repeated)
