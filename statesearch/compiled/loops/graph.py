"""The hosts of the best-first and layered kernels."""

import weakref
from collections.abc import Mapping
from functools import partial
from operator import itemgetter
from typing import Any, TypeVar

from statesearch.compiled.blueprint import Blueprint
from statesearch.compiled.costs import NEVER
from statesearch.compiled.loops.best_first_kernel import BestFirstKernel
from statesearch.compiled.loops.expanding import ENTRIES, ExpandingLoop
from statesearch.compiled.loops.graph_kernel import GOAL_LOG, GraphKernel
from statesearch.compiled.loops.kernel import GAINING_CYCLE, NEEDS_NOVELTY, NEEDS_ROOM
from statesearch.compiled.loops.layered_kernel import LayeredKernel
from statesearch.compiled.loops.novelty import NoveltyHost
from statesearch.compiled.loops.queue import QueueHost
from statesearch.compiled.loops.queue_kernel import Queue
from statesearch.compiled.states.store import header_through
from statesearch.compiled.states.store_kernel import NO_NODE
from statesearch.compiler.machine import Words
from statesearch.core.values import INFINITY
from statesearch.search.loops import BATCH, BestFirstPlan, Goal, LayeredPlan
from statesearch.search.novelty import next_capacity
from statesearch.search.rules import GainingCycle, Rules

K = TypeVar("K", bound=GraphKernel)
_ROUTINES = ("run", "trace", "survey")


class GraphLoop(ExpandingLoop[K]):
    def open_graph(self, last_field: str, lists_goals: bool = False) -> None:
        """A node's header goes as far as that field of `Stored`."""
        kernel = self.kernel
        self.open_store(header_through(last_field))
        self.place_root(BATCH)
        kernel.batch_next = kernel.batch_end = kernel.batch
        kernel.cursor, kernel.cursor_end = kernel.moves, kernel.free_move
        kernel.parent, kernel.let_go = NO_NODE, NEVER
        kernel.least_step = 0 if kernel.informed else self.key(self.ledger.least_step())
        self._goal_log = kernel.goal_log = Words.new(2 * GOAL_LOG) if lists_goals else Words()
        self.queues: list[QueueHost] = []
        kernel.queue = self.add_queue()

    def add_queue(self) -> Queue:
        self.queues.append(QueueHost(self.memory))
        return self.queues[-1].queue

    def handle(self, status: int) -> None:
        kernel = self.kernel
        if status == GAINING_CYCLE:
            raise GainingCycle([*self.trace(kernel.parent)(), kernel.cursor.index])
        if status == NEEDS_ROOM:
            for queue in self.queues:
                queue.make_room(kernel.wanted)
        super().handle(status)

    def take_goals(self) -> list[Goal]:
        log, count, self.kernel.goal_count = self._goal_log, self.kernel.goal_count, 0
        unpack, found = self.program.layout.unpack, ((log[2 * n], log[2 * n + 1]) for n in range(count))
        return [
            Goal(self.cost(total), unpack(self.store.state_of(node)), partial(self._indices_to, node))
            for node, total in found
        ]

    def _indices_to(self, node: int) -> list[int]:
        indices = self.trace(node)()
        return self.in_python_order(indices) if self.program.unordered else indices

    def costs(self) -> Mapping[Any, float]:
        from statesearch.compiled.states.stored_costs import StoredCosts

        costs = StoredCosts(self.store, self.program)
        if self.kernel.keeps_fronts or not self.store.has_slots:  # a state may have several nodes
            return dict(sorted(costs.items(), key=itemgetter(1), reverse=True))
        self.is_lent, weakref.finalize(costs, self.memory.close).atexit = True, False
        return costs

    def fault_path(self) -> list[int] | None:
        return None if self.kernel.parent == NO_NODE else self.trace(self.kernel.parent)()

    def frontier(self) -> float:
        among_children = self.kernel.cursor < self.kernel.cursor_end
        return -INFINITY if among_children else super().frontier()


class BestFirst(GraphLoop[BestFirstKernel]):
    novelty: NoveltyHost | None = None

    @staticmethod
    def blueprint(plan: BestFirstPlan, rules: Rules) -> Blueprint:
        constants = {
            "informed": plan.informed and rules.bound is not None,
            "guided": plan.guided,
            "by_f_value": plan.by_f_value,
            "keeps_fronts": rules.needs_fronts,
        }
        dominates = rules.resources is not None
        return Blueprint(BestFirstKernel, _ROUTINES, ENTRIES, tuple(constants.items()), dominates=dominates)

    def set_up(self, plan: BestFirstPlan) -> None:
        kernel = self.kernel
        kernel.weight, kernel.greedy, kernel.least_level = plan.weight, plan.greedy, NEVER
        kernel.reopens = not plan.greedy or self.ledger.cutoff < INFINITY
        self.open_graph("older" if kernel.keeps_fronts else "link", plan.lists_goals)

    def handle(self, status: int) -> None:
        if status == NEEDS_NOVELTY and self.novelty:
            self.novelty.forget(next_capacity(self.kernel.novelty.capacity, self.ledger.memory_limit))
        elif status == NEEDS_NOVELTY:
            self.novelty = NoveltyHost(self.program.layout, self.memory)
            self.kernel.novel, self.kernel.novelty = self.add_queue(), self.novelty.novelty
        super().handle(status)


class Layered(GraphLoop[LayeredKernel]):
    @staticmethod
    def blueprint(plan: LayeredPlan, rules: Rules) -> Blueprint:
        constants = ("informed", False), ("guided", False), ("keeps_fronts", plan.reopens)
        return Blueprint(LayeredKernel, _ROUTINES, ENTRIES, constants, dominates=rules.resources is not None)

    def set_up(self, plan: LayeredPlan) -> None:
        self.open_graph("older" if plan.reopens else "link", plan.lists_goals)
