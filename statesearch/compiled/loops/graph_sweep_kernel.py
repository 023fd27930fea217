"""The sweep behind `analyze`, which keeps every move."""

from __future__ import annotations

from statesearch.compiled.costs import NEVER
from statesearch.compiled.loops.expanding_kernel import Child
from statesearch.compiled.loops.sweep_kernel import SweepKernel
from statesearch.compiler.machine import Halves, Words


class GraphSweepKernel(SweepKernel):
    first_exit: Halves
    """The moves from a node lie between its entry and the next node's."""
    endings: Words
    targets: Halves
    steps: Words
    """Null for as long as every move costs `common_step`."""
    common_step: int
    move_count: int
    node_room: int
    move_room: int
    needs_steps: bool

    def has_room(self, count: int) -> bool:
        if not self.steps:
            for index in range(count):
                step = (self.free_move + index).step
                if self.common_step == NEVER:
                    self.common_step = step
                elif step != self.common_step:
                    self.needs_steps = True
                    return False
        nodes = self.store.count + self.wanted
        return (
            nodes <= min(self.store.room, self.node_room) and self.move_count + self.wanted <= self.move_room
        )

    def note_move(self, move: Child, child: int) -> None:
        self.targets[self.move_count] = child
        if self.steps:
            self.steps[self.move_count] = move.step
        self.move_count += 1

    def note_node(self, ending: int) -> None:
        self.endings[self.position], self.first_exit[self.position + 1] = ending, self.move_count
