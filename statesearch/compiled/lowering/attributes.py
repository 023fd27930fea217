"""Lowering `target.name` and `target[index]`."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import EnumType
from functools import cache, partial
from types import FunctionType, MethodType, ModuleType
from typing import Any

from statesearch.compiled.lowering import library, operators, records, sequences
from statesearch.compiled.lowering.constants import constant, name_of
from statesearch.compiled.lowering.context import Context
from statesearch.compiled.lowering.conversion import for_member
from statesearch.compiled.lowering.frames import Frame
from statesearch.compiled.lowering.ir import Block, Unsupported
from statesearch.compiled.lowering.kinds import (
    Group,
    Known,
    Member,
    Value,
    field_names,
    group,
    known,
    own_method,
)
from statesearch.compiled.lowering.storage import container_class

MEMOIZED = type(cache(len))


@dataclass
class Callee:
    """Something callable that exists only while lowering: a lambda, or a method with its target."""

    lower: Callable[..., Value]
    made_in: Block | None
    """Where the operands that it holds come from, if it holds any."""


@dataclass
class Super:
    cls: type
    target: Value


def _replaced(target: Value, cls: type, /, **changes: Value) -> Value:
    members = dict(zip(field_names(cls), target.members(), strict=True))
    if changes.keys() - members.keys():
        raise Unsupported(f"`_replace` names a field that {cls.__name__} does not have")
    return group(list((members | changes).values()), cls)


class Attributes(Context):
    frame: Frame

    def invoke(self, function: Value, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        raise NotImplementedError

    def item(self, target: Value, index: Value) -> Value:
        if method := operators.special_method(self, target, "__getitem__"):
            return self.call(method, target, index)
        if isinstance(target.thing, EnumType) and type(index.thing) is str:
            return self._known_attribute(target.thing, index.thing)
        if operators.is_mapping(target):
            if type(index.thing) is str and isinstance(target.type, Known) and index.thing in target.thing:
                return constant(
                    self, target.thing[index.thing], (name_of(self, target.thing), index.thing), False
                )
            found, read = operators.look_up(self, target, index)
            self.check(found, "a key is missing")
            return read()
        if (
            isinstance(target.type, Known)
            and not container_class(type(target.thing))
            and hasattr(target.thing, "__getitem__")
        ):
            return self.invoke(self.attribute(target, "__getitem__"), [index], {})
        return sequences.item_at(self, target, index)

    def attribute(self, target: Value, name: str) -> Value:
        thing, kind, cls = target.thing, target.type, self.layout.cls
        made_in = self.code.current if target.parts else None
        if isinstance(thing, Super):
            return self._inherited(thing, name)
        if name == "__class__":
            return self.call(type, target)
        if isinstance(kind, Member):
            if own_method(type(kind.choices[0]), name):
                return self._member(type(kind.choices[0]).__mro__, target, name)
            return for_member(self, target, lambda choice: self._known_attribute(choice, name))
        if records.is_record(self, target):
            if name in cls._fields:
                return records.get_field(self, target, cls._fields.index(name))
            if name == "copy":
                return known(Callee(lambda: records.copy_record(self, target), made_in))
            return self._member(cls.__mro__, target, name)
        if isinstance(kind, Known) and not container_class(type(thing)):
            return self._known_attribute(thing, name)
        if isinstance(kind, Group) and field_names(kind.cls):
            if name in field_names(kind.cls):
                return target.members()[field_names(kind.cls).index(name)]
            if name == "_replace":
                return known(Callee(partial(_replaced, target, kind.cls), made_in))
            if not hasattr(tuple, name) or own_method(kind.cls, name):
                return self._member(kind.cls.__mro__, target, name)
        return known(Callee(partial(library.method(self, target, name), self, target), made_in))

    def _known_attribute(self, thing: Any, name: str) -> Value:
        if name.startswith("__") and not name.endswith("__"):
            owner = self.frame.function.__qualname__.split(".")[-2:][0]
            name = f"_{owner.lstrip('_')}{name}"
        key = name_of(self, thing), name
        if key not in self.unit.constants:  # a property is computed once
            try:
                found = getattr(thing, name)
            except Exception:
                self.fail(f"`.{name}` cannot be read")
            self.unit.constants[key] = (
                found,
                constant(self, found, key, literal=isinstance(thing, ModuleType)),
            )
        return self.unit.constants[key][1]

    def _inherited(self, parent: Super, name: str) -> Value:
        target = parent.target
        cls = target.thing if isinstance(target.thing, type) else self.call(type, target).thing
        return self._member(cls.__mro__, target, name, after=cls.__mro__.index(parent.cls) + 1)

    def _member(self, classes: tuple[type, ...], target: Value, name: str, after: int = 0) -> Value:
        """An attribute that a value gets from its classes, leaving out the first `after` of them."""
        owner = next((cls for cls in classes[after:] if name in vars(cls)), None)
        if owner is None:
            self.fail(f"there is no attribute `{name}`")
        member = vars(owner)[name]
        if isinstance(member, property):
            return self.invoke(known(member.fget), [target], {})
        if isinstance(member, classmethod):
            return known(MethodType(member.__func__, classes[0]))
        if isinstance(member, staticmethod) or not hasattr(member, "__get__"):
            return self._known_attribute(owner, name)
        made_in = self.code.current if target.parts else None
        if not isinstance(member, (FunctionType, MEMOIZED)):
            raise Unsupported(f"`.{name}` is a {type(member).__name__}, which is not compiled")
        return known(
            Callee(lambda *args, **keywords: self.invoke(known(member), [target, *args], keywords), made_in)
        )
