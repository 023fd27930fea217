"""The functions of the standard library's modules that compile."""

import bisect
import functools
import heapq
import itertools
import math
import operator
from functools import partial
from typing import Any

from statesearch.compiler.lowering.context import Context
from statesearch.compiler.lowering.conversion import present
from statesearch.compiler.operations import comparisons, lookups, numbers, operators, records, sequences
from statesearch.compiler.operations.numbers import as_int
from statesearch.compiler.prelude import py_heapq, py_itertools, py_modules
from statesearch.compiler.refusals import OTHER_ARGUMENTS, Unsupported
from statesearch.compiler.stdlib import attributes
from statesearch.compiler.stdlib.functions import as_float, inlined, on_ints
from statesearch.compiler.types.kinds import FLOAT, Either, Items, Maybe, Scratch, Type, View
from statesearch.compiler.types.values import NONE, Body, Lowering, Value, group, integer

_FEW = 4  # items of a selection, for which its loops are nested


def _snapshot(cx: Context, items: Value) -> Value:
    """`itertools` reads its input whole before it starts."""
    return items if sequences.class_of(items) in (tuple, range, str) else sequences.collect(cx, items, tuple)


def _product(cx: Context, *sources: Value, repeat: Value = integer(1)) -> Value:  # noqa: B008
    if repeat.literal is None or not 0 <= repeat.literal * len(sources) <= 6:
        return cx.call(py_itertools.tuples_of_list, group([*sources]), integer(as_int(cx, repeat)))
    pools = [_snapshot(cx, source) for source in sources] * repeat.literal
    return cx.call(py_itertools.tuples_of, group(pools))


def _over_items(function: Any, cx: Context, items: Value, /, *more: Value, **keywords: Value) -> Value:
    """A generator that looks at its input when it is made, not when it is first asked."""
    return cx.call(function, sequences.require_iterable(cx, items), *more, **keywords)


def _selections(name: str, cx: Context, items: Value, /, r: Value = NONE) -> Value:
    if r.thing is not None or name != "permutations":
        r = integer(as_int(cx, r))
        cx.check(cx.code.compare("sge", r.word, 0), "the size of a selection is negative", raises=ValueError)
    pool = _snapshot(cx, items)
    if r.literal is None or not 0 <= r.literal <= _FEW:
        return cx.call(getattr(py_itertools, name), pool, r)
    if name == "permutations":
        return cx.call(py_itertools.few_permutations, pool, r, group([]))
    return cx.call(py_itertools.few_combinations, pool, r, integer(0))


def _groupby(cx: Context, source: Value, /, key: Value = NONE) -> Value:
    """It reads a snapshot. Python reads the source lazily, so that must not change."""
    if isinstance(source.type, sequences.Iterator):
        raise Unsupported("an iterator is used where a sequence is needed; make a list of it first")
    before, groups = len(cx.changed), cx.call(py_itertools.groupby, _snapshot(cx, source), key)

    def feed(body: Body) -> None:
        sequences.each(cx, groups, body)
        changed = {part.root if isinstance(part, Items) else part for part in cx.changed[before:]}
        if changed & _containers(source.type):
            raise Unsupported("a list may change while `itertools` reads it; pass it as a tuple")

    return sequences.iterator(cx, feed)


def _containers(kind: Type) -> set[object]:
    """What `cx.changed` names if a container of this type changes."""
    if isinstance(kind, Maybe | Either):
        return set().union(*map(_containers, kind.held))
    if isinstance(kind, Scratch) and kind.cls not in (tuple, frozenset, bytes):
        return {kind.items.root}
    return {None} if isinstance(kind, View) and kind.writable and kind.cls is list else set()


def _on_heap(function: Any, cx: Context, heap: Value, *item: Value) -> Value:
    if sequences.class_of(heap := present(cx, heap)) is not list:
        raise Unsupported(f"{heap.type} is used as a heap; use a list")
    records.prepare_to_change(cx, heap, rearranges=True)
    return cx.call(function, heap, *item)


def _of_floats(name: str, cx: Context, *values: Value) -> Value:
    if len(values) != 1 + (name == "pow"):
        raise Unsupported(OTHER_ARGUMENTS)
    return Value(FLOAT, (numbers.library_function(cx, name, *(as_float(cx, v).word for v in values)),))


def _log(cx: Context, number: Value, base: Value | None = None) -> Value:
    natural = _of_floats("log", cx, number)
    return operators.binary(cx, "/", natural, _of_floats("log", cx, base)) if base else natural


def _binary(symbol: str, cx: Context, a: Value, b: Value) -> Value:
    if symbol in numbers.RELATIONS:
        return cx.boolean(comparisons.compare(cx, symbol, a, b))
    return operators.binary(cx, symbol, a, b)


def _each_of(module: Any, names: str, lower: Any, source: Any = None) -> dict[Any, Lowering]:
    """`lower` gets the function of the same name in `source`, or else the name."""
    return {getattr(module, name): partial(lower, getattr(source, name, name)) for name in names.split()}


def _inlined(function: Any, cx: Context, /, *arguments: Value, **keywords: Value) -> Value:
    return cx.call(function, *arguments, **keywords)


_OPERATORS = {
    "add": "+",
    "sub": "-",
    "mul": "*",
    "floordiv": "//",
    "truediv": "/",
    "mod": "%",
    "pow": "**",
    "and_": "&",
    "or_": "|",
    "xor": "^",
    "lshift": "<<",
    "rshift": ">>",
    **{function.__name__: symbol for symbol, function in numbers.RELATIONS.items()},
}

FUNCTIONS: dict[Any, Lowering] = {
    **{getattr(operator, name): partial(_binary, symbol) for name, symbol in _OPERATORS.items()},
    **_each_of(bisect, "bisect_left bisect_right insort_left insort_right", _inlined, py_heapq),
    **_each_of(heapq, "heapify heappop heappush heapreplace", _on_heap, py_heapq),
    **_each_of(itertools, "accumulate islice pairwise", _over_items, py_itertools),
    **_each_of(itertools, "chain count repeat", _inlined, py_itertools),
    **_each_of(itertools, "combinations permutations", _selections),
    math.isqrt: partial(on_ints, py_modules.isqrt),
    **_each_of(math, "cos exp fabs log10 log2 pow sin tan", _of_floats),
    **_each_of(math, "dist hypot isinf", _inlined, py_modules),
    functools.reduce: inlined(py_modules.reduce),
    itertools.chain.from_iterable: partial(_over_items, py_itertools.flattened),
    itertools.groupby: _groupby,
    itertools.product: _product,
    math.gcd: lambda cx, *values: cx.call(py_modules.gcd_of, group([*values])),
    math.lcm: lambda cx, *values: cx.call(py_modules.lcm_of, group([*values])),
    math.log: _log,
    math.prod: inlined(py_modules.product),
    operator.contains: lambda cx, items, item: cx.boolean(lookups.contains(cx, items, item)),
    operator.getitem: attributes.item,
    operator.itemgetter: inlined(py_modules.item_getter),
    operator.neg: lambda cx, value: operators.unary(cx, "-", value),
    operator.not_: lambda cx, value: cx.boolean(cx.code.negate(operators.truth(cx, value))),
}
