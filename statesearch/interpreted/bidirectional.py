"""The bidirectional loop: Dijkstra's search from the start, and backwards from all the goals."""

from functools import cache
from heapq import heappop, heappush
from itertools import pairwise
from typing import Any

from statesearch.core.values import INFINITY, less
from statesearch.interpreted.base import PythonLoop
from statesearch.search.loops import BidirectionalPlan, Incumbent, Ledger, Node, Stopped
from statesearch.search.rules import Fault, Rules
from statesearch.search.two_ends import backward_error, joined_path, unlisted_goal


class _Side:
    def __init__(self) -> None:
        self.table: dict[Any, Node] = {}
        self.queue: list[tuple[float, int, Node]] = []
        self.waiting = 0

    def least(self) -> float:
        while self.queue and self.queue[0][2].closed:
            heappop(self.queue)
        return self.queue[0][0] if self.queue else INFINITY


class Bidirectional(PythonLoop):
    """The side with fewer waiting nodes expands all those of its least cost. An observer sees only the
    forward side."""

    def __init__(self, rules: Rules, plan: BidirectionalPlan, ledger: Ledger) -> None:
        super().__init__(rules, ledger)
        self.plan = plan
        self.forward, self.backward = _Side(), _Side()
        self.side, self.level, self.age = self.forward, -INFINITY, 0
        for goal, ending in rules.goals.items():
            self._reach(self.backward, Node(goal, ending, None, 0, 0))
        self._reach(self.forward, self.root)

    def run(self, capacity: int) -> bool:
        ledger, forward, backward = self.ledger, self.forward, self.backward
        while not (ledger.first and ledger.solved) and less(self.frontier(), ledger.best.cost):
            if self.side.least() != self.level:
                self.side = backward if backward.waiting < forward.waiting else forward
                self.level = self.side.least()
            if ledger.expanded >= self.until:
                return False
            if self.stored >= capacity:
                raise Stopped("memory_limit")
            side, improved = self.side, False
            node = heappop(side.queue)[2]
            node.closed, side.waiting = True, side.waiting - 1
            for index, move in enumerate(self.expand(node) if side is forward else self._expand_back(node)):
                improved |= self._reach(side, Node(move[1], node.cost + move[2], node, index, node.depth + 1))
            if improved and ledger.eager:
                return False
        return True

    def _expand_back(self, node: Node) -> list[tuple[Any, Any, float]]:
        self.ledger.expanded += 1
        try:
            moves = self.rules.children(node.state, backward=True)
        except Fault as fault:
            raise backward_error(fault) from fault
        self.ledger.generated += len(moves)
        return moves

    def _reach(self, side: _Side, node: Node) -> bool:
        """True if the two sides meet there, in a better solution."""
        is_forward, known = side is self.forward, side.table.get(node.state)
        if known is not None and (known.closed or node.cost >= known.cost):
            if is_forward:
                self.cut(node, "duplicate", known)
            return False
        if known is None:
            side.waiting += 1
        else:
            known.closed = True
            if is_forward:
                self.cut(known, "duplicate", node)
        side.table[node.state] = node
        self.age -= 1
        heappush(side.queue, (node.cost, self.age, node))
        other = (self.backward if is_forward else self.forward).table.get(node.state)
        if is_forward and other is None and self.rules.ending(node.state) < INFINITY:
            raise unlisted_goal(node.state)
        if other is None or not less(node.cost + other.cost, self.ledger.best.cost):
            return False
        ahead, behind = (node, other) if is_forward else (other, node)
        total = node.cost + other.cost
        self.ledger.best = Incumbent(
            total, cache(lambda: joined_path(self.rules, _steps(ahead, behind), total))
        )
        return True

    def frontier(self) -> float:
        return self.forward.least() + self.backward.least()

    @property
    def stored(self) -> int:
        return len(self.forward.table) + len(self.backward.table)

    @property
    def bytes(self) -> int:
        return self.stored * self.node_bytes


def _line_from(node: Node) -> list[Node]:
    line = [node]
    while line[-1].parent is not None:
        line.append(line[-1].parent)
    return line


def _steps(ahead: Node, behind: Node) -> list[tuple[Any, float]]:
    halves = _line_from(ahead)[::-1], _line_from(behind)
    return [(to.state, abs(to.cost - at.cost)) for half in halves for at, to in pairwise(half)]
