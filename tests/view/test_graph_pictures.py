"""The state graph as a picture."""

import re
from xml.etree import ElementTree

import pytest
from support import run

from statesearch import analyze, define, load, write_graph
from statesearch.view import graph_files
from statesearch.view.pictures import graphviz

SVG = "{http://www.w3.org/2000/svg}"
HOSTILE = '"<script>&amp;&#1;\\N\x00{{title}}\\'


def places(analysis, tmp_path):
    write_graph(analysis, file := tmp_path / "graph.dot")
    layout = graphviz.render(file.read_text(), "plain").decode()
    found = re.findall(r"^node (\S+) (\S+) (\S+)", layout, re.MULTILINE)
    assert len(found) == analysis.states
    return {int(name[1:]): complex(float(x), float(y)) for name, x, y in found}


def test_hanoi_is_an_upright_triangle_of_triangles(tmp_path):
    analysis = analyze(load("hanoi", params={"discs": 3}))
    at = places(analysis, tmp_path)
    pegs = {node: data["state"].peg_of for node, data in analysis.graph.nodes.items()}
    towers = {peg[0]: at[node] for node, peg in pegs.items() if len(set(peg)) == 1}
    sides = [abs(towers[peg] - towers[(peg + 1) % 3]) for peg in range(3)]
    assert max(sides) < 1.1 * min(sides)
    assert abs(towers[1].imag - towers[2].imag) < 0.05 * sides[0] and towers[0].imag > towers[1].imag
    for node, peg in pegs.items():  # the largest disc decides the corner
        assert min(towers, key=lambda corner: abs(towers[corner] - at[node])) == peg[2]


def test_the_start_is_on_top_though_graphviz_mirrors_its_trial(tmp_path, monkeypatch):
    """It may do so in its first run on a machine, where the making of the font cache reseeds `rand`."""
    render = graphviz.render

    def mirrored_once(dot, kind):
        monkeypatch.undo()
        return re.sub(rb"(?m)^(node \S+ \S+ )", rb"\1-", render(dot, kind))

    monkeypatch.setattr(graphviz, "render", mirrored_once)
    at = places(analyze(load("hanoi", params={"discs": 3})), tmp_path)
    from_middle = at[0] - sum(at.values()) / len(at)
    assert abs(from_middle.real) < 0.05 * from_middle.imag


def test_the_river_crossing_runs_down_the_page(tmp_path):
    analysis = analyze(load("river_crossing"))
    at, nodes = places(analysis, tmp_path), analysis.graph.nodes
    assert all(at[a].imag > at[b].imag for a in at for b in at if nodes[a]["depth"] < nodes[b]["depth"])


@pytest.mark.parametrize("size", [3, 130])
def test_users_text_stays_text(tmp_path, size):
    def moves(state):
        return [(HOSTILE, (HOSTILE, min(state[1] + 1, size)), 1e-7), (HOSTILE, (HOSTILE, -1), 1)] * (
            state[1] >= 0
        )

    analysis = analyze(define((HOSTILE, 0), moves=moves, goal=(HOSTILE, size)), engine="python")
    write_graph(analysis, file := tmp_path / "graph.svg")
    root = ElementTree.parse(file).getroot()
    assert sum(group.get("class") == "node" for group in root.iter(f"{SVG}g")) == size + 2
    assert {"lost", "goal", "best path"} <= {text.text for text in root.iter(f"{SVG}text")}
    write_graph(analysis, page := tmp_path / "graph.html")
    assert page.read_text().count("<script") == 1


@pytest.mark.parametrize(("extension", "mark"), [("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_a_large_graph_is_cut_with_a_notice(tmp_path, monkeypatch, extension, mark):
    monkeypatch.setattr(graph_files, "MOST_DOTS", 10)
    outcome = run("analyze", "hanoi", "--graph", file := tmp_path / f"graph.{extension}")
    assert re.search(r"holds \d\d of the 81 states", outcome.stderr) and file.read_bytes().startswith(mark)


@pytest.mark.parametrize("node_limit", [0, 3, 200])
def test_a_stopped_analysis_draws_nothing_as_lost(tmp_path, node_limit):
    write_graph(analyze(load("sliding_tiles"), node_limit=node_limit), file := tmp_path / "graph.svg")
    texts = [text.text for text in ElementTree.parse(file).iter(f"{SVG}text")]
    assert "lost" not in texts and "node limit" in " ".join(texts)


def test_the_choice_of_a_start_hides_no_state_that_is_left_out(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(graph_files, "MOST_DOTS", 5)
    analysis = analyze(define(starts=[0, 1], successors=lambda n: [n + 1] * (n < 4), goal=9))
    write_graph(analysis, file := tmp_path / "graph.dot")
    assert "holds 4 of the 5 states" in capsys.readouterr().err
    assert "Shown: 4 of them" in file.read_text()
