"""The best-first loop, behind `dijkstra`, `astar`, `weighted-astar` and `greedy`."""

from collections import deque
from heapq import heappop, heappush

from statesearch.core.values import INFINITY, less
from statesearch.interpreted.graph_loop import GraphLoop
from statesearch.interpreted.novelty import Novelty
from statesearch.search.loops import BATCH, BATCH_AFTER, BestFirstPlan, Ledger, Node, Stopped
from statesearch.search.novelty import NOTHING_NEW, PLATEAU, next_capacity
from statesearch.search.rules import Rules

Entry = tuple[float, float, int, Node]


class BestFirst(GraphLoop):
    """Ties go to the smaller bound, then to the newer node. Goals are noticed when they are generated."""

    def __init__(self, rules: Rules, plan: BestFirstPlan, ledger: Ledger) -> None:
        super().__init__(rules, ledger, rules.needs_fronts, plan.lists_goals)
        self.plan, self.by_f_value = plan, plan.by_f_value
        self.is_bounded = plan.informed and rules.bound is not None
        self.unbounded = rules.unbounded if plan.informed else 0
        self.reopens = not plan.greedy or ledger.cutoff < INFINITY
        self.queue: list[Entry] = []
        self.batch: deque[Entry] = deque()
        self.age = 0
        self.not_reopened = INFINITY
        self.least_level, self.stalled = INFINITY, 0
        self.novelty: Novelty | None = None
        self.novel: list[Entry] = []  # these are in `queue` too
        self.parent_atoms: set[int] = set()
        self.f_value = -INFINITY  # of the node that is being expanded
        self.improved = False  # by the latest expansion
        self._enqueue(self.root)

    def run(self, capacity: int) -> bool:
        ledger, queue, table, sign = self.ledger, self.queue, self.table, self.rules.sign
        fronts, batch, is_bounded, by_f_value = self.fronts, self.batch, self.is_bounded, self.by_f_value
        is_observed, ending = ledger.observer is not None, self.rules.ending
        is_unlimited = self.max_depth == ledger.best.cost == INFINITY
        is_uniform_cost = by_f_value and not is_bounded and sign > 0 and is_unlimited
        while batch or queue:
            if not batch:
                if self.novel and self._is_novel_turn():
                    if ledger.expanded >= self.until:
                        return False
                    batch.append(heappop(self.novel))
                else:
                    batch.append(heappop(queue))
                if by_f_value and ledger.expanded >= BATCH_AFTER:
                    while queue and queue[0][0] == batch[0][0] and len(batch) < BATCH:
                        batch.append(heappop(queue))
            node = batch[0][3]
            if ledger.best.cost < INFINITY:
                if self._is_settled(batch[0][0]):
                    return True
                if not node.closed and not less(node.cost + node.to_come, ledger.best.cost):
                    node.closed = True
                    self.cut(node, "pruned")
            if node.closed:
                batch.popleft()
                continue
            if ledger.expanded >= self.until:
                return False
            if (fronts.added if fronts else len(table)) >= capacity:
                raise Stopped("memory_limit")
            if not by_f_value:
                self._note_stall(node)
            batch.popleft()
            node.closed, self.improved, index = True, False, -1
            if is_bounded:
                self.f_value = node.cost + node.to_come
            for _, state, value in self.expand(node):
                index += 1
                cost = node.cost + sign * value
                if fronts:
                    child = Node(state, cost, node, index, node.depth + 1)
                    if self.contend(child, fronts):
                        self._enqueue(child)
                    elif is_bounded:
                        self.hold_covered(child)
                elif (known := table.get(state)) is None:
                    child = table[state] = Node(state, cost, node, index, node.depth + 1)
                    if is_uniform_cost and ending(state) is INFINITY:  # `_enqueue`, without the call
                        self.age = age = self.age - 1
                        heappush(queue, (cost, 0, age, child))
                    else:
                        is_uniform_cost = False  # from the first goal on, children can be pruned
                        self._enqueue(child)
                else:
                    if is_bounded and cost + known.to_come < self.f_value:
                        self.hold_to_parent(node, cost + known.to_come, known.to_come)
                    if cost < known.cost or is_observed:
                        self._requeue(Node(state, cost, node, index, node.depth + 1), known)
            if self.improved and ledger.eager:
                return False
        return True

    def _is_settled(self, priority: float) -> bool:
        ledger = self.ledger
        if ledger.solved and (ledger.first or self.plan.greedy):
            # A greedy search for score climbs for as long as each step improves on the best.
            return ledger.first or self.rules.sign > 0 or not self.improved
        if not (ledger.solved or self.by_f_value) or (self.queue and self.queue[0][0] < priority):
            return False
        return not less(self._past(priority), ledger.best.cost)

    def _past(self, priority: float) -> float:
        """With no bound, a waiting node is at least one move from any goal that has not been noticed."""
        return self.ledger.past(priority) if self.by_f_value and not self.is_bounded else priority

    def _is_novel_turn(self) -> bool:
        if self.stalled % 2 == 0 or self.ledger.solved:
            return False
        while self.novel and self.novel[0][3].closed:
            heappop(self.novel)
        return bool(self.novel)

    def _note_stall(self, node: Node) -> None:
        if self.novelty is None and self.stalled >= PLATEAU:
            self.novelty = Novelty()
        self.stalled += 1
        if novelty := self.novelty:
            if len(novelty.seen) >= novelty.capacity:
                novelty.forget(next_capacity(novelty.capacity, self.ledger.memory_limit))
            self.parent_atoms = novelty.atoms_of(node.state)

    def _requeue(self, node: Node, known: Node) -> None:
        if known.closed and not self.reopens:
            if node.cost < known.cost:
                self.not_reopened = min(self.not_reopened, node.cost + known.to_come)
            self.cut(node, "duplicate", known)
        elif admitted := self.readmit(node, known):
            self._enqueue(admitted)

    def _enqueue(self, node: Node) -> None:
        """Keep the solution that a node ends, and queue it if it can still matter."""
        rules, best = self.rules, self.ledger.best.cost
        if (ending := rules.ending(node.state)) is not INFINITY and node.cost + ending < best:
            self.improved |= self.keep(node, node.cost + ending)
            best = self.ledger.best.cost
        to_come = node.to_come = rules.estimate(node.state) if self.is_bounded else self.unbounded
        guess = rules.guess(node.state) if self.plan.guided else to_come
        f_value = node.cost + to_come
        if self.is_bounded and f_value < self.f_value and node.parent:
            self.hold_to_parent(node.parent, f_value, to_come)
        if to_come == INFINITY or (best < INFINITY and not less(f_value, best)):
            self.cut(node, "pruned")
        elif node.depth >= self.max_depth:
            self.cut(node, "depth_limit")
        else:
            self.age = age = self.age - 1
            priority = f_value if self.by_f_value else self._rank(node, guess)
            heappush(self.queue, (priority, rules.sign * to_come, age, node))

    def _rank(self, node: Node, guess: float) -> float:
        """The priority of a node in a search that settles for a solution. A novel one is queued twice."""
        plan, novelty = self.plan, self.novelty
        level = guess if plan.guided or self.rules.sign > 0 else node.cost
        if level < self.least_level:
            self.least_level, self.stalled = level, 0
        if novelty and not self.ledger.solved and len(novelty.seen) < novelty.capacity:
            rank = novelty.rank(self.parent_atoms, node.state, level)
            if rank != NOTHING_NEW:
                heappush(self.novel, (rank, level, self.age, node))
        return level if plan.greedy else node.cost + plan.weight * guess

    def frontier(self) -> float:
        if not (self.batch or self.queue or self.ledger.solved):
            return INFINITY  # a cheaper way to a state does not make a goal reachable from it
        if self.by_f_value:
            batch, queue = self.batch, self.queue
            return self._past(min(batch[0][0] if batch else INFINITY, queue[0][0] if queue else INFINITY))
        f_values = (node.cost + node.to_come for *_, node in (*self.batch, *self.queue) if not node.closed)
        return min(self.not_reopened, min(f_values, default=INFINITY))
