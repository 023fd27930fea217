"""The one driver of every loop: it runs them in slices, and sees to limits and progress."""

from collections.abc import Callable, Generator
from contextlib import closing
from functools import partial
from typing import Any, TypeVar

from statesearch.core.collector import without_collector
from statesearch.core.errors import CompileError
from statesearch.core.options import Options
from statesearch.core.values import INFINITY, less
from statesearch.run.clock import Clock
from statesearch.run.memory import SAFE_SHARE, addresses_left, default_limit
from statesearch.run.session import Progress, Session
from statesearch.run.spot_checks import SpotChecks
from statesearch.run.switcher import CodeIsReady, Restart, Switcher
from statesearch.search.loops import (
    SLICE,
    Cancelled,
    Engine,
    Incumbent,
    Ledger,
    Loop,
    Observer,
    Outgrown,
    Stopped,
    Suspects,
)
from statesearch.search.rules import Fault, Rules
from statesearch.search.signals import CompiledFault, Disagreement, Widened
from statesearch.search.strategies import Run, Steps

T = TypeVar("T")
_SMALL, _UNREAD = 0.002, 1 << 60
"""Reading the machine's limits takes longer than a search of so many seconds, which does without."""
ONE_CORE = "The Python engine cannot split one instance, so it runs on one core."
WATCHED_SLICE = 64
"""The expansions in a Python loop's first slice, if no limit was set and the watchdog can cut it short."""


class _OutOfDate(Exception):
    """States have to be held in another way, so the search begins again."""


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


def _note(notes: list[str], session: Session, text: str, urgent: bool = False) -> None:
    """Add to the result's note; an urgent one is also announced now."""
    if text and text not in notes:
        notes.append(text)
        if urgent and session.notice:
            session.notice(text)


class Driver:
    def __init__(self, rules: Rules, options: Options, session: Session, eager: bool = False) -> None:
        self.session, self.eager, self.clock = session, eager, Clock(session)
        self.doing = "searching"
        self.notes: list[str] = []
        self.note = partial(_note, self.notes, session)
        self.observe: Callable[[], Observer] | None = None
        self.should_stop: Callable[[Progress], object] | None = None
        self.spot_checks = SpotChecks(rules, session)
        self.ledger = Ledger(0)
        self._kept = self.ledger.best  # the best of the runs that were restarted
        self._trusted = self._kept  # the part of that which was found before anything was compiled
        self.stored = self.peak_bytes = 0
        self.turn_end = INFINITY
        self.finder_restarts, self._was_finding = 0, False
        self._memory_limit = 0
        self._slices: dict[type, int] = {}  # in expansions, by the kind of loop
        self._open: list[Loop] = []  # all but one wait for their turn, and keep their memory
        self.set_rules(rules, options)

    def set_rules(self, rules: Rules, options: Options) -> None:
        """For the next run. They must make the same moves as before, so that the best solution stands."""
        self.rules, self.options, self.suspects = rules, options, Suspects()
        self._step: float | None = None
        self._lacks_guide = False
        self.switcher = Switcher(rules, options, self.session, self.clock, partial(self.note, urgent=True))

    @property
    def engine(self) -> Engine:
        return self.switcher.engine

    @property
    def seconds(self) -> float:
        return self.clock.seconds

    @property
    def best(self) -> Incumbent:
        found = self.ledger.best
        return found if self.ledger.solved and not less(self._kept.cost, found.cost) else self._kept

    def run(self, work: Callable[["Driver"], Steps]) -> Steps:
        """Do the work on the engine that suits it, again if that changes. Returns why it stopped."""
        try:
            self.switcher.begin()
            while True:
                try:
                    return (yield from self._attempt(work))
                except Restart:
                    if self.engine.name == "compiled":
                        self._trusted = self.best
                        self.clock.start_again()
                except _OutOfDate:
                    self._start_again()
                except Widened:
                    self.finder_restarts += self._was_finding
                    self.switcher.recompile()
                except CompileError as error:
                    if self.rules.is_out_of_date():
                        self._start_again()
                    else:
                        self.fall_back(error)
        except Stopped as stop:
            return stop.reason
        except KeyboardInterrupt:
            return "interrupted"
        finally:
            self.clock.tick()
            self.switcher.end()
            self.ledger.is_overdue, self.ledger.least_step = None, int  # or they would form a cycle

    def _start_again(self) -> None:
        engine = self.engine
        self.switcher.end()
        self.rules.start_again()
        self.ledger = Ledger(0)
        self._kept = self._trusted = self.ledger.best
        self.spot_checks = SpotChecks(self.rules, self.session)
        self.set_rules(self.rules, self.options)
        if self.options.cluster:
            self.switcher.use(engine)
        self.switcher.begin()

    def fall_back(self, error: CompileError) -> None:
        """To Python, without what compiled code found if the witness has objected."""
        self.switcher.fall_back(error)
        if isinstance(error, Disagreement):
            self._kept, self.ledger, self.suspects = self._trusted, Ledger(0), Suspects()

    def _attempt(self, work: Callable[["Driver"], Steps]) -> Steps:
        self._kept, self.stored, self.peak_bytes, self._slices = self.best, 0, 0, {}
        may_wait = self.engine.name == "python" and not addresses_left()
        limit = self.options.memory_bytes or (_UNREAD if may_wait else self._default_limit())
        cutoff = INFINITY if self.options.cutoff is None else self.rules.sign * self.options.cutoff
        self.ledger, self._memory_limit = Ledger(limit, self.options.first, self.eager, cutoff), limit
        self.ledger.suspects, self.clock.deadline = self.suspects, INFINITY
        self.ledger.least_step = self._least_step
        if self.switcher.may_compile or self.options.time_limit is not None:
            self.ledger.is_overdue = self._interruption
        if self.observe and self.engine.name == "python":
            self.ledger.observer = self.observe()
        self.clock.resume()  # importing networkx is not search
        try:
            reason = yield from work(self)
        except Stopped as stop:
            reason = stop.reason
        except KeyboardInterrupt:
            reason = "interrupted"
        except MemoryError:
            reason = "memory_limit"
        except (Fault, CompiledFault) as fault:
            error = None if self.rules.is_out_of_date() else self.switcher.error_for(fault)
            if not error or self.rules.is_out_of_date():  # explaining a fault runs the rules
                raise _OutOfDate from None
            raise error from error.__cause__
        try:
            self.note(self.engine.confirm(self.seconds))
        except CompileError as error:
            if reason != "interrupted":
                raise
            self.fall_back(error)  # after Ctrl-C the search does not start again
        return reason

    def _default_limit(self) -> int:
        self.clock.tick()
        limit = int(default_limit() * self.session.memory_share)
        self.clock.resume()  # importing psutil is not search
        return limit

    def _least_step(self) -> float:
        if self._step is None:
            from statesearch.run.least_step import least_step

            self._step = least_step(self.rules)
        return self._step

    def derive_guide(self) -> bool:
        """False if the goal gives none."""
        from statesearch.run.derived_guide import derive_guide

        if not (self.rules.derived_guide or self._lacks_guide):
            with self.clock.paused():
                if guide := derive_guide(self.rules):
                    self.rules.adopt_guide(guide)
            self._lacks_guide = guide is None
        return not self._lacks_guide

    def conclude_spot_checks(self, best: float = INFINITY) -> None:
        self.spot_checks.conclude(self.seconds, self.ledger.generated, self.engine.name == "compiled", best)

    def _interruption(self) -> Exception | bool:
        """On the watchdog's thread, so that a slow expansion delays neither a limit nor compiled code."""
        return self.clock.is_past_deadline() or (self.switcher.is_kept_waiting() and CodeIsReady())

    def drive(
        self,
        loop: Loop,
        proves: bool = True,
        budget: float = INFINITY,
        at_end: Callable[[], None] | None = None,
    ) -> Generator[None, None, Run]:
        """Run a loop to its end, or for `budget` expansions. If it `proves`, raise the lower bound by it.

        `at_end` can read the loop, finished or stopped, before its memory is given back.
        """
        ledger, options, clock, switcher = self.ledger, self.options, self.clock, self.switcher
        node_limit = INFINITY if options.node_limit is None else options.node_limit
        time_limit = INFINITY if options.time_limit is None else options.time_limit
        lower_bound, next_survey, done = ledger.lower_bound, 0.0 if self.should_stop else _SMALL, 0
        is_unlimited = self._memory_limit == _UNREAD and time_limit == INFINITY and not self.should_stop
        first_size = WATCHED_SLICE if is_unlimited and ledger.is_overdue else 1
        self._open.append(loop)

        def proved() -> float:
            return (
                max(ledger.lower_bound, min(ledger.best.cost, loop.frontier()))
                if proves
                else ledger.lower_bound
            )

        try:
            while True:
                before, cost = ledger.expanded, ledger.best.cost
                switcher.plan = getattr(loop, "plan", switcher.plan)
                self._was_finding = ledger.is_finding
                if self._memory_limit == _UNREAD and clock.seconds > _SMALL:
                    self._memory_limit = self._default_limit()
                ledger.deadline = clock.limit_to(time_limit)
                ledger.memory_limit = self._memory_limit - sum(o.bytes for o in self._open if o is not loop)
                end = min(node_limit, before + budget - done)
                size = self._slices.setdefault(type(loop), first_size) if time_limit else 0
                over = self._advance(loop, int(min(end, max(before, self.turn_end), before + size)))
                done += ledger.expanded - before
                if self.rules.is_out_of_date(over):
                    raise _OutOfDate
                if over:
                    lower_bound = proved()
                    return Run(True, done)
                if ledger.expanded >= end and ledger.best.cost == cost:
                    if ledger.expanded >= node_limit:
                        raise Stopped("node_limit")
                    return Run(False, done)
                if self.seconds >= time_limit:
                    raise Stopped("time_limit")
                switcher.switch_if_ready(ledger.expanded)
                if ledger.expanded >= self.turn_end:
                    ledger.lower_bound = proved()
                if self.seconds >= next_survey:
                    lower_bound = proved()
                    next_survey = self.seconds + max(0.1, 30 * clock.tick())  # the frontier may be large
                    self._show(lower_bound)
                    self.spot_checks.keep_up(self.seconds)
                    for left in addresses_left():  # the compiler may have taken some since the start
                        held = sum(other.bytes for other in self._open)
                        self._memory_limit = min(self._memory_limit, held + int(SAFE_SHARE * left))
                    clock.tick()
                yield
                clock.resume()
        except CompiledFault as fault:
            if ledger.is_finding and switcher.is_beyond_compiled_code(fault):
                raise Outgrown from None
            raise
        except CodeIsReady:
            switcher.switch()
            raise Restart from None  # the loop was left in mid-expansion
        except Stopped as stop:
            if stop.reason == "memory_limit" and switcher.may_compile:
                switcher.switch()
            clock.tick()
            if not isinstance(stop, Cancelled):
                lower_bound = proved()
            raise
        finally:
            # After Ctrl-C a loop may be in mid-expansion, so the lower bound is that of the last survey.
            ledger.lower_bound = max(ledger.lower_bound, lower_bound)
            self.stored = max(self.stored, sum(other.stored for other in self._open))
            self.peak_bytes = max(self.peak_bytes, sum(other.bytes for other in self._open))
            self._open.remove(loop)
            ledger.memory_limit = self._memory_limit
            with closing(loop):
                if at_end:
                    at_end()

    def _advance(self, loop: Loop, until: int) -> bool:
        ledger = self.ledger
        before = ledger.expanded
        # The collector would walk millions of nodes that are all alive.
        over = without_collector(lambda: loop.advance(until))
        passed, size = self.clock.tick(), self._slices.get(type(loop), 1)
        if passed > 2 * SLICE:
            self._slices[type(loop)] = max(1, size // 2)
        elif passed < SLICE and ledger.expanded - before >= size:
            self._slices[type(loop)] = size * (2 if passed > SLICE / 8 else 4 if passed > _SMALL / 8 else 8)
        if ledger.observer and ledger.observer.full:
            ledger.observer = None
        return over

    def _show(self, lower_bound: float) -> None:
        lower_bound = min(lower_bound, self.best.cost)
        value, bound = (
            None if abs(c) == INFINITY else self.rules.sign * c for c in (self.best.cost, lower_bound)
        )
        doing = f"{self.doing}, {self.engine.name}"
        stored = sum(loop.stored for loop in self._open)
        progress = Progress(
            doing, self.ledger.expanded, self.seconds, value, bound, self.ledger.generated, stored
        )
        self.session.report(progress)
        if self.should_stop and self.should_stop(progress):
            raise Stopped("interrupted")
