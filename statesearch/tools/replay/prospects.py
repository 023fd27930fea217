"""The best total that each legal move can still reach, for `replay --why`. Each is a search of its own."""

from dataclasses import dataclass, replace
from typing import Any

from statesearch.core.options import Options
from statesearch.core.result import Result, Status, StopReason
from statesearch.core.values import INFINITY, clearly_less
from statesearch.run.session import Session
from statesearch.run.solver import Solver
from statesearch.search.rules import Rules
from statesearch.search.strategies import STRATEGIES
from statesearch.tools.replay.walk import Choice, Walk

SECONDS_EACH = 5.0
"""The time for each of these searches, unless a time or node limit was given."""


@dataclass(frozen=True)
class Prospect:
    """What a search found and proved of the paths that go on with a move, or of stopping (`move` is None)."""

    status: Status
    value: float | None
    bound: float | None
    stop_reason: StopReason = "complete"
    move: Choice | None = None
    best: bool = False
    """It is proved that no other choice does better."""

    def after(self, total: float, move: Choice | None) -> "Prospect":
        value, bound = (None if rest is None else total + rest for rest in (self.value, self.bound))
        return replace(self, value=value, bound=bound, move=move)


class MoveEvaluator:
    def __init__(self, rules: Rules, options: Options, session: Session) -> None:
        self.rules, self.session = rules, session
        named = STRATEGIES.get(options.strategy)
        unlimited = options.time_limit is None and options.node_limit is None
        self.options = options.serial().replace(
            strategy=named.name if named and named.exact else "auto",
            time_limit=SECONDS_EACH if unlimited else options.time_limit,
            first=False,
            cutoff=None,
            weight=None,
            beam_width=None,
            tree=False,
        )
        self._to_come: dict[tuple[Any, int | None], Prospect] = {}  # by state and moves left

    def learn(self, result: Result[Any]) -> None:
        """Every tail of a best path is itself a best path, so those need no search."""
        if result.status == "optimal" and result.value is not None:
            limit = self.rules.max_depth
            for depth, (state, total) in enumerate(zip(result.states, result.totals, strict=True)):
                rest = result.value - total
                self._to_come[state, None if limit is None else limit - depth] = Prospect(
                    "optimal", rest, rest
                )

    def prospects(self, walk: Walk, choices: list[Choice]) -> list[Prospect]:
        """One for each legal move, and one for stopping if that is allowed."""
        left, sign = None if walk.moves_left is None else walk.moves_left - 1, self.rules.sign
        found = [self._from(move.state, left).after(walk.step.total + move.value, move) for move in choices]
        if (final := walk.final()) is not None:
            found.append(Prospect("optimal", final, final))
        bounds = (prospect.bound for prospect in found if prospect.status != "infeasible")
        floor = min((-INFINITY if bound is None else sign * bound for bound in bounds), default=INFINITY)
        known = self._to_come.get((walk.step.state, walk.moves_left))
        if known and known.bound is not None:
            floor = max(floor, sign * (walk.step.total + known.bound))
        return [
            replace(p, best=p.value is not None and not clearly_less(floor, sign * p.value)) for p in found
        ]

    def _from(self, state: Any, moves_left: int | None) -> Prospect:
        if (state, moves_left) not in self._to_come:
            rules = Rules(self.rules.problem, moves_left, start=state)
            result = Solver[Any](rules, self.options, self.session).solve()
            if result.stop_reason == "interrupted":
                raise KeyboardInterrupt
            self._to_come[state, moves_left] = Prospect(
                result.status, result.value, result.bound, result.stop_reason
            )
        return self._to_come[state, moves_left]
