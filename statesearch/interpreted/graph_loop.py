"""The table of states that the best-first and layered loops share."""

from typing import Any

from statesearch.interpreted.base import PythonLoop
from statesearch.interpreted.pareto import ParetoFronts
from statesearch.search.loops import Goal, Ledger, Node
from statesearch.search.rules import Rules


class GraphLoop(PythonLoop):
    def __init__(
        self, rules: Rules, ledger: Ledger, keeps_fronts: bool = False, lists_goals: bool = False
    ) -> None:
        """`table` has the one node for each state; or, if it `keeps_fronts`, stays empty."""
        super().__init__(rules, ledger)
        self.table: dict[Any, Node] = {} if keeps_fronts else {rules.root: self.root}
        self.fronts = ParetoFronts(rules) if keeps_fronts else None
        self.may_gain = rules.sign < 0 and not rules.acyclic
        self.goals: list[Goal] = []
        self.lists_goals = lists_goals
        if self.fronts:
            self.fronts.add(self.fronts.claim(self.root))

    def keep(self, node: Node, total: float) -> bool:
        if not self.lists_goals:
            return super().keep(node, total)
        self.goals.append(Goal(total, node.state, node.indices))
        return False

    def take_goals(self) -> list[Goal]:
        taken, self.goals = self.goals, []
        return taken

    def costs(self) -> dict[Any, float]:
        if self.fronts:
            return self.fronts.least_costs()
        return {state: node.cost for state, node in self.table.items()}

    def readmit(self, node: Node, known: Node) -> Node | None:
        """The node to search for a state in `table`; None if the earlier way was no worse."""
        if node.cost >= known.cost:
            self.cut(node, "duplicate", known)
            return None
        if known.closed:
            if self._closes_cycle(node):
                return None
            self.table[node.state] = node
            return node
        self.cut(known, "duplicate", node)
        known.state = node.state  # an equal set may be iterated in another order, which its path counts in
        known.cost, known.parent, known.index, known.depth = node.cost, node.parent, node.index, node.depth
        return known

    def contend(self, node: Node, fronts: ParetoFronts) -> bool:
        """Enter a node in its Pareto front, unless one covers it."""
        claim = fronts.claim(node)
        if coverer := fronts.coverer(claim):
            self.cut_covered(node, coverer.node)
            return False
        if fronts.of(claim) and self._closes_cycle(node):
            return False
        for covered in fronts.add(claim):
            if not covered.node.closed:
                covered.node.closed = True
                self.cut_covered(covered.node, node)
        return True

    def _closes_cycle(self, node: Node) -> bool:
        """Is it cheaper than its own ancestor by mere rounding? A real gain is an error."""
        is_worth_a_look = self.may_gain and (self.rules.max_depth is None or isinstance(node.cost, float))
        ancestor = node.parent if is_worth_a_look else None
        while ancestor is not None and ancestor.state != node.state:
            ancestor = ancestor.parent
        if ancestor is None or self.gains(node, ancestor) or node.cost >= ancestor.cost:
            return False
        self.cut(node, "cycle", ancestor)
        return True

    @property
    def stored(self) -> int:
        return self.fronts.added if self.fronts else len(self.table)

    @property
    def bytes(self) -> int:
        return self.stored * self.node_bytes
