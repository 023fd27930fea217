"""Compiling on a thread of its own, so that Python can search meanwhile and Ctrl-C is heard."""

import atexit
import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial
from itertools import count
from time import perf_counter
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from statesearch.compiled.samples import samples_of
from statesearch.core.collector import without_collector
from statesearch.core.errors import CompileError
from statesearch.run.clock import Clock
from statesearch.run.memory import COMPILER_BYTES, addresses_left
from statesearch.run.session import Progress, Session
from statesearch.search.loops import Plan
from statesearch.search.rules import Rules

if TYPE_CHECKING:
    from statesearch.compiled.program import Program

_QUICK_SWITCH = 0.0002  # each import and each call of LLVM must win the GIL back from the search
_LONG_WAIT = 0.3  # seconds of compiling in a batch, after which each instance gets a smaller sample
_THREAD_NAME = "statesearch-compiler"
running: set["Compilation[Any]"] = set()
_waits = count()
T = TypeVar("T")


class _Abandoned(BaseException):
    """Not an `Exception`, which the compiler would take for a refusal."""


class Compilation(Generic[T]):
    def __init__(self, job: Callable[["Compilation[T]"], T]) -> None:
        self._job = job
        self.succeeded_at = 0.0
        """By `perf_counter`; 0 until then."""
        self.leaves_gil = threading.Event()
        """Set once all that is left is LLVM's part."""
        self.abandoned = False
        self._outcome: Future[T] = Future()
        running.add(self)
        try:
            needed = COMPILER_BYTES // (3 if "llvmlite.binding" in sys.modules else 1)
            if any(left < needed for left in addresses_left()):
                raise MemoryError
            threading.Thread(target=self._work, name=_THREAD_NAME, daemon=True).start()
        except (MemoryError, RuntimeError):
            self._outcome.set_exception(
                CompileError("the limits on this process leave no room for the compiler")
            )
            running.discard(self)
            self.leaves_gil.set()

    def _work(self) -> None:
        interval = sys.getswitchinterval()
        sys.setswitchinterval(_QUICK_SWITCH)
        try:
            self._outcome.set_result(self._job(self))
            self.succeeded_at = perf_counter()
        except BaseException as error:
            self._outcome.set_exception(error)
        finally:
            if interval > 2 * _QUICK_SWITCH:
                sys.setswitchinterval(interval)
            running.discard(self)
            self.leaves_gil.set()

    def stop_if_abandoned(self) -> None:
        if self.abandoned:
            raise _Abandoned

    def is_done(self, seconds: float = 0) -> bool:
        return bool(wait([self._outcome], seconds).done)

    def result(self) -> T:
        while not self.is_done(0.1):  # on Windows, an endless wait would not hear Ctrl-C
            pass
        return self._outcome.result()


def make_program(
    rules: Rules, plan: Plan, witnessed: bool, races: bool, compilation: "Compilation[Program]"
) -> "Program":
    from statesearch.compiled.blueprint import Kernels
    from statesearch.compiled.engine import blueprint_for
    from statesearch.compiled.program import Program

    blueprint, on_work = blueprint_for(plan, rules), compilation.stop_if_abandoned
    kernels = Kernels(blueprint, on_work)
    likely = kernels.modules(floats=samples_of(rules).has_float_costs, small_states=False)
    if any(module.needs_llvm for module, _ in likely):
        Compilation(lambda _: [module.load(names) for module, names in likely])
    program = Program(rules, blueprint, on_work)
    program.load(kernels, witnessed, races, compilation.leaves_gil.set)
    return program


class Programs:
    """The machine code of one search's loops."""

    def __init__(self, rules: Rules, session: Session, clock: Clock, races: bool) -> None:
        """If it `races`, Python searches until the code is ready."""
        self.rules, self.session, self.clock, self.races = rules, session, clock, races
        self.witnessed = session.witnessed
        self.off_clock, self.is_past_deadline = clock.paused, clock.is_past_deadline
        self.pending: Compilation[Program] | None = None
        self._plan: Plan | None = None  # that it is for

    def gather_samples(self) -> None:
        with self.clock.paused():
            samples_of(self.rules).gather(self.rules, is_hurried=self.session.compile_seconds > _LONG_WAIT)

    @property
    def were_compiled_before(self) -> bool:
        return bool(samples_of(self.rules).earlier_steps)

    def start(self, plan: Plan) -> None:
        job = partial(make_program, self.rules, plan, self.witnessed, self.races)
        self._plan, self.pending = plan, (started := Compilation(job))
        self.clock.shares_the_gil = lambda: started in running

    def compile(self, plan: Plan) -> "Program":
        """Wait for the machine code of a loop."""
        if not (self.pending and self._plan == plan):
            self.gather_samples()
            self.start(plan)
        assert self.pending
        with self.clock.paused():
            self.session.report(Progress("compiling"))
            program, self.pending = without_collector(self.pending.result, not next(_waits)), None
            self.clock.shares_the_gil = lambda: False
            samples_of(self.rules).remember()
        if program.unordered and self.session.shares_paths:
            raise CompileError(
                "on a cluster, a loop over a set is not compiled; loop over `sorted(...)` of it"
            )
        return program

    def in_background(self, work: Callable[[], None]) -> None:
        Compilation(lambda _: work())

    def abandon(self) -> None:
        if self.pending:
            self.pending.abandoned = True


def _wait_for_compilers() -> None:
    """A forked child would inherit the locks that they hold, with no thread to give them back."""
    if threading.current_thread().name != _THREAD_NAME:
        for compilation in list(running):
            while not compilation.is_done(0.1):
                pass


@atexit.register
def let_llvm_finish() -> None:
    """The process must not tear LLVM down under a thread that is inside it."""
    for compilation in list(running):
        compilation.abandoned = True
    _wait_for_compilers()


if sys.platform != "win32":
    os.register_at_fork(before=_wait_for_compilers, after_in_child=running.clear)
