"""Memory grows in place and within its limit, by the calls of POSIX and by those of Windows."""

import ctypes
import json
import mmap
import os
from types import SimpleNamespace

import pytest
from support import from_text, many, run_process, solve_on_both

from statesearch import load, solve
from statesearch.compiled import memory
from statesearch.compiled.address_space import Posix, Windows
from statesearch.compiled.memory import Memory
from statesearch.search.loops import Stopped
from statesearch_problems.sliding_tiles import SlidingTiles

pytestmark = pytest.mark.skipif(os.name == "nt", reason="it imitates Windows by way of POSIX")
HARD = "15 14 13 12 11 10 9 8 7 6 5 4 3 2 1 0"


class Kernel32:
    """The documented rules of VirtualAlloc and VirtualFree."""

    def __init__(self):
        self.posix, self.reserved, self.committed, self.peak = Posix(ctypes.CDLL(None)), {}, {}, 0
        self.most = 1 << 60

    def allocate(self, address, size, kind, protection):
        if (address, kind, protection) == (None, 0x2000, 1):
            address = self.posix.reserve(size)
            self.reserved[address], self.committed[address] = size, 0
            return address
        assert (kind, protection, address % mmap.PAGESIZE) == (0x1000, 4, 0)
        (base,) = (at for at, room in self.reserved.items() if at <= address <= at + room - size)
        if sum(self.committed.values()) + size > self.most:
            return None
        self.committed[base] += size
        self.peak = max(self.peak, sum(self.committed.values()))
        return address if self.posix.commit(address, size) else None

    def free(self, address, size, kind):
        assert (size, kind) == (0, 0x8000)
        del self.committed[address]
        self.posix.release(address, self.reserved.pop(address))
        return 1


@pytest.fixture
def windows(monkeypatch):
    system = Kernel32()
    library = SimpleNamespace(
        VirtualAlloc=lambda *a: system.allocate(*a), VirtualFree=lambda *a: system.free(*a)
    )
    monkeypatch.setattr(memory, "address_space", lambda: Windows(library))
    return system


def test_a_region_never_moves_and_stops_at_the_limit():
    region = Memory(64 << 20).region(100)
    start = region.start
    start.write(b"kept")
    region.grow(60 << 20)
    (region.end - 1).write(b"!")
    assert (region.start, start.read(5)) == (start, b"kept\0")
    with pytest.raises(Stopped, match="memory_limit"):
        region.grow(65 << 20)


@pytest.mark.parametrize("strategy", ["astar", "beam", "best-score"])
def test_windows_searches_alike_and_gives_everything_back(strategy, windows):
    solve_on_both(load("sliding_tiles"), strategy=strategy, max_depth=31, node_limit=many(20_000))
    assert windows.peak and not windows.reserved


def test_windows_never_holds_more_than_the_limit(windows):
    result = solve(from_text(SlidingTiles, HARD), strategy="astar", engine="compiled", memory_limit="32M")
    assert result.stop_reason == "memory_limit"
    assert 24 << 20 < windows.peak == result.peak_bytes <= 32 << 20


def test_memory_that_the_system_refuses_is_a_clean_stop(windows):
    windows.most = 8 << 20
    result = solve(from_text(SlidingTiles, HARD), strategy="astar", engine="compiled")
    assert (result.status, result.stop_reason) == ("unknown", "memory_limit")


def test_a_limit_on_addresses_leaves_room_for_a_large_search():
    import resource

    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (1500 << 20, 1500 << 20))

    flags = ("--input", "-", "--engine", "compiled", "--json")
    done = run_process(
        "count",
        "sliding_tiles",
        "--set=goal=blank-first",
        *flags,
        input="0 1 2 3 4\n5 6 7 8 9",
        preexec_fn=limit,
    )
    assert json.loads(done.stdout)["states"] == 1_814_400
