"""Slices, and the methods of lists and deques, in the Python that the compiler follows."""

from typing import Any

from statesearch.compiler.prelude.py_builtins import (
    cannot_resize,
    clamp,
    drop_first,
    empty_like,
    fill,
    in_fixed_order,
    index,
    item_at,
    put,
    require_ordered,
    resize,
    slice_range,
)


def get_slice(items: Any, start: Any, stop: Any, step: Any) -> Any:
    positions = slice_range(len(items), start, stop, step)
    result = empty_like(items)
    resize(result, len(positions), items)
    if step is None:
        fill(result, items, clamp(start, len(items), 0, len(items), 0))
    else:
        for at, position in enumerate(positions):
            put(result, at, items[position])
    return result


def open_gap(items: Any, start: int, removed: int, added: int) -> None:
    """Move the tail of a list, so that `removed` items make way for `added` ones."""
    length = len(items)
    if added > removed:
        resize(items, length + added - removed)
        for position in range(length - 1, start + removed - 1, -1):
            put(items, position + added - removed, items[position])
    elif added < removed:
        for position in range(start + removed, length):
            put(items, position + added - removed, items[position])
        resize(items, length + added - removed)


def set_slice(items: Any, start: Any, stop: Any, step: Any, values: Any, may_resize: bool) -> None:
    new = list(values)
    positions = slice_range(len(items), start, stop, step)
    if len(new) != len(positions):
        if step is not None and step != 1:
            raise ValueError
        if not may_resize:
            cannot_resize()
        begin = clamp(start, len(items), 0, len(items), 0)
        open_gap(items, begin, len(positions), len(new))
        positions = range(begin, begin + len(new))
    for at, position in enumerate(positions):
        items[position] = new[at]


def joined(a: Any, b: Any) -> Any:
    result = empty_like(a)
    resize(result, len(a) + len(b), a)
    for at, item in enumerate(a):
        put(result, at, item)
    for at, other in enumerate(b, len(a)):
        put(result, at, other)
    return result


def repeated(items: Any, times: int) -> Any:
    result = empty_like(items)
    length = len(items)
    resize(result, length * max(times, 0), items)
    for at, item in enumerate(items):
        for copy in range(times):
            put(result, copy * length + at, item)
    return result


def extend(items: Any, more: Any) -> None:
    for item in more:
        items.append(item)


def extend_by_sequence(items: Any, more: Any) -> None:
    for position in range(len(more)):  # `more` may be `items` itself
        items.append(item_at(more, position))


def insert(items: Any, position: int, item: Any) -> None:
    position = clamp(position, len(items), 0, len(items), 0)
    open_gap(items, position, 0, 1)
    items[position] = item


def append_left(items: Any, item: Any) -> None:
    insert(items, 0, item)


def pop(items: Any, position: Any = None) -> Any:
    if position is None:
        last = items[-1]
        resize(items, len(items) - 1)
        return last
    item = items[position]
    if position == 0:
        drop_first(items)
    else:
        open_gap(items, position + len(items) if position < 0 else position, 1, 0)
    return item


def pop_left(items: Any) -> Any:
    return pop(items, 0)


def rotate(items: Any, steps: int = 1) -> None:
    steps |= 0  # which fails for a float, even if there is nothing to turn
    for position, item in enumerate(list(items)):
        put(items, (position + steps) % len(items), item)


def remove(items: Any, wanted: Any) -> None:
    pop(items, index(items, wanted))


def clear(items: Any) -> None:
    resize(items, 0)


def reverse(items: Any) -> None:
    last = len(items) - 1
    for position in range(len(items) // 2):
        low, high = items[position], items[last - position]
        put(items, position, high)
        put(items, last - position, low)


def sort(items: Any, *, key: Any = None, reverse: Any = False) -> None:
    if key is None:
        sort_by(items, None, reverse)
        return
    kept = list(items)
    resize(items, 0)  # Python shows the key function an empty list
    sort_by(kept, key, reverse)
    if len(items):
        raise ValueError
    extend_by_sequence(items, kept)


def sort_by(items: Any, key: Any, reverse: Any) -> None:
    """Insertion sort: stable, and the fastest for the short lists that states have."""
    is_falling = reverse | 0  # it must be an int
    keys = items if key is None else [key(item) for item in items]
    for rank in keys:
        require_ordered(rank)
    for position in range(1, len(items)):
        item, rank, at = items[position], keys[position], position
        while at and (keys[at - 1] < rank if is_falling else rank < keys[at - 1]):
            put(items, at, items[at - 1])
            if key is not None:
                put(keys, at, keys[at - 1])
            at -= 1
        put(items, at, item)
        if key is not None:
            put(keys, at, rank)


def in_order(items: Any, *, key: Any = None, reverse: Any = False) -> Any:
    result = list(items)
    sort_by(result, key, reverse)
    return in_fixed_order(result) if key is None else result
