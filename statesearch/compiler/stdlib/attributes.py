"""Lowering `target.name` and `target[index]`."""

import operator
from collections import deque
from collections.abc import Callable, Collection, Iterable
from enum import Enum, EnumType
from functools import cache, cached_property, partial
from types import FunctionType, MemberDescriptorType, ModuleType
from typing import Any

from statesearch.compiler.data.constants import Unreadable
from statesearch.compiler.data.numpy_tables import is_numpy, ndarray
from statesearch.compiler.data.storage import Array
from statesearch.compiler.ir.operands import I64
from statesearch.compiler.lowering import fields, objects, pointers
from statesearch.compiler.lowering.choices import by_option, for_member, has_options, operand, underlying
from statesearch.compiler.lowering.context import Context, Shared
from statesearch.compiler.lowering.conversion import Join, present
from statesearch.compiler.lowering.loads import as_table, opened
from statesearch.compiler.machine import Field
from statesearch.compiler.operations import (
    comparisons,
    complexes,
    dicts,
    fixed_dicts,
    flags,
    formatting,
    operators,
    records,
    sequences,
    strings,
    subscripts,
)
from statesearch.compiler.operations.copying import deep_copy
from statesearch.compiler.prelude import py_foreign
from statesearch.compiler.refusals import Unsupported
from statesearch.compiler.stdlib import instances, methods
from statesearch.compiler.types.classes import (
    FixedDict,
    container_class,
    field_names,
    is_generated,
    overrides,
    own_method,
    owner_of,
)
from statesearch.compiler.types.facts import IS_MADE
from statesearch.compiler.types.kinds import (
    BOOL,
    Address,
    Group,
    Handle,
    Instance,
    Known,
    Member,
    Transient,
    View,
    immutable,
)
from statesearch.compiler.types.values import NONE, Value, carrying, group, integer, known
from statesearch.core.record import Record
from statesearch.core.snapshot import attributes as attributes_held

MEMOIZED = type(cache(len))
COMPUTED = "**"
"""The keyword that stands for `**{name: value}`, with the two as its value."""


@immutable(eq=False)
class Callee(Transient):
    """A method with its target. `lower` gets what it captured first."""

    lower: Callable[..., Value]

    def __str__(self) -> str:
        return "a function"


def callee(lower: Callable[..., Value], *captured: Value) -> Value:
    return carrying(partial(Callee, lower=lower), *captured)


@immutable(eq=False)
class Super(Transient):
    """What `super()` gives in a method of `cls`. It captures `self`."""

    cls: type

    def __str__(self) -> str:
        return "`super()`"


def by_computed_name(
    cx: Context, name: Value, choices: Iterable[str], write: Callable[[str], Value]
) -> Value:
    """What `write` gives for the one of some names that a string turns out to be."""
    join = Join(cx)
    for choice in choices:
        is_chosen = partial(comparisons.compare, cx, "==", name, known(choice))
        cx.code.attempt(lambda: cx.code.when(is_chosen(), lambda: join.add(write(choice))))  # noqa: B023
    cx.code.attempt(lambda: cx.fail("a computed name is not that of a field; write it out"))
    return join.finish()


def by_name(cx: Context, name: Value, choices: Collection[str], write: Callable[[str], Value]) -> Value:
    return write(name.thing) if name.thing in list(choices) else by_computed_name(cx, name, choices, write)


def replaced(cx: Context, target: Value, /, **changes: Value) -> Value:
    """A record, named tuple or dataclass with other values in some fields."""
    members = fields.by_name(cx, target)
    cx.facts.learn((IS_MADE, fields.class_with_fields(cx, target)))
    if computed := changes.pop(COMPUTED, None):
        name, value = computed.members()
        others = [field for field in members if field not in changes]
        return by_computed_name(
            cx, name, others, lambda field: replaced(cx, target, **changes, **{field: value})
        )
    if changes.keys() - members.keys():
        cx.fail("a field is replaced that is not there")
    values = list((members | changes).values())
    return (
        records.build(cx, values)
        if fields.is_record(cx, target)
        else group(values, fields.class_with_fields(cx, target))
    )


def item(cx: Context, target: Value, index: Value) -> Value:
    if has_options(target := present(cx, target)):
        return by_option(cx, lambda option: item(cx, option, index), target)
    if method := operators.special_method(cx, target, "__getitem__"):
        return cx.call(method, target, index)
    if fixed := fixed_dicts.class_of(target):
        return by_name(cx, index, fixed.names, partial(objects.get, cx, target))
    if isinstance(target.thing, EnumType):
        member = partial(cx.reader.read, operator.getitem, target.thing)
        return by_computed_name(cx, index, target.thing.__members__, member)
    if dicts.class_of(target):
        return dicts.get_item(cx, target, index)
    target = opened(cx, target) if is_numpy(target.thing) else strings.spelt_out(cx, underlying(cx, target))
    if isinstance(target.type, Known) and not container_class(type(target.thing)):
        if hasattr(target.thing, "__getitem__") and type(target.thing) is not deque:
            return cx.invoke(attribute(cx, target, "__getitem__"), [index], {})
        target = as_table(cx, target)
    if sequences.class_of(target) is ndarray:
        return _array_item(cx, target, index)
    return subscripts.item_at(cx, target, index)


def _array_item(cx: Context, array: Value, index: Value) -> Value:
    is_row = sequences.class_of(index := present(cx, index)) is tuple
    axes = sequences.unpack(cx, index, len(_shape(array))) if is_row else [index]
    for position in axes:
        if operand(cx, position).type == BOOL:
            raise Unsupported("a NumPy array is indexed by a bool; convert it with `int`")
        array = subscripts.item_at(cx, array, position)
    return array


def _shape(array: Value) -> list[Value]:
    assert isinstance(array.type, View)
    sizes, rows = [integer(array.parts[1])], array.type.item
    while isinstance(rows, Array):
        sizes, rows = [*sizes, integer(rows.length.operand)], rows.item
    return sizes


def sliced(cx: Context, target: Value, ends: list[Value]) -> Value:
    if has_options(target := operand(cx, target)):
        return by_option(cx, lambda option: sliced(cx, option, ends), target)
    return (formatting.sliced if formatting.is_text(target) else subscripts.slice_of)(cx, target, ends)


def attribute(cx: Context, target: Value, name: str) -> Value:
    if has_options(target := present(cx, target, None if hasattr(None, name) else AttributeError)):
        return by_option(cx, lambda option: attribute(cx, option, name), target)
    target = opened(cx, target) if is_numpy(target.thing) else target
    thing, kind, cls = target.thing, target.type, cx.layout.cls
    if isinstance(kind, Super):
        return _inherited(cx, kind.cls, target.members()[0], name)
    if isinstance(kind, Address):
        if name == "address":
            return integer(cx.code.converted("ptrtoint", target.word, I64))
        field = getattr(kind.cls, name)
        if isinstance(field, Field):
            return pointers.get_field(cx, target, field)
        return _member(cx, kind.cls.__mro__, target, name)
    if name == "__class__":
        return cx.call(type, target)
    if isinstance(kind, Instance):
        return _of_instance(cx, target, kind.cls, name)
    if isinstance(kind, Handle) and not kind.is_foreign:
        is_own = any(
            name in attributes_held(it) for it in cx.parameters.handles.objects if type(it) is kind.cls
        )
        is_method = not is_own and own_method(kind.cls, name)
        return (
            _member(cx, kind.cls.__mro__, target, name)
            if is_method
            else cx.call(py_foreign.attribute_of, target, known(name))
        )
    if isinstance(kind, Member):
        if name == "value" and kind.by_value and owner_of(kind.cls, name) is Enum:
            return flags.value_of(target)
        if own_method(kind.cls, name) and not any(name in vars(choice) for choice in kind.choices):
            return _member(cx, kind.cls.__mro__, target, name)
        if owner_of(kind.cls, name) in (int, str):
            return attribute(cx, underlying(cx, target), name)
        return for_member(cx, target, lambda choice: _known_attribute(cx, choice, name))
    if complexes.is_operand(target) and name in ("real", "imag"):
        return complexes.parts_of(cx, target)[name == "imag"]
    if complexes.is_operand(target) and name == "conjugate":
        return callee(partial(complexes.conjugate, cx), target)
    if sequences.class_of(target) is ndarray and name == "shape":
        return group(_shape(target))
    if fields.is_record(cx, target):
        if name in cls._fields:
            return fields.get_field(cx, target, cls._fields.index(name))
        if name == "copy":
            return callee(partial(records.copy_record, cx), target)
        return _member(cx, cls.__mro__, target, name)
    if isinstance(kind, Known) and not container_class(type(thing)):
        return _known_attribute(cx, thing, name)
    if isinstance(kind, Group) and field_names(kind.cls):
        if name in field_names(kind.cls):
            return target.members()[field_names(kind.cls).index(name)]
        if name == "_replace" and all(is_generated(getattr(kind.cls, n, None)) for n in (name, "_make")):
            return callee(partial(replaced, cx), target)
        if not issubclass(kind.cls, tuple) or not hasattr(tuple, name) or overrides(kind.cls, name):
            return _member(cx, kind.cls.__mro__, target, name)
    return callee(partial(methods.method(cx, target, name), cx), target)


def _of_instance(cx: Context, target: Value, cls: type, name: str) -> Value:
    if issubclass(cls, FixedDict):
        return callee(partial(_fixed_dict_method, cx, name), target)
    if issubclass(cls, Record) and name == "copy":
        return callee(lambda record: deep_copy(cx, record, "lists and records"), target)
    member = vars(owner_of(cls, name) or object).get(name)
    if name == "__dict__" or (type(member) is property):
        return _member(cx, cls.__mro__, target, name)
    if owner_of(cls, name) is None or type(member) is MemberDescriptorType:
        return objects.get(cx, target, name)
    join = Join(cx)
    cx.code.when(
        objects.has(cx, target, name),
        lambda: join.add(objects.get(cx, target, name)),
        lambda: join.add(_member(cx, cls.__mro__, target, name)),
    )
    return join.finish()


def _fixed_dict_method(
    cx: Context, name: str, target: Value, /, *arguments: Value, **keywords: Value
) -> Value:
    names = fields.by_name(cx, target)
    if name == "copy" and not (arguments or keywords):
        return fixed_dicts.changed(cx, target)
    if name == "get" and 0 < len(arguments) < 3 and type(arguments[0].thing) is str and not keywords:
        return names.get(arguments[0].thing) or (*arguments, NONE)[1]
    if name == "update" and not arguments and keywords.keys() <= names.keys():
        for key, value in keywords.items():
            instances.assign(cx, target, key, value)
        return NONE
    if name not in ("get", "items", "keys", "values"):
        raise Unsupported(f"`.{name}` is not compiled for a dict whose keys are fixed")
    return cx.invoke(attribute(cx, fixed_dicts.as_dict(cx, target), name), list(arguments), keywords)


def _known_attribute(cx: Context, thing: Any, name: str) -> Value:
    def constant() -> Value:
        try:
            return cx.reader.read(getattr, thing, name, literal=isinstance(thing, ModuleType))
        except Unreadable:
            cx.fail(f"`.{name}` cannot be read")

    if cx.facts.scratch_space and type(getattr(type(thing), name, None)) is property:  # it may read some
        return _member(cx, type(thing).__mro__, known(thing), name)
    key = id(vars(thing) if isinstance(thing, ModuleType) else thing), name
    return cx.shared(key, Shared(f".{name}", constant, partial(getattr, thing, name, None)))


def _class_member(cls: type, name: str) -> Any:
    return vars(cls)[name]


def _inherited(cx: Context, parent: type, target: Value, name: str) -> Value:
    cls = target.thing if isinstance(target.thing, type) else cx.call(type, target).thing
    after = cls.__mro__.index(parent) + 1
    if name == "__init__" and isinstance(target.type, Instance):
        owner = next(base for base in cls.__mro__[after:] if "__init__" in vars(base))
        return callee(partial(instances.initialize, cx, owner), target)
    return _member(cx, cls.__mro__, target, name, after)


def _member(cx: Context, classes: tuple[type, ...], target: Value, name: str, after: int = 0) -> Value:
    """An attribute that a value gets from its classes, leaving out the first `after` of them."""
    owner = next((cls for cls in classes[after:] if name in vars(cls)), None)
    if owner is None:
        cx.fail(
            f"there is no attribute `{name}`",
            raises=None
            if overrides(classes[0], "__getattr__") or isinstance(target.type, Group)
            else AttributeError,
        )
    found = cx.reader.read(_class_member, owner, name)
    member = found.thing
    if type(member) is property:
        return cx.invoke(cx.reader.read(getattr, member, "fget"), [target], {})
    if type(member) is cached_property and isinstance(target.type, Group):
        return cx.invoke(cx.reader.read(getattr, member, "func"), [target], {})
    if type(member) is staticmethod:
        return cx.reader.read(getattr, member, "__func__")
    if not hasattr(type(member), "__get__"):
        return found
    if type(member) is classmethod:
        found, target = cx.reader.read(getattr, member, "__func__"), known(classes[0])
        member = found.thing
    if not isinstance(member, (FunctionType, MEMOIZED)):
        raise Unsupported(f"`.{name}` is a {type(member).__name__}, which is not compiled")
    return callee(lambda *values, **keywords: cx.invoke(found, list(values), keywords), target)
