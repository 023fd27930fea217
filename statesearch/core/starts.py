"""Several start states, as one problem whose root has a free move to each."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace
from typing import Any

from statesearch.core.errors import RuleError, brief
from statesearch.core.gesture import Gesture
from statesearch.core.picture import Picture
from statesearch.core.places import users_code
from statesearch.core.problem import DEAD_END, Problem, origin_of, overrides, set_origin
from statesearch.core.result import Result
from statesearch.core.snapshot import is_hashable
from statesearch.core.values import Sentinel
from statesearch.core.wrapper import Wrapper

ROOT = Sentinel("ROOT", __name__)


def has_starts(problem: object) -> bool:
    """Beside `initial`, an attribute `starts` is only data for the problem's own rules."""
    is_single = hasattr(type(problem), "initial") or "initial" in getattr(problem, "__dict__", ())
    return isinstance(problem, Problem) and not is_single and hasattr(problem, "starts")


def listed_starts(given: object) -> list[Any]:
    """Empty if it is no list of states. A dict's values, such as costs to begin with, would be lost."""
    return list(given) if isinstance(given, Iterable) and not isinstance(given, str | Mapping) else []


class Rooted(Wrapper[Any]):
    """It does without `dominance` and the search from both ends, which know nothing of the root."""

    inner: Any
    _starts: list[Any]
    _numbers: list[int]
    """Their places among those that were given, from 1."""
    _root_bound: float

    def transitions(self, state: Any, /) -> Iterator[Any]:
        if state is ROOT:
            for number, start in enumerate(self._starts):
                yield number, start, 0
        else:
            yield from self.inner.transitions(state)

    def _is_goal(self, state: Any, /) -> bool:
        return state is not ROOT and self.inner.is_goal(state)

    def _final_value(self, state: Any, /) -> Any:
        return self.inner.final_value(state)

    def _bound(self, state: Any, /) -> Any:
        return self._root_bound if state is ROOT else self.inner.bound(state)

    def _guide(self, state: Any, /) -> Any:
        return 0 if state is ROOT else self.inner.guide(state)

    def _canonical(self, state: Any, /) -> Any:
        return state if state is ROOT else self.inner.canonical(state)

    def _gesture(self, state: Any, action: Any, /) -> Gesture | None:
        is_given = state is not ROOT and callable(self.inner.gesture)
        return self.inner.gesture(state, action) if is_given else None

    def _detail(self, state: Any, action: Any, /) -> Iterable[tuple[str, Any]]:
        return () if state is ROOT else self.inner.detail(state, action)

    def label(self, state: Any, action: Any, /) -> str:
        return f"start {self._numbers[action]}" if state is ROOT else str(self.inner.label(state, action))

    def picture(self, state: Any, /) -> Picture | str:
        return f"{len(self._starts):,} starts" if state is ROOT else self.inner.picture(state)

    def remark(self, result: Result[Any], /) -> str:
        start = (
            f"The solution is from {result.labels[0]}: {brief(result.states[1])}" if result.actions else ""
        )
        return "\n".join(filter(None, [self.inner.remark(without_root(result)), start]))

    def modules(self) -> set[str]:
        return self.inner.modules() if isinstance(self.inner, Wrapper) else {type(self.inner).__module__}


def unrooted(problem: Problem[Any]) -> Problem[Any]:
    """The problem as its user wrote it."""
    return problem.inner if isinstance(problem, Rooted) else problem


def starts_of(problem: Problem[Any], root: Any) -> list[Any]:
    """The user's own states at which a search from `root` begins."""
    return problem._starts if isinstance(problem, Rooted) else [root]


def _distinct(starts: list[Any]) -> list[int]:
    """A start that is given twice would double its solutions."""
    alike, numbers = dict[Any, list[Any]](), []
    for number, start in enumerate(starts, 1):
        earlier = alike.setdefault(start if is_hashable(start) else repr(start), [])
        with suppress(ValueError):  # arrays have no one answer to `==`
            if start in earlier:
                continue
        earlier.append(start)
        numbers.append(number)
    return numbers


def rooted(problem: Problem[Any], max_depth: int | None) -> tuple[Problem[Any], int | None]:
    """A problem with one start, and the depth limit that means the same for it."""
    with users_code():
        if not has_starts(problem):
            return problem, max_depth
        if isinstance(problem.starts, Iterator) or not (starts := listed_starts(problem.starts)):
            raise RuleError(f"`starts` must be a list of one or more states, not {brief(problem.starts)}")
        kind = type(problem)
        whole = Rooted.blank(
            (kind.__name__, f"{kind.__module__} {getattr(kind, '_family', kind.__qualname__)}")
        )
        whole.inner, whole.initial, whole._numbers = problem, ROOT, _distinct(starts)
        whole._starts = [starts[number - 1] for number in whole._numbers]
        if hasattr(problem, "_goal"):
            vars(whole)["_goal"] = problem._goal
        for name in ("sense", "initial_value", "acyclic", "about"):
            setattr(whole, name, getattr(problem, name))
        for name in ("is_goal", "final_value", "bound", "guide", "canonical", "gesture", "detail"):
            if overrides(problem, name) or (name == "is_goal" and problem.sense == "maximize"):
                setattr(whole, name, getattr(whole, f"_{name}"))
        if problem.bound:
            bounds = [bound for start in starts if (bound := problem.bound(deepcopy(start))) is not DEAD_END]
            whole._root_bound = (max if problem.sense == "maximize" else min)(bounds, default=DEAD_END)
    set_origin(whole, origin_of(problem))
    depth = problem.max_depth if max_depth is None else max_depth
    return whole, depth + 1 if isinstance(depth, int) else depth


def without_root(result: Result[Any]) -> Result[Any]:
    if not isinstance(result.problem, Rooted):
        return result
    paths = {name: getattr(result, name)[1:] for name in ("labels", "actions", "states", "totals")}
    return replace(result, problem=result.problem.inner, **paths)
