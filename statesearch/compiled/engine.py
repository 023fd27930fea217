"""The compiled engine."""

import ast
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import replace
from functools import partial
from importlib import import_module
from operator import itemgetter
from time import perf_counter
from typing import Any, Protocol

from statesearch.compiled.blueprint import Blueprint
from statesearch.compiled.program import Program
from statesearch.compiled.threads import Threads
from statesearch.compiled.witness import Witness
from statesearch.compiled.writes import Writes
from statesearch.core.options import usable_cores
from statesearch.interpreted.engine import PythonEngine
from statesearch.search.loops import (
    BeamPlan,
    BestFirstPlan,
    BidirectionalPlan,
    DepthFirstLoop,
    DepthFirstPlan,
    GraphSweepLoop,
    GraphSweepPlan,
    LayeredPlan,
    Ledger,
    Loop,
    Outgrown,
    Plan,
    Stopped,
    SweepLoop,
    SweepPlan,
)
from statesearch.search.rules import Fault, Rules
from statesearch.search.signals import CompiledFault, SlowerThanPython

_HOSTS: dict[type, str] = {
    DepthFirstPlan: "depth_first:DepthFirst",
    BestFirstPlan: "graph:BestFirst",
    LayeredPlan: "graph:Layered",
    BeamPlan: "beam:Beam",
    BidirectionalPlan: "bidirectional:Bidirectional",
    SweepPlan: "sweep:Sweep",
    GraphSweepPlan: "graph_sweep:GraphSweep",
}
"""Each is imported when it is first needed, as the user waits for that."""
_REHEARSAL_BYTES = 1 << 28
_NOTICEABLE, _TRIAL_SECONDS = 0.1, 0.04
_LEAST_GAIN = 1.1


def _host_of(plan: Plan) -> Any:
    module, name = _HOSTS[type(plan)].split(":")
    return getattr(import_module(f"statesearch.compiled.loops.{module}"), name)


def blueprint_for(plan: Plan, rules: Rules) -> Blueprint:
    blueprint: Blueprint = _host_of(plan).blueprint(plan, rules)
    return blueprint


class ProgramSource(Protocol):
    """Where the engine gets its machine code, and the clock that waits for it."""

    rules: Rules
    races: bool
    witnessed: bool

    def compile(self, plan: Plan) -> Program: ...
    @property
    def off_clock(self) -> Callable[[], AbstractContextManager[object]]:
        """A context in which time counts as compiling, not as search."""

    @property
    def is_past_deadline(self) -> Callable[[], bool]: ...
    def in_background(self, work: Callable[[], None]) -> None: ...


class CompiledEngine:
    name = "compiled"

    def __init__(self, source: ProgramSource, workers: int) -> None:
        self.source, self.workers = source, workers
        self.threads = Threads(workers)
        self.witness = Witness(source.rules, source.is_past_deadline, source.races, source.witnessed)
        self._programs: dict[Blueprint, Program] = {}
        self._opened: set[Program] = set()
        self._writes: Writes | None = None
        self.unordered = False
        """The rules loop over a set, so Python may make the same moves in another order."""

    def _host(self, program: Program, plan: Plan, ledger: Ledger) -> Any:
        loop = _host_of(plan)(program, ledger, self.witness, self.threads)
        loop.in_python_order = partial(self._reordered, program, plan)
        loop.in_background = self.source.in_background
        loop.set_up(plan)
        return loop

    def _reordered(self, program: Program, plan: Plan, indices: Sequence[int]) -> list[int]:
        with closing(self._host(program, plan, Ledger(_REHEARSAL_BYTES))) as loop:
            return list(loop.renumbered(indices))

    def in_python_order(self, indices: Sequence[int]) -> list[int]:
        """A path of the latest loop's, as Python numbers the same moves."""
        if not self.unordered:
            return list(indices)
        return self._reordered(
            self._programs[blueprint_for(self._plan, self.source.rules)], self._plan, indices
        )

    def _program(self, plan: Plan) -> Program:
        with self.source.off_clock():  # it may import the kernel's source
            blueprint = blueprint_for(plan, self.source.rules)
        if blueprint not in self._programs:
            program = self._programs[blueprint] = self.source.compile(plan)
            self.witness.shares_scratch_space |= bool(program.translation.facts.scratch_space)
            if program.runs_python:
                self.workers = 1
            if program.translation.python_calls and not (
                self._writes or program.translation.facts.scratch_space
            ):
                with self.source.off_clock():
                    self._writes = Writes(self.source.rules)
        return self._programs[blueprint]

    def _loop(self, plan: Plan, ledger: Ledger) -> Any:
        """The first loop of each kind has the witness examine the first states."""
        program = self._program(plan)
        is_first = program not in self._opened
        self._opened.add(program)
        loop, self._plan = self._host(program, plan, ledger), plan
        self.unordered = self.witness.unordered = self.unordered or program.unordered
        if is_first:
            with self.source.off_clock():
                self.witness.open(loop, program.root, program.is_new)
        return loop

    def rehearse(self, plan: Plan, indices: Sequence[int] | None = None) -> None:
        """Have the witness examine the first states, and all those along a path, without any search."""
        with closing(self._loop(plan, Ledger(_REHEARSAL_BYTES))) as loop:
            if indices is not None:
                self.witness.follow(loop, loop.program.root, indices)

    def try_out(self, plan: Plan, python_rate: float) -> None:
        """Search for a moment, if the code calls Python. It may raise `Widened` or `SlowerThanPython`."""
        if not self._program(plan).translation.python_calls:
            return
        ledger = Ledger(_REHEARSAL_BYTES)
        with closing(self._loop(plan, ledger)) as loop, suppress(CompiledFault, Fault, Stopped, Outgrown):
            started, ledger.deadline = perf_counter(), perf_counter() + 4 * _TRIAL_SECONDS
            loop.program.python_seconds[:] = [0.0] * len(loop.program.python_seconds)
            while not loop.advance(2 * ledger.expanded + 1):
                if (seconds := perf_counter() - started) > _TRIAL_SECONDS:
                    return self.require_gain(ledger.expanded, seconds, python_rate)

    def require_gain(self, expanded: int, seconds: float, python_rate: float) -> None:
        """Over the Python engine's expansions a second, if most of the time goes to calls into Python."""
        is_steady = any(program.runs_python for program in self._programs.values())  # lookups become rare
        if is_steady and self.python_seconds > seconds / 2 and expanded < _LEAST_GAIN * python_rate * seconds:
            raise SlowerThanPython(f"most of the time goes to it anyway, {self.slowest_call()}")

    def depth_first(self, plan: DepthFirstPlan, ledger: Ledger) -> DepthFirstLoop:
        self._program(plan)
        if self.workers == 1 or ledger.first:
            return self._loop(plan, ledger)  # type: ignore[no-any-return]
        from statesearch.compiled.team import Team

        return Team(partial(self._loop, plan), plan, ledger, self.workers)

    def loop(self, plan: Plan, ledger: Ledger) -> Loop:
        self._program(plan)
        if self.workers > 1 and isinstance(plan, BeamPlan) and not ledger.first:
            from statesearch.compiled.beam_team import LEAST_WIDTH, MOST_THREADS, BeamTeam

            if (threads := min(self.workers, MOST_THREADS, plan.width // LEAST_WIDTH)) > 1:
                return BeamTeam(self._loop, plan, ledger, threads)
        return self._with_workers(plan, ledger)  # type: ignore[no-any-return]

    def _with_workers(self, plan: Plan, ledger: Ledger) -> Any:
        """They wait by spinning, so there are no more of them than cores."""
        loop = self._loop(plan, ledger)
        is_able = self.workers > 1 and not isinstance(plan, BeamPlan | BidirectionalPlan)
        if is_able and (size := min(self.workers, usable_cores())) > 1:
            from statesearch.compiled.pool import WorkerPool

            share = replace(ledger, memory_limit=ledger.memory_limit // (4 * size))
            with self.source.off_clock(), suppress(Stopped):
                workers = [self._host(loop.program, plan, share) for _ in range(size)]
                loop.pool = WorkerPool(loop, workers, isinstance(plan, BestFirstPlan))
        return loop

    def sweep(self, plan: SweepPlan, ledger: Ledger) -> SweepLoop:
        return self._with_workers(plan, ledger)  # type: ignore[no-any-return]

    def graph_sweep(self, plan: GraphSweepPlan, ledger: Ledger) -> GraphSweepLoop:
        return self._with_workers(plan, ledger)  # type: ignore[no-any-return]

    def confirm(self, seconds: float) -> str:
        with self.source.off_clock():
            self.witness.conclude()
            if self._writes:
                self._writes.require_none()
        is_slow = self.python_seconds > max(seconds / 2, _NOTICEABLE)
        return f"Most of the time went to Python, {self.slowest_call()}" if is_slow else ""

    @property
    def python_seconds(self) -> float:
        """The time that compiled code has spent in calls into Python."""
        return sum(sum(program.python_seconds) for program in self._programs.values())

    def slowest_call(self) -> str:
        timed = (
            (seconds, call.why, program.history)
            for program in self._programs.values()
            for seconds, call in zip(program.python_seconds, program.translation.python_calls, strict=True)
        )
        _, why, history = max(timed, key=itemgetter(0))
        is_state = (site for node, site in history.left_to_python.items() if not isinstance(node, ast.expr))
        place, reason, *_ = why if why.reason else next(is_state, why)
        return f"{f'at {place}: ' if place else ''}{reason.partition('; ')[0]}."

    def in_python(self) -> PythonEngine:
        self.close()
        return PythonEngine(self.source.rules)

    def close(self) -> None:
        self.threads.close()
