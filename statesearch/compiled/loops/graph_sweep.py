"""The host of the sweep that keeps every move, and the graph that it leaves behind."""

import struct
import weakref
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from statesearch.compiled.blueprint import Blueprint
from statesearch.compiled.costs import NEVER
from statesearch.compiled.loops.backward_kernel import BackwardKernel
from statesearch.compiled.loops.expanding import ENTRIES
from statesearch.compiled.loops.kernel import NEEDS_LIMBS, NEEDS_NODES, PAUSED
from statesearch.compiled.loops.sweep import Sweep
from statesearch.compiled.memory import Region
from statesearch.compiled.states.store_kernel import NO_NODE, Stored
from statesearch.compiler.machine import Bytes
from statesearch.core.values import INFINITY
from statesearch.interpreted.backward import backward
from statesearch.search.loops import Stopped, SweepPlan
from statesearch.search.rules import Rules
from statesearch.search.state_graph import NOWHERE, Backward, ToGo

_ROUTINES = ("run", "trace")
_BACKWARD = ("count_entrances", "sum_entrances", "place_entrances", "seed", "spread", "sum_up")
_FOR_A_NODE = ("first_exit", "endings", "first_entrance", "to_go", "following", "queue", "places", "marks")
_MOST_MOVES = (1 << 32) - 1
_SLICE = 1 << 19


class GraphSweep(Sweep):
    """The backward pass's arrays grow with the graph, so that a memory limit leaves room for that pass."""

    kernel: BackwardKernel

    @staticmethod
    def blueprint(plan: SweepPlan, rules: Rules) -> Blueprint:
        constants = ("informed", False), ("counts_paths", False)
        return Blueprint(BackwardKernel, _ROUTINES + _BACKWARD, ENTRIES, constants)

    def set_up(self, plan: SweepPlan) -> None:
        self.kernel.has_parents, self.kernel.common_step = True, NEVER
        self._arrays: dict[str, Region] = {}
        self._for_a_move: tuple[str, ...] = ("targets", "sources")
        super().set_up(plan)
        self._make_room(1)

    def handle(self, status: int) -> None:
        if status == NEEDS_NODES:
            self._make_room(self.kernel.wanted)
        super().handle(status)

    def _make_room(self, wanted: int) -> None:
        kernel = self.kernel
        if kernel.move_count + wanted > _MOST_MOVES:
            raise Stopped("memory_limit")
        if kernel.needs_steps and not kernel.steps:
            self._for_a_move += ("entrance_steps", "steps")
            self._grow(self._for_a_move, kernel.move_count)
            self._arrays["steps"].start.write(struct.pack("q", kernel.common_step) * kernel.move_count)
        kernel.node_room = self._grow(_FOR_A_NODE, self.stored + wanted + 1) - 1
        kernel.move_room = min(_MOST_MOVES, self._grow(self._for_a_move, kernel.move_count + wanted))

    def _grow(self, names: tuple[str, ...], items: int) -> int:
        """Make these arrays at least so long, and give the length of the shortest."""
        lengths: list[int] = []
        for name in names:
            kind = getattr(BackwardKernel, name).kind
            if name not in self._arrays:
                self._arrays[name] = self.memory.region(kind.size)
            region = self._arrays[name]
            region.grow(items * kind.size)
            setattr(self.kernel, name, region.start)
            lengths.append(region.size // kind.size)
        return min(lengths)

    def graph(self) -> "CompiledGraph":
        self.is_lent = True
        return CompiledGraph(self)


class CompiledGraph:
    """A `StateGraph` that reads the sweep's memory where it lies, and gives it back when it is dropped."""

    def __init__(self, loop: GraphSweep) -> None:
        self._loop, self._kernel, self._store = loop, loop.kernel, loop.store.store
        self._layout, self._routines = loop.program.layout, loop.program.routines
        self.size, self.expanded, self.goals = max(1, loop.stored), loop.kernel.expanded, loop.kernel.goals
        self._is_reversed = False
        weakref.finalize(self, loop.memory.close).atexit = False

    def state(self, node: int) -> Any:
        return self._layout.unpack(self._loop.store.state_of(node)) if node else self._loop.rules.root

    def node_of(self, state: Any) -> int:
        if not (self._loop.store.has_slots and self._loop.stored):
            return self._numbers.get(state, NOWHERE)
        node = self._loop.store.node_of(state)
        return NOWHERE if node < 0 else node

    @cached_property
    def _numbers(self) -> dict[Any, int]:
        return {self.state(node): node for node in range(self.size)}

    def parent(self, node: int) -> int:
        return Stored.at(self._store.nodes + node * self._store.stride).parent if node else NOWHERE

    def exits(self, node: int) -> list[tuple[int, float]]:
        if node >= self.expanded:
            return []
        kernel, cost = self._kernel, self._loop.cost
        targets, steps, common = kernel.targets, kernel.steps, cost(kernel.common_step)
        moves = range(kernel.first_exit[node], kernel.first_exit[node + 1])
        return [(targets[move], cost(steps[move]) if steps else common) for move in moves]

    def ending(self, node: int) -> float:
        return self._loop.cost(self._kernel.endings[node]) if node < self._kernel.position else INFINITY

    def _reverse(self) -> Iterator[None]:
        kernel, routines = self._kernel, self._routines
        Bytes.at(kernel.first_entrance).write(bytes(4 * (self.size + 1)))
        spans = [(start, min(start + _SLICE, self.expanded)) for start in range(0, self.expanded, _SLICE)]
        for span in spans:
            routines["count_entrances"](kernel, *span)
            yield
        routines["sum_entrances"](kernel)
        for span in reversed(spans):
            routines["place_entrances"](kernel, *span)
            yield
        self._is_reversed = True

    def backward(self, exact: bool) -> Backward:
        """The backward pass, whose result is good until the next one begins."""
        kernel, routines = self._kernel, self._routines
        if not self._loop.stored:
            return (yield from backward(self, exact))
        if not self._is_reversed:
            yield from self._reverse()
        kernel.exact = exact
        routines["seed"](kernel, self.expanded)
        while (status := routines["spread"](kernel, _SLICE)) == PAUSED:
            yield
        if status == NEEDS_LIMBS:
            return (yield from backward(self, exact))
        routines["sum_up"](kernel)
        found = kernel.lost, kernel.first_lost, kernel.hardest, kernel.on_gaining_cycle
        return ToGo(self._cost, self._next, *found)

    def _cost(self, node: int) -> float:
        return self._loop.cost(self._kernel.to_go[node])

    def _next(self, node: int) -> int:
        following = self._kernel.following[node]
        return NOWHERE if following == NO_NODE else following
