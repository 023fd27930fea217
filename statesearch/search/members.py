"""Checking a problem's members: their types, and names that were plainly meant as ours."""

import inspect
from collections.abc import Iterable
from contextlib import suppress
from difflib import get_close_matches
from functools import lru_cache
from typing import Any

from statesearch.core.annotations import per_class, read_signature, takes
from statesearch.core.define import Defined
from statesearch.core.dominance import Dominance
from statesearch.core.errors import InputError, RuleError, brief
from statesearch.core.problem import Problem, overrides
from statesearch.core.starts import has_starts, unrooted
from statesearch.search.reachable import names_in

_METHODS = dict.fromkeys(("bound", "canonical", "final_value", "guide", "is_goal", "predecessors"), 1)
_METHODS |= {"goal_states": 0, "unpruned": 0}
"""The methods of a problem, each with the number of its arguments."""
_VALUES = ("acyclic", "dominance", "initial_value", "max_depth", "reversible", "sense")
_SPELLINGS = {name.replace("_", ""): name for name in (*_METHODS, *_VALUES)} | {
    **dict.fromkeys(("goal", "goalstate", "goaltest", "isgoalstate", "issolved", "issolution"), "is_goal"),
    **dict.fromkeys(("maximize", "maximise", "maximizing", "minimize", "minimise"), "sense"),
    **dict.fromkeys(("finalcost", "finalscore"), "final_value"),
    **dict.fromkeys(("heuristic", "lowerbound", "upperbound"), "bound"),
    "depthlimit": "max_depth",
}


def check_members(problem: Problem[Any], needs_goal: bool) -> None:
    name = type(problem).__name__
    if has_starts(problem):
        raise InputError(f"{name} has `starts`, and this works from one `initial`")
    if not hasattr(type(problem), "initial") and not hasattr(problem, "initial"):
        raise RuleError(f"{name} needs `initial`, the start state")
    problem = unrooted(problem)
    depth = problem.max_depth
    if not overrides(problem, "transitions"):
        raise RuleError(f"{name} needs a method `transitions(self, state)` that yields the moves")
    _check_spelling(problem)
    if problem.sense not in ("minimize", "maximize"):
        raise RuleError(f'{name}.sense must be "minimize" or "maximize", not {brief(problem.sense)}')
    if needs_goal and problem.sense == "minimize" and not overrides(problem, "is_goal"):
        lack = "`goal` or `is_goal`" if isinstance(problem, Defined) else "a method `is_goal(self, state)`"
        raise RuleError(f"{name} minimizes, so it needs {lack}")
    if depth is not None and (not isinstance(depth, int) or depth < 0):
        raise RuleError(f"{name}.max_depth must be a whole number from 0, or None, not {brief(depth)}")
    if callable(getattr(type(problem), "initial", None)) and "initial" not in vars(problem):
        raise RuleError(f"{name}.initial must be the start state itself, not a method")
    for rule, arguments in _METHODS.items():
        if overrides(problem, rule) and not takes(found := getattr(problem, rule), arguments):
            wanted = "a state" if arguments else "no argument"
            raise RuleError(
                f"{name}.{rule} must be a method that takes {wanted}, or None, not {_shown(found)}"
            )
    for flag in ("acyclic", "reversible"):
        if (found := getattr(problem, flag)) not in (True, False, None):
            raise RuleError(f"{name}.{flag} must be True or False, not {_shown(found)}")
    if not isinstance(problem.dominance, Dominance | None):
        wanted = 'a Dominance, such as Dominance(less=["time"])'
        raise RuleError(f"{name}.dominance must be {wanted}, not {_shown(problem.dominance)}")


def _shown(member: Any) -> str:
    if inspect.ismethod(member) or inspect.isfunction(member):
        return f"one that takes ({', '.join(read_signature(member).parameters)})"
    return brief(member)


@per_class
def _is_ours(cls: type) -> bool:
    return str(cls.__module__).partition(".")[0] in ("statesearch", "builtins", "typing")


@lru_cache(maxsize=4096)
def _meant_by(name: str) -> str | None:
    if name in vars(Problem):
        return None
    plain = name.replace("_", "").lower()
    alike = [known for known in _SPELLINGS if known[0] == plain[0] and abs(len(known) - len(plain)) < 2]
    nearest = get_close_matches(plain, alike, n=1, cutoff=0.8)
    return _SPELLINGS[nearest[0]] if nearest else None


def _says_maximize(value: object) -> bool:
    return isinstance(value, str) and value in ("maximize", "maximise")


def _check_spelling(problem: Problem[Any]) -> None:
    """A member that nothing reads, and that is nearly one of ours, would change a verdict in silence."""
    held = getattr(problem, "__dict__", {})
    classes = [cls for cls in type(problem).__mro__ if not _is_ours(cls)]
    places = (*map(vars, reversed(classes)), held)
    names = {name: value for place in places for name, value in place.items() if name[0] != "_"}
    has_both = "initial" in names and names.get("starts") is not None
    if has_both and "starts" not in _names_read([*classes, *held.values()]):
        raise RuleError(f"{type(problem).__name__}.starts has no effect beside `initial`; keep one of them")
    for name, value in names.items():
        if not (meant := "sense" if _says_maximize(value) else _meant_by(name)) or meant in names:
            continue
        found = getattr(problem, name, None)
        if meant in _METHODS:
            fits = takes(found, _METHODS[meant]) or (name in ("goal", "goal_state") and found is not None)
        elif meant == "sense" and name.lower().startswith("min"):
            fits = found is False
        else:
            fits = bool(found) if isinstance(found, int | float | str | Dominance) else False
        if fits and name not in _names_read([*classes, *held.values()]):
            advice = 'sense = "maximize"' if meant == "sense" else meant
            raise RuleError(
                f"{type(problem).__name__}.{name} has no effect on the search; did you mean `{advice}`? "
                f"If not, rename it or call it _{name}"
            )


def _names_read(roots: Iterable[object]) -> set[str]:
    """The attributes that these functions and classes may read, and those that they refer to."""
    names: set[str] = set()
    waiting, seen = list(roots), dict[int, object]()
    while waiting and len(seen) < 100_000:
        if id(thing := waiting.pop()) in seen:
            continue
        seen[id(thing)] = thing
        if inspect.isfunction(thing):
            if thing.__code__.co_filename != "<string>":  # as a dataclass's `__repr__`, which reads all
                names.update(found := names_in(thing.__code__))
                waiting += [thing.__globals__.get(name) for name in found]
                with suppress(ValueError):  # a cell may still be empty
                    waiting += [cell.cell_contents for cell in thing.__closure__ or ()]
        elif isinstance(thing, type):
            waiting += () if _is_ours(thing) else [*vars(thing).values(), *thing.__bases__]
        elif inspect.ismodule(thing):
            waiting += [vars(thing).get(name) for name in names]
        else:  # a method, a property or a decorator leads to its function
            wrapped = ("__func__", "__wrapped__", "func", "fget")
            with suppress(Exception):  # `__getattr__` can raise anything
                waiting += [type(thing), *(getattr(thing, name, None) for name in wrapped)]
    return names
