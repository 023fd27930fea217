"""A tree or a state graph as data for other programs: JSON and GraphML."""

import io
import json
from collections.abc import Mapping
from typing import Any

import networkx as nx

from statesearch.core.errors import brief
from statesearch.view.boards import Board, clip, legible

WINDOW = 64, 15
"""A board that is wider than the first number is cut down to the second."""
_LONGEST_TEXT = 20_000


def as_data(graph: Any, boards: Mapping[int, Board], extension: str) -> bytes:
    """Every attribute becomes a number, a bool, text or None."""
    plain: Any = nx.MultiDiGraph() if graph.is_multigraph() else nx.DiGraph()
    plain.graph.update({key: value for key, value in graph.graph.items() if key != "problem"})
    for node, data in graph.nodes(data=True):
        picture = clip(str(boards[node]), _LONGEST_TEXT) if node in boards else None
        plain.add_node(node, **data | {"state": brief(data["state"], _LONGEST_TEXT), "picture": picture})
    for number, (source, target, data) in enumerate(graph.edges(data=True)):
        action = data["action"] if isinstance(data["action"], str) else brief(data["action"], _LONGEST_TEXT)
        key = [number] * graph.is_multigraph()  # GraphML's ids must be unique
        plain.add_edge(source, target, *key, **data | {"action": action})
    return _json(plain) if extension == ".json" else _graphml(plain)


def _json(plain: Any) -> bytes:
    text = json.dumps(nx.node_link_data(plain, edges="edges"), ensure_ascii=False)
    return f"{text}\n".encode(errors="backslashreplace")  # which is also JSON's way to write a lone surrogate


def _graphml(plain: Any) -> bytes:
    tables: list[dict[str, Any]] = [plain.graph, *plain.nodes.values(), *plain.edges.values()]
    for table in tables:
        for key, value in list(table.items()):
            if value is None:
                del table[key]  # GraphML has no null
            elif isinstance(value, str):
                table[key] = legible(value)
    stream = io.BytesIO()
    nx.write_graphml_xml(plain, stream, infer_numeric_types=True)
    return stream.getvalue()
