"""The best way from each surveyed state to a goal, by the backward pass of `analyze`."""

from collections.abc import Generator
from functools import cached_property
from itertools import accumulate
from time import monotonic
from typing import Any, cast

from statesearch.analysis.prospects import DepthLimited, Prospects, Unlimited
from statesearch.core.values import INFINITY, show
from statesearch.interpreted.backward import backward
from statesearch.run.paths import in_words
from statesearch.search.state_graph import NOWHERE, StateGraph
from statesearch.tools.check.survey import Edge, Survey, Vertex

_GRACE = 1.0  # seconds, since without these ways no bound is tested at all


class _Graph:
    """As much of a `StateGraph` as the backward pass reads."""

    def __init__(self, survey: Survey) -> None:
        self.sign, self.nodes = survey.rules.sign, sorted(survey.nodes, key=lambda node: node.depth)
        self.numbers = {node: number for number, node in enumerate(self.nodes)}
        self.size = self.expanded = len(self.nodes)

    def parent(self, node: int) -> int:
        return self.numbers[parent] if (parent := self.nodes[node].parent) else NOWHERE

    def exits(self, node: int) -> list[tuple[int, float]]:
        return [(self.numbers[edge.to], self.sign * edge.value) for edge in self.nodes[node].edges or ()]

    def ending(self, node: int) -> float:
        return self.nodes[node].ending

    def edge(self, node: int, target: int) -> Edge:
        edges = (edge for edge in self.nodes[node].edges or () if edge.to is self.nodes[target])
        return min(edges, key=lambda edge: self.sign * edge.value)


class Rest:
    """A real way from a state to a stop."""

    def __init__(self, graph: _Graph, prospects: Prospects, node: int) -> None:
        self._graph, self._prospects, self._node = graph, prospects, node
        self.cost = prospects.cost(node, graph.nodes[node].depth)

    def edges(self) -> list[Edge]:
        graph, node, edges = self._graph, self._node, list[Edge]()
        while (
            following := self._prospects.next(node, graph.nodes[self._node].depth + len(edges))
        ) != NOWHERE:
            edges.append(graph.edge(node, following))
            node = following
        return edges

    @cached_property
    def scale(self) -> float:
        """The largest sum along it, which sets the size of its rounding."""
        steps = (-self._graph.sign * edge.value for edge in self.edges())
        return max(map(abs, accumulate(steps, initial=self.cost)))


def best_rests(survey: Survey, deadline: float) -> tuple[dict[Vertex, Rest], bool]:
    """For each state that has one within the survey and `max_depth`; and whether time sufficed."""
    graph, limit = _Graph(survey), survey.rules.max_depth
    whole = cast(StateGraph, graph)
    found = _by(
        deadline, backward(whole, exact=True) if limit is None else DepthLimited(whole, limit).work_out()
    )
    if found and limit is None and found.on_gaining_cycle != NOWHERE:
        start, cycle = found.on_gaining_cycle, list[Edge]()
        while (node := graph.numbers[cycle[-1].to] if cycle else start) != start or not cycle:
            cycle.append(graph.edge(node, found.next(node)))
        gain, moves = (
            show(sum(edge.value for edge in cycle)),
            moves_in_words(survey, graph.nodes[start], cycle),
        )
        message = f"a cycle gains {gain} each time round, so no score is best; set `max_depth`"
        survey.note(graph.nodes[start], "error", f"{message}. Its moves: {moves}")
        found = None
    if not found:
        return {}, False
    prospects = Unlimited(found) if limit is None else found
    rests = {vertex: Rest(graph, prospects, node) for vertex, node in graph.numbers.items()}
    return {vertex: rest for vertex, rest in rests.items() if rest.cost < INFINITY}, True


def _by(deadline: float, work: Generator[None, None, Any]) -> Any:
    """None if it does not end in time."""
    try:
        while next(work) is None and monotonic() < deadline + _GRACE:
            pass
    except StopIteration as end:
        return end.value


def labels_along(survey: Survey, node: Vertex, edges: list[Edge]) -> list[str]:
    return survey.path(node, edges).safe_labels()[-len(edges) :] if edges else []


def moves_in_words(survey: Survey, node: Vertex, edges: list[Edge]) -> str:
    return in_words(labels_along(survey, node, edges)) or "stop here"
