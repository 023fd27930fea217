"""The sweep behind `analyze`, which keeps every move."""

from typing import Any

from statesearch.core.values import INFINITY
from statesearch.interpreted.backward import backward
from statesearch.interpreted.sweep import Sweep
from statesearch.search.loops import GraphSweepPlan, Ledger
from statesearch.search.rules import Rules
from statesearch.search.state_graph import NOWHERE, Backward

_MOVES_A_NODE = 3  # a move, kept in both directions, takes about this share of a node's memory


class GraphSweep(Sweep):
    """It is its own `StateGraph`."""

    def __init__(self, rules: Rules, ledger: Ledger) -> None:
        super().__init__(rules, GraphSweepPlan(), ledger)
        self._exits: list[list[tuple[int, float]]] = []
        self._endings: list[float] = []

    def record(self, ending: float, moves: list[tuple[Any, Any, float]] | None) -> None:
        super().record(ending, moves)
        self._endings.append(ending)
        if moves is not None:
            self._exits.append([(self.numbers[state], self.rules.sign * value) for _, state, value in moves])

    @property
    def load(self) -> int:
        return len(self.nodes) + self.ledger.generated // _MOVES_A_NODE

    def graph(self) -> "GraphSweep":
        return self

    @property
    def size(self) -> int:
        return len(self.nodes)

    @property
    def expanded(self) -> int:
        return len(self._exits)

    def state(self, node: int) -> Any:
        return self.nodes[node].state

    def node_of(self, state: Any) -> int:
        number = self.numbers.get(state, NOWHERE)
        return number if number < len(self.nodes) else NOWHERE  # Ctrl-C may have come in between

    def parent(self, node: int) -> int:
        parent = self.nodes[node].parent
        return self.numbers[parent.state] if parent else NOWHERE

    def exits(self, node: int) -> list[tuple[int, float]]:
        return self._exits[node] if node < len(self._exits) else []

    def ending(self, node: int) -> float:
        return self._endings[node] if node < len(self._endings) else INFINITY

    def backward(self, exact: bool) -> Backward:
        return backward(self, exact)
