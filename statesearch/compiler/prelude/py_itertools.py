"""`itertools`, written in the Python that compiles."""

from collections.abc import Iterator
from typing import Any

from statesearch.compiler.prelude.py_builtins import item_at, matches


def accumulate(items: Any, func: Any = None, *, initial: Any = None) -> Iterator[Any]:
    found = False
    if initial is not None:
        found, result = True, initial
        yield result
    for item in items:
        found, result = True, (result + item if func is None else func(result, item)) if found else item
        yield result


def pairwise(items: Any) -> Iterator[Any]:
    found = False
    previous: Any
    for item in items:
        if found:
            yield previous, item  # noqa: F821
        found, previous = True, item


def chain(*sources: Any) -> Iterator[Any]:
    if sources:
        yield from sources[0]
        yield from chain(*sources[1:])


def flattened(sources: Any) -> Iterator[Any]:
    for source in sources:
        yield from source


def tuples_of(pools: Any) -> Iterator[Any]:
    """`product`, of a tuple of sequences that cannot change."""
    if pools:
        for item in pools[0]:
            for rest in tuples_of(pools[1:]):
                yield (item,) + rest  # noqa: RUF005
    else:
        yield ()


def combinations(pool: Any, r: int) -> Iterator[Any]:
    chosen = list(range(r))
    while r <= len(pool):
        yield tuple(pool[position] for position in chosen)
        at = r - 1
        while at >= 0 and chosen[at] == len(pool) - r + at:
            at -= 1
        if at < 0:
            return
        start = chosen[at] + 1 - at
        for later in range(at, r):
            chosen[later] = start + later


def permutations(pool: Any, r: Any = None) -> Iterator[Any]:
    size = len(pool) if r is None else r
    order = list(range(len(pool)))
    while size <= len(pool):
        yield tuple(pool[order[at]] for at in range(size))
        # With its unused tail falling, the next order of the whole pool is the next that starts differently.
        turn_tail(order, size)
        pivot, larger = len(order) - 2, len(order) - 1
        while pivot >= 0 and order[pivot] > order[pivot + 1]:
            pivot -= 1
        if pivot < 0:
            return
        while order[larger] < order[pivot]:
            larger -= 1
        order[pivot], order[larger] = order[larger], order[pivot]
        turn_tail(order, pivot + 1)


def turn_tail(items: Any, start: int) -> None:
    for offset in range((len(items) - start) // 2):
        low, high = start + offset, len(items) - 1 - offset
        items[low], items[high] = items[high], items[low]


def few_combinations(pool: Any, r: int, start: int) -> Iterator[Any]:
    """For an `r` that is known while compiling: nested loops, and tuples in registers."""
    if r == 0:
        yield ()
    else:
        for at in range(start, len(pool)):
            for rest in few_combinations(pool, r - 1, at + 1):
                yield (item_at(pool, at), *rest)


def few_permutations(pool: Any, r: int, taken: Any) -> Iterator[Any]:
    if r == 0:
        yield ()
    else:
        for at in range(len(pool)):
            if at not in taken:
                for rest in few_permutations(pool, r - 1, (*taken, at)):
                    yield (item_at(pool, at), *rest)


def tuples_of_list(sources: Any, repeat: int = 1) -> Iterator[Any]:
    """`product`, of any number of sequences."""
    if repeat < 0:
        raise ValueError
    return counted_through([tuple(source) for source in sources] * repeat)


def counted_through(pools: Any) -> Iterator[Any]:
    chosen, at = [0] * len(pools), 0 if all(pools) else -1
    while at >= 0:
        yield tuple(pool[position] for pool, position in zip(pools, chosen, strict=True))
        at = len(pools) - 1
        while at >= 0 and chosen[at] == len(pools[at]) - 1:
            chosen[at] = 0
            at -= 1
        if at >= 0:
            chosen[at] += 1


def count(start: Any = 0, step: Any = 1) -> Iterator[Any]:
    while True:
        yield start
        start += step


def repeat(item: Any, times: Any = None) -> Iterator[Any]:
    for _ in count() if times is None else range(times):
        yield item


def sliced(items: Any, start: int, stop: Any, step: int) -> Iterator[Any]:
    end = None if stop is None else max(start, stop)
    if end != 0:
        for at, item in enumerate(items):
            if at >= start and (at - start) % step == 0 and (stop is None or at < stop):
                yield item
            if at + 1 == end:
                return


def islice(items: Any, *ends: Any) -> Iterator[Any]:
    if not 1 <= len(ends) <= 3:
        raise TypeError
    start, stop, step = (None, ends[0], None) if len(ends) == 1 else (*ends, None)[:3]
    start, step = 0 if start is None else start | 0, 1 if step is None else step | 0
    if start < 0 or step < 1 or (stop is not None and stop | 0 < 0):
        raise ValueError
    return sliced(items, start, stop, step)


def groupby(items: Any, key: Any = None) -> Iterator[Any]:
    """For a sequence that cannot change, so that it does no harm to look to the end of each group."""
    ranks, start = [item if key is None else key(item) for item in items], 0
    while start < len(items):
        end = start + 1
        while end < len(items) and matches(ranks[start], ranks[end]):
            end += 1
        yield ranks[start], iter(items[start:end])
        start = end
