"""Holding `dominance` against a surveyed graph: no state may dominate one whose future is better."""

from collections.abc import Hashable, Iterator
from time import monotonic
from typing import Any

from statesearch.core.errors import brief
from statesearch.core.options import Options
from statesearch.core.values import INFINITY, clearly_less, exceeds, show
from statesearch.run.session import Session
from statesearch.run.solver import Solver
from statesearch.search.resources import Amounts, no_worse
from statesearch.search.rules import Rules
from statesearch.tools.check.rests import Rest, moves_in_words
from statesearch.tools.check.survey import Survey, Vertex

_SEARCHED = 2000  # expansions to settle the future of one suspect, where the survey has not


def check_dominance(
    survey: Survey,
    rests: dict[Vertex, Rest],
    representatives: dict[Vertex, Any],
    is_exact: bool,
    deadline: float,
) -> tuple[int, int]:
    """How many pairs were compared, and how many stayed in doubt. If `is_exact`, the rests are the best."""
    compared = doubts = 0
    lower_bounds: dict[Vertex, float] = {}
    for better, worse in _pairs(survey, rests, representatives):
        if monotonic() > deadline:
            break
        compared, rest = compared + 1, rests[worse]
        known = rests[better].cost if better in rests else INFINITY
        if known <= rest.cost or not exceeds(known, rest.cost, rest.scale):
            continue
        if not is_exact and better not in lower_bounds:
            lower_bounds[better] = _lower_bound_from(survey, better, deadline)
        if not exceeds(lower_bound := known if is_exact else lower_bounds[better], rest.cost, rest.scale):
            doubts += 1
            continue
        survey.note(worse, "dominance", _accusation(survey, better, lower_bound, worse, rest))
        break
    return compared, doubts


def _pairs(
    survey: Survey, rests: dict[Vertex, Rest], representatives: dict[Vertex, Any]
) -> Iterator[tuple[Vertex, Vertex]]:
    """A state and one that it would prune. The deepest come first, as their futures are the soonest known."""
    rules, (least, most) = survey.rules, _costs_so_far(survey)
    front: dict[Hashable, list[tuple[Vertex, Amounts]]] = {}
    parts = {node: survey.ask(node, rules.split, representatives.get(node)) for node in survey.nodes}
    for node, (core, amounts) in parts.items():
        front.setdefault(core, []).append((node, amounts))
    for worse in sorted(rests, key=lambda node: -node.depth):
        core, amounts = parts[worse]
        for better, theirs in front[core]:
            is_ahead = not clearly_less(most[worse], least[better]) and (
                rules.max_depth is None or better.depth <= worse.depth
            )
            if is_ahead and theirs != amounts and no_worse(theirs, amounts):
                yield better, worse


def _costs_so_far(survey: Survey) -> tuple[dict[Vertex, float], dict[Vertex, float]]:
    """The least and the most at which each state is known to be reached; under `max_depth`, soonest."""
    sign, nodes = survey.rules.sign, sorted(survey.nodes, key=lambda node: node.depth)
    least: dict[Vertex, float] = {}
    for node in nodes:
        least[node] = least[node.parent] + sign * node.value if node.parent else 0
    most = dict(least)
    for node in nodes if survey.rules.max_depth is None else ():
        for edge in node.edges or ():
            least[edge.to] = min(least[edge.to], least[node] + sign * edge.value)
            most[edge.to] = max(most[edge.to], most[node] + sign * edge.value)
    return least, most


def _lower_bound_from(survey: Survey, node: Vertex, deadline: float) -> float:
    problem, limit = survey.rules.problem, survey.rules.max_depth
    moves_left = None if limit is None else limit - node.depth
    rules = Rules(problem, moves_left, start=node.state, without=["dominance", "canonical"])
    strategy = "astar" if rules.sign > 0 else "best-score"
    seconds = max(0, deadline - monotonic())
    options = Options(strategy=strategy, engine="python", node_limit=_SEARCHED, time_limit=seconds)  # type: ignore[arg-type]
    result = Solver[Any](rules, options, Session(audits=False)).solve()
    if result.stop_reason == "interrupted":
        raise KeyboardInterrupt
    if result.bound is None:
        return INFINITY if result.status == "infeasible" else -INFINITY
    return rules.sign * result.bound


def _accusation(survey: Survey, better: Vertex, lower_bound: float, worse: Vertex, rest: Rest) -> str:
    sign = survey.rules.sign
    verb, side = ("costs", "least") if sign > 0 else ("scores", "most")
    theirs = (
        "no goal can be reached"
        if lower_bound == INFINITY
        else f"the rest {verb} at {side} {show(sign * lower_bound)}"
    )
    return (
        f"`dominance` lets {brief(better.state, 300)} take the place of this state. But from there {theirs}, "
        f"and from here it {verb} {show(sign * rest.cost)}: {moves_in_words(survey, worse, rest.edges())}"
    )
