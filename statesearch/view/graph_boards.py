"""The boards of a state graph."""

from time import monotonic

import networkx as nx

from statesearch.core.starts import Rooted
from statesearch.view.boards import Board, board_of, window
from statesearch.view.tree_parts import PICTURE_SECONDS


def boards_of(graph: "nx.MultiDiGraph[int]", whole: int, side: int) -> dict[int, Board]:
    """As many as time allows. A large board is cut down to where it differs from the start's."""
    problem, deadline = graph.graph["problem"], monotonic() + PICTURE_SECONDS
    start, boards = board_of(problem, graph.nodes[0]["state"]), dict[int, Board]()
    for node, data in graph.nodes.items():
        if boards and monotonic() > deadline:
            break
        boards[node] = window(board_of(problem, data["state"]), start, whole, side)
    return boards


def states_in(graph: "nx.MultiDiGraph[int]") -> int:
    """How many it holds. The node that chooses among several starts is no state."""
    return len(graph) - isinstance(graph.graph["problem"], Rooted)
