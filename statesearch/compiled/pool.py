"""The host of the workers of a best-first search or a sweep. It lets them rest while they gain nothing."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from time import perf_counter
from typing import Any

from statesearch.compiled.loops.expanding_kernel import Child
from statesearch.compiled.loops.host import CompiledLoop
from statesearch.compiled.loops.pool_kernel import Pool, Task
from statesearch.compiled.memory import Memory
from statesearch.compiled.own_code import codec_constants, kernel_module
from statesearch.compiled.states.store_kernel import NO_NODE
from statesearch.compiled.threads import Job
from statesearch.compiler.machine import CALLER_FULL, MEMO_FULL, RECORDS_FULL, SCRATCH_FULL, Bytes, Words
from statesearch.search.loops import Stopped

_ROUTINES = ("fetch", "serve", "finish")
_LACKS = (CALLER_FULL, RECORDS_FULL, SCRATCH_FULL, MEMO_FULL)
_TASKS_EACH = 128
_FASTEST = 2e6  # expansions a second, above which handing nodes over costs more than making their children
_SHORTEST_TRIAL, _FIRST_WAIT, _LONGEST_WAIT = 0.002, 0.1, 4  # seconds
_NOISE = 0.9


class Trials:
    """Whether to share the next slice. Where sharing was slower, it is tried again ever more seldom."""

    def __init__(self, is_quick: bool) -> None:
        self.is_sharing, self.is_quick = False, is_quick
        self._rates: dict[bool, float] = {}
        self._wait = self._left = _FIRST_WAIT

    def note(self, expanded: int, seconds: float) -> None:
        if seconds < _SHORTEST_TRIAL:
            return
        rates, rate = self._rates, expanded / seconds
        rates[self.is_sharing] = (rate + rates.get(self.is_sharing, rate)) / 2
        self._left -= 0 if self.is_sharing else seconds
        if self._left < 0:
            self._wait = self._left = min(2 * self._wait, _LONGEST_WAIT)
            rates.pop(True, None)
        self.is_sharing = rates[False] < min(_FASTEST, rates.get(True, _FASTEST) / _NOISE)


class WorkerPool:
    def __init__(self, search: CompiledLoop[Any], workers: list[CompiledLoop[Any]], has_queue: bool) -> None:
        self.search, self.workers, self.trials = search, workers, Trials(search.program.tiers.is_quick)
        constants = codec_constants(search.program.blueprint.dominates)
        routines = kernel_module(Pool, _ROUTINES, constants).load(_ROUTINES)
        search.kernel.fetch, self._serve, self._finish = routines.values()
        self.pool = pool = Pool.new()
        pool.search, pool.own_worker, pool.has_queue = search.kernel, workers[0].kernel, has_queue
        pool.task_count = count = _TASKS_EACH << (len(workers) - 1).bit_length()
        self._buffers = Task.new(count), Words.new(count), Words.new(), Words.new(), Words.new()
        pool.tasks, pool.ring, pool.offered, pool.taken, pool.is_resting = self._buffers
        self.memory = Memory(search.memory.limit // 8)
        self._most_moves, self._record_bytes = 16, 64 * search.kernel.state_bytes + 1024
        self._region = self.memory.region(1024)
        self._lay_out()

    def _lay_out(self) -> None:
        state_bytes, move_bytes = self.search.kernel.state_bytes + 64, (self._most_moves + 1) * Child.size
        size = (state_bytes + move_bytes + self._record_bytes + 191) & -128
        self._region.grow(size * self.pool.task_count)
        for number in range(self.pool.task_count):
            task, start = self.pool.tasks + number, self._region.start + number * size
            task.node, task.state, task.moves = NO_NODE, start, Child.at(start + state_bytes)
            task.moves_end = Bytes.at(task.moves + self._most_moves)
            task.records = start + state_bytes + move_bytes
            task.records_end = task.records + self._record_bytes

    def finish(self) -> None:
        """Before the store moves, or the slice ends."""
        self._finish(self.pool)

    @contextmanager
    def at_work(self) -> Iterator[None]:
        """For one slice."""
        search, pool, jobs = self.search, self.pool, []
        if self.trials.is_quick != search.program.tiers.is_quick:
            self.trials = Trials(not self.trials.is_quick)
        started, before = perf_counter(), search.ledger.expanded
        if self.trials.is_sharing:
            pool.is_resting[0], search.kernel.pool = 0, Bytes.at(pool)
            jobs = [Job(partial(self._serve, pool, worker.kernel)) for worker in self.workers[1:]]
        with self._lent(self.workers if jobs else []):
            try:
                for job in jobs:
                    search.threads.start(job)
                yield
            finally:
                self.finish()
                pool.is_resting[0], search.kernel.pool = 1, Bytes()
                for job in jobs:
                    if not job.withdraw():
                        job.ends_within(threading.TIMEOUT_MAX)
            if not any(worker.kernel.wanted in _LACKS for worker in self.workers):
                self.trials.note(search.ledger.expanded - before, perf_counter() - started)

    @contextmanager
    def _lent(self, workers: list[CompiledLoop[Any]]) -> Iterator[None]:
        """A worker writes in its tasks' memory meanwhile. The witness needs it to have its own back."""
        places = [(worker.kernel.free_move, worker.kernel.free_top) for worker in workers]
        for worker in workers:
            worker.take_latest_code()
        try:
            yield
        finally:
            for worker, (move, top) in zip(workers, places, strict=True):
                worker.kernel.free_move, worker.kernel.free_top, worker.kernel.cancelled = move, top, False
                with suppress(Stopped):  # the search expands by itself what a worker has no room for
                    self._make_room(worker)
                worker.note_sizes()

    def _make_room(self, worker: CompiledLoop[Any]) -> None:
        lack, worker.kernel.wanted = worker.kernel.wanted, 0
        if lack == MEMO_FULL:
            worker.kernel.expanded = self.search.kernel.expanded
            worker.make_room_to_remember(self.search.memo.size if self.search.memo else 0)
        elif lack == SCRATCH_FULL:
            worker.scratch.grow(max(2 * worker.scratch.size, self.search.scratch.size))
        elif lack in (CALLER_FULL, RECORDS_FULL) and self.memory.spare() > 3 * self.memory.used:
            self._most_moves *= 4 if lack == CALLER_FULL else 1
            self._record_bytes *= 4
            self._lay_out()

    def close(self) -> None:
        for worker in self.workers:
            worker.release()
        self.memory.close()
