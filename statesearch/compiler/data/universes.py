"""The universe of a state's sets: all that they are expected to hold, so that each can be a bit mask."""

from collections.abc import Collection, Hashable
from graphlib import CycleError, TopologicalSorter
from itertools import product
from math import prod
from string import ascii_lowercase, ascii_uppercase, digits
from typing import Any

from statesearch.compiler.types.classes import field_names

MAX_MEMBERS = 512
_MAX_OUTLIERS = 6


def kind_of(member: Any) -> str:
    """Sets whose members are of one kind share a universe."""
    inside = ", ".join(map(kind_of, member)) if isinstance(member, tuple) and len(member) <= 4 else ""
    return f"{type(member).__name__}({inside})"


def _order(member: Any) -> tuple[str, Any]:
    if isinstance(member, tuple | frozenset):
        parts = list(map(_order, member))
        return "row", parts if isinstance(member, tuple) else sorted(parts)
    if isinstance(member, int | float | complex):
        return "number", (member.real, member.imag)
    return "other", member if isinstance(member, str) else repr(member)


def _coordinates(member: Any) -> tuple[int, ...] | None:
    if type(member) is complex and member.real.is_integer() and member.imag.is_integer():
        return int(member.real), int(member.imag)
    parts = member if isinstance(member, tuple) else (member,)
    return parts if all(type(part) is int for part in parts) else None


def _box_around(members: Collection[Any], outliers: int) -> list[Any]:
    """All the ints or cells between those that were seen, and further out after each outlier."""
    points, like = list(map(_coordinates, members)), next(iter(members))
    if None in points or len(set(map(kind_of, members))) > 1 or len({len(p or ()) for p in points}) > 1:
        return []
    sides = []
    for column in zip(*filter(None, points), strict=True):
        low, high = min(column), max(column)
        margin = outliers and outliers + (high - low) // 4
        sides.append(range(max(low - margin, min(low, 0)) if low >= 0 else low - margin, high + margin + 1))
    if prod(side.stop - side.start for side in sides) > min(MAX_MEMBERS, (4 << outliers) * len(members) + 64):
        return []
    if isinstance(like, tuple):
        return [tuple.__new__(type(like), point) for point in product(*sides)]
    return [type(like)(*point) for point in product(*sides)]


def classes_in(value: Any) -> Hashable:
    """Two equal values have the same only if their parts are of the same classes."""
    if type(value) in (int, str):
        return type(value).__name__
    if isinstance(value, frozenset):
        return frozenset((classes_in(member), member) for member in value)
    parts = value if isinstance(value, tuple) else (getattr(value, name) for name in field_names(type(value)))
    return type(value), *map(classes_in, parts)


def universe_for(seen: set[tuple[Hashable, Any]], outliers: int) -> tuple[Any, ...] | None:
    """In order. `seen` has each member after its `classes_in`.

    None if there are too many, if new ones keep turning up, or if one bit would serve two classes.
    """
    members = {member for _, member in seen}
    if len(members) > MAX_MEMBERS or outliers > _MAX_OUTLIERS or len(members) < len(seen):
        return None
    likely = list(_box_around(members, outliers)) if members else []
    for alphabet in map(set, (ascii_lowercase, ascii_uppercase, digits)):
        likely += (
            alphabet if members & alphabet and all(type(m) is str and len(m) == 1 for m in members) else ()
        )
    everything = members.union(likely)
    return tuple(sorted(everything if len(everything) <= MAX_MEMBERS else members, key=_order))


def common_order(rows: list[list[Any]]) -> list[Any] | None:
    """All the keys, in an order that every row keeps to. None if there is none, or they are too many."""
    graph: TopologicalSorter[Any] = TopologicalSorter()
    for row in dict.fromkeys(map(tuple, rows)):
        for at, key in enumerate(row):
            graph.add(key, *row[max(0, at - 1) : at])
    try:
        return order if len(order := list(graph.static_order())) <= 16 * MAX_MEMBERS else None
    except CycleError:
        return None
