"""A task's place on a Dask worker: its share of the memory, and the whole worker when it needs that."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import psutil

from statesearch.core.options import Options
from statesearch.run.memory import SAFE_SHARE, default_limit
from statesearch.run.session import Session

worker_session = Session(memory_share=0.5, easy_seconds=0, shares_paths=True, audits=False)
"""It outlives a task, so `auto` compiles once a worker has been busy for a while."""
_LEAST_SHARE = 0.05  # of a worker's limit, for one that is nearly full when idle
_COMPILER_BYTES = 100 << 20  # what loading LLVM and compiling a first kernel add to a process


class _Seats:
    """The tasks that this process is running, one a thread."""

    def __init__(self) -> None:
        self._door, self._changed = threading.Lock(), threading.Condition()
        self._taken, self._is_private = 0, False
        self.idle_bytes, self.had_compiler = 0, False

    @contextmanager
    def take(self, alone: bool) -> Iterator[None]:
        with self._door, self._changed:  # while one waits to be alone, the door keeps out later ones
            self._changed.wait_for(lambda: not (self._taken and (alone or self._is_private)))
            if not self._taken:
                self.idle_bytes = psutil.Process().memory_info().rss
                self.had_compiler = "llvmlite.binding" in sys.modules
            self._taken, self._is_private = self._taken + 1, alone
        try:
            yield
        finally:
            with self._changed:
                self._taken -= 1
                self._changed.notify_all()


_seats = _Seats()


@contextmanager
def seated(options: Options, alone: bool = False) -> Iterator[Options]:
    """The options, with a memory limit that stays below where Dask pauses a worker, and then kills it."""
    from distributed import get_worker

    worker = get_worker()
    with _seats.take(alone):
        if limit := worker.memory_manager.memory_limit:
            may_load_compiler = options.engine != "python" and not _seats.had_compiler
            overhead = _seats.idle_bytes + (_COMPILER_BYTES if may_load_compiler else 0)
            room = max(limit * SAFE_SHARE - overhead, limit * _LEAST_SHARE) / worker.state.nthreads
            wanted = options.memory_bytes or default_limit() * worker_session.memory_share
            options = options.replace(memory_limit=int(min(wanted, room)))
        yield options
