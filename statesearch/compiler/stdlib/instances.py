"""Making objects of ordinary classes, and writing to them."""

import dataclasses
from types import SimpleNamespace
from typing import Any

from statesearch.compiler.lowering import objects, scratch
from statesearch.compiler.lowering.context import Context
from statesearch.compiler.operations.copying import deep_copy
from statesearch.compiler.refusals import Unsupported
from statesearch.compiler.types.classes import is_frozen, is_generated, own_method, owner_of
from statesearch.compiler.types.facts import IS_MADE, IS_WRITTEN_TO, OWNED_BY_RECORDS
from statesearch.compiler.types.kinds import Instance
from statesearch.compiler.types.values import NONE, Value
from statesearch.core.annotations import read_signature
from statesearch.core.record import Record, arrange


def _default_of(cls: Any, name: str) -> Any:
    return cls._defaults[name] if issubclass(cls, Record) else read_signature(cls).parameters[name].default


def _declared_default(cls: Any, name: str) -> Any:
    return cls.__dataclass_fields__[name].default


def _factory_of(cls: type, name: str) -> Any:
    declared = getattr(cls, "__dataclass_fields__", {}).get(name)
    return declared.default_factory if declared else dataclasses.MISSING


def _default(cx: Context, cls: type, name: str, fetch: Any = _default_of) -> Value:
    if _factory_of(cls, name) is dataclasses.MISSING:
        return cx.reader.read(fetch, cls, name, literal=True)
    cx.site = cx.site, name
    return cx.invoke(cx.reader.read(_factory_of, cls, name), [], {})


def field_values(
    cx: Context, cls: Any, arguments: list[Value], keywords: dict[str, Value]
) -> dict[str, Value]:
    """The arguments of a constructor that was generated, with their defaults."""
    cx.facts.learn((IS_MADE, cls))
    try:
        if issubclass(cls, Record):
            defaults = {name: _default(cx, cls, name) for name in cls._defaults}
            return dict(zip(cls._fields, arrange(cls, arguments, defaults, keywords), strict=True))
        given = (signature := read_signature(cls)).bind(*arguments, **keywords).arguments
    except TypeError:
        cx.fail("a constructor gets the wrong arguments", raises=TypeError)
    return {name: given.get(name) or _default(cx, cls, name) for name in signature.parameters}


def construct(cx: Context, cls: Any, arguments: list[Value], keywords: dict[str, Value]) -> Value:
    if cls is SimpleNamespace and not arguments:
        return objects.made_of(cx, cls, keywords)
    if issubclass(cls, Record):
        values = field_values(cx, cls, arguments, keywords).items()
        return objects.made_of(cx, cls, {name: _taken(cx, value, name) for name, value in values})
    if getattr(cls, "__abstractmethods__", None):
        cx.fail("an abstract class is called", raises=TypeError)
    cx.facts.learn((IS_MADE, cls))
    result = objects.new(cx, cls)
    cx.constructors += 1
    try:
        initialize(cx, owner_of(cls, "__init__") or object, result, *arguments, **keywords)
    finally:
        cx.constructors -= 1
    objects.finish(cx, result)
    return result


def initialize(cx: Context, owner: Any, target: Value, /, *arguments: Value, **keywords: Value) -> Value:
    """The `__init__` of one of an object's classes."""
    if not (method := own_method(owner, "__init__")):
        if arguments or keywords:
            cx.fail("a constructor gets the wrong arguments", raises=TypeError)
    elif not is_generated(method):
        if cx.call(method, target, *arguments, **keywords).thing is not None:
            cx.fail("`__init__` returns a value")
    else:
        assert isinstance(target.type, Instance)
        values = field_values(cx, owner, list(arguments), keywords)
        for field in dataclasses.fields(owner):
            if field.init:
                assign(cx, target, field.name, values.pop(field.name))
            elif (field.default, field.default_factory) != (dataclasses.MISSING,) * 2:
                assign(cx, target, field.name, _default(cx, owner, field.name, _declared_default))
        if hasattr(owner, "__post_init__"):
            cx.call(own_method(target.type.cls, "__post_init__"), target, *values.values())
    return NONE


def _taken(cx: Context, value: Value, name: str) -> Value:
    """As a record takes it."""
    cx.facts.learn(OWNED_BY_RECORDS)
    outer, cx.site = cx.site, (cx.site, name)
    value, cx.site = deep_copy(cx, value, "lists and records"), outer
    return value


def assign(cx: Context, target: Value, name: str, value: Value) -> None:
    """`object.__setattr__`."""
    assert isinstance(target.type, Instance)
    cls = target.type.cls
    member = vars(owner_of(cls, name) or object).get(name)
    if type(member) is property and member.fset:
        cx.invoke(cx.reader.read(getattr, member, "fset"), [target, value], {})
        return
    is_slot = type(member).__name__ == "member_descriptor"
    if (hasattr(type(member), "__set__") and not is_slot) or not (is_slot or cls.__dictoffset__):
        raise Unsupported(f"`.{name}` of {target.type} is set, and is no plain attribute")
    if not cx.constructors:
        cx.facts.learn((IS_WRITTEN_TO, cls))
    cx.changed.append(cls)
    scratch.check_writable(cx, target)
    objects.put(cx, target, name, value)


def set_attribute(cx: Context, target: Value, name: str, value: Value) -> None:
    assert isinstance(target.type, Instance)
    cls = target.type.cls
    if is_frozen(cls) or (issubclass(cls, Record) and name not in cls._fields):
        cx.fail(f"`.{name}` of {target.type} cannot be set")
    assign(cx, target, name, _taken(cx, value, name) if issubclass(cls, Record) else value)
