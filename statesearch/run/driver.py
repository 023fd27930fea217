"""The one driver of every loop: it runs them in slices, and owns limits, progress and the engine."""

import gc
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from time import perf_counter, thread_time
from typing import TYPE_CHECKING, Any, TypeVar

from statesearch.compiled.samples import samples_of
from statesearch.compiled.signals import CompiledFault, Disagreement, Widened
from statesearch.core.errors import CompileError, RuleError
from statesearch.core.options import Options
from statesearch.core.result import StopReason
from statesearch.core.values import INFINITY, less
from statesearch.interpreted.engine import PythonEngine
from statesearch.run.compilation import Compilation, make_program, running
from statesearch.run.memory import SAFE_SHARE, addresses_left, default_limit
from statesearch.run.paths import explain, follow
from statesearch.run.session import Progress, Session
from statesearch.run.spot_checks import SpotChecks
from statesearch.search.loops import (
    Best,
    Cancelled,
    Engine,
    Ledger,
    Loop,
    Observer,
    Outgrown,
    Plan,
    Stopped,
    Suspects,
)
from statesearch.search.rules import Fault, GainingCycle, Rules
from statesearch.search.strategies import Run, Steps

if TYPE_CHECKING:
    from statesearch.compiled.engine import CompiledEngine
    from statesearch.compiled.program import Program

PATIENCE = 0.15
"""Seconds of Python search after which `auto` starts to compile."""
HEAD_START = 0.3
"""Seconds for which the search then leaves the GIL to the compiler. A batch adds a tenth of its time."""
_GRACE = 0.5  # seconds past the time limit for an expansion to end by itself, which leaves a better bound
_SLICE = 0.04
T = TypeVar("T")


def finish(steps: Generator[Any, None, T]) -> T:
    """Run a generator to its end, for its return value. Ctrl-C between its steps is handed to it."""
    try:
        while True:
            try:
                while True:
                    next(steps)
            except KeyboardInterrupt as interrupt:
                steps.throw(interrupt)
    except StopIteration as end:
        return end.value  # type: ignore[no-any-return]


class _Restart(Exception):
    """The engine has changed, so the search begins again."""


class Driver:
    def __init__(self, rules: Rules, options: Options, session: Session, eager: bool = False) -> None:
        self.rules, self.options, self.session, self.eager = rules, options, session, eager
        self.engine: Engine = PythonEngine(rules)
        self.may_compile = options.engine == "auto"
        self.doing = "searching"
        self.notes: list[str] = []
        self.observe: Callable[[], Observer] | None = None
        self.spot_checks, self.suspects = SpotChecks(rules, session), Suspects()
        self.ledger = Ledger(0)
        self.kept = self.ledger.best  # the best of the runs that were restarted
        self._trusted = self.kept  # the part of that which was found before anything was compiled
        self._plan: Plan | None = None  # of the loop that ran last
        self._compilation: Compilation[Program] | None = None
        self._compiled_plan: Plan | None = None  # that it is for
        self.seconds = self.compile_seconds = 0.0
        self.stored = self.peak_bytes = 0
        self._resume()
        self.turn_end = INFINITY
        self.finder_restarts, self._was_finding = 0, False
        self._memory_limit = 0
        self._slices: dict[type, int] = {}  # in expansions, by the kind of loop
        self._open: list[Loop] = []  # all but one wait for their turn, and keep their memory

    def use(self, engine: Engine) -> None:
        """Run on this engine and no other."""
        self.engine, self.may_compile = engine, False

    def change_rules(self, rules: Rules) -> None:
        """For the next run. They must make the same moves, so that the best solution stands."""
        self.rules, self.engine, self.suspects = rules, PythonEngine(rules), Suspects()
        self.options, self.may_compile = self.options.serial(), self.options.engine == "auto"
        self._plan = self._compilation = None

    def note(self, text: str, urgent: bool = False) -> None:
        """Add to the result's note; an urgent one is also announced now."""
        if text and text not in self.notes:
            self.notes.append(text)
            if urgent and self.session.notice:
                self.session.notice(text)

    @property
    def best(self) -> Best:
        found = self.ledger.best
        return found if self.ledger.solved and not less(self.kept.cost, found.cost) else self.kept

    def run(self, work: Callable[["Driver"], Steps]) -> Steps:
        """Do the work on the engine that suits it, again if that changes. Returns why it stopped."""
        try:
            if self.may_compile and (error := self.session.distrusted.get(type(self.rules.problem))):
                self.give_up_compiling(error)
            if self.options.engine == "compiled" and not self.options.cluster:
                self.engine = self._compiled_engine()
            while True:
                try:
                    return (yield from self._attempt(work))
                except _Restart:
                    pass
                except Widened:
                    self.finder_restarts += self._was_finding
                    self.engine.close()
                    self.engine = self._compiled_engine()
                except CompileError as error:
                    self.give_up_compiling(error)
        except Stopped as stop:
            return stop.reason
        except KeyboardInterrupt:
            return "interrupted"
        finally:
            self._tick()
            self.engine.close()
            if self._compilation and self.session.python_seconds <= self.seconds:  # no batch will profit
                self._compilation.abandoned = True

    def _attempt(self, work: Callable[["Driver"], Steps]) -> Generator[None, None, StopReason]:
        self.kept, self.stored, self.peak_bytes, self._slices = self.best, 0, 0, {}
        limit = self.options.memory_bytes or int(default_limit() * self.session.memory_share)
        cutoff = INFINITY if self.options.cutoff is None else self.rules.sign * self.options.cutoff
        self.ledger, self._memory_limit = Ledger(limit, self.options.first, self.eager, cutoff), limit
        self.ledger.suspects = self.suspects
        if self.may_compile or self.options.time_limit is not None:
            self.ledger.is_overdue = self._is_overdue
        if self.observe and self.engine.name == "python":
            self.ledger.observer = self.observe()
        self._resume()  # importing psutil and networkx is not search
        try:
            reason = yield from work(self)
        except Stopped as stop:
            reason = stop.reason
        except KeyboardInterrupt:
            reason = "interrupted"
        except MemoryError:
            reason = "memory_limit"
        except CompiledFault as fault:
            fault.trail = self.engine.in_python_order(fault.trail)
            self.cross_examine(fault.trail)
            raise self._second_opinion(fault) from None
        except Fault as fault:
            if isinstance(fault, GainingCycle):
                fault.trail = self.engine.in_python_order(fault.trail or [])
            self.cross_examine(fault.trail or [])
            if isinstance(fault, GainingCycle) and self.engine.name == "compiled":
                self._leave_if_lost(fault)
            raise explain(self.rules, fault) from (fault.__cause__ or fault)
        try:
            self.engine.confirm()
        except CompileError as error:
            if reason != "interrupted":
                raise
            self.give_up_compiling(error)  # after Ctrl-C the search does not start again
        return reason

    def _leave_if_lost(self, cycle: GainingCycle) -> None:
        """Only the Python loops know how to go round a cycle from which no goal can be reached."""
        if self.rules.is_lost(follow(self.rules, cycle.trail or [])[1]):
            self.note("Searching in Python: a cycle gains score, but leads to no goal.", urgent=True)
            self.use(self.engine.in_python())
            raise _Restart from None

    def conclude_spot_checks(self, best: float = INFINITY) -> None:
        self.spot_checks.conclude(self.seconds, self.ledger.generated, self.engine.name == "compiled", best)

    def cross_examine(self, trail: Sequence[int]) -> None:
        """Before the rules are blamed for a trail that compiled code made, make sure that it is right."""
        if self.engine.name == "compiled" and self._plan:
            with closing(self._compiled_engine()) as engine:
                engine.rehearse(self._plan, trail)

    def _second_opinion(self, fault: CompiledFault) -> RuleError | CompileError:
        """Python fails too where the rules are at fault, and then has the better message."""
        rules = self.rules
        _, state = follow(rules, fault.trail)
        try:
            for child in [
                state,
                *(move[1] for move in ([] if fault.assessing_root else rules.children(state))),
            ]:
                rules.ending(child)
                rules.estimate(child)
                if getattr(self._plan, "guided", False):
                    rules.guess(child)
        except Fault as real:
            real.trail = fault.trail
            return explain(rules, real)
        return fault.error

    def _is_beyond_compiled_code(self, fault: CompiledFault) -> bool:
        trail = self.engine.in_python_order(fault.trail)
        return isinstance(
            self._second_opinion(CompiledFault(trail, fault.assessing_root, fault.error)), CompileError
        )

    def _consider_compiling(self, unticked: float = 0) -> "Compilation[Program] | None":
        """Start to compile once this search is long, or is no easy one in a long batch that can afford it."""
        session, seconds = self.session, self.seconds + unticked
        if self.may_compile and self._plan and not self._compilation:
            affordable = session.compile_seconds < HEAD_START + 0.1 * session.python_seconds and not running
            in_long_batch = session.python_seconds > PATIENCE and seconds > session.easy_seconds
            if seconds > PATIENCE or (in_long_batch and affordable):
                if not unticked:  # the rules must not run on two threads at once
                    self._gather_samples()
                self._start_compiling(self._plan)
        return self._compilation if self.may_compile else None

    def _start_compiling(self, plan: Plan) -> None:
        self._compiled_plan = plan
        self._compilation = Compilation(partial(make_program, self.rules, plan, self.session.witnessed))

    def in_background(self, work: Callable[[], None]) -> None:
        Compilation(lambda _: work())

    def _gather_samples(self) -> None:
        with self.off_clock():
            samples_of(self.rules).gather(self.rules, is_hurried=self.session.compile_seconds > HEAD_START)

    def is_past_deadline(self) -> bool:
        return perf_counter() > self.ledger.deadline + _GRACE

    def _is_overdue(self) -> bool:
        """Runs on the watchdog's thread, so that a slow expansion delays neither a limit nor compiling."""
        now = perf_counter()
        compilation = (
            self._consider_compiling(now - self._resumed) if now > self._resumed + 4 * _SLICE else None
        )
        return self.is_past_deadline() or bool(
            compilation and 0 < compilation.succeeded_at < now - 4 * _SLICE
        )

    def _has_compiled(self) -> bool:
        """Between two slices: change engine, if compiling has ended."""
        if not (compilation := self._consider_compiling()):
            return False
        with self.off_clock():
            compilation.leaves_gil.wait(max(0, HEAD_START - self.compile_seconds))
        return compilation.is_done() and self._try_compiled()

    def _try_compiled(self) -> bool:
        """The witness examines the first states now, so that Python can go on where it is if it objects."""
        assert self._plan
        self.may_compile = False
        try:
            engine = self._compiled_engine()
            engine.rehearse(self._plan)
        except CompileError as error:
            self.give_up_compiling(error, discard=False)
            return False
        self.engine, self._trusted = engine, self.best
        return True

    def _compiled_engine(self) -> "CompiledEngine":
        with self.off_clock():
            from statesearch.compiled.engine import CompiledEngine

            races = self.options.engine == "auto"
            return CompiledEngine(self, self.options.cores, races, self.session.witnessed)

    def compile(self, plan: Plan) -> "Program":
        """Wait for the machine code of a loop."""
        if not (self._compilation and self._compiled_plan == plan):
            self._gather_samples()
            self._start_compiling(plan)
        assert self._compilation
        with self.off_clock():
            self.report(Progress("compiling"))
            program = self._compilation.result()
        self._plan, self._compilation = plan, None
        if program.unordered and self.session.shares_trails:
            raise CompileError(
                "on a cluster, a loop over a set is not compiled; loop over `sorted(...)` of it"
            )
        return program

    @contextmanager
    def off_clock(self) -> Iterator[None]:
        self._tick()
        try:
            yield
        finally:
            self._charge_to_compiler(perf_counter() - self._resumed)
            self._resume()

    def _resume(self) -> None:
        self._resumed, self._worked = perf_counter(), thread_time()

    def _charge_to_compiler(self, seconds: float) -> None:
        self.compile_seconds += seconds
        self.session.compile_seconds += seconds
        self.ledger.deadline += seconds

    def give_up_compiling(self, error: CompileError, discard: bool = True) -> None:
        if self.options.engine == "compiled":
            raise error
        self.may_compile, lead = False, "Searching in Python"
        if isinstance(error, Disagreement):
            self.session.distrusted[type(self.rules.problem)] = error
            lead = "Discarding the compiled work and searching in Python"
            if discard:
                self.kept, self.ledger, self.suspects = self._trusted, Ledger(0), Suspects()
        self.note(f"{lead}: {error}", urgent=True)
        self.engine = self.engine.in_python()

    def _tick(self) -> float:
        """Bring the clock up to date. Returns the seconds since it last was."""
        passed, worked = perf_counter() - self._resumed, thread_time() - self._worked
        self._resume()
        if self._compilation in running:  # it takes the GIL from the search, up to half of the time
            self._charge_to_compiler(lost := max(0, min(worked, passed - worked)))
            passed -= lost
        self.seconds += passed
        if self.engine.name == "python":
            self.session.python_seconds += passed
        return passed

    def drive(
        self,
        loop: Loop,
        proves: bool = True,
        budget: float = INFINITY,
        at_end: Callable[[], None] | None = None,
    ) -> Generator[None, None, Run]:
        """Run a loop to its end, or for `budget` expansions. If it `proves`, raise the floor by it.

        `at_end` can read the loop, finished or stopped, before its memory is given back.
        """
        ledger, options = self.ledger, self.options
        node_limit = INFINITY if options.node_limit is None else options.node_limit
        time_limit = INFINITY if options.time_limit is None else options.time_limit
        floor, next_survey, done = ledger.floor, 0.0, 0
        self._open.append(loop)

        def proved() -> float:
            return max(ledger.floor, min(ledger.best.cost, loop.frontier())) if proves else ledger.floor

        try:
            while True:
                before, cost, self._plan = (
                    ledger.expanded,
                    ledger.best.cost,
                    getattr(loop, "plan", self._plan),
                )
                self._was_finding = ledger.is_finding
                ledger.deadline = self._resumed + time_limit - self.seconds
                ledger.memory_limit = self._memory_limit - sum(o.bytes for o in self._open if o is not loop)
                end = min(node_limit, before + budget - done)
                size = self._slices.setdefault(type(loop), 1) if time_limit else 0
                over = self._advance(loop, int(min(end, max(before, self.turn_end), before + size)))
                done += ledger.expanded - before
                if over:
                    floor = proved()
                    return Run(True, done)
                if ledger.expanded >= end and ledger.best.cost == cost:
                    if ledger.expanded >= node_limit:
                        raise Stopped("node_limit")
                    return Run(False, done)
                if self.seconds >= time_limit:
                    raise Stopped("time_limit")
                if self._has_compiled():
                    raise _Restart
                if ledger.expanded >= self.turn_end:
                    ledger.floor = proved()
                if self.seconds >= next_survey:
                    floor = proved()
                    next_survey = self.seconds + max(0.1, 30 * self._tick())  # the frontier may be large
                    self._show(floor)
                    self.spot_checks.keep_up(self.seconds)
                    for left in addresses_left():  # the compiler may have taken some since the start
                        held = sum(other.bytes for other in self._open)
                        self._memory_limit = min(self._memory_limit, held + int(SAFE_SHARE * left))
                    self._tick()
                yield
                self._resume()
        except CompiledFault as fault:
            if ledger.is_finding and self._is_beyond_compiled_code(fault):
                raise Outgrown from None
            raise
        except Stopped as stop:
            if stop.reason == "memory_limit" and self.may_compile and self._try_compiled():
                raise _Restart from None
            self._tick()
            if self.may_compile and stop.reason == "time_limit" and self.seconds < time_limit:
                self._try_compiled()  # the expansion was broken into because compiling had ended
                raise _Restart from None
            if not isinstance(stop, Cancelled):
                floor = proved()
            raise
        finally:
            # After Ctrl-C a loop may be in mid-expansion, so the floor is that of the last survey.
            ledger.floor = max(ledger.floor, floor)
            self.stored = max(self.stored, sum(other.stored for other in self._open))
            self.peak_bytes = max(self.peak_bytes, sum(other.bytes for other in self._open))
            self._open.remove(loop)
            ledger.memory_limit = self._memory_limit
            with closing(loop):
                if at_end:
                    at_end()

    def _advance(self, loop: Loop, until: int) -> bool:
        ledger = self.ledger
        before, collecting = ledger.expanded, gc.isenabled()
        gc.disable()  # the collector would walk millions of nodes that are all alive
        try:
            over = loop.advance(until)
        finally:
            if collecting:
                gc.enable()
        passed, size = self._tick(), self._slices.get(type(loop), 1)
        if passed > 2 * _SLICE:
            self._slices[type(loop)] = max(1, size // 2)
        elif passed < _SLICE and ledger.expanded - before >= size:
            self._slices[type(loop)] = size * (2 if passed > _SLICE / 8 else 4)
        if ledger.observer and ledger.observer.full:
            ledger.observer = None
        return over

    def _show(self, floor: float) -> None:
        floor = min(floor, self.best.cost)
        value, bound = (None if abs(c) == INFINITY else self.rules.sign * c for c in (self.best.cost, floor))
        doing = f"{self.doing}, {self.engine.name}"
        self.report(Progress(doing, self.ledger.expanded, self.seconds, value, bound))

    def report(self, progress: Progress) -> None:
        if self.session.progress:
            self.session.progress(progress)
