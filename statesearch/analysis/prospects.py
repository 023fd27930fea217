"""The best cost to come from each node of a state graph, and the best solution that follows from it.

Under a depth limit both depend on the moves that have been made, so every question here takes their number.
"""

from bisect import bisect_right
from collections.abc import Generator
from itertools import pairwise
from typing import Literal, NamedTuple, Protocol

from statesearch.core.values import INFINITY, clearly_less, exceeds, is_real_gain
from statesearch.interpreted.backward import SLICE, entrances_of
from statesearch.search.state_graph import NOWHERE, StateGraph, ToGo

Verdict = Literal["best", "winnable", "lost"]


class Prospects(Protocol):
    hardest: int
    hopeless: int
    """How many nodes have no finite cost."""

    def cost(self, node: int, made: int | None = None) -> float:
        """By default, after the fewest moves that reach the node."""

    def next(self, node: int, made: int) -> int: ...


class Unlimited:
    def __init__(self, to_go: ToGo) -> None:
        self._to_go, self.hardest, self.hopeless = to_go, to_go.hardest, to_go.lost

    def cost(self, node: int, made: int | None = None) -> float:
        return self._to_go.cost(node)

    def next(self, node: int, made: int) -> int:
        return self._to_go.next(node)


class _Way(NamedTuple):
    moves: int
    cost: float
    next: int
    peak: float
    """The largest sum along it."""
    onward: "_Way | None" = None

    def gains_by_rounding(self, source: int, known: float) -> bool:
        """Does it beat the known cost from its own node only by the rounding of a cycle through that node?"""
        if exceeds(known, self.cost, self.peak):
            return False
        costs, way = [self.cost], self
        while way.next != source and way.onward:
            way = way.onward
            costs.append(way.cost)
        return way.next == source and not is_real_gain(known - self.cost, min(costs), max(costs), len(costs))


_NO_WAY = _Way(0, INFINITY, NOWHERE, 0)


class DepthLimited:
    """Round n finds the ways of n moves that beat all shorter ones."""

    def __init__(self, graph: StateGraph, max_depth: int) -> None:
        self._graph, self._max_depth = graph, max_depth
        self._depths = [0]
        self._ways: list[list[_Way]] = []
        self.hardest, self.hopeless = NOWHERE, 0

    def work_out(self) -> Generator[None, None, "DepthLimited"]:
        graph, ways, depths = self._graph, self._ways, self._depths
        for node in range(graph.size):
            if node:
                depths.append(depths[graph.parent(node)] + 1)
            ending = graph.ending(node)
            ways.append([_Way(0, ending, NOWHERE, abs(ending))])
            if node % SLICE == 0:
                yield
        entrances = yield from entrances_of(graph)
        fresh = {node: way for node, (way,) in enumerate(ways) if way.cost < INFINITY}
        while fresh:
            earlier, fresh = fresh, {}
            for count, (node, onward) in enumerate(earlier.items()):
                for source, step in entrances[node]:
                    known, cost = fresh.get(source, ways[source][-1]).cost, step + onward.cost
                    if cost < known and depths[source] + onward.moves < self._max_depth:
                        way = _Way(onward.moves + 1, cost, node, max(onward.peak, abs(cost)), onward)
                        if not way.gains_by_rounding(source, known):
                            fresh[source] = way
                if count % SLICE == 0:
                    yield
            for node, way in fresh.items():
                ways[node].append(way)
        winnable = [node for node in range(graph.size) if ways[node][-1].cost < INFINITY]
        self.hardest = max(winnable, key=self.cost, default=NOWHERE)
        self.hopeless = graph.size - len(winnable)
        return self

    def _way(self, node: int, made: int | None) -> _Way:
        ways = self._ways[node]
        if made is None:
            return ways[-1]
        usable = bisect_right(ways, self._max_depth - made, key=lambda way: way.moves)
        return ways[usable - 1] if usable else _NO_WAY

    def cost(self, node: int, made: int | None = None) -> float:
        return self._way(node, made).cost

    def next(self, node: int, made: int) -> int:
        return self._way(node, made).next


def best_nodes(prospects: Prospects) -> list[int]:
    """The nodes of a best solution, if there is one."""
    nodes = [0] if prospects.cost(0, 0) < INFINITY else []
    while nodes and (following := prospects.next(nodes[-1], len(nodes) - 1)) != NOWHERE:
        nodes.append(following)
    return nodes


def verdict_on(best: float, step: float, rest: float) -> Verdict:
    """On a move that costs `step` and leaves `rest` to come, where `best` could be had."""
    if rest == INFINITY:
        return "lost"
    cost, scale = step + rest, max(abs(step), abs(rest))
    is_worse = clearly_less(best, cost) and (cost - best > 0.5 or exceeds(cost, best, scale))
    return "winnable" if is_worse else "best"


def verdicts_at(graph: StateGraph, prospects: Prospects, node: int, made: int) -> list[tuple[int, Verdict]]:
    """Each move's target, and what the move does to one's prospects."""
    best = prospects.cost(node, made)
    return [(to, verdict_on(best, step, prospects.cost(to, made + 1))) for to, step in graph.exits(node)]


def is_unique(graph: StateGraph, prospects: Prospects, nodes: list[int]) -> bool:
    """Is this the only best solution? As in `optimal_paths`, a cycle that gains nothing makes no other."""

    def may_stop(node: int, made: int) -> bool:
        return verdict_on(prospects.cost(node, made), 0, graph.ending(node)) == "best"

    def onward(node: int, made: int) -> list[int]:
        return [target for target, verdict in verdicts_at(graph, prospects, node, made) if verdict == "best"]

    def place(node: int, made: int) -> tuple[int, float]:
        return node, round(prospects.cost(node, made), 9)

    behind: set[tuple[int, float]] = set()
    fewest_moves: dict[tuple[int, float], int] = {}  # of the side trips so far, which all came to nothing
    for made, (node, following) in enumerate(pairwise([*nodes, NOWHERE])):
        behind.add(place(node, made))
        others = onward(node, made)
        if following != NOWHERE:
            if may_stop(node, made):
                return False
            if following in others:
                others.remove(following)
        stack = [(other, made + 1) for other in others]
        while stack:
            visit = stack.pop()
            at, moves = place(*visit), visit[1] if isinstance(prospects, DepthLimited) else 0
            if at not in behind and moves < fewest_moves.get(at, INFINITY):
                if may_stop(*visit):
                    return False
                fewest_moves[at] = moves
                stack += [(other, visit[1] + 1) for other in onward(*visit)]
    return True
