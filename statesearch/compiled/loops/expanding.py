"""What the hosts of the kernels that expand stored nodes share."""

import random
from array import array
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from itertools import chain
from typing import TYPE_CHECKING, TypeVar

from statesearch.compiled.blueprint import EntryPoint
from statesearch.compiled.costs import NEVER
from statesearch.compiled.loops.expanding_kernel import Child as ChildMove
from statesearch.compiled.loops.expanding_kernel import ExpandingKernel, Member
from statesearch.compiled.loops.host import CompiledLoop
from statesearch.compiled.loops.kernel import NEEDS_BITS
from statesearch.compiled.states.store_kernel import NO_NODE
from statesearch.compiled.witness import Child, Sample
from statesearch.compiler.machine import Words
from statesearch.search.loops import Cancelled, Incumbent, Stopped

if TYPE_CHECKING:
    from statesearch.compiled.pool import WorkerPool

K = TypeVar("K", bound=ExpandingKernel)
ENTRIES = (EntryPoint("expand", "write_moves"), EntryPoint("assess", "assess_move", "none"))


class ExpandingLoop(CompiledLoop[K]):
    pool: "WorkerPool | None" = None
    is_lent = False
    """A result reads its memory, and gives that back when it is dropped."""

    def advance_here(self, until: int) -> bool:
        with self.pool.at_work() if self.pool else nullcontext():
            return super().advance_here(until)

    def after_slice(self, seconds: float) -> None:
        self._hear_workers()
        super().after_slice(seconds)

    def _hear_workers(self) -> None:
        for worker in self.pool.workers if self.pool else ():
            self.witness.take_covering(worker)

    def cancel(self) -> None:
        super().cancel()
        for worker in self.pool.workers if self.pool else ():
            worker.cancel()

    def close(self) -> None:
        try:
            if self.pool and self._is_sound and self.memory.is_mapped:
                self._hear_workers()
        finally:
            super().close()

    def release(self) -> None:
        if self.pool:
            self.pool.close()
        self.pool = None
        if not self.is_lent:
            super().release()

    def place_root(self, batch_size: int) -> None:
        """Write the root as the first move."""
        kernel, size = self.kernel, self.kernel.state_bytes
        self._random = random.Random(0)
        self._batch = kernel.batch = Member.new(batch_size)
        kernel.moves = kernel.keyed = root = ChildMove.at(self.moves.start)
        kernel.records = root.state = self.records.start
        root.state.write(self.program.root)
        root.cost, root.key = self.key(self.rules.root_cost), Words.at(root.state + size)
        kernel.free_move, kernel.free_top = root + 1, root.state + 2 * size + 8
        kernel.step, kernel.equal_steps = NEVER, True
        self.note_sizes()

    def note_sizes(self) -> None:
        super().note_sizes()
        self.kernel.path_room = self.indices.size // 8

    def handle(self, status: int) -> None:
        if self.pool:
            self.pool.finish()
        super().handle(status)
        if status == NEEDS_BITS:
            self.kernel.keyed = self.kernel.moves

    def trace(self, node: int) -> Callable[[], list[int]]:
        """The path to a stored node."""
        try:
            with self.beyond_the_limit():
                while (steps := self.call("trace", node)) > self.kernel.path_room:
                    outgrown, self.indices = self.indices, self.memory.region(8 * steps, grows=False)
                    self.kernel.indices = Words.at(self.indices.start)
                    outgrown.close()
                    self.note_sizes()
        except Stopped as stop:
            raise Cancelled(stop.reason) from None  # the loop has pruned by a solution that is now lost
        if steps < 0:
            raise self.failure(steps)
        backwards = self.indices.start.read(8 * steps)
        return lambda: array("q", backwards).tolist()[::-1]

    def keep_best(self) -> None:
        kernel = self.kernel
        if kernel.best_parent == NO_NODE:
            self.ledger.best = Incumbent(self.cost(kernel.best), list)
        else:
            to_parent, index = self.trace(kernel.best_parent), kernel.best_index
            self.ledger.best = Incumbent(self.cost(kernel.best), lambda: [*to_parent(), index])

    def expanded_state(self) -> bytes:
        parent = self.kernel.parent
        return self.store.state_of(parent) if parent < self.store.store.count else self.program.root

    def cost_of(self, node: int) -> float:
        return self.cost(self.store.cost_of(node))

    def samples(self, latest: bool) -> Iterator[Sample]:
        count = self.store.store.count
        nodes: Iterator[int]
        if latest:
            nodes = chain([self.kernel.parent, self.kernel.nearest], reversed(range(count)))
        else:  # by turns, a recent node and one from anywhere
            nodes = (self._random.randrange(turn % 2 * count * 3 // 4, count) for turn in range(2 * count))
        return (self.sample(node) for node in nodes if node < count)

    def sample(self, node: int) -> Sample:
        return Sample(self.store.state_of(node), self.cost_of(node))

    def writer_for(self, sample: Sample) -> str:
        """The entry point that writes its moves."""
        return "write_moves"

    def expand_aside(self, sample: Sample) -> tuple[Child, list[Child]] | None:
        kernel, own = self.kernel, ChildMove.new()
        own.state, own.cost = self.store.store.state, self.key(sample.cost)
        own.state.write(sample.state)
        count = self.timed_call(self.writer_for(sample), own.state, own.cost) if sample.expands else 0
        if count < 0:
            return None
        moves = [own, *(kernel.free_move + index for index in range(min(count, self.most_moves)))]
        top, kernel.free_top = kernel.free_top, kernel.top if count else kernel.free_top
        try:
            if any(self.timed_call("assess_move", move.state, move) for move in moves):
                return None
            return self.reading_of(own), list(map(self.reading_of, moves[1:]))
        finally:
            kernel.free_top = top
