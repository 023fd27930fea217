"""`distances`: the best value of a way to each reachable state."""

from collections.abc import ItemsView, Iterator, Mapping, ValuesView
from functools import cached_property
from itertools import compress
from typing import Any, NoReturn, cast

from statesearch.analysis.count import COUNT_OPTIONS
from statesearch.core.errors import InputError, StateSearchError
from statesearch.core.options import Options
from statesearch.core.problem import Problem, S, game_of
from statesearch.core.result import StopReason
from statesearch.core.snapshot import unwrapped
from statesearch.core.starts import ROOT, rooted
from statesearch.core.values import INFINITY, less
from statesearch.core.views import Items, Values
from statesearch.run.driver import Driver, finish
from statesearch.run.session import Session
from statesearch.run.solver import options_for
from statesearch.search.loops import BestFirstPlan, GraphLoop, LayeredPlan
from statesearch.search.rules import Fault, Omitted, Rules
from statesearch.search.strategies import Steps
from statesearch.search.suspicions import require_equality


class Distances(Mapping[S, float]):
    """If it is not `complete`, it has only the states whose values were proved before the limit."""

    def __init__(self, costs: Mapping[Any, float], driver: Driver, cutoff: float, reason: StopReason) -> None:
        self.complete, self.stop_reason = reason == "complete", reason
        self.engine, self.seconds = driver.engine.name, driver.seconds
        self._costs, self._rules, self._cutoff = costs, driver.rules, cutoff
        self._proved = INFINITY if self.complete else driver.ledger.lower_bound
        self._has_root = driver.rules.problem.initial is ROOT

    def _counts(self, cost: float) -> bool:
        return cost <= self._proved and less(cost, self._cutoff)

    @cached_property
    def _kept(self) -> bytes | None:
        """A byte for each stored state, unless all count."""
        if min(self._proved, self._cutoff) == INFINITY and not self._has_root:
            return None
        kept = bytearray(map(self._counts, self._costs.values()))
        if self._has_root and kept:
            kept[next(n for n, state in enumerate(self._costs) if unwrapped(state) is ROOT)] = 0
        return bytes(kept)

    def _filtered(self, items: Iterator[Any]) -> Iterator[Any]:
        return items if self._kept is None else compress(items, self._kept)

    def __getitem__(self, state: S) -> float:
        try:
            cost = self._costs.get(self._rules.sealed(state))
        except Fault:  # it is no state
            cost = None
        if cost is None or not self._counts(cost):
            raise KeyError(state)
        return self._rules.sign * cost

    def __iter__(self) -> Iterator[S]:
        states = self._filtered(iter(self._costs))
        return map(unwrapped, states) if self._rules.has_snapshots else states

    def __len__(self) -> int:
        return len(self._costs) if self._kept is None else self._kept.count(1)

    def values(self) -> ValuesView[float]:
        def each() -> Iterator[float]:
            costs = self._filtered(iter(self._costs.values()))
            return costs if self._rules.sign > 0 else (-cost for cost in costs)

        return Values(self, each)

    def items(self) -> ItemsView[S, float]:
        return Items(self)

    def __eq__(self, other: object) -> bool:
        """`Mapping`'s own would hash the states."""
        if not isinstance(other, Mapping):
            return NotImplemented
        return len(self) == len(other) and all(self.get(state) == value for state, value in other.items())

    def __reduce__(self) -> NoReturn:
        raise TypeError("distances are read from the search's own memory; save `list(distances.items())`")

    def __repr__(self) -> str:
        return (
            f"<distances of {len(self):,} states{'' if self.complete else f', up to the {self.stop_reason}'}>"
        )


def exhaustive(
    name: str, problem: Problem[Any], limits: dict[str, Any], *without: Omitted
) -> tuple[Rules, Options]:
    """The rules and options for a search of every state, with none of the promises that would skip some."""
    known = (*COUNT_OPTIONS, "cutoff")
    for unknown in limits.keys() - set(known):
        raise InputError(f"{name} has no option '{unknown}'; choose from {', '.join(known)}")
    options = options_for(problem, limits)
    options = Options(**{key: getattr(options, key) for key in known})
    game, max_depth = rooted(game_of(problem), options.max_depth)
    rules = Rules(game, max_depth, without=["bound", "canonical", "dominance", *without])
    rules.lists_states = True
    require_equality(rules)
    return rules, options


def open_loop(driver: Driver, lists_goals: bool = False) -> GraphLoop:
    """Dijkstra's method; or, since scores may rise, one that searches a state again for each better way."""
    is_dijkstra = driver.rules.sign > 0
    plan = BestFirstPlan(False, lists_goals=lists_goals) if is_dijkstra else LayeredPlan(True, lists_goals)
    return cast(GraphLoop, driver.engine.loop(plan, driver.ledger))


def require_expected(reason: StopReason, options: Options) -> None:
    """A part of the answer must not pass for the whole."""
    if reason == "interrupted":
        raise KeyboardInterrupt
    if reason == "memory_limit" and options.memory_limit is None:
        raise StateSearchError(
            "the states do not fit in memory; set a cutoff, or give a memory_limit to get those that do"
        )


def distances(problem: Problem[S], **limits: Any) -> Distances[S]:
    """A mapping from each reachable state to the best value of a way there. It needs no goal.

    It takes the limits of `count`, and `cutoff`: only the states with a better value than that.
    """
    rules, options = exhaustive("distances", problem, limits, "goal")
    driver = Driver(rules, options if rules.sign > 0 else options.replace(cutoff=None), Session())
    costs: Mapping[Any, float] = {}

    def work(_: Driver) -> Steps:
        nonlocal costs
        costs, driver.doing, loop = {}, "measuring", open_loop(driver)

        def keep() -> None:
            nonlocal costs
            costs = loop.costs()

        yield from driver.drive(loop, proves=rules.sign > 0, at_end=keep)
        return "complete"

    require_expected(reason := finish(driver.run(work)), options)
    return Distances(
        costs, driver, INFINITY if options.cutoff is None else rules.sign * options.cutoff, reason
    )
