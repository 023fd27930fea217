"""The compiled engine: it runs problems whose state is a `Record`."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager

from statesearch.compiled import native
from statesearch.compiled.depth_first import DepthFirst
from statesearch.compiled.graph import BestFirst, Layered
from statesearch.compiled.loop import Workshop
from statesearch.compiled.rules import CompiledRules
from statesearch.compiled.sweep import Sweep
from statesearch.strategies.loops import BestFirstPlan, DepthFirstLoop, DepthFirstPlan, LayeredPlan, Ledger
from statesearch.strategies.rules import Rules

OffClock = Callable[[], AbstractContextManager[object]]
"""Gives a context in which time counts as compiling, not as search."""


class CompiledEngine:
    name = "compiled"

    def __init__(self, rules: Rules, off_clock: OffClock) -> None:
        self.rules, self.off_clock = rules, off_clock
        self.code = CompiledRules(rules)
        self.helper = ThreadPoolExecutor(1, "statesearch")

    def _workshop(self, kernel: str, *functions: str) -> Workshop:
        with self.off_clock():
            for name in functions:
                self.code.function(name)
            return Workshop(self.rules, self.code, native.load_kernel(kernel), self.helper)

    def depth_first(self, plan: DepthFirstPlan, ledger: Ledger) -> DepthFirstLoop:
        return self.alone(plan, ledger)

    def alone(self, plan: DepthFirstPlan, ledger: Ledger) -> DepthFirst:
        functions = () if plan.trusted_depth is None else ("probe",)
        return DepthFirst(self._workshop("depth_first", *functions), plan, ledger)

    def best_first(self, plan: BestFirstPlan, ledger: Ledger) -> BestFirst:
        return BestFirst(self._workshop("graph"), plan, ledger)

    def layered(self, plan: LayeredPlan, ledger: Ledger) -> Layered:
        if plan.width:
            with self.off_clock():
                import numpy  # noqa: F401
        return Layered(self._workshop("graph"), plan, ledger)

    def sweep(self, ledger: Ledger, paths: bool) -> Sweep:
        return Sweep(self._workshop("sweep"), ledger, paths)

    def close(self) -> None:
        self.helper.shutdown()
