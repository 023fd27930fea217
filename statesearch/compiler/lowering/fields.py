"""Reading the fields of records, named tuples and dataclasses."""

from typing import Any

from statesearch.compiler.lowering import objects, scratch
from statesearch.compiler.lowering.context import Context
from statesearch.compiler.lowering.conversion import boxed_slot, packed_field
from statesearch.compiler.types.classes import FixedDict, field_names
from statesearch.compiler.types.kinds import BOOL, Boxed, Group, Handle, Instance, Known, Packed
from statesearch.compiler.types.values import Value
from statesearch.core.record import Record
from statesearch.core.snapshot import attributes


def is_record(cx: Context, value: Value) -> bool:
    return isinstance(value.type, Packed | Boxed) or type(value.thing) is cx.layout.cls


def get_field(cx: Context, record: Value, position: int) -> Value:
    if isinstance(record.type, Packed):
        return packed_field(cx, record, position)
    if isinstance(record.type, Boxed):
        items, offset = boxed_slot(cx, position)
        return scratch.read_words(cx, cx.facts.item_type(items) or BOOL, cx.code.at(record.word, offset))
    return cx.reader.read(getattr, record.thing, cx.layout.cls._fields[position])


def all_fields(cx: Context, record: Value) -> list[Value]:
    return [get_field(cx, record, position) for position in range(len(cx.layout.cls._fields))]


def class_with_fields(cx: Context, value: Value) -> type:
    """The class of a record, a group or a known object; `object` for any other value."""
    if is_record(cx, value):
        return cx.layout.cls
    if isinstance(value.type, Group | Instance | Handle):
        return value.type.cls
    return object if value.thing is NotImplemented else type(value.thing)


def by_name(cx: Context, value: Value) -> dict[str, Value]:
    if is_record(cx, value):
        return dict(zip(cx.layout.cls._fields, all_fields(cx, value), strict=True))
    names = field_names(cls := class_with_fields(cx, value))
    if issubclass(cls, Record | FixedDict):
        names = cls._fields if issubclass(cls, Record) else cls.names
    if isinstance(value.type, Instance):
        return {name: objects.get(cx, value, name) for name in names}
    if isinstance(value.type, Group) and names:
        return dict(zip(names, value.members(), strict=True))
    return {name: cx.reader.read(getattr, value.thing, name) for name in names}


def _attribute_names(thing: Any) -> tuple[str, ...]:
    return tuple(attributes(thing))


def attributes_of(cx: Context, value: Value) -> dict[str, Value]:
    """Of a constant object, whether or not they are fields."""
    if not isinstance(value.type, Known) or isinstance(value.thing, Record):
        return by_name(cx, value)
    names = cx.reader.ask(_attribute_names, value.thing)
    return {name: cx.reader.read(getattr, value.thing, name) for name in names}
