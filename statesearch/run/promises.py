"""Tests of a promise at one state. Each gives its counterexample in words, or nothing."""

from collections.abc import Callable, Container
from math import isclose
from typing import Any

from statesearch.core.errors import brief
from statesearch.core.values import INFINITY, differ, show
from statesearch.run.paths import label_of
from statesearch.search.rules import Rules
from statesearch.search.two_ends import missing_move, unlisted_goal

_DEPTH, _WIDTH = 12, 30
Move = tuple[Any, Any, float]
Moves = list[Move]


def canonical_fault(rules: Rules, state: Any, twin: Any, children: Moves | None) -> str:
    """`twin` represents the state. `children` are the state's own, or None to compare the endings alone."""
    difference = "" if twin == state else difference_between(rules, state, twin, children)
    return difference and f"`canonical` merges this state with {brief(twin, 300)}, but {difference}"


def _below(a: float, b: float) -> bool:
    """States that are merged by rounding them differ a little in their values too."""
    return a < b and not (isinstance(a - b, float) and isclose(a, b, rel_tol=1e-7, abs_tol=1e-9))


def difference_between(
    rules: Rules,
    state: Any,
    twin: Any,
    children: Moves | None,
    is_needless: Callable[[Any], bool] | None = None,
) -> str:
    """Two states that are taken for one must end alike, and reach the same classes at the same values."""
    ours, theirs = rules.ending(state), rules.ending(twin)
    if (ours == INFINITY) != (theirs == INFINITY):
        return "only one of them is a goal"
    if _below(ours, theirs) or _below(theirs, ours):
        return f"their final values are {show(rules.sign * ours)} and {show(rules.sign * theirs)}"
    if children is None:
        return ""
    sides = (state, children, "this state"), (twin, rules.children(twin), "the other")
    for (origin, moves, whose), (_, others, _) in zip(sides, reversed(sides), strict=True):
        cheapest: dict[Any, float] = {twin: 0}  # a move within the class needs no match, as staying is free
        for _, child, value in others:
            cheapest[child] = min(rules.sign * value, cheapest.get(child, INFINITY))
        for action, child, value in moves:
            if not _below(cost := rules.sign * value, cheapest.get(child, INFINITY)):
                continue
            if is_needless and child not in cheapest and is_needless(child):
                continue
            # `canonical` need not find every symmetry, so another class may have the same future.
            front = (other for other, least in cheapest.items() if not _below(cost, least))
            if not any(_look_alike(rules, child, other) for other in front):
                label = label_of(rules.problem, origin, action)
                return f"their futures differ: only {whose} has a move like '{label}' (value {show(value)})"
    return ""


def _roughly(value: float) -> float | str:
    return f"{value:.5g}" if isinstance(value, float) and not value.is_integer() else value


def _look_alike(rules: Rules, a: Any, b: Any) -> bool:
    """Do the short paths from two states have the same values, and end alike?"""
    layers: list[set[tuple[Any, float]]] = [{(a, 0)}, {(b, 0)}]
    for _ in range(_DEPTH):
        ours, theirs = ({(_roughly(total), _roughly(rules.ending(s))) for s, total in it} for it in layers)
        if ours != theirs or max(map(len, layers)) > _WIDTH:
            return ours == theirs
        layers = [
            {(to, total + value) for s, total in it for _, to, value in rules.moves(s)} for it in layers
        ]
    return True


def backward_fault(rules: Rules, state: Any, goals: Container[Any], children: Moves) -> str:
    """Each move from the state must be known backwards, and each that is said to lead to it must exist."""
    own = rules.representative(state)
    if own not in goals and rules.ending(state) < INFINITY:
        return str(unlisted_goal(state))
    for _, after, value in children:
        if not _has(rules.children(after, backward=True), own, value):
            if rules.reversible:
                return missing_move(rules, after, own, value)
            return f"`predecessors` of {brief(after, 300)} lacks this state, with the value {show(value)}"
    for _, before, value in () if rules.reversible else rules.children(own, backward=True):
        if not _has(rules.children(before), own, value):
            return missing_move(rules, before, own, value)
    return ""


def _has(moves: Moves, state: Any, value: float) -> bool:
    return any(to == state and not differ(worth, value) for _, to, worth in moves)
