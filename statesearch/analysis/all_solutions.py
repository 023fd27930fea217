"""`all_solutions`: a best way to each goal state."""

from collections import deque
from collections.abc import Generator
from contextlib import closing
from dataclasses import replace
from heapq import heappop, heappush
from itertools import count
from typing import Any

from statesearch.analysis.distances import exhaustive, open_loop, require_expected
from statesearch.core.problem import Problem, S
from statesearch.core.result import Result, Status, StopReason
from statesearch.core.starts import without_root
from statesearch.core.values import INFINITY, less
from statesearch.run.driver import Driver
from statesearch.run.session import Session
from statesearch.run.solver import Solver
from statesearch.search.loops import Goal, Incumbent
from statesearch.search.strategies import STRATEGIES, Steps
from statesearch.search.suspicions import require_goal_like_states

_AT_ONCE = 256


class _Listing:
    """A loop whose goals become `ready` in order, each once no cheaper way to it can be left."""

    def __init__(self, driver: Driver, cutoff: float, listed: set[Any]) -> None:
        self.driver, self.cutoff, self.listed = driver, cutoff, listed
        self.loop = open_loop(driver, lists_goals=True)
        self.plan = getattr(self.loop, "plan", None)
        self.ready: deque[tuple[Goal, list[int]]] = deque()
        self._waiting: list[tuple[float, int, Goal]] = []
        self._ages, self._is_over = count(), False

    def advance(self, until: int) -> bool:
        if not self._is_due():
            self._is_over = self._is_over or self.loop.advance(until)
            for goal in self.loop.take_goals():
                if less(goal.total, self.cutoff):
                    heappush(self._waiting, (goal.total, next(self._ages), goal))
        while len(self.ready) < _AT_ONCE and self._is_due():
            if (goal := heappop(self._waiting)[2]).state not in self.listed:
                self.ready.append((goal, goal.indices()))
        if self.ready:
            self.driver.engine.confirm(self.driver.seconds)
        return self._is_over and not self._waiting

    def _is_due(self) -> bool:
        return bool(self._waiting) and (self._is_over or self._waiting[0][0] <= self.frontier())

    def frontier(self) -> float:
        return self.loop.frontier() if self.driver.rules.sign > 0 else -INFINITY

    def close(self) -> None:
        self.loop.close()

    @property
    def stored(self) -> int:
        return self.loop.stored

    @property
    def bytes(self) -> int:
        return self.loop.bytes


def all_solutions(problem: Problem[S], **limits: Any) -> Generator[Result[S], None, StopReason]:
    """Yield a `Result` with a best way to each goal state, the best goals first.

    It takes the limits of `count`, and `cutoff`. The generator's return value says why it ended.
    """
    rules, options = exhaustive("all_solutions", problem, limits)
    cutoff = INFINITY if options.cutoff is None else rules.sign * options.cutoff
    options = (
        options.replace(strategy="dijkstra")
        if rules.sign > 0
        else options.replace(strategy="dfs", cutoff=None)
    )
    solver = Solver[S](rules, options, Session(), eager=True)
    solver.strategy = STRATEGIES["dijkstra" if rules.sign > 0 else "bfs"]
    return _results(solver, cutoff)


def _results(solver: Solver[S], cutoff: float) -> Generator[Result[S], None, StopReason]:
    driver, listed, listings, best = solver.driver, set[Any](), list[_Listing](), INFINITY

    def work(_: Driver) -> Steps:
        listings[:] = [_Listing(driver, cutoff, listed)]
        yield from driver.drive(listings[0], proves=False)
        return "complete"

    reason: StopReason | None = None
    with closing(driver.run(work)) as steps:
        while reason is None:
            try:
                next(steps)
            except StopIteration as end:
                reason = end.value
            while listings and listings[0].ready:
                goal, indices = listings[0].ready.popleft()
                if goal.state not in listed:
                    listed.add(goal.state)
                    best = min(best, goal.total)
                    status: Status = "feasible" if less(best, goal.total) else "optimal"
                    result = solver.result_for(Incumbent(goal.total, indices.copy), status, "first")
                    yield without_root(replace(result, bound=driver.rules.sign * best))
    require_expected(reason, solver.options)
    if reason == "complete" and not listed and cutoff == INFINITY:
        require_goal_like_states(driver.rules)
    return reason
