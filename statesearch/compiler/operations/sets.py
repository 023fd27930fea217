"""Sets and frozensets of every form: constant, built by the rules, or part of a state."""

from dataclasses import replace
from functools import partial, reduce

from statesearch.compiler.ir.operands import Operand
from statesearch.compiler.lowering import objects
from statesearch.compiler.lowering.context import Context
from statesearch.compiler.lowering.conversion import present
from statesearch.compiler.operations import masks, records, sequences, tables
from statesearch.compiler.prelude import py_sets
from statesearch.compiler.refusals import OTHER_ARGUMENTS, Unsupported
from statesearch.compiler.types.classes import container_class
from statesearch.compiler.types.kinds import KEYS, SETS, Bits, Known, Scratch
from statesearch.compiler.types.values import NONE, Lowering, Value

_OPERATORS = {"union": "|", "intersection": "&", "difference": "-", "symmetric_difference": "^"}
_UPDATES = {"update": "|"} | {
    f"{name}_update": symbol for name, symbol in _OPERATORS.items() if symbol != "|"
}
_RELATIONS = {"issubset": "<=", "issuperset": ">=", "isdisjoint": "isdisjoint"}


def class_of(value: Value) -> type | None:
    """`set` or `frozenset`; None for any other value."""
    cls = container_class(type(value.thing)) if isinstance(value.type, Known) else sequences.class_of(value)
    return cls if cls in SETS else None


def is_set_like(value: Value) -> bool:
    return bool(class_of(value)) or sequences.class_of(value) is KEYS


def new_set(cls: type, cx: Context, items: Value | None = None) -> Value:
    if items and cls is frozenset and class_of(items) is frozenset:
        return items
    if items and isinstance(items.type, Scratch) and class_of(items):
        return Value(replace(items.type, cls=cls), objects.duplicate(cx, items).parts)
    result = sequences.new_list(cx, cls, ("set", items and str(items.type)))
    if items:
        cx.call(py_sets.fill, result, items)
    return result


def _as_set(cx: Context, items: Value) -> Value:
    return items if is_set_like(items := present(cx, items)) else new_set(set, cx, items)


def contains(cx: Context, container: Value, item: Value) -> Operand:
    item = new_set(frozenset, cx, item) if class_of(item) is set else item  # as Python does
    return (masks.contains if isinstance(container.type, Bits) else tables.has)(cx, container, item)


def combine(cx: Context, symbol: str, a: Value, b: Value) -> Value:
    """A set and any items."""
    if symbol not in py_sets.OPERATORS:
        raise Unsupported(f"the operator {symbol} is used on sets")
    cls = class_of(a) or set
    has_mask = cls is frozenset and any(isinstance(value.type, Bits) for value in (a, b))
    stops_early = symbol == "&" and isinstance(b.type, sequences.Iterator)
    if has_mask and not stops_early and (result := masks.combine(cx, symbol, a, b)):
        return result
    result = sequences.new_list(cx, cls, symbol)
    if symbol == "&" and not is_set_like(b := present(cx, b)):
        cx.call(py_sets.intersection_with_items, result, a, b)
    else:
        cx.call(py_sets.OPERATORS[symbol], result, a, b if symbol == "|" else _as_set(cx, b))
    return result


def relation(cx: Context, symbol: str, a: Value, b: Value) -> Operand:
    """A comparison, or `isdisjoint`, of a set and any items."""
    if isinstance(b.type, sequences.Iterator) and symbol in py_sets.LAZY_RELATIONS:
        return cx.holds(cx.call(py_sets.LAZY_RELATIONS[symbol], a, b))
    if any(isinstance(value.type, Bits) for value in (a, b)):
        return masks.relation(cx, symbol, a, b)
    return cx.holds(cx.call(py_sets.RELATIONS[symbol], a, _as_set(cx, b)))


def update(cx: Context, symbol: str, target: Value, items: Value) -> Value:
    """An operator in place."""
    if symbol not in py_sets.UPDATES:
        raise Unsupported(f"the operator {symbol} is used on sets")
    records.prepare_to_change(cx, target)
    return cx.call(py_sets.UPDATES[symbol], target, items)


def _updated(symbol: str, cx: Context, target: Value, *sources: Value) -> Value:
    if symbol == "^" and len(sources) != 1:
        raise Unsupported(OTHER_ARGUMENTS)
    for items in sources:
        update(cx, symbol, target, items)
    return NONE


def _combined(symbol: str, cx: Context, target: Value, *sources: Value) -> Value:
    if symbol == "^" and len(sources) != 1:
        raise Unsupported(OTHER_ARGUMENTS)
    return reduce(partial(combine, cx, symbol), sources, target) if sources else _copy(cx, target)


def _copy(cx: Context, target: Value) -> Value:
    return new_set(class_of(target) or set, cx, target)


def _change(name: str, cx: Context, target: Value, *arguments: Value) -> Value:
    records.prepare_to_change(cx, target)
    return cx.call(getattr(py_sets, name), target, *arguments)


def method(target: Value, name: str) -> Lowering | None:
    if not hasattr(class_of(target), name):
        return None
    if name in _RELATIONS:
        return lambda cx, target, other: cx.boolean(relation(cx, _RELATIONS[name], target, other))
    if name in _OPERATORS or name in _UPDATES:
        return (
            partial(_combined, _OPERATORS[name]) if name in _OPERATORS else partial(_updated, _UPDATES[name])
        )
    if name == "__contains__":
        return lambda cx, target, item: cx.boolean(contains(cx, target, item))
    return _copy if name == "copy" else partial(_change, name) if name[0] != "_" else None
