"""A graph's edges from any of the forms that networkx and its users have for them."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from numbers import Number
from typing import Any, NamedTuple

from statesearch import InputError

Weight = str | int | Callable[[Any, Any, Any], float | None] | None


class _Unnamed(str):
    """A default that can be told from the same word given by the user."""


USUAL_WEIGHT = _Unnamed("weight")


class Edge(NamedTuple):
    source: Hashable
    target: Hashable
    data: Any
    """Its attributes; once it is weighed, its value, where None hides it."""
    key: Hashable = None  # which of a multigraph's parallel edges it is
    undirected: bool | None = None  # if that is stated
    line: int | None = None


def edges_of(given: Any, start: Hashable) -> tuple[list[Edge], Iterable[Hashable]]:
    """With the vertices, where those are listed apart."""
    if hasattr(given, "is_directed"):
        given = given.adj
    elif type(given).__module__ == "networkx.classes.reportviews":
        # A view's own tuples may leave out the weights, and always leave out an undirected edge's way back.
        call = view_call(given)
        kind = type(whole := call.get("viewer", given)).__name__
        if not kind.endswith("EdgeView"):
            raise InputError(f"edges must be a graph or its edges, not a {kind}")
        rows = whole(call.get("nbunch"), data=True, **({"keys": True} if "Multi" in kind else {}))
        return [_edge(row)._replace(undirected=not kind.startswith(("In", "Out"))) for row in rows], ()
    if not isinstance(given, Iterable):
        raise InputError(f"edges must be a list, a dict or a networkx graph, not {given!r}")
    if not isinstance(given, Mapping):
        return list(map(_edge, given)), ()
    if start not in given and all(isinstance(key, tuple) and _is_value(it) for key, it in given.items()):
        return [_edge((*edge, data)) for edge, data in given.items()], ()
    return list(_from_adjacency(given)), given


def view_call(edges: Any) -> dict[str, Any]:
    """The whole view and the arguments that made `G.edges(...)`, as it would be pickled."""
    return edges.__getstate__() if type(edges).__name__.endswith("EdgeDataView") else {}


def check_weight(edges: list[Edge], weight: Weight) -> str:
    """An attribute that no edge has is an error if it was named. Else others may be worth a notice."""
    held = {name: value for edge in edges for name, value in edge.data.items()}
    if weight is None or callable(weight) or weight in held or not edges:
        return ""
    numeric = ", ".join([repr(name) for name, value in held.items() if isinstance(value, Number)][:10])
    if weight is not USUAL_WEIGHT:
        hint = f"; those with numbers are {numeric}" if numeric else ""
        raise InputError(f"weight names the attribute {weight!r}, which no edge has{hint}")
    return numeric and f"No edge has a 'weight', so each counts 1. The param `weight` can name {numeric}."


def arcs_of(edges: list[Edge], weight: Weight, default: float, undirected: bool) -> list[Edge]:
    """Each way that an edge goes, weighed. Only parallel ones keep their keys."""
    two_way = (edge for edge in edges if (undirected or edge.undirected) and edge.source != edge.target)
    back = [edge._replace(source=edge.target, target=edge.source) for edge in two_way]
    arcs = list(_weighed(edges + [e for e in back if e.undirected and e.key is not None], weight, default))
    # A way back that the edges already have must not make every path count twice.
    known = {arc[:3] for arc in arcs if isinstance(arc.data, Number)}
    added = _weighed([e for e in back if not e.undirected or e.key is None], weight, default)
    arcs += [arc for arc in added if not isinstance(arc.data, Number) or arc[:3] not in known]
    parallel = Counter(edge[:2] for edge in edges + back)
    return [arc if parallel[arc[:2]] > 1 else arc._replace(key=None) for arc in arcs]


def _weighed(edges: list[Edge], weight: Weight, default: float) -> Iterator[Edge]:
    """A function gives parallel edges one value. It is the value of the edge that has it when alone."""
    if not callable(weight):
        yield from (edge._replace(data=edge.data.get(weight, default)) for edge in edges)
        return
    bundles: dict[Hashable, list[Edge]] = {}
    for number, edge in enumerate(edges):
        bundles.setdefault(number if edge.key is None else edge[:2], []).append(edge)
    for bundle in bundles.values():
        source, target, data, key, *_ = bundle[0]
        try:
            value = weight(source, target, data if key is None else {edge.key: edge.data for edge in bundle})
        except Exception as error:
            hint = "; in a multigraph it gets {key: attributes} of all the parallel edges" * (key is not None)
            raise InputError(f"weight failed on {source} -> {target} with {error!r}{hint}") from error
        key = None
        for edge in reversed(bundle) if len(bundle) > 1 else ():
            with suppress(Exception):  # the function may need the other keys
                key = edge.key if weight(source, target, {edge.key: edge.data}) == value else key
        yield Edge(source, target, value, key)


def _edge(given: Any) -> Edge:
    parts = tuple(given) if isinstance(given, Iterable) else ()
    if not 2 <= len(parts) <= 4 or not all(isinstance(it, Hashable) for it in parts[:2] + parts[2:-1]):
        raise InputError(f"edges are (from, to), (from, to, value) or (from, to, key, value), not {given!r}")
    source, target, *keys, value = (*parts, {}) if len(parts) == 2 else parts
    if value is None:  # as from `edges(data=...)` of an attribute that it lacks
        raise InputError(f"edges need numbers as values: {source} -> {target} has None")
    return Edge(source, target, value if isinstance(value, Mapping) else {"weight": value}, *keys)


def _is_value(data: Any) -> bool:
    return isinstance(data, Number) or (isinstance(data, Mapping) and all(isinstance(k, str) for k in data))


def _from_adjacency(adjacency: Mapping[Any, Any]) -> Iterator[Edge]:
    shapes = {_shape(vertex) for vertex in adjacency}
    for source, row in adjacency.items():
        if isinstance(row, Mapping):
            for target, value in row.items():
                data = value if isinstance(value, Mapping) else {"weight": value}
                is_keyed = data and all(isinstance(item, Mapping) for item in data.values())
                for key, item in (data if is_keyed else {None: data}).items():
                    yield Edge(source, target, item, key)
        elif isinstance(row, Iterable) and not isinstance(row, str):
            for item in row:
                # `(neighbour, value)` is told from a vertex such as `(row, column)` by the other vertices.
                is_pair = isinstance(item, tuple | list) and len(item) == 2 and _shape(item) not in shapes
                is_pair = is_pair and isinstance(item[1], Number | Mapping)
                yield _edge((source, *item) if is_pair else (source, item))
        elif row is not None:
            raise InputError(f"edges must give {source!r} a list or dict of its neighbours, not {row!r}")


def _shape(vertex: object) -> object:
    """Where a vertex has numbers, and where tuples."""
    return tuple(map(_shape, vertex)) if isinstance(vertex, tuple | list) else isinstance(vertex, Number)
