"""Taking snapshots of mutable states: what makes two of them equal, and what the rules may not change.

An object whose class has no `__eq__` is compared by identity, as a graph's node should be. If the rules make
objects of that class, as `deepcopy` does, all of them are compared by their attributes.
"""

import dis
from collections import Counter, OrderedDict, deque
from collections.abc import Callable, Hashable, Iterator
from functools import cached_property, lru_cache
from random import Random
from time import perf_counter
from typing import Any, cast

from statesearch.core.errors import RuleError, brief
from statesearch.core.record import Record
from statesearch.core.snapshot import (
    ATOMS,
    Snapshot,
    attributes,
    copy_of,
    is_constant,
    restored,
    slots_of,
)
from statesearch.search.contents import field_names, has_generated_equality
from statesearch.search.loops import Cancelled
from statesearch.search.watchdog import until_overdue

Move = tuple[Any, Any, float]
Expand = Callable[[Any], Iterator[Move]]
_TRIAL_EXPANSIONS, _TRIAL_SECONDS = 20, 1.0
_ADVICE = "make its class a dataclass, or give it `__eq__`"


class _OwnEquality:
    """The key of an unhashable object that has its own `__eq__`."""

    def __init__(self, value: Any, compared: Hashable) -> None:
        self.value, self.compared = value, compared

    def __hash__(self) -> int:
        return hash(self.compared)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _OwnEquality) and bool(self.value == other.value)


class Capturer:
    def __init__(self) -> None:
        self.made: set[type] = set()
        """The classes without `__eq__` of which the rules make objects."""
        self._simple: set[type] = set()  # those of them that have a quicker way to their keys
        self._lasting: dict[int, tuple[Any, Hashable]] = {}
        """The objects that are compared by identity, each with the key of its attributes."""
        self._met: list[Any] = []  # those in the keys that were made last
        self._has_objects = self._is_trial = False

    def capture(self, state: Any) -> Snapshot:
        held = state.held if type(state) is Snapshot else copy_of(state, {})
        return Snapshot(held, self._key(held, ()))

    def try_out(self, expand: Expand, start: Any) -> None:
        """Find the classes that are `made` on a random walk, before any key depends on them."""
        root, random, end = self.capture(start), Random(0), perf_counter() + _TRIAL_SECONDS
        self._remember_met()

        def walk() -> None:
            state = root
            for _ in range(_TRIAL_EXPANSIONS if self._has_objects else 0):
                moves = self.moves(expand, state)
                state = self.capture(random.choice(moves)[1] if moves else root)

        self._is_trial = True
        try:
            until_overdue(walk, lambda: perf_counter() > end)
        except (Exception, Cancelled) as error:  # the search reports it, with the moves that lead there
            if getattr(error, "kind", "") == "changed_parent":  # which it could not see a second time
                raise
        finally:
            self._is_trial = False

    def moves(self, expand: Expand, state: Snapshot) -> list[Move]:
        """Each child is captured as it is yielded, so the rules may go on to change it."""
        self._met = []
        moves = self._captured(expand, state)
        if self._has_objects:
            for snapshot in (state, *(move[1] for move in moves)):
                self._require_unchanged(snapshot)
            if new := {id(thing): thing for thing in self._met if id(thing) not in self._lasting}:
                return self._sort_out(new, expand, state) or moves
        return moves

    def _captured(self, expand: Expand, state: Snapshot) -> list[Move]:
        return [
            (snapshot if action is child else copy_of(action, {}), snapshot, value)
            for action, child, value in expand(restored(state))
            for snapshot in [self.capture(child)]
        ]

    def _sort_out(self, new: dict[int, Any], expand: Expand, state: Snapshot) -> list[Move] | None:
        """An object that a second expansion gives too was there before. Returns new moves if keys changed."""
        self._met = []
        self._captured(expand, state)
        made = {type(thing) for thing in self._met if id(thing) not in new and id(thing) not in self._lasting}
        if not made:
            self._remember_met()
            return None
        late = made & {type(thing) for thing, _ in self._lasting.values()}
        if late and not self._is_trial:
            raise RuleError(
                f"the rules make a {min(cls.__name__ for cls in late)} here, but earlier ones were compared "
                f"by identity; {_ADVICE}",
                kind="hashing",
            )
        self.made |= made
        self._simple |= set(filter(_holds_only_its_dict, made))
        return self.moves(expand, self.capture(state))

    def _remember_met(self) -> None:
        for thing in list(self._met):
            if id(thing) not in self._lasting and type(thing) not in self.made:
                self._lasting[id(thing)] = thing, self._attributes(thing, ())

    def _require_unchanged(self, state: Snapshot) -> None:
        """Objects without `__eq__` are shared among the states."""
        first = len(self._met)
        is_same = self._key(state.held, ()) == state.key
        met = self._met[first:]
        for thing in met:
            if known := self._lasting.get(id(thing)):
                is_same = is_same and self._attributes(thing, ()) == known[1]
        del self._met[first:]  # what those link to is no part of the state
        if not is_same:
            names = " or ".join(sorted({cls.__name__ for cls in (*self.made, *map(type, met))}))
            raise RuleError(
                f"the rules changed a {names} that other states share. Change a `deepcopy`, {_ADVICE}",
                kind="changed_parent",
            )

    def _key(self, value: Any, above: tuple[int, ...]) -> Hashable:
        """`above` has the ids of the values that hold this one."""
        kind: Any = type(value)
        if kind in ATOMS:
            return value  # type: ignore[no-any-return]
        if kind in self._simple and ATOMS.issuperset(map(type, (held := value.__dict__).values())):
            return _flat_key(kind, *held.items())
        if id(value) in above:
            return "a cycle", len(above) - above.index(id(value)), Snapshot
        above, equality = (*above, id(value)), kind.__eq__
        if kind is list or kind is tuple:
            return kind, *self._keys(value, above)
        if equality is object.__eq__:
            return self._object(value, above)
        if equality in _CONTAINERS:
            # A subclass's attributes count too. To merge states that differ in them could lose the optimum.
            key, more = self._container(value, _CONTAINERS[equality], above), self._attributes(value, above)
            return (key, more) if more else key
        if not isinstance(value, Record) and has_generated_equality(kind):
            return kind, *self._keys([getattr(value, name) for name in field_names(kind)], above)
        if kind.__hash__ is not None:
            return value  # type: ignore[no-any-return]
        if isinstance(value, bytearray) or hasattr(value, "tolist"):
            return kind, self._key(list(value) if isinstance(value, bytearray) else value.tolist(), above)
        return _OwnEquality(value, frozenset(self._keys(_surely_compared(value), above)))

    def _keys(self, items: Any, above: tuple[int, ...]) -> Any:
        return items if ATOMS.issuperset(map(type, items)) else [self._key(item, above) for item in items]

    def _container(self, value: Any, builtin: type, above: tuple[int, ...]) -> Hashable:
        if isinstance(value, dict):
            pairs = zip(self._keys(value.keys(), above), self._keys(value.values(), above), strict=True)
            kept = (pair for pair in pairs if builtin is not Counter or pair[1] != 0)
            return dict, (tuple if builtin is OrderedDict else frozenset)(kept)
        keys = self._keys(value, above)
        return (set, frozenset(keys)) if builtin is set else (builtin, *keys)

    def _object(self, value: Any, above: tuple[int, ...]) -> Hashable:
        kind: Any = type(value)
        if kind in self.made:
            return kind, self._attributes(value, above)
        if not (kind is object or is_constant(value)):
            if isinstance(value, Iterator) or _has_hidden_data(kind):
                raise RuleError(f"a state holds {brief(value)}, which cannot be compared", kind="hashing")
            self._has_objects = True
            self._met.append(value)
        return value  # type: ignore[no-any-return]

    def _attributes(self, value: Any, above: tuple[int, ...]) -> Hashable:
        held = attributes(value)
        if caches := _caches(cast(type, type(value))):
            held = {name: item for name, item in held.items() if name not in caches}
        return frozenset(zip(held, self._keys(held.values(), above), strict=True))


_CONTAINERS: dict[Any, type] = {
    cls.__eq__: cls for cls in (list, tuple, deque, dict, OrderedDict, Counter, set)
} | {frozenset.__eq__: set}


def _holds_only_its_dict(kind: type) -> bool:
    return bool(kind.__dictoffset__) and not (slots_of(kind) or _caches(kind))


@lru_cache(maxsize=1 << 14)
def _flat_key(kind: Any, *named: tuple[str, Hashable]) -> Hashable:
    """Most such objects are alike, and can share their key."""
    return kind, frozenset(named)


@lru_cache(maxsize=256)
def _caches(kind: type) -> frozenset[str]:
    members = (item for cls in kind.__mro__ for item in vars(cls).items())
    return frozenset(name for name, member in members if isinstance(member, cached_property))


@lru_cache(maxsize=256)
def _has_hidden_data(kind: type) -> bool:
    """Does it derive from a class that is written in C, such as `random.Random`?"""
    makers = (vars(cls).get("__new__") for cls in kind.__mro__[:-1])
    return any(maker and not isinstance(maker, staticmethod) for maker in makers)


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
