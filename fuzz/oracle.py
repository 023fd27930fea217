"""Running one program on both engines, and judging the two results."""

import enum
import importlib.util
import re
import sys
import traceback
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import partial
from pathlib import Path
from typing import Any

import statesearch
from fuzz.wrappers import WRAPPERS
from statesearch import CompileError, InputError, Problem, Record, RuleError, StateSearchError
from statesearch.core.snapshot import attributes

PASSING = ("compiled", "refused", "raised", "invalid")
"""Both gave one result; the compiler declined; both raised; the program is no fair test of either."""
_COMPARED = {
    "solve": ("status", "value", "bound", "labels", "states", "expanded", "generated", "stored"),
    "count": ("states", "per_depth", "goals", "dead_ends", "optimal_paths", "farthest"),
}
_COMPARED_IN_ANY_ORDER = {
    "solve": ("status", "value", "bound"),
    "count": ("states", "per_depth", "goals", "dead_ends", "optimal_paths"),
}
_FORBIDDEN_IN_REFUSALS = {
    "LLVM": "raw-llvm-message",
    "Python and the compiled code disagree": "witness",
    "cannot follow this code": "unforeseen",
}
_PYTHON_SECONDS = 3
_UNREACHED = 255

Answer = dict[str, Any] | Exception


@dataclass(frozen=True)
class Outcome:
    """`kind` is one of `PASSING`, or else the kind of a failure."""

    kind: str
    detail: str = ""

    @property
    def failed(self) -> bool:
        return self.kind not in PASSING


def judge_file(path: Path, searches: list[dict[str, Any]]) -> Outcome:
    outcome = Outcome("invalid", "there is nothing to run")
    for search in searches:
        outcome = judge(partial(_answer, path, search))
        if outcome.kind != "compiled":
            break
    return outcome


def judge(answer: Callable[[str], Answer]) -> Outcome:
    """Compare what `answer` gives for each engine."""
    python = answer("python")
    if isinstance(python, InputError):
        return Outcome("invalid", python.message)
    if isinstance(python, dict) and python.get("stop_reason") in ("time_limit", "memory_limit"):
        return Outcome("invalid", "too much work for Python")
    compiled = answer("compiled")
    for error in (python, compiled):
        if isinstance(error, Exception) and not isinstance(error, StateSearchError):
            trace = "".join(traceback.format_exception(error, limit=-3))
            return Outcome(f"stray-{type(error).__name__}", trace)
    if isinstance(compiled, CompileError):
        for words, kind in _FORBIDDEN_IN_REFUSALS.items():
            if words in str(compiled):
                return Outcome(kind, str(compiled))
        if not isinstance(python, RuleError):
            return Outcome("refused", str(compiled))
    if isinstance(compiled, Exception):
        if isinstance(python, RuleError) and isinstance(compiled, RuleError | CompileError):
            return Outcome("raised", str(python))
        return Outcome("wrong-answer", f"only the compiled engine raises: {compiled}")
    if isinstance(python, Exception):
        return Outcome("swallowed-error", f"only Python raises: {python}")
    differences = [
        f"{key}: Python {python[key]!r:.200}, compiled {compiled[key]!r:.200}"
        for key in python
        if python[key] != compiled[key]
    ]
    return Outcome("wrong-answer", "\n".join(differences)) if differences else Outcome("compiled")


def _answer(path: Path, search: dict[str, Any], engine: str) -> Answer:
    options = dict(search)
    call = options.pop("call")
    compared = _COMPARED_IN_ANY_ORDER if options.pop("any_order", False) else _COMPARED
    try:
        problem = _load(path)  # afresh, since rules may change their own module
        if through := options.pop("through", None):
            problem = WRAPPERS[through](problem)
        if call == "pattern_database":
            sweep = _distances if engine == "python" else statesearch.pattern_database
            return {"table": sweep(problem, **options)}
        if engine == "python":
            options["time_limit"] = _PYTHON_SECONDS
        result = getattr(statesearch, call)(problem, engine=engine, **options)
    except Exception as error:
        return error
    return {key: _plain(getattr(result, key)) for key in ("stop_reason", *compared[call])}


def _load(path: Path) -> Problem[Any]:
    if path.suffix != ".py":
        return statesearch.load(path)
    spec = importlib.util.spec_from_file_location("fuzzed", path)
    assert spec and spec.loader
    module = sys.modules["fuzzed"] = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
        problem: Problem[Any] = module.Fuzzed()
    except Exception as error:
        raise InputError(f"the program does not load: {error!r}") from error
    return problem


def _distances(problem: Any, size: int) -> bytes:
    """What a pattern database must hold. It has no choice of engine, so this stands for the Python one."""
    table, layer, depth = bytearray([_UNREACHED] * size), [problem.initial], 0
    own: Callable[[Any], Any] = getattr(sys.modules["fuzzed"], "copied", lambda state: state)
    while layer:
        for state in layer:
            table[problem.index(state)] = min(table[problem.index(state)], depth)
        if depth == problem.max_depth:
            break
        # No state needs to be remembered: a fuzzed problem has no cycles.
        layer, depth = (
            [own(move[1]) for state in layer for move in problem.transitions(own(state))],
            depth + 1,
        )
    return bytes(table)


def _plain(value: Any) -> Any:
    """A value that compares across two loads of one program, and equals itself even if it is NaN."""
    if isinstance(value, Record):
        return {name: _plain(item) for name, item in vars(value).items()}
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, set | frozenset):
        return sorted(map(_plain, value), key=repr)
    if isinstance(value, dict):
        pairs = [pair for pair in value.items() if pair[1] or not isinstance(value, Counter)]
        return sorted(map(_plain, pairs), key=repr)
    if type(value).__module__ == "fuzzed" and not isinstance(value, enum.Enum | tuple) and attributes(value):
        return _plain(attributes(value))
    if isinstance(value, list | tuple | deque):
        return [_plain(item) for item in (tuple.__iter__(value) if isinstance(value, tuple) else value)]
    if isinstance(value, enum.Enum):
        return _plain(value._value_)
    if isinstance(value, str):
        return re.sub(r" at 0x\w+", "", value)
    return value if value == value else "nan"
