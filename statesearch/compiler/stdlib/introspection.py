"""The built-ins that ask about classes and attributes, which are answered while compiling."""

import copy
import dataclasses
import operator
from collections import deque
from collections.abc import Iterator
from enum import Enum
from functools import partial
from numbers import Number
from typing import Any

from statesearch.compiler.data.numpy_tables import ndarray
from statesearch.compiler.data.storage import MUTABLE_COLLECTIONS
from statesearch.compiler.ir.operands import TRUE, Operand, known_truth
from statesearch.compiler.lowering import fields, objects
from statesearch.compiler.lowering.choices import by_option, has_options, holds_by_option
from statesearch.compiler.lowering.context import Context
from statesearch.compiler.lowering.conversion import Join, for_option, present
from statesearch.compiler.lowering.loads import as_table
from statesearch.compiler.operations import fixed_dicts, formatting, operators, sequences
from statesearch.compiler.operations.copying import deep_copy, require_usual_copy
from statesearch.compiler.refusals import Unsafe, Unsupported
from statesearch.compiler.stdlib import attributes, instances
from statesearch.compiler.types.classes import (
    INT_SUBCLASSES,
    NUMPY,
    is_ordinary,
    is_plain_data,
    is_value_class,
    overrides,
)
from statesearch.compiler.types.facts import DISGUISED_INTS, IS_MADE
from statesearch.compiler.types.kinds import (
    BOOL,
    FLOAT,
    INTS,
    MIXED,
    NARROW,
    Either,
    Handle,
    Instance,
    Known,
    Maybe,
    Member,
    Transient,
    is_complex,
    is_foreign,
)
from statesearch.compiler.types.values import NONE, Lowering, Value, known
from statesearch.core.record import Record


class _NumPyNumber(Number):
    """Stands for NumPy's ints and bools, which are none of Python's."""

    __hash__ = object.__hash__


def _exact_class(cx: Context, value: Value) -> type | None:
    if isinstance(value.type, Member):
        return value.type.cls  # type: ignore[no-any-return]
    cls = dict if fixed_dicts.class_of(value) else fields.class_with_fields(cx, value)
    return (
        cls if isinstance(value.type, Known) or cls not in (object, list, tuple, complex, Iterator) else None
    )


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
        raise Unsafe(f"compiled code cannot tell the exact class of {value.type}; compare values instead")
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
        if (id(value.thing), name.thing) in cx.facts.scratch_space:
            raise Unsafe(f"the rules ask whether an earlier move has set `.{name.thing}`")
        return known_truth(cx.reader.ask(hasattr, value.thing, name.thing))
    if (
        isinstance(value.type, Instance)
        and not hasattr(value.type.cls, name.thing)
        and not fixed_dicts.class_of(value)
    ):
        return objects.has(cx, value, name.thing)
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
    cls = fields.class_with_fields(cx, value)
    if not (
        names := objects.places(cx, cls) if isinstance(value.type, Instance) else fields.by_name(cx, value)
    ):
        raise Unsupported("the name of an attribute is computed; use a dict or a tuple")
    return attributes.by_computed_name(cx, name, list(names), read)


def _replace(cx: Context, value: Value, /, **changes: Value) -> Value:
    if has_options(value := present(cx, value)):
        return by_option(cx, lambda option: _replace(cx, option, **changes), value)
    cls = fields.class_with_fields(cx, value)
    if is_ordinary(cls) and dataclasses.is_dataclass(cls) and attributes.COMPUTED not in changes:
        names = (
            cls._fields if issubclass(cls, Record) else [f.name for f in dataclasses.fields(cls) if f.init]
        )
        kept = {name: attributes.attribute(cx, value, name) for name in names if name not in changes}
        return cx.invoke(known(cls), [], kept | changes)
    if not (fields.is_record(cx, value) or (dataclasses.is_dataclass(cls) and is_plain_data(cls))):
        raise Unsupported(
            f"`replace` is used on {value.type}; it is compiled for records and frozen dataclasses"
        )
    return attributes.replaced(cx, value, **changes)


def _copy(cx: Context, value: Value) -> Value:
    if isinstance(value.type, Maybe | Either):
        return for_option(cx, value, partial(_copy, cx))
    cx.facts.learn((IS_MADE, cls := fields.class_with_fields(cx, value)))
    if issubclass(cls, Record):
        return deep_copy(cx, value, "lists and records" if isinstance(value.type, Instance) else "all")
    if is_ordinary(cls) and not isinstance(value.type, Handle):
        require_usual_copy(cls)
        if isinstance(value.type, Instance):
            return objects.duplicate(cx, value)
        return objects.made_of(cx, cls, fields.attributes_of(cx, value))
    if sequences.class_of(value) in MUTABLE_COLLECTIONS or cls in MUTABLE_COLLECTIONS:
        return cx.invoke(
            attributes.attribute(cx, as_table(cx, value) if cls is deque else value, "copy"), [], {}
        )
    if (
        isinstance(value.type, Handle | Transient)
        or (isinstance(value.type, Known) and value.thing is not None and cls is not str)
        or sequences.class_of(value) is ndarray
    ):
        raise Unsupported(f"a copy of {value.type} is not compiled")
    require_usual_copy(cls) if is_value_class(cls) else None
    return value


def _setattr(cx: Context, target: Value, name: Value, value: Value) -> Value:
    if not isinstance((target := present(cx, target)).type, Instance) or fixed_dicts.class_of(target):
        raise (Unsupported if is_foreign(target.type) else Unsafe)(f"`setattr` is used on {target.type}")

    def assign(chosen: str) -> Value:
        instances.set_attribute(cx, target, chosen, value)
        return NONE

    names = (
        [name.thing]
        if type(name.thing) is str
        else list(objects.places(cx, fields.class_with_fields(cx, target)))
    )
    return attributes.by_name(cx, name, names, assign)


def _attribute_getter(cx: Context, name: Value) -> Value:
    return attributes.callee(lambda wanted, value: _getattr(cx, value, wanted), name)


def _partial(cx: Context, function: Value, /, *first: Value, **named: Value) -> Value:
    def call(*values: Value, **keywords: Value) -> Value:
        fixed = dict(zip(named, values, strict=False))
        return cx.invoke(values[len(named)], list(values[len(named) + 1 :]), fixed | keywords)

    return attributes.callee(call, *named.values(), function, *first)


FUNCTIONS: dict[Any, Lowering] = {
    copy.copy: _copy,
    copy.deepcopy: lambda cx, value, /: deep_copy(cx, value),
    setattr: _setattr,
    dataclasses.replace: _replace,
    getattr: _getattr,
    hasattr: lambda cx, value, name: cx.boolean(_has_attribute(cx, value, name)),
    isinstance: _isinstance,
    operator.attrgetter: _attribute_getter,
    partial: _partial,
    type: _type,
}
