"""Looking into a state, whatever its class says about equality."""

from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import fields, is_dataclass
from enum import Enum
from numbers import Number
from typing import Any

from statesearch.core.record import Record
from statesearch.core.snapshot import ATOMS, Snapshot, attributes, held_by

_DEPTH = 6  # beyond which a state is more likely to link to its history, or to the whole problem
_BUILT_IN = (tuple, frozenset, list, set, deque, int, float, str, bytes, object, Record)
_BUILT_IN_EQUALITY = {id(cls.__eq__) for cls in _BUILT_IN}


def field_names(cls: type) -> tuple[str, ...]:
    """Those that tell apart the values of a dataclass, a named tuple or a record."""
    if is_dataclass(cls):
        return tuple(field.name for field in fields(cls) if field.compare)
    return tuple(getattr(cls, "_fields", ())) if issubclass(cls, tuple | Record) else ()


def members(value: Any) -> Collection[Any] | None:
    """The items or fields that equality compares. None for a value of any other class."""
    if isinstance(value, tuple | list | frozenset | set | deque):
        return value
    if isinstance(value, dict):
        return value.values()
    if type(value) is Snapshot:
        return [value.key]
    names = field_names(type(value))
    return [getattr(value, name, None) for name in names] if names else None


def likely_members(value: Any) -> Collection[Any]:
    """Like `members`, and for any other object its attributes, less what looks like a cache."""
    if type(value) is Snapshot:
        return [value.held]
    if (found := members(value)) is not None:
        return found
    return [held for name, held in attributes(value).items() if name[0] != "_" and "hash" not in name]


def parts(value: Any, depth: int = _DEPTH) -> Iterator[Any]:
    """A value and all that it compares, or may compare, short of plain numbers and text."""
    value = held_by(value)
    if type(value) in ATOMS or isinstance(value, Enum) or not depth:
        return
    yield value
    inside = members(value) or ()
    if not ATOMS.issuperset(map(type, inside)):
        for item in inside:
            yield from parts(item, depth - 1)


def contents(value: Any, depth: int = _DEPTH) -> Any:
    """A copy of what a value holds now, as built-in values."""
    value = held_by(value)
    if type(value) in ATOMS or isinstance(value, Enum | frozenset):
        return value
    if not depth or callable(value):
        return None
    if isinstance(value, tuple | list | deque):
        return tuple(value) if ATOMS.issuperset(map(type, value)) else [contents(v, depth - 1) for v in value]
    if isinstance(value, set):
        return frozenset(value)
    if isinstance(value, dict):
        return [(key, contents(item, depth - 1)) for key, item in value.items()]
    # A link to the parent would tell all states apart.
    held = attributes(value).items()
    return type(value), {name: contents(item, depth - 1) for name, item in held if not _is_link(item, value)}


def _is_link(item: Any, owner: Any) -> bool:
    return item is None or type(item) is type(owner)


def has_own_equality(state: Any) -> bool:
    """Might two equal states like this one hold different things?"""
    return any(map(_chooses_what_to_compare, parts(state)))


def _chooses_what_to_compare(value: Any) -> bool:
    """A dict does, by ignoring its order."""
    if id(type(value).__eq__) in _BUILT_IN_EQUALITY or isinstance(value, Number):
        return False
    return not (
        has_generated_equality(type(value)) and attributes(value).keys() <= set(field_names(type(value)))
    )


def has_generated_equality(cls: type) -> bool:
    """Is it a dataclass that compares its fields?"""
    return (
        is_dataclass(cls) and getattr(getattr(cls.__eq__, "__code__", None), "co_filename", "") == "<string>"
    )


def hides_a_field(state: Any) -> bool:
    """Does its equality plainly skip a field that holds a value, as opposed to a link to the map?"""
    for part in filter(_chooses_what_to_compare, parts(state)):
        code = getattr(type(part).__eq__, "__code__", None)
        read = set(code.co_names if code else ["vars"])
        is_plain = read.isdisjoint(["vars", "__dict__"])
        for name, held in attributes(part).items() if is_plain else ():
            is_empty = isinstance(held, list | dict) and not held
            is_value = is_empty or isinstance(held, (*ATOMS, tuple, frozenset, set, Enum))
            if name not in read and name[0] != "_" and is_value:
                return True
    return False
