"""Mutable states. Each is copied when it is yielded, and each rule gets a copy of its own."""

import copy
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from operator import is_
from types import MethodType
from typing import Any

from statesearch.core.annotations import per_class
from statesearch.core.equality import names_compared
from statesearch.core.errors import RuleError, brief
from statesearch.core.snapshot import ATOMS, Snapshot, attributes
from statesearch.search.constants import Constants, Image
from statesearch.search.contents import field_names, has_generated_equality
from statesearch.search.reachable import items_of
from statesearch.search.sealing import sort_of
from statesearch.search.state_keys import is_cached, key_of

Move = tuple[Any, Any, float]


@per_class
def _is_simple(kind: Any) -> bool:
    """The commonest case, which has a quick way."""
    is_unusual = any("__slots__" in vars(base) for base in kind.__mro__)
    is_unusual |= any(is_cached(kind, name) for name in dir(kind))
    return sort_of(kind) == "attributes" and kind.__eq__ is object.__eq__ and not is_unusual


@per_class
def _is_history(kind: Any, name: str, held: tuple[str, ...]) -> bool:
    """For a link to another object of the same class, which is likely the parent if equality ignores it."""
    if has_generated_equality(kind):
        return name not in field_names(kind)
    compared = names_compared(kind, held) if kind.__eq__ is not object.__eq__ else None
    return compared is not None and name not in compared


class _Copy:
    """Like `deepcopy`, but it leaves out constants, and runs none of the user's code."""

    def __init__(self, constants: Constants) -> None:
        self.constants, self.twins, self.kept = constants, dict[int, Any](), list[Any]()
        self.has_unsteady_order = False
        """It has met a set of objects, whose order differs from copy to copy."""

    def of(self, value: Any) -> Any:
        kind: Any = type(value)
        if kind in ATOMS:
            return value
        if kind is tuple or kind is frozenset:
            if ATOMS.issuperset(map(type, value)):
                return value
            items = list(map(self.of, value))
            if all(map(is_, items, value)):
                return value
            self.has_unsteady_order |= kind is frozenset
            return kind(items)
        if id(value) in self.twins:
            return self.twins[id(value)]
        if kind is list and id(value) not in self.constants.named:
            twin = self.twins[id(value)] = value[:]
            if not ATOMS.issuperset(map(type, value)):
                twin[:] = [item if item is None else self.of(item) for item in value]
            return twin
        if kind in self.constants.made and id(value) not in self.constants.named and _is_simple(kind):
            twin = self.twins[id(value)] = object.__new__(kind)
            held = value.__dict__
            is_flat = ATOMS.issuperset(map(type, held.values()))
            twin.__dict__.update(held if is_flat else zip(held, map(self.of, held.values()), strict=True))
            return twin
        if (sort := sort_of(kind)) == "kept":
            return value
        if kind is MethodType:
            return MethodType(value.__func__, self.of(value.__self__))
        if sort == "other" and isinstance(value, Iterator):
            raise RuleError(f"a state holds {brief(value)}, which changes as it is read", kind="hashing")
        if self.constants.includes(value):
            self.kept.append(value)
            return value
        twin = self.twins[id(value)] = self._collection(value) if sort == "other" else object.__new__(kind)
        is_same = sort == "frozen"
        for name, item in (held := attributes(value)).items():
            if is_cached(kind, name):  # it may be a view of the original
                continue
            is_kept = type(item) in ATOMS or (type(item) is kind and _is_history(kind, name, tuple(held)))
            object.__setattr__(twin, name, made := item if is_kept else self.of(item))
            is_same = is_same and made is item
        self.twins[id(value)] = twin = value if is_same else twin
        return twin

    def _collection(self, value: Any) -> Any:
        if isinstance(value, tuple | frozenset):
            builtin: Any = tuple if isinstance(value, tuple) else frozenset
            items = list(map(self.of, value))
            is_same = all(map(is_, items, value)) and not attributes(value)
            return value if is_same else builtin.__new__(type(value), items)
        twin = self.twins[id(value)] = copy.copy(value)
        if items := items_of(value):
            twin.clear()
            if isinstance(value, dict):
                for key, item in value.items():
                    twin[self.of(key)] = self.of(item)
            elif isinstance(value, set):
                twin.update(map(self.of, value))
                self.has_unsteady_order |= any(id(item) in self.twins for item in items)
            else:
                twin.extend(list(map(self.of, value)))
        return twin


class Capturer:
    def __init__(self, rules: Iterable[Any]) -> None:
        self.constants = Constants(rules)
        self.lessons = 0
        """How often an object has turned out to be no constant. The keys from before that are out of date."""

    def __call__(self, value: Any) -> Any:
        """A copy."""
        return _Copy(self.constants).of(value)

    def capture(self, state: Any) -> Snapshot:
        if type(state) is Snapshot:
            return state
        return Snapshot(held := self(state), key_of(held, self.has_identity), self)

    def has_identity(self, thing: Any) -> bool:
        kind: Any = type(thing)
        return self.constants.has_identity(thing) or sort_of(kind) == "kept"

    def reading(self, rule: Callable[[Any], Any]) -> Callable[[Snapshot], Any]:
        return partial(self._settled, lambda given, _: rule(given))

    def mapping(self, rule: Callable[[Any], Any]) -> Callable[[Snapshot], Snapshot]:
        """For a rule that gives a state."""
        return partial(self._settled, lambda given, capture: capture(rule(given)))

    def expanding(self, moves_of: Callable[[Any], Iterable[Move]]) -> Callable[[Snapshot], list[Move]]:
        def moves(given: Any, capture: Callable[[Any], Snapshot]) -> list[Move]:
            found = []
            for action, child, value in moves_of(given):
                captured = capture(child)  # a state that stands in for its action may be changed back too
                found.append((captured.held if action is child else action, captured, value))
            return found

        return partial(self._settled, moves, gives_moves=True)

    def _settled(
        self,
        work: Callable[[Any, Callable[[Any], Snapshot]], Any],
        state: Snapshot,
        gives_moves: bool = False,
    ) -> Any:
        """What a rule gives, once it is known which of the objects that it meets are constants.

        A new object is one that the rules make if a second run gives yet another.
        """
        constants, watched, is_second_run = self.constants, len(self.constants.images), False
        changed: list[Image] = []

        def capture(child: Any) -> Snapshot:
            held = (copier := _Copy(constants)).of(child)
            changed.extend(constants.changed(copier.kept) if copier.kept else ())  # it may be undone later
            return Snapshot(held, key_of(held, self.has_identity), self)

        while True:
            given = (parent := _Copy(constants)).of(state.held)
            constants.unknown = []
            try:
                result = work(given, capture)
            finally:
                changed += constants.changed(parent.kept) if parent.kept else ()
                if changed:
                    constants.undo(changed)
                if constants.unknown and is_second_run:
                    constants.made.update(map(type, constants.unknown))
                    while len(constants.images) > watched:
                        constants.images.popitem()
            if changed or (constants.unknown and is_second_run):
                self.lessons, is_second_run = self.lessons + 1, False
                changed.clear()
            elif constants.unknown:
                is_second_run = True
            else:
                is_unsteady = parent.has_unsteady_order and gives_moves
                return sorted(result, key=lambda move: (hash(move[1]), move[2])) if is_unsteady else result

    def look_for_writes(self) -> None:
        """In all the constants, and not only near the states."""
        if changed := self.constants.changed():
            self.constants.undo(changed)
            self.lessons += 1
