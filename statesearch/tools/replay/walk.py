"""Walking through a solution, or through moves of the user's own choice, step by step."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from statesearch.core.errors import RuleError, brief
from statesearch.core.places import as_rule_error
from statesearch.core.result import Result
from statesearch.core.snapshot import unwrapped
from statesearch.core.values import INFINITY
from statesearch.run.paths import Path, label_of
from statesearch.search.rules import Fault, Rules


@dataclass(frozen=True)
class Choice:
    """A legal move. `number` is its place among them, from 1."""

    number: int
    action: Any
    state: Any
    value: float
    label: str


@dataclass(frozen=True)
class Step:
    """A state of a replay, and the move that led to it, which is None at the start."""

    depth: int
    state: Any
    total: float
    move: Choice | None = None
    inside: tuple[tuple[str, Any], ...] = ()
    """The steps inside the move, each in words and with the state after it."""


class Walk:
    """A path that grows by one legal move at a time."""

    def __init__(self, rules: Rules, detailed: bool = False) -> None:
        self.rules, self.detailed = rules, detailed
        self.path = Path.start(rules)
        inside = self._inside(rules.problem.opening)
        self.step = Step(0, rules.initial, self.path.totals[0], inside=inside)

    @property
    def moves_left(self) -> int | None:
        return None if self.rules.max_depth is None else self.rules.max_depth - self.step.depth

    def choices(self) -> list[Choice]:
        state, problem = self.step.state, self.rules.problem
        try:
            moves = [] if self.moves_left == 0 else self.rules.moves(state)
        except Fault as fault:
            raise self.path.error(fault) from fault
        return [Choice(n, *move, label_of(problem, state, move[0])) for n, move in enumerate(moves, 1)]

    def final(self) -> float | None:
        """The value of the path if it stops here; None where it may not."""
        try:
            ending = self.rules.ending(self.step.state)
        except Fault as fault:
            raise self.path.error(fault) from fault
        return None if ending == INFINITY else self.step.total + self.rules.sign * ending

    def take(self, move: Choice) -> None:
        inside = self._inside(lambda: self.rules.problem.detail(unwrapped(self.step.state), move.action))
        self.path.extend((move.action, move.state, move.value))
        self.step = Step(self.step.depth + 1, move.state, self.path.totals[-1], move, inside)

    def _inside(self, steps: Callable[[], Iterable[tuple[str, Any]]]) -> tuple[tuple[str, Any], ...]:
        if not self.detailed:
            return ()
        try:
            found = list(steps())
        except Exception as error:
            raise self.path.error(as_rule_error(error)) from error
        for step in found:
            if not isinstance(step, tuple) or len(step) != 2:
                raise RuleError(f"`detail` and `opening` must yield (words, state), not {brief(step)}")
        return tuple((str(words), state) for words, state in found)


Chooser = Callable[[Walk, list[Choice]], Choice | None]
"""Picks the next move among the legal ones, or None to stop."""


def along(result: Result[Any]) -> Chooser:
    """The moves of a result. Actions need not be comparable, so a move is known by where it leads."""

    def choose(walk: Walk, choices: list[Choice]) -> Choice | None:
        depth = walk.step.depth
        if depth == len(result.actions):
            return None
        state, total, label = result.states[depth + 1], result.totals[depth + 1], result.labels[depth]
        state = walk.rules.captured(state)
        alike = [c for c in choices if c.state == state and walk.step.total + c.value == total]
        if not alike:
            raise RuleError(
                f"the rules gave different moves when the path was replayed\n{walk.path.describe()}"
            )
        return next((choice for choice in alike if choice.label == label), alike[0])

    return choose
