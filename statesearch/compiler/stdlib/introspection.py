"""The built-ins that ask about classes and attributes, which are answered while compiling."""

import copy
import dataclasses
import operator
from collections.abc import Iterator
from enum import Enum
from functools import partial
from numbers import Number
from typing import Any

from statesearch.compiler.ir.operands import TRUE, Operand, known_truth
from statesearch.compiler.lowering import fields
from statesearch.compiler.lowering.choices import by_option, has_options, holds_by_option
from statesearch.compiler.lowering.context import Context
from statesearch.compiler.lowering.conversion import Join, present
from statesearch.compiler.operations import formatting, operators, records, sequences
from statesearch.compiler.refusals import Unsupported
from statesearch.compiler.stdlib import attributes
from statesearch.compiler.types.classes import INT_SUBCLASSES, NUMPY, is_plain_data, overrides, owner_of
from statesearch.compiler.types.facts import DISGUISED_INTS
from statesearch.compiler.types.kinds import (
    BOOL,
    FLOAT,
    INTS,
    MIXED,
    NARROW,
    Known,
    Maybe,
    Member,
    is_complex,
)
from statesearch.compiler.types.values import Lowering, Value, known
from statesearch.core.record import Record


class _NumPyNumber(Number):
    """Stands for NumPy's ints and bools, which are none of Python's."""

    __hash__ = object.__hash__


def _exact_class(cx: Context, value: Value) -> type | None:
    if isinstance(value.type, Member):
        return value.type.cls  # type: ignore[no-any-return]
    cls = fields.class_with_fields(cx, value)
    return cls if isinstance(value.type, Known) or cls not in (object, list, tuple, complex) else None


def _possible_classes(cx: Context, value: Value) -> tuple[type, ...]:
    """The classes that a value may have, or have a subclass of that behaves alike."""
    kind = value.type
    if kind == NARROW or (NUMPY in cx.parameters.quirks and kind in (*INTS, MIXED)):
        return int, float, _NumPyNumber
    if kind in (*INTS, FLOAT, MIXED):
        return (
            (bool,)
            if kind == BOOL
            else (float,)
            if kind == FLOAT
            else (int, float)
            if kind == MIXED
            else (int,)
        )
    if is_complex(kind):
        return (complex,) if kind.held == (FLOAT, FLOAT) else (complex, int, float)
    if cls := str if formatting.is_text(value) else sequences.class_of(value):
        return (cls,)
    if isinstance(kind, sequences.Iterator):
        return (Iterator,)
    raise Unsupported(f"the class of {kind} is not known in compiled code")


def is_instance(cx: Context, value: Value, *wanted: Any) -> Operand:
    if isinstance(value.type, Maybe):
        return operators.when_present(cx, value, lambda inner: is_instance(cx, inner, *wanted))
    if has_options(value):
        return holds_by_option(cx, lambda option: is_instance(cx, option, *wanted), value)
    if cls := _exact_class(cx, value):
        return known_truth(issubclass(cls, wanted))
    possible = _possible_classes(cx, value)
    answers = {issubclass(cls, wanted) for cls in possible}
    named = [part for cls in wanted for part in getattr(cls, "__args__", [cls])]
    may_be_numpy = NUMPY in cx.parameters.quirks and possible not in ((tuple,), (list,))
    is_numpy = may_be_numpy and any(cls.__module__ != "builtins" for cls in named)
    is_enum_base = any(issubclass(cls, Enum) and not cls.__members__ for cls in named)
    if (
        is_numpy
        or (
            is_enum_base
            and int in possible
            and (cx.facts.holds(DISGUISED_INTS) or INT_SUBCLASSES in cx.parameters.quirks)
        )
        or len(answers) > 1
        or (answers == {False} and any(issubclass(cls, possible) for cls in named))
    ):
        raise Unsupported(
            f"compiled code cannot tell the exact class of {value.type}; compare values instead"
        )
    return known_truth(answers.pop())


def _isinstance(cx: Context, value: Value, classes: Value) -> Value:
    wanted = classes.members() if sequences.has_members(classes) else [classes]
    if not all(isinstance(cls.type, Known) for cls in wanted):
        raise Unsupported("the classes for `isinstance` are computed; name them")
    return cx.boolean(is_instance(cx, value, *(cls.thing for cls in wanted)))


def _type(cx: Context, value: Value) -> Value:
    if has_options(value):
        return by_option(cx, partial(_type, cx), value)
    if not (cls := _exact_class(cx, value)):
        raise Unsupported(f"the exact class of {value.type} is not known in compiled code; use `isinstance`")
    return known(cls)


def _has_only_fields(cls: type) -> bool:
    return issubclass(cls, Record) or is_plain_data(cls) or not cls.__dictoffset__


def _has_attribute(cx: Context, value: Value, name: Value) -> Operand:
    if isinstance(value.type, Maybe):
        return operators.when_present(cx, value, lambda inner: _has_attribute(cx, inner, name))
    if has_options(value):
        return holds_by_option(cx, lambda option: _has_attribute(cx, option, name), value)
    if type(name.thing) is not str:
        raise Unsupported("the name of an attribute is computed; use a dict or a tuple")
    if isinstance(value.type, Known):
        return known_truth(cx.reader.ask(hasattr, value.thing, name.thing))
    cls = _exact_class(cx, value)
    if cls and name.thing in fields.by_name(cx, value):
        return TRUE
    member = getattr(cls, name.thing, None)
    if (
        not cls
        or isinstance(value.type, Member)
        or isinstance(member, property)
        or overrides(cls, "__getattr__")
        or not (hasattr(cls, name.thing) or _has_only_fields(cls))
    ):
        raise Unsupported(f"compiled code cannot tell whether {value.type} has `.{name.thing}`")
    return known_truth(hasattr(cls, name.thing))


def _getattr(cx: Context, value: Value, name: Value, default: Value | None = None) -> Value:
    if default:
        join, is_there = Join(cx), _has_attribute(cx, value, name)
        cx.code.when(is_there, lambda: join.add(_getattr(cx, value, name)), lambda: join.add(default))
        return join.finish()
    read = partial(attributes.attribute, cx, value := present(cx, value))
    if type(name.thing) is str:
        return read(name.thing)
    if not (names := fields.by_name(cx, value)):
        raise Unsupported("the name of an attribute is computed; use a dict or a tuple")
    return attributes.by_computed_name(cx, name, names, read)


def _replace(cx: Context, value: Value, /, **changes: Value) -> Value:
    if has_options(value := present(cx, value)):
        return by_option(cx, lambda option: _replace(cx, option, **changes), value)
    cls = fields.class_with_fields(cx, value)
    if not (fields.is_record(cx, value) or (dataclasses.is_dataclass(cls) and is_plain_data(cls))):
        raise Unsupported(
            f"`replace` is used on {value.type}; it is compiled for records and frozen dataclasses"
        )
    return attributes.replaced(cx, value, **changes)


def _copy(is_deep: bool, cx: Context, value: Value) -> Value:
    value, ways = present(cx, value), ("__copy__", "__deepcopy__", "__reduce__", "__reduce_ex__")
    if fields.is_record(cx, value) and all(
        owner_of(cx.layout.cls, way) is owner_of(Record, way) for way in ways
    ):
        return records.copy_record(cx, value)
    if not is_deep and sequences.class_of(value) in (list, set, dict):
        return cx.invoke(attributes.attribute(cx, value, "copy"), [], {})
    raise Unsupported(
        f"`copy` and `deepcopy` are not compiled for {value.type}; copy it row by row with `list`"
    )


def _attribute_getter(cx: Context, name: Value) -> Value:
    return attributes.callee(lambda wanted, value: _getattr(cx, value, wanted), name)


def _partial(cx: Context, function: Value, /, *first: Value, **named: Value) -> Value:
    def call(*values: Value, **keywords: Value) -> Value:
        fixed = dict(zip(named, values, strict=False))
        return cx.invoke(values[len(named)], list(values[len(named) + 1 :]), fixed | keywords)

    return attributes.callee(call, *named.values(), function, *first)


FUNCTIONS: dict[Any, Lowering] = {
    copy.copy: partial(_copy, False),
    copy.deepcopy: partial(_copy, True),
    dataclasses.replace: _replace,
    getattr: _getattr,
    hasattr: lambda cx, value, name: cx.boolean(_has_attribute(cx, value, name)),
    isinstance: _isinstance,
    operator.attrgetter: _attribute_getter,
    partial: _partial,
    type: _type,
}
