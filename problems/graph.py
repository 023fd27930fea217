"""Paths in an explicit graph: a list of edges or, from Python, any networkx graph."""

import math
from collections.abc import Hashable, Iterable, Iterator, Mapping
from numbers import Integral, Real
from typing import Any, Literal

from statesearch import DEAD_END, InputError, Move, Problem, Record

Edge = tuple[Hashable, Hashable, float] | tuple[Hashable, Hashable]


class Vertex(Record):
    number: int  # its position in `Graph.names`


class Graph(Problem[Vertex]):
    """A directed graph: the best path from a start to any goal.

    `edges` may be a networkx graph, whose values are then the edge attribute named by `weight` (1 where it is
    missing); an undirected edge runs both ways. An action is the name of the vertex that it leads to.
    """

    def __init__(
        self,
        edges: Iterable[Edge],
        start: Hashable,
        goals: Iterable[Hashable] | Hashable = None,
        bounds: Mapping[Hashable, float] | None = None,
        sense: Literal["minimize", "maximize"] = "minimize",
        weight: str = "weight",
    ) -> None:
        self.sense = sense
        vertices, triples = read_edges(edges, weight)
        if goals is None and sense == "minimize":
            raise InputError("goals must be given when minimizing")
        one_goal = isinstance(goals, Hashable) and (goals in vertices or isinstance(goals, str))
        ends = (
            [] if goals is None else [goals] if one_goal or not isinstance(goals, Iterable) else list(goals)
        )
        # A start or goal that no edge touches is a vertex all the same: it is just cut off.
        self.names = list(dict.fromkeys([*vertices, start, *ends]))
        numbers = {name: number for number, name in enumerate(self.names)}
        self.strangers = [name for name in dict.fromkeys([start, *ends]) if name not in vertices]
        self.exits: list[list[tuple[int, float]]] = [[] for _ in self.names]
        for source, target, value in triples:
            if value < 0 and sense == "minimize":
                raise InputError(
                    f"edges cannot cost less than 0 when minimizing: {source} -> {target} is {value}"
                )
            self.exits[numbers[source]].append((numbers[target], value))
        wanted = set(ends)
        self.stops = [goals is None or name in wanted for name in self.names]
        self.initial = Vertex(numbers[start])
        if bounds:
            self.bound = self.promised
            self.promises = read_bounds(bounds, numbers, sense)

    def transitions(self, at: Vertex) -> Iterator[Move[Vertex]]:
        for target, value in self.exits[at.number]:
            yield Move(self.names[target], Vertex(target), value)

    def is_goal(self, at: Vertex) -> bool:
        return self.stops[at.number]

    def promised(self, at: Vertex) -> float:
        return self.promises[at.number]

    def label(self, at: Vertex, target: Hashable) -> str:
        return f"{self.names[at.number]} -> {target}"

    def picture(self, at: Vertex) -> str:
        return str(self.names[at.number])

    def remark(self, result: Any) -> str:
        strangers = ", ".join(map(repr, self.strangers))
        return f"No edge touches {strangers}." if strangers and result.status == "infeasible" else ""


def read_edges(
    edges: Any, weight: str
) -> tuple[dict[Hashable, None], list[tuple[Hashable, Hashable, float]]]:
    vertices: dict[Hashable, None] = {}
    if hasattr(edges, "is_directed"):
        vertices = dict.fromkeys(edges)
        edges = (edges if edges.is_directed() else edges.to_directed(as_view=True)).edges(
            data=weight, default=1
        )
    triples = []
    for edge in edges:
        source, target, value = edge if len(edge) != 2 else (*edge, 1)
        if not isinstance(value, Real) or not -math.inf < float(value) < math.inf:
            raise InputError(f"edges need finite numbers as values: {source} -> {target} has {value!r}")
        triples.append((source, target, int(value) if isinstance(value, Integral) else float(value)))
        vertices[source] = vertices[target] = None
    return vertices, triples


def read_bounds(bounds: Mapping[Hashable, float], numbers: dict[Hashable, int], sense: str) -> list[float]:
    """A vertex that is left out promises nothing."""
    promises = [0 if sense == "minimize" else math.inf] * len(numbers)
    for name, promise in bounds.items():
        if name not in numbers:
            raise InputError(f"bounds names {name!r}, which is not a vertex")
        hopeless = promise == (math.inf if sense == "minimize" else -math.inf)
        promises[numbers[name]] = DEAD_END if hopeless else promise
    return promises
