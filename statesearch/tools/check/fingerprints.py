"""Comparing what the rules say of a state in two runs, whatever the order of its sets and of its moves."""

import hashlib
from collections.abc import Collection, Iterator, Sequence
from enum import Enum
from typing import Any, NamedTuple

from statesearch.core.errors import FaultKind, brief
from statesearch.core.record import Record
from statesearch.core.snapshot import ATOMS
from statesearch.search.contents import likely_members
from statesearch.search.rules import Rules

_MAX_NESTING = 12
ADVICE = "Where the order of a set matters, take `sorted(...)` of it; and use neither `hash()` nor `random`"


class Seen(NamedTuple):
    """A state as one run saw it. The digests do not depend on the hash seed."""

    state: str
    representative: str = ""
    moves: Sequence[str] = ()
    """The digests of each move's state and value, sorted. An action changes no result."""
    ending: str = ""
    actions: str = ""
    error: str = ""


def observe(rules: Rules, state: Any, moves: Sequence[tuple[Any, Any, float]]) -> Seen:
    return Seen(
        digest(state),
        digest(rules.representative(state)) if rules.canonical else "",
        sorted(digest((child, value)) for _, child, value in moves),
        digest((rules.ending(state), rules.estimate(state))),
        brief(sorted((_steady(move[0]) for move in moves), key=repr), 200),
    )


def difference(first: Seen, other: Seen, when: str) -> tuple[FaultKind, str] | None:
    """The fault, if two runs differ. `when` says what set them apart."""
    if first.error != other.error:
        return "hashing", f"the rules differ {when}; one run fails: {first.error or other.error}"
    if first.state != other.state:
        return "hashing", f"this state is built differently {when}. {ADVICE}"
    if first.moves != other.moves:
        if first.actions == other.actions:
            return "hashing", f"the same moves lead to different states or values {when}. {ADVICE}"
        return "move_order", f"the moves differ {when}: {first.actions} and {other.actions}. {ADVICE}"
    if first.representative != other.representative:
        return "hashing", f"`canonical` picks different representatives {when}. {ADVICE}"
    if first.ending != other.ending:
        return "hashing", f"`is_goal`, `final_value` or `bound` answers differently {when}. {ADVICE}"
    return None


def digest(value: Any) -> str:
    return hashlib.blake2b(repr(_steady(value)).encode(), digest_size=8).hexdigest()


def set_orders(value: Any, depth: int = 0) -> Iterator[tuple[Any, ...]]:
    """The items of each set in a value, in the order in which a loop would meet them."""
    if type(value) in ATOMS or isinstance(value, Enum) or callable(value) or depth > _MAX_NESTING:
        return
    if isinstance(value, set | frozenset):
        yield tuple(value)
    elif not isinstance(value, list | tuple):
        value, depth = _fields(value, depth)
    if not ATOMS.issuperset(map(type, value)):
        for item in value:
            yield from set_orders(item, depth + 1)


def _steady(value: Any, depth: int = 0) -> Any:
    """A value as plain data without addresses, cached hashes, the order of sets, or the rounding of sums."""
    if value is None or isinstance(value, int | str | bytes):
        return value
    if isinstance(value, float):
        return float(f"{value:.9g}")
    if isinstance(value, Enum):
        return value.name
    if depth > _MAX_NESTING:
        return "..."
    if isinstance(value, list | tuple):
        return tuple([item if type(item) is int else _steady(item, depth + 1) for item in value])
    if isinstance(value, set | frozenset | dict):
        items = value.items() if isinstance(value, dict) else value
        return sorted((_steady(item, depth + 1) for item in items), key=repr)
    if isinstance(value, complex):
        return _steady(value.real), _steady(value.imag)
    if isinstance(value, type) or callable(value):
        return getattr(value, "__name__", type(value).__name__)
    fields, depth = _fields(value, depth)
    return _steady(list(fields), depth)


def _fields(value: Any, depth: int) -> tuple[Collection[Any], int]:
    """What an object holds, and the depth at which that counts as lying."""
    # An object may point at its whole world, so only what lies near it counts.
    return likely_members(value), depth + 1 if isinstance(value, Record) else max(depth + 1, _MAX_NESTING - 3)
