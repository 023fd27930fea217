"""The guide that `auto` makes from a goal."""

import random
import sys
from dataclasses import dataclass

import pytest
from support import ENGINES, solve_on_both

from statesearch import Move, Problem, define, load, solve
from statesearch.run.derived_guide import derive_guide
from statesearch.search.rules import Rules

ORDERED = tuple(range(25))


def slides(board):
    gap = board.index(0)
    for to in gap - 5, gap + 5, gap - 1 if gap % 5 else -1, gap + 1 if gap % 5 < 4 else -1:
        if 0 <= to < 25:
            cells = list(board)
            cells[gap], cells[to] = cells[to], 0
            yield tuple(cells)


def scrambled():
    draw, board = random.Random(3), ORDERED
    for _ in range(5000):
        board = draw.choice(list(slides(board)))
    return board


class Tiles(Problem):
    def __init__(self):
        self.initial, self.wanted = scrambled(), ORDERED

    def transitions(self, board):
        for after in slides(board):
            yield Move(after.index(0), after)

    def is_goal(self, board):
        return board == self.wanted


def test_it_finds_a_solution_and_then_shortens_it():
    first = solve(Tiles(), engine="compiled", first=True, node_limit=1_000_000)
    later = solve(Tiles(), engine="compiled", node_limit=2_000_000)
    assert (first.status, first.states[-1]) == (later.status, later.states[-1]) == ("feasible", ORDERED)
    assert later.bound < later.value < first.value / 2
    again = solve(Tiles(), first=True, node_limit=1_000_000)
    assert (again.labels, again.expanded) == (first.labels, first.expanded)


def test_it_serves_several_starts():
    problem = define(starts=[scrambled(), next(slides(scrambled()))], successors=slides, goal=ORDERED)
    result = solve(problem, engine="compiled", first=True, node_limit=1_000_000)
    assert result.status == "feasible" and "The solution is from greedy" in result.note


def test_a_quick_proof_does_without_it(monkeypatch):
    monkeypatch.setattr("statesearch.run.derived_guide.derive_guide", lambda rules: pytest.fail("derived"))
    near = next(slides(next(slides(ORDERED))))
    assert solve(define(near, successors=slides, goal=ORDERED), first=True).status == "optimal"


@pytest.mark.parametrize("engine", ENGINES)
def test_a_fault_in_it_ends_only_its_own_searches(engine, monkeypatch):
    monkeypatch.setattr("statesearch.run.derived_guide.derive_guide", lambda rules: broken)
    result = solve(Tiles(), engine=engine, first=True, node_limit=60_000)
    assert (result.status, result.stop_reason) == ("unknown", "node_limit")


def broken(board):
    return 1 // (board[0] - board[0])


@dataclass
class Room:
    at: tuple
    lit: frozenset
    shelves: list
    keys: dict


@pytest.mark.parametrize(
    ("far", "near", "goal"),
    [
        ("abcdef", "fedcab", "fedcba"),
        (((0,) * 5,) * 5, ((1,) * 5,) * 4 + ((0,) * 5,), ((1,) * 5,) * 5),
        (((1, 2, 3), (), ()), ((1,), (), (3, 2)), ((), (), (3, 2, 1))),
        (frozenset({1, 2}), frozenset({3}), frozenset({3, 4})),
        (
            Room((0, 0), frozenset(), [1, 2], {"a": 0}),
            Room((3, 0), frozenset("x"), [2, 1], {"a": 0}),
            Room((3, 3), frozenset("x"), [2, 1], {"a": 1}),
        ),
    ],
)
def test_states_of_each_kind_look_better_nearer_the_goal(far, near, goal):
    guide = derive_guide(Rules(define(far, successors=lambda state: [], goal=goal)))
    assert guide(far) > guide(near) > guide(goal)


RULES = """
rules:
  state: {{a: [0, 0, 0], b: 0}}
  moves:
    - {{name: step, do: b += 1}}
  goal: {}
"""


@pytest.mark.parametrize(
    ("goal", "distance"),
    [
        ("b == 7", 8),
        ("b >= 3 and a == [1, 1, 0]", 7),
        ("b == 9 or a[0] == a[1] == 2", 3),
        ("all(x > 4 for x in a)", 15),
        ("not any(x == 0 for x in a)", 3),
        ("not a", 4),
        ("b in a[1:1]", None),
    ],
)
def test_a_goal_in_yaml_is_read(goal, distance, tmp_path):
    (file := tmp_path / "goal.yaml").write_text(RULES.format(goal))
    rules = Rules(load(file))
    guide = derive_guide(rules)
    assert (guide and guide(rules.root)) == distance
    if guide:
        (problem := load(file)).guide = guide
        solve_on_both(problem, strategy="greedy", node_limit=3)


LIGHTS = """
params: {n: 40}
rules:
  state: {lit: "[0] * n"}
  moves:
    - name: flip
      for: {i: range(n)}
      do: lit[i] = 1 - lit[i]
  goal: all(x == 1 for x in lit)
"""


def test_a_goal_in_yaml_steers_compiled_code(tmp_path):
    (file := tmp_path / "lights.yaml").write_text(LIGHTS)
    result = solve(load(file), engine="compiled", node_limit=300_000)
    assert (result.status, result.value) == ("feasible", 40)


def test_deriving_it_has_no_effect_that_the_search_would_not_have():
    def is_goal(state):
        if state[0] < 100:
            return False
        return state == pytest.fail("called")

    def step(state):
        return [(state[0] + 1, 0)] if state[1] == 0 else sys.exit()

    assert derive_guide(Rules(define((0, 0), successors=step, is_goal=is_goal))) is None
    guide = derive_guide(Rules(define((0, 0), successors=step, goal=(5, 1))))
    assert guide((5, 1)) < guide((0, 0))
