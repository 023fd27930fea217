"""The objects in states that are not copied: those that the rules also reach otherwise, and never change."""

import re
from collections import deque
from collections.abc import Iterable, Iterator
from copy import copy
from functools import cached_property
from itertools import islice
from typing import Any

from statesearch.core.snapshot import ATOMS, attributes, equal_only_to_itself
from statesearch.search.reachable import Reach, items_of
from statesearch.search.sealing import COLLECTIONS, NEVER_COPIED
from statesearch.search.state_keys import is_cached

_CHANGEABLE = (list, set, dict, deque, bytearray)
_CACHE = re.compile("^_.*(hash|cache|memo)(?!ry)|cache_*$|^memo$")
_NEAR, _LARGE = 64, 200  # objects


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


def _length(thing: Any) -> int:
    return len(thing) if isinstance(thing, COLLECTIONS) else 0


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
        self.is_thorough = False
        """Every constant is looked at after each move."""
        self._near_looks = 0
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
            if kind.__eq__ is not object.__eq__ or kind in self.made or self._is_assigned_to(thing):
                return False
            if id(thing) not in self.images:
                self.unknown.append(thing)
        if id(thing) not in self.images:
            self.watch(thing)
        return True

    def _is_assigned_to(self, thing: Any) -> bool:
        """Does the rules' code set an attribute like one of its own, outside a constructor?"""
        if id(thing) not in self.images and not self._reach.assigned.isdisjoint(visible_attributes(thing)):
            self.made.add(type(thing))
        return type(thing) in self.made

    def study(self, start: Any) -> None:
        """An object that holds one that is assigned to is no constant. A large part is likely the map."""
        parts = list(objects_in(start))
        unnamed = [part for part in parts if id(part) not in self.named and equal_only_to_itself(part)]
        if any([self._is_assigned_to(part) for part in unnamed]):  # noqa: C419
            for part in unnamed:
                if type(part) not in self.made and any(
                    type(inner) in self.made for inner in islice(objects_in(part), _LARGE)
                ):
                    self.made.add(type(part))
        is_flat = self.made.isdisjoint(map(type, parts))
        for part in parts[1:] if is_flat and len(parts) < 100 * _LARGE else ():
            if (
                isinstance(part, list | dict | set)
                and sum(map(_length, islice(objects_in(part), _LARGE))) > _LARGE
            ):
                self.named[id(part)] = part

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
        """With `nearby`, those are looked at, and the collections that they hold, up to a few.

        All the others are looked at too, as often as that takes no longer on average.
        """
        self._near_looks += 1
        if nearby is None or self.is_thorough or self._near_looks >= len(self.images):
            self._near_looks = 0
            return list(filter(Image.has_changed, self.images.values()))
        images = [self.images[id(thing)] for thing in nearby if id(thing) in self.images]
        for image in islice(images, _NEAR):
            inner = (
                self.images.get(id(part)) for part in image.parts[:_NEAR] if isinstance(part, _CHANGEABLE)
            )
            images += filter(None, inner)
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
