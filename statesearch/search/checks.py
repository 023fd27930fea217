"""Checking the moves and numbers that the rules give. `lowest` is the least value that a move may have."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from numbers import Integral, Real
from types import GeneratorType
from typing import Any

from statesearch.core.define import Defined
from statesearch.core.errors import RuleError, brief
from statesearch.core.problem import Move
from statesearch.core.record import Record, freeze
from statesearch.core.values import INFINITY, MAX_FLOAT

MAX_MOVES = 2_000_000
CheckedMove = tuple[Any, Any, float]
Rule = Callable[[Any], Any]
_PLAIN = (Move, tuple)
_ITERABLES = frozenset({GeneratorType, list, tuple})


def each_checked(name: str, rule: Rule, lowest: float, state: Any) -> Iterator[CheckedMove]:
    """Each move is computed only when it is asked for."""
    return map(partial(_checked, name, lowest), _given(name, rule(state)))


def lister(transitions: Rule, lowest: float) -> Callable[..., list[CheckedMove]]:
    """A quicker way to a slice of the moves from a state, which looks closely only at unusual ones."""

    def closely(found: Iterable[Any]) -> list[CheckedMove]:
        return complete([_checked("transitions", lowest, move) for move in found])

    def from_moves(state: Any, start: int = 0, stop: int = MAX_MOVES) -> list[CheckedMove]:
        found = list(_given("transitions", transitions(state), start, stop))
        for move in found:
            kind = type(move)
            value = move.value if kind is Move else move[2] if kind is tuple and len(move) == 3 else None
            if type(value) is not int or value < lowest:
                return closely(found)
        return found if len(found) < MAX_MOVES else complete(found)

    if getattr(transitions, "__func__", None) is not Defined.transitions:
        return from_moves
    defined: Defined[Any] = transitions.__self__  # type: ignore[attr-defined]
    expand, is_bare = defined._expand, defined._bare

    def from_function(state: Any, start: int = 0, stop: int = MAX_MOVES) -> list[CheckedMove]:
        found = expand(state)
        moves: list[CheckedMove] = []
        items = islice(found if type(found) in _ITERABLES else defined._iterable(expand, found), start, stop)
        for item in items:
            if is_bare and type(item) is not Move:
                moves.append((item, item, 1))
            elif type(item) is tuple and len(item) == 2 and type(item[1]) is int and item[1] >= lowest:
                moves.append((item[0], item[0], item[1]))
            else:
                return closely([*moves, *defined._checked_moves(expand, [item, *items])])
        return moves if len(moves) < MAX_MOVES else complete(moves)

    return from_function


def freezing_lister(transitions: Rule, lowest: float) -> Callable[[Any], list[CheckedMove]]:
    """For records. Each is frozen before the rules go on, so that no later write passes unseen."""

    def listed(state: Any) -> list[CheckedMove]:
        moves = []
        for move in each_checked("transitions", transitions, lowest, state):
            moves.append(move)
            if isinstance(move[1], Record):
                freeze(move[1])
        return complete(moves)

    return listed


def complete(moves: list[CheckedMove]) -> list[CheckedMove]:
    if len(moves) == MAX_MOVES:
        raise RuleError(f"`transitions` yields {MAX_MOVES:,} moves or more from one state; does it ever end?")
    return moves


def checked_value(value: Any, what: str, lowest: float) -> float:
    number = checked_number(value, what)
    if isinstance(number, float) and abs(number) > MAX_FLOAT:
        raise RuleError(f"{what} is {number}; a float beyond {MAX_FLOAT} could make a sum infinite")
    if number < lowest:
        raise RuleError(
            f'{what} is {number}, but costs are never negative; for scores of any sign use sense = "maximize"'
        )
    return number


def checked_number(value: Any, what: str) -> float:
    if type(value) is int or (type(value) is not float and isinstance(value, Integral)):
        return int(value)
    if (type(value) is float or isinstance(value, Real)) and -INFINITY < float(value) < INFINITY:
        return float(value)
    raise RuleError(f"{what} must be a finite number, not {brief(value)}")


def _given(name: str, moves: Any, start: int = 0, stop: int = MAX_MOVES) -> Iterator[Any]:
    if moves is None:
        raise RuleError(f"`{name}` returned None; it must yield its moves, or return a list")
    return islice(moves, start, stop)


def _checked(name: str, lowest: float, move: Any) -> CheckedMove:
    action, child, value = move if type(move) in _PLAIN and len(move) == 3 else _as_move(move, name)
    if not (type(value) is int or (type(value) is float and abs(value) <= MAX_FLOAT)) or value < lowest:
        value = checked_value(value, f"the value of the move {brief(action)}", lowest)
    return action, child, value


def _as_move(move: Any, name: str) -> tuple[Any, Any, Any]:
    if all(hasattr(move, member) for member in Move._fields):
        return move.action, move.state, move.value
    if isinstance(move, tuple) and len(move) == 3:
        return move
    raise RuleError(f"`{name}` must yield Move(action, state, value) or a 3-tuple, not {brief(move)}")
