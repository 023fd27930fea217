"""The best total that each legal move can still reach, for `replay --why`. Each is a search of its own."""

from dataclasses import dataclass, replace
from typing import Any

from statesearch.core.options import Options
from statesearch.core.result import Result, Status, StopReason
from statesearch.core.values import INFINITY, clearly_less
from statesearch.run.session import Session
from statesearch.search.rules import Rules
from statesearch.search.strategies import STRATEGIES
from statesearch.tools.replay.searches import Searches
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


class MoveEvaluator:
    def __init__(self, rules: Rules, options: Options, session: Session) -> None:
        self.rules, self._searches = rules, Searches(rules, session)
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

    def learn(self, result: Result[Any]) -> None:
        if result.status == "optimal":
            self._searches.learn(result, self.rules.max_depth)

    def prospects(self, walk: Walk, choices: list[Choice]) -> list[Prospect]:
        """One for each legal move, and one for stopping if that is allowed."""
        left, sign = None if walk.moves_left is None else walk.moves_left - 1, self.rules.sign
        found = [self._after(move, walk.step.total + move.value, left) for move in choices]
        if (final := walk.final()) is not None:
            found.append(Prospect("optimal", final, final))
        bounds = (prospect.bound for prospect in found if prospect.status != "infeasible")
        lower_bound = min(
            (-INFINITY if bound is None else sign * bound for bound in bounds), default=INFINITY
        )
        known = self._searches.get((walk.step.state, walk.moves_left))
        if known and known.bound is not None:
            lower_bound = max(lower_bound, sign * (walk.step.total + known.bound))
        return [
            replace(p, best=p.value is not None and not clearly_less(lower_bound, sign * p.value))
            for p in found
        ]

    def _after(self, move: Choice, total: float, left: int | None) -> Prospect:
        future = self._searches.get((move.state, left))
        if future is None or future.is_mere_tail:
            future = self._searches.search((move.state, left), self.options)
        value, bound = (None if rest is None else total + rest for rest in (future.value, future.bound))
        return Prospect(future.status, value, bound, future.stop_reason, move)
