"""Every position of a game with its moves and its value, for a page that must do without the rules."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from statesearch.analysis.analyze import analyze_with
from statesearch.analysis.count import count_with
from statesearch.core.errors import InputError, RuleError, StateSearchError
from statesearch.core.options import Options
from statesearch.core.values import INFINITY, clearly_less
from statesearch.interpreted.backward import backward, finished
from statesearch.run.session import Progress, Session
from statesearch.search.rules import Fault, Rules
from statesearch.search.state_graph import NOWHERE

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


def _count(rules: Rules, options: Options, session: Session) -> int:
    """Compiled code finds sooner than Python that there are too many."""
    limit = min(MOST_POSITIONS + 1, options.node_limit or INFINITY)
    census = count_with(rules.problem, options.replace(node_limit=limit), session, paths=False)
    if census.stop_reason == "interrupted":
        raise KeyboardInterrupt
    if census.states > MOST_POSITIONS:
        raise too_large(f"{MOST_POSITIONS:,} states")
    if not census.complete:
        reason = census.stop_reason.replace("_", " ")
        raise LimitReached(f"the page needs every state, but the {reason} came after {census.states:,}")
    return census.states


class _Graph:
    """Of the positions, breadth first from the start."""

    def __init__(self, rules: Rules, tell: Callable[[int], None]) -> None:
        self.found: list[tuple[Any, int, int]] = [(rules.initial, 0, -1)]
        """Each state, with the moves made and its parent."""
        self.moves: list[list[tuple[Any, int, float]]] = []
        self.sign, endings = rules.sign, list[float]()
        found, step = self.found, int(rules.max_depth is not None)
        numbers, move_count = {(rules.initial, 0): 0}, 0
        for number, (state, made, _) in enumerate(found):
            endings.append(rules.ending(state))
            self.moves.append(moves := [])
            for action, after, value in rules.moves(state) if made != rules.max_depth else ():
                target = numbers.setdefault((after, made + step), len(found))
                if target == len(found):
                    found.append((after, made + step, number))
                moves.append((action, target, value))
            if len(found) > MOST_POSITIONS:
                counted = ", each counted for every number of moves that reaches it" * step
                raise too_large(f"{MOST_POSITIONS:,} states{counted}")
            if (move_count := move_count + len(moves)) > MOST_MOVES:
                raise too_large(f"{MOST_MOVES:,} moves")
            tell(number)
        self.size = self.expanded = len(found)
        self._endings = endings

    def exits(self, node: int) -> list[tuple[int, float]]:
        return [(target, self.sign * value) for _, target, value in self.moves[node]]

    def ending(self, node: int) -> float:
        return self._endings[node]


def positions_of(rules: Rules, options: Options, session: Session) -> Iterator[Position]:
    options = options.replace(max_depth=rules.max_depth)
    states = _count(rules, options, session)

    def tell(doing: str, number: int) -> None:
        if number % 1000 == 0:
            session.report(Progress(f"{doing} state {number:,} of about {states:,}"))

    try:
        graph = _Graph(rules, partial(tell, "playing"))
    except Fault as fault:
        raise RuleError(str(fault), kind=fault.kind) from fault
    to_go = finished(backward(graph, exact=True))
    if to_go.on_gaining_cycle != NOWHERE:
        analyze_with(rules.problem, options, session)  # whose error shows the cycle
        raise RuleError("a cycle of moves gains score without end; give a `max_depth`")
    for number, (state, _, parent) in enumerate(graph.found):
        tell("drawing", number)
        cost, ending = to_go.cost(number), graph.ending(number)
        values = (rules.sign * it + 0 if it < INFINITY else None for it in (cost, ending))
        won = ending < INFINITY and not clearly_less(cost, ending)
        yield Position(state, parent, graph.moves[number], next(values), next(values), won)
