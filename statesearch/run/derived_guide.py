"""A guide for a problem that has none, made from its goal. Only the searches that find solutions use it.

Each place of a state gets a weight for each value: the rarer on random walks from the goal, the higher.
The guide is written as source, so that it compiles like the user's own.
"""

import ast
import inspect
import linecache
import random
from collections import Counter
from collections.abc import Callable, Sequence, Sized
from contextlib import suppress
from enum import Enum
from math import log
from numbers import Number
from time import perf_counter
from types import FunctionType, MethodType
from typing import Any

from statesearch.compiler.frontend.source import syntax_of
from statesearch.compiler.refusals import Unsupported
from statesearch.core.cache import key_of
from statesearch.core.snapshot import attributes, held_by
from statesearch.core.starts import ROOT, Rooted, unrooted
from statesearch.search.contents import field_names
from statesearch.search.loops import Cancelled
from statesearch.search.rules import Fault, Rules
from statesearch.search.watchdog import until_overdue

_STEPS, _MOST_MOVES, _WALK = 12_000, 200_000, 150  # in all, in all, and the steps of one walk
_SECONDS = 3  # after which the walks are given up, and all values but the goal's weigh the same
_MOST_PLACES, _DEEPEST, _MOST_FIELDS = 4096, 4, 16
_MISPLACED = 8  # the weight of a difference in a collection that has no fixed places
_UNKNOWN = object()


def derive_guide(rules: Rules) -> Callable[[Any], Any] | None:
    own = unrooted(rules.problem)
    try:
        goal = (
            next(iter(own.goal_states()), _UNKNOWN) if own.goal_states else _state_compared_with(own.is_goal)
        )
        if goal is not _UNKNOWN:
            return _guide_to(rules.representative(rules.sealed(goal)), rules)
    except (Exception, SystemExit):  # the search for the proof reports what matters to it
        return None
    distance = getattr(rules.written.is_goal, "distance", None)  # generated rules have one
    return distance and MethodType(distance, rules.problem)


def _state_compared_with(rule: Any) -> Any:
    """The goal, if `is_goal` is like `return state == self.goal`."""
    function = getattr(rule, "__func__", rule)
    if type(function) is not FunctionType or hasattr(function, "compiles_as"):
        return _UNKNOWN
    with suppress(Unsupported):
        definition = syntax_of(function.__code__)
        last = definition.body if isinstance(definition, ast.Lambda) else definition.body[-1]
        *owner, state = (argument.arg for argument in [*definition.args.posonlyargs, *definition.args.args])
        names = function.__globals__ | dict(inspect.getclosurevars(function).nonlocals)
        names |= dict.fromkeys(owner, getattr(rule, "__self__", None))
        match last.value if isinstance(last, ast.Return) else last:
            case ast.Compare(left, [ast.Eq()], [right]) if state in (ast.unparse(left), ast.unparse(right)):
                other = right if ast.unparse(left) == state else left
                calls = any(isinstance(node, ast.Call) for node in ast.walk(other))
                if calls and sum(isinstance(node, ast.Return) for node in ast.walk(definition)) > 1:
                    return _UNKNOWN  # the search might never make that call
                return eval(compile(ast.Expression(other), function.__code__.co_filename, "eval"), names)
    return _UNKNOWN


def _walks(goal: Any, rules: Rules) -> list[Any]:
    chooser, met, made, state = random.Random(0), [], 0, goal
    for step in range(_STEPS):
        state = goal if step % _WALK == 0 else state
        moves = rules.children(state, backward=True)
        if (made := made + len(moves)) > _MOST_MOVES or (not moves and state is goal):
            break
        met.append(state := chooser.choice(moves)[1] if moves else goal)
    return met


def _guide_to(goal: Any, rules: Rules) -> Callable[[Any], Any] | None:
    met, end = [], perf_counter() + _SECONDS
    with suppress(Fault, Cancelled, SystemExit):  # a search need never make moves from a goal
        met = until_overdue(lambda: _walks(goal, rules), lambda: perf_counter() > end)
    writer, has_root = _Writer(), isinstance(rules.problem, Rooted)
    start = rules.children(rules.root)[0][1] if has_root else rules.root
    total = writer.distance("state", [held_by(state) for state in (goal, start, *met)], _DEEPEST)
    if writer.places < 2:
        return None
    source = f"def guide(state):\n    return {'0 if state is ROOT else ' * has_root}{total}\n"
    name = f"<guide from the goal {key_of(source)[:8]}>"
    linecache.cache[name] = len(source), None, source.splitlines(keepends=True), name
    exec(compile(source, name, "exec"), writer.names)
    return writer.names["guide"]  # type: ignore[no-any-return]


def _is_row(column: Sequence[Any]) -> bool:
    """Are these all sequences of one length?"""
    return all(isinstance(value, tuple | list | str) and len(value) == len(column[0]) for value in column)


def _is_plain(value: Any) -> bool:
    if isinstance(value, str):
        return len(value) < 4
    return value is None or isinstance(value, Number | Enum)


class _Writer:
    """A *column* is what one place holds in the goal, in the start, and in each state of the walks."""

    def __init__(self) -> None:
        self.names: dict[str, Any] = {"__name__": "guide", "ROOT": ROOT}
        self.places = 0

    def _constant(self, value: Any) -> str:
        self.names[name := f"table_{len(self.names)}"] = value
        return name

    def _weights(self, column: Sequence[Any]) -> dict[Any, int]:
        """Less that of a value that was never met. The goal's own is never above another."""
        counts, self.places = Counter(column[2:]), self.places + 1
        counts[column[0]] = max(counts.values(), default=0) + 1
        return {value: -round(4 * log(count + 1)) for value, count in counts.items()}

    def distance(self, path: str, column: Sequence[Any], depth: int) -> str:
        goal = column[0]
        if not depth or self.places > _MOST_PLACES or (isinstance(goal, Sized) and len(goal) > _MOST_PLACES):
            return "0"
        if all(map(_is_plain, column[:2])):
            return f"{self._constant(self._weights(column))}.get({path}, 0)"
        if _is_row(column):
            return self._of_row(path, list(zip(*column, strict=True)), depth)
        if isinstance(goal, Sized):
            self.places += 2
            return f"{_MISPLACED} * {self._misplaced(path, goal)}"
        names = field_names(type(goal)) or [name for name in attributes(goal) if name[0] != "_"]
        parts = [
            self.distance(f"{path}.{name}", [getattr(v, name) for v in column], depth - 1) for name in names
        ]
        return " + ".join(parts) or "0"

    def _misplaced(self, path: str, goal: Any) -> str:
        if isinstance(goal, set | frozenset):
            return f"len({path} ^ {self._constant(frozenset(goal))})"
        if isinstance(goal, dict):
            return f"sum({path}.get(key) != value for key, value in {self._constant(goal)}.items())"
        return (
            f"(abs(len({path}) - {len(goal)}) + sum(a != b for a, b in zip({path}, {self._constant(goal)})))"
        )

    def _of_row(self, path: str, places: list[tuple[Any, ...]], depth: int) -> str:
        if len(places) > 4 and all(_is_plain(column[0]) and _is_plain(column[1]) for column in places):
            tables = self._constant(list(map(self._weights, places)))
            return f"sum(table.get(item, 0) for item, table in zip({path}, {tables}))"
        if len(places) > 4 and all(_is_row(column) and all(map(_is_plain, column[0])) for column in places):
            rows = self._constant([list(map(self._weights, zip(*column, strict=True))) for column in places])
            return f"sum(t.get(item, 0) for row, ts in zip({path}, {rows}) for item, t in zip(row, ts))"
        if len(places) > _MOST_FIELDS:
            self.places += 2
            return f"{_MISPLACED} * {self._misplaced(path, [column[0] for column in places])}"
        parts = [self.distance(f"{path}[{at}]", column, depth - 1) for at, column in enumerate(places)]
        return " + ".join(parts) or "0"
