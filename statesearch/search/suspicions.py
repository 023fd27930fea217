"""Slips in what a problem calls equal, or a goal. Each would give a false `infeasible` or count."""

from collections.abc import Iterator
from contextlib import suppress
from enum import Enum
from numbers import Number
from typing import Any

from statesearch.core.errors import RuleError, brief
from statesearch.core.snapshot import ATOMS, equal_only_to_itself, unwrapped
from statesearch.search.contents import has_generated_equality, likely_members, members
from statesearch.search.rules import Fault, Rules

_SAMPLE = 20
_GROUPS = (frozenset, list, tuple)


def missing_return(rules: Rules) -> str:
    """For a search that met no goal."""
    lacks = rules.is_goal is not None and rules.is_goal(rules.root) is None
    return "`is_goal` gives None for the start state. Does it lack a `return`?" if lacks else ""


def _first_states(rules: Rules) -> list[Any]:
    states = [rules.initial]
    with suppress(Fault):  # the search reports it, if it comes that far
        for state in states:
            if len(states) >= (_SAMPLE if rules.max_depth is None else min(2, rules.max_depth + 1)):
                break
            states += [move[1] for move in rules.moves(state)[:_SAMPLE]]
    return states


def require_equality(rules: Rules) -> None:
    """For work that must recognise a state: one that is made twice must equal itself."""
    if not rules.has_snapshots or rules.max_depth == 0:
        return
    with suppress(Fault):
        first, again = ({move[1] for move in rules.children(rules.root)} for _ in range(2))
        if first != again:
            raise RuleError(
                "a move that is made twice gives unequal states, so a state that is met again is not "
                "recognised. An `__eq__` must not compare objects that have none",
                kind="hashing",
            )


def no_equality(part: Any) -> str:
    return (
        f"an object of the class {type(part).__name__} is equal only to itself, so `==` does not "
        "recognise another like it. Give the class `__eq__`, or make it a dataclass"
    )


def require_goal_like_states(rules: Rules) -> None:
    """For a search that met no goal. A `goal` may well be a mark such as "done", unlike any other state.
    It is a slip only if it is made of the same things as a state, in other containers."""
    if not hasattr(rules.problem, "_goal"):
        return _require_comparable(rules) if rules.capturer and rules.is_goal else None
    goal, states = rules.problem._goal, list(map(unwrapped, _first_states(rules)))
    if any(_is_same_type(goal, state) for state in states):
        return
    wanted = list(_atoms(goal))
    for state in states:
        found = list(_atoms(state))
        are_numbers = all(atom.lstrip("-").isdigit() for atom in wanted + found)
        is_alike = len(found) == len(wanted) and (are_numbers or not set(found).isdisjoint(wanted))
        is_written_out = are_numbers and isinstance(goal, str) and isinstance(state, int)
        items = [_is_same_type(one, state) for one in goal] if isinstance(goal, _GROUPS) else []
        holds_states = any(items) and (all(items) or not isinstance(goal, tuple))  # ("done", 0) is a mark
        if is_alike or is_written_out or holds_states:
            raise RuleError(
                f"`goal` is {brief(goal)}, which no state can equal: states are of another type, "
                f"such as {brief(state)}" + ". For several goals, use `is_goal`" * holds_states,
                kind="hashing",
            )


def _require_comparable(rules: Rules) -> None:
    """`state == Board(...)` is never true of a class without `__eq__`."""
    from statesearch.search.constants import objects_in
    from statesearch.search.reachable import Reach

    compared = list[tuple[Any, Any]]()

    def equals(part: Any, other: Any) -> bool:
        compared.append((part, other))
        return part is other

    spy = {"__eq__": equals, "__hash__": object.__hash__, "__slots__": ()}
    for snapshot in _first_states(rules):
        state, constants = unwrapped(snapshot), set(map(id, objects_in(snapshot.held)))
        with suppress(Exception):  # not every class can have a subclass
            for part in list(objects_in(state)):
                if equal_only_to_itself(part) and id(part) not in constants:
                    part.__class__ = type(type(part).__name__, (type(part),), spy)
            rules.written.is_goal(state)
    for part, other in compared:
        if type(other) is type(part).__base__ and id(other) not in Reach([rules.written.transitions]).found:
            raise RuleError(no_equality(part), kind="hashing")


def _is_same_type(a: Any, b: Any) -> bool:
    if any(isinstance(a, row) and isinstance(b, row) for row in (tuple, list)):
        return all(map(_is_same_type, a, b))
    if isinstance(a, dict) and isinstance(b, dict):
        return all(_is_same_type(a[key], b[key]) for key in a.keys() & b.keys())
    if type(a) is type(b) and has_generated_equality(type(a)):
        return all(map(_is_same_type, members(a) or (), members(b) or ()))
    if isinstance(a, frozenset) and isinstance(b, frozenset):
        return not (a and b) or any(_is_same_type(x, y) for x in list(a)[:_SAMPLE] for y in list(b)[:_SAMPLE])
    are_numbers = isinstance(a, Number) and isinstance(b, Number)
    return are_numbers or a is None or b is None or isinstance(a, type(b)) or isinstance(b, type(a))


def _atoms(value: Any, depth: int = 6) -> Iterator[str]:
    if isinstance(value, str):
        yield from value
    elif type(value) in ATOMS - {bytes} or isinstance(value, Enum) or not depth:
        yield str(value)
    else:
        value = value.tolist() if hasattr(value, "tolist") else value
        for item in value if isinstance(value, bytes | bytearray) else likely_members(value):
            yield from _atoms(item, depth - 1)
