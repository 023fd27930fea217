"""Counting and listing the best solutions, once the best value is proved.

A move is *tight* if it lies on a cheapest way to its state. The best solutions are the tight paths to a best
goal, less those that go round a cycle that gains nothing.
"""

from collections import deque
from collections.abc import Hashable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from statesearch.core.options import Options
from statesearch.core.problem import S
from statesearch.core.result import Result, StopReason
from statesearch.core.values import INFINITY, exceeds, path_error
from statesearch.interpreted.base import PythonLoop
from statesearch.run.driver import Driver
from statesearch.run.paths import Path
from statesearch.run.single_loop import run_loop
from statesearch.search.loops import Ledger, Node, Stopped
from statesearch.search.rules import Rules

MAX_LISTED = 1000
Key = tuple[Any, int]
"""A state and, under a depth limit, its depth."""
Visit = tuple[Key, frozenset[Hashable]]
"""A key, and those earlier states of the path that it could still come back to at no cost."""


class OptimalPaths(PythonLoop):
    def __init__(self, rules: Rules, ledger: Ledger, optimum: float) -> None:
        super().__init__(rules, ledger)
        self.optimum, self.deepest = optimum, 0
        self.least, self.most = sorted((rules.root_cost, optimum))
        """The range of the sums so far."""
        self.deeper = int(rules.max_depth is not None)
        self.start: Key = rules.root, 0
        self.nodes = {self.start: self.root}
        self.shallowest = {rules.root: self.root}
        self.exits: dict[Key, list[tuple[Key, float]]] = {}
        self.queue = deque([self.start])
        self.has_free_cycle = False
        self.counts: dict[Visit, int] = {}
        self.stack: list[Visit] | None = None

    def run(self, capacity: int) -> bool:
        ledger = self.ledger
        while self.queue or self.stack != []:
            if ledger.expanded >= self.until:
                return False
            if self.stored >= capacity:
                raise Stopped("memory_limit")
            if self.queue:
                self._relax(self.queue.popleft())
            elif self.stack is None:
                self._keep_tight_moves()
                self.stack = [self._visit(self.start, None)]
            else:
                ledger.expanded += 1
                self._count_top(self.stack)
        return True

    def _less(self, a: float, b: float) -> bool:
        """By more than the rounding of two whole paths. Whole numbers compare exactly."""
        return a < b and (b - a > 0.5 or b - a > path_error(self.least, self.most, self.deepest + 2))

    def _equal(self, a: float, b: float) -> bool:
        return not self._less(a, b) and not self._less(b, a)

    def _relax(self, key: Key) -> None:
        rules, node = self.rules, self.nodes[key]
        if node.closed or node.depth >= self.max_depth:
            return
        node.closed, self.deepest = True, max(self.deepest, node.depth)
        self.exits[key] = []
        for index, (_, state, value) in enumerate(self.expand(node)):
            if state == node.state and rules.sign * value >= 0:
                self.has_free_cycle |= value == 0
                continue
            child = Node(state, node.cost + rules.sign * value, node, index, node.depth + 1)
            if rules.sign < 0:
                self.least, self.most = min(self.least, child.cost), max(self.most, child.cost)
            target = state, key[1] + self.deeper
            self.exits[key].append((target, rules.sign * value))
            known, earliest = self.nodes.get(target), self.shallowest.setdefault(state, child)
            if known and not self._less(child.cost, known.cost):
                continue
            if child.depth >= len(self.shallowest):  # the path repeats a state
                if not self.deeper:
                    self.refuse_cycle(child)
                    continue
                if rules.sign > 0:
                    continue
            outdone = earliest.depth <= child.depth and self._less(earliest.cost, child.cost)
            if not outdone and not self._is_hopeless(child):
                self.nodes[target] = child
                self.queue.append(target)

    def _is_hopeless(self, node: Node) -> bool:
        """A float bound can round a large int up by more than one, so the tolerance has no cap here."""
        f_value = node.cost + self.rules.estimate(node.state)
        return exceeds(f_value, self.optimum, max(abs(self.least), abs(self.most)))

    def _ends(self, key: Key) -> bool:
        return self._equal(self.nodes[key].cost + self.rules.ending(key[0]), self.optimum)

    def _is_tight(self, key: Key, target: Key, step: float) -> bool:
        return target in self.nodes and self._equal(self.nodes[key].cost + step, self.nodes[target].cost)

    def _place(self, key: Key) -> Hashable:
        """Meeting the same place twice is going round a cycle that gains nothing."""
        return key[0], round(self.nodes[key].cost, 9) if self.deeper else 0

    def _keep_tight_moves(self) -> None:
        import networkx as nx

        sources: dict[Key, list[Key]] = {}
        for key, exits in self.exits.items():
            for target, step in exits:
                if self._is_tight(key, target, step):
                    sources.setdefault(target, []).append(key)
        pending = [key for key in self.nodes if self._ends(key)]
        self.tight: dict[Key, list[Key]] = {key: [] for key in pending}
        places: nx.DiGraph[Hashable] = nx.DiGraph()
        while pending:
            target = pending.pop()
            for key in sources.get(target, ()):
                if key not in self.tight:
                    pending.append(key)
                self.tight.setdefault(key, []).append(target)
                places.add_edge(self._place(key), self._place(target))
        groups = nx.strongly_connected_components(places)
        self.component = {place: number for number, group in enumerate(groups) for place in group}
        self.has_free_cycle |= len(set(self.component.values())) < len(self.component)

    def _visit(self, key: Key, before: Visit | None) -> Visit:
        place = self._place(key)
        within = before and self.component[self._place(before[0])] == self.component[place]
        return key, before[1] | {place} if before and within else frozenset([place])

    def _onward(self, visit: Visit, target: Key) -> Visit | None:
        return None if self._place(target) in visit[1] else self._visit(target, visit)

    def _count_top(self, stack: list[Visit]) -> None:
        visit = stack[-1]
        following = [after for key in self.tight.get(visit[0], ()) if (after := self._onward(visit, key))]
        if missing := [after for after in following if after not in self.counts]:
            stack += missing
        else:
            self.counts[stack.pop()] = self._ends(visit[0]) + sum(self.counts[after] for after in following)

    @property
    def count(self) -> int:
        return self.counts[self._visit(self.start, None)]

    def listed(self) -> Iterator[list[str]]:
        """The labels of each best solution. It walks real states, since `canonical` may merge two moves."""
        rules, path = self.rules, Path.start(self.rules)
        stack: list[tuple[Visit, int, Any]] = [(self._visit(self.start, None), 0, None)]
        while stack:
            visit, depth, move = stack.pop()
            if move:
                path.shorten(depth - 1)
                path.extend(move)
            key = visit[0]
            if self._ends(key):
                yield path.labels()
            for move in reversed(rules.moves(path.states[-1]) if self.tight.get(key) else []):
                target = rules.representative(move[1]), key[1] + self.deeper
                if target in self.tight and self._is_tight(key, target, rules.sign * move[2]):
                    after = self._onward(visit, target)
                    if after and self.counts.get(after):
                        stack.append((after, depth + 1, move))

    def frontier(self) -> float:
        return -INFINITY

    @property
    def stored(self) -> int:
        return 3 * len(self.nodes) + len(self.counts)

    @property
    def bytes(self) -> int:
        return self.stored * self.node_bytes


def with_all_optimal(result: Result[S], solved: Driver, listed: int = MAX_LISTED) -> Result[S]:
    """A result with its best solutions counted and listed, in what is left of the time limit."""
    if result.status == "infeasible":
        return replace(result, all_optimal=[], optimal_paths=0)
    if result.value is None or result.status != "optimal":
        solved.note("The best value was not proved, so the best solutions cannot be listed.")
        return result
    options = (
        solved.options.after(solved.seconds).serial().replace(engine="python", node_limit=None, first=False)
    )
    optimum = solved.best.cost
    loops: list[OptimalPaths] = []

    def count_by(rules: Rules, options: Options) -> tuple[StopReason, float]:
        driver, doing = Driver(rules, options, solved.session), "counting the best solutions"
        reason = run_loop(driver, doing, lambda: OptimalPaths(rules, driver.ledger, optimum), loops.append)
        return reason, driver.seconds

    reason, seconds = count_by(solved.rules, options)
    if reason == "complete" and solved.rules.canonical and loops[-1].has_free_cycle:
        # A path may come back to a class of states, and yet to no state.
        reason, _ = count_by(solved.rules.without("canonical"), options.after(seconds))
    if reason != "complete":
        solved.note(f"The best solutions were not counted: {reason.replace('_', ' ')}.")
        return replace(result, stop_reason=reason)
    return replace(
        result, all_optimal=list(islice(loops[-1].listed(), listed)), optimal_paths=loops[-1].count
    )
