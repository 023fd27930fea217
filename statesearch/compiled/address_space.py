"""Reserving addresses from the operating system, and putting memory behind them as it is needed."""

import ctypes
import mmap
import sys
import threading
from collections import defaultdict
from ctypes import c_int, c_int64, c_size_t, c_uint32, c_void_p
from functools import cache
from typing import Any, Protocol


class AddressSpace(Protocol):
    def reserve(self, size: int) -> int:
        """The address of a range that costs no memory yet; 0 if there is none."""

    def commit(self, address: int, size: int) -> bool:
        """Make whole pages usable. They start as zeros."""

    def release(self, address: int, size: int) -> None: ...


def _declared(function: Any, result: Any, *arguments: Any) -> Any:
    function.restype, function.argtypes = result, arguments
    return function


class Posix:
    def __init__(self, libc: Any) -> None:
        self._map = _declared(libc.mmap, c_void_p, c_void_p, c_size_t, c_int, c_int, c_int, c_int64)
        self._protect = _declared(libc.mprotect, c_int, c_void_p, c_size_t, c_int)
        self._advise = _declared(libc.madvise, c_int, c_void_p, c_size_t, c_int)
        self._unmap = _declared(libc.munmap, c_int, c_void_p, c_size_t)

    def reserve(self, size: int) -> int:
        address = self._map(None, size, 0, mmap.MAP_PRIVATE | mmap.MAP_ANON, -1, 0)
        return 0 if address == c_void_p(-1).value else int(address)

    def commit(self, address: int, size: int) -> bool:
        if size >= 2 << 20 and (huge_pages := getattr(mmap, "MADV_HUGEPAGE", None)):
            self._advise(address, size, huge_pages)
        return bool(self._protect(address, size, mmap.PROT_READ | mmap.PROT_WRITE) == 0)

    def release(self, address: int, size: int) -> None:
        self._unmap(address, size)


class Rationed(Posix):
    """Under `ulimit -v` a mere reservation counts as memory. So nothing is mapped until it is needed, at
    addresses that are kept apart by hand, far below those that the system gives out."""

    def __init__(self, libc: Any, limit: int) -> None:
        super().__init__(libc)
        super().release(highest := super().reserve(mmap.PAGESIZE), mmap.PAGESIZE)
        self._most, self._lowest = min(limit, 1 << 38), highest - 4 * min(limit, 1 << 38)
        self._free: defaultdict[int, list[int]] = defaultdict(list)
        self._lock = threading.Lock()

    def reserve(self, size: int) -> int:
        span = 1 << size.bit_length()
        with self._lock:
            if self._free[span]:
                return self._free[span].pop()
            if size > 2 * self._most or span >= self._lowest:
                return 0
            self._lowest -= span
            return self._lowest

    def commit(self, address: int, size: int) -> bool:
        mapped = self._map(address, size, 0, mmap.MAP_PRIVATE | mmap.MAP_ANON, -1, 0)
        if mapped not in (address, c_void_p(-1).value):  # the address is only a wish
            self._unmap(mapped, size)
        return mapped == address and super().commit(address, size)

    def release(self, address: int, size: int) -> None:
        super().release(address, size)
        self._free[1 << size.bit_length()].append(address)


class Windows:
    COMMIT, RESERVE, RELEASE, NO_ACCESS, READ_WRITE = 0x1000, 0x2000, 0x8000, 1, 4

    def __init__(self, kernel32: Any) -> None:
        self._allocate = _declared(kernel32.VirtualAlloc, c_void_p, c_void_p, c_size_t, c_uint32, c_uint32)
        self._free = _declared(kernel32.VirtualFree, c_int, c_void_p, c_size_t, c_uint32)

    def reserve(self, size: int) -> int:
        return self._allocate(None, size, self.RESERVE, self.NO_ACCESS) or 0

    def commit(self, address: int, size: int) -> bool:
        return bool(self._allocate(address, size, self.COMMIT, self.READ_WRITE))

    def release(self, address: int, size: int) -> None:
        self._free(address, 0, self.RELEASE)


def address_limit() -> int | None:
    """What `ulimit -v` allows, in bytes. Only Linux holds a process to it."""
    if sys.platform != "linux":
        return None
    import resource

    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    return None if limit == resource.RLIM_INFINITY else limit


def address_space() -> AddressSpace:
    return _rationed() if address_limit() else _plentiful()


@cache
def _rationed() -> AddressSpace:
    return Rationed(ctypes.CDLL(None), address_limit() or 0)


@cache
def _plentiful() -> AddressSpace:
    if sys.platform == "win32":
        return Windows(ctypes.WinDLL("kernel32"))
    return Posix(ctypes.CDLL(None))
