"""Running real searches for `check`: to find solutions for the survey, and to compare the two engines."""

from collections.abc import Collection, Iterable, Iterator
from time import monotonic
from typing import Any

from statesearch.core.errors import RuleError, brief
from statesearch.core.options import make_options
from statesearch.core.values import INFINITY
from statesearch.run.driver import finish
from statesearch.run.paths import Path, follow
from statesearch.run.session import Session
from statesearch.run.solver import Solver
from statesearch.search.loops import Node
from statesearch.search.rules import Fault, Promise, Rules
from statesearch.search.signals import Disagreement
from statesearch.search.strategies import STRATEGIES
from statesearch.tools.check.findings import Finding, finding_at

_COMPARED = ("status", "stop_reason", "value", "bound", "labels", "expanded", "generated", "stored")
_OUT_OF_STEP = ("time_limit", "memory_limit")  # the engines reach these limits at different nodes


class Probe:
    """One search. It can be its own observer, to see which node the Python engine expands last."""

    full = False
    witnessed = False

    def __init__(self, rules: Rules, without: Collection[Promise] = (), /, **options: Any) -> None:
        fresh = Rules(rules.problem, rules.max_depth, without=without)
        self.solver = Solver[Any](
            fresh, make_options({}, options), Session(witnessed=self.witnessed, audits=False)
        )
        self.rules = self.solver.rules
        self._last: Node | None = None

    def run(self) -> Any:
        reason = finish(self.solver.driver.run(self.solver.search))
        if reason == "interrupted":
            raise KeyboardInterrupt
        return reason

    def outcome(self) -> dict[str, Any]:
        result = self.solver.verdict(self.run())
        return {key: getattr(result, key) for key in _COMPARED}

    def last_expanded(self) -> Path:
        """Search, and give the path to the state that was expanded last."""
        self.solver.driver.observe = lambda: self
        self.run()
        return follow(self.rules, self._last.indices() if self._last else [])[0]

    def expand(self, node: Node, moves: object) -> None:
        self._last = node

    def _ignore(self, *_: Any, **__: Any) -> None: ...

    begin = cut = improve = _ignore


def solution_paths(rules: Rules, node_limit: int, deadline: float) -> Iterator[list[Any]]:
    """Solutions as their real states. Only a goal can show that a promise about goals is false."""
    blind = {"strategy": "dfs", "first": True}
    quick = blind | {"strategy": "greedy"} if rules.bound and rules.sign > 0 else blind
    # A false `canonical` or DEAD_END may hide every goal, so the later searches do without them.
    attempts: list[tuple[dict[str, Any], list[Promise]]] = [(quick, []), ({}, [])]
    attempts += [(quick, ["canonical", "acyclic", "dominance"])] if rules.canonical or rules.resources else []
    attempts += [(blind, ["canonical", "acyclic", "dominance", "bound"])] if rules.bound else []
    found = False
    for options, without in attempts:
        if found and without:
            return
        limits = {
            "node_limit": (4 if options else 1) * node_limit,
            "time_limit": max(0, deadline - monotonic()) / 3,
        }
        try:
            probe = Probe(rules, without, engine="python", **limits, **options)
            probe.run()
            if (best := probe.solver.driver.best).cost < INFINITY:
                path, _ = follow(probe.rules, best.indices())
                found = found or rules.ending(path.states[-1]) < INFINITY
                yield path.states
        except (RuleError, Fault):
            continue  # the survey, or the search that ends the check, reports it


def strategies_for(rules: Rules, preferred: str) -> list[str]:
    """The problem's own strategy, and one that runs another loop."""
    named = STRATEGIES.get(preferred)
    first = preferred if named and not named.objection(rules) else "auto"
    second = "bfs" if named and named.depth_first and rules.sign > 0 else "dfs"
    return list(dict.fromkeys([first, second, *(["greedy"] if rules.guide else [])]))


def contrast(python: dict[str, Any], compiled: dict[str, Any], keys: Iterable[str]) -> str:
    return "; ".join(
        f"{key} is {brief(python[key])} in Python and {brief(compiled[key])} compiled"
        for key in keys
        if python[key] != compiled[key]
    )


def compare_engines(
    rules: Rules, strategy: str, node_limit: int, seconds: float
) -> tuple[int, Finding | None]:
    """How many expansions were compared, and where the engines part. Raises `CompileError`."""

    def differences(limit: int) -> tuple[int, str]:
        options = {"strategy": strategy, "node_limit": limit, "time_limit": seconds}
        python = Probe(rules, engine="python", **options).outcome()
        if python["stop_reason"] in _OUT_OF_STEP and python["expanded"] < limit:
            return differences(python["expanded"] // 2) if python["expanded"] > 1 else (0, "")
        try:
            compiled = Probe(rules, engine="compiled", **options).outcome()
        except (RuleError, Disagreement) as error:
            return python["expanded"], f"only the compiled engine fails: {str(error).splitlines()[0]}"
        if compiled["stop_reason"] in _OUT_OF_STEP:
            return 0, ""
        return python["expanded"], contrast(python, compiled, _COMPARED)

    expanded, difference = differences(node_limit)
    if not difference:
        return expanded, None
    agree, differ = -1, expanded
    while differ - agree > 1:
        if found := differences(middle := (agree + differ) // 2)[1]:
            differ, difference = middle, found
        else:
            agree = middle
    path = Probe(rules, engine="python", strategy=strategy, node_limit=differ).last_expanded()
    message = (
        f"the engines disagree by expansion {differ:,} of {strategy}: {difference}. "
        "Unless the rules use something that changes as they run, this is a fault in statesearch"
    )
    return differ, finding_at(path, "engines", message)
