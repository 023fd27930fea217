"""The sample of states finds what equality hides, and leaves right programs alone."""

from dataclasses import dataclass, field
from fractions import Fraction

import pytest

from statesearch import Problem, RuleError, count, define, solve


def around(cell, size=6):
    row, column = cell
    cells = [(row + 1, column), (row - 1, column), (row, column + 1), (row, column - 1)]
    return [cell for cell in cells if min(cell) >= 0 and max(cell) < size]


@dataclass(frozen=True)
class Walker:
    cell: tuple
    memory: object = field(default=(), compare=False)


@pytest.mark.parametrize(
    "successors",
    [
        lambda s: [Walker(cell, s.cell) for cell in around(s.cell) if cell != s.memory],
        lambda s: [Walker(cell, (*s.memory, s.cell)) for cell in around(s.cell) if cell not in s.memory],
    ],
    ids=["no step back", "no cell twice"],
)
def test_rules_may_remember_where_they_have_been(successors):
    problem = define(Walker((0, 0)), successors=successors, goal=Walker((5, 5)))
    assert solve(problem).value == 10
    assert count(problem).states == 36


def test_a_set_of_keys_that_equality_skips_is_an_error():
    def successors(s):
        cells = [cell for cell in around(s.cell, 12) if cell != (11, 11) or s.memory]
        return [Walker(cell, s.memory | ({"key"} if cell == (0, 0) else set())) for cell in cells]

    with pytest.raises(RuleError, match="Equality must compare all"):
        solve(define(Walker((6, 6), set()), successors=successors, is_goal=lambda s: s.cell == (11, 11)))


@pytest.mark.parametrize("kind", [int, Fraction])
def test_no_state_beyond_the_solution_is_expanded(kind):
    expanded = set()

    def successors(n):
        expanded.add(n)
        return [n + 1, n * n] if n < 10**6 else []

    assert solve(define(kind(2), successors=successors, goal=10, acyclic=True)).value == 3
    assert max(expanded) <= 256


def test_states_may_be_merged_by_rounding():
    problem = define(
        10.0,
        moves=lambda x: [(x * share, x / 10) for share in (2 / 3, 0.5) if x > 0.1],
        is_goal=lambda x: x < 0.5,
        canonical=lambda x: round(x, 9),
    )
    assert solve(problem).value == pytest.approx(1.9375)


@pytest.mark.parametrize(
    ("members", "meant"),
    [
        ({"sence": "maximize"}, "sense"),
        ({"objective": "maximize"}, "sense"),
        ({"minimize": False}, "sense"),
        ({"max_detph": 2}, "max_depth"),
        ({"is_gaol": lambda self, n: n == 3}, "is_goal"),
        ({"goal_state": 3}, "is_goal"),
        ({"final_score": lambda self, n: n}, "final_value"),
    ],
)
def test_a_misspelt_member_is_an_error(members, meant):
    base = {"initial": 0, "transitions": lambda self, n: [("up", n + 1, 1)][: 5 - n]}
    with pytest.raises(RuleError, match=f"did you mean `{meant}"):
        solve(type("Climb", (Problem,), base | members)())


@pytest.mark.parametrize(
    ("start", "goal"), [(0, "15"), ((0, 0), frozenset({(0, 1), (1, 1)})), ((0, 0), ((0, 1), (1, 1)))]
)
def test_a_goal_that_is_not_a_state_is_an_error(start, goal):
    with pytest.raises(RuleError, match="no state can equal"):
        solve(define(start, successors=lambda s: [], goal=goal))
