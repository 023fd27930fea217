"""What the Python loops have in common: faults, solutions and the memory estimate."""

import sys
from functools import partial
from time import perf_counter
from typing import Any

from statesearch.core.snapshot import Snapshot, equal_only_to_itself
from statesearch.core.values import INFINITY, clearly_less, is_real_gain, less
from statesearch.search.loops import SLICE, THOROUGH, Cancelled, Cut, Incumbent, Ledger, Node, Outgrown
from statesearch.search.rules import Fault, GainingCycle, Rules
from statesearch.search.sealing import unhashable
from statesearch.search.watchdog import until_overdue

_LARGE_STATE = 1 << 15
_NODE_OVERHEAD = 300  # a Node, its numbers, a table slot and a queue entry


def size_of(state: Any, depth: int = 4) -> int:
    """Roughly the bytes that a state holds on its own."""
    if (type(state) is int and -6 < state < 257) or isinstance(state, type):
        return 0
    size = sys.getsizeof(state)
    if type(state) is Snapshot:  # the state is about as large as its key, which is easier to measure
        return size + 2 * size_of(state.key, depth + 1)
    if depth and isinstance(state, tuple | list | frozenset):
        return size + sum([size_of(item, depth - 1) for item in state])
    if depth and not equal_only_to_itself(state):
        fields = getattr(state, "__dict__", None)
        if fields:
            return size + sys.getsizeof(fields) + sum(size_of(item, depth - 1) for item in fields.values())
    return size


class PythonLoop:
    def __init__(self, rules: Rules, ledger: Ledger, plan: object = None) -> None:
        self.rules = rules
        self.ledger, self.lost = ledger, rules.lost
        self.max_depth = INFINITY if rules.max_depth is None else rules.max_depth
        self.root = self.current = Node(rules.root, rules.root_cost, None, 0, 0)
        self.children = rules.children if rules.canonical else rules.moves  # one call less
        size = size_of(rules.root)
        self.node_bytes, self.largest = _NODE_OVERHEAD + size, _LARGE_STATE + 16 * size
        if ledger.observer:
            ledger.observer.begin(plan)

    def advance(self, until: int) -> bool:
        self.until, self.pause_at = until, min(perf_counter() + SLICE, self.ledger.deadline)
        if self.current is not self.root:
            self.node_bytes = max(self.node_bytes, _NODE_OVERHEAD + size_of(self.current.state))
        try:
            work = partial(self.run, self.ledger.memory_limit // self.node_bytes)
            return until_overdue(work, self.ledger.is_overdue and self._is_overdue)
        except Fault as fault:
            if fault.indices is None:
                fault.indices = self.current.indices()
            raise
        except MemoryError:
            raise Cancelled("memory_limit") from None
        except TypeError:
            self._blame_unhashable()
            raise

    def _is_overdue(self) -> Exception | bool:
        """On the watchdog's thread. It also ends a slice in which the rules have turned out slow."""
        assert self.ledger.is_overdue
        if perf_counter() > self.pause_at:
            self.until = 0
        return self.ledger.is_overdue()

    def run(self, capacity: int) -> bool:
        """`advance`, holding at most about `capacity` nodes."""
        raise NotImplementedError

    def close(self) -> None:
        """Nothing to do: the nodes go with the loop."""

    def _blame_unhashable(self) -> None:
        """Hashing every child twice would be slow, so a rare unhashable one is found after the fact."""
        for state in [self.current.state, *(move[1] for move in self.rules.moves(self.current.state))]:
            try:
                hash(state)
            except TypeError:
                self.rules.note_mutable(state)
                raise Fault(
                    unhashable(state), self.current.state, self.current.indices(), "hashing"
                ) from None

    def expand(self, node: Node) -> list[tuple[Any, Any, float]]:
        self.current = node
        ledger = self.ledger
        if ledger.is_finding and node.depth % 4 == 3 and size_of(node.state) > self.largest:
            raise Outgrown
        ledger.expanded += 1
        moves = [] if self.lost and node.state in self.lost else self.children(node.state)
        ledger.generated += len(moves)
        if ledger.observer:
            ledger.observer.expand(node, moves)
        return moves

    def offer(self, node: Node) -> bool:
        """Keep the path that stops at this node if it is the best so far."""
        total = node.cost + self.rules.ending(node.state)
        return total < self.ledger.best.cost and self.keep(node, total)

    def keep(self, node: Node, total: float) -> bool:
        if not less(total, self.ledger.best.cost):
            return False
        # The best-first loops may later give this node a cheaper parent.
        fixed = Node(node.state, node.cost, node.parent, node.index, node.depth)
        self.ledger.best = Incumbent(total, fixed.indices)
        if self.ledger.observer:
            self.ledger.observer.improve(node, total)
        return True

    def cut(self, node: Node, why: Cut, twin: Node | None = None) -> None:
        if self.ledger.observer:
            if why == "pruned" and node.to_come == INFINITY:
                why = "dead_end"
            self.ledger.observer.cut(node.parent, node.index, why, twin)

    def cut_covered(self, node: Node, by: Node) -> None:
        if self.ledger.observer:
            self.cut(node, "duplicate" if node.state == by.state else "dominated", by)

    def gains(self, node: Node, ancestor: Node) -> bool:
        """Does the cycle from `ancestor` to `node` gain score? That is an error without a depth limit."""
        if node.cost >= ancestor.cost:
            return False
        costs, step = [ancestor.cost], node
        while step is not ancestor and step.parent is not None:
            costs.append(step.cost)
            step = step.parent
        if not is_real_gain(ancestor.cost - node.cost, min(costs), max(costs), len(costs) - 1):
            return False
        if self.rules.max_depth is None:
            self.refuse_cycle(node)
        return self.rules.max_depth is not None

    def refuse_cycle(self, node: Node) -> None:
        """A cycle that gains score leaves no score best, unless no goal lies beyond it."""
        if not self.rules.is_lost(node.state):
            raise GainingCycle(node.indices())

    def hold_to_parent(self, parent: Node, f_value: float, to_come: float) -> None:
        """A child's f-value is below its parent's. By more than rounding, the bound is inconsistent there."""
        if clearly_less(f_value, parent.cost + parent.to_come):
            self.ledger.suspects.add(parent.state, self.rules.sign * to_come)

    def hold_covered(self, node: Node) -> None:
        """The same test for a child that is dropped unassessed. It costs a call of the bound."""
        if node.parent and self.rules.bound and self.ledger.expanded <= THOROUGH:
            to_come = self.rules.estimate(node.state)
            self.hold_to_parent(node.parent, node.cost + to_come, to_come)
