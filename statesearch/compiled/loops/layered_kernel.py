"""The layered kernel. Nodes are stored layer by layer, and `depth` is that of the layer being built."""

from __future__ import annotations

from statesearch.compiled.costs import NEVER
from statesearch.compiled.loops.expanding_kernel import Child
from statesearch.compiled.loops.graph_kernel import DUPLICATE, GraphKernel
from statesearch.compiled.loops.kernel import DONE, GO_ON
from statesearch.search.loops import BATCH


class LayeredKernel(GraphKernel):
    def choose_node(self) -> int:
        store = self.store
        while not (self.first and self.solved):
            if self.position == self.layer_end and not self._turn_layer():
                return DONE
            if self.solved and self.equal_steps and not self.less(self.survey(), self.best):
                return DONE
            if self.batch_next == self.batch_end:
                self.batch_next = self.batch_end = self.batch
                for waiting in range(self.position, min(self.position + BATCH, self.layer_end)):
                    self.add_to_batch(waiting, 0)
                self.prepare_batch()
            node, member = store.node(self.position), self.batch_next
            if self.keeps_fronts and not self.less(store.cost_of(self.position), self.cutoff):
                node.close()
            if not node.closed:
                if (status := self.begin(member)) == GO_ON:
                    self.position += 1
                    for index in range(member.count):
                        self.note_step((member.first + index).step)
                return status
            self.position += 1
            self.batch_next += 1
        return DONE

    def _turn_layer(self) -> bool:
        """False if the search is over."""
        self.layer_end, self.step = self.store.count, NEVER
        if self.depth >= self.max_depth:
            self.position = self.layer_end
        self.depth += 1
        if self.position == self.layer_end:
            return False
        return not self.solved or (
            self.equal_steps and self.less(self.store.cost_of(self.position), self.best)
        )

    def can_queue(self, count: int) -> bool:
        return True

    def fate_of(self, move: Child, known: int) -> int:
        return DUPLICATE

    def enlist(self, move: Child, node: int) -> None:
        """There is no queue: a node's place in the store is its place in the layer."""

    def survey(self) -> int:
        """The least cost among the nodes that wait."""
        is_waiting = self.position < self.store.count
        if self.equal_steps:
            return self.past(self.store.cost_of(self.position)) if is_waiting else NEVER
        return -NEVER if is_waiting or self.solved else NEVER
