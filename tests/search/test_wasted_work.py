"""The transposition table of best-score, and what a search makes of moves with a known least cost."""

import gc
import math
import random
from functools import cache, wraps

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ENGINES, many, solve_on_both

from statesearch import Move, Problem, count, define, load, solve
from statesearch.run.least_step import least_step
from statesearch.search.loops import Stopped
from statesearch.search.rules import Rules
from statesearch.search.strategies import STRATEGIES


class Scores(Problem):
    sense = "maximize"

    def __init__(self, exits, goals):
        self.initial, self.exits, self.goals = 0, exits, goals

    def transitions(self, vertex):
        for target, score in self.exits[vertex]:
            yield Move(target, target, score)

    def is_goal(self, vertex):
        return self.goals[vertex]


def random_scores(seed, size, unit, has_cycles):
    """A way back loses more than any way forward gains."""
    draw = random.Random(seed)
    exits = [
        [(draw.randint(v + 1, min(v + 4, size)), draw.randint(-9, 9) * unit) for _ in range(3)]
        for v in range(size)
    ]
    for _ in range(3 * has_cycles):
        source = draw.randrange(1, size)
        target = max(0, source - draw.randint(1, 3))
        exits[source].append((target, -9 * (source - target) * unit))
    return Scores([*exits, []], [draw.random() < 0.3 for _ in range(size)] + [True])


def best_within(problem, moves):
    @cache
    def onward(vertex, left):
        exits = problem.exits[vertex] if left else ()
        return max([0 if problem.goals[vertex] else -math.inf, *(s + onward(t, left - 1) for t, s in exits)])

    return onward(0, moves)


@settings(max_examples=many(200), deadline=None, derandomize=True)
@given(
    st.integers(0, 10**6), st.sampled_from([1, 0.25, 1 << 54]), st.booleans(), st.none() | st.integers(3, 12)
)
def test_backed_up_values_keep_the_best_score(seed, unit, has_cycles, max_depth):
    problem = random_scores(seed, 14 if unit > 1 else 24, unit, has_cycles)
    best = best_within(problem, 25 if max_depth is None else max_depth)
    result = solve_on_both(problem, strategy="best-score", max_depth=max_depth)
    assert (result.status, result.value) == (("optimal", best) if best > -math.inf else ("infeasible", None))


@pytest.mark.parametrize("engine", ENGINES)
def test_a_score_lost_in_rounding_is_not_remembered(engine):
    """The first way to vertex 3 is so dear that the last move's score does not show in its sum."""
    exits = [[(1, 1.0), (2, 0.0), (5, 0.01)], [(3, -1e15)], [(3, 0.0)], [(4, 0.02)], [], []]
    problem = Scores(exits, [False] * 4 + [True] * 2)
    assert solve(problem, strategy="best-score", engine=engine).value == 0.02


def test_a_dynamic_program_expands_each_state_about_once():
    class Items(Problem):
        sense, initial = "maximize", (0, 0)

        def transitions(self, state):
            item, weight = state
            if item < 60:
                yield Move("skip", (item + 1, weight), 0)
                if weight + item * 7 % 31 <= 200:
                    yield Move("take", (item + 1, weight + item * 7 % 31), item * 13 % 17)

    assert solve_on_both(Items(), strategy="best-score").expanded < 1.2 * count(Items()).states


class LongestWalk(Problem):
    """Few ways meet. With `loops`, some lead back to the start."""

    sense, initial = "maximize", (0, 1)

    def __init__(self, loops):
        self.loops = loops

    def transitions(self, state):
        at, seen = state
        for to in at - 5, at + 5, at - 1 if at % 5 else -1, at + 1 if at % 5 < 4 else -1:
            if 0 <= to < 25 and not seen >> to & 1:
                yield Move(to, (to, seen | 1 << to), (at * to + 3) % 11)
        if self.loops and at == 24 and seen & 3 == 1:
            yield Move("again", (0, 1), -1000)


@pytest.mark.parametrize("loops", [False, True])
def test_a_table_that_seldom_hits_is_kept_only_near_the_root(loops):
    problem = LongestWalk(loops)
    result = solve_on_both(problem, strategy="best-score")
    assert result.value == solve(problem, strategy="dfs", engine="compiled").value
    assert solve(problem, strategy="best-score", engine="compiled", workers=2).value == result.value
    assert result.stored < 0.9 * result.expanded


class Knapsack(Problem):
    sense, initial, acyclic = "maximize", (0, 0), True

    def __init__(self):
        draw = random.Random(1)
        self.weights = [draw.randint(1, 1000) for _ in range(300)]

    def transitions(self, state):
        item, load = state
        if item < len(self.weights):
            yield Move("skip", (item + 1, load), 0)
            if load + self.weights[item] <= 2500:
                yield Move("take", (item + 1, load + self.weights[item]), self.weights[item] + 100)

    def bound(self, state):
        return (2500 - state[1]) * 101 if state[0] < len(self.weights) else 0


def test_auto_hands_the_proof_to_astar_where_best_score_repeats_itself(monkeypatch):
    problem, best = Knapsack(), [0] * 2501
    for weight in problem.weights:
        best = best[:weight] + [max(a, b + weight + 100) for a, b in zip(best[weight:], best, strict=False)]
    auto, alone = (solve(problem, engine="compiled", strategy=name) for name in ("auto", "best-score"))
    assert (auto.status, auto.value, auto.strategy) == ("optimal", best[-1], "astar")
    assert auto.expanded < alone.expanded

    def out_of_memory(search):
        yield
        raise Stopped("memory_limit")

    monkeypatch.setitem(STRATEGIES, "astar", STRATEGIES["astar"]._replace(run=out_of_memory))
    back = solve(problem, engine="compiled")
    assert (back.status, back.value) == ("optimal", best[-1])
    assert back.strategy != "astar"


def plain(state):
    yield Move("a", state + 1)
    yield "b", state + 2, 3


def listed(state):
    return [Move("a", state + step, 2) for step in (1, 2)]


def computed(state):
    yield Move("a", state + 1)
    yield Move("b", state + 2, state)


def by_keyword(state):
    yield Move("a", state + 1, value=0)


def spread(state):
    yield Move("a", *(state + 1, 0))


def handed_on(state):
    yield Move("a", state + 1)
    yield from by_keyword(state)


def shadowed(state, Move=lambda action, state: (action, state, 0)):
    yield Move("a", state + 1)


def built(state):
    moves = [Move("a", state + 1, 0)]
    return moves if state else [Move("a", state + 1)]


@pytest.mark.parametrize(
    ("rule", "step"),
    [
        (plain, 1),
        (listed, 2),
        *((rule, 0) for rule in (computed, by_keyword, spread, handed_on, shadowed, built)),
    ],
)
def test_the_least_step_is_read_only_from_constants(rule, step):
    assert least_step(Rules(define(0, transitions=rule, goal=5))) == step


def jumps(state):
    return [(state * factor + 1) % 1_000_003 for factor in (2, 3, 5, 7)]


@pytest.mark.parametrize("strategy", ["bfs", "dijkstra"])
def test_equal_moves_end_the_search_at_the_first_goal(strategy):
    graph, layer = nx.DiGraph(), [0]
    for _ in range(10):
        graph.add_edges_from(edges := [(state, child) for state in layer for child in jumps(state)])
        layer = list(dict.fromkeys(child for _, child in edges))
    depths = nx.single_source_shortest_path_length(graph, 0)
    goal = next(state for state in layer if depths[state] == 10)
    known = solve_on_both(define(0, successors=jumps, goal=goal), strategy=strategy)
    unknown = solve_on_both(
        define(0, moves=lambda s: [(t, 1) for t in jumps(s)], goal=goal), strategy=strategy
    )
    assert (known.status, known.value) == (unknown.status, unknown.value) == ("optimal", 10)
    assert known.expanded < unknown.expanded


def test_a_wrapper_does_not_inherit_the_least_step_of_yaml_rules():
    problem = load("hanoi")
    assert least_step(Rules(problem)) == 1
    moves = problem.transitions

    @wraps(moves)
    def free_moves(state):
        return [move._replace(value=0) for move in moves(state)]

    problem.transitions = free_moves
    assert least_step(Rules(problem)) == 0


@pytest.mark.parametrize("seed", range(many(60)))
def test_bfs_proves_the_least_cost_if_the_moves_from_each_layer_cost_the_same(seed):
    graph = nx.gnm_random_graph(14, 26, seed=seed, directed=True)
    depths, prices = (
        nx.single_source_shortest_path_length(graph, 0),
        random.Random(seed).choices(range(5), k=14),
    )
    moves = {a: [(b, prices[depths[a]]) for b in graph[a]] for a in depths}
    least = nx.single_source_dijkstra_path_length(graph, 0, weight=lambda a, *_: prices[depths[a]])
    for cutoff in None, 99:  # under a cutoff it keeps Pareto fronts
        problem = define(0, moves=lambda a: moves[a], is_goal=lambda a: a > 10, final_value=lambda a: 13 - a)
        result = solve(problem, strategy="bfs", engine="python" if seed % 4 else "compiled", cutoff=cutoff)
        best = min((cost + 13 - a for a, cost in least.items() if a > 10), default=None)
        assert (result.status, result.value) == ("infeasible" if best is None else "optimal", best)


@pytest.mark.parametrize("options", [{}, {"strategy": "best-score"}, {"strategy": "beam"}, {"node_limit": 3}])
def test_a_small_search_leaves_no_cycles_for_the_collector(options):
    problem = define(1, successors=lambda n: [m for m in (n + 1, 2 * n) if m < 20], goal=13)
    gc.collect()
    gc.disable()
    try:
        solve(problem, **options)
        assert not any(type(thing) is Rules and thing.problem is problem for thing in gc.get_objects())
    finally:
        gc.enable()
