"""The backward pass: the least cost to come from every node, spread from the goals against the moves.

It is Dijkstra's algorithm where no move gains. A plain queue serves where all moves and all endings are
alike, and where some move gains, which makes it Bellman and Ford's.
"""

from collections import deque
from collections.abc import Generator, Iterator
from heapq import heapify, heappop, heappush

from statesearch.core.values import INFINITY, exceeds, is_real_gain
from statesearch.search.state_graph import NOWHERE, Backward, Moves, ToGo

SLICE = 4096
Entrances = list[list[tuple[int, float]]]


def entrances_of(graph: Moves, free: bool = False) -> Generator[None, None, Entrances]:
    """For each node, the source and cost of every move that leads to it."""
    entrances: Entrances = [[] for _ in range(graph.size)]
    for node in range(graph.expanded):
        for target, step in graph.exits(node):
            entrances[target].append((node, 0 if free else step))
        if node % SLICE == SLICE - 1:
            yield
    return entrances


def backward(graph: Moves, exact: bool) -> Backward:
    entrances = yield from entrances_of(graph, free=not exact)
    costs = [graph.ending(node) for node in range(graph.size)]
    if not exact:
        costs = [0 if cost < INFINITY or node >= graph.expanded else cost for node, cost in enumerate(costs)]
    steps = {step for moves in entrances for _, step in moves}
    following, gains = [NOWHERE] * graph.size, min(steps, default=0) < 0
    if gains or (len(steps) <= 1 and len(set(costs) - {INFINITY}) <= 1):
        order = _in_turn(entrances, costs, following, gains)
    else:
        order = _cheapest_first(entrances, costs, following)
    for count, _ in enumerate(order, 1):
        if gains and count % graph.size == 0 and _node_on_cycle(following) != NOWHERE:
            break
        if count % SLICE == 0:
            yield
    lost, worst = costs.count(INFINITY), max((cost for cost in costs if cost < INFINITY), default=None)
    return ToGo(
        costs.__getitem__,
        following.__getitem__,
        lost,
        costs.index(INFINITY) if lost else NOWHERE,
        NOWHERE if worst is None else costs.index(worst),
        _node_on_cycle(following) if gains else NOWHERE,
    )


def finished(work: Backward) -> ToGo:
    try:
        while True:
            next(work)
    except StopIteration as end:
        return end.value  # type: ignore[no-any-return]


def _in_turn(entrances: Entrances, costs: list[float], following: list[int], gains: bool) -> Iterator[None]:
    """The deepest goals go first, which settles a graph of layers in one round."""
    is_waiting, peak = [cost < INFINITY for cost in costs], 0.0
    queue = deque(node for node in reversed(range(len(costs))) if is_waiting[node])
    while queue:
        node = queue.popleft()
        is_waiting[node], here = False, costs[node]
        peak = max(peak, abs(here))
        for source, step in entrances[node]:
            if (cost := step + here) < costs[source]:
                is_slight = gains and not exceeds(costs[source], cost, peak)
                if is_slight and _gains_by_rounding(costs, following, source, cost, node):
                    continue
                costs[source], following[source] = cost, node
                if not is_waiting[source]:
                    is_waiting[source] = True
                    queue.append(source)
        yield


def _gains_by_rounding(costs: list[float], following: list[int], source: int, cost: float, node: int) -> bool:
    """Would a link from `source` to `node` close a cycle whose gain is no more than rounding?"""
    way = [cost]
    while node not in (NOWHERE, source) and len(way) <= len(costs):
        way.append(costs[node])
        node = following[node]
    return node == source and not is_real_gain(costs[source] - cost, min(way), max(way), len(way))


def _cheapest_first(entrances: Entrances, costs: list[float], following: list[int]) -> Iterator[None]:
    heap = [(cost, node) for node, cost in enumerate(costs) if cost < INFINITY]
    heapify(heap)
    while heap:
        here, node = heappop(heap)
        if here == costs[node]:
            for source, step in entrances[node]:
                if (cost := step + here) < costs[source]:
                    costs[source], following[source] = cost, node
                    heappush(heap, (cost, source))
        yield


def _node_on_cycle(following: list[int]) -> int:
    """A link is set only by a gain, so a cycle of links gains each time round."""
    walked_from = [NOWHERE] * len(following)
    for start in range(len(following)):
        node = start
        while node != NOWHERE and walked_from[node] == NOWHERE:
            walked_from[node], node = start, following[node]
        if node != NOWHERE and walked_from[node] == start:
            return node
    return NOWHERE
