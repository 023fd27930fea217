"""A default `solve` tests the promises that its verdict rests on."""

import math
import random

import networkx as nx
import pytest
from support import ENGINES, many, run, run_json

from statesearch import RuleError, analyze, count, define, solve

STEPS = [(a, b) for a in (-1, 0, 1) for b in (-1, 0, 1) if a or b]
MISTAKES = {
    "diagonals": {"diagonal": 1},
    "long diagonals": {"diagonal": math.sqrt(2)},
    "cheap terrain": {"terrain": [0.5, 1, 1, 3]},
    "rare roads": {"terrain": [0.2, 1, 1, 1, 1, 1, 1, 3]},
    "a move that does two things": {"leaps": 4},
    "other units": {"scale": 1.6},
}


def field(seed, diagonal=0, terrain=(1,), leaps=0, scale=1):
    """A graph of cells, a start, a goal, and the Manhattan distance that people would take for its bound."""
    dice, graph = random.Random(seed), nx.DiGraph()
    price = {(r, c): dice.choice(terrain) for r in range(9) for c in range(9) if dice.random() < 0.78}
    graph.add_nodes_from(price)
    for r, c in price:
        for a, b in STEPS:
            if (r + a, c + b) in price and (diagonal or not (a and b)):
                graph.add_edge((r, c), (r + a, c + b), w=price[r + a, c + b] * (diagonal if a and b else 1))
    for r, c in dice.sample(sorted(price), leaps):
        graph.add_edges_from([((r, c), (r + 1, c + 1))] * ((r + 1, c + 1) in price), w=1)
    start, goal = dice.sample(sorted(price), 2)
    return graph, start, goal, {at: scale * (abs(at[0] - goal[0]) + abs(at[1] - goal[1])) for at in price}


def problem_on(graph, start, goal, bound, expanded=None):
    exits = {at: [(to, edge["w"]) for to, edge in graph[at].items()] for at in graph}

    def moves(at):
        if expanded is not None:
            expanded.append(at)
        return exits[at]

    if expanded is None:
        return define(start, moves=lambda at: exits[at], goal=goal, bound=lambda at: bound[at])
    return define(start, moves=moves, goal=goal, bound=bound.get)


def distances_to(graph, goal):
    return nx.single_source_dijkstra_path_length(graph.reverse(), goal, weight="w")


@pytest.mark.parametrize("mistake", MISTAKES)
def test_no_wrong_optimum_once_a_move_has_betrayed_the_bound(mistake):
    errors = 0
    for seed in range(many(500)):
        graph, start, goal, bound = field(seed, **MISTAKES[mistake])
        expanded, strategy = [], ("auto", "idastar", "best-score", "beam")[seed % 4]
        if start not in (truth := distances_to(graph, goal)):
            continue
        try:
            result = solve(
                problem_on(graph, start, goal, bound, expanded), engine="python", strategy=strategy
            )
        except RuleError as error:
            assert error.kind == "bound"
            assert any(bound[at] > rest + 1e-9 for at, rest in truth.items())
            errors += 1
            continue
        if result.value != pytest.approx(truth[start]):
            assert result.assumes == ["bound"]
            assert all(bound[a] <= w + bound[b] + 1e-9 for a, b, w in graph.out_edges(expanded, data="w"))
    assert errors > many(500) / 50


def test_a_valid_bound_that_is_inconsistent_is_never_blamed():
    cleared = 0
    for seed in range(many(1000)):
        graph, start, goal, _ = field(seed, diagonal=math.sqrt(2) * (seed % 2), terrain=[1, 0.3, 2])
        dice, truth = random.Random(seed), distances_to(graph, goal)
        bound = {at: truth.get(at, 9) * dice.choice([0, 0.5, 1]) for at in graph}
        result = solve(problem_on(graph, start, goal, bound), engine="python")
        assert result.status == ("optimal" if start in truth else "infeasible")
        assert result.value == pytest.approx(truth.get(start))
        cleared += not result.assumes
    assert cleared > many(500)


def graph_problem(edges, bounds, **members):
    return define(
        0, moves=lambda at: edges[at], is_goal=lambda at: at == 3, bound=lambda at: bounds[at], **members
    )


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("strategy", ["astar", "idastar", "best-score", "beam"])
@pytest.mark.parametrize("witness", [((2, 1),), ((0, 0),)], ids=["new state", "duplicate"])
def test_every_loop_notices_a_betrayal(engine, strategy, witness):
    """The bound at 1 hides the best path, and no state of the path that is found contradicts its own."""
    edges = (((1, 1), (4, 1), (3, 9)), ((3, 1),), (), (), witness)
    with pytest.raises(RuleError, match=r"(?s)at least 50, but this one costs 1.*in the state 1"):
        solve(graph_problem(edges, (0, 50, 0, 0, 5)), engine=engine, strategy=strategy)


def test_a_false_bound_is_refuted_in_a_space_too_large_to_settle(monkeypatch):
    """The bound overlooks a ferry near the goal, and is inconsistent far from it."""
    monkeypatch.setattr("statesearch.run.audit._LEAST_SECONDS", 2)  # on a busy machine too

    def moves(state):
        at, noise = state
        if at == -1:
            return [((60, 0), 0)]
        return [((at + 1, (noise * 5 + k) % 999_983), 1 + k) for k in range(5)] + [((-1, 0), 1)] * (at == 56)

    def bound(state):
        return {-1: 99, 20: 0}.get(state[0], 60 - state[0])

    with pytest.raises(RuleError, match="the bound is wrong"):
        solve(define((0, 0), moves=moves, is_goal=lambda state: state[0] == 60, bound=bound), engine="python")


LINE = {"successors": lambda n: [m for m in (n - 1, n + 1) if abs(m) < 9], "is_goal": lambda n: abs(n) == 5}


@pytest.mark.parametrize(
    ("members", "options", "assumes"),
    [
        ({}, {}, []),
        ({"bound": lambda n: 0}, {}, ["bound"]),
        ({"bound": lambda n: 0}, {"strategy": "dijkstra"}, []),
        ({"bound": lambda n: 0}, {"node_limit": 1}, []),
        ({"canonical": abs}, {}, ["canonical"]),
        ({"reversible": True, "goal_states": lambda: [5, -5]}, {}, ["goal_states", "reversible"]),
    ],
)
def test_assumes_names_what_a_proof_rests_on(members, options, assumes):
    result = solve(define(0, **LINE, **members), **options)
    assert result.assumes == result.to_dict()["assumes"] == assumes


EDGES = {"s": [("a", 1), ("b", 1), ("g", 10)], "a": [("c", 1)], "b": [], "c": [("g", 1)], "g": []}


@pytest.mark.parametrize(
    ("members", "kind", "words"),
    [
        ({"reversible": True}, "backward", "though `reversible` is true"),
        ({"predecessors": lambda at: [("s", 10)] * (at == "g")}, "backward", "lacks this state"),
        ({"canonical": lambda at: "b" if at == "a" else at}, "canonical", "their futures differ"),
    ],
)
def test_a_false_promise_is_an_error_with_its_counterexample(members, kind, words):
    with pytest.raises(RuleError, match=words) as caught:
        solve(define("s", moves=EDGES.get, goal="g", **members))
    assert caught.value.kind == kind


@pytest.mark.parametrize("work", [count, analyze])
def test_sweeps_test_canonical_too(work):
    with pytest.raises(RuleError, match="their futures differ"):
        work(define("s", moves=EDGES.get, goal="g", canonical=lambda at: "b" if at == "a" else at))


def test_a_false_acyclic_ends_the_search_that_it_would_make_endless():
    with pytest.raises(
        RuleError, match="`acyclic` is true, but these moves lead back to this state: 1; 2; 0"
    ):
        solve(define(0, successors=lambda n: [(n + 1) % 3], sense="maximize", acyclic=True), time_limit=60)


TRIP = """
from statesearch import Dominance, define
EDGES = {(0, 0): [((1, 0), 1), ((1, 1), 1)], (1, 0): [((2, 0), 9)], (1, 1): [((2, 0), 1)], (2, 0): []}
problem = define((0, 0), moves=EDGES.get, goal=(2, 0), %s)
"""


@pytest.mark.parametrize(
    ("promise", "words"),
    [
        ("bound=lambda s: 50 * s[1]", "the bound is wrong"),
        ("dominance=Dominance(less=[1])", "`dominance` drops a state whose future is better"),
    ],
)
def test_the_command_confirms_a_small_instance_without_its_promises(tmp_path, promise, words):
    (path := tmp_path / "trip.py").write_text(TRIP % promise)
    done = run("run", path)
    assert done.exit_code == 1
    assert words in done.stderr


def test_the_text_says_what_is_still_assumed(tmp_path):
    (path := tmp_path / "trip.py").write_text(TRIP % "bound=lambda s: 0, dominance=Dominance(more=[1])")
    assert run_json("run", path)[0]["assumes"] == []
    assert (
        "assumes that the problem's `bound` and `dominance`"
        in run("run", path, "--engine", "compiled").stdout
    )


def test_the_tests_show_in_no_count():
    edges = (((1, 1), (2, 1)), ((3, 5),), ((1, 1),), ())
    result = solve(graph_problem(edges, (6, 5, 0, 0)), tree=True)
    assert (result.value, result.assumes, result.expanded, len(result.tree)) == (6, [], 3, 5)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("strategy", ["auto", "dfs", "astar", "beam"])
def test_a_gaining_cycle_that_leads_to_no_goal_is_no_error(engine, strategy):
    edges = (((3, 5), (1, 1)), ((2, 1),), ((1, 1),), ())
    problem = graph_problem(edges, (99, 99, 99, 0), sense="maximize")
    result = solve(problem, engine=engine, strategy=strategy, all_optimal=True)
    assert (result.status, result.value, result.optimal_paths) == ("optimal", 5, 1)


def test_best_solutions_are_counted_over_real_states():
    def moves(state):
        return [((0, 1 - state[1]), 0), ((1, state[1]), 1)] if state[0] == 0 else []

    problem = define((0, 0), moves=moves, is_goal=lambda s: s[0] == 1, canonical=lambda s: (s[0], 0))
    assert count(problem, paths=True).optimal_paths == solve(problem, all_optimal=True).optimal_paths == 2
