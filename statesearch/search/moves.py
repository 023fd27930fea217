"""Paths are handed over as states. This finds the moves between them."""

from collections.abc import Iterable
from typing import Any, Protocol, TypeVar

from statesearch.core.values import exceeds
from statesearch.search.rules import Fault, Rules

_MISSING = (
    "a move that was made in the search is missing now. "
    "`transitions` must depend on the state alone, and change nothing that it shares"
)


class _Move(Protocol):
    def __getitem__(self, position: int, /) -> Any: ...


M = TypeVar("M", bound=_Move)


class MissingMove(Fault):
    def __init__(self, state: Any, indices: list[int], target: Any, cost: float | None) -> None:
        super().__init__(_MISSING, state, indices)
        self.target, self.cost = target, cost


def move_to(
    moves: Iterable[M], state: Any, value: float | None = None, sign: int = 1
) -> tuple[int, M] | None:
    """The index and the move to a state whose value is nearest to `value`, or else which is cheapest."""
    fitting = []
    for index, move in enumerate(moves):
        if move[1] == state:
            if move[2] == value:
                return index, move
            fitting.append((sign * move[2] if value is None else abs(move[2] - value), index, move))
    return min(fitting)[1:] if fitting else None


def indices_through(rules: Rules, steps: Iterable[tuple[Any, float | None]], scale: float = 0) -> list[int]:
    """The path from the root through these states, each with the cost of the move to it if that matters.

    Costs may differ by the rounding of sums as large as `scale`. A `Fault` has the path so far.
    """
    state, indices = rules.root, list[int]()
    for target, cost in steps:
        try:
            found = move_to(rules.each_child(state), target, cost and rules.sign * cost, rules.sign)
        except Fault as fault:
            fault.indices = indices
            raise
        both = (cost, rules.sign * found[1][2]) if found and cost is not None else (0, 0)
        if not found or exceeds(max(both), min(both), scale):
            raise MissingMove(state, indices, target, cost)
        indices.append(found[0])
        state = found[1][1]
    return indices
