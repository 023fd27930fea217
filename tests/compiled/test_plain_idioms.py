"""Habits of textbook code: identity tests on small values, `type(x) is`, and NumPy for infinity."""

import math
from functools import cache

import pytest
from support import solve_on_both
from textbook import PLACES, ROADS, ThirdEdition

from statesearch import adapt, define, solve


def is_among(item, items):
    return any(other is item for other in items)


class Route(ThirdEdition):
    """Its goal may be a list of towns, and its heuristic takes a node or a town."""

    def __init__(self, goal):
        super().__init__("Ash", goal)

    def actions(self, town):
        return list(ROADS[town].keys())

    def result(self, town, action):
        return action

    def goal_test(self, town):
        return is_among(town, self.goal) if isinstance(self.goal, list) else town == self.goal

    def path_cost(self, so_far, town, action, after):
        return so_far + (ROADS[town].get(after) or math.inf)

    def h(self, node):
        if isinstance(self.goal, list):
            return 0
        town = node if type(node) is str else node.state
        return int(math.dist(PLACES[town], PLACES[self.goal]))


def test_tests_of_type_and_identity_that_the_instance_decides():
    assert solve_on_both(adapt(Route("Elm"))).value == 13


def test_the_identity_of_strings_is_never_taken_for_equality(compile_at_once):
    copy_of_cedar = "".join("Cedar")
    assert solve(adapt(Route([copy_of_cedar, "Elm"]))).value == 13


def test_numpys_infinity():
    np = pytest.importorskip("numpy")

    class WithNumpy(Route):
        def path_cost(self, so_far, town, action, after):
            return so_far + (ROADS[town].get(after) or np.inf)

    assert solve_on_both(adapt(WithNumpy("Elm"))).value == 13


def test_llvm_says_nothing_of_a_loop_that_it_cannot_unroll(capfd, monkeypatch):
    def successors(n):
        yield n + len(frozenset(range(n % 9)).union((1, 2), divmod(n, 3)))

    monkeypatch.setenv("STATESEARCH_TIER", "optimized")
    assert solve(define(1, successors=successors, goal=4), engine="compiled").value == 1
    assert capfd.readouterr().err == ""


@cache
def code_of(word):
    return sum(map(ord, word))


def test_a_loop_may_call_a_cached_function_with_the_same_or_another_argument():
    def successors(n):
        yield (n + sum(code_of("ab"[: i // 2 % 3] + str(n % 3)) * i for i in range(9))) % 101

    assert solve_on_both(define(1, successors=successors, goal=-1)).status == "infeasible"
