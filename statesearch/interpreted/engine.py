"""The Python engine: it runs any problem."""

from collections.abc import Callable

from statesearch.interpreted.beam import Beam
from statesearch.interpreted.best_first import BestFirst
from statesearch.interpreted.bidirectional import Bidirectional
from statesearch.interpreted.depth_first import DepthFirst
from statesearch.interpreted.graph_sweep import GraphSweep
from statesearch.interpreted.layered import Layered
from statesearch.interpreted.sweep import Sweep
from statesearch.search.loops import (
    BeamPlan,
    BestFirstPlan,
    BidirectionalPlan,
    DepthFirstLoop,
    DepthFirstPlan,
    GraphSweepPlan,
    LayeredPlan,
    Ledger,
    Loop,
    Plan,
    SweepPlan,
)
from statesearch.search.rules import Rules

_LOOPS: dict[type, Callable[..., Loop]] = {
    BestFirstPlan: BestFirst,
    LayeredPlan: Layered,
    BeamPlan: Beam,
    BidirectionalPlan: Bidirectional,
}


class PythonEngine:
    name = "python"

    def __init__(self, rules: Rules) -> None:
        self.rules = rules

    def depth_first(self, plan: DepthFirstPlan, ledger: Ledger) -> DepthFirstLoop:
        return DepthFirst(self.rules, plan, ledger)

    def loop(self, plan: Plan, ledger: Ledger) -> Loop:
        return _LOOPS[type(plan)](self.rules, plan, ledger)

    def sweep(self, plan: SweepPlan, ledger: Ledger) -> Sweep:
        return Sweep(self.rules, plan, ledger)

    def graph_sweep(self, plan: GraphSweepPlan, ledger: Ledger) -> GraphSweep:
        return GraphSweep(self.rules, ledger)

    def close(self) -> None:
        """There is no memory to give back."""

    def in_python(self) -> "PythonEngine":
        return self

    def in_python_order(self, indices: list[int]) -> list[int]:
        return indices

    def require_gain(self, expanded: int, seconds: float, python_rate: float) -> None:
        """There is no other engine to go back to."""

    def confirm(self, seconds: float) -> str:
        """Python is the reference, so there is nothing to check."""
        return ""
