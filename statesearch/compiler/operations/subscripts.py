"""Indexing and slicing sequences."""

from array import array
from collections import deque

from statesearch.compiler.data.numpy_tables import ndarray
from statesearch.compiler.ir.operands import ZERO, Operand, constant, known_truth
from statesearch.compiler.lowering.context import Context
from statesearch.compiler.lowering.conversion import for_option
from statesearch.compiler.operations.numbers import as_int
from statesearch.compiler.operations.sequences import class_of, indexed
from statesearch.compiler.prelude import py_builtins, py_lists
from statesearch.compiler.refusals import Unsupported
from statesearch.compiler.types.kinds import Either, Group, Maybe, Range, View
from statesearch.compiler.types.values import Value, group, integer

NEGATIVE_INDICES = "negative indices"
INDEXABLE = (list, tuple, str, range, deque, bytes, bytearray, array, ndarray)


def valid_index(cx: Context, index: Value, length: Operand) -> Operand:
    """Few rules count from the end with a computed index, so that is compiled only once one is seen to."""
    code, word = cx.code, as_int(cx, index)
    if index.literal is not None and (count := length.value) is not None:
        cx.check(known_truth(-count <= index.literal < count), "an index is out of range", raises=IndexError)
        return constant(index.literal % count)
    if index.literal is None and not cx.facts.holds(NEGATIVE_INDICES):
        cx.check(code.compare("ult", word, length), "an index is out of range", NEGATIVE_INDICES)
        return word
    word = code.select(code.compare("slt", word, 0), code.op("add", word, length), word)
    cx.check(code.compare("ult", word, length), "an index is out of range", raises=IndexError)
    return word


def item_at(cx: Context, value: Value, index: Value) -> Value:
    if class_of(value) not in INDEXABLE:
        raise Unsupported(f"{value.type} is indexed")
    items = indexed(cx, value)
    return items.item(valid_index(cx, index, items.length()))


def sliced_view(cx: Context, view: Value, start: Value, stop: Value) -> Value:
    """Part of a sequence that cannot change needs no copy."""
    code, count = cx.code, view.parts[1]
    assert isinstance(view.type, View)

    bounded = code.function_of

    def clamped(end: Value, default: Operand) -> Operand:
        if isinstance(end.type, Maybe | Either):
            return for_option(cx, end, lambda option: integer(clamped(option, default))).word
        if end.thing is None:
            return default
        word = as_int(cx, end)
        from_end = bounded("smax", code.op("add", word, count), ZERO)
        return code.select(code.compare("slt", word, 0), from_end, bounded("smin", word, count))

    first, last = clamped(start, ZERO), clamped(stop, count)
    size = bounded("smax", code.minus(last, first), ZERO)
    return Value(view.type, (code.at(view.word, first, view.type.item.size.operand), size))


def slice_of(cx: Context, value: Value, ends: list[Value]) -> Value:
    cls, kind = class_of(value), value.type
    if cls in (tuple, bytes) and isinstance(kind, View) and not kind.writable and ends[2].thing is None:
        return sliced_view(cx, value, *ends[:2])
    if isinstance(value.type, Range):
        return cx.call(py_builtins.slice_of_range, value, integer(value.parts[1]), *ends)
    if cls not in (list, tuple, bytes, bytearray):
        raise Unsupported(f"{value.type} is sliced; make a list of it first")
    if cls is tuple and isinstance(value.type, Group):
        literals = [None if end.thing is None else end.literal for end in ends]
        if all(end.thing is None or end.literal is not None for end in ends) and literals[2] != 0:
            return group(value.members()[slice(*literals)])
    return cx.call(py_lists.get_slice, value, *ends)
