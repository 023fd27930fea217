"""The host of the sweep. A node is its key and nothing else, unless paths are being counted."""

import ctypes
from collections.abc import Iterator
from functools import partial
from itertools import pairwise

from statesearch.compiled.blueprint import Blueprint, EntryPoint
from statesearch.compiled.loops.expanding import ENTRIES, ExpandingLoop
from statesearch.compiled.loops.expanding_kernel import Child as ChildMove
from statesearch.compiled.loops.kernel import NEEDS_LIMBS, NEEDS_ROOM, Move
from statesearch.compiled.loops.sweep_kernel import LIMB_BITS, SWEEP_BATCH, SweepKernel
from statesearch.compiled.states.store import header_through
from statesearch.compiled.witness import Child
from statesearch.compiler.machine import Octets, Words
from statesearch.core.values import INFINITY
from statesearch.search.loops import SweepPlan, Tally
from statesearch.search.rules import Rules
from statesearch.search.signals import Widened

_PARENTS = "a sweep with parents"
_LIMBS = "limbs of a path count"


class Sweep(ExpandingLoop[SweepKernel]):
    @staticmethod
    def blueprint(plan: SweepPlan, rules: Rules) -> Blueprint:
        routines, entries = (
            ("run", "trace", "fill"),
            ENTRIES + (EntryPoint("index", "index_state", "none"),) * bool(plan.table_size),
        )
        return Blueprint(SweepKernel, routines, entries, (("informed", False), ("counts_paths", plan.paths)))

    def set_up(self, plan: SweepPlan) -> None:
        kernel, flags = self.kernel, self.program.history.flags
        kernel.has_parents |= _PARENTS in flags
        kernel.graded, kernel.layer_end = True, 1
        if plan.paths:
            kernel.limbs = next(1 << n for n in range(64) if (_LIMBS, 1 << n) not in flags)
            kernel.layer_cost = self.key(self.rules.root_cost)
        self._best_paths, self._ending = Words.new(kernel.limbs), ChildMove.new()
        kernel.best_paths, kernel.ending, kernel.table_size = self._best_paths, self._ending, plan.table_size
        self.open_store(
            header_through("link" if kernel.has_parents else None) + 8 * kernel.limbs, has_costs=False
        )
        self.place_root(SWEEP_BATCH)

    def handle(self, status: int) -> None:
        if status == NEEDS_LIMBS:
            self.program.history.flags.add((_LIMBS, self.kernel.limbs))
            raise Widened
        if status == NEEDS_ROOM:
            self.indices.grow(2 * self.indices.size)
            self.note_sizes()
        super().handle(status)

    def keep_best(self) -> None:
        """A sweep counts the best paths, and keeps none."""

    def fault_path(self) -> list[int]:
        if not self.kernel.has_parents:  # they are needed only to say how a faulty state is reached
            self.program.history.flags.add(_PARENTS)
            raise Widened
        layers = self.indices.start.read(8 * self.kernel.depth)
        indices = self.trace(self.kernel.parent)()
        self.indices.start.write(layers)
        return indices

    def frontier(self) -> float:
        return -INFINITY

    def cost_of(self, node: int) -> float:
        return 0

    def reading_of(self, move: Move) -> Child:
        index = self.call("index_state", move.state) if self.kernel.table_size else -1
        return super().reading_of(move)._replace(table_index=index if index >= 0 else None)

    @property
    def stored(self) -> int:
        return self.store.store.count

    def _layers(self) -> Iterator[tuple[int, int]]:
        kernel = self.kernel
        ends = memoryview(self.indices.start.read(8 * kernel.depth)).cast("q")
        return pairwise(dict.fromkeys([0, *ends, kernel.layer_end, max(1, self.stored)]))

    def tally(self) -> Tally:
        kernel = self.kernel
        farthest = self.store.state_of(self.stored - 1) if self.stored else self.program.root
        per_depth = [end - start for start, end in self._layers()]
        tally = Tally(per_depth, kernel.goals, kernel.dead_ends, self.program.layout.unpack(farthest))
        # With equal moves, the best paths to a state are its shortest, if moves cost or no other paths exist.
        if kernel.limbs and self.finished and kernel.equal_steps and (kernel.step > 0 or kernel.graded):
            tally.optimal_paths = sum(kernel.best_paths[n] << LIMB_BITS * n for n in range(kernel.limbs))
        return tally

    @property
    def finished(self) -> bool:
        return self.kernel.position == self.stored > 0

    @property
    def unit_steps(self) -> bool:
        return self.kernel.equal_steps and abs(self.cost(self.kernel.step)) in (1, INFINITY)

    def fill(self, table: bytearray, most: int) -> None:
        target = Octets(ctypes.addressof(ctypes.c_char.from_buffer(table)))
        for depth, layer in reversed(list(enumerate(self._layers()))):
            fill_layer = partial(self.call, "fill", target, *layer, min(depth, most))
            if (fault := self.threads.watch(fill_layer, self.cancel, INFINITY)) < 0:
                raise self.failure(fault)
