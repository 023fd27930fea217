"""A mutable state as the search holds it, and ways to look at any object."""

from collections.abc import Callable, Hashable
from functools import lru_cache
from typing import Any, cast

from statesearch.core.record import Record

ATOMS: frozenset[type] = frozenset({int, bool, float, complex, str, bytes, type(None)})


class Snapshot:
    """A private copy of a state, with a key that was made from it. Equal states have equal keys."""

    __slots__ = ("_hash", "copier", "held", "key")

    def __init__(self, held: Any, key: Hashable, copier: Callable[[Any], Any]) -> None:
        self.held, self.key, self.copier, self._hash = held, key, copier, hash(key)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Snapshot) and self.key == other.key

    def __repr__(self) -> str:
        return repr(self.held)

    def __deepcopy__(self, _: object) -> "Snapshot":
        return self


def unwrapped(state: Any) -> Any:
    """A state for the user's code, which may write to it."""
    return state.copier(state.held) if type(state) is Snapshot else state


def held_by(state: Any) -> Any:
    """A state for our own code, which only reads it."""
    return state.held if type(state) is Snapshot else state


def is_hashable(state: Any) -> bool:
    try:
        return isinstance(state, Record) or hash(state) is not None
    except TypeError:
        return False


def equal_only_to_itself(value: Any) -> bool:
    equality: Any = type(value).__eq__
    return equality is object.__eq__


@lru_cache(maxsize=256)
def _slots(kind: type) -> list[str]:
    slots = (vars(cls).get("__slots__", ()) for cls in kind.__mro__)
    return [
        f"_{cls.__name__.lstrip('_')}{name}" if name[:2] == "__" else name
        for cls, given in zip(kind.__mro__, slots, strict=True)
        for name in ([given] if isinstance(given, str) else given)
        if name[-2:] != "__"
    ]


def attributes(value: Any) -> dict[str, Any]:
    found: dict[str, Any] = getattr(value, "__dict__", {})
    slots = _slots(cast(type, type(value)))
    return found | {name: getattr(value, name) for name in slots if hasattr(value, name)} if slots else found
