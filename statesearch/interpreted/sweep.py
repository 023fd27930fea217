"""The sweep behind `count`: every reachable state, layer by layer."""

from typing import Any

from statesearch.core.errors import RuleError
from statesearch.core.places import describe_exception
from statesearch.core.values import INFINITY
from statesearch.interpreted.base import PythonLoop
from statesearch.search.loops import Ledger, Node, Stopped, SweepPlan, Tally
from statesearch.search.rules import Fault, Rules


class Sweep(PythonLoop):
    def __init__(self, rules: Rules, plan: SweepPlan, ledger: Ledger) -> None:
        super().__init__(rules, ledger)
        self.plan, self.nodes, self.numbers = plan, [self.root], {rules.root: 0}
        self.position = self.goals = self.dead_ends = 0
        self.unit_steps = True

    def run(self, capacity: int) -> bool:
        nodes, numbers = self.nodes, self.numbers
        while self.position < len(nodes):
            node, moves = nodes[self.position], None
            self.current = node
            if node.depth < self.max_depth:
                if self.ledger.expanded >= self.until:
                    return False
                if self.load >= capacity:
                    raise Stopped("memory_limit")
                for index, (_, state, value) in enumerate(moves := self.expand(node)):
                    if value != 1:
                        self.unit_steps = False
                    if numbers.setdefault(state, len(nodes)) == len(nodes):
                        nodes.append(Node(state, 0, node, index, node.depth + 1))
            self.record(self.rules.ending(node.state), moves)
            self.position += 1
        return True

    def record(self, ending: float, moves: list[tuple[Any, Any, float]] | None) -> None:
        """What was found of the next node. It has no list of moves at the depth limit."""
        if ending < INFINITY:
            self.goals += 1
        elif moves == []:
            self.dead_ends += 1

    @property
    def stored(self) -> int:
        return len(self.nodes)

    @property
    def load(self) -> int:
        """Its memory, counted in nodes."""
        return len(self.nodes)

    @property
    def bytes(self) -> int:
        return self.load * self.node_bytes

    def frontier(self) -> float:
        return -INFINITY

    def tally(self) -> Tally:
        per_depth = [0] * (self.nodes[-1].depth + 1)
        for node in self.nodes:
            per_depth[node.depth] += 1
        return Tally(per_depth, self.goals, self.dead_ends, self.nodes[-1].state)

    @property
    def finished(self) -> bool:
        return self.position == len(self.nodes)

    def fill(self, table: bytearray, most: int) -> None:
        problem: Any = self.rules.problem
        for node in reversed(self.nodes):
            try:
                index = problem.index(node.state)
                if not 0 <= index < len(table):
                    raise RuleError(f"`index` gives {index}, but the table has {len(table):,} entries")
                table[index] = min(node.depth, most)
            except Exception as error:
                raise Fault(describe_exception(error), node.state, node.indices()) from error
