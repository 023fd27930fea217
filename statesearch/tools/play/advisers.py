"""What can be said of a position: from the whole state graph if that is known, and else from searches."""

from typing import Any, NamedTuple, Protocol

from statesearch.analysis.analyze import analyze_with
from statesearch.analysis.answers import Analysis
from statesearch.core.options import Options
from statesearch.run.session import Session
from statesearch.search.rules import Rules
from statesearch.tools.replay.searches import Searches
from statesearch.tools.replay.walk import Walk

SWEEP_SECONDS, HINT_SECONDS = 3.0, 5.0
"""The times for the sweep and for a hint, unless a time or node limit was given."""
_GLANCE_SECONDS, _GLANCE_NODES = 0.15, 3_000  # after every move, so it must not be felt


class Advice(NamedTuple):
    lost: bool = False
    """It is proved that no goal can be reached."""
    to_go: float | None = None
    """The value still to come on the best way that is known."""
    proved: bool = False
    """No way is better."""
    move: tuple[Any, float] | None = None
    """The state and value of that way's next move; None if it stops here."""


class Adviser(Protocol):
    def advice(self, walk: Walk, thorough: bool = False) -> Advice: ...


class GraphAdviser:
    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis

    def advice(self, walk: Walk, thorough: bool = False) -> Advice:
        position = walk.step.state, walk.step.depth
        to_go, hint = self.analysis.to_go(*position), self.analysis.hint(*position)
        return Advice(to_go is None, to_go, True, hint and (walk.rules.captured(hint.state), hint.value))


class SearchAdviser:
    """For a space that is too large to sweep. It glances ahead after each move, and searches for a hint."""

    def __init__(self, rules: Rules, options: Options, session: Session) -> None:
        self.thorough = _limited(options, HINT_SECONDS).replace(strategy="auto")
        self.glance = self.thorough.replace(
            engine="python", time_limit=_GLANCE_SECONDS, node_limit=_GLANCE_NODES
        )
        self._searches = Searches(rules, session)

    def advice(self, walk: Walk, thorough: bool = False) -> Advice:
        known = self._searches.get(position := (walk.step.state, walk.moves_left))
        if known is None or (thorough and known.status == "unknown"):
            known = self._searches.search(position, self.thorough if thorough else self.glance)
        return Advice(known.status == "infeasible", known.value, known.status == "optimal", known.move)


def _limited(options: Options, seconds: float) -> Options:
    """Only the engine and the limits: a file's other search options would change the question."""
    unlimited = options.time_limit is None and options.node_limit is None
    return Options(
        engine=options.engine,
        time_limit=seconds if unlimited else options.time_limit,
        node_limit=options.node_limit,
        memory_limit=options.memory_limit,
    )


def adviser_for(rules: Rules, options: Options, session: Session) -> Adviser:
    sweep = _limited(options, SWEEP_SECONDS).replace(max_depth=rules.max_depth)
    analysis = analyze_with(rules.problem, sweep, session)
    if analysis.stop_reason == "interrupted":
        raise KeyboardInterrupt
    return GraphAdviser(analysis) if analysis.complete else SearchAdviser(rules, options, Session())
