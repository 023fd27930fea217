"""The operator `in`."""

import operator
from enum import EnumType
from functools import partial

from statesearch.compiler.data.numpy_tables import ndarray
from statesearch.compiler.ir.operands import Operand, known_truth
from statesearch.compiler.lowering.choices import has_options, holds_by_option, underlying
from statesearch.compiler.lowering.context import Context
from statesearch.compiler.lowering.conversion import present
from statesearch.compiler.operations import dicts, flags, records, sets, strings, tables
from statesearch.compiler.operations.comparisons import matches
from statesearch.compiler.operations.operators import overloads, short_circuit, special_method, truth
from statesearch.compiler.operations.sequences import class_of, is_foreign_constant
from statesearch.compiler.prelude import py_builtins, py_dicts
from statesearch.compiler.refusals import Unsupported
from statesearch.compiler.types.classes import container_class, own_method
from statesearch.compiler.types.kinds import (
    BOOL,
    INT,
    ITEMS,
    KEYS,
    Group,
    Member,
    Range,
    is_foreign,
    is_value_handle,
)
from statesearch.compiler.types.values import Value


def contains(cx: Context, container: Value, item: Value) -> Operand:
    container = dicts.observed(cx, present(cx, container))
    if has_options(container):
        return holds_by_option(cx, lambda option: contains(cx, option, item), container)
    if flags.is_flag(container):
        return flags.contains(cx, container, present(cx, item))
    if method := special_method(cx, container, "__contains__") or own_method(
        type(container.thing), "__contains__"
    ):
        return truth(cx, cx.call(method, container, item))
    if (
        is_foreign(container.type)
        or (is_foreign(item.type) and not is_value_handle(item.type))
        or is_foreign_constant(container)
    ):
        raise Unsupported(f"`in` looks for {item.type} in {container.type}")
    if container_class(type(container.thing)) and type(item.thing) is str:
        return known_truth(cx.reader.ask(operator.contains, container.thing, item.thing))
    cls = class_of(container := underlying(cx, container))
    if sets.class_of(container):
        return sets.contains(cx, container, item)
    if dicts.class_of(container) or cls is KEYS:
        return tables.has(cx, container, item)
    if (
        cls is ITEMS
        and isinstance(item.type, Group)
        and class_of(item) is tuple
        and len(item.type.items) == 2
    ):
        return cx.holds(cx.call(py_dicts.has_pair, dicts.view(dict, cx, container), item))
    if strings.is_string(container):
        return strings.contains(cx, container, item)
    if cls in (bytes, bytearray):
        item = records.as_byte(cx, item)
    is_other_in_enum = isinstance(container.thing, EnumType) and not isinstance(item.type, Member)
    if is_other_in_enum or cls is ITEMS or overloads("contains", container):
        raise Unsupported(f"`in` looks for {item.type} in {container.type}; compare the items one by one")
    if cls is ndarray and class_of(item):
        raise Unsupported("`in` looks for a row in a NumPy array; make a set of its rows in `__init__`")
    if isinstance(container.type, Group) and cls:
        return short_circuit(cx, [partial(matches, cx, m, item) for m in container.members()], stop_at=True)
    if isinstance(container.type, Range) and container.parts[1].value == 1 and item.type in (INT, BOOL):
        return cx.code.compare("ult", cx.code.op("sub", item.word, container.word), container.parts[2])
    return truth(cx, cx.call(py_builtins.contains, container, item))
