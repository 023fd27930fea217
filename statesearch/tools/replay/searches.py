"""Searches from the positions of a game, each remembered."""

from typing import Any, NamedTuple

from statesearch.core.options import Options
from statesearch.core.result import Result, Status, StopReason
from statesearch.run.session import Session
from statesearch.run.solver import Solver
from statesearch.search.rules import Rules

Position = tuple[Any, int | None]
"""A state, and the moves that are left."""


class Future(NamedTuple):
    """What was found and proved of the value still to come."""

    status: Status
    value: float | None = None
    bound: float | None = None
    stop_reason: StopReason = "complete"
    move: tuple[Any, float] | None = None
    """The state and value of the next move on the best way that is known; None if that stops here."""

    @property
    def is_mere_tail(self) -> bool:
        """It is the rest of an unproved path from elsewhere, and has had no search of its own."""
        return self.status == "feasible" and self.stop_reason == "complete"


class Searches(dict[Position, Future]):
    def __init__(self, rules: Rules, session: Session) -> None:
        self.rules, self.session = rules, session

    def search(self, position: Position, options: Options) -> Future:
        state, left = position
        result = Solver[Any](Rules(self.rules.problem, left, start=state), options, self.session).solve()
        if result.stop_reason == "interrupted":
            raise KeyboardInterrupt
        self.learn(result, left)
        move = self[position].move if result.value is not None else None
        self[position] = Future(result.status, result.value, result.bound, result.stop_reason, move)
        return self[position]

    def learn(self, result: Result[Any], left: int | None) -> None:
        """Every tail of a best path is a best path. Those of others are kept so that hints cannot circle."""
        states, totals = list(map(self.rules.captured, result.states)), result.totals
        for made, state in enumerate(states if result.value is not None else ()):
            rest, is_last = (result.value or 0) - totals[made], made + 1 == len(states)
            move = None if is_last else (states[made + 1], totals[made + 1] - totals[made])
            future = Future(
                result.status, rest, rest if result.status == "optimal" else None, "complete", move
            )
            self[state, None if left is None else left - made] = future
