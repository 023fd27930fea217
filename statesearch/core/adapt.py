"""`adapt`: a problem written for the AIMA textbook's code or for simpleai, as it is."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from copy import copy
from typing import Any, Literal

from statesearch.core.errors import InputError, brief
from statesearch.core.picture import Picture
from statesearch.core.plain_picture import plain_picture
from statesearch.core.problem import Problem
from statesearch.core.stand_ins import NOT_ADDITIVE, CostSoFar, Node
from statesearch.core.values import INFINITY
from statesearch.core.wrapper import Wrapper, error_at


class Adapted(Wrapper[Any]):
    _original: Any
    _actions: Callable[[Any], Iterable[Any]]
    _result: Callable[[Any, Any], Any]
    _cost: Callable[[Any, Any, Any], float]
    _path_cost: Callable[[Any, Any, Any, Any], Any]
    _h: Callable[[Node], float]

    def transitions(self, state: Any, /) -> Iterator[tuple[Any, Any, float]]:
        for action in self._actions(state):
            after = self._result(state, action)
            cost = self._cost(state, action, after)
            if cost != INFINITY:  # an infinite cost is how these problems forbid a move
                yield action, after, cost

    def label(self, state: Any, action: Any, /) -> str:
        return str(getattr(self._original, "action_representation", str)(action))

    def picture(self, state: Any, /) -> Picture | str:
        if hasattr(self._original, "state_representation"):
            text: str = self._original.state_representation(state)
            if text != str(state):  # else it is simpleai's default
                return text
        return plain_picture(state)

    def merely_guided(self) -> Problem[Any]:
        """The same problem, whose heuristic proves nothing."""
        guided = copy(self)
        vars(guided).update(bound=None, guide=self.bound)
        return guided

    def _unit_cost(self, state: Any, action: Any, after: Any) -> float:
        return 1

    def _added_cost(self, state: Any, action: Any, after: Any) -> float:
        total = self._path_cost(CostSoFar(0), state, action, after)
        if isinstance(total, CostSoFar):
            return total.added
        if total != INFINITY:
            raise error_at(self._path_cost, NOT_ADDITIVE)
        return INFINITY

    def _cost_from_zero(self, state: Any, action: Any, after: Any) -> Any:
        return self._path_cost(0, state, action, after)

    # The check is left to Python, which runs the best path and the witness's sample.
    _added_cost.compiles_as = _cost_from_zero  # type: ignore[attr-defined]

    def _h_of_state(self, state: Any, /) -> float:
        return self._h(Node(state))


def adapt(problem: object, heuristic: Literal["bound", "guide"] | None = "bound") -> Problem[Any]:
    """A problem with the interface of AIMA's 3rd or 4th edition, or of simpleai, as a `Problem`.

    Its heuristic serves as the `bound` until it is seen to overestimate, and then as the `guide`.
    `heuristic="guide"` makes it that from the start, and `None` leaves it out.
    """
    if heuristic not in ("bound", "guide", None):
        raise InputError(
            f'heuristic must be "bound", "guide", or None to leave it out, not {brief(heuristic)}'
        )
    if isinstance(problem, type):
        raise InputError(f"adapt takes a problem, not its class: write adapt({problem.__name__}(...))")
    if isinstance(problem, Problem):
        raise InputError(f"{type(problem).__name__} is a statesearch Problem already, so it needs no adapt")
    cls = type(problem)
    adapted = Adapted.blank((cls.__name__, f"{cls.__module__}.{cls.__qualname__}"))
    adapted._original = problem
    adapted._actions, adapted._result = _required(problem, "actions"), _required(problem, "result")
    vars(adapted)["is_goal"] = _required(problem, "goal_test", "is_goal")
    cost = _method_name(problem, "path_cost", "action_cost", "cost")
    if cost == "path_cost":
        adapted._path_cost, adapted._cost = getattr(problem, cost), adapted._added_cost
    else:
        adapted._cost = getattr(problem, cost) if cost else adapted._unit_cost
    start = _start_name(problem, is_simpleai=cost == "cost")
    adapted.initial = getattr(problem, start)
    if heuristic:
        setattr(adapted, heuristic, _estimate(adapted, takes_node=start == "initial"))
    return adapted


def _method_name(problem: object, *names: str) -> str | None:
    """Of several, the one from the oldest base class: that is the interface, and the others are helpers."""
    present = [name for name in names if callable(getattr(problem, name, None))]
    declared = (name for cls in reversed(type(problem).__mro__) for name in present if name in vars(cls))
    return next(declared, present[0] if present else None)


def _required(problem: object, *names: str) -> Any:
    if name := _method_name(problem, *names):
        return getattr(problem, name)
    raise _unsuitable(problem, f"method `{'` or `'.join(names)}`")


def _start_name(problem: object, is_simpleai: bool) -> str:
    for name in ("initial_state", "initial") if is_simpleai else ("initial", "initial_state"):
        if hasattr(problem, name):
            return name
    raise _unsuitable(problem, "`initial` or `initial_state`")


def _unsuitable(problem: object, lack: str) -> InputError:
    return InputError(f"adapt takes an AIMA or simpleai problem, but {type(problem).__name__} has no {lack}")


def _estimate(adapted: Adapted, takes_node: bool) -> Callable[[Any], float] | None:
    """The problem's heuristic as a function of a state, if it has one that says anything."""
    estimate: Callable[[Any], float] | None
    estimate = getattr(adapted._original, "h" if takes_node else "heuristic", None)
    if not callable(estimate):  # `h` may well be a height
        return None
    if takes_node:
        adapted._h, estimate = estimate, adapted._h_of_state
    # AIMA's graph problem says infinity for "no idea", which as a bound would mean "no solution".
    with suppress(Exception):  # the search will meet it again, and report it with the user's line
        if estimate(adapted.initial) == INFINITY:
            return None
    return estimate
