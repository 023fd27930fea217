"""Keys for mutable states. Objects without `__eq__` go by their contents, and all else as `==` does."""

from collections import Counter, OrderedDict, deque
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property, lru_cache
from types import MethodType, SimpleNamespace
from typing import Any, cast

from statesearch.core.annotations import per_class
from statesearch.core.equality import names_compared
from statesearch.core.places import users_code
from statesearch.core.record import Record, freeze
from statesearch.core.snapshot import ATOMS, attributes
from statesearch.search.contents import field_names, has_generated_equality

_CONTAINERS: dict[Any, type] = {
    cls.__eq__: cls for cls in (list, tuple, deque, dict, OrderedDict, Counter, set)
} | {frozenset.__eq__: set}
_AGAIN = "met before"


def key_of(state: Any, has_identity: Callable[[Any], bool]) -> Hashable:
    """Which places hold the same object counts too, for objects that go by their contents."""
    key = (keys := _Keys(has_identity)).of(state)
    return _Keys(has_identity, {}).of(state) if keys.meets_one_twice else key


class _Keys:
    def __init__(self, has_identity: Callable[[Any], bool], numbers: dict[int, int] | None = None) -> None:
        """With `numbers`, objects are numbered as they are met, so sets and dicts go in a fixed order."""
        self.has_identity, self.numbers = has_identity, numbers
        self._above, self._met = list[int](), dict[int, Hashable]()
        self.meets_one_twice = False

    def of(self, value: Any) -> Hashable:
        kind: Any = type(value)
        above = self._above
        if kind in ATOMS:
            return cast(Hashable, value)
        if (kind is list or kind is tuple) and ATOMS.issuperset(map(type, value)):
            return kind, *value
        if kind.__eq__ is object.__eq__:
            return cast(Hashable, value) if self.has_identity(value) else self._object(value)
        if id(value) in above:
            return _AGAIN, len(above) - above.index(id(value))
        above.append(id(value))
        key = (kind, *map(self.of, value)) if kind is list or kind is tuple else self._other(value, kind)
        above.pop()
        return key

    def _each(self, items: Any) -> Iterable[Hashable]:
        return items if ATOMS.issuperset(map(type, items)) else list(map(self.of, items))

    def _object(self, value: Any) -> Hashable:
        if id(value) in self._met:
            self.meets_one_twice = True
            return self._met[id(value)] if self.numbers is None else (_AGAIN, self.numbers[id(value)])
        if self.numbers is not None:
            self.numbers[id(value)] = len(self.numbers)
        self._met[id(value)], held = _AGAIN, attributes(value)
        names = _in_order(cast(type, type(value)), tuple(held))
        key = self._met[id(value)] = (
            cast(Any, type(value)),
            names,
            *self._each([held[name] for name in names]),
        )
        return key

    def _other(self, value: Any, kind: Any) -> Hashable:
        if kind.__eq__ in _CONTAINERS:
            # A subclass's attributes count too. To merge states that differ in them could lose the optimum.
            key, more = self._container(value, _CONTAINERS[kind.__eq__]), attributes(value)
            return (key, self.of(more)) if more else key
        if isinstance(value, Record):
            freeze(value)
            return value
        if has_generated_equality(kind):
            return kind, *self._each([getattr(value, name) for name in field_names(kind)])
        if kind is SimpleNamespace:
            return kind, self.of(vars(value))
        if kind is MethodType:
            return value.__func__, self.of(value.__self__)
        if kind.__hash__ is not None:
            return cast(Hashable, value)
        if isinstance(value, bytearray) or hasattr(value, "tolist"):
            return kind, self.of(list(value) if isinstance(value, bytearray) else value.tolist())
        held = attributes(value)
        names = sorted(held.keys() & (names_compared(kind, tuple(held)) or ()))
        return _OwnEquality(value, key_of([held[name] for name in names], self.has_identity))

    def _container(self, value: Any, builtin: type) -> Hashable:
        if not isinstance(value, dict):
            return (set, self._unordered(value)) if builtin is set else (builtin, *self._each(value))
        pairs = [pair for pair in value.items() if pair[1] != 0] if builtin is Counter else value.items()
        return dict, tuple(self._each(pairs)) if builtin is OrderedDict else self._unordered(pairs)

    def _unordered(self, items: Any) -> Hashable:
        if self.numbers is not None:
            return tuple(
                map(self.of, sorted(items, key=lambda item: hash(_Keys(self.has_identity).of(item))))
            )
        keys = frozenset(listed := self._each(items))
        return keys if len(keys) == len(items) else frozenset(Counter(listed).items())


@lru_cache(maxsize=1024)
def _in_order(kind: type, names: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted(name for name in names if not is_cached(kind, name)))


@per_class
def is_cached(kind: type, name: str) -> bool:
    return isinstance(getattr(kind, name, None), cached_property)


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
