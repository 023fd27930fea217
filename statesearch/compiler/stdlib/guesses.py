"""Guessing what a pure call into Python gives, by trying it on likely arguments. It saves a compilation."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import islice, product
from typing import Any

from statesearch.compiler.data.replies import lasting
from statesearch.compiler.ir.operands import Parameter
from statesearch.compiler.lowering.context import Context
from statesearch.compiler.lowering.unifying import item_types
from statesearch.compiler.operations.strings import is_string
from statesearch.compiler.types.kinds import (
    BOOL,
    FLOAT,
    NUMBERS,
    Bits,
    Either,
    Group,
    Handle,
    Known,
    Maybe,
    Scratch,
    View,
)
from statesearch.compiler.types.values import Value

_EACH, _TRIALS = 3, 12


def _likely(cx: Context, value: Value) -> list[Any]:
    kind = value.type
    if isinstance(kind, Known):
        return [kind.thing]
    if isinstance(kind, Handle):
        if value.parts and isinstance(value.word, Parameter):
            return [cx.parameters.handles.objects[int(cx.parameters.numbers()[value.word.slot])]]
        known = [*cx.unit.latest_handles, *cx.parameters.handles.objects[:100]]
        with suppress(Exception):
            known.append(kind.cls(*((2000, 1, 2) if hasattr(kind.cls, "year") else (1,))))
        return [it for it in known if type(it) is kind.cls is not object][:_EACH] or cx.unit.latest_handles[
            :_EACH
        ]
    if isinstance(kind, Maybe | Either):
        return [thing for option in kind.held for thing in _likely(cx, Value(option))[:1]]
    if kind in NUMBERS:
        return [kind == BOOL or (0.5 if kind == FLOAT else 1)]
    if is_string(value):
        return [*islice(_parts_of_states(cx, lambda part: type(part) is str), _EACH)] or ["a"]
    if isinstance(kind, Group) and kind.cls is tuple:
        rows = [*islice(product(*(_likely(cx, Value(item)) for item in kind.items)), 1)]
        outlines = [list(map(type, row)) for row in rows]
        return [
            *islice(
                _parts_of_states(cx, lambda part: type(part) is tuple and list(map(type, part)) in outlines),
                _EACH,
            )
        ] or rows
    if isinstance(kind, View | Scratch | Bits) and kind.cls in (list, tuple, set, frozenset):
        with suppress(TypeError):
            return [
                kind.cls([thing] * 2)
                for item in item_types(cx, kind)
                for thing in _likely(cx, Value(item))[:1]
            ]
    return []


def _parts_of_states(cx: Context, is_wanted: Callable[[Any], bool]) -> Iterator[Any]:
    waiting = list(cx.layout.some_states)
    for part in islice(waiting, 500):
        yield from [part] * is_wanted(part)
        waiting += (
            part if isinstance(part, tuple | list | frozenset) else getattr(part, "__dict__", {}).values()
        )


def likely_results(cx: Context, function: Callable[..., Any], arguments: list[Value]) -> Iterator[Any]:
    for trial in islice(product(*(_likely(cx, argument) for argument in arguments)), _TRIALS):
        with suppress(Exception):
            yield lasting(function(*trial))
