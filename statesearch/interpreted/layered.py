"""The layered loop, behind `bfs`."""

from statesearch.core.values import INFINITY, less
from statesearch.interpreted.graph_loop import GraphLoop
from statesearch.search.loops import LayeredPlan, Ledger, Node, Stopped
from statesearch.search.rules import Rules


class Layered(GraphLoop):
    """Breadth-first search finishes its layer if a move that it has not seen could be a cheaper one.

    Any path must leave each layer once, so it proves the least cost if the moves from each cost the same.
    """

    def __init__(self, rules: Rules, plan: LayeredPlan, ledger: Ledger) -> None:
        super().__init__(rules, ledger, plan.reopens, plan.lists_goals)
        self.plan = plan
        self.layer: list[Node] = []
        self.position = 0
        self.next_layer = [self.root]
        self.step: float | None = None
        self.equal_steps = True
        self.offer(self.root)

    def run(self, capacity: int) -> bool:
        ledger, table, fronts, sign = self.ledger, self.table, self.fronts, self.rules.sign
        known_node, ending, observer = table.get, self.rules.ending, ledger.observer
        improved = ledger.first and ledger.solved
        while not (improved and ledger.first):
            if self.position == len(self.layer) and not self._turn_layer():
                return True
            node = self.layer[self.position]
            if ledger.solved and self.equal_steps and not less(ledger.past(node.cost), ledger.best.cost):
                return True
            if fronts and self._is_outdone(node):
                self.position += 1
                continue
            if ledger.expanded >= self.until:
                return False
            if (fronts.added if fronts else len(table)) >= capacity:
                raise Stopped("memory_limit")
            node.closed = True
            self.position += 1
            improved, depth, index = False, node.depth + 1, 0
            for _, state, value in self.expand(node):
                if value != self.step:
                    self.equal_steps = self.step is None
                    self.step = value if self.step is None else -1
                known = known_node(state)
                if known is None:
                    child = Node(state, node.cost + sign * value, node, index, depth)
                    if not fronts:
                        table[state] = child
                    if not fronts or self.contend(child, fronts):
                        self.next_layer.append(child)
                        if ending(state) < INFINITY:
                            improved |= self.offer(child)
                elif observer:
                    observer.cut(node, index, "duplicate", known)
                index += 1  # noqa: SIM113 (cheaper than enumerate, in the engine's tightest loop)
            if improved and ledger.eager:
                return False
        return True

    def _is_outdone(self, node: Node) -> bool:
        if not node.closed and not less(node.cost, self.ledger.cutoff):
            node.closed = True
            self.cut(node, "pruned")
        return node.closed

    def _turn_layer(self) -> bool:
        """Move on to the next layer. False if the search is over."""
        layer = self.layer = self.next_layer
        self.next_layer, self.position, ledger = [], 0, self.ledger
        if self.equal_steps:
            self.step = None
        if layer and layer[0].depth >= self.max_depth:
            for node in layer:
                self.cut(node, "depth_limit")
            layer.clear()
        return bool(layer) and (
            not ledger.solved or (self.equal_steps and less(layer[0].cost, ledger.best.cost))
        )

    def frontier(self) -> float:
        first = self.layer[self.position : self.position + 1] or self.next_layer[:1]
        if self.equal_steps:
            return self.ledger.past(first[0].cost) if first else INFINITY
        return -INFINITY if first or self.ledger.solved else INFINITY
