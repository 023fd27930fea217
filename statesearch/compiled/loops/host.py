"""What the hosts have in common: setting a kernel up, feeding it memory, and hearing its faults."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partial
from itertools import pairwise
from time import perf_counter
from typing import Generic, TypeVar

from statesearch.compiled.bridge import Bridge
from statesearch.compiled.costs import NEVER, from_key, key_to_beat, to_key
from statesearch.compiled.equality import has_attributes_left_out
from statesearch.compiled.loops.kernel import DONE, NEEDS_BITS, NEEDS_NODES, PAUSED, Kernel, Move
from statesearch.compiled.memory import Memory
from statesearch.compiled.program import Program
from statesearch.compiled.states.store import StoreHost
from statesearch.compiled.threads import Threads
from statesearch.compiled.witness import MOST_MOVES, Child, Observation, Sample, Witness
from statesearch.compiled.writes import reach_of
from statesearch.compiler.frontend.translation import cannot_compile
from statesearch.compiler.machine import (
    CALLER_FULL,
    CANCELLED,
    MEMO_FULL,
    MEMO_TABLES,
    RECORDS_FULL,
    SCRATCH_FULL,
    Bytes,
    Pointer,
    Routine,
    Words,
)
from statesearch.core.errors import CompileError, brief
from statesearch.search.loops import Cancelled, Incumbent, Ledger, Outgrown, Stopped
from statesearch.search.moves import MissingMove, indices_through
from statesearch.search.rules import Fault
from statesearch.search.signals import CompiledFault, Widened
from statesearch.search.watchdog import watching

K = TypeVar("K", bound=Kernel)
_LARGEST_MOVE = 160
_LARGE_STATE = 256  # bytes, past which no state is made larger for a finder
_LOG_BYTES, _LEAST_LOGGED = 1 << 22, 64
_QUICK_SLOWDOWN = 4  # against optimized code, by which the race against Python is judged
_MEMO_SHARE = 0.25
_INSPECTION_SECONDS = 0.25  # a state that the search would never expand may have endless rules


class CompiledLoop(Generic[K]):
    store: StoreHost
    in_python_order: Callable[[list[int]], list[int]]
    """A path of this code's, as Python numbers the same moves."""
    in_background: Callable[[Callable[[], None]], None]
    rule_seconds = 0.0
    most_moves = MOST_MOVES
    """How many of a state's moves `expand_aside` reports."""

    def __init__(self, program: Program, ledger: Ledger, witness: Witness, threads: Threads) -> None:
        self.program, self.ledger, self.witness, self.threads = program, ledger, witness, threads
        self.rules = rules = program.rules
        self.kernel: K = program.blueprint.kernel.new()  # type: ignore[assignment]
        self.memory, kernel = Memory(ledger.memory_limit), self.kernel
        self._is_sound = False  # it has run, and did not stop inside the rules
        for name, value in program.blueprint.constants:
            setattr(kernel, name, value)
        self._routines: dict[str, Routine] = {}
        self.take_latest_code()
        kernel.parameters, kernel.state_bytes = Words(program.block.buffer_info()[0]), len(program.root)
        kernel.floats, kernel.sign, kernel.acyclic = program.floats, rules.sign, rules.acyclic
        kernel.depth_matters = rules.max_depth is not None
        kernel.max_depth = min(1 << 40, 1 << 40 if rules.max_depth is None else rules.max_depth)
        kernel.first, kernel.eager, kernel.best = ledger.first, ledger.eager, NEVER
        kernel.least_to_come, kernel.cutoff = NEVER, key_to_beat(ledger.cutoff, program.floats)
        self._suspect = kernel.suspect = Bytes.new(kernel.state_bytes)
        kernel.suspect_distance = NEVER
        self._goal = kernel.goal_state = Bytes.new(len(program.goal))
        self._goal.write(program.goal)
        self.bridge = None
        if calls := program.translation.python_calls:
            constants = reach_of(rules).found
            self.bridge = Bridge(
                calls, program.parameters, program.history.results, constants, program.python_seconds
            )
            kernel.python = self.bridge.routine
        self.moves = self.memory.region(1024)
        self.records = self.memory.region(3 * len(program.root) + 1024)
        self.scratch, self.indices = self.memory.region(1024), self.memory.region(1024)
        kernel.scratch, kernel.indices = self.scratch.start, Words.at(self.indices.start)
        self.memo = self.memory.region(4096) if program.translation.remembers else None
        self._forget()
        unchecked, size = program.tiers.unchecked, 8 + kernel.state_bytes
        self._unreached = kernel.unreached = Bytes.new(len(unchecked))
        self._unreached.write(unchecked)
        room = min(unchecked.count(1), max(_LEAST_LOGGED, _LOG_BYTES // size))  # a state logs once at most
        self._log = kernel.log_top = Bytes.new((room + 1) * size)
        kernel.log_end = self._log + room * size

    def take_latest_code(self) -> None:
        if (latest := self.program.tiers.routines) is not self._routines:
            self._routines = latest
            self.program.routines |= latest
            for name, method, _ in self.program.blueprint.entries:
                setattr(self.kernel, name, latest[method])

    def newly_covered(self) -> tuple[list[Sample], Callable[[], None]]:
        """The states that were the first in some block since the last call, and what to call once checked."""
        kernel, size, tiers = self.kernel, 8 + self.kernel.state_bytes, self.program.tiers
        log, kernel.log_top = self._log.read(kernel.log_top.address - self._log.address), self._log
        samples = []
        for at in range(0, len(log), size):
            moves = self.program.blueprint.entries[int.from_bytes(log[at : at + 8], sys.byteorder)].moves
            state = log[at + 8 : at + size]
            samples.append(Sample(state, self.rules.root_cost, moves == "backward", moves != "none"))
        return samples, partial(tiers.confirm, self._unreached.read(len(tiers.unchecked) if log else 0))

    def after_slice(self, seconds: float) -> None:
        self.witness.watch(self, seconds)
        self.program.tiers.seconds += seconds
        if not self.witness.owes and (work := self.program.tiers.due(self.program.write)):
            self.in_background(work)

    def _forget(self) -> None:
        if memo := self.memo:
            memo.start.write(bytes(8 * MEMO_TABLES))
            self.kernel.memo, self.kernel.memo_end = memo.start, memo.end
            self.kernel.memo_top, self._forgot_at = memo.start + 8 * MEMO_TABLES, self.kernel.expanded

    def make_room_to_remember(self, wanted: int = 0) -> None:
        """Past their share of the memory, cached functions start afresh, unless one state needs it all."""
        assert self.memo
        larger = max(2 * self.memo.size, wanted)
        may_forget = self._forgot_at != self.kernel.expanded
        if may_forget and larger > min(_MEMO_SHARE * self.memory.limit, self.memory.spare()):
            return self._forget()
        self.memo.grow(larger)
        self.kernel.memo_end = self.memo.end

    def key(self, cost: float) -> int:
        return to_key(cost, self.program.floats)

    def cost(self, key: int) -> float:
        return from_key(key, self.program.floats)

    def open_store(self, header: int, has_costs: bool = True, share: float = 1) -> None:
        self.store = StoreHost(self.program, self.kernel, self.memory, header, has_costs, share)
        self.kernel.store = self.store.store

    def note_sizes(self) -> None:
        """Tell the kernel where its regions now end."""
        kernel = self.kernel
        kernel.moves_end, kernel.records_end = self.moves.end - _LARGEST_MOVE, self.records.end
        kernel.scratch_end = self.scratch.end

    def call(self, routine: str, *arguments: int | Pointer) -> int:
        """Run compiled code, giving the rules more room for as long as they ask for it."""
        regions = {CALLER_FULL: self.moves, RECORDS_FULL: self.records, SCRATCH_FULL: self.scratch}
        while (result := self.program.routines[routine](self.kernel, *arguments)) in (*regions, MEMO_FULL):
            if result == MEMO_FULL:
                self.make_room_to_remember()
            else:
                regions[result].grow(2 * regions[result].size)
                self.note_sizes()
        if result == CANCELLED:
            raise Cancelled("time_limit")
        return result

    def advance(self, until: int) -> bool:
        started = perf_counter()
        work = partial(self.advance_here, until)
        if self.program.runs_python:  # the rules must not run on two threads at once
            self.witness.compare()
        meanwhile = (lambda: None) if self.program.runs_python else self.witness.compare
        over = self.threads.watch(work, self.cancel, self.ledger.deadline, meanwhile)
        self.after_slice(perf_counter() - started)
        return over

    def cancel(self) -> None:
        self.kernel.cancelled = True
        if self.bridge:
            self.bridge.cancel()

    def advance_here(self, until: int) -> bool:
        """`advance` on this thread, which cannot then hear Ctrl-C."""
        kernel, ledger, self._is_sound = self.kernel, self.ledger, False
        self.take_latest_code()
        kernel.until, kernel.expanded, kernel.generated = min(until, NEVER), ledger.expanded, ledger.generated
        kernel.lower_bound, self.memory.limit = self.key(ledger.lower_bound), ledger.memory_limit
        best = kernel.best = min(kernel.best, key_to_beat(ledger.best.cost, self.program.floats))
        distance = kernel.suspect_distance
        try:
            while (status := self.call("run")) not in (DONE, PAUSED):
                if status < 0:
                    error, indices = self.failure(status), self.fault_path()
                    retry = partial(self.program.leave_states_to_python, self.program.site(status))
                    raise CompiledFault(indices or [], indices is None, error, retry)
                self._is_sound = True
                self.handle(status)
                self._is_sound = False
            self._is_sound = True
            return status == DONE
        finally:
            ledger.expanded, ledger.generated, kernel.cancelled = kernel.expanded, kernel.generated, False
            if kernel.suspect_distance != distance:
                state = self.program.layout.unpack(self._suspect.read(kernel.state_bytes))
                ledger.suspects.add(state, self.cost(kernel.suspect_distance))
            if kernel.best != best:
                self.keep_best()
                if self.program.unordered:
                    found, reorder = ledger.best, self.in_python_order
                    ledger.best = Incumbent(found.cost, cache(lambda: reorder(found.indices())))

    def failure(self, fault: int) -> CompileError:
        """What to say of the check that the rules failed, unless compiling them again can fix it."""
        site = self.program.site(fault)
        is_large = self.ledger.is_finding and self.kernel.state_bytes > _LARGE_STATE
        if site.fix and (is_large or not self.ledger.may_widen):
            raise Outgrown
        if self.program.learn(site, self.kernel.overflow, self.expanded_state):
            raise Widened
        return cannot_compile(site.place, site.reason)

    def handle(self, status: int) -> None:
        """Give the kernel what it asks for."""
        if status == NEEDS_NODES:
            self.store.make_room(self.kernel.wanted)
        elif status == NEEDS_BITS:
            self.store.widen()

    def keep_best(self) -> None:
        """Put the kernel's new best solution in the ledger."""
        raise NotImplementedError

    def expanded_state(self) -> bytes:
        """The state whose moves were being made."""
        raise NotImplementedError

    def fault_path(self) -> list[int] | None:
        """The path to the node that was being expanded; None if the root was being assessed."""
        raise NotImplementedError

    def frontier(self) -> float:
        return self.cost(self.program.routines["survey"](self.kernel))

    def samples(self, latest: bool) -> Iterator[Sample]:
        """States for the witness: some from anywhere, or those that the loop met last, latest first.

        The parent of the state with the least bound comes second there, as a missed goal is likely that one.
        """
        raise NotImplementedError

    def expand_aside(self, sample: Sample) -> tuple[Child | None, list[Child]] | None:
        """What the loop's own machine code says of a state and its children. None after a fault."""
        raise NotImplementedError

    def inspect(self, sample: Sample) -> Observation | None:
        end, self.rule_seconds = perf_counter() + _INSPECTION_SECONDS, 0.0
        try:
            found = watching(lambda: self.expand_aside(sample), lambda: self._cancel_after(end))
        except Stopped:
            found = None
        finally:
            self.kernel.cancelled = False
        if found is None:
            return None
        seconds = self.rule_seconds / (_QUICK_SLOWDOWN if self.program.tiers.is_quick else 1)
        program = self.program
        checks = program.translation.keeps_classes, has_attributes_left_out(program.layout)
        return Observation(sample, *found, self.kernel.informed, program.layout.unpack, seconds, *checks)

    def renumbered(self, indices: Sequence[int]) -> list[int]:
        """A path as Python numbers its moves, which it may order otherwise if the rules loop over a set."""
        self.most_moves, line = NEVER, [Sample(self.program.root, self.rules.root_cost)]
        for index in indices:
            if not (found := self.expand_aside(line[-1])):
                break  # a child faults, which a sweep learns one step later
            line.append(Sample(*found[1][index][:2]))
        steps = ((self.program.layout.unpack(to.state), to.cost - at.cost) for at, to in pairwise(line))
        try:
            return indices_through(self.rules, steps, max(abs(sample.cost) for sample in line))
        except MissingMove as fault:
            raise self.witness.differ(
                fault.state, "a move", "no such move", brief(fault.target, 1000)
            ) from None
        except Fault as fault:
            raise self.witness.differ(fault.state, "its moves", str(fault), "no error") from fault

    def _cancel_after(self, end: float) -> None:
        if perf_counter() > end:
            self.cancel()

    def timed_call(self, routine: str, *arguments: int | Pointer) -> int:
        started = perf_counter()
        result = self.call(routine, *arguments)
        self.rule_seconds += perf_counter() - started
        return result

    def reading_of(self, move: Move) -> Child:
        state = move.state.read(self.kernel.state_bytes)
        return Child(state, self.cost(move.cost), self.cost(move.total), self.cost(move.f_value))

    @contextmanager
    def beyond_the_limit(self) -> Iterator[None]:
        """A solution is worth a few bytes more."""
        limit, self.memory.limit = self.memory.limit, NEVER
        try:
            yield
        finally:
            self.memory.limit = limit

    def close(self) -> None:
        try:
            # A generator that was left open is closed by the collector, which may have taken the memory.
            if self._is_sound and self.memory.is_mapped and not sys.is_finalizing():
                self._is_sound = False
                self.witness.remember(self)
        finally:
            self.release()

    def release(self) -> None:
        self.memory.close()

    @property
    def stored(self) -> int:
        return self.kernel.distinct

    @property
    def bytes(self) -> int:
        return self.memory.peak
