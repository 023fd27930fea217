"""The depth-first loop, behind `dfs`, `best-score` and `idastar`."""

from collections.abc import Iterable
from operator import attrgetter
from typing import Any

from statesearch.core.values import INFINITY, clearly_less, less
from statesearch.interpreted.base import PythonLoop
from statesearch.interpreted.pareto import ParetoFronts
from statesearch.search.loops import DepthFirstPlan, Ledger, Node, PassReport, Repeats, Stopped, Subtree
from statesearch.search.rules import Rules
from statesearch.search.transpositions import DEPTHS, EVERY_DEPTH, REVIEW, shifted, table_depth

_COST = attrgetter("cost")


class DepthFirst(PythonLoop):
    def __init__(self, rules: Rules, plan: DepthFirstPlan, ledger: Ledger) -> None:
        super().__init__(rules, ledger, plan)
        self.plan = plan
        self.report = PassReport()
        self.tracks_path = not rules.acyclic and plan.trusted_depth is None
        self.seen: dict[Any, Node] = {}
        dominates = rules.resources is not None and plan.skips is not Repeats.NONE
        self.fronts = ParetoFronts(rules, ignores_cost=plan.skips is Repeats.ANY) if dominates else None
        self.backs_up = plan.backs_up(dominates)
        self.table_depth, self.until_review = EVERY_DEPTH, REVIEW
        self.expansions, self.lookups, self.hits = [0] * DEPTHS, 0, 0
        self.most_held = 0
        self.start(())

    def start(self, indices: tuple[int, ...], breaks_ties: bool = False) -> None:
        self.on_path: dict[Any, Node] = {}
        self.path: list[Node] = []
        self.entered: Node | None = None  # accepted, and about to be expanded
        node = self.root
        node.to_come = self.rules.estimate(node.state) if self.plan.prune else self.rules.unbounded
        for index in indices:
            node.backed_up = -INFINITY
            self._push(node)
            (node,) = self._children(node, [(index, self.rules.children(node.state)[index])])
        if node.parent:
            node.parent.breaks_ties = breaks_ties
        self.waiting = [node]

    def run(self, capacity: int) -> bool:
        plan, ledger = self.plan, self.ledger
        while True:
            if (node := self.entered) is not None:
                if plan.prune and not less(node.cost + node.to_come, ledger.best.cost):
                    self.cut(node, "pruned")
                    self._close(node, min(node.backed_up, node.cost + node.to_come))
                elif node.depth >= self.max_depth:
                    self.cut(node, "depth_limit")
                    self._close(node, node.backed_up)
                elif plan.trusted_depth is not None and node.depth >= plan.trusted_depth:
                    self.report.gave_up = True
                    return True
                elif ledger.expanded >= self.until:
                    return False
                else:
                    self._descend(node, capacity)
                self.entered = None
            if not self.waiting:
                return True
            node = self.current = self.waiting.pop()
            while len(self.path) > node.depth:
                self._pop()
            if not self._accepts(node, capacity):
                self._close(node, node.backed_up)
                continue
            self.entered, node.backed_up = node, node.cost + self.rules.ending(node.state)
            if node.backed_up < ledger.best.cost and self.keep(node, node.backed_up):
                if ledger.first or (plan.prune and ledger.meets_lower_bound):
                    return True
                if ledger.eager:
                    return False

    def _close(self, node: Node, backed_up: float) -> None:
        node.backed_up, node.closed = backed_up, True
        if node.parent and backed_up < node.parent.backed_up:
            node.parent.backed_up = backed_up

    def _accepts(self, node: Node, capacity: int) -> bool:
        plan, report = self.plan, self.report
        f_value = node.backed_up = node.cost + node.to_come if node.to_come != INFINITY else INFINITY
        twin = self.on_path.get(node.state) if self.tracks_path else None
        if twin is not None and (plan.skips is Repeats.ANY or not self.gains(node, twin)):
            is_tie = plan.skips is Repeats.ANY or not clearly_less(twin.cost, node.cost)
            if not (self.fronts and is_tie) or twin.breaks_ties:
                report.long_cycles += twin.depth != node.depth - 2
                self.cut(node, "cycle", twin)
                return False
            node.breaks_ties = True
        if plan.trusted_depth is not None and node.depth > 1 and self.path[-2].state == node.state:
            self.cut(node, "cycle", self.path[-2])
            return False
        if plan.limit is not None and f_value > plan.limit:
            report.beyond = min(report.beyond, f_value)
            self.cut(node, "over_limit" if f_value < INFINITY else "dead_end")
            return False
        if plan.prune and f_value != -INFINITY and not less(f_value, self.ledger.best.cost):
            self.cut(node, "pruned")
            return False
        if self.fronts:
            return self._contends(node, self.fronts, capacity)
        return plan.skips is Repeats.NONE or node.depth > self.table_depth or self._is_news(node, capacity)

    def _contends(self, node: Node, fronts: ParetoFronts, capacity: int) -> bool:
        if coverer := fronts.coverer(claim := fronts.claim(node)):
            self.cut_covered(node, coverer.node)
        elif fronts.added < capacity // 2:
            fronts.add(claim)
        return coverer is None

    def _is_news(self, node: Node, capacity: int) -> bool:
        twin = self.seen.get(node.state)
        self.lookups += 1
        if twin is not None and (self.rules.max_depth is None or twin.depth <= node.depth):
            self.hits += 1
            if self.backs_up and twin.closed:
                node.backed_up = max(node.backed_up, _through(twin, node.cost))
            cheaper = self.plan.skips is Repeats.NO_BETTER and node.cost < twin.cost
            if not cheaper or (self.backs_up and not less(node.backed_up, self.ledger.best.cost)):
                self.cut(node, "duplicate", twin)
                return False
            self.ledger.reopened += 1
        # A full table only costs repeated work. Half the memory is kept for the stack.
        if twin is not None or len(self.seen) < capacity // 2:
            self.seen[node.state] = node
        return True

    def _descend(self, node: Node, capacity: int) -> None:
        if (held := len(self.path) + len(self.waiting)) > self.most_held:
            self.most_held = held
        if 2 * held > capacity and held + min(self.stored, capacity // 2) > capacity:
            raise Stopped("memory_limit")
        if node.depth > self.report.deepest:
            self.report.deepest = node.depth
        children = self._children(node, enumerate(self.expand(node)))
        if self.backs_up:
            self._count(node.depth)
        if self.plan.promising_first and len(children) > 1:
            sign = self.rules.sign
            if self.rules.bound is None:
                children.sort(key=_COST)
            else:
                children.sort(key=lambda child: (child.cost + child.to_come, sign * child.to_come))
        self._push(node)
        self.waiting += reversed(children)

    def _count(self, depth: int) -> None:
        self.expansions[min(depth, self.table_depth + 1, DEPTHS - 1)] += 1
        self.until_review -= 1
        if not self.until_review:
            self.table_depth = table_depth(self.table_depth, self.expansions, self.lookups, self.hits)
            self.expansions, self.lookups, self.hits, self.until_review = [0] * DEPTHS, 0, 0, REVIEW

    def _children(self, parent: Node, moves: Iterable[tuple[int, tuple[Any, Any, float]]]) -> list[Node]:
        rules, children = self.rules, []
        sign, cost, depth, f_value = rules.sign, parent.cost, parent.depth + 1, parent.cost + parent.to_come
        is_informed = self.plan.prune and rules.bound
        for index, move in moves:
            children.append(child := Node(move[1], cost + sign * move[2], parent, index, depth))
            child.to_come = rules.estimate(move[1]) if is_informed else rules.unbounded
            if is_informed and child.cost + child.to_come < f_value:
                self.hold_to_parent(parent, child.cost + child.to_come, child.to_come)
        return children

    def _push(self, node: Node) -> None:
        self.path.append(node)
        if self.tracks_path:
            node.older = self.on_path.get(node.state)
            self.on_path[node.state] = node

    def _pop(self) -> None:
        node = self.path.pop()
        self._close(node, node.backed_up)
        if node.older is not None:
            self.on_path[node.state] = node.older
        elif self.tracks_path:
            del self.on_path[node.state]

    def _open_nodes(self) -> list[Node]:
        return self.waiting if self.entered is None else [*self.waiting, self.entered]

    def frontier(self) -> float:
        return min((node.cost + node.to_come for node in self._open_nodes()), default=INFINITY)

    def leftovers(self) -> list[Subtree]:
        return [
            Subtree(tuple(node.indices()), node.cost + node.to_come, _broke_ties(node))
            for node in reversed(self._open_nodes())
        ]

    @property
    def stack_size(self) -> int:
        return len(self.path) + len(self.waiting)

    @property
    def stored(self) -> int:
        return self.fronts.added if self.fronts else len(self.seen)

    @property
    def bytes(self) -> int:
        return (self.stored + self.most_held) * self.node_bytes


def _through(twin: Node, cost: float) -> float:
    """What a closed node says of the solutions by another way to its state."""
    if isinstance(twin.backed_up, float) or isinstance(twin.cost, float) or isinstance(cost, float):
        return shifted(twin.backed_up, twin.cost, cost)
    return twin.backed_up + (cost - twin.cost)


def _broke_ties(node: Node) -> bool:
    return node.breaks_ties or (node.parent is not None and node.parent.breaks_ties)
