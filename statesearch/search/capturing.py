"""Snapshots of unhashable states: their keys, and the test that no rule has changed one.

The rules get the very objects that they yielded. A copy would not do, since rules use `is`, and objects share
parts with each other and with the problem.
"""

import dis
from collections import Counter, OrderedDict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from enum import Enum
from functools import cached_property, lru_cache
from types import ModuleType, SimpleNamespace
from typing import Any, cast

from statesearch.core.errors import RuleError, brief
from statesearch.core.places import users_code
from statesearch.core.record import Record, freeze
from statesearch.core.snapshot import ATOMS, Snapshot, attributes
from statesearch.search.contents import field_names, has_generated_equality

Move = tuple[Any, Any, float]
_CONTAINERS: dict[Any, type] = {
    cls.__eq__: cls for cls in (list, tuple, deque, dict, OrderedDict, Counter, set)
} | {frozenset.__eq__: set}
_LINKS = 3  # from object to object, within which a change is noticed


def capture(state: Any) -> Snapshot:
    return state if type(state) is Snapshot else Snapshot(state, (keys := _Keys()).of(state), keys.is_partial)


def reading(rule: Callable[[Any], Any], name: str) -> Callable[[Snapshot], Any]:
    """A rule that takes snapshots."""

    def call(state: Snapshot) -> Any:
        result = rule(state.held)
        if _Keys().of(state.held) != state.key:
            raise _changed(f"`{name}` changed the state it was given, which other branches share")
        return result

    return call


def expanding(moves_of: Callable[[Any], Iterator[Move]], name: str, state: Snapshot) -> list[Move]:
    """The moves from a snapshot, to snapshots."""
    before, moves, yielded = _in_full(state), [], []
    for action, child, value in moves_of(state.held):
        moves.append((action, capture(child), value))
        yielded.append(_in_full(moves[-1][1]))
    if _Keys(_LINKS).of(state.held) != before or (state.is_partial and _Keys().of(state.held) != state.key):
        raise _changed(f"`{name}` changed the state it was given, which other branches share")
    if any(_Keys(_LINKS).of(move[1].held) != key for move, key in zip(moves, yielded, strict=True)):
        raise _changed(f"`{name}` changed a state after it had yielded it")
    return moves


def _in_full(state: Snapshot) -> Hashable:
    return _Keys(_LINKS).of(state.held) if state.is_partial else state.key


def require_repeatable(children: Iterable[Snapshot], again: Iterable[Snapshot]) -> None:
    if set(children) != set(again):
        raise RuleError(
            "a move that is made twice gives unequal states, so a state that is met again is not recognised. "
            "Each object in it needs `__eq__`, as a dataclass has",
            kind="hashing",
        )


def _changed(what: str) -> RuleError:
    return RuleError(f"{what}. Build each child from a `deepcopy`", kind="changed_parent")


class _Keys:
    def __init__(self, links: int = 0) -> None:
        """With `links`, a key also shows the attributes of objects that equality does not look into."""
        self.links, self._above = links, list[int]()
        self.is_partial = False
        """There is such an object."""

    def of(self, value: Any) -> Hashable:
        kind, above = type(value), self._above
        if kind in ATOMS:
            return cast(Hashable, value)
        if id(value) in above:
            return Snapshot, len(above) - above.index(id(value))  # a cycle
        above.append(id(value))
        key = (kind, *self._each(value)) if kind is list or kind is tuple else self._other(value, kind)
        above.pop()
        return key

    def _each(self, items: Any) -> Iterable[Hashable]:
        return items if ATOMS.issuperset(map(type, items)) else list(map(self.of, items))

    def _other(self, value: Any, kind: Any) -> Hashable:
        equality = kind.__eq__
        if equality is object.__eq__:
            if isinstance(value, Iterator):
                raise RuleError(f"a state holds {brief(value)}, which changes as it is read", kind="hashing")
            is_constant = isinstance(value, Enum | type | ModuleType)
            return value if is_constant else self._opaque(value, value)
        if equality in _CONTAINERS:
            # A subclass's attributes count too. To merge states that differ in them could lose the optimum.
            key, more = self._container(value, _CONTAINERS[equality]), attributes(value)
            return (key, self.of(more)) if more else key
        if isinstance(value, Record):
            freeze(value)
            return value
        if has_generated_equality(kind):
            return kind, *self._each([getattr(value, name) for name in field_names(kind)])
        if kind is SimpleNamespace:
            return kind, self.of(vars(value))
        if kind.__hash__ is not None:
            return self._opaque(value, value)
        if isinstance(value, bytearray) or hasattr(value, "tolist"):
            return kind, self.of(list(value) if isinstance(value, bytearray) else value.tolist())
        return self._opaque(value, _OwnEquality(value, frozenset(self._each(_surely_compared(value)))))

    def _container(self, value: Any, builtin: type) -> Hashable:
        if isinstance(value, dict):
            pairs = zip(self._each(value.keys()), self._each(value.values()), strict=True)
            kept = (pair for pair in pairs if builtin is not Counter or pair[1] != 0)
            return dict, (tuple if builtin is OrderedDict else frozenset)(kept)
        return (set, frozenset(self._each(value))) if builtin is set else (builtin, *self._each(value))

    def _opaque(self, value: Any, key: Hashable) -> Hashable:
        self.is_partial = True
        if not self.links:
            return key
        self.links -= 1
        caches = _cached_properties(cast(type, type(value)))
        held = [item for name, item in attributes(value).items() if name[0] != "_" and name not in caches]
        key = id(value), *self._each(held)
        self.links += 1
        return key


@lru_cache(maxsize=256)
def _cached_properties(kind: type) -> frozenset[str]:
    members = (item for cls in kind.__mro__ for item in vars(cls).items())
    return frozenset(name for name, member in members if isinstance(member, cached_property))


class _OwnEquality:
    """The key of an unhashable object that has its own `__eq__`."""

    def __init__(self, value: Any, compared: Hashable) -> None:
        self.value, self.compared = value, compared

    def __hash__(self) -> int:
        return hash(self.compared)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, _OwnEquality) or self.compared != other.compared:
            return False
        with users_code():
            return self.value is other.value or bool(self.value == other.value)


@lru_cache(maxsize=256)
def _names_compared(kind: type) -> set[str] | None:
    """What its `__eq__` reads besides the class. None if it computes with that, and so may ignore some."""
    code = getattr(kind.__eq__, "__code__", None)
    if not code or any(step.opname.startswith(("BINARY", "MAKE")) for step in dis.get_instructions(code)):
        return None
    return set(code.co_names) - {"isinstance", "type", "__class__", "NotImplemented", kind.__name__}


def _surely_compared(value: Any) -> list[Any]:
    """Attributes in which equal objects agree, to hash them by."""
    names, held = _names_compared(cast(type, type(value))), attributes(value)
    if names and names <= {"vars", "__dict__"}:
        return list(held.values())
    return [held[name] for name in names] if names and names <= held.keys() else []
