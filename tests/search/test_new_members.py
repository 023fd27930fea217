"""`dominance`, `guide`, searching from both ends and `cutoff`, as a user meets them."""

from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import pytest
from support import ENGINES, run, run_json, solve_on_both

from statesearch import Dominance, InputError, Move, Problem, Record, RuleError, count, define, load, solve

TABLE_KEEPERS = ("best-score", "bfs", "dijkstra", "astar", "weighted-astar", "greedy", "beam")
ITEMS = [(3, 4), (4, 5), (2, 3), (5, 8), (1, 1), (6, 9), (3, 5), (2, 2), (4, 6), (1, 2)]


class Named(NamedTuple):
    item: int
    room: int


@dataclass(frozen=True)
class Frozen:
    item: int
    room: float


class Recorded(Record):
    item: int
    room: int


def knapsack(make, parts, **members):
    def moves(state):
        item, room = parts(state)
        if item < len(ITEMS):
            yield make(item + 1, room), 0
            if ITEMS[item][0] <= room:
                yield make(item + 1, room - ITEMS[item][0]), ITEMS[item][1]

    return define(
        make(0, 14), moves=moves, sense="maximize", bound=lambda s: 9 * (10 - parts(s)[0]), **members
    )


SHAPES = {
    "tuple": (lambda item, room: (item, room), lambda s: s, -1),
    "named": (Named, lambda s: s, "room"),
    "negative floats": (
        lambda item, room: Frozen(item, room / 2 - 5),
        lambda s: (s.item, 2 * (s.room + 5)),
        "room",
    ),
    "record": (Recorded, lambda s: (s.item, s.room), "room"),
    "tuple of numbers": (lambda item, room: (item, (room, 7)), lambda s: (s[0], s[1][0]), 1),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_dominance_saves_work_on_every_kind_of_state(shape):
    make, parts, field = SHAPES[shape]
    for strategy in ("astar", "beam"):
        plain = solve(knapsack(make, parts), strategy=strategy, engine="python")
        pruned = solve_on_both(knapsack(make, parts, dominance=Dominance(more=field)), strategy=strategy)
        assert (pruned.status, pruned.value) == ("optimal", plain.value) == ("optimal", 22)
        assert pruned.expanded < plain.expanded


def test_counting_ignores_dominance():
    plain, pruned = (knapsack(Named, tuple, dominance=given) for given in (None, Dominance(more="room")))
    for engine in ENGINES:
        ours, theirs = (count(problem, paths=True, engine=engine) for problem in (pruned, plain))
        assert (ours.states, ours.optimal_paths) == (theirs.states, theirs.optimal_paths)
    assert sorted(solve(pruned, all_optimal=True).all_optimal) == sorted(
        solve(plain, all_optimal=True).all_optimal
    )


def test_tree_names_the_node_that_dominates():
    tree = solve(knapsack(Named, tuple, dominance=Dominance(more="room")), strategy="astar", tree=True).tree
    dominated = [data for _, data in tree.nodes(data=True) if data["status"] == "dominated"]
    assert dominated
    for data in dominated:
        better = tree.nodes[data["duplicate_of"]]
        assert better["state"].item == data["state"].item
        assert better["state"].room > data["state"].room
        assert better["value"] >= data["value"]
        assert data["reason"] == f"dominated by #{data['duplicate_of']}"


class Station(Problem):
    """Being early is better, but only because one can wait, and so become the state that one dominates."""

    initial = ("platform", 0)
    dominance = Dominance(less=[1])

    def transitions(self, state):
        place, time = state
        if place == "platform" and time < 5:
            yield Move("wait", (place, time + 1), 0)
        if place == "platform" and time == 5:
            yield Move("board", ("train", time), 2)

    def is_goal(self, state):
        return state[0] == "train"


@pytest.mark.parametrize("strategy", TABLE_KEEPERS)
def test_a_state_does_not_prune_its_own_way_on(strategy):
    assert solve(Station(), strategy=strategy, engine="python").value == 2


@pytest.mark.parametrize(
    ("dominance", "words"),
    [
        (Dominance(less="rooom"), "no field 'rooom'.*room"),
        (Dominance(less=5), "no position 5"),
        (Dominance(less="room", more=1), "in both"),
    ],
)
def test_a_field_that_is_not_there_is_an_error(dominance, words):
    with pytest.raises(RuleError, match=words):
        solve(knapsack(Named, tuple, dominance=dominance))


def test_a_field_must_hold_numbers():
    with pytest.raises(RuleError, match="field 0 holds 'platform', not a number"):
        solve(type("Wrong", (Station,), {"dominance": Dominance(less=0)})())


def open_field(**members):
    def steps(cell):
        return [(cell[0] + dx, cell[1] + dy) for dx, dy in ((-1, 0), (0, -1), (1, 0), (0, 1))]

    return define((0, 0), successors=steps, goal=(30, 20), **members)


@pytest.mark.parametrize("strategy", ["greedy", "weighted-astar", "beam", "auto"])
def test_a_guide_leads_the_way_and_proves_nothing(strategy):
    problem = open_field(guide=lambda cell: 9 * (abs(cell[0] - 30) + abs(cell[1] - 20)))
    result = solve_on_both(problem, strategy=strategy, first=True)
    assert (result.status, result.value) == ("feasible", 50)
    assert result.expanded == 50
    assert result.bound < 10


PLATEAUS = {
    "tuple": (lambda switches, walked: (*switches, walked), lambda s: (s[:-1], s[-1])),
    "set and text": (
        lambda switches, walked: (frozenset(i for i, on in enumerate(switches) if on), "x" * walked),
        lambda s: (tuple(int(i in s[0]) for i in range(20)), len(s[1])),
    ),
}


@pytest.mark.parametrize("shape", PLATEAUS)
@pytest.mark.parametrize("strategy", ["greedy", "weighted-astar"])
def test_novelty_gets_off_a_plateau(shape, strategy):
    """A million settings of the switches look as good as the start, and each step to the goal looks worse."""
    make, parts = PLATEAUS[shape]

    def successors(state):
        switches, walked = parts(state)
        yield make(switches, walked + 1)
        for at in range(20 if walked == 0 else 0):
            yield make((*switches[:at], 1 - switches[at], *switches[at + 1 :]), walked)

    problem = define(
        make((0,) * 20, 0),
        successors=successors,
        is_goal=lambda state: parts(state)[1] == 6,
        guide=lambda state: 50 * parts(state)[1],
    )
    assert solve_on_both(problem, strategy=strategy, node_limit=3000).status == "feasible"


def test_both_ends_meet_in_the_middle():
    one_end, two_ends = (solve_on_both(open_field(reversible=flag)) for flag in (False, True))
    assert (two_ends.strategy, two_ends.status, two_ends.value) == ("bidirectional", "optimal", one_end.value)
    assert two_ends.expanded < 0.6 * one_end.expanded
    assert all(abs(a[0] - b[0]) + abs(a[1] - b[1]) == 1 for a, b in pairwise(two_ends.states))


def test_predecessors_are_written_like_successors():
    def before(n):
        return [n - 1, n // 2] if n % 2 == 0 else [n - 1]

    forward = {"successors": lambda n: (n + 1, n * 2), "goal": 1000}
    result = solve_on_both(define(1, **forward, predecessors=before))
    assert (result.strategy, result.value) == ("bidirectional", solve(define(1, **forward)).value)


def test_canonical_is_dropped_where_equal_futures_have_unequal_pasts():
    edges = {0: [1, 5, 6, 7], 1: [3], 2: [4], 3: [4], 4: [], 5: [], 6: [], 7: []}
    problem = define(
        0,
        successors=lambda n: edges[n],
        predecessors=lambda n: [m for m in edges if n in edges[m]],
        canonical=lambda n: 2 if n == 3 else n,
        goal=4,
    )
    assert solve(problem, strategy="bidirectional").states == [0, 1, 3, 4]


@pytest.mark.parametrize("engine", ENGINES)
def test_broken_promises_about_going_back_are_errors(engine):
    with pytest.raises(RuleError, match=r"no move with the value 1 leads from .* `reversible` is true"):
        solve(
            define(0, successors=lambda n: [n + 1, n + 2, -n - 1], goal=-40, reversible=True), engine=engine
        )
    with pytest.raises(RuleError, match="`goal_states` must give all the goals, but lacks 1"):
        members = {"is_goal": lambda n: n in (1, 50), "goal_states": lambda: [50], "reversible": True}
        solve(define(0, successors=lambda n: [n + 1, n - 1], **members), engine=engine)
    with pytest.raises(RuleError, match=r"(?s)ZeroDivisionError.*in the state 48.*backwards from a goal"):
        members = {"predecessors": lambda n: [n - 1 + 0 // (n - 48), n - 100], "goal": 50}
        solve(define(0, successors=lambda n: [n + 1, n + 100], **members), engine=engine)
    with pytest.raises(InputError, match=r"needs `predecessors.*reversible"):
        solve(open_field(), strategy="bidirectional")


JUGS = """
rules:
  state: {at: 0, fuel: 3}
  moves:
    - {name: "drive {d}", for: {d: [1, 2]}, when: [fuel >= d, at + d <= 9], do: [at += d, fuel -= d]}
    - {name: fill, when: fuel < 3, do: fuel = 3, value: 2}
  goal: at == 9
"""
BACKWARD = """
  goal_states: [{for: {left: range(4)}, at: 9, fuel: left}]
  predecessors:
    - {for: {d: [1, 2]}, when: [fuel + d <= 3, at >= d], do: [at -= d, fuel += d]}
    - {for: {left: range(3)}, when: fuel == 3, do: fuel = left, value: 2}
"""


@pytest.fixture
def rules_file(tmp_path):
    def write(extra):
        (path := tmp_path / "trip.yaml").write_text(JUGS + extra, encoding="utf-8")
        return path

    return write


@pytest.mark.parametrize(
    ("extra", "strategy"),
    [("  dominance: {more: fuel}\n", "dijkstra"), ("  guide: 9 - at\n", "beam"), (BACKWARD, "bidirectional")],
)
def test_yaml_rules_have_each_member(rules_file, extra, strategy):
    plain = solve(load(rules_file("")), strategy=strategy.replace("bidirectional", "dijkstra"))
    result = solve_on_both(load(rules_file(extra)), strategy=strategy)
    assert (result.status, result.value) == ("optimal", 10)
    assert result.expanded != plain.expanded
    assert run("check", rules_file(extra), "--no-compiled", "--hash-seeds=0").exit_code == 0


@pytest.mark.parametrize(
    ("extra", "kind", "words"),
    [
        ("  dominance: {less: fuel}\n", "dominance", "take the place of this state"),
        ("  dominance: {less: at}\n", "dominance", "the rest costs at least"),
        ("  guide: 5 // (at - 4)\n", "guide", "ZeroDivisionError"),
        (BACKWARD.replace("range(4)", "range(1)"), "backward", "must give all the goals"),
        (BACKWARD.replace("at: 9", "at: 8"), "backward", "`is_goal` rejects"),
        (BACKWARD.replace("range(3)", "range(2)"), "backward", "lacks this state"),
        (BACKWARD.replace("range(3)", "range(4)"), "backward", "`predecessors` gives such a move"),
        (BACKWARD + "  reversible: true\n", "backward", "`reversible` is true"),
    ],
)
def test_check_audits_each_member(rules_file, extra, kind, words):
    (report,) = run_json("check", rules_file(extra), "--no-compiled", "--hash-seeds=0")
    assert [fault["kind"] for fault in report["faults"]] == [kind]
    assert words in report["faults"][0]["message"]


def test_check_finds_false_dominance_in_a_space_too_large_to_survey(rules_file):
    path = rules_file("  dominance: {less: fuel}\n")
    path.write_text(path.read_text().replace("9", "900"))
    (report,) = run_json("check", path, "--no-compiled", "--hash-seeds=0", "--node-limit", 1500)
    assert not report["complete"]
    assert [fault["kind"] for fault in report["faults"]] == ["dominance"]


@pytest.mark.parametrize(
    ("extra", "words"),
    [
        ("  dominance: {less: fule}\n", "8:21: the state has no field 'fule'"),
        ("  dominance: {}\n", "8:14: dominance needs fields"),
        ("  goal_states: {where: 9}\n", "8:17: the state has no field 'where'"),
    ],
)
def test_yaml_slips_have_their_place(rules_file, extra, words):
    with pytest.raises(InputError, match=words):
        load(rules_file(extra))


def test_cutoff_is_part_of_the_question(rules_file):
    path = rules_file("")
    verdicts = [run_json("run", path, "--cutoff", cutoff)[0] for cutoff in (10, 10.5)]
    assert [(v["status"], v["value"]) for v in verdicts] == [("infeasible", None), ("optimal", 10)]
    assert "better than the cutoff, 10" in verdicts[0]["note"]
    for bad in ("nan", "inf", "ten"):
        assert run("run", path, "--cutoff", bad).exit_code == 2


@pytest.mark.parametrize(("name", "strategy"), [("ucs", "dijkstra"), ("iddfs", "idastar")])
def test_textbook_names(rules_file, name, strategy):
    assert run_json("run", rules_file(""), "--strategy", name)[0]["strategy"] == strategy
