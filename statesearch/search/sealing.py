"""Branches share a hashable state, so it must never change."""

import copy
from collections.abc import Callable, Container
from contextlib import suppress
from enum import Enum
from typing import Any

from statesearch.core.errors import RuleError, brief
from statesearch.core.record import Record, content_hash, freeze
from statesearch.core.snapshot import ATOMS, Snapshot, attributes, equal_only_to_itself

_LARGE = 200


def watch(state: Any, shared: Container[int] = ()) -> Callable[[], bool]:
    """A test, for after the expansion, that the state is still what it was. It skips the `shared` objects."""
    if isinstance(state, Record):
        return lambda: content_hash(state) == hash(state)
    before = hash(state)

    def compared(now: Any) -> Any:
        is_bare = equal_only_to_itself(now)
        return {name: held for name, held in attributes(now).items() if name[0] != "_"} if is_bare else now

    twin = _copy(compared(state), shared, type(state))

    def is_unchanged() -> bool:
        with suppress(Exception):  # a state need not be comparable with its copy
            if twin != compared(state) and _copy(compared(state), shared, type(state)) == compared(state):
                return False
        return hash(state) == before

    return is_unchanged


def _copy(value: Any, shared: Container[int], root: type, depth: int = 0) -> Any:
    """Deep where equality looks, and much quicker than `deepcopy`. It follows no link to another state."""
    kind = type(value)
    if kind in ATOMS or kind is frozenset or id(value) in shared or depth > 8:
        return value
    if kind is list or isinstance(value, tuple):
        is_flat = ATOMS.issuperset(map(type, value))
        items = value if is_flat else (_copy(item, shared, root, depth + 1) for item in value)
        return list(items) if kind is list else value if is_flat else tuple(items)
    if kind is dict:
        return {key: _copy(item, shared, root, depth + 1) for key, item in value.items()}
    if (kind is root and depth) or equal_only_to_itself(value):
        return value
    try:
        twin = copy.copy(value)
        for name, held in attributes(value).items() if twin is not value else ():
            if type(held) not in ATOMS:
                object.__setattr__(twin, name, _copy(held, shared, root, depth + 1))
    except Exception:  # a state need not be copyable: its hash is still watched
        return value
    return twin


def large_parts(state: Any, depth: int = 3) -> set[int]:
    """The ids of the large objects in the first state. One that later states hold too is likely the map."""
    held = list(state) if isinstance(state, tuple) else list(attributes(state).values())
    large = {id(part) for part in held if _items_in(part) > _LARGE}
    return large.union(*(large_parts(part, depth - 1) for part in held if depth and id(part) not in large))


def _items_in(value: Any) -> int:
    if not isinstance(value, list | dict | set | tuple):
        return 0
    first = next(iter(value.values() if isinstance(value, dict) else value), None)
    return len(value) * (len(first) if isinstance(first, list | dict | set | tuple) and first else 1)


def faithful_copy(state: Any) -> Any:
    """A deep copy that equals the state, or None. A state need not be copyable: its hash is still watched."""
    try:
        twin = copy.deepcopy(state)
        return twin if twin == state else None
    except Exception:
        return None


def surely_immutable(state: Any) -> bool:
    if type(state) in ATOMS or isinstance(state, Enum | Snapshot):
        return True
    if isinstance(state, tuple | frozenset):
        return all(map(surely_immutable, state))
    is_frozen = getattr(getattr(state, "__dataclass_params__", None), "frozen", False)
    return is_frozen and all(map(surely_immutable, attributes(state).values()))


def unhashable(state: Any) -> str:
    return (
        f"the state {brief(state)} is unhashable, though the start state is not. Make them alike: "
        "both of tuples and frozensets, or both of lists, sets and dicts"
    )


def seal(state: Any) -> Any:
    try:
        if isinstance(state, Record):
            freeze(state)
        else:
            hash(state)
    except TypeError:
        raise RuleError(unhashable(state), kind="hashing") from None
    return state
