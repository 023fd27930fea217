"""The recorded tree is the search that really ran, under every strategy."""

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import DATA, cases, from_text, many
from tree_problems import Chain, Edges, Mirror, Star

from statesearch import DEAD_END, InputError, solve
from statesearch_problems.young_shark import YoungShark

STRATEGIES = ("dfs", "best-score", "bfs", "dijkstra", "astar", "weighted-astar", "greedy", "idastar", "beam")


def record(problem, **options):
    return solve(problem, **{"engine": "python", "tree": True} | options)


def by_state(tree, state):
    return [data for _, data in tree.nodes(data=True) if data["state"] == state]


def assert_faithful(result):
    """Hold a tree against the rules themselves."""
    tree, problem = result.tree, result.problem
    canonical = problem.canonical or (lambda state: state)
    assert nx.is_arborescence(tree)
    assert list(tree) == list(range(len(tree)))
    assert tree.nodes[0]["state"] == problem.initial
    for node, data in tree.nodes(data=True):
        moves = [tuple(move) for move in problem.transitions(data["state"])]
        for child, edge in tree.succ[node].items():
            assert (edge["action"], tree.nodes[child]["state"], edge["value"]) in moves
            assert edge["label"] == problem.label(data["state"], edge["action"])
            assert tree.nodes[child]["value"] == data["value"] + edge["value"]
        expanded = data["status"] == "expanded"
        assert tree.out_degree(node) + data["omitted"] == (len(moves) if expanded else 0)
        assert bool(data["reason"]) != expanded
        assert (data["duplicate_of"] is not None) == (data["status"] in ("duplicate", "cycle")) or (
            tree.graph["truncated"]
        )
        if data["duplicate_of"] is not None:
            assert canonical(tree.nodes[data["duplicate_of"]]["state"]) == canonical(data["state"])
            assert data["duplicate_of"] != node
        if data["status"] == "cycle":
            assert data["duplicate_of"] in nx.ancestors(tree, node)
        if data["status"] == "solution":
            assert problem.is_goal(data["state"])
    assert [data["state"] for _, data in tree.nodes(data=True) if data["best"]] == result.states
    assert [label for *_, (label, best) in labelled(tree) if best] == result.labels


def labelled(tree):
    return [(a, b, (edge["label"], edge["best"])) for a, b, edge in tree.edges(data=True)]


@st.composite
def graphs(draw):
    maximize = draw(st.booleans())
    edges = draw(
        st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6), st.integers(0, 5)), min_size=4, max_size=16)
    )
    if maximize:
        edges = [(a, b, value - 1) for a, b, value in edges if a < b]
    problem = Edges(edges, start=0, goals=draw(st.sets(st.integers(2, 6), max_size=2)), maximize=maximize)
    if draw(st.booleans()):
        problem.bound = lambda state: 5 * (6 - state) if maximize else 0
    problem.max_depth = draw(st.none() | st.integers(0, 4))
    return problem


@pytest.mark.parametrize("strategy", STRATEGIES)
@settings(max_examples=many(40))
@given(problem=graphs(), capacity=st.sampled_from([1, 3, 7, 10_000]), first=st.booleans())
def test_the_tree_is_the_search(strategy, problem, capacity, first):
    try:
        plain = solve(problem, strategy=strategy, first=first, engine="python")
    except InputError:
        assert problem.sense == "maximize"
        return
    calls, problem.calls = problem.calls, []
    result = record(problem, strategy=strategy, first=first, tree_nodes=capacity)
    assert (result.labels, result.expanded, result.generated) == (
        plain.labels,
        plain.expanded,
        plain.generated,
    )
    assert_faithful(result)
    tree = result.tree
    assert tree.graph["recorded"] <= capacity
    order = sorted((data["order"], data["state"]) for _, data in tree.nodes(data=True) if data["order"])
    if strategy not in ("idastar", "beam"):
        assert [state for _, state in order] == calls[: len(order)]
        assert tree.graph["truncated"] == (result.generated + 1 > capacity)
        assert tree.graph["truncated"] or (len(order), len(tree)) == (result.expanded, result.generated + 1)
    elif not tree.graph["truncated"]:
        assert [state for _, state in order] == calls[result.expanded - len(order) : result.expanded]


@pytest.mark.parametrize("strategy", STRATEGIES)
@pytest.mark.parametrize("capacity", [4, 500])
def test_canonical_trees_show_real_states(strategy, capacity):
    result = record(Mirror(), strategy=strategy, tree_nodes=capacity)
    assert result.states[0] == -1
    assert_faithful(result)


def test_dfs_records_the_whole_game_tree():
    case = min(cases(DATA / "young_shark_wide.jsonl"), key=lambda case: abs(case["tree_nodes"] - 300))
    tree = record(from_text(YoungShark, case["input"]), strategy="dfs", tree_nodes=case["tree_nodes"]).tree
    assert len(tree) == case["tree_nodes"]
    assert not tree.graph["truncated"]
    assert max(value for _, value in tree.nodes(data="value")) == case["answer"]


def test_the_engines_record_one_tree():
    shark = from_text(YoungShark, (DATA / "young_shark_7x7.txt").read_text())
    python, compiled = (
        record(shark, engine=e, node_limit=500, tree_nodes=60) for e in ("python", "compiled")
    )
    assert compiled.engine == "compiled"
    assert dict(python.tree.nodes(data=True)) == dict(compiled.tree.nodes(data=True))
    assert labelled(python.tree) == labelled(compiled.tree)


def test_cuts_say_why():
    problem = Edges([("S", "G", 2), ("S", "A", 1), ("S", "D", 1), ("S", "S", 1)])
    problem.bound = {"S": 0, "G": 0, "A": 4, "D": DEAD_END}.get
    tree = record(problem, strategy="astar").tree
    assert [(data["status"], data["reason"]) for _, data in tree.nodes(data=True)] == [
        ("expanded", ""),
        ("solution", "a solution ends here"),
        ("pruned", "bound 5 cannot beat 2"),
        ("dead_end", "no goal can be reached"),
        ("duplicate", "duplicate of #0"),
    ]
    blind = record(Edges([("S", "G", 2), ("S", "A", 3)]), strategy="dijkstra").tree
    assert by_state(blind, "A")[0]["reason"] == "cost 3 cannot beat 2"


def test_a_queued_node_that_is_replaced_points_at_the_cheaper_one():
    tree = record(Edges([("S", "A", 1), ("S", "B", 9), ("A", "B", 1), ("B", "G", 1)])).tree
    dear, cheap = by_state(tree, "B")
    assert (dear["status"], tree.nodes[dear["duplicate_of"]]) == ("duplicate", cheap)
    assert cheap["best"]


def test_a_smaller_recording_is_the_start_of_a_larger_one():
    small, large = (record(Mirror(9), strategy="dfs", tree_nodes=size).tree for size in (6, 40))
    for node in range(6):
        assert small.nodes[node]["created"] == large.nodes[node]["created"]
        assert small.nodes[node]["decided"] in (None, large.nodes[node]["decided"])


def test_the_last_pass_of_idastar_is_kept():
    tree = record(Chain(5), strategy="idastar").tree
    assert (tree.graph["passes"], len(tree)) == (6, 6)


def test_the_best_path_is_added_beyond_the_recording():
    chain = record(Chain(20_000), tree_nodes=10).tree
    assert (len(chain), chain.graph["recorded"], chain.nodes[20_000]["created"]) == (20_001, 10, None)
    star = record(Star(5_000), tree_nodes=10).tree
    assert (len(star), star.nodes[0]["omitted"]) == (11, 4_990)


def test_a_dead_start_and_an_unstarted_search_have_a_root():
    dead = Edges([("S", "A", 1)])
    dead.bound = lambda state: DEAD_END
    assert dict(record(dead).tree.nodes(data="status")) == {0: "dead_end"}
    assert dict(record(Chain(3), node_limit=0).tree.nodes(data="status")) == {0: "open"}
