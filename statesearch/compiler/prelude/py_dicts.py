"""Dicts and counters, written in the Python that compiles."""

from collections.abc import Iterator
from typing import Any

from statesearch.compiler.prelude import py_sets
from statesearch.compiler.prelude.py_builtins import matches


def assign(table: Any, key: Any, value: Any) -> None:
    """Set an item, even of a dict that may not change. The lowering supplies it, as it does the next."""


def is_mapping(thing: Any) -> Any: ...


def fill(table: Any, source: Any) -> None:
    for key, value in source.items() if is_mapping(source) else source:
        assign(table, key, value)


def pairs_to_store(table: Any, drops_zeros: bool) -> Any:
    return [pair for pair in table.items() if pair[1]] if drops_zeros else table.items()


def keeps_order(pairs: Any, ranks: Any) -> bool:
    last = -1
    for key, _ in pairs:
        if (rank := ranks.get(key, -1)) <= last:
            return False
        last = rank
    return True


def from_keys(table: Any, keys: Any, value: Any = None) -> None:
    for key in keys:
        assign(table, key, value)


def setdefault(table: Any, key: Any, default: Any = None) -> Any:
    if key not in table:
        table[key] = default
    return table[key]


def pop(table: Any, key: Any, *default: Any) -> Any:
    if len(default) > 1:
        raise TypeError
    if key in table:
        value = table[key]
        py_sets.remove(table, key)
        return value
    if default:
        return default[0]
    raise KeyError


def popitem(table: Any) -> Any:
    pair = next(reversed(table.items()))
    py_sets.remove_at(table, len(table) - 1)
    return pair


def has_pair(table: Any, pair: Any) -> bool:
    key, value = pair
    return key in table and matches(table[key], value)


def equal(a: Any, b: Any) -> bool:
    return len(a) == len(b) and all(has_pair(b, pair) for pair in a.items())


def count(counter: Any, source: Any, sign: int) -> None:
    if is_mapping(source):
        is_copy = sign > 0 and not counter  # the counts are then taken as they are, even if they are bools
        for key, number in source.items():
            counter[key] = number if is_copy else counter[key] + sign * number
    else:
        for item in source:
            counter[item] += sign


def most_common(counter: Any, n: Any = None) -> Any:
    pairs = sorted(counter.items(), key=lambda pair: pair[1], reverse=True)
    return pairs if n is None else pairs[: max(n, 0)]


def elements(counter: Any) -> Iterator[Any]:
    for key, number in counter.items():
        for _ in range(number):
            yield key


def total(counter: Any) -> Any:
    return sum(counter.values())


def combined(result: Any, a: Any, b: Any, combine: Any) -> None:
    """An operator of counters, which keep only positive counts."""
    for key, number in a.items():
        if (new := combine(number, b[key])) > 0:
            assign(result, key, new)
    for key, number in b.items():
        if key not in a and (new := combine(0, number)) > 0:
            assign(result, key, new)


def counts_hold(a: Any, b: Any, relation: Any) -> bool:
    return all(relation(a[key], b[key]) for key in a) and all(relation(a[key], b[key]) for key in b)


COUNTER_OPERATORS: dict[str, Any] = {
    "+": lambda x, y: x + y,
    "-": lambda x, y: x - y,
    "|": lambda x, y: y if x < y else x,
    "&": lambda x, y: x if x < y else y,
}
COUNTER_RELATIONS: dict[str, Any] = {
    "==": lambda x, y: x == y,
    "<=": lambda x, y: x <= y,
    ">=": lambda x, y: x >= y,
}
