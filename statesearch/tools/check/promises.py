"""Holding `bound`, `acyclic` and `canonical` against a surveyed graph. Each finding comes with its proof."""

from __future__ import annotations

from functools import partial
from itertools import pairwise
from time import monotonic
from typing import Any, NamedTuple

import networkx as nx

from statesearch.core.errors import brief
from statesearch.core.values import INFINITY, NOISE, exceeds, show
from statesearch.run.paths import BOUND_SLACK, false_bound, in_words
from statesearch.run.promises import canonical_fault
from statesearch.tools.check.survey import Edge, Survey, Vertex


class Rest(NamedTuple):
    """A real way from a state to a stop: its cost, first move, and the way on from there."""

    cost: float
    scale: float  # the largest sum along it, which sets the size of its rounding
    edge: Edge | None = None
    then: Rest | None = None

    def edges(self) -> list[Edge]:
        edges, rest = [], self
        while rest.edge and rest.then:
            edges.append(rest.edge)
            rest = rest.then
        return edges


def _longer(rest: Rest, edge: Edge, sign: int) -> Rest:
    cost = rest.cost + sign * edge.value
    return Rest(cost, max(rest.scale, abs(cost)), edge, rest)


def best_rests(survey: Survey, deadline: float) -> tuple[dict[Vertex, Rest], bool]:
    """For each state, the best way to a goal within the survey and `max_depth`; and whether time sufficed."""
    sign = survey.rules.sign
    rests = {node: Rest(node.ending, abs(node.ending)) for node in survey.nodes if node.ending < INFINITY}
    incoming: dict[Vertex, list[tuple[Vertex, Edge]]] = {}
    for node in survey.expanded:
        for edge in node.edges or ():
            incoming.setdefault(edge.to, []).append((node, edge))
    if survey.max_depth == INFINITY and (order := _last_first(survey)) is not None:
        for node in order:
            ways = [_longer(rests[edge.to], edge, sign) for edge in node.edges or () if edge.to in rests]
            if ways := ways + ([rests[node]] if node in rests else []):
                rests[node] = min(ways, key=lambda rest: rest.cost)
        return rests, True
    # Round n finds the ways of n moves, which is what a depth limit needs.
    improved, moves = dict(rests), 0
    while improved and monotonic() < deadline:
        moves += 1
        latest, improved = improved, {}
        for after, rest in latest.items():
            for node, edge in incoming.get(after, ()):
                way = _longer(rest, edge, sign)
                known = rests.get(node)
                better = known is None or exceeds(known.cost, way.cost, way.scale)
                if better and node.depth + moves <= survey.max_depth:
                    rests[node] = improved[node] = way
        if survey.max_depth == INFINITY and sign < 0 and moves.bit_count() == 1 and _gains(survey, improved):
            return {}, False
    return rests, not improved


def _last_first(survey: Survey) -> list[Vertex] | None:
    """The nodes, each before those that lead to it; None if there is a cycle."""
    graph = nx.DiGraph([(edge.to, node) for node in survey.expanded for edge in node.edges or ()])
    try:
        return list(nx.topological_sort(graph))
    except nx.NetworkXUnfeasible:
        return None


def _gains(survey: Survey, rests: dict[Vertex, Rest]) -> bool:
    """A best way that repeats a state has gone round a cycle that gains score."""
    for start, rest in list(rests.items())[:10]:
        edges = rest.edges()
        seen = {start: 0}
        for at, edge in enumerate(edges, 1):
            if (first := seen.setdefault(edge.to, at)) != at:
                cycle = edges[first:at]
                gain = show(sum(edge.value for edge in cycle))
                message = f"a cycle gains {gain} each time round, so no score is best; set `max_depth`"
                survey.note(
                    edge.to, "error", f"{message}. Its moves: {moves_in_words(survey, edge.to, cycle)}"
                )
                return True
    return False


def _labels(survey: Survey, node: Vertex, edges: list[Edge]) -> list[str]:
    return survey.path(node, edges).safe_labels()[-len(edges) :] if edges else []


def moves_in_words(survey: Survey, node: Vertex, edges: list[Edge]) -> str:
    return in_words(_labels(survey, node, edges)) or "stop here"


def check_bound(survey: Survey, rests: dict[Vertex, Rest], representatives: dict[Vertex, Any]) -> None:
    rules = survey.rules
    for node in sorted(survey.nodes, key=lambda node: node.depth):
        promised, whose = survey.ask(node, rules.estimate), ""
        # The search asks the representative, and the replay of a solution asks the real state.
        twin = representatives.get(node, node.state)
        if twin != node.state and (other := survey.ask(node, rules.estimate, twin)) > promised:
            promised, whose = other, f" of the representative {brief(twin, 300)}"
        rest = rests.get(node)
        if rest and exceeds(promised, rest.cost, rest.scale * BOUND_SLACK / NOISE):
            claim = false_bound(rules, promised, rest.cost, _labels(survey, node, rest.edges()))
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
