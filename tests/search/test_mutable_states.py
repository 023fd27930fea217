"""Lists, dicts, sets and ordinary objects as states."""

import copy
import random
from collections import Counter, OrderedDict, defaultdict, deque
from dataclasses import dataclass, field
from itertools import pairwise
from types import SimpleNamespace

import networkx as nx
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import many, run, solve_on_both

from statesearch import CompileError, Dominance, Record, RuleError, analyze, count, define, solve, write_tree
from statesearch.search.capturing import Capturer

capture = Capturer([]).capture
ON_BOTH = pytest.mark.parametrize("engine", ["python", "compiled"])


class Fish:
    def __init__(self, size):
        self.size = size


class Slotted:
    __slots__ = ("__cells",)

    def __init__(self, cells):
        self.__cells = cells

    @property
    def cells(self):
        return self.__cells

    def __eq__(self, other):
        return self.cells == other.cells


@dataclass
class Board:
    cells: list


class Compared:
    def __init__(self, cells):
        self.cells, self.made_by = cells, random.random()

    def __eq__(self, other):
        return isinstance(other, Compared) and self.cells == other.cells


class Holder:
    def __init__(self, cells):
        self.cells = cells


class Row(list):
    pass


FORMS = {
    "list": (list, lambda state: state),
    "subclass": (Row, lambda state: state),
    "deque": (deque, lambda state: state),
    "bytearray": (bytearray, lambda state: state),
    "dict": (lambda cells: dict(enumerate(cells)), lambda state: state),
    "nest": (lambda cells: (1, {"rows": [list(cells)]}, {2}), lambda state: state[1]["rows"][0]),
    "dataclass": (lambda cells: Board(list(cells)), lambda state: state.cells),
    "own equality": (lambda cells: Compared(list(cells)), lambda state: state.cells),
    "slots": (lambda cells: Slotted(list(cells)), lambda state: state.cells),
    "no equality": (lambda cells: Holder(list(cells)), lambda state: state.cells),
    "namespace": (lambda cells: SimpleNamespace(cells=list(cells)), lambda state: state.cells),
}
SWAPS = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3), st.integers(0, 5)), min_size=1, max_size=4)


def swapping(form, swaps, start=(0, 1, 2, 3), goal=(3, 2, 1, 0), in_place=False, **members):
    make, cells_of = FORMS[form]

    def moves(state):
        for a, b, cost in swaps:
            after = state if in_place else copy.deepcopy(state)
            cells = cells_of(after)
            cells[a], cells[b] = cells[b], cells[a]
            yield after, cost
            cells[a], cells[b] = (cells[b], cells[a]) if in_place else (cells[a], cells[b])

    return define(make(start), moves=moves, goal=make(goal), **members)


def distances(swaps):
    graph, waiting = nx.MultiDiGraph(), [(0, 1, 2, 3)]
    for cells in waiting:
        for a, b, cost in swaps:
            after = tuple(cells[{a: b, b: a}.get(at, at)] for at in range(4))
            waiting += [after] * (after not in waiting)
            graph.add_edge(cells, after, weight=cost)
    return nx.single_source_dijkstra_path_length(graph, (0, 1, 2, 3))


@pytest.mark.parametrize("form", FORMS)
@settings(max_examples=many(30))
@given(SWAPS, st.booleans(), st.sampled_from(["auto", "astar", "beam", "bidirectional", "best-score"]))
def test_verdicts_and_counts_are_those_of_networkx(form, swaps, in_place, strategy):
    problem = swapping(form, swaps, in_place=in_place, reversible=True)
    truth, result = distances(swaps), solve(problem, strategy=strategy, engine="python")
    assert (result.value, count(problem, engine="python").states) == (truth.get((3, 2, 1, 0)), len(truth))
    assert result.status == ("infeasible" if result.value is None else "optimal")
    cells_of = FORMS[form][1]
    assert all(type(state) is type(problem.initial) for state in result.states)
    for state, cells in (
        (problem.initial, [0, 1, 2, 3]),
        *((last, [3, 2, 1, 0]) for last in result.states[-1:]),
    ):
        assert [cells_of(state)[at] for at in range(4)] == cells


@pytest.mark.parametrize(
    "form", [form for form in FORMS if form not in ("subclass", "own equality", "slots")]
)
def test_compiled_verdicts_and_counts_are_those_of_networkx(form):
    swaps = [(0, 1, 1), (1, 2, 3), (2, 3, 2), (0, 2, 7)]
    problem, truth = swapping(form, swaps, in_place=len(form) % 2), distances(swaps)
    result = solve(problem, engine="compiled", strategy="dijkstra")
    assert (result.value, count(problem, engine="compiled").states) == (truth[3, 2, 1, 0], 24)
    assert all(type(state) is type(problem.initial) for state in result.states)


ATOMS = st.sampled_from([0, 1, 1.0, True, "a", None])
NESTS = st.recursive(
    ATOMS | st.sets(ATOMS, max_size=2) | st.frozensets(ATOMS, max_size=2),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.lists(inner, max_size=2).map(tuple)
        | st.lists(inner, max_size=2).map(deque)
        | st.lists(inner, max_size=2).map(Board)
        | st.dictionaries(ATOMS, inner, max_size=2)
    ),
    max_leaves=3,
)


@settings(max_examples=many(300))
@given(st.lists(NESTS, min_size=8, max_size=8))
def test_snapshots_are_equal_just_when_their_states_are(states):
    snapshots = list(map(capture, states))
    for state, snapshot in zip(states, snapshots, strict=True):
        assert [snapshot == other for other in snapshots] == [state == other for other in states]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        (Counter(a=1, b=0), Counter(a=1)),
        (OrderedDict(a=1, b=2), OrderedDict(b=2, a=1)),
        (defaultdict(list, a=[1]), {"a": [1]}),
        ({"a": 1, "b": 2}, {"b": 2, "a": 1}),
    ],
)
def test_mappings_compare_as_in_python(a, b):
    assert len({capture(a), capture(b)}) == 1 + (a != b)


def test_an_equality_that_computes_is_followed():
    class Unordered(Holder):
        def __eq__(self, other):
            return sorted(self.cells) == sorted(other.cells)

    problem = define(
        Unordered([0, 1]), successors=lambda state: [Unordered(state.cells[::-1])], sense="maximize"
    )
    assert count(problem).states == 1


def test_a_state_may_hold_itself():
    def made():
        state = {"row": [1]}
        state["self"] = state
        return state

    assert capture(made()) == capture(made())


def test_a_constant_is_not_copied():
    box, ways = Board([1]), {0: 2, 2: 4}

    def successors(state):
        return [[ways[state[0]], state[1]]] if state[1] is box else []

    result = solve(define([0, box], successors=successors, is_goal=lambda state: state[0] == 4), tree=True)
    assert (result.states, result.tree.nodes[0]["state"]) == ([[0, box], [2, box], [4, box]], [0, box])


def shallow_copy(board):
    after = board[:]
    after[0][0] += 1
    yield after


def undone_after_yielding(board):
    board[0][0] += 1
    yield board
    board[0][0] -= 1


def in_a_shared_object(board):
    board[1].size += 1
    yield [[board[1].size - 1], *board[1:]]


def deep_in_an_object_and_undone(board):
    board[2].cells.size += 1
    yield [[board[2].cells.size - 1], *board[1:]]
    board[2].cells.size -= 1


@ON_BOTH
@pytest.mark.parametrize(
    "step", [shallow_copy, undone_after_yielding, in_a_shared_object, deep_in_an_object_and_undone]
)
def test_no_write_spoils_another_branch(step, engine):
    def successors(board):
        if board[0][0] < 3:
            yield from step(board)

    start = [[0], Fish(1), Holder(Fish(1))]
    problem = define(start, successors=successors, is_goal=lambda board: board[0][0] == 3)
    result = solve(problem, engine=engine)
    assert [board[0][0] for board in result.states] == [0, 1, 2, 3]
    assert (start[0], start[1].size, start[2].cells.size, count(problem).states) == ([0], 1, 1, 4)


@ON_BOTH
def test_other_rules_may_write_too(engine):
    def bound(state):
        state.clear()
        return 0

    def successors(state):
        return [[state[0] + 1, state[1]]] if state[0] < 4 else []

    problem = define([0, 9], successors=successors, is_goal=lambda state: state.pop(0) == 3, bound=bound)
    assert solve(problem, engine=engine).states == [[0, 9], [1, 9], [2, 9], [3, 9]]


def test_a_shallow_copy_that_lets_one_move_into_the_next_is_an_error():
    def successors(board):
        for at in (0, 1):
            after = board[:]
            after[at][0] = 1
            yield after

    with pytest.raises(RuleError, match="each move starts where the last one ended"):
        solve(define([[0], [0]], successors=successors, goal=[[1], [1]]))


@pytest.mark.parametrize("start", [0, 40])
def test_a_write_that_comes_late_starts_the_search_again(start):
    def successors(state):
        at, lamp = state
        if at == 40:
            lamp.size = 1 - lamp.size
            yield at, lamp
            lamp.size = 1 - lamp.size
        yield from [((at + 1) % 50, lamp)]

    lamp = Fish(0)
    assert (
        count(define((start, lamp), successors=successors, sense="maximize"), engine="python").states == 100
    )
    assert lamp.size == 0


def test_a_copy_keeps_which_places_hold_one_object():
    def successors(state):
        players, current = state
        yield [players, players[current is players[0]]]
        current.size = min(current.size + 1, 2)
        yield state

    def problem():
        players = [Fish(0), Fish(0)]
        return define(
            [players, players[0]], successors=successors, is_goal=lambda state: state[0][1].size == 2
        )

    assert (solve(problem()).value, count(problem()).states) == (3, 18)
    with pytest.raises(CompileError, match="one Fish in two places"):
        solve(problem(), engine="compiled")


@ON_BOTH
def test_a_marker_is_told_from_objects_like_it(engine):
    marker = Fish(0)

    def moves(state):
        if len(state) == 1:
            return [([*state, Fish(0)], 1), ([*state, marker], 1)]
        return [([*state, None], 1)] if len(state) == 2 and state[1] is marker else []

    assert solve(define([None], moves=moves, sense="maximize"), engine=engine).value == 2


@ON_BOTH
def test_the_order_of_a_dict_is_kept(engine):
    def moves(jobs):
        first = next(iter(jobs), None)
        return [({job: cost for job, cost in jobs.items() if job != first}, jobs[first] * len(jobs))] * bool(
            jobs
        )

    def guarded(jobs):
        return moves(jobs) if jobs else []

    assert solve(define({"z": 100, "a": 10, "m": 1}, moves=guarded, goal={}), engine=engine).value == 321


class Hero(Record):
    at: int
    bag: list


class World(Record):
    hero: Hero
    others: list


def test_a_record_inside_a_record():
    def successors(world):
        for step in (1, 2) if world.hero.at < 6 else ():
            after = world.copy()
            after.others.append(after.hero)
            after.hero.at += step
            after.hero.bag.append(step)
            yield after

    result = solve_on_both(
        define(World(Hero(0, []), []), successors=successors, is_goal=lambda w: w.hero.at == 5)
    )
    assert (result.value, result.states[-1].others[0].at) == (3, 0)


def test_objects_that_were_there_before_keep_their_identity():
    towns = [Fish(0) for _ in range(40)]
    onward = dict(pairwise(towns))
    problem = define(
        [towns[0]],
        successors=lambda state: [[onward[state[0]]]] if state[0] in onward else [],
        is_goal=lambda state: state[0] is towns[-1],
    )
    assert (solve(problem).value, count(problem).states) == (39, 40)


@ON_BOTH
@pytest.mark.parametrize("start", [0, 1])
def test_objects_that_the_rules_make_go_by_their_contents(start, engine):
    def successors(state):
        return [[*state, Fish(size)] for size in (0, 0, 1)] if len(state) < 2 else [[]]

    problem = define([Fish(0)][:start], successors=successors, goal=[Fish(0), Fish(1)])
    assert (solve(problem, engine=engine).value, count(problem, engine=engine).states) == (2 - start, 7)


def test_such_objects_may_come_late():
    def successors(state):
        return [[state[0] + 1, Fish(0) if state[0] > 300 else None] for _ in range(2 * (state[0] < 310))]

    assert count(define([0, None], successors=successors, sense="maximize"), engine="python").states == 311


def test_children_that_are_all_one_object_give_no_false_infeasible():
    def successors(board):
        return [*undone_after_yielding(board), *undone_after_yielding(board)]

    with pytest.raises(RuleError, match="the very same object"):
        solve(define([[0]], successors=successors, goal=[[2]]))


def test_rules_that_depend_on_the_order_of_a_dict_are_noticed():
    def successors(state):
        if not state:
            return [{"a": 0, "b": 0}, {"b": 0, "a": 0}]
        return [{"won": 0}] if next(iter(state)) == "b" else []

    with pytest.raises(RuleError, match="futures differ"):
        solve(define({}, successors=successors, is_goal=lambda state: "won" in state))


@pytest.mark.parametrize("goal", [(1, 0), deque([1, 0]), [[1, 0], [0, 1]]])
def test_a_goal_of_another_shape_is_an_error(goal):
    with pytest.raises(RuleError, match="which no state can equal"):
        solve(define([0, 1], successors=lambda state: [state[::-1]], goal=goal))


def test_an_iterator_in_a_state_is_refused():
    with pytest.raises(RuleError, match="changes as it is read"):
        solve(define([iter([1])], successors=lambda state: [], sense="maximize"))


def test_a_field_that_equality_skips_is_noticed_inside_a_dict():
    @dataclass
    class Walker:
        at: int
        has_key: bool = field(default=False, compare=False)

    def successors(state):
        onward = {0: [Walker(1), Walker(5)], 5: [Walker(1, True)], 1: [Walker(9)] * state["it"].has_key}
        return [{"it": walker} for walker in onward[state["it"].at]]

    with pytest.raises(RuleError, match="futures differ"):
        solve(define({"it": Walker(0)}, successors=successors, is_goal=lambda state: state["it"].at == 9))


def test_dominance_and_canonical():
    @dataclass
    class Trip:
        seen: list = field(default_factory=list)
        time: int = 0

    def moves(trip):
        return [
            (Trip([*trip.seen, n], trip.time + 1 + (len(trip.seen) * n) % 3), 1)
            for n in {0, 1, 2, 3} - {*trip.seen}
        ]

    rules = {
        "moves": moves,
        "is_goal": lambda trip: len(trip.seen) == 4,
        "final_value": lambda trip: trip.time,
    }
    plain = solve(define(Trip(), **rules))
    merging = {
        "canonical": lambda trip: Trip(sorted(trip.seen), trip.time),
        "dominance": Dominance(less=["time"]),
    }
    merged = solve(define(Trip(), **rules, **merging))
    assert merged.value == plain.value and merged.expanded < plain.expanded


ADJACENT = [(0, 1, 1), (1, 2, 1), (2, 3, 1)]


def test_an_analysis_takes_and_gives_the_users_own_states():
    analysis = analyze(swapping("dataclass", ADJACENT))
    assert (analysis.states, analysis.hardest_state) == (24, Board([0, 1, 2, 3]))
    assert analysis.hint(Board([3, 2, 0, 1])).state == Board([3, 2, 1, 0])
    assert analysis.graph.nodes[0]["state"] == Board([0, 1, 2, 3])


def test_a_tree_shows_objects_by_their_attributes(tmp_path):
    write_tree(solve(swapping("own equality", ADJACENT), tree=True).tree, tmp_path / "tree.dot")
    assert "cells=[1," in (text := (tmp_path / "tree.dot").read_text()) and " at 0x" not in text


@pytest.mark.parametrize(
    ("form", "why"), [("subclass", "holds a Row"), ("own equality", "leaves out `.made_by`")]
)
def test_the_compiled_engine_says_why_it_refuses(form, why):
    with pytest.raises(CompileError, match=why):
        count(swapping(form, ADJACENT), engine="compiled")


PUZZLE = """
import copy
from dataclasses import dataclass
from statesearch import define

@dataclass
class Tile:
    n: int

def successors(board):
    for at in (0, 1):
        after = copy.deepcopy(board)
        after[at].n, after[at + 1].n = after[at + 1].n, after[at].n
        yield after

problem = define([Tile(n) for n in (2, 1, 0)], successors=successors, goal=[Tile(n) for n in range(3)])
"""


@pytest.mark.parametrize(
    ("command", "typed", "said"),
    [
        ("run --all-optimal --tree tree.html", None, "optimal, cost 3"),
        ("count --paths", None, "6 states"),
        ("analyze --graph graph.json", None, "6 states, 1 goal, 0 lost"),
        ("check --hash-seeds 2", None, "no fault found in all 6"),
        ("compare --node-limit 500", None, "idastar"),
        ("replay --why", None, "best"),
        ("play", "h enter h enter h enter", "3 moves"),
        ("play --node-limit 5", "h enter", "Tile"),
        ("play --html game.html", None, "Wrote"),
    ],
)
def test_every_command_takes_them(command, typed, said, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tiles.py").write_text(PUZZLE)
    done = run(*command.split(), "tiles.py", stdin=typed)
    assert (done.exit_code, said in done.output, " at 0x" in done.output) == (0, True, False), done.output
