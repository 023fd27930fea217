"""`distances`, `all_solutions` and several starts, against networkx and brute force."""

import pickle
from dataclasses import dataclass
from itertools import islice, permutations

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import ENGINES, many, run, solve_on_both

from statesearch import (
    DEAD_END,
    InputError,
    Move,
    Problem,
    Record,
    RuleError,
    StateSearchError,
    all_solutions,
    analyze,
    compare,
    count,
    define,
    distances,
    load,
    pattern_database,
    solutions,
    solve,
)
from statesearch.run import driver

SIZE = 7


class Roads(Problem):
    def __init__(self, edges, starts, goals=(), sense="minimize"):
        self.exits = [
            [(b, value) for a, b, value in edges if a == vertex] + [(vertex, 0)] for vertex in range(SIZE)
        ]
        self.goals, self.sense = [vertex in goals for vertex in range(SIZE)], sense
        vars(self).update({"starts": starts} if len(starts) > 1 else {"initial": starts[0]})

    def transitions(self, vertex):
        for target, value in self.exits[vertex]:
            yield Move(target, target, value)

    def is_goal(self, vertex):
        return self.goals[vertex]

    def final_value(self, vertex):
        return vertex % 3


def by_rounds(edges, starts, pick, rounds):
    """Bellman and Ford's method."""
    best = dict.fromkeys(starts, 0)
    for _ in range(rounds):
        for b, value in [(b, best[a] + value) for a, b, value in edges if a in best]:
            best[b] = pick(best.get(b, value), value)
    return best


vertices = st.integers(0, SIZE - 1)


@settings(max_examples=many(150))
@given(
    st.lists(st.tuples(vertices, vertices, st.integers(0, 5)), min_size=5, max_size=16),
    st.lists(vertices, min_size=1, max_size=3),
    st.sets(vertices, min_size=1),
    st.sampled_from(["minimize", "maximize"]),
    st.none() | st.integers(0, 3),
    st.none() | st.integers(1, 8),
)
def test_random_graphs(edges, starts, goals, sense, max_depth, cutoff):
    pick, sign = (min, 1) if sense == "minimize" else (max, -1)
    if sense == "maximize":
        edges = [(a, b, value - 1) for a, b, value in edges if a < b or max_depth is not None]
    best = by_rounds(edges, starts, pick, SIZE if max_depth is None else max_depth)
    totals = {goal: best[goal] + goal % 3 for goal in goals & best.keys()}
    problem, limits = Roads(edges, starts, goals, sense), {"max_depth": max_depth, "cutoff": cutoff}

    def within(values):
        return {key: value for key, value in values.items() if cutoff is None or sign * value < sign * cutoff}

    for engine in ENGINES:
        found = distances(problem, engine=engine, **limits)
        assert dict(found.items()) == dict(found) == within(best)
        assert (len(found), found.engine) == (len(within(best)), engine)
        assert [vertex in found for vertex in range(SIZE)] == [
            vertex in within(best) for vertex in range(SIZE)
        ]
        results = list(all_solutions(problem, engine=engine, **limits))
        assert {result.states[-1]: result.value for result in results} == within(totals)
        assert [result.value for result in results] == sorted(within(totals).values(), reverse=sign < 0)
        assert all(
            r.states[0] in starts and (r.status == "optimal") == (r.value == results[0].value)
            for r in results
        )
        assert count(problem, engine=engine, max_depth=max_depth).states == len(best)
    result = solve_on_both(problem, **limits)
    assert result.value == pick(within(totals).values(), default=None)
    assert result.problem is problem and len(result.states) == len(result.labels) + (result.value is not None)


def steps(cell):
    r, c = cell
    for to in (r + 1, c), (r - 1, c), (r, c + 1), (r, c - 1):
        if 0 <= to[0] < 120 and 0 <= to[1] < 120:
            yield to, 1 + (to[0] * 7 + to[1] * 3) % 5 / 4


@settings(max_examples=many(150))
@given(
    st.lists(st.tuples(vertices, vertices, st.integers(0, 5)), min_size=3, max_size=12),
    st.lists(vertices, min_size=2, max_size=3),
    st.sets(vertices, max_size=2),
    st.sampled_from(["minimize", "maximize"]),
    st.none() | st.integers(0, 3),
)
def test_analyze_with_several_starts(edges, starts, goals, sense, max_depth):
    pick, rounds = min if sense == "minimize" else max, 2 * SIZE if max_depth is None else max_depth
    edges = [(a, b, value) for a, b, value in edges if sense == "minimize" or a < b]
    to_go = {}
    for vertex, depth in by_rounds([(a, b, 1) for a, b, _ in edges], starts, min, rounds).items():
        ways = by_rounds(edges, [vertex], pick, rounds - depth)
        to_go[vertex] = pick((ways[goal] + goal % 3 for goal in goals & ways.keys()), default=None)
    values = [value for value in to_go.values() if value is not None]
    best = pick((to_go[start] for start in starts if to_go[start] is not None), default=None)
    for engine in ENGINES:
        found = analyze(Roads(edges, starts, goals, sense), engine=engine, max_depth=max_depth)
        assert (found.states, found.best, found.max_depth) == (len(to_go), best, max_depth)
        assert {vertex: found.to_go(vertex) for vertex in to_go} == to_go
        assert found.lost == sum(map(found.is_lost, to_go))
        assert found.lost + found.out_of_moves == len(to_go) - len(values)
        assert found.hardest == (max if pick is min else min)(values, default=None)
        assert not values or to_go[found.hardest_state] == found.hardest
        assert not found.lost or to_go[found.first_lost_state] is None
        assert (found.first_loss == []) == (found.lost == found.states)
        assert len(found.graph) == len(to_go) + 1 and "state" in str(found)
        assert all(bool(found.moves(start)) == (max_depth != 0) for start in starts)


def test_the_leads_of_an_unsolvable_problem_are_from_its_starts_and_rules(tmp_path):
    (file := tmp_path / "short.py").write_text(
        "from statesearch import define\n"
        "def climbs(n):\n"
        "    if n < 6: yield n + 1\n"
        "    if n > 6: yield n + 2\n"
        "problem = define(starts=[0, 4], successors=climbs, goal=9, guide=lambda n: 9 - n)"
    )
    found = analyze(load(file))
    assert (found.nearest_miss.labels, found.nearest_miss.state) == (["start 2", "5", "6"], 6)
    assert [name.rpartition(": ")[2] for name in found.unused] == ["yield n + 2"]
    checked = run("check", file, "--hash-seeds=2", "--no-compiled").stdout
    assert "(7 in all)" in checked and "in the state 6" in checked and "yield n + 2" in checked


@pytest.fixture(scope="module")
def by_networkx():
    graph = nx.DiGraph()
    graph.add_weighted_edges_from(
        (cell, *step) for cell in nx.grid_2d_graph(120, 120) for step in steps(cell)
    )
    return nx.single_source_dijkstra_path_length(graph, (0, 0))


@pytest.mark.parametrize("engine", ENGINES)
def test_a_grid_with_no_goal(engine, by_networkx):
    found = distances(define((0, 0), moves=steps), engine=engine)
    assert found.complete and dict(found.items()) == by_networkx
    assert found[119, 119] == by_networkx[119, 119]
    assert not any(other in found for other in [(500, 500), "far", None, (1, 2, 3), [[]]])


@pytest.mark.parametrize("engine", ENGINES)
def test_a_limit_leaves_only_what_is_proved(engine, by_networkx):
    found = distances(define((0, 0), moves=steps), engine=engine, node_limit=6000)
    assert (found.complete, found.stop_reason) == (False, "node_limit")
    assert len(found) >= 6000 and found.items() <= by_networkx.items()


def test_running_out_of_memory_unasked_is_an_error(monkeypatch):
    monkeypatch.setattr(driver, "default_limit", lambda: 1 << 20)
    endless = define(0, successors=lambda n: [n + 1], is_goal=lambda n: n < 0)
    with pytest.raises(StateSearchError, match="do not fit in memory"):
        distances(endless, engine="python")
    with pytest.raises(StateSearchError, match="do not fit in memory"):
        list(all_solutions(endless, engine="python"))
    assert not distances(endless, engine="python", memory_limit="1M").complete


@pytest.mark.parametrize("engine", ENGINES)
def test_a_gaining_cycle_is_an_error(engine):
    with pytest.raises(RuleError, match="a cycle gains 1"):
        distances(Roads([(0, 1, 1), (1, 2, 1), (2, 1, 0)], [0], sense="maximize"), engine=engine)


class Queens(Problem):
    initial = ()

    def transitions(self, placed):
        for column in range(8 if len(placed) < 8 else 0):
            if all(
                column != other and abs(column - other) != len(placed) - row
                for row, other in enumerate(placed)
            ):
                yield Move(column, (*placed, column))

    def is_goal(self, placed):
        return len(placed) == 8

    def canonical(self, placed):
        return min(placed, tuple(7 - column for column in placed))


@pytest.mark.parametrize("engine", ENGINES)
def test_every_goal_state_comes_once_whatever_canonical_merges(engine):
    safe = [
        p
        for p in permutations(range(8))
        if all(len({c + s * r for r, c in enumerate(p)}) == 8 for s in (1, -1))
    ]
    assert sorted(result.states[-1] for result in all_solutions(Queens(), engine=engine)) == safe


def wander(n):
    return [2 * n, 2 * n + 1]


def test_solutions_come_without_end_and_across_a_change_of_engine():
    results = all_solutions(define(1, successors=wander, is_goal=lambda n: n % 1000 == 7))
    found = [(result.states[-1], result.engine) for result in islice(results, 3000)]
    assert len({state for state, _ in found}) == 3000 and found[-1][1] == "compiled"
    assert {state for state, _ in found} >= set(range(7, 1 << 21, 1000))


class Spot(Record):
    x: int
    trail: list[int]


@dataclass
class Pile:
    height: int


def grow_record(spot):
    if spot.x < 9:
        yield Spot(spot.x + 1, [spot.x, 0])


def grow_pile(pile):
    pile.height += 1
    return [pile] if pile.height <= 9 else []


def grow_set(held):
    return [held | {len(held)}] if len(held) < 9 else []


@pytest.mark.parametrize(
    ("starts", "successors", "is_goal"),
    [
        ([Spot(0, [0, 0]), Spot(6, [0, 0])], grow_record, lambda spot: spot.x == 9),
        ([Pile(0), Pile(6)], grow_pile, lambda pile: pile.height == 9),
        ([frozenset(), frozenset(range(6))], grow_set, lambda held: len(held) == 9),
        ([(0, "a"), (6, "b")], lambda s: [(s[0] + 1, s[1])], lambda s: s[0] == 9),
    ],
)
def test_several_starts_of_each_kind(starts, successors, is_goal):
    problem = define(starts=starts, successors=successors, is_goal=is_goal, bound=lambda state: 0)
    result = solve_on_both(problem)
    assert (result.value, result.states[0], result.totals) == (3, starts[1], [0, 1, 2, 3])
    assert "from start 2" in result.note
    assert [found.states for found in solutions(problem)] == [result.states]
    assert distances(problem, max_depth=1)[starts[1]] == 0


def test_bfs_proves_the_nearest_of_several_starts():
    result = solve_on_both(define(starts=[0, 5], successors=lambda n: [n + 1], goal=8), strategy="bfs")
    assert (result.status, result.states) == ("optimal", [5, 6, 7, 8])


def test_the_tools_choose_a_start_by_their_first_move(tmp_path):
    text = "from statesearch import define\n"
    text += (
        "problem = define(starts=[0, 5], successors=lambda n: [n + 1] * (n < 8), goal=8, bound=lambda n: %s)"
    )
    (sound := tmp_path / "sound.py").write_text(text % "8 - n")
    (unsound := tmp_path / "unsound.py").write_text(text % "16 - 2 * n")
    assert "1. start 2" in run("replay", sound).stdout
    assert "Your 2 moves: start 1, 1" in run("play", sound, stdin="1 1").stdout
    assert {result.value for result in compare(load(sound), engine="python")} == {3}
    checks = [run("check", file, "--hash-seeds=2", "--no-compiled") for file in (sound, unsound)]
    assert [("FAULT" in done.stdout, done.exit_code) for done in checks] == [(False, 0), (True, 1)]


def test_the_tools_keep_what_a_problem_with_starts_tells_them(tmp_path):
    (file := tmp_path / "ladder.py").write_text(
        "from statesearch import *\n"
        "problem = define(starts=[0, 5], successors=lambda n: [n + 1] * (n < 8), goal=8,\n"
        "    about=lambda: 'Climb.', gesture=lambda n, _: Gesture('up'), detail=lambda n, _: [('grip', n)])"
    )
    assert run("replay", file, "--detail").stdout.count("grip") == 3
    played = run("play", file, "--max-depth=3", stdin="2 up up up").stdout
    assert "Climb." in played and "start 2, 6, 7, 8" in played
    assert run("play", file, "--max-depth=3", "--html", tmp_path / "ladder.html").exit_code == 0


def test_starts_beside_initial_are_an_error_unless_the_rules_read_them():
    class Unread(Problem):
        initial, starts = 0, (5, 6)

        def transitions(self, n):
            yield Move("on", n + 1)

        def is_goal(self, n):
            return n == 7

    class Jobs(Unread):
        def is_goal(self, n):
            return n > max(self.starts)

    assert solve(Jobs()).value == 7
    with pytest.raises(RuleError, match="no effect beside `initial`"):
        solve(Unread())


def test_distances_compare_with_any_states_and_say_how_to_save_them():
    def climbs(top):
        return distances(define([0], successors=lambda s: [[s[0] + 1]] * (s[0] < top)))

    assert climbs(3) == climbs(3) != climbs(4)
    with pytest.raises(TypeError, match="save"):
        pickle.dumps(climbs(3))


def test_slips_with_starts():
    for arguments in {}, {"initial": 0, "starts": [1]}, {"starts": []}, {"starts": "ab"}, {"starts": 3}:
        with pytest.raises(InputError, match="`starts`"):
            define(successors=wander, goal=9, **arguments)
    with pytest.raises(InputError, match="`starts`"):
        define(starts={1: 0, 3: 50}, successors=wander, goal=9)
    with pytest.raises(InputError, match="one start state"):
        solve(define(starts=[1, 2], successors=wander, goal=9, reversible=True), strategy="bidirectional")
    (abstraction := Roads([], [1, 2])).index = int
    with pytest.raises(InputError, match="has `starts`"):
        pattern_database(abstraction, SIZE)
    with pytest.raises(InputError, match="distances has no option 'strategy'"):
        distances(define(1, successors=wander), strategy="bfs")
    dead = define(starts=[1, 2], successors=wander, goal=0, bound=lambda n: DEAD_END)
    assert solve(dead, node_limit=1000).status == "infeasible"


def test_starts_get_the_checks_that_one_start_gets():
    class Misspelt(Problem):
        sense, starts = "maximize", (0, 1)

        def transitions(self, n):
            return [Move("up", n + 1)] * (n < 5)

        def goal_test(self, n):
            return n == 2

    with pytest.raises(RuleError, match="did you mean `is_goal`"):
        solve(Misspelt())
    with pytest.raises(RuleError, match="no state can equal"):
        solve(define(starts=[3, 4], successors=lambda n: [n + 1] * (n < 30), goal="21"))


class Rung:
    def __init__(self, height):
        self.height = height


def climb(rung):
    if rung.height < 5:
        yield Rung(rung.height + 1)


@pytest.mark.parametrize("engine", ["python", "auto"])
def test_starts_without_eq_go_by_their_contents(engine, compile_at_once):
    problem = define(starts=[Rung(0), Rung(2)], successors=climb, goal=Rung(4))
    assert count(problem, engine=engine).states == 6
    assert solve(problem, engine=engine).value == 2
    found = distances(problem, engine=engine)
    assert sorted((rung.height, steps) for rung, steps in found.items()) == list(
        enumerate([0, 1, 0, 1, 2, 3])
    )


@pytest.mark.parametrize("box", [tuple, list])
def test_a_start_that_is_given_twice_counts_once(box):
    starts = [box([0]), box([0]), box([2])]
    problem = define(starts=starts, successors=lambda s: [box([s[0] + 1])] * (s[0] < 3), goal=box([1]))
    assert count(problem, paths=True).optimal_paths == 1
    assert "from start 3" in solve(define(starts=starts, successors=lambda s: [], goal=box([2]))).note


@pytest.mark.parametrize("engine", ENGINES)
def test_an_equal_float_finds_its_state(engine):
    found = distances(define((0, 1), successors=lambda s: [(s[0] + 1, 1)] * (s[0] < 5)), engine=engine)
    assert (found.get((4.0, 1)), found.get((4.5, 1)), found.get("far")) == (4, None, None)
