"""What `analyze` asks of an engine: every state and move, and then the cost to come from each state.

Nodes are numbered breadth first, from 0 at the root, so a lower number is never farther from the start.
"""

from collections.abc import Callable, Generator
from typing import Any, NamedTuple, Protocol

NOWHERE = -1


class ToGo(NamedTuple):
    """What a backward pass found."""

    cost: Callable[[int], float]
    """The least cost to come from a node: infinite if it is lost."""
    next: Callable[[int], int]
    """Where a cheapest way goes from a node that is not lost; NOWHERE if it stops there."""
    lost: int
    first_lost: int
    hardest: int
    """The first node with the greatest finite cost."""
    on_gaining_cycle: int
    """A node that `next` leads back to. If there is one, the rest means nothing."""


Backward = Generator[None, None, ToGo]
"""It yields between slices of its work."""


class Moves(Protocol):
    """All that a backward pass needs."""

    @property
    def size(self) -> int: ...
    @property
    def expanded(self) -> int:
        """The nodes below this have their exits. A limit kept the others from it."""

    def exits(self, node: int) -> list[tuple[int, float]]:
        """Each move's target and cost."""

    def ending(self, node: int) -> float: ...


class StateGraph(Moves, Protocol):
    @property
    def goals(self) -> int: ...
    def state(self, node: int) -> Any: ...
    def node_of(self, state: Any) -> int:
        """NOWHERE for a state that is not here."""

    def parent(self, node: int) -> int: ...
    def backward(self, exact: bool) -> Backward:
        """Unless `exact`, find only what is surely lost, in linear time: all moves and endings are free, and
        a node that was not expanded counts as a goal."""
