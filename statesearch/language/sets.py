"""Sets in the rules. Each is a frozenset, so a state can hold one and nothing that shares one can change it.

Items with equal hashes are easy to make, and a lookup compares them all. So `Meter` admits only sets with few
of them, and can then charge for any later operation by size alone.
"""

import operator
from collections import Counter
from collections.abc import Callable, Collection
from types import NoneType
from typing import Any

from statesearch.core.errors import RuleError
from statesearch.language.limits import MAX_ENTRIES, MAX_SAME_HASH

OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "|": operator.or_,
    "&": operator.and_,
    "-": operator.sub,
    "^": operator.xor,
}
ADVICE_ON = {
    "add": "s |= {x}",
    "discard": "s -= {x}",
    "remove": "s -= {x}",
    "pop": "x = min(s) and then s -= {x}",
    "clear": "s = set()",
    "update": "s |= t",
    "union": "s | t",
    "intersection": "s & t",
    "difference": "s - t",
    "symmetric_difference": "s ^ t",
    "issubset": "s <= t",
    "issuperset": "s >= t",
    "isdisjoint": "not s & t",
}
"""What to write for a method of Python's sets. `s.add(x)` could not reach the other names of the same set."""

_NUMBERS = frozenset({int, bool, float})
_ATOMS = _NUMBERS | {str, NoneType}
_ITEMS = _ATOMS | {tuple, frozenset}
_TOO_MANY = f"this set is past the limit of {MAX_ENTRIES:,} items"
_CROWDED = f"this set is past the limit of {MAX_SAME_HASH} items with the same hash"


def set_from(items: Collection[Any]) -> frozenset[Any]:
    """The set of these items, which is given up as soon as it passes a limit."""
    inner = _crowding_inside(items)
    _refuse_nan(items)
    if len(items) * inner <= MAX_SAME_HASH:
        return frozenset(items)
    members: set[Any] = set()
    crowds: Counter[int] = Counter()
    for item in items:
        if item not in members:
            members.add(item)
            crowds[hashed := hash(item)] += 1
            if crowds[hashed] * inner > MAX_SAME_HASH:
                raise RuleError(_CROWDED)
            if len(members) > MAX_ENTRIES:
                raise RuleError(_TOO_MANY)
    return frozenset(members)


def check_keys(keys: list[Any]) -> None:
    """Check the keys of a mapping before it is built."""
    crowds: dict[int, list[Any]] = {}
    for key in keys:
        if key not in (crowd := crowds.setdefault(hash(key), [])):
            crowd.append(key)
        if len(crowd) > MAX_SAME_HASH:
            raise RuleError(f"this mapping is past the limit of {MAX_SAME_HASH} keys with the same hash")


def _refuse_nan(items: Collection[Any]) -> None:
    """NaN has no place in the order of a set's items."""
    while items:
        kinds = set(map(type, items))
        if float in kinds and any(item != item for item in items):
            raise RuleError("a set cannot hold nan")
        items = [part for item in items if type(item) is tuple for part in item] if tuple in kinds else ()


def check_merged(members: frozenset[Any]) -> None:
    """Two sets within the limits are cheap to merge, but what they make may be past them."""
    if len(members) > MAX_ENTRIES:
        raise RuleError(_TOO_MANY)
    if _crowding(members) * _crowding_inside(members) > MAX_SAME_HASH:
        raise RuleError(_CROWDED)


def _crowding(members: frozenset[Any]) -> int:
    """The most items that have one hash."""
    hashes = list(map(hash, members))
    return 1 if len(set(hashes)) == len(hashes) else max(Counter(hashes).values())


def _crowding_inside(items: Collection[Any]) -> int:
    """To compare two sets is to look up their items, so the crowding of sets within sets multiplies."""
    product = 1
    while not (kinds := set(map(type, items))) <= _ATOMS:
        if not kinds <= _ITEMS:
            raise RuleError("a set holds numbers, text, tuples and sets; for a list, write tuple(...)")
        if frozenset in kinds:
            product *= max(_crowding(item) for item in items if type(item) is frozenset)
        items = [part for item in items if type(item) not in _ATOMS for part in item]
    return product


def sort(members: Collection[Any], pay: Callable[[int], object]) -> list[Any]:
    """None, then numbers, text, tuples, and sets by their size. It agrees with `<` wherever that is true."""

    def rank(item: Any) -> tuple[Any, ...]:
        pay(1)
        if type(item) is tuple:
            return 3, list(map(rank, item))
        if type(item) is frozenset:
            return 4, len(item), sorted(map(rank, item))
        return (0,) if item is None else (2 if type(item) is str else 1, item)

    kinds = set(map(type, members))
    if kinds == {tuple}:
        kinds = {type(part) for member in members for part in member}
    return sorted(members, key=None if kinds <= _NUMBERS or kinds == {str} else rank)


# The functions below are inlined into compiled rules.


def in_order(items: Any) -> Any:
    """A set as `sort` gives it; anything else as it is. What `<` cannot put in order is left to Python."""
    if not isinstance(items, frozenset):
        return items
    ranked = sorted(items, key=_key)
    _require_ascending([_key(item) for item in ranked])
    return ranked


def _key(item: Any) -> tuple[int, Any]:
    if not isinstance(item, frozenset):
        return -1, item
    parts = sorted(item)
    _require_ascending(parts)
    return len(parts), parts


def _require_ascending(items: list[Any]) -> None:
    for at in range(1, len(items)):
        if not items[at - 1] < items[at]:
            raise RuleError("only Python can sort the items of this set")


def small_set(members: frozenset[Any]) -> frozenset[Any]:
    """When it fails, Python runs the state again and names the limit."""
    if len(members) > MAX_ENTRIES:
        raise RuleError("this set is too large")
    return members
