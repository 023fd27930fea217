"""The best-first kernel."""

from __future__ import annotations

from statesearch.compiled.costs import NEVER
from statesearch.compiled.loops.expanding_kernel import Child, Member
from statesearch.compiled.loops.graph_kernel import DUPLICATE, IN_PLACE, NOT_REOPENED, GraphKernel
from statesearch.compiled.loops.kernel import DONE, GO_ON, NEEDS_NOVELTY, PAUSED, float_of, key_of, less_float
from statesearch.compiled.loops.novelty_kernel import Novelty
from statesearch.compiled.loops.queue_kernel import Queue
from statesearch.compiled.states.store_kernel import BREAKS_TIES
from statesearch.search.loops import BATCH, BATCH_AFTER
from statesearch.search.novelty import NOTHING_NEW, PLATEAU


class BestFirstKernel(GraphKernel):
    greedy: bool
    by_f_value: bool
    reopens: bool
    weight: float
    priority: int
    """The priority that the nodes of the batch share."""
    least_level: int
    stalled: int
    novelty: Novelty
    novel: Queue
    """The queue of novel nodes, each of which is in `queue` too."""

    def choose_node(self) -> int:
        while True:
            if not self.by_f_value and self.batch_next == self.batch_end and self._is_novel_turn():
                if self.expanded >= self.until:
                    return PAUSED
                self.batch_next = self.batch_end = self.batch
                self.add_to_batch(self.novel.pop(), self.sign * -NEVER)
                self.clear_moves()
            if self.batch_next == self.batch_end and not self._take_batch():
                return DONE
            member = self.batch_next
            node = self.store.node(member.node)
            if self.best != NEVER:
                if self._is_settled():
                    return DONE
                if not self.less(self._f_value(member.node, member.tie), self.best):
                    node.close()
            if not node.closed:
                self.depth = (node.depth & ~BREAKS_TIES) + 1 if self.keeps_fronts else 1
                if self.informed:
                    self.parent_f_value = self._f_value(member.node, member.tie)
                return self.begin(member) if self.by_f_value else self._begin_stalled(member)
            self.batch_next += 1

    def _is_novel_turn(self) -> bool:
        if not self.novelty or self.stalled % 2 == 0 or self.solved:
            return False
        while self.novel.is_waiting():
            if not self.store.node(self.novel.top()).closed:
                return True
            self.novel.pop()
        return False

    def _begin_stalled(self, member: Member) -> int:
        novelty = self.novelty
        is_due = novelty.count >= novelty.capacity if novelty else self.stalled >= PLATEAU
        if is_due and self.expanded < self.until:
            return NEEDS_NOVELTY
        if (status := self.begin(member)) == GO_ON:
            self.stalled += 1
            if novelty:
                novelty.before_count = novelty.gather(self.store.state_of(member.node), novelty.before)
        return status

    def can_queue(self, count: int) -> bool:
        return self.queue.has_room(count) and (
            self.by_f_value or not self.novelty or self.novel.has_room(count)
        )

    def _take_batch(self) -> bool:
        queue = self.queue
        self.batch_next = self.batch_end = self.batch
        end = self.batch + (BATCH if self.by_f_value and self.expanded >= BATCH_AFTER else 1)
        while self.batch_end < end and queue.is_waiting():
            if self.batch_end != self.batch and queue.heap.priority != self.priority:
                break
            self.priority = queue.heap.priority
            self.add_to_batch(queue.pop(), queue.heap.tie)
        if self.batch + 1 < self.batch_end and not self.pool:  # workers go on while children are stored
            self.prepare_batch()
        else:
            self.clear_moves()
        return self.batch < self.batch_end

    def _is_settled(self) -> bool:
        if self.solved and (self.first or self.greedy):
            # A greedy search for score climbs for as long as each step improves on the best.
            return self.first or self.sign > 0 or not self.improved
        if not (self.solved or self.by_f_value):
            return False
        if self.queue.is_waiting() and self.queue.heap.priority < self.priority:
            return False
        if self.by_f_value:
            return not self.less(self.past(self.priority), self.best)
        return not less_float(float_of(self.priority), self.number_of(self.best))

    def _f_value(self, node: int, tie: int) -> int:
        to_come = self.sign * tie
        return to_come if to_come == -NEVER else self.plus(self.store.cost_of(node), to_come)

    def fate_of(self, move: Child, known: int) -> int:
        if move.cost >= self.store.cost_of(known):
            return DUPLICATE
        if not self.store.node(known).closed:
            return IN_PLACE
        return self.fate_by_ancestors(move) if self.reopens else NOT_REOPENED

    def enlist(self, move: Child, node: int) -> None:
        if self.less(move.f_value, self.best) and self.depth < self.max_depth:
            priority = move.f_value if self.by_f_value else self._rank(move, node)
            self.queue.push(priority, self.sign * move.to_come, node)

    def _rank(self, move: Child, node: int) -> int:
        """The priority of a node in a search that settles for a solution. A novel one is queued twice."""
        level = move.guess if self.guided else move.to_come if self.sign > 0 else move.cost
        if level < self.least_level:
            self.least_level, self.stalled = level, 0
        if (novelty := self.novelty) and not self.solved and novelty.count < novelty.capacity:  # noqa: SIM102
            if (rank := novelty.rank(move.state, level)) != NOTHING_NEW:
                self.novel.push(rank, level, node)
        guess = float_of(move.guess) if self.guided else self.number_of(move.to_come)
        return level if self.greedy else key_of(self.number_of(move.cost) + self.weight * guess)

    def survey(self) -> int:
        """The least f-value among the nodes that wait."""
        queue, member = self.queue, self.batch_next
        if not (queue.is_waiting() or member < self.batch_end):
            # A cheaper way to a state does not make a goal reachable from it.
            return NEVER if self.by_f_value or not self.solved else self.let_go
        if self.by_f_value:
            least = self.priority if member < self.batch_end else NEVER
            return self.past(min(least, queue.heap.priority) if queue.heap_count else least)
        least = self.let_go
        if member < self.batch_end and not self.store.node(member.node).closed:  # the batch is one node
            least = min(least, self._f_value(member.node, member.tie))
        for position in range(queue.heap_count):
            bucket = queue.heap + position
            cell = queue.cells + bucket.header
            while cell.next:
                cell = queue.cells + cell.next
                if not self.store.node(cell.node).closed:
                    least = min(least, self._f_value(cell.node, bucket.tie))
        return least
