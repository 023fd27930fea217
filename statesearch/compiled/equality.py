"""Compiled code takes two states for equal if their bytes are. These tests see that Python would agree."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from statesearch.compiled.writes import reach_of
from statesearch.compiler.data.layout import Layout
from statesearch.compiler.data.storage import MUTABLE_COLLECTIONS, Mutable
from statesearch.compiler.refusals import Unsupported
from statesearch.compiler.types.classes import FixedDict, compared_fields, has_identity, is_ordinary, owner_of
from statesearch.core.equality import names_compared
from statesearch.core.snapshot import ATOMS, attributes, held_by
from statesearch.search.constants import objects_in
from statesearch.search.reachable import items_of
from statesearch.search.rules import Rules

_MOST_UNIQUE = 300


def constants_of(rules: Rules) -> Callable[[Any], bool]:
    """The test for an object that a state holds by its identity."""
    capturer = rules.capturer
    return lambda thing: has_identity(type(thing)) and (not capturer or capturer.has_identity(thing))


def _left_out(storage: Mutable) -> set[str]:
    cls = storage.cls
    if not storage.names or has_identity(cls) or issubclass(cls, FixedDict):
        return set()
    if (owner_of(cls, "__eq__") or object).__module__ in ("types", "statesearch.core.record"):
        return set()
    if (compared := compared_fields(cls) or names_compared(cls, storage.names)) is None:
        raise Unsupported(
            f"`{cls.__name__}.__eq__` does more than compare attributes; leave that to `canonical`"
        )
    return set(storage.names).difference(compared)


def has_attributes_left_out(layout: Layout) -> bool:
    return any(map(_left_out, layout.mutables.values()))


def require_equal_bytes(layout: Layout, states: Sequence[Any], must_be_exact: bool) -> None:
    """An attribute that equality leaves out must follow from the rest. For a count, or a goal that
    is a state, it must never change."""
    for storage in layout.mutables.values():
        if not (names := _left_out(storage)):
            continue
        known: dict[Any, Any] = {}
        compared = [name for name in storage.names if name not in names]
        for thing in (part for part in objects_in(*map(held_by, states)) if type(part) is storage.cls):
            held = attributes(thing)
            key = None if must_be_exact else repr([held[name] for name in compared])
            for name in names:
                first = known.setdefault((key, name), held[name])
                if first is not held[name] and repr(first) != repr(held[name]):
                    what = f"`{storage.cls.__name__}.__eq__` leaves out `.{name}`, which changes"
                    raise Unsupported(f"{what}; keep it out of the state, or compare it too")


def shared_classes(layout: Layout, state: Any) -> Iterator[type]:
    """Of the mutable things that a state holds in two places."""
    seen, waiting = set[int](), [held_by(state)]
    while waiting:
        cls = type(thing := waiting.pop())
        is_object = cls not in ATOMS and is_ordinary(cls)
        if cls in ATOMS or (is_object and layout.is_constant(thing)):
            continue
        if id(thing) in seen and (is_object or cls in MUTABLE_COLLECTIONS):
            yield cls
        elif id(thing) not in seen or cls is tuple:
            seen.add(id(thing))
            waiting += [*items_of(thing), *(attributes(thing).values() if is_object else ())]


def constants_of_class(rules: Rules, cls: type) -> list[Any]:
    things = [*reach_of(rules).found.values(), *objects_in(held_by(rules.initial))]
    return list({id(thing): thing for thing in things if type(thing) is cls}.values())


def are_unique(subject: Any, cls: type) -> bool:
    """Is each of a class's objects unequal to all the others, and never copied for a rule?"""
    rules = subject.interpreter.rules
    things = constants_of_class(rules, cls)
    is_kept = not rules.capturer or all(rules.capturer(thing) is thing for thing in things)
    return is_kept and len(things) <= _MOST_UNIQUE and all(things.count(thing) == 1 for thing in things)
