"""Globals, and attributes of constants, that the rules write to.

Each call of a rule has variables of its own for them. So nothing may be read that an earlier call wrote: a
name is bound or cleared first, and the items of a list are either written first, or put back as they were.
"""

from collections import defaultdict, deque
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from statesearch.compiler.data.storage import Storage
from statesearch.compiler.frontend.frames import Lowerer, Variable
from statesearch.compiler.lowering import scratch
from statesearch.compiler.lowering.context import Shared, Unit
from statesearch.compiler.operations import comparisons, sequences
from statesearch.compiler.operations.copying import deep_copy
from statesearch.compiler.refusals import Unsafe
from statesearch.compiler.types.facts import INTERPRETS, MAY_WRITE, UNSAFE
from statesearch.compiler.types.kinds import Known, Scratch, View
from statesearch.compiler.types.values import NONE, Value

_ADVICE = "keep it in the state, or use `@cache` to remember results"


def _claim(cx: Lowerer, key: Hashable, name: str) -> Variable:
    if not cx.frame.is_users:
        raise Unsafe(f"the rules change `{name}`, which is not a local variable; {_ADVICE}")
    if key not in cx.facts.scratch_space:
        cx.facts.scratch_space[key], cx.facts.stale = name, True
    if key not in cx.frame.shared:
        cx.fail("a global turns out to be written")
    return cx.frame.shared[key]


def write(cx: Lowerer, key: Hashable, name: str, value: Value) -> None:
    _claim(cx, key, name).write(value)


def read(cx: Lowerer, key: Hashable, origin: Shared) -> Value:
    name = origin.name
    if key not in cx.frame.shared:
        if isinstance((value := origin.constant()).type, View | Known) or value.type.held:
            cx.unit.origins[key] = origin
        return value
    cx.facts.learn(("uses", cx.frame.shared[key].key))
    cx.unit.last_uses[key] = cx.place
    if not cx.frame.shared[key].is_written:
        raise Unsafe(f"the rules change `{name}`, and read what an earlier move left in it; {_ADVICE}")
    return cx.frame.shared[key].read()


def clear(cx: Lowerer, key: Hashable, name: str, thing: Any) -> Value | None:
    """The container that `name.clear()` is about to empty, which is a new one the first time."""
    if type(thing) not in (list, set, dict, deque, defaultdict) or cx.facts.holds(("in place", key)):
        return None
    cx.unit.origins.setdefault(key, Shared(name, lambda: NONE, lambda: thing))
    cx.facts.learn(("is cleared", key))
    variable, factory = _claim(cx, key, name), getattr(thing, "default_factory", None)
    cx.facts.learn(("uses", variable.key))
    is_set = variable.is_set()
    new = Scratch(cx.facts.items_at((key, "cleared")), type(thing), factory)
    cx.code.when(is_set, None, lambda: variable.write(scratch.new_list(cx, new)))
    return variable.read()


def _holds(kind: Any, target: Any) -> bool:
    inner = getattr(kind, "item", None)
    return inner is target or (isinstance(inner, Storage) and _holds(inner, target))


def claim_owner(cx: Lowerer, target: Value) -> None:
    """A table is written to. If it is a global or lies in one, the next pass gives each move a copy."""
    for key, (name, constant, thing) in (
        cx.unit.origins.items() if cx.frame.is_users or cx.frame.is_prelude else ()
    ):
        kind = constant().type
        is_whole = kind == target.type and isinstance(kind, Known)
        if is_whole or (isinstance(target.type, View) and _holds(kind, target.type.item)):
            if isinstance(thing(), dict | set) and len(thing()) and not cx.facts.holds(("is cleared", key)):
                return  # a memo
            cx.facts.scratch_space[key], cx.facts.stale = name, True
            cx.facts.learn(("in place", key))


def _forget_items(cx: Lowerer, value: Value, key: Hashable) -> None:
    """Mark the items of the innermost lists as unwritten."""
    kind = value.type
    if not isinstance(kind, Scratch) or kind.cls is not list:
        return
    length = scratch.header_word(cx, value, scratch.LENGTH)
    if sequences.class_of(Value(scratch.item_type(cx, value) or NONE.type)) is list:
        cx.repeat(length, lambda at: _forget_items(cx, scratch.list_item(cx, value, at), key))
    elif scratch.item_type(cx, value):
        cx.facts.stale |= not kind.items.root.scratch_space
        kind.items.root.scratch_space = key
        cx.repeat(length, lambda at: scratch.set_written(cx, value, at, False))


def _require_same_shape(cx: Lowerer, now: Value, before: Value, reason: str) -> None:
    if sequences.class_of(now) is not list:
        return cx.check(comparisons.compare(cx, "==", now, before), reason, UNSAFE)
    ours, theirs = sequences.indexed(cx, now), sequences.indexed(cx, before)
    cx.check(cx.code.compare("eq", length := ours.length(), theirs.length()), reason, UNSAFE)
    if sequences.class_of(Value(scratch.item_type(cx, now) or NONE.type)) is list:
        cx.repeat(length, lambda at: _require_same_shape(cx, ours.item(at), theirs.item(at), reason))


@contextmanager
def one_call(cx: Lowerer, rule: str) -> Iterator[None]:
    """Around a call of a rule, and the use of its result."""
    shared, copies = dict[Hashable, Variable](), dict[Hashable, Value]()
    for key, name in cx.facts.scratch_space.items():
        reason = f"the rules change `{name}`, and read what an earlier move left in it; {_ADVICE}"
        shared[key] = variable = Variable(cx, (rule, key), name, reason)
        variable.clear()
        if cx.facts.holds(("in place", key)) and cx.facts.holds(("uses", variable.key)):
            outer, cx.site = cx.site, key
            copies[key], cx.site = deep_copy(cx, cx.unit.origins[key].constant()), outer
            if not cx.facts.holds(("is restored", name)):
                _forget_items(cx, copies[key], name)
            variable.write(copies[key])
    with cx.inside(replace(cx.frame, shared=shared)):
        yield
    for key, copy in copies.items() if cx.code.current else ():
        name, before = cx.facts.scratch_space[key], cx.unit.origins[key].constant()
        cx.place = cx.unit.last_uses.get(key, cx.place)
        reason = f"the rules change `{name}`, and leave something in it for the next move; {_ADVICE}"
        if cx.facts.holds(("is restored", name)):
            cx.check(comparisons.compare(cx, "==", copy, before), reason, UNSAFE)
        else:
            _require_same_shape(cx, copy, before, reason)


def _containers_in(thing: Any, depth: int = 4) -> Iterator[int]:
    if isinstance(thing, list | tuple | set | dict | deque) and depth:
        yield from () if isinstance(thing, tuple) else [id(thing)]
        for item in thing.values() if isinstance(thing, dict) else thing:
            yield from _containers_in(item, depth - 1)


def require_one_name_each(unit: Unit) -> None:
    """By another name, a container that is written to would be read as a constant."""
    flags, origins = unit.facts.flags, unit.origins
    if unit.facts.scratch_space and (MAY_WRITE in flags or INTERPRETS in flags):
        name = next(iter(unit.facts.scratch_space.values()))
        raise Unsafe(f"the rules change `{name}`, which the part of them that runs in Python would not see")
    for key, name in unit.facts.scratch_space.items():
        if key in origins and {("in place", key), ("is cleared", key)} & flags:
            own = set(_containers_in(origins[key].thing()))
            for other in (origin for its_key, origin in origins.items() if its_key != key):
                if not own.isdisjoint(_containers_in(other.thing())):
                    raise Unsafe(
                        f"the rules change `{name}`, and also know it as `{other.name}`; use one name"
                    )
