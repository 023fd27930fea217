"""The memory of a compiled loop: regions under one limit. They grow in place, so nothing is copied."""

import mmap
import weakref

from statesearch.compiled.address_space import address_space
from statesearch.compiler.machine import Bytes
from statesearch.search.loops import Stopped

_HUGE_PAGE = 2 << 20
_SLACK = 64  # kernels read and write whole words, and so may pass the end of the last item
_MOST = 1 << 40
_STAGGER = 320  # regions start at different places in a page, or their busiest bytes would alias in the cache


def _rounded_up(size: int, unit: int) -> int:
    return -(-size // unit) * unit


class Region:
    def __init__(self, memory: "Memory", capacity: int) -> None:
        self.memory, self.committed = memory, 0
        self._space = space = address_space()
        while not (address := space.reserve(capacity + 2 * _HUGE_PAGE)):
            if capacity < _HUGE_PAGE:
                raise Stopped("memory_limit")
            capacity //= 2
        self.release = weakref.finalize(self, space.release, address, capacity + 2 * _HUGE_PAGE)
        self.release.atexit = False  # a kernel may still be running then
        self._base, self._capacity = _rounded_up(address, _HUGE_PAGE), _rounded_up(capacity, _HUGE_PAGE)
        self._offset = _STAGGER * (len(memory.regions) % 8)
        self.start = Bytes(self._base + self._offset)

    @property
    def size(self) -> int:
        return max(0, self.committed - self._offset - _SLACK)

    @property
    def end(self) -> Bytes:
        return self.start + self.size

    def grow(self, needed: int, share: float = 1) -> None:
        """Make it at least this large, while all regions together stay within a share of the limit."""
        memory, held = self.memory, self.committed
        if held and needed <= self.size:
            return
        spare = min(memory.spare(share) + held, self._capacity)
        size = max(needed + self._offset + _SLACK, min(held + held // (8 if held > 32 << 20 else 2), spare))
        if size > (spare if held and needed > mmap.PAGESIZE else self._capacity):
            raise Stopped("memory_limit")
        size = _rounded_up(
            size, _HUGE_PAGE if 2 * _HUGE_PAGE <= size <= spare - _HUGE_PAGE else mmap.PAGESIZE
        )
        if not self._space.commit(self._base + held, size - held):
            raise Stopped("memory_limit")
        self.committed = size
        memory.peak = max(memory.peak, memory.used)

    def close(self) -> None:
        self.release()
        self.memory.regions.remove(self)


class Memory:
    def __init__(self, limit: int) -> None:
        self.limit, self.peak = limit, 0
        self.regions: list[Region] = []

    @property
    def used(self) -> int:
        return sum(region.committed for region in self.regions)

    @property
    def is_mapped(self) -> bool:
        return all(region.release.alive for region in self.regions)

    def spare(self, share: float = 1) -> int:
        return int(self.limit * share) - self.used

    def region(self, size: int, grows: bool = True) -> Region:
        """A new region. If it `grows`, it can come to take all of the limit."""
        most = self.limit if grows else 0
        region = Region(self, size + mmap.PAGESIZE + min(int(most), _MOST))
        self.regions.append(region)
        region.grow(size)
        return region

    def close(self) -> None:
        for region in list(self.regions):
            region.close()
