"""Workers that expand the nodes whose turn is near. The search takes their children in its own order, so it
is the same with any number of them.

They read the store while the search adds to it, but only keys that are complete, and hints that may be stale.
"""

from __future__ import annotations

from statesearch.compiled.loops.expanding_kernel import Child, ExpandingKernel
from statesearch.compiled.loops.graph_kernel import GraphKernel
from statesearch.compiled.states.store_kernel import NO_NODE
from statesearch.compiler.machine import Bytes, Struct, Words, compare_and_swap, load_shared, move_bytes
from statesearch.search.loops import BATCH

MISSED, _PENDING = -1, 1 << 62
_MOVE_BYTES = Child.size
_LIFETIME = 512  # expansions after which a node whose turn has not come gives its task up


class Task(Struct):
    count: int
    """The number of its children, a fault, or _PENDING. It is written last."""
    node: int
    cost: int
    offered_at: int
    state: Bytes
    moves: Child
    moves_end: Bytes
    records: Bytes
    records_end: Bytes

    @property
    def is_pending(self) -> bool:
        return load_shared(Words.at(self)) == _PENDING


class Pool(Struct):
    search: ExpandingKernel
    own_worker: ExpandingKernel
    """The one that runs on the search's thread."""
    has_queue: bool
    tasks: Task
    task_count: int
    """A power of two. A node can have only the task that its id ends in."""
    ring: Words
    """The nodes, in the order in which they were offered."""
    offered: Words
    """This and `taken` count tasks since the start."""
    taken: Words
    is_resting: Words

    def fetch(self, node: int, cost: int) -> int:
        """Write a node's children as `expand` would. After MISSED the search expands it itself."""
        if is_unforeseen := (task := self._task_for(node)).node != node:
            self._withdraw()
            task.offered_at = -_LIFETIME - 1
            self._offer(node, cost)
        if is_unforeseen or self._untaken() < self.task_count // 32:
            self._offer_more(node, cost)
        if task.node != node:
            return MISSED
        while task.is_pending:
            self._take_one(self.own_worker)
        task.node = NO_NODE
        return self._copy(task) if task.count >= 0 and task.cost == cost else MISSED

    def serve(self, worker: ExpandingKernel) -> int:
        while not load_shared(self.is_resting):
            self._take_one(worker)
        return 0

    def finish(self) -> int:
        """Afterwards no worker reads the store."""
        self._withdraw()
        for number in range(self.task_count):
            while (self.tasks + number).is_pending:
                pass
        return 0

    def _withdraw(self) -> None:
        """Take back the offers that no worker has come to."""
        while task := self._take():
            task.count, task.node = 0, NO_NODE

    def _task_for(self, node: int) -> Task:
        return self.tasks + (node & self.task_count - 1)

    def _untaken(self) -> int:
        return load_shared(self.offered) - load_shared(self.taken)

    def _copy(self, task: Task) -> int:
        search = self.search
        size, move, top = search.state_bytes, search.free_move, search.free_top
        if move + task.count >= search.moves_end or top + task.count * (2 * size + 8) >= search.records_end:
            return MISSED
        move_bytes(move, task.moves, task.count * _MOVE_BYTES)
        for _ in range(task.count):
            move_bytes(top, move.state, size)
            move.state, move.key = top, Words.at(top + size)
            move, top = move + 1, top + 2 * size + 8
        search.top = top
        return task.count

    def _offer_more(self, node: int, cost: int) -> None:
        search, store = self.search, self.search.store
        if self.has_queue:
            self._offer_from_queue(GraphKernel.at(search))
        for later in range(
            node + 1, 0 if self.has_queue else min(node + self.task_count // 4, search.layer_end)
        ):
            self._offer(later, store.cost_of(later) if store.key_at > store.header else cost)

    def _offer_from_queue(self, search: GraphKernel) -> None:
        """The first places of a heap are only roughly in order, which will do."""
        member, queue, looks = search.batch_next, search.queue, self.task_count // 4
        while member < search.batch_end:
            if member.count < 0:
                self._offer_if_open(member.node)
            member += 1
        if member >= search.batch + BATCH // 2:  # enough work that is sure to be needed
            return
        for position in range(min(queue.heap_count, looks)):
            cell = queue.cells + (queue.heap + position).header
            while cell.next and looks:
                cell, looks = queue.cells + cell.next, looks - 1
                self._offer_if_open(cell.node)

    def _offer_if_open(self, node: int) -> None:
        if self._task_for(node).node != node and not self.search.store.node(node).closed:
            self._offer(node, self.search.store.cost_of(node))

    def _offer(self, node: int, cost: int) -> None:
        task, now = self._task_for(node), self.search.expanded
        is_free = task.node == NO_NODE or (now - task.offered_at > _LIFETIME and not task.is_pending)
        if is_free and self._untaken() < self.task_count // 8:
            task.count, task.node, task.cost, task.offered_at = _PENDING, node, cost, now
            offered = load_shared(self.offered)
            self.ring[offered & self.task_count - 1] = node
            compare_and_swap(self.offered, offered, offered + 1)

    def _take(self) -> Task:
        while (taken := load_shared(self.taken)) < load_shared(self.offered):
            task = self._task_for(self.ring[taken & self.task_count - 1])
            if compare_and_swap(self.taken, taken, taken + 1):
                return task
        return Task()

    def _take_one(self, worker: ExpandingKernel) -> None:
        if task := self._take():
            compare_and_swap(Words.at(task), _PENDING, self._expand(task, worker))

    def _expand(self, task: Task, worker: ExpandingKernel) -> int:
        store = self.search.store
        store.unpack(store.key_of(task.node), task.state)
        worker.free_move, worker.moves_end = task.moves, task.moves_end
        worker.free_top, worker.records_end = task.records, task.records_end
        count = worker.expand(worker, task.state, task.cost)
        worker.wanted, worker.free_top = min(0, count) or worker.wanted, worker.top
        for index in range(count if worker.informed or worker.guided else 0):
            move = task.moves + index
            known = store.find(move.key, store.hash(move.key))[1] if store.pack(move.state, move.key) else -1
            if known < 0 or move.cost < store.cost_of(known):
                fault = worker.assess(worker, move.state, move)
                move.is_assessed, worker.wanted = fault == 0, fault or worker.wanted
        return count
