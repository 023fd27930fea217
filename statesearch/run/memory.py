"""How much memory a search may use when the user names no limit."""

import ctypes
from functools import lru_cache
from time import monotonic

from statesearch.compiled.address_space import address_limit
from statesearch.core.cgroups import memory_rooms

SAFE_SHARE = 0.7
_M_ARENA_MAX = -8
COMPILER_BYTES = 290 << 20
"""The addresses that LLVM and its thread take. LLVM ends the process if it runs out."""


def addresses_left() -> list[int]:
    """What `ulimit -v` leaves, if it is set."""
    if not (limit := address_limit()):
        return []
    import psutil

    if mallopt := getattr(ctypes.CDLL(None), "mallopt", None):
        mallopt(_M_ARENA_MAX, 1)  # or glibc sets 64 MB aside for each thread
    return [limit - psutil.Process().memory_info().vms]


@lru_cache(maxsize=1)
def _memory_left(_moment: int) -> int:
    """Reading it takes longer than a small search, so a batch does that only now and then."""
    import psutil

    return min([psutil.virtual_memory().available, *memory_rooms()])


def default_limit() -> int:
    """A safe share of the least that the machine, the container and `ulimit -v` have left."""
    return max(int(min([_memory_left(int(10 * monotonic())), *addresses_left()]) * SAFE_SHARE), 1 << 20)
