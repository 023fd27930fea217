"""A graph's edges from any of the forms that networkx and its users have for them."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import suppress
from numbers import Number
from typing import Any, NamedTuple

from statesearch import InputError

Weight = str | int | Callable[[Any, Any, Any], float | None] | None
Attributes = Mapping[Any, Any]


class _Unnamed(str):
    """A default that can be told from the same word given by the user."""


USUAL_WEIGHT = _Unnamed("weight")


class Arc(NamedTuple):
    """One direction of an edge. Its value is not checked yet; None hides it."""

    source: Hashable
    target: Hashable
    value: Any
    key: Hashable = None  # which of a multigraph's parallel edges it is


class _Link(NamedTuple):
    """What networkx shows a weight function: an edge's attributes or, if `keyed`, those of each key."""

    source: Hashable
    target: Hashable
    data: Attributes
    keyed: bool = False

    def edges(self) -> Attributes:
        return self.data if self.keyed else {None: self.data}


class Network:
    def __init__(
        self, edges: Any, start: Hashable, weight: Weight, undirected: bool, default: float | None
    ) -> None:
        listed: Iterable[Hashable] = ()
        if type(edges).__module__ == "networkx.classes.reportviews":
            # As it would be pickled: the whole view, and the arguments that made this one of it.
            call = edges.__getstate__() if type(edges).__name__.endswith("EdgeDataView") else {}
            links = _from_view(call.get("viewer", edges), call.get("nbunch"))
            if weight is USUAL_WEIGHT and not isinstance(call.get("data", True), bool):
                weight, default = call["data"], call["default"] if default is None else default
        elif hasattr(edges, "is_directed"):
            listed, keyed = edges, edges.is_multigraph()
            links = [_Link(u, v, data, keyed) for u, row in edges.adjacency() for v, data in row.items()]
        elif not isinstance(edges, Mapping):
            links = _from_list(edges)
        elif _is_keyed_by_edge(edges, start):
            links = _from_list((*edge, value) for edge, value in edges.items())
        else:
            listed, links = edges, list(_from_adjacency(edges))
        self.default = 1 if default is None else default
        self.vertices = dict.fromkeys([*listed, *(end for link in links for end in link[:2])])
        self.doubt = "" if weight is None or callable(weight) else self._check_attribute(links, weight)
        self.arcs = [arc for link in links for arc in self._arcs(link, weight)]
        if undirected:
            # A way back that the edges already have must not make every path count twice.
            known = set(map(_identity, self.arcs))
            back = (link._replace(source=link.target, target=link.source) for link in links)
            arcs = (arc for link in back for arc in self._arcs(link, weight))
            self.arcs += [arc for arc in arcs if _identity(arc) not in known]

    def _check_attribute(self, links: list[_Link], weight: str | int) -> str:
        """An attribute that no edge has is an error if it was named. Else others may be worth a notice."""
        held = {
            name: value for link in links for data in link.edges().values() for name, value in data.items()
        }
        if weight in held or not links:
            return ""
        numeric = ", ".join([repr(name) for name, value in held.items() if isinstance(value, Number)][:10])
        if weight is not USUAL_WEIGHT:
            hint = f"; those with numbers are {numeric}" if numeric else ""
            raise InputError(f"weight names the attribute {weight!r}, which no edge has{hint}")
        return numeric and f"No edge has a 'weight', so each counts 1. The param `weight` can name {numeric}."

    def _arcs(self, link: _Link, weight: Weight) -> Iterator[Arc]:
        edges = link.edges()
        if callable(weight):
            yield _weighed(link, weight)
            return
        for key, data in edges.items():
            value = data.get(weight, self.default)
            yield Arc(link.source, link.target, value, key if len(edges) > 1 else None)


def _identity(arc: Arc) -> Arc:
    return arc if isinstance(arc.value, Number) else arc._replace(value=None)


def _weighed(link: _Link, weight: Callable[[Any, Any, Any], Any]) -> Arc:
    """A function gives parallel edges one value. It is the value of the edge that has it when alone."""
    source, target, data, keyed = link
    try:
        value = weight(source, target, data)
    except Exception as error:
        hint = "; in a multigraph it gets {key: attributes} of all the parallel edges" if keyed else ""
        raise InputError(f"weight failed on {source} -> {target} with {error!r}{hint}") from error
    for key in data if keyed and len(data) > 1 else ():
        with suppress(Exception):  # the function may need the other keys
            if weight(source, target, {key: data[key]}) == value:
                return Arc(source, target, value, key)
    return Arc(source, target, value)


def _attributes(value: Any) -> Attributes:
    return value if isinstance(value, Mapping) else {"weight": value}


def _from_list(edges: Any) -> list[_Link]:
    if not isinstance(edges, Iterable):
        raise InputError(f"edges must be a list, a dict or a networkx graph, not {edges!r}")
    links: list[_Link] = []
    bundles: dict[tuple[Hashable, Hashable], dict[Hashable, Attributes]] = {}
    for edge in edges:
        parts = tuple(edge) if isinstance(edge, Iterable) else ()
        if not 2 <= len(parts) <= 4 or not all(isinstance(name, Hashable) for name in parts[:2]):
            raise InputError(
                f"edges are (from, to), (from, to, value) or (from, to, key, value), not {edge!r}"
            )
        source, target, *rest = parts
        if rest and rest[-1] is None:  # as from `edges(data=...)` of an attribute that it lacks
            raise InputError(f"edges need numbers as values: {source} -> {target} has None")
        data = _attributes(rest[-1]) if rest else {}
        if len(rest) < 2:
            links.append(_Link(source, target, data))
            continue
        bundle = bundles.setdefault((source, target), {})
        if not bundle:
            links.append(_Link(source, target, bundle, keyed=True))
        bundle[rest[0]] = data
    return links


def _from_view(whole: Any, sources: Any) -> list[_Link]:
    """A view's own tuples may leave out the weights, and always leave out an undirected edge's way back."""
    kind = type(whole).__name__
    if not kind.endswith("EdgeView"):
        raise InputError(f"edges must be a graph or its edges, not a {kind}")
    keys = {"keys": True} if "Multi" in kind else {}
    edges = list(whole(sources, data=True, **keys))
    if not kind.startswith(("In", "Out")):
        edges += [(target, source, *rest) for source, target, *rest in edges if source != target]
    return _from_list(edges)


def _is_keyed_by_edge(edges: Attributes, start: Hashable) -> bool:
    """Is it `{(from, to): value}`, and not the neighbours of vertices that are tuples?"""
    return start not in edges and all(
        isinstance(edge, tuple)
        and (
            isinstance(data, Number) or (isinstance(data, Mapping) and all(isinstance(k, str) for k in data))
        )
        for edge, data in edges.items()
    )


def _from_adjacency(adjacency: Attributes) -> Iterator[_Link]:
    shapes = {_shape(vertex) for vertex in adjacency}
    for source, row in adjacency.items():
        if isinstance(row, Mapping):
            for target, value in row.items():
                data = _attributes(value)
                keyed = bool(data) and all(isinstance(item, Mapping) for item in data.values())
                yield _Link(source, target, data, keyed)
        elif isinstance(row, Iterable) and not isinstance(row, str):
            for item in row:
                # `(neighbour, value)` is told from a vertex such as `(row, column)` by the other vertices.
                is_pair = isinstance(item, tuple | list) and len(item) == 2 and _shape(item) not in shapes
                is_pair = is_pair and isinstance(item[1], Number | Mapping)
                yield from _from_list([(source, *item) if is_pair else (source, item)])
        elif row is not None:
            raise InputError(f"edges must give {source!r} a list or dict of its neighbours, not {row!r}")


def _shape(vertex: object) -> object:
    """Where a vertex has numbers, and where tuples."""
    return tuple(map(_shape, vertex)) if isinstance(vertex, tuple | list) else isinstance(vertex, Number)
