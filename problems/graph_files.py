"""Graph files: telling their formats apart, and those that describe themselves."""

import json
import re
from ast import literal_eval
from collections import Counter
from collections.abc import Hashable, Iterator
from typing import Any

from statesearch import InputError, Word
from statesearch.grid import numbered_lines
from statesearch_problems.graph_edges import Edge
from statesearch_problems.graph_rows import Row, separator_of, split, vertices_named
from statesearch_problems.graph_saved import MAX_VERTICES, SavedGraph, direction_in, number_in
from statesearch_problems.graph_tables import Table
from statesearch_problems.xml_files import elements

DIMACS = re.compile(r"(?m)^[ \t]*+p[ \t]++[a-z]++[ \t]++\d++[ \t]++\d++[^\S\n]*+$")
FENCE = re.compile(r"(?m)^```\w*$")
COMMENT = re.compile(r"\s*(#|%|//|sep=.$|[-=|:\s,;]+$)")
NETWORKX_EDGE = re.compile(r"\s*(\(.{0,999}?\)|\S++)\s+(\(.{0,999}?\)|\S++)\s*(\{.{0,9999}\})?")
OTHER_FORMATS = {
    "DOT": r"(?im)^[ \t]*+(strict +)?(di)?graph\b[^\n{=]{0,99}\s{0,9}\{",
    "Python code": r"(?m)^\w+ *= *[\[{]",
    "GML": r"(?m)^[ \t]*+graph\s{0,9}\[",
    "Pajek": r"(?im)^\*vertices +\d",
    "Matrix Market": r"(?m)^%%MatrixMarket",
    "GEXF": r"<gexf\b",
    "TSPLIB": r"(?m)^DIMENSION *:",
}
FORMATS = "an edge list, CSV, a matrix, DIMACS, GraphML or node-link JSON"


def read_graphs(text: str) -> Iterator[SavedGraph]:
    text = FENCE.sub("", text)
    for name, mark in OTHER_FORMATS.items():
        if re.search(mark, text[:2000]) and "<graphml" not in text[:2000]:
            raise InputError(f"this looks like {name}; save it as {FORMATS}", 1, 1)
    if re.match(r"\s*<[?!g]", text):
        yield from read_graphml(text)
    elif re.match(r"\s*(\{|\[\s*[\[{])", text):
        yield read_json(text)
    elif DIMACS.search(text, 0, 100_000):
        yield read_dimacs(text)
    else:
        yield read_lines(text)


def read_lines(text: str) -> SavedGraph:
    lines = [line for line in numbered_lines(text) if not COMMENT.match(line[1][:200])]
    comments = [line for line in numbered_lines(text) if COMMENT.match(line[1][:200])]
    if not lines:
        raise InputError("the input holds no edge; expected lines of `FROM TO WEIGHT`", 1, 1)
    if not any(row.endswith("}") and NETWORKX_EDGE.fullmatch(row) for _, row in lines[:200]):
        separator = separator_of(lines)
        rows = [split(line, row, separator) for line, row in lines]
        notes = [split(line, row[:2000].strip(), separator) for line, row in comments]
        return Table(separator=separator, rows=rows, comments=notes)
    edges, undirected = [], direction_in("\n".join(row for _, row in comments[:200]))
    for number, row in lines:
        try:
            source, target, data = NETWORKX_EDGE.fullmatch(row).groups("{}")  # type: ignore[union-attr]
            attributes = {str(name): value for name, value in literal_eval(data).items()}
            edges.append(Edge(source, target, attributes, None, undirected, number))
        except (AttributeError, MemoryError, RecursionError, SyntaxError, TypeError, ValueError):
            raise InputError("expected `FROM TO {'weight': 4}`, with a Python dict last", number) from None
    names = vertices_named([str(end) for edge in edges for end in edge[:2]])
    return SavedGraph([Edge(names[str(e[0])], names[str(e[1])], *e[2:]) for e in edges], names.values())


def read_dimacs(text: str) -> SavedGraph:
    """`p sp N M` and M arcs `a FROM TO WEIGHT`; or `p edge N M` and undirected edges `e U V`."""
    heading: list[Word] = []
    edges: list[Edge] = []
    size = 0
    for line, row in numbered_lines(text):
        words = [Word(word[0], line, word.start() + 1) for word in re.finditer(r"\S+", row[:2000])]
        kind = words[0].text if words else "c"
        if not heading and DIMACS.match(row[:2000]):
            heading = words
            if words[1].text not in ("sp", "edge", "edges", "col"):
                raise words[1].error("this is not a graph for paths; expected `p sp` or `p edge`")
            size = words[2].integer("the number of vertices", 0, MAX_VERTICES)
        elif kind[0] == "c" or (kind == "n" and heading[1].text != "sp" if heading else kind not in "ae"):
            continue  # a comment, a title, or a vertex's own weight
        elif not heading or (kind, len(words)) not in (("a", 4), ("e", 3), ("e", 4)):
            raise words[0].error("expected `a FROM TO WEIGHT` or `e U V`, below one line `p sp N M`")
        else:
            source, target = (word.integer("a vertex", 1, size) for word in words[1:3])
            weight = words[3].text if len(words) == 4 else 1
            if number_in(weight) is None:
                raise words[3].error(f"a weight must be a number, not {words[3].text[:40]!r}")
            edges.append(Edge(source, target, {"weight": weight}, None, kind == "e"))
    stated = heading[3].integer("the number of edges", 0, 10**18)
    undirected, count = heading[1].text != "sp", len(edges)
    if count != stated and not (undirected and stated in (2 * count, count / 2)):  # some count both ways
        raise heading[3].error(f"this line promises {stated} edges, but the file has {count}")
    return SavedGraph(edges, range(1, size + 1))


def read_graphml(text: str) -> Iterator[SavedGraph]:
    """networkx's reader refuses mixed directions, and drops some defaults, labels and nested edges."""
    *_, (_, root) = elements(text)
    if root.find("{*}graph") is None or root.find(".//{*}hyperedge") is not None:
        raise InputError(f"this XML holds no GraphML graph of plain edges; expected {FORMATS}", 1)
    names = {key.get("id"): key.get("attr.name") for key in root.iterfind("{*}key")}
    given = [(key, key.findtext("{*}default", "").strip()) for key in root.iterfind("{*}key")]
    defaults = [(key.get("for", "all"), key.get("attr.name", key.get("id")), it) for key, it in given if it]

    def attributes(element: Any, kind: str) -> dict[str, Any]:
        data: dict[str, Any] = {name: it for scope, name, it in defaults if scope in (kind, "all")}
        data |= element.attrib
        for item in element.iterfind("{*}data"):
            label = item.findtext(f".//{{*}}{kind.title()}Label", "").strip()  # as yEd writes it
            if value := label or (item.text or "").strip():
                data["label" if label else names.get(item.get("key")) or item.get("key", "")] = value
        return data

    for graph in root.iterfind("{*}graph"):
        nodes = {node.get("id"): attributes(node, "node") for node in graph.iterfind(".//{*}node")}
        edges = [
            (attributes(edge, "edge"), direction_in(part.get("edgedefault", "")))
            for part in (graph, *graph.iterfind(".//{*}graph"))
            for edge in part.iterfind("{*}edge")
        ]
        yield from_records(nodes, edges)


def read_json(text: str) -> SavedGraph:
    try:
        data = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"this JSON is broken: {error.msg}", error.lineno, error.colno) from None
    except (RecursionError, ValueError):
        raise InputError("this JSON is nested too deeply, or holds too long a number", 1) from None
    if isinstance(data, list) and all(isinstance(row, list) for row in data):
        return Table(separator=",", rows=[Row(1, list(map(str, row))) for row in data])
    try:
        items = [flat(node) for node in data.get("nodes", ())]
        nodes = {name_of(node.get("id", at)): node for at, node in enumerate(items)}
        links = [flat(link) for link in data["edges" if "edges" in data else "links"]]
        ends = {name_of(link[end]) for link in links for end in ("source", "target")}
    except (AttributeError, KeyError, TypeError, RecursionError):
        shape = "`nodes`, each with an `id`, and `edges` or `links`, each with a `source` and a `target`"
        raise InputError(f"node-link JSON is an object with {shape}", 1) from None
    if nodes and (unknown := ends - nodes.keys()):
        if not ends <= set(range(len(nodes))) or any(str(name).isdecimal() for name in nodes):
            raise InputError(f"an edge ends at {unknown.pop()!r:.60}, which is not the `id` of a node", 1)
        order = list(nodes)  # the ends are positions, as D3 once had them
        links = [link | {end: order[int(link[end])] for end in ("source", "target")} for link in links]
    return from_records(nodes, [(link, data.get("directed") in (None, False, "false")) for link in links])


def flat(record: dict[str, Any]) -> dict[str, Any]:
    """Some programs keep the attributes in an object of their own."""
    inner = (value for value in record.values() if isinstance(value, dict))
    return {name: item for value in inner for name, item in value.items()} | record


def name_of(value: Any) -> Hashable:
    return tuple(map(name_of, value)) if isinstance(value, list) else value


def from_records(nodes: dict[Any, Any], records: list[tuple[dict[str, Any], bool | None]]) -> SavedGraph:
    graph, keys = SavedGraph(is_usually_undirected=True), Counter[Hashable]()
    for data, undirected in records:
        ends = name_of(data.pop("source", None)), name_of(data.pop("target", None))
        if None in ends:
            raise InputError("an edge lacks its `source` or its `target`", 1)
        # Each parallel edge needs a key of its own, whatever the file calls them.
        pair, key = frozenset(ends), data.get("key", data.get("id"))
        key = key if isinstance(key, str | int) and not keys[pair, key] else keys[pair]
        while keys[pair, key]:
            key = f"{key}'"
        keys.update([pair, (pair, key)])
        graph.edges.append(Edge(*ends, data, key, undirected))
    graph.vertices = list(dict.fromkeys([*nodes, *(end for edge in graph.edges for end in edge[:2])]))
    for name in ("mainText", "label", "name"):
        titles = {vertex: str(data[name]) for vertex, data in nodes.items() if data.get(name)}
        graph.titles = titles if len(set(titles.values())) == len(nodes) else graph.titles
    return graph
