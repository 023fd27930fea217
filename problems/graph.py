"""Paths in an explicit graph: its edges, a file of them or, from Python, any networkx graph."""

import inspect
import math
import sys
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from numbers import Integral, Real
from typing import Any, Literal, NamedTuple

from statesearch import DEAD_END, InputError, Instance, Move, Notice, Problem, Record, Source
from statesearch_problems.graph_edges import USUAL_WEIGHT, Weight, arcs_of, check_weight, edges_of, view_call
from statesearch_problems.graph_files import read_graphs
from statesearch_problems.graph_saved import Params, SavedGraph, each_of

Edge = tuple[Hashable, Hashable, float] | tuple[Hashable, Hashable]
Adjacency = Mapping[Hashable, Mapping[Hashable, Any] | Iterable[Hashable] | None]
Bounds = Mapping[Hashable, float] | Callable[..., float]


class Parallel(NamedTuple):
    """The action of taking one of a multigraph's parallel edges."""

    target: Hashable
    key: Hashable

    def __str__(self) -> str:
        return f"{self.target} (edge {self.key})"


class Vertex(Record):
    number: int  # its position in `Graph.names`


class Graph(Problem[Vertex]):
    """A graph: the best path from a start to any goal.

    `edges` and `weight` mean what they do in networkx. An action is the name of the vertex that it leads to,
    or a `Parallel`.
    """

    def __init__(
        self,
        edges: Iterable[Edge] | Adjacency,
        start: Hashable,
        goals: Iterable[Hashable] | Hashable = None,
        bounds: Bounds | None = None,
        sense: Literal["minimize", "maximize"] = "minimize",
        weight: Weight = USUAL_WEIGHT,
        undirected: bool | None = None,
        header: bool | None = None,
        ends: Sequence[int | str] | None = None,
        default_weight: float | None = None,
        matrix: bool | None = None,
        first_vertex: Literal[0, 1] | None = None,
        decimal: Literal["point", "comma"] | None = None,
    ) -> None:
        self.sense, self.titles, self.was_one_way = sense, {}, False
        if isinstance(edges, SavedGraph):
            params = Params(weight, default_weight, undirected, header, ends, matrix, first_vertex, decimal)
            saved = edges.read(params, [start, *each_of(goals)])
            links, listed = saved.settled(params), saved.vertices
            weight = weight if callable(weight) else "weight"
            self.doubt, self.titles, self.was_one_way = saved.notice, saved.titles, saved.was_guessed_one_way
            start, goals = saved.find(start, "start"), saved.find_all(goals)
            if isinstance(bounds, Mapping):
                bounds = {saved.find(name, "bounds"): promise for name, promise in bounds.items()}
        else:
            (links, listed), call = edges_of(edges, start), view_call(edges)
            if weight is USUAL_WEIGHT and not isinstance(call.get("data", True), bool):
                weight = call["data"]
                default_weight = call["default"] if default_weight is None else default_weight
            self.doubt = check_weight(links, weight)
        arcs = arcs_of(links, weight, 1 if default_weight is None else default_weight, bool(undirected))
        vertices = dict.fromkeys([*listed, *(end for link in links for end in link[:2])])
        hopeless = math.inf if sense == "minimize" else -math.inf
        if goals is None and sense == "minimize":
            raise InputError("goals must be given when minimizing")
        is_one = isinstance(goals, str) or (isinstance(goals, Hashable) and goals in vertices)
        stops: list[Any] = [] if goals is None else [goals] if is_one else each_of(goals)
        # A start or goal that no edge touches is a vertex all the same: it is just cut off.
        self.names = list(dict.fromkeys([*vertices, start, *stops]))
        numbers = {name: number for number, name in enumerate(self.names)}
        self.unknown = [name for name in dict.fromkeys([start, *stops]) if name not in vertices]
        self.actions = self.names.copy()
        self.exits: list[list[tuple[int, float, int]]] = [[] for _ in self.names]  # target, value, action
        for source, target, given, key, *_ in arcs:
            value = hopeless if given is None else as_number(given)
            if value == hopeless:
                continue
            if not -math.inf < value < math.inf:
                need = f"edges need finite numbers as values, or {hopeless} if closed"
                raise InputError(f"{need}: {source} -> {target} has {given!r}")
            if value < 0 and sense == "minimize":
                raise InputError(f"edges cannot cost less than 0: {source} -> {target} is {value}")
            action = numbers[target]
            if key is not None:
                action = len(self.actions)
                self.actions.append(Parallel(target, key))
            self.exits[numbers[source]].append((numbers[target], value, action))
        wanted = set(stops)
        self.stops = [goals is None or name in wanted for name in self.names]
        self.initial = Vertex(numbers[start])
        if callable(bounds):
            bounds = tabulate(bounds, vertices, stops, sense)
        if bounds:
            self.bound = self.promised
            self.promises = read_bounds(bounds, numbers, hopeless)

    def transitions(self, at: Vertex) -> Iterator[Move[Vertex]]:
        for target, value, action in self.exits[at.number]:
            yield Move(self.actions[action], Vertex(target), value)

    def is_goal(self, at: Vertex) -> bool:
        return self.stops[at.number]

    def promised(self, at: Vertex) -> float:
        return self.promises[at.number]

    def label(self, at: Vertex, target: Hashable) -> str:
        there = target._replace(target=self.title(target.target)) if isinstance(target, Parallel) else target
        return f"{self.picture(at)} -> {self.title(there)}"

    def picture(self, at: Vertex) -> str:
        return self.title(self.names[at.number])

    def title(self, name: Hashable) -> str:
        return self.titles.get(name, str(name))

    def remark(self, result: Any) -> str:
        unknown = ", ".join(map(repr, self.unknown))
        if unknown and result.status == "infeasible":
            return f"No edge touches {unknown}."
        if self.was_one_way and result.status == "infeasible":
            return Notice("Each edge was taken to go one way. If they go both, use --set undirected=true.")
        return self.doubt and Notice(self.doubt)

    @classmethod
    def read(cls, source: Source) -> Iterator[Instance]:
        """An edge list, CSV, an adjacency matrix, DIMACS, GraphML or node-link JSON."""
        return (Instance("", graph) for graph in read_graphs(source.text))


def as_number(value: object) -> float:
    """A plain int or float; NaN for what is not a number."""
    if isinstance(value, Integral):
        return int(value)
    return float(value) if isinstance(value, Real | Decimal) else math.nan


def tabulate(
    bound: Callable[..., float], vertices: Iterable[Hashable], goals: list[Hashable], sense: str
) -> dict[Hashable, float]:
    """The values of `bound(vertex)`, or the best of `bound(vertex, goal)`, which is networkx's heuristic."""
    # Since Python 3.14 a signature evaluates the annotations, unless it is asked for their text.
    as_text: dict[str, Any] = {"annotation_format": 4} if sys.version_info >= (3, 14) else {}
    try:
        inspect.signature(bound, **as_text).bind(None)
    except TypeError:
        if not goals:
            raise InputError("bounds must take one vertex, or a vertex and one of `goals`") from None
        best = min if sense == "minimize" else max
        return {vertex: best(bound(vertex, goal) for goal in goals) for vertex in vertices}
    except ValueError:
        pass  # some built-in functions have no signature
    return {vertex: bound(vertex) for vertex in vertices}


def read_bounds(
    bounds: Mapping[Hashable, float], numbers: dict[Hashable, int], hopeless: float
) -> list[float]:
    """A vertex that is left out promises nothing."""
    promises = [0 if hopeless > 0 else math.inf] * len(numbers)
    for name, given in bounds.items():
        if name not in numbers:
            raise InputError(f"bounds names {name!r}, which is not a vertex")
        if given is None:  # as from a dict's `get`
            continue
        promise = hopeless if given is DEAD_END else as_number(given)
        if promise != promise:
            raise InputError(f"bounds must be numbers: {name!r} has {given!r}")
        promises[numbers[name]] = DEAD_END if promise == hopeless else promise
    return promises
