"""From nodes of a state graph to real states and moves, by the Python rules."""

from statesearch.core.errors import RuleError
from statesearch.run.paths import Path, explain, follow
from statesearch.search.moves import indices_through
from statesearch.search.rules import Fault, GainingCycle, Rules
from statesearch.search.state_graph import NOWHERE, StateGraph, ToGo


def nodes_to(graph: StateGraph, node: int) -> list[int]:
    """A shortest way from the root."""
    nodes = [node]
    while (parent := graph.parent(nodes[-1])) != NOWHERE:
        nodes.append(parent)
    return nodes[::-1]


def _indices(rules: Rules, graph: StateGraph, nodes: list[int]) -> list[int]:
    try:
        return indices_through(rules, ((graph.state(node), None) for node in nodes[1:]))
    except Fault as fault:
        raise explain(rules, fault) from fault


def path_through(rules: Rules, graph: StateGraph, nodes: list[int]) -> Path:
    return follow(rules, _indices(rules, graph, nodes))[0]


def path_to(rules: Rules, graph: StateGraph, node: int) -> Path:
    return path_through(rules, graph, nodes_to(graph, node))


def gaining_cycle(rules: Rules, graph: StateGraph, to_go: ToGo) -> RuleError:
    start = to_go.on_gaining_cycle
    nodes = [*nodes_to(graph, start), to_go.next(start)]
    while nodes[-1] != start:
        nodes.append(to_go.next(nodes[-1]))
    return explain(rules, GainingCycle(_indices(rules, graph, nodes)))
