"""Holding `bound`, `acyclic` and `canonical` against a surveyed graph. Each finding comes with its proof."""

from __future__ import annotations

from functools import partial
from itertools import pairwise
from time import monotonic
from typing import Any

import networkx as nx

from statesearch.core.errors import brief
from statesearch.core.values import NOISE, exceeds
from statesearch.run.paths import BOUND_SLACK, false_bound, in_words
from statesearch.run.promises import canonical_fault
from statesearch.tools.check.rests import Rest, labels_along, moves_in_words
from statesearch.tools.check.survey import Survey, Vertex


def check_bound(survey: Survey, rests: dict[Vertex, Rest], representatives: dict[Vertex, Any]) -> None:
    rules = survey.rules
    for node in sorted(survey.nodes, key=lambda node: node.depth):
        promised, whose = survey.ask(node, rules.estimate), ""
        # The search asks the representative, and the replay of a solution asks the real state.
        twin = representatives.get(node, node.state)
        if twin != node.state and (other := survey.ask(node, rules.estimate, twin)) > promised:
            promised, whose = other, f" of the representative {brief(twin, 300)}"
        rest = rests.get(node)
        if rest and promised > rest.cost and exceeds(promised, rest.cost, rest.scale * BOUND_SLACK / NOISE):
            claim = false_bound(rules, promised, rest.cost, labels_along(survey, node, rest.edges()))
            survey.note(node, "bound", f"the bound{whose} {claim}")
            return


def check_acyclic(survey: Survey, representatives: dict[Vertex, Any], deadline: float) -> None:
    """The search sees only representatives, so a path must not even come back to an equivalent state."""
    classes: dict[Any, int] = {}
    number = {n: classes.setdefault(representatives.get(n, n.state), len(classes)) for n in survey.nodes}
    graph: nx.DiGraph[int] = nx.DiGraph()
    for node in survey.expanded:
        for edge in node.edges or ():
            if not graph.has_edge(number[node], number[edge.to]):
                graph.add_edge(number[node], number[edge.to], step=(node, edge))
    part = {
        member: at for at, members in enumerate(nx.strongly_connected_components(graph)) for member in members
    }
    for here, there in graph.edges:
        if part[here] == part[there]:
            route = [here, *nx.shortest_path(graph, there, here)]
            steps = [graph.edges[pair]["step"] for pair in pairwise(route)]
            start = steps[0][0]
            if start.depth + len(steps) > survey.max_depth:
                if monotonic() > deadline:
                    return
                continue  # no path is long enough to go round
            moves = in_words([moves_in_words(survey, node, [edge]) for node, edge in steps])
            same = "this state, or an equivalent one" if representatives else "this state"
            survey.note(start, "acyclic", f"`acyclic` is true, but these moves lead back to {same}: {moves}")
            return


def check_canonical(survey: Survey, representatives: dict[Vertex, Any], deadline: float) -> int:
    """A state and its representative must end alike, and reach the same classes at the same values.

    Returns how many states were compared.
    """
    for count, node in enumerate(sorted(survey.nodes, key=lambda node: node.edges is None)):
        if monotonic() > deadline:
            return count
        twin = representatives[node]
        moves = (
            None if node.edges is None else [(e.action, representatives[e.to], e.value) for e in node.edges]
        )
        fault = survey.ask(node, partial(canonical_fault, survey.rules, twin=twin, children=moves))
        if not fault and (again := survey.ask(node, survey.rules.representative, twin)) != twin:
            fault = (
                f"`canonical` merges this state with {brief(twin, 300)}, but it merges that with "
                f"{brief(again, 300)}; a representative must stand for itself"
            )
        if fault:
            survey.note(node, "canonical", fault)
            return count + 1
    return len(survey.nodes)
