"""Sets, written in the Python that compiles. The functions at the top have no body: the lowering has."""

import sys
from typing import Any

from statesearch.compiler.prelude.py_builtins import any_order, is_iterator, matches


def insert(table: Any, item: Any) -> None:
    """Add a member, even to a frozenset that is being built."""


def position_of(table: Any, key: Any) -> Any:
    """In a set or dict; -1 if it is not there."""


def remove_at(table: Any, position: int) -> None: ...


def clear(table: Any) -> None: ...


def scan(items: Any, wanted: Any) -> int:
    for position, item in enumerate(any_order(items)):
        if matches(item, wanted):
            return position
    return -1


def fill(table: Any, items: Any) -> None:
    for item in any_order(items):
        insert(table, item)


def add(table: Any, item: Any) -> None:
    insert(table, item)


def take_out(table: Any, item: Any) -> bool:
    position = position_of(table, item)
    if position < 0:
        return False
    remove_at(table, position)
    return True


def discard(table: Any, item: Any) -> None:
    take_out(table, item)


def remove(table: Any, item: Any) -> None:
    if not take_out(table, item):
        raise KeyError


def pop(table: Any) -> Any:
    item = next(iter(table))
    remove_at(table, 0)
    return item


def union(result: Any, a: Any, b: Any) -> None:
    fill(result, a)
    fill(result, b)


def intersection(result: Any, a: Any, b: Any) -> None:
    if len(a) < len(b):
        fill(result, (item for item in any_order(a) if item in b))
    else:
        fill(result, (item for item in any_order(b) if item in a))


def intersection_with_items(result: Any, a: Any, items: Any) -> None:
    """Python reads no further once it has all of `a`."""
    for item in items:
        if item in a:
            insert(result, item)
            if len(result) == len(a):
                return


def difference(result: Any, a: Any, b: Any) -> None:
    fill(result, (item for item in any_order(a) if item not in b))


def symmetric_difference(result: Any, a: Any, b: Any) -> None:
    difference(result, a, b)
    difference(result, b, a)


def keep_only(table: Any, items: Any) -> None:
    common = table.intersection(items)
    clear(table)
    fill(table, common)


def discard_all(table: Any, items: Any) -> None:
    for item in items if is_iterator(items) else list(any_order(items)):  # it may be the table itself
        take_out(table, item)


def toggle_all(table: Any, items: Any) -> None:
    for item in any_order(set(items)):
        if not take_out(table, item):
            insert(table, item)


def union_of(sets: Any) -> Any:
    return sets[0].union(item for other in sets[1:] for item in any_order(other))


def intersection_of(sets: Any) -> Any:
    result = sets[0].copy()
    for other in sets[1:]:
        result = result.intersection(other)
    return result


def within(a: Any, b: Any) -> bool:
    return len(a) <= len(b) and all(item in b for item in any_order(a))


def are_disjoint(a: Any, b: Any) -> bool:
    if len(a) < len(b):
        return not any(item in b for item in any_order(a))
    return not any(item in a for item in any_order(b))


def has_all(a: Any, items: Any) -> bool:
    return all(item in a for item in items)


def has_none(a: Any, items: Any) -> bool:
    return not any(item in a for item in items)


def is_among(a: Any, items: Any) -> bool:
    return len(a.intersection(items)) == len(a)


LAZY_RELATIONS = {">=": has_all, "isdisjoint": has_none} | (
    {"<=": is_among} if sys.version_info >= (3, 12) else {}
)
"""For an iterator, of which Python reads no more than it must."""
OPERATORS = {"|": union, "&": intersection, "-": difference, "^": symmetric_difference}
UPDATES = {"|": fill, "&": keep_only, "-": discard_all, "^": toggle_all}
RELATIONS: dict[str, Any] = {
    "==": lambda a, b: len(a) == len(b) and within(a, b),
    "<=": within,
    "<": lambda a, b: len(a) < len(b) and within(a, b),
    ">=": lambda a, b: within(b, a),
    ">": lambda a, b: len(a) > len(b) and within(b, a),
    "isdisjoint": are_disjoint,
}
