"""The priority queue: a heap of buckets, each a stack of the nodes with one priority and tie-breaker.

A small table remembers recent buckets. With small whole values nearly every push finds its bucket there, and
costs one 8-byte cell. With floats most pushes open a bucket, and this is a plain heap. Either way the
newest of equal nodes comes out first.
"""

from statesearch.compiled.abi import BUCKET_BYTES, RECENT_BUCKETS
from statesearch.compiled.kernels.primitives import State, get, get_unsigned, helper, mix, put, put_small

PRIORITY, TIE, _AGE, HEADER = 0, 8, 16, 24


@helper
def node_in(s: State, cell: int) -> int:
    return get_unsigned(s.cells + 8 * cell)


@helper
def next_cell(s: State, cell: int) -> int:
    """0 ends a stack."""
    return get_unsigned(s.cells + 8 * cell + 4)


@helper
def _link(s: State, cell: int, following: int) -> None:
    put_small(s.cells + 8 * cell + 4, following)


@helper
def _take_cell(s: State) -> int:
    cell: int = s.free_cell
    if cell:
        s.free_cell = next_cell(s, cell)
        return cell
    s.cell_count += 1
    return int(s.cell_count)


@helper
def _free_cell(s: State, cell: int) -> None:
    _link(s, cell, s.free_cell)
    s.free_cell = cell


@helper
def _recent(s: State, priority: int, tie: int) -> int:
    return int(s.recent + BUCKET_BYTES * (mix(mix(priority) ^ tie) & (RECENT_BUCKETS - 1)))


@helper
def _before(a: int, b: int) -> bool:
    if get(a + PRIORITY) != get(b + PRIORITY):
        return get(a + PRIORITY) < get(b + PRIORITY)
    if get(a + TIE) != get(b + TIE):
        return get(a + TIE) < get(b + TIE)
    return get(a + _AGE) > get(b + _AGE)


@helper
def _copy(target: int, source: int) -> None:
    for offset in range(0, BUCKET_BYTES, 8):
        put(target + offset, get(source + offset))


@helper
def _bucket(s: State, position: int) -> int:
    return int(s.heap + BUCKET_BYTES * position)


@helper
def push(s: State, priority: int, tie: int, node: int) -> None:
    bucket = _recent(s, priority, tie)
    if get(bucket + HEADER) == 0 or get(bucket + PRIORITY) != priority or get(bucket + TIE) != tie:
        header = _take_cell(s)
        _link(s, header, 0)
        s.age += 1
        put(bucket + PRIORITY, priority)
        put(bucket + TIE, tie)
        put(bucket + _AGE, s.age)
        put(bucket + HEADER, header)
        position = s.heap_count
        s.heap_count += 1
        while position and _before(bucket, _bucket(s, (position - 1) >> 1)):
            _copy(_bucket(s, position), _bucket(s, (position - 1) >> 1))
            position = (position - 1) >> 1
        _copy(_bucket(s, position), bucket)
    cell, header = _take_cell(s), get(bucket + HEADER)
    put_small(s.cells + 8 * cell, node)
    _link(s, cell, next_cell(s, header))
    _link(s, header, cell)


@helper
def _drop_first_bucket(s: State) -> None:
    header, recent = get(s.heap + HEADER), _recent(s, get(s.heap + PRIORITY), get(s.heap + TIE))
    if get(recent + HEADER) == header:
        put(recent + HEADER, 0)
    _free_cell(s, header)
    s.heap_count -= 1
    last, position, child = _bucket(s, s.heap_count), 0, 1
    while child < s.heap_count:
        if child + 1 < s.heap_count and _before(_bucket(s, child + 1), _bucket(s, child)):
            child += 1
        if not _before(_bucket(s, child), last):
            break
        _copy(_bucket(s, position), _bucket(s, child))
        position, child = child, 2 * child + 1
    _copy(_bucket(s, position), last)


@helper
def peek(s: State) -> int:
    """The cell of the next node, or 0. Its bucket is then first in the heap."""
    while s.heap_count:
        cell = next_cell(s, get(s.heap + HEADER))
        if cell:
            return cell
        _drop_first_bucket(s)
    return 0


@helper
def pop(s: State, cell: int) -> None:
    _link(s, get(s.heap + HEADER), next_cell(s, cell))
    _free_cell(s, cell)
