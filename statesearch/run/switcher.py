"""Which engine runs a search: when to compile, when to change over, and when to go back to Python."""

import sys
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from importlib import import_module
from time import perf_counter
from typing import TYPE_CHECKING

from statesearch.core.collector import without_collector
from statesearch.core.errors import CompileError, RuleError
from statesearch.core.options import Options
from statesearch.interpreted.engine import PythonEngine
from statesearch.run.clock import Clock
from statesearch.run.compilation import Programs, running
from statesearch.run.paths import explain, follow
from statesearch.run.session import Session
from statesearch.search.loops import SLICE, Engine, Plan
from statesearch.search.rules import Fault, GainingCycle, Rules
from statesearch.search.signals import CompiledFault, Disagreement, Widened

if TYPE_CHECKING:
    from statesearch.compiled.engine import CompiledEngine

PATIENCE = 0.15
"""Seconds of Python search after which `auto` starts to compile."""
HEAD_START = 0.3
"""Seconds for which the search then leaves the GIL to the compiler. A batch adds a tenth of its time."""
WARM_HEAD_START = 1.0
"""The same for rules that an earlier run compiled. Their code is likely to be in the cache."""


class Restart(Exception):
    """The engine has changed, so the search begins again."""


class CodeIsReady(Exception):
    """Python was broken into, in a long expansion, because compiling has ended."""


class Switcher:
    def __init__(
        self, rules: Rules, options: Options, session: Session, clock: Clock, warn: Callable[[str], None]
    ) -> None:
        self.rules, self.options, self.session, self.clock, self._warn = rules, options, session, clock, warn
        self._programs = Programs(rules, session, clock, races=options.engine == "auto")
        self.plan: Plan | None = None
        """The plan of the loop that ran last."""
        self._python_rate, self._is_learning = 0.0, False
        self.use(PythonEngine(rules))
        self.may_compile = options.engine == "auto"

    def use(self, engine: Engine) -> None:
        """Run on this engine and no other."""
        self.engine, self.may_compile, self.clock.in_python = engine, False, engine.name == "python"

    def begin(self) -> None:
        if self.may_compile and (error := self.session.distrusted.get(type(self.rules.problem))):
            self.fall_back(error)
        if self.options.engine == "compiled" and not self.options.cluster:
            self.use(self._compiled_engine())

    def end(self) -> None:
        self.engine.close()
        if self.session.python_seconds <= self.clock.seconds:  # no batch will profit
            self._programs.abandon()

    def _compiled_engine(self) -> "CompiledEngine":
        with self.clock.paused():
            if (name := "statesearch.compiled.engine") not in sys.modules:
                without_collector(partial(import_module, name), lasts=True)
            from statesearch.compiled.engine import CompiledEngine

            return CompiledEngine(self._programs, self.options.cores)

    def _consider_compiling(self, since_tick: float = 0) -> bool:
        """Start once this search is long, or is no easy one in a long batch that can afford it."""
        session, programs, seconds = self.session, self._programs, self.clock.seconds + since_tick
        if self.may_compile and self.plan and not programs.pending:
            affordable = session.compile_seconds < HEAD_START + 0.1 * session.python_seconds and not running
            in_long_batch = session.python_seconds > PATIENCE and seconds > session.easy_seconds
            if seconds > PATIENCE or (in_long_batch and affordable):
                if not since_tick:  # the rules must not run on two threads at once
                    programs.gather_samples()
                programs.start(self.plan)
        return self.may_compile and programs.pending is not None

    def is_kept_waiting(self) -> bool:
        """Does compiled code wait for a long expansion? Asked on the watchdog's thread."""
        since_tick = self.clock.since_tick
        pending = since_tick > 4 * SLICE and self._consider_compiling(since_tick) and self._programs.pending
        return bool(pending and 0 < pending.succeeded_at < perf_counter() - 4 * SLICE)

    def switch_if_ready(self, expanded: int) -> None:
        """Between two slices."""
        seconds = self.clock.seconds
        if self.engine.name == "python":
            self._python_rate = expanded / max(seconds, 1e-9)
        elif self._python_rate and seconds > 4 * SLICE:
            self.engine.require_gain(expanded, seconds, self._python_rate)
        while self._consider_compiling() and (pending := self._programs.pending):
            is_warm = self._programs.were_compiled_before and seconds > PATIENCE
            head_start = WARM_HEAD_START if is_warm or self._is_learning else HEAD_START
            with self.clock.paused():
                left = max(0, head_start - self.clock.compile_seconds)
                wait = pending.is_done if self._is_learning else pending.leaves_gil.wait
                without_collector(partial(wait, left))
            if not pending.is_done():
                break
            self.switch(may_try_out=True)

    def switch(self, may_try_out: bool = False) -> None:
        """Raises `Restart`, unless the first states speak against the code: then Python just goes on."""
        assert self.plan
        try:
            engine = self._compiled_engine()
            engine.rehearse(self.plan)
            with self.clock.paused(), closing(engine.threads):
                if may_try_out:
                    engine.try_out(self.plan, self._python_rate)
        except Widened:
            self._is_learning = True
            return
        except CompileError as error:
            return self.fall_back(error)
        self.clock.tick()
        self.use(engine)
        raise Restart from None

    def recompile(self) -> None:
        self.engine.close()
        self.use(self._compiled_engine())

    def fall_back(self, error: CompileError) -> None:
        if self.options.engine == "compiled":
            raise error
        lead = "Searching in Python"
        if isinstance(error, Disagreement):
            self.session.distrusted[type(self.rules.problem)] = error
            lead = "Discarding the compiled work and searching in Python"
        self._warn(f"{lead}: {error}")
        self.use(self.engine.in_python())

    def cross_examine(self, indices: Sequence[int]) -> None:
        """Before the rules are blamed for a path that compiled code made, make sure that it is right."""
        if self.engine.name == "compiled" and self.plan:
            with closing(self._compiled_engine()) as engine:
                engine.rehearse(self.plan, indices)

    def error_for(self, fault: Fault | CompiledFault) -> Exception:
        """What to raise for a fault that a loop met."""
        if isinstance(fault, CompiledFault | GainingCycle):
            fault.indices = self.engine.in_python_order(fault.indices or [])
        self.cross_examine(indices := fault.indices or [])
        if isinstance(fault, CompiledFault):
            error = self._second_opinion(fault, indices)
            return Widened() if error is fault.error and fault.retry() else error
        is_compiled_cycle = isinstance(fault, GainingCycle) and self.engine.name == "compiled"
        if is_compiled_cycle and self.rules.is_lost(follow(self.rules, indices)[1]):
            # Only the Python loops know how to go round a cycle from which no goal can be reached.
            self._warn("Searching in Python: a cycle gains score, but leads to no goal.")
            self.use(self.engine.in_python())
            return Restart()
        explained = explain(self.rules, fault)
        explained.__cause__ = fault.__cause__ or fault
        return explained

    def is_beyond_compiled_code(self, fault: CompiledFault) -> bool:
        return isinstance(
            self._second_opinion(fault, self.engine.in_python_order(fault.indices)), CompileError
        )

    def _second_opinion(self, fault: CompiledFault, indices: list[int]) -> RuleError | CompileError:
        """Python fails too where the rules are at fault, and then has the better message."""
        rules = self.rules
        _, state = follow(rules, indices)
        try:
            for child in [
                state,
                *(move[1] for move in ([] if fault.assessing_root else rules.children(state))),
            ]:
                rules.ending(child)
                rules.estimate(child)
                if getattr(self.plan, "guided", False):
                    rules.guess(child)
        except Fault as real:
            real.indices = indices
            return explain(rules, real)
        return fault.error
