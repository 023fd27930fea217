"""Files in each format version, as the release that brought it in wrote or read them. Never edit them."""

import json

import networkx as nx
import pytest
from support import DATA, run

from statesearch import load_all, solve

STORED = DATA / "version_1"
VERDICTS = json.loads((STORED / "verdicts.json").read_text())


@pytest.mark.parametrize("name", VERDICTS)
def test_a_problem_file_has_the_verdicts_that_it_had(name):
    results = [solve(problem) for problem in load_all(STORED / "problem_files" / name)]
    assert [[result.status, pytest.approx(result.value)] for result in results] == VERDICTS[name]


@pytest.mark.parametrize("name", ["folder", "lines.jsonl", "list.json", "params.jsonl"])
def test_known_answers_are_all_read(name):
    problem = "knapsack" if name == "params.jsonl" else "key_maze"
    done = run("check", problem, "--known", STORED / "known" / name, "--no-compiled")
    assert done.stdout == "passed: the rules give 2 of 2 known answers.\n"


def read(path):
    if path.suffix == ".graphml":
        return nx.read_graphml(path)
    return nx.node_link_graph(json.loads(path.read_text("utf-8")), edges="edges")


@pytest.mark.parametrize("suffix", [".json", ".graphml"])
@pytest.mark.parametrize(
    ("stem", "command"),
    [
        ("young_shark_tree", ["run", "young_shark.yaml", "--tree"]),
        ("hanoi_graph", ["analyze", "hanoi.yaml", "--set", "discs=2", "--graph"]),
    ],
)
def test_an_export_still_says_all_that_it_said(stem, command, suffix, tmp_path, monkeypatch):
    monkeypatch.chdir(STORED / "problem_files")
    run(*command, tmp_path / f"new{suffix}")
    old, new = read(STORED / "exports" / f"{stem}{suffix}"), read(tmp_path / f"new{suffix}")
    assert (type(old), list(old), list(old.edges)) == (type(new), list(new), list(new.edges))
    pairs = [(old.graph, new.graph), *((old.nodes[node], new.nodes[node]) for node in old)]
    pairs += [(old.edges[edge], new.edges[edge]) for edge in old.edges]
    for before, now in pairs:
        assert {key: now.get(key, "missing") for key in before} == before
