"""What the searches on several threads share. Each thread has a compiled loop, with a ledger of its own."""

import threading
from collections import deque
from collections.abc import Callable, Sequence
from functools import partial
from time import perf_counter
from typing import Any, Generic, TypeVar

from statesearch.compiled.loops.host import CompiledLoop
from statesearch.compiled.threads import Job
from statesearch.core.values import less
from statesearch.search.loops import Ledger

L = TypeVar("L", bound=CompiledLoop[Any])
T = TypeVar("T")


class ThreadedLoop(Generic[L]):
    def __init__(self, loops: list[L], ledger: Ledger) -> None:
        self.loops, self.ledger, self.halted = loops, ledger, False
        self.threads, self.witness = loops[0].threads, loops[0].witness
        self._watched = deque(loops)

    def run_slice(self, work: Callable[[], T]) -> T:
        started, self.halted = perf_counter(), False
        result = self.threads.watch(work, self._cancel, self.ledger.deadline, self.witness.compare)
        seconds = perf_counter() - started
        self._watched.rotate()  # the witness may be out of time before it comes to the last
        for loop in self._watched:
            loop.after_slice(seconds / len(self.loops))
        return result

    def _cancel(self) -> None:
        self.halted = True
        for loop in self.loops:
            loop.cancel()

    def at_once(self, work: Callable[[L], T], loops: Sequence[L]) -> list[T]:
        """A failure is raised only when all have ended."""
        jobs = [Job(partial(work, loop)) for loop in loops]
        for job in jobs[1:]:
            self.threads.start(job)
        jobs[0].run()
        for job in jobs:
            job.ends_within(threading.TIMEOUT_MAX)
        return [job.result() for job in jobs]

    def collect(self, own: Ledger) -> bool:
        """Add a loop's work to the search's. True if it has a better solution."""
        ledger = self.ledger
        ledger.expanded += own.expanded
        ledger.generated += own.generated
        if is_better := less(own.best.cost, ledger.best.cost):
            ledger.best = own.best
        return is_better

    @property
    def stored(self) -> int:
        return sum(loop.stored for loop in self.loops)

    @property
    def bytes(self) -> int:
        return sum(loop.bytes for loop in self.loops)

    def close(self) -> None:
        for loop in self.loops:
            loop.close()
