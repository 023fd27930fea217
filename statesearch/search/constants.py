"""The objects in states that are not copied: those that the rules also reach otherwise, and never change."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from copy import copy
from enum import Enum
from functools import cached_property
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

from statesearch.core.problem import Problem
from statesearch.core.record import Record
from statesearch.core.snapshot import ATOMS, attributes
from statesearch.core.values import Sentinel
from statesearch.search.reachable import COLLECTIONS, Reach, items_of
from statesearch.search.state_keys import is_cached

NEVER_COPIED = (Enum, type, ModuleType, FunctionType, BuiltinFunctionType, Problem, Record, Sentinel)
_CHANGEABLE = (list, set, dict, deque, bytearray)
_CACHE = re.compile("hash|cache|memo")
_FEW = 100  # objects, which can all be looked at after each expansion


def visible_attributes(thing: Any, held: dict[str, Any] | None = None) -> dict[str, Any]:
    """Less what looks like a cache."""
    items = (attributes(thing) if held is None else held).items()
    return {name: item for name, item in items if not (is_cached(type(thing), name) or _CACHE.search(name))}


def objects_in(*roots: Any) -> Iterator[Any]:
    """Each object once, short of numbers and text."""
    seen, waiting = set[int](), list(roots)
    while waiting:
        thing = waiting.pop()
        if not (type(thing) in ATOMS or id(thing) in seen or isinstance(thing, NEVER_COPIED)):
            seen.add(id(thing))
            yield thing
            waiting += [*items_of(thing), *(() if type(thing) in COLLECTIONS else attributes(thing).values())]


def _is_array(thing: Any) -> bool:
    return hasattr(type(thing), "tobytes") and hasattr(type(thing), "__setitem__")


class Image:
    """What an object holds, one level deep."""

    def __init__(self, thing: Any) -> None:
        self.thing = thing
        self.named = {} if type(thing) in COLLECTIONS else dict(attributes(thing))
        self.builtin: Any = next((cls for cls in _CHANGEABLE if isinstance(thing, cls)), None)
        self.items: Any = self.builtin(thing) if self.builtin else copy(thing) if _is_array(thing) else None
        self.parts = [*items_of(thing), *(visible_attributes(thing).values() if self.named else ())]

    @property
    def is_mutable(self) -> bool:
        is_frozen = getattr(getattr(self.thing, "__dataclass_params__", None), "frozen", False)
        return self.items is not None or bool(self.named and not is_frozen)

    def has_changed(self) -> bool:
        thing, items = self.thing, self.items
        try:
            if items is not None and (
                self.builtin.__ne__(thing, items) if self.builtin else thing.tobytes() != items.tobytes()
            ):
                return True
            if type(thing) in COLLECTIONS or attributes(thing) == self.named:
                return False
            return visible_attributes(thing) != visible_attributes(thing, self.named)
        except Exception:  # only values that are not the same object get compared
            return True

    def restore(self) -> None:
        thing = self.thing
        for name in attributes(thing).keys() - self.named.keys():
            object.__delattr__(thing, name)
        for name, held in self.named.items():
            object.__setattr__(thing, name, held)
        if isinstance(thing, dict | set | deque):
            thing.clear()
            (thing.extend if isinstance(thing, deque) else thing.update)(self.items)
        elif self.items is not None:
            thing[:] = self.items


class Constants:
    def __init__(self, rules: Iterable[Any]) -> None:
        self._rules = rules
        self.made: set[type] = set()
        """The classes without `__eq__` whose objects the rules make or change."""
        self.written: dict[int, Any] = {}
        self.anonymous: dict[int, Any] = {}
        """Parts of the start and the goal that the rules replace with copies. They go by their contents."""
        self.images: dict[int, Image] = {}
        """Of each constant that a state has held, and of all that it holds."""
        self.unknown: list[Any] = []
        """Objects that were taken for constants just now, though the rules may have made them."""

    @cached_property
    def _reach(self) -> Reach:
        return Reach(self._rules)

    @cached_property
    def named(self) -> dict[int, Any]:
        return self._reach.found

    @cached_property
    def are_like_their_copies(self) -> bool:
        """Rules that copy whole states cannot count on a constant to stay in one."""
        return "deepcopy" in self._reach.names and not self._reach.asks_identity

    def includes(self, thing: Any) -> bool:
        if id(thing) in self.written:
            return False
        kind: Any = type(thing)
        if id(thing) not in self.named:
            if kind.__eq__ is not object.__eq__ or kind in self.made:
                return False
            if id(thing) not in self.images:
                self.unknown.append(thing)
        if id(thing) not in self.images:
            self.watch(thing)
        return True

    def has_identity(self, thing: Any) -> bool:
        """For an object without `__eq__`. If not, it goes by its contents."""
        if type(thing) not in self.made:
            return True
        if self.are_like_their_copies:
            return False
        return id(thing) in self.named and id(thing) not in self.written and id(thing) not in self.anonymous

    def watch(self, root: Any) -> None:
        waiting = [root]
        while waiting:
            thing = waiting.pop()
            if not (type(thing) in ATOMS or id(thing) in self.images or isinstance(thing, NEVER_COPIED)):
                self.images[id(thing)] = image = Image(thing)
                waiting += image.parts

    def changed(self, nearby: Iterable[Any] | None = None) -> list[Image]:
        """Among many constants, only those `nearby` are looked at, with their own parts."""
        images: Iterable[Image] = self.images.values()
        if nearby is not None and len(self.images) > _FEW:
            own = [self.images[id(thing)] for thing in nearby if id(thing) in self.images]
            images = own + [
                self.images[id(part)] for image in own for part in image.parts if id(part) in self.images
            ]
        return list(filter(Image.has_changed, images))

    def undo(self, changed: list[Image]) -> None:
        """What was changed is no constant, and nor is any that holds it."""
        holders: dict[int, list[Image]] = {}
        for image in self.images.values():
            for part in image.parts:
                holders.setdefault(id(part), []).append(image)
        for image in (changed := changed + self.changed()):
            image.restore()
        for image in changed:
            self.written[id(image.thing)] = image.thing
            self.made.add(type(image.thing))
            changed += holders.pop(id(image.thing), ())
