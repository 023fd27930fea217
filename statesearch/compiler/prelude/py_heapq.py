"""`heapq` and `bisect`, written in the Python that compiles. Each leaves a list as Python would."""

from typing import Any

from statesearch.compiler.prelude.py_builtins import put
from statesearch.compiler.refusals import Unsupported


def rise(heap: Any, top: int, at: int, item: Any) -> None:
    while at > top and item < heap[at - 1 >> 1]:
        put(heap, at, heap[at - 1 >> 1])
        at = at - 1 >> 1
    put(heap, at, item)


def settle(heap: Any, top: int, item: Any) -> None:
    """The gap at `top` sinks all the way, and the item then rises from there."""
    at = top
    while (child := 2 * at + 1) < len(heap):
        if child + 1 < len(heap) and not heap[child] < heap[child + 1]:
            child += 1
        put(heap, at, heap[child])
        at = child
    rise(heap, top, at, item)


def heappush(heap: Any, item: Any) -> None:
    heap.append(item)
    rise(heap, 0, len(heap) - 1, heap[-1])


def heapreplace(heap: Any, item: Any) -> Any:
    least = heap[0]
    heap[0] = item
    settle(heap, 0, heap[0])
    return least


def heappop(heap: Any) -> Any:
    last = heap.pop()
    return heapreplace(heap, last) if heap else last


def heapify(heap: Any) -> None:
    for top in reversed(range(len(heap) // 2)):
        settle(heap, top, heap[top])


def boundary(items: Any, lo: int, hi: Any, key: Any, lies_after: Any) -> int:
    if lo < 0:
        raise ValueError
    if hi is not None and hi < 0:
        raise Unsupported("`bisect` gets a negative `hi`")
    end = len(items) if hi is None else hi | 0
    while lo < end:
        middle = (lo + end) // 2
        if lies_after(items[middle] if key is None else key(items[middle])):
            lo = middle + 1
        else:
            end = middle
    return lo | 0


def bisect_left(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Any = None) -> int:
    return boundary(a, lo, hi, key, lambda item: item < x)


def bisect_right(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Any = None) -> int:
    return boundary(a, lo, hi, key, lambda item: not x < item)


def insort_left(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Any = None) -> None:
    a.insert(bisect_left(a, x if key is None else key(x), lo, hi, key=key), x)


def insort_right(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Any = None) -> None:
    a.insert(bisect_right(a, x if key is None else key(x), lo, hi, key=key), x)
