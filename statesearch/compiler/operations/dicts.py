"""Dicts, counters and defaultdicts, whether constant or built by the rules."""

import operator
from collections import Counter, defaultdict
from dataclasses import replace
from functools import partial
from typing import Any

from statesearch.compiler.ir.operands import Operand
from statesearch.compiler.lowering import objects, scratch
from statesearch.compiler.lowering.context import Context
from statesearch.compiler.lowering.conversion import Join, fit_item, present
from statesearch.compiler.lowering.loads import as_table
from statesearch.compiler.operations import records, sequences, tables
from statesearch.compiler.prelude import py_dicts, py_sets
from statesearch.compiler.refusals import Unsupported
from statesearch.compiler.types.classes import container_class
from statesearch.compiler.types.facts import KEYS_MATTER, UNSAFE
from statesearch.compiler.types.kinds import (
    ITEMS,
    KEYS,
    MAPPINGS,
    VALUES,
    Handle,
    Instance,
    Known,
    Scratch,
    View,
)
from statesearch.compiler.types.values import NONE, Lowering, Value, group, integer, known

_MISSING = "a key is missing"


def class_of(value: Value) -> type | None:
    """The value's class if it is a mapping, or else None."""
    cls = type(value.thing) if isinstance(value.type, Known) else sequences.class_of(value)
    return cls if cls in MAPPINGS else dict if cls and container_class(cls) is dict else None


def _settled(cx: Context, mapping: Value) -> Value:
    """Reading a constant defaultdict adds to it, as the Python search may be doing. Its copy stays put."""
    return cx.reader.read(dict, mapping.thing) if type(mapping.thing) is defaultdict else mapping


def observed(cx: Context, value: Value) -> Value:
    """A value whose keys are about to be counted, listed or tested."""
    if type(value.thing) is defaultdict:
        cx.facts.learn((KEYS_MATTER, id(value.thing)))
    return _settled(cx, value)


def new_dict(cx: Context, cls: type = dict, factory: Any = None) -> Value:
    return scratch.new_list(cx, Scratch(cx.facts.items_at((cx.site, "dict")), cls, factory))


def make_dict(cx: Context, source: Value | None = None, /, **named: Value) -> Value:
    if source and isinstance(source.type, Scratch) and source.type.cls is dict:
        return _filled(cx, _copy(cx, source), None, named)
    return _filled(cx, new_dict(cx), source, named)


def make_counter(cx: Context, source: Value = NONE, /, **named: Value) -> Value:
    counter = new_dict(cx, Counter)
    _count(1, cx, counter, source, **named)
    return counter


def make_defaultdict(cx: Context, factory: Value = NONE, source: Value | None = None, /) -> Value:
    if not isinstance(factory.type, Known):
        raise Unsupported("the factory of a defaultdict uses local names; use `get` or `setdefault` instead")
    if factory.thing is not None and not callable(factory.thing):
        cx.fail("the factory of a defaultdict cannot be called", raises=TypeError)
    return _filled(cx, new_dict(cx, defaultdict, factory.thing), source, {})


def from_keys(cx: Context, *arguments: Value) -> Value:
    cx.call(py_dicts.from_keys, result := new_dict(cx), *arguments)
    return result


def spread(cx: Context, table: Value, source: Value) -> None:
    """`**source` in a display."""
    if not class_of(source := present(cx, source)):
        raise Unsupported(f"`**` spreads {source.type}, which is not a dict")
    _filled(cx, table, source, {})


def _require_known_class(source: Value) -> None:
    """Python would look for `keys` on it, and not just loop over it."""
    if isinstance(source.type, Instance | Handle) or sequences.is_foreign_constant(source):
        raise Unsupported(f"a dict is filled from {source.type}")


def _filled(cx: Context, table: Value, source: Value | None, named: dict[str, Value]) -> Value:
    if source:
        _require_known_class(source)
        cx.call(py_dicts.fill, table, present(cx, source))
    for name, value in named.items():
        assign(cx, table, known(name), value)
    return table


def assign(cx: Context, table: Value, key: Value, value: Value) -> None:
    assert isinstance(table.type, Scratch)
    items = table.type.items

    def overwrite(position: Operand) -> None:
        first_key = tables.item_at(cx, table, position).members()[0]
        scratch.put_item(cx, table, position, fit_item(cx, items, group([first_key, value])))

    tables.insert(cx, table, group([key, value]), overwrite)


def _look_up(cx: Context, mapping: Value, key: Value, otherwise: "partial[Value]") -> Value:
    if isinstance(mapping.type, Known) and type(key.thing) is str:
        is_there = cx.reader.ask(operator.contains, mapping.thing, key.thing)
        return cx.reader.read(operator.getitem, mapping.thing, key.thing) if is_there else otherwise()
    join, position = Join(cx), tables.find(cx, mapping, key)
    cx.code.when(
        cx.code.compare("sge", position, 0),
        lambda: join.add(tables.item_at(cx, mapping, position).members()[1]),
        lambda: join.add(otherwise()),
    )
    return join.finish()


def _missing(cx: Context, mapping: Value, key: Value) -> Value:
    cls, kind = class_of(mapping), mapping.type
    if cls is Counter:
        return integer(0)
    if isinstance(kind, Scratch) and kind.factory:
        records.prepare_to_change(cx, mapping)
        value = fit_item(cx, kind.items, group([key, cx.invoke(known(kind.factory), [], {})])).members()[1]
        assign(cx, mapping, key, value)
        return value
    if cls is defaultdict and isinstance(kind, Known) and not cx.facts.holds((KEYS_MATTER, id(kind.thing))):
        factory = cx.reader.read(getattr, kind.thing, "default_factory")
        if factory.thing in (int, float, bool, str):
            return cx.reader.read(operator.call, factory.thing, literal=True)
        if factory.thing in (list, tuple, set, frozenset, dict):
            return cx.reader.read(operator.call, factory.thing)
        records.freeze(cx, value := cx.invoke(factory, [], {}))
        return value
    if cls is defaultdict and not isinstance(kind, Scratch):
        cx.fail("the rules add a key to a constant defaultdict, and also ask which keys it has", UNSAFE)
    cx.fail(_MISSING, raises=KeyError)


def get_item(cx: Context, mapping: Value, key: Value) -> Value:
    return _look_up(cx, _settled(cx, mapping), key, partial(_missing, cx, mapping, key))


def _get(cx: Context, mapping: Value, key: Value, default: Value = NONE) -> Value:
    return _look_up(cx, observed(cx, mapping), key, partial(Value._make, default))


def set_item(cx: Context, mapping: Value, key: Value, value: Value) -> None:
    records.prepare_to_change(cx, mapping)
    assign(cx, mapping, key, value)


def delete_item(cx: Context, mapping: Value, key: Value) -> None:
    records.prepare_to_change(cx, mapping)
    cx.call(py_sets.discard if class_of(mapping) is Counter else py_sets.remove, mapping, key)


def view(cls: type, cx: Context, mapping: Value) -> Value:
    """The keys, values or items of a dict. As a `dict`, the dict behind one of those."""
    table = as_table(cx, observed(cx, mapping))
    assert isinstance(table.type, View | Scratch)
    return Value(replace(table.type, cls=cls), table.parts)


def _copy(cx: Context, mapping: Value) -> Value:
    if isinstance(mapping.type, Scratch):
        return objects.duplicate(cx, mapping)
    factory = None
    if type(mapping.thing) is defaultdict:
        factory = cx.reader.read(getattr, mapping.thing, "default_factory").thing
    return _filled(cx, new_dict(cx, class_of(mapping) or dict, factory), mapping, {})


def combine(cx: Context, symbol: str, a: Value, b: Value) -> Value:
    if class_of(a) is class_of(b) is Counter and symbol in py_dicts.COUNTER_OPERATORS:
        result = new_dict(cx, Counter)
        cx.call(py_dicts.combined, result, a, b, known(py_dicts.COUNTER_OPERATORS[symbol]))
        return result
    if symbol != "|" or (class_of(a) is dict and class_of(b) is defaultdict) or class_of(a) is Counter:
        raise Unsupported(f"the operator {symbol} is used on {a.type} and {b.type}")
    return _filled(cx, _copy(cx, a), b, {})


def update(cx: Context, symbol: str, target: Value, other: Value) -> None:
    """An operator in place."""
    records.prepare_to_change(cx, target)
    if symbol == "|" and class_of(target) is not Counter:
        _filled(cx, target, other, {})
    else:
        result = combine(cx, symbol, target, other)
        tables.clear(cx, target)
        _filled(cx, target, result, {})


def relation(cx: Context, symbol: str, a: Value, b: Value) -> Operand:
    if class_of(a) is class_of(b) is Counter and symbol in py_dicts.COUNTER_RELATIONS:
        return cx.holds(cx.call(py_dicts.counts_hold, a, b, known(py_dicts.COUNTER_RELATIONS[symbol])))
    if symbol != "==":
        raise Unsupported(f"{a.type} is compared with {b.type}")
    return cx.holds(cx.call(py_dicts.equal, a, b))


def _count(sign: int, cx: Context, counter: Value, source: Value = NONE, /, **named: Value) -> Value:
    if source.thing is not None:
        _require_known_class(source)
        cx.call(py_dicts.count, counter, source, integer(sign))
    if named:
        cx.call(py_dicts.count, counter, make_dict(cx, **named), integer(sign))
    return NONE


def _update(cx: Context, target: Value, source: Value | None = None, /, **named: Value) -> Value:
    if class_of(target) is Counter:
        return _count(1, cx, target, source or NONE, **named)
    records.prepare_to_change(cx, target)
    _filled(cx, target, source, named)
    return NONE


def _change(function: Any, cx: Context, target: Value, *arguments: Value) -> Value:
    records.prepare_to_change(cx, target)
    return cx.call(function, target, *arguments)


_METHODS: dict[str, Lowering] = {
    "__getitem__": get_item,
    "clear": partial(_change, py_sets.clear),
    "copy": _copy,
    "get": _get,
    "items": partial(view, ITEMS),
    "keys": partial(view, KEYS),
    "subtract": partial(_count, -1),
    "update": _update,
    "values": partial(view, VALUES),
    **{name: partial(_change, getattr(py_dicts, name)) for name in ("pop", "popitem", "setdefault")},
}


def method(target: Value, name: str) -> Lowering | None:
    if not hasattr(class_of(target), name):
        return None
    if name in ("elements", "most_common", "total"):
        return lambda cx, *values, **named: cx.call(getattr(py_dicts, name), *values, **named)
    return _METHODS.get(name)
