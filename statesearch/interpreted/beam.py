"""The beam loop. It holds one layer and the candidates for the next, and forgets what is long past."""

from statesearch.core.values import INFINITY, is_real_gain, less
from statesearch.interpreted.base import PythonLoop
from statesearch.interpreted.pareto import Claim, ParetoFronts
from statesearch.search.loops import BeamPlan, Ledger, Node, Stopped
from statesearch.search.rules import Rules

Rank = tuple[float, float]


class Beam(PythonLoop):
    """One pass of beam search. Of candidates that rank alike, the older are kept."""

    def __init__(self, rules: Rules, plan: BeamPlan, ledger: Ledger) -> None:
        super().__init__(rules, ledger, plan)
        self.plan = plan
        self.layer: list[Node] = []
        self.position = 0
        self.candidates: list[tuple[Rank, Claim]] = []
        self.fronts = ParetoFronts(rules)
        self.past = None if rules.acyclic else ParetoFronts(rules)
        self.past_room = plan.past_room
        self.threshold: Rank | None = None  # of the last candidate that is still in the beam
        self.discarded = INFINITY
        self.least_cost = self.most_cost = rules.root_cost
        self.most_stored = self.most_held = 0
        self._admit(self.root)

    def run(self, capacity: int) -> bool:
        ledger, sign = self.ledger, self.rules.sign
        while not ledger.is_settled:
            if self.position == len(self.layer) and not self._turn_layer():
                return True
            node = self.layer[self.position]
            if not less(node.cost + node.to_come, ledger.best.cost):
                self.cut(node, "pruned")
                self.position += 1
                continue
            if ledger.expanded >= self.until:
                return False
            if len(self.candidates) >= self.plan.most_candidates:
                self._narrow()
            self.most_held = max(self.most_held, self._count() + node.depth)
            if self._count() + node.depth >= capacity:
                raise Stopped("memory_limit")
            self.position += 1
            improved = False
            for index, (_, state, value) in enumerate(self.expand(node)):
                improved |= self._admit(Node(state, node.cost + sign * value, node, index, node.depth + 1))
            if improved and ledger.eager:
                return False
        return True

    def _admit(self, node: Node) -> bool:
        """Make a node a candidate, if it can still matter. True if it ends a better solution."""
        rules, claim = self.rules, self.fronts.claim(node)
        coverer = (self.past and self.past.coverer(claim)) or self.fronts.coverer(claim)
        if coverer or (coverer := self._cycle_start(claim)):
            self.cut_covered(node, coverer.node)
            self.hold_covered(node)
            return False
        improved = self.offer(node)
        node.to_come = rules.estimate(node.state)
        f_value = node.cost + node.to_come
        if (parent := node.parent) and f_value < parent.cost + parent.to_come:
            self.hold_to_parent(parent, f_value, node.to_come)
        rank = (f_value if rules.bound else node.cost), rules.sign * node.to_come
        if self.plan.guided:
            rank = rules.guess(node.state), rank[0]
        if not less(f_value, self.ledger.best.cost):
            self.cut(node, "pruned")
        elif node.depth >= self.max_depth:
            self.cut(node, "depth_limit")
        elif self.threshold is not None and rank >= self.threshold:
            self._discard(node)
        else:
            for covered in self.fronts.add(claim):
                covered.node.closed = True
                self.cut_covered(covered.node, node)
            self.candidates.append((rank, claim))
        return improved

    def _cycle_start(self, claim: Claim) -> Claim | None:
        """An ancestor in the same state, and dearer by mere rounding. A real gain is an error."""
        node, is_limited = claim.node, self.rules.max_depth is not None
        if self.rules.sign > 0 or not self.past:
            return None
        self.least_cost, self.most_cost = min(self.least_cost, node.cost), max(self.most_cost, node.cost)
        for twin in self.past.of(claim):
            gain, moves = twin.node.cost - node.cost, node.depth - twin.node.depth
            is_real = is_real_gain(gain, self.least_cost, self.most_cost, moves)
            if gain <= 0 or twin.amounts != claim.amounts or (is_real and is_limited):
                continue
            ancestor = node.parent
            while ancestor is not None and ancestor.depth > twin.node.depth:
                ancestor = ancestor.parent
            if ancestor is twin.node:
                if is_real:
                    self.refuse_cycle(node)
                return twin
        return None

    def _discard(self, node: Node) -> None:
        f_value, node.closed = node.cost + node.to_come, True
        self.discarded = min(self.discarded, f_value)
        self.cut(node, "discarded" if less(f_value, self.ledger.best.cost) else "pruned")

    def _narrow(self) -> None:
        self.most_stored = max(self.most_stored, self._count())
        alive, width = [entry for entry in self.candidates if not entry[1].node.closed], self.plan.width
        if len(alive) > width:
            ranked = sorted(alive, key=lambda entry: entry[0])
            self.threshold = ranked[width - 1][0]
            for _, claim in ranked[width:]:
                self._discard(claim.node)
        self.candidates = [entry for entry in alive if not entry[1].node.closed]
        self.fronts.keep_open()

    def _turn_layer(self) -> bool:
        """False if the search is over."""
        self._narrow()
        if past := self.past:
            if past.added + len(self.candidates) > self.past_room:
                past.clear()
                self.past_room += self.past_room // 4
            for _, claim in self.candidates:
                past.add(claim)
        self.layer, self.position = [claim.node for _, claim in self.candidates], 0
        self.candidates, self.threshold = [], None
        self.fronts.clear()
        return bool(self.layer)

    def _count(self) -> int:
        return len(self.candidates) + (self.past.added if self.past else len(self.layer))

    def frontier(self) -> float:
        waiting = [*self.layer[self.position :], *(claim.node for _, claim in self.candidates)]
        return min([self.discarded, *(node.cost + node.to_come for node in waiting if not node.closed)])

    @property
    def stored(self) -> int:
        return max(self.most_stored, self._count())

    @property
    def bytes(self) -> int:
        return max(self.most_held, self.stored) * self.node_bytes
