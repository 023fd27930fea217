"""A mutable state as the search holds it, and the copies of it that the rules get."""

import copy
from collections import deque
from collections.abc import Hashable
from enum import Enum
from functools import lru_cache
from inspect import isroutine
from types import ModuleType
from typing import Any, cast

from statesearch.core.record import Record, freeze

ATOMS: frozenset[type] = frozenset({int, bool, float, complex, str, bytes, type(None)})
_BY_IDENTITY: Any = object.__eq__


class Snapshot:
    """No rule ever sees `held`. Equal states have equal keys."""

    __slots__ = ("_hash", "held", "key")

    def __init__(self, held: Any, key: Hashable) -> None:
        self.held, self.key, self._hash = held, key, hash(key)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Snapshot) and self.key == other.key

    def __repr__(self) -> str:
        return repr(self.held)

    def __deepcopy__(self, _: object) -> "Snapshot":
        return self


def restored(state: Any) -> Any:
    """A state in the user's own types, for them to keep or change."""
    return copy_of(state.held, {}) if type(state) is Snapshot else state


def is_hashable(state: Any) -> bool:
    try:
        return isinstance(state, Record) or hash(state) is not None
    except TypeError:
        return False


def is_constant(value: Any) -> bool:
    return type(value) in ATOMS or isinstance(value, Enum | type | ModuleType) or isroutine(value)


def equal_only_to_itself(value: Any) -> bool:
    return type(value).__eq__ is _BY_IDENTITY


def copy_of(value: Any, copies: dict[int, Any]) -> Any:
    """It keeps what is shared within the value. An object that is equal only to itself is not copied, since
    the rules may know it by its identity."""
    kind = type(value)
    if kind in ATOMS or kind.__eq__ is _BY_IDENTITY:
        return value
    if id(value) in copies:
        return copies[id(value)]
    if kind is list:
        twin = copies[id(value)] = value[:]
        if not ATOMS.issuperset(map(type, value)):
            twin[:] = [copy_of(item, copies) for item in value]
    elif isinstance(value, tuple | frozenset):
        items = [copy_of(item, copies) for item in value]
        base: Any = tuple if isinstance(value, tuple) else frozenset
        is_same = all(ours is theirs for ours, theirs in zip(items, value, strict=True))
        twin = copies.setdefault(id(value), value if is_same else base.__new__(kind, items))
    elif isinstance(value, Record):
        freeze(twin := value)
    elif is_constant(value) or (twin := copy.copy(value)) is value:
        return value
    else:
        copies[id(value)] = twin
        _fill(twin, value, copies)
    return twin


def _fill(twin: Any, value: Any, copies: dict[int, Any]) -> None:
    """Make a shallow copy deep."""
    for name, held in attributes(value).items():
        if type(held) not in ATOMS:
            object.__setattr__(twin, name, copy_of(held, copies))
    if isinstance(value, dict):
        if not ATOMS.issuperset(map(type, [*value, *value.values()])):
            twin.clear()
            for key, item in value.items():
                twin[copy_of(key, copies)] = copy_of(item, copies)
    elif isinstance(value, list | deque | set) and not ATOMS.issuperset(map(type, value)):
        twin.clear()
        (twin.update if isinstance(value, set) else twin.extend)([copy_of(item, copies) for item in value])


@lru_cache(maxsize=256)
def slots_of(kind: type) -> list[str]:
    slots = (vars(cls).get("__slots__", ()) for cls in kind.__mro__)
    return [
        f"_{cls.__name__.lstrip('_')}{name}" if name[:2] == "__" else name
        for cls, given in zip(kind.__mro__, slots, strict=True)
        for name in ([given] if isinstance(given, str) else given)
        if name[-2:] != "__"
    ]


def attributes(value: Any) -> dict[str, Any]:
    found: dict[str, Any] = getattr(value, "__dict__", {})
    slots = slots_of(cast(type, type(value)))
    return found | {name: getattr(value, name) for name in slots if hasattr(value, name)} if slots else found
