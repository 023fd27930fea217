"""`define`: a problem from functions, with no class."""

import inspect
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Final

from statesearch.core.annotations import read_signature, takes
from statesearch.core.dominance import Dominance
from statesearch.core.errors import InputError, RuleError, brief, suggest
from statesearch.core.plain_text import plain_text
from statesearch.core.problem import Move, Problem, S, Transition
from statesearch.core.snapshot import is_hashable
from statesearch.core.starts import listed_starts
from statesearch.core.values import Sentinel
from statesearch.core.wrapper import Wrapper, error_at

_NOT_GIVEN: Final[Any] = Sentinel("_NOT_GIVEN", __name__)  # None and 0 are states too
_LONGEST_LABEL = 120
_YIELDS = {
    "successors": "the next states",
    "moves": "(state, value) pairs or Moves",
    "transitions": "Moves",
}
_FUNCTIONS = {
    **dict.fromkeys(("bound", "canonical", "guide", "predecessors"), ("state",)),
    "goal_states": (),
}
_MEMBERS = [name for name in vars(Problem) if not name.startswith("_") and name != "read"]
_KNOWN_AS = {"h": "bound", "heuristic": "bound", "goal_test": "is_goal", "neighbors": "successors"}


class Defined(Wrapper[S]):
    _keyword: str
    _expand: Callable[[S], Iterable[Any]]
    _expand_back: Callable[[S], Iterable[Any]]
    _bare: bool
    _goal: S

    def transitions(self, state: S, /) -> Iterator[Any]:
        return self._as_moves(self._expand, state)

    def _predecessors(self, state: S, /) -> Iterator[Any]:
        return self._as_moves(self._expand_back, state)

    def _as_moves(self, expand: Callable[[S], Iterable[Any]], state: S) -> Iterator[Any]:
        return self._checked_moves(expand, self._iterable(expand, expand(state)))

    def _iterable(self, expand: Callable[[S], Iterable[Any]], found: Iterable[Any]) -> Iterable[Any]:
        if not hasattr(found, "__iter__") and not hasattr(found, "__getitem__"):
            raise self._slip(expand, f"by `yield` or in a list, but it returned {brief(found)}")
        return found

    def _checked_moves(self, expand: Callable[[S], Iterable[Any]], found: Iterable[Any]) -> Iterator[Any]:
        for item in found:
            if self._bare:
                if isinstance(item, Move):
                    raise self._slip(expand, "but it gave a Move. For `Move`s, use `moves`")
                yield item, item, 1
            elif isinstance(item, tuple) and len(item) in (2, 3):
                yield (item[0], *item) if len(item) == 2 else item
            else:
                raise self._slip(expand, f"not {brief(item)}. For bare states, use `successors`")

    def _as_unchecked_moves(self, expand: Callable[[S], Iterable[Any]], state: S) -> Iterator[Any]:
        for item in expand(state):
            if self._bare:
                yield item, item, 1
            elif len(item) == 2:
                yield item[0], item[0], item[1]
            else:
                yield item

    # Python meets such slips first, since it runs the first states of every compiled search.
    _as_moves.compiles_as = _as_unchecked_moves  # type: ignore[attr-defined]

    def label(self, state: S, action: Any, /) -> str:
        """A move that was given no action has the state that it leads to in its place."""
        if isinstance(action, str):
            return "/".join(action.splitlines())
        return plain_text(action, _LONGEST_LABEL)

    def _is_the_goal(self, state: S, /) -> bool:
        return state == self._goal

    def _the_goal(self) -> list[S]:
        return [self._goal]

    def _slip(self, expand: object, what: str) -> RuleError:
        name = self._keyword if expand is self._expand else "predecessors"
        return error_at(expand, f"`{name}` must give {_YIELDS[self._keyword]}, {what}")


def define(
    initial: S = _NOT_GIVEN,
    *,
    starts: Iterable[S] | None = None,
    successors: Callable[[S], Iterable[S]] | None = None,
    moves: Callable[[S], Iterable[tuple[S, float] | Move[S] | tuple[Any, S, float]]] | None = None,
    transitions: Callable[[S], Iterable[Transition[S] | tuple[Any, S, float]]] | None = None,
    goal: S = _NOT_GIVEN,
    is_goal: Callable[[S], object] | None = None,
    **members: Any,
) -> Problem[S]:
    """A problem from a start state and functions.

    `starts` gives several states in place of `initial`.
    `successors(state)` gives the next states, each move worth 1; or `moves(state)` gives `(state, value)`
    pairs or `Move`s. `goal` is a state; or `is_goal(state)` is a test. The other keywords are the members of
    `Problem`, such as `bound`, `sense` and `label`, with no `self`. `predecessors` gives what `successors`
    or `moves` does, for the moves that lead to a state.
    """
    members = _checked(members if is_goal is None else members | {"is_goal": is_goal})
    keyword, expand = _only_one({"successors": successors, "moves": moves, "transitions": transitions})
    _check_function(keyword, expand, ["state"])
    problem: Defined[S] = Defined.blank(("problem", _home_of(expand)))
    if (initial is _NOT_GIVEN) == (starts is None):
        raise InputError("define needs either a start state or `starts`, a list of them")
    if starts is None:
        problem.initial = initial
    elif not (listed := listed_starts(starts)):
        raise InputError(f"`starts` must be a list of one or more states, not {brief(starts)}")
    else:
        problem.starts, initial = listed, listed[0]
    problem._keyword, problem._expand = keyword, expand
    problem._bare = keyword == "successors"
    if transitions is not None:
        members["transitions"] = transitions
    if goal is not _NOT_GIVEN:
        _check_goal(goal, is_goal, initial)
        problem._goal, members["is_goal"] = goal, problem._is_the_goal
        members.setdefault("goal_states", problem._the_goal)
    if "predecessors" in members and transitions is None:
        problem._expand_back, members["predecessors"] = members["predecessors"], problem._predecessors
    vars(problem).update(members)
    return problem


def _only_one(ways: dict[str, Any]) -> tuple[str, Any]:
    given = [(keyword, function) for keyword, function in ways.items() if function is not None]
    if not given:
        raise InputError(
            f"define needs `successors`, which gives {_YIELDS['successors']}, "
            f"or `moves`, which gives {_YIELDS['moves']}"
        )
    if len(given) > 1:
        raise InputError(f"define takes either `{given[0][0]}` or `{given[1][0]}`, not both")
    return given[0]


def _home_of(function: Any) -> str:
    inner = getattr(function, "func", function)
    code = getattr(inspect.unwrap(inner) if hasattr(inner, "__wrapped__") else inner, "__code__", None)
    return f"{code.co_filename}:{code.co_firstlineno}" if code else type(function).__qualname__


def _checked(members: dict[str, Any]) -> dict[str, Any]:
    """The members to set. None leaves one at its default."""
    for name, given in members.items():
        if name == "read":
            raise InputError("define makes one instance, so it takes no `read`; put that function beside it")
        if name not in _MEMBERS:
            hint = suggest(_KNOWN_AS.get(name, name), ["successors", "moves", "goal", *_MEMBERS])
            raise InputError(f"define has no keyword {brief(name)}{hint}")
        default = getattr(Problem, name, None)
        if given is not None and callable(default):
            _check_function(name, given, list(default.__code__.co_varnames[1 : default.__code__.co_argcount]))
        elif given is not None and name in _FUNCTIONS:
            _check_function(name, given, list(_FUNCTIONS[name]))
        elif given is not None and name == "dominance" and not isinstance(given, Dominance):
            raise InputError(
                f'`dominance` must be a Dominance, such as Dominance(less=["time"]), not {brief(given)}'
            )
    return {name: given for name, given in members.items() if given is not None}


def _check_function(name: str, function: Any, arguments: list[str]) -> None:
    wanted = f"`{name}` must be a function of ({', '.join(arguments)})"
    if not callable(function):
        hint = "; for one goal state, use `goal`" if name == "is_goal" else ""
        raise InputError(f"{wanted}, not {brief(function)}{hint}")
    if not takes(function, len(arguments)):
        taken = read_signature(function, follow_wrapped=False).parameters
        raise InputError(f"{wanted}, but it takes ({', '.join(taken)})")


def _check_goal(goal: object, is_goal: object, initial: object) -> None:
    """A goal that equals no state would end in a false `infeasible`."""
    if is_goal is not None:
        raise InputError("define takes either `goal`, a state, or `is_goal`, a test, not both")
    if callable(goal) and inspect.isroutine(goal):
        raise InputError("`goal` is a state; give a function as `is_goal`")
    if is_hashable(initial) and not is_hashable(goal):
        raise InputError(
            f"`goal` must be a state, and {brief(goal)} is unhashable, unlike the start state. "
            "Use tuples and frozensets in place of lists and sets, or `is_goal` for several goals"
        )
