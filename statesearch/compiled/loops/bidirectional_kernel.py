"""The bidirectional kernel. One store holds both sides: a node's `depth` says whether it is a backward one,
and its `older` is the other side's node for that state, if that came first."""

from __future__ import annotations

from statesearch.compiled.costs import NEVER
from statesearch.compiled.loops.expanding_kernel import Child
from statesearch.compiled.loops.graph_kernel import GraphKernel
from statesearch.compiled.loops.kernel import DONE, GO_ON, NEEDS_BITS, NEEDS_NODES, NEEDS_ROOM, UNLISTED_GOAL
from statesearch.compiled.loops.queue_kernel import Queue
from statesearch.compiled.rule_calls import predecessors
from statesearch.compiled.states.store_kernel import NO_NODE
from statesearch.compiler.machine import Bytes, Routine, Words, start_records


class BidirectionalKernel(GraphKernel):
    """`queue` and `waiting` are those of the side whose turn it is."""

    backward: bool
    waiting: int
    other_queue: Queue
    other_waiting: int
    expand_back: Routine
    """It never swaps with `expand`, since the host renews both when optimized code arrives."""
    level: int
    seed: Words
    """A cost, and then a state: each goal in turn, and last the root."""
    seeds_left: int
    best_ahead: int
    best_behind: int

    def write_predecessors(self, state: Bytes, cost: int) -> int:
        """Compiled with the rules."""
        start_records(self.free_top)
        return self.write(predecessors(state, cost))

    def expand_node(self, node: int, cost: int) -> int:
        expand = self.expand_back if self.backward else self.expand
        return expand(self, self.store.state_of(node), cost)

    def choose_node(self) -> int:
        if self.seeds_left:
            return self._sow()
        if (self.first and self.solved) or not self.less(self.survey(), self.best):
            return DONE
        if self._least(self.queue) != self.level:
            ahead, behind = self.waiting, self.other_waiting
            self._turn(ahead < behind if self.backward else behind < ahead)
            self.level = self._least(self.queue)
        self.batch_next = self.batch_end = self.batch
        self.clear_moves()
        self.add_to_batch(self.queue.top(), 0)
        if (status := self.begin(self.batch)) == GO_ON:
            self.waiting -= 1
        return status

    def _turn(self, backward: bool) -> None:
        if backward != self.backward:
            self.backward, self.queue, self.other_queue = backward, self.other_queue, self.queue
            self.waiting, self.other_waiting = self.other_waiting, self.waiting

    def _sow(self) -> int:
        self._turn(self.seeds_left > 1)
        if not self.queue.has_room(1):
            self.wanted = 1
            return NEEDS_ROOM
        move = self.keyed = self.cursor = self.moves
        move.cost, move.state, self.cursor_end = self.seed[0], Bytes.at(self.seed + 1), move + 1
        self.seed, self.seeds_left = Words.at(move.state + self.state_bytes), self.seeds_left - 1
        return GO_ON

    def _least(self, queue: Queue) -> int:
        while queue.is_waiting():
            if not self.store.node(queue.top()).closed:
                return queue.heap.priority
            queue.pop()
        return NEVER

    def absorb_child(self, move: Child) -> int:
        store = self.store
        slot, head = store.find(move.key, move.hash)
        node, other = head & NO_NODE, store.node(head).older if head >= 0 else NO_NODE
        if head >= 0 and store.node(head).depth != self.backward:
            node, other = other, node
        if node != NO_NODE and (store.node(node).closed or move.cost >= store.cost_of(node)):
            return GO_ON
        if not store.holds_cost(move.cost):
            return NEEDS_BITS
        if store.count >= store.room:
            self.wanted = 1
            return NEEDS_NODES
        if not self.backward and other == NO_NODE:
            if fault := self.assess(self, move.state, move):
                return fault
            if move.total != NEVER:
                return UNLISTED_GOAL
        if node == NO_NODE:
            node = store.add(move.key, move.cost, slot, move.hash)
            store.node(node).depth, store.node(node).older = self.backward, other
            self.distinct, self.waiting = self.distinct + 1, self.waiting + 1
        store.set_cost(node, move.cost)
        store.node(node).link = self.parent
        self.queue.push(move.cost, 0, node)
        if other != NO_NODE and self.less(total := self.plus(move.cost, store.cost_of(other)), self.best):
            self.best, self.improved = total, True
            self.best_ahead, self.best_behind = (other, node) if self.backward else (node, other)
        return GO_ON

    def survey(self) -> int:
        """The two least costs together."""
        if self.seeds_left:
            return -NEVER
        ours, theirs = self._least(self.queue), self._least(self.other_queue)
        return NEVER if NEVER in (ours, theirs) else self.plus(ours, theirs)
