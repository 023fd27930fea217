"""Every position of a game with its moves and its value, for a page that must do without the rules."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from statesearch.analysis.analyze import analyze_with
from statesearch.analysis.answers import Analysis
from statesearch.analysis.count import Census, count_with
from statesearch.core.errors import InputError, RuleError, StateSearchError
from statesearch.core.options import Options
from statesearch.core.values import INFINITY, clearly_less
from statesearch.run.session import Progress, Session
from statesearch.search.rules import Fault, Rules

MOST_POSITIONS, MOST_MOVES = 200_000, 2_000_000


class LimitReached(StateSearchError):
    exit_code = 4


class Position(NamedTuple):
    """A real state, even under `canonical`. Under a depth limit, a state after so many moves."""

    state: Any
    parent: int
    """The position from which it was first reached; -1 at the start."""
    moves: list[tuple[Any, int, float]]
    """Each has its action, the position that it leads to, and its value."""
    to_go: float | None
    ending: float | None
    """What is added by stopping here; None unless it is a goal."""
    won: bool
    """It is a goal, and going on gains nothing."""


class TooLarge(InputError):
    """For a page."""


def too_large(what: str) -> TooLarge:
    return TooLarge(f"a page holds up to {what}, and this puzzle has more; play it in the terminal instead")


def _analysis(rules: Rules, options: Options, session: Session) -> Analysis:
    most = MOST_POSITIONS + 1
    options = options.replace(node_limit=min(most, options.node_limit or most))
    # An analysis that is cut short goes on to explain itself, which a count is spared.
    _require_all(count_with(rules.problem, options, session, paths=False))
    _require_all(analysis := analyze_with(rules.problem, options, session))
    return analysis


def _require_all(sweep: Census | Analysis) -> None:
    if sweep.stop_reason == "interrupted":
        raise KeyboardInterrupt
    if sweep.states > MOST_POSITIONS:
        raise too_large(f"{MOST_POSITIONS:,} states")
    if not sweep.complete:
        limit = sweep.stop_reason.replace("_", " ")
        raise LimitReached(f"the page needs every state, but the {limit} came after {sweep.states:,}")


def positions_of(rules: Rules, options: Options, session: Session) -> Iterator[Position]:
    """Breadth first from the start."""
    analysis, step = _analysis(rules, options, session), int(rules.max_depth is not None)
    found: list[tuple[Any, int, int]] = [(rules.initial, 0, -1)]
    numbers, move_count = {(rules.initial, 0): 0}, 0
    for number, (state, made, parent) in enumerate(found):
        try:
            ending = rules.ending(state)
            found_moves = rules.moves(state) if rules.max_depth is None or made < rules.max_depth else []
        except Fault as fault:
            raise RuleError(str(fault), kind=fault.kind) from fault
        moves = []
        for action, after, value in found_moves:
            target = numbers.setdefault((after, made + step), len(found))
            if target == len(found):
                found.append((after, made + step, number))
            moves.append((action, target, value))
        move_count += len(moves)
        if len(found) > MOST_POSITIONS:
            counted = ", each counted for every number of moves that reaches it" * step
            raise too_large(f"{MOST_POSITIONS:,} states{counted}")
        if move_count > MOST_MOVES:
            raise too_large(f"{MOST_MOVES:,} moves")
        if session.progress and number % 1000 == 0:
            session.progress(Progress(f"drawing state {number:,} of about {analysis.states:,}"))
        to_go, is_goal = analysis.to_go(state, made), ending < INFINITY
        won = is_goal and to_go is not None and not clearly_less(rules.sign * to_go, ending)
        yield Position(state, parent, moves, to_go, rules.sign * ending if is_goal else None, won)
