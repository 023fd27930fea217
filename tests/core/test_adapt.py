"""`adapt` takes the three interfaces as they are."""

import math

import pytest
from support import solve_on_both
from textbook import (
    PLACES,
    ROADS,
    Atlas,
    EightPuzzle,
    FourthEdition,
    FourthEditionRoute,
    Missionaries,
    Queens,
    SimpleAI,
    ThirdEdition,
    ThirdEditionRoute,
)

from statesearch import InputError, Record, RuleError, adapt, count, define, solutions, solve
from statesearch.testing import check_problem

SOLVED = [
    (EightPuzzle(), 8),
    (ThirdEditionRoute("Ash", "Elm", Atlas(ROADS, PLACES)), 13),
    (FourthEditionRoute("Ash", "Elm", roads=ROADS, places=PLACES), 13),
    (Missionaries(), 11),
    (Queens(6), 6),
]


@pytest.mark.parametrize("heuristic", ["bound", None])
@pytest.mark.parametrize(("original", "best"), SOLVED)
def test_each_interface_is_solved(original, best, heuristic):
    result = solve(adapt(original, heuristic), engine="python")
    assert (result.status, result.value, result.name) == ("optimal", best, type(original).__name__)
    for state, action, after in zip(result.states, result.actions, result.states[1:], strict=False):
        assert original.result(state, action) == after


@pytest.mark.parametrize("original", [original for original, _ in SOLVED[:4]])
def test_the_heuristic_is_the_bound_unless_it_is_left_out(original):
    assert adapt(original).bound(adapt(original).initial) > 0
    assert adapt(original, heuristic=None).bound is None


def test_count_and_check():
    assert count(adapt(Queens(6)), engine="python").goals == 4
    assert check_problem(adapt(Missionaries()), hash_seeds=2, compiled=False)[0].complete


def test_an_infinite_heuristic_at_the_start_means_no_idea():
    assert solve(adapt(ThirdEditionRoute("Ash", "Elm", Atlas(ROADS)))).value == 13


def test_a_heuristic_that_overestimates_still_gives_the_optimum():
    class CountsTheBlank(EightPuzzle):
        def h(self, node):
            return sum(tile != home for tile, home in zip(node.state, self.goal, strict=True))

    for engine in ("auto", "python", "compiled"):
        result = solve(adapt(CountsTheBlank()), engine=engine)
        assert (result.status, result.value, result.assumes) == ("optimal", 8, [])
        assert "as a guide" in result.note
    assert [found.value for found in solutions(adapt(CountsTheBlank()))][-1] == 8
    assert solve(adapt(CountsTheBlank(), heuristic=None)).value == 8


def test_simpleai_words_and_pictures():
    class Drawn(Missionaries):
        def state_representation(self, state):
            return "M" * state[0]

    assert solve(adapt(Missionaries())).labels[0].startswith("ferry ")
    assert adapt(Drawn()).picture((3, 3, 1)) == "MMM"
    assert str(adapt(Missionaries()).picture(("ab", "cd"))) == "ab\ncd"


class At(Record):
    n: int


class Steps:
    def actions(self, at):
        return ["one", "three"] if at.n < 10 else []

    def result(self, at, action):
        return At(at.n + (1 if action == "one" else 3))


class ThirdSteps(Steps, ThirdEdition):
    def path_cost(self, c, at, action, after):
        if after.n == 3:
            return math.inf
        return c + (2 if action == "one" else 5)

    def h(self, node):
        return 10 - node.state.n


class FourthSteps(Steps, FourthEdition):
    def action_cost(self, at, action, after):
        return 2 if action == "one" else 5

    def h(self, node):
        return 10 - node.state.n


class SimpleSteps(Steps, SimpleAI):
    def cost(self, at, action, after):
        return 2 if action == "one" else 5

    def is_goal(self, at):
        return at.n == 10


@pytest.mark.parametrize("steps", [ThirdSteps(At(0), At(10)), FourthSteps(At(0), At(10)), SimpleSteps(At(0))])
def test_each_interface_compiles(steps):
    assert solve_on_both(adapt(steps)).value == 17


def test_an_infinite_cost_forbids_a_move():
    assert [action for action, _, _ in adapt(ThirdSteps(At(0))).transitions(At(0))] == ["one"]


def test_helpers_that_share_a_name_with_another_interface_are_not_taken_for_it():
    class Helped(Steps, FourthEdition):
        def cost(self, action):
            raise AssertionError

        def goal_test(self):
            raise AssertionError

    assert solve(adapt(Helped(At(0), At(10), h=7, initial_state="unused"))).value == 4


@pytest.mark.parametrize("engine", ["python", "compiled"])
@pytest.mark.parametrize(
    "path_cost",
    [
        lambda c: 1,
        lambda c: c * 2 + 1,
        lambda c: max(c, 3),
        lambda c: c + (5 if c > 1000 else 1),
        lambda c: c + c,
    ],
)
def test_a_cost_that_depends_on_the_path_is_refused(path_cost, engine):
    class Odd(Steps, ThirdEdition):
        def path_cost(self, c, at, action, after):
            return path_cost(c)

    with pytest.raises(RuleError, match=r"test_adapt.py:\d+: `path_cost` must return the cost so far plus"):
        solve(adapt(Odd(At(0), At(10))), engine=engine)


def test_a_heuristic_that_reads_the_path_is_refused():
    class Deep(Steps, FourthEdition):
        def h(self, node):
            return 10 - node.path_cost

    with pytest.raises(RuleError, match=r"(?s)test_adapt.py:\d+: `h` reads .*heuristic=None"):
        solve(adapt(Deep(At(0), At(10))))


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda: adapt(Queens), r"not its class: write adapt\(Queens\(...\)\)"),
        (lambda: adapt(5), "int has no method `actions`"),
        (lambda: adapt(Steps()), "Steps has no method `goal_test` or `is_goal`"),
        (lambda: adapt(SimpleSteps.__new__(SimpleSteps)), "no `initial` or `initial_state`"),
        (lambda: adapt(define(1, successors=range)), "needs no adapt"),
        (lambda: adapt(Queens(4), heuristic="hint"), 'must be "bound", "guide", or None'),
        (lambda: adapt(Queens(4), heuristic=abs), 'must be "bound", "guide", or None'),
        (lambda: solve(Queens(4)), r"use adapt\(problem\)"),
    ],
)
def test_misuse(misuse, message):
    with pytest.raises(InputError, match=message):
        misuse()


def test_a_heuristic_that_overestimates_can_be_a_guide():
    class Walk:
        initial = 0

        def actions(self, at):
            return (1, 5)

        def result(self, at, stride):
            return at + stride

        def goal_test(self, at):
            return at == 10

        def h(self, node):
            return 100 * abs(10 - node.state)

    assert solve(adapt(Walk()), strategy="astar", tree=True).value == 2
    guided = adapt(Walk(), heuristic="guide")
    assert (solve(guided).status, solve(guided).value) == ("optimal", 2)
    assert solve(guided, strategy="greedy").expanded == 2
