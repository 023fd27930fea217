"""The host of the bidirectional kernel. Its paths are handed over as states, which Python joins up."""

import struct
from functools import cache
from itertools import pairwise
from typing import Any

from statesearch.compiled.blueprint import Blueprint, EntryPoint
from statesearch.compiled.cost_code import HUGE
from statesearch.compiled.costs import NEVER
from statesearch.compiled.loops.bidirectional_kernel import BidirectionalKernel
from statesearch.compiled.loops.expanding import ENTRIES
from statesearch.compiled.loops.graph import GraphLoop
from statesearch.compiled.loops.kernel import UNLISTED_GOAL
from statesearch.compiled.states.store_kernel import NO_NODE
from statesearch.compiled.witness import Sample
from statesearch.compiler.frontend.translation import cannot_compile
from statesearch.compiler.machine import Bytes, Words
from statesearch.core.errors import CompileError, brief
from statesearch.core.values import INFINITY
from statesearch.search.loops import BidirectionalPlan, Incumbent
from statesearch.search.rules import Fault, Rules
from statesearch.search.two_ends import backward_error, joined_path, unlisted_goal


class Bidirectional(GraphLoop[BidirectionalKernel]):
    @staticmethod
    def blueprint(plan: BidirectionalPlan, rules: Rules) -> Blueprint:
        backward = EntryPoint("expand_back", "write_predecessors", "backward")
        entries = ENTRIES if rules.reversible else (*ENTRIES, backward)
        constants = ("informed", False), ("guided", False), ("keeps_fronts", False)
        return Blueprint(BidirectionalKernel, ("run", "survey"), entries, constants)

    def set_up(self, plan: BidirectionalPlan) -> None:
        kernel, rules = self.kernel, self.rules
        self.in_python_order = list
        self.open_graph("older")
        kernel.other_queue, kernel.cursor_end, kernel.level = self.add_queue(), kernel.cursor, -NEVER
        seeds = [*rules.goals.items(), (rules.root, rules.root_cost)]
        data = b"".join(self._seed(*seed) for seed in seeds)
        self._seeds = Bytes.new(len(data))
        self._seeds.write(data)
        kernel.seed, kernel.seeds_left = Words.at(self._seeds), len(seeds)

    def take_latest_code(self) -> None:
        super().take_latest_code()
        if self.rules.reversible:
            self.kernel.expand_back = self.kernel.expand

    def _seed(self, state: Any, cost: float) -> bytes:
        program = self.program
        key, packed = program.exact_key(cost), program.layout.pack(state)
        if HUGE in program.flags or (abs(key) >> 60 and not program.floats):
            raise cannot_compile(None, "the costs are too large to be added up from both ends")
        if program.layout.unpack(packed) != state:
            raise cannot_compile(None, f"the goal {brief(state)} is unlike the other states")
        return struct.pack("q", key) + packed

    def handle(self, status: int) -> None:
        if status == UNLISTED_GOAL:
            state = self.program.layout.unpack(self.kernel.cursor.state.read(self.kernel.state_bytes))
            if self.rules.ending(state) == INFINITY:
                raise self.witness.differ(state, "the goal test", "False", "True")
            raise unlisted_goal(state)
        super().handle(status)

    def _line_from(self, node: int) -> list[Sample]:
        line = []
        while node != NO_NODE:
            line.append(Sample(self.store.state_of(node), self.cost_of(node)))
            node = self.store.store.node(node).parent
        return line

    def _indices(self, total: float, *halves: list[Sample]) -> list[int]:
        pairs, unpack = (pair for half in halves for pair in pairwise(half)), self.program.layout.unpack
        return joined_path(
            self.rules, [(unpack(to.state), abs(to.cost - at.cost)) for at, to in pairs], total
        )

    def keep_best(self) -> None:
        kernel, total = self.kernel, self.cost(self.kernel.best)
        ahead, behind = self._line_from(kernel.best_ahead)[::-1], self._line_from(kernel.best_behind)
        self.ledger.best = Incumbent(total, cache(lambda: self._indices(total, ahead, behind)))

    def failure(self, fault: int) -> CompileError:
        """The driver's second opinion follows a path, and none leads to a backward node."""
        error, kernel, rules = super().failure(fault), self.kernel, self.rules
        state = self.program.layout.unpack(self.expanded_state())
        try:
            for _, child, _ in [(None, state, 0), *rules.children(state, kernel.backward)]:
                rules.ending(child)
        except Fault as real:
            if kernel.backward:
                raise backward_error(real) from real
            real.indices = self._indices(0, self._line_from(kernel.parent)[::-1])
            raise
        raise error

    def sample(self, node: int) -> Sample:
        return super().sample(node)._replace(backward=bool(self.store.store.node(node).depth))

    def writer_for(self, sample: Sample) -> str:
        return "write_predecessors" if sample.backward and not self.rules.reversible else "write_moves"
