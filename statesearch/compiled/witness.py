"""The witness: it runs states of a compiled search through the Python rules, and compares.

It takes each state that is the first to reach a block of the rules, and a sample of the others.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, starmap, zip_longest
from time import perf_counter
from typing import Any, NamedTuple, Protocol

from statesearch.core.errors import brief
from statesearch.core.snapshot import held_by
from statesearch.core.values import INFINITY, NOISE, show
from statesearch.search.contents import members
from statesearch.search.loops import Cancelled
from statesearch.search.rules import Fault, Rules
from statesearch.search.signals import Disagreement, MissedError, SlowerThanPython
from statesearch.search.watchdog import until_overdue

SHARE = 0.03
"""The part of a search's time that is spent here."""
NEW_CODE_SECONDS, KNOWN_CODE_SECONDS = 0.008, 0.0005
"""For the first states, and again for the last. New code has earned more, by its time to compile."""
MOST_MOVES = 1000
"""How many of one state's moves are compared."""
_LONGEST_STEP = 0.5  # seconds of Python in one move, after which its state is given up
_OWED_SECONDS = 0.02  # of each slice
_LAST_STATES, _MOST_KEPT = 24, 500
_SLOW_STREAK = 5  # states in a row on which Python wins, before compiled code is called slower


class Sample(NamedTuple):
    state: bytes
    cost: float
    backward: bool = False
    """Its moves are those that lead to it."""
    expands: bool = True
    """False to compare only what is said of the state itself."""


class Child(NamedTuple):
    """What compiled code says of a state that it reached. `total` is the cost of stopping there."""

    state: bytes
    cost: float
    total: float
    f_value: float
    table_index: int | None = None


class Observation(NamedTuple):
    sample: Sample
    own: Child | None
    children: list[Child]
    informed: bool
    unpack: Callable[[bytes], Any]
    seconds: float
    keeps_classes: bool
    may_differ: bool
    """States hold attributes that their equality leaves out, so equal ones might have other bytes."""


class Watched(Protocol):
    def samples(self, latest: bool) -> Iterable[Sample]: ...
    def newly_covered(self) -> tuple[list[Sample], Callable[[], None]]: ...
    def inspect(self, sample: Sample) -> Observation | None:
        """None if compiled code meets a fault there, as the search would."""


class Witness:
    """A state is examined a move at a time, so the share of the time holds however slow the rules are."""

    def __init__(self, rules: Rules, is_overdue: Callable[[], bool], races: bool, attends: bool) -> None:
        """If it `races`, it may raise `SlowerThanPython`."""
        self.rules, self.is_overdue, self.races, self.attends = rules, is_overdue, races, attends
        self._credit, self._at_ends = 0.0, KNOWN_CODE_SECONDS
        self._waiting: deque[Iterator[None]] = deque()
        self.owes: deque[Iterator[None]] = deque()
        """The comparisons for new blocks, which do not wait for a share of the time."""
        self._seconds_a_state = KNOWN_CODE_SECONDS
        self._examined: set[int] = set()
        self._own: dict[bytes, Any] = {}
        """Python's own copies of the states that it reached last, since packing can be wrong too."""
        self._bytes_of: dict[Any, bytes] = {}
        self._last: deque[Observation] = deque(maxlen=2 * _LAST_STATES)
        self._slow_streak = 0
        self.shares_scratch_space = False
        """One rule must then end before another starts."""
        self.unordered = False
        """Moves are paired by their states, and not by their places."""

    def open(self, loop: Watched, root: bytes, is_new: bool) -> None:
        """Examine the first states, breadth first."""
        self._examined.clear()
        self._own, self._bytes_of = {root: self.rules.root}, {}
        self._at_ends = NEW_CODE_SECONDS if is_new else KNOWN_CODE_SECONDS
        self._spend(self._first_states(loop, root), self._at_ends)

    def watch(self, loop: Watched, searched: float) -> None:
        """After `searched` more seconds of search, take as many states as they have earned."""
        self.take_covering(loop)
        started, self._credit = perf_counter(), self._credit + SHARE * searched
        for sample in loop.samples(latest=False):
            if perf_counter() - started + len(self._waiting) * self._seconds_a_state >= self._credit:
                break
            if hash(sample.state) not in self._examined and (seen := loop.inspect(sample)):
                self._examined.add(hash(sample.state))
                self._waiting.append(self._compare(seen))
        self._credit -= perf_counter() - started

    def take_covering(self, loop: Watched) -> None:
        while self.attends and (covered := loop.newly_covered())[0]:  # inspecting them may reach more blocks
            samples, confirm = covered
            self.owes.extend(map(self._compare, filter(None, map(loop.inspect, samples))))
            self.owes.append(call() for call in [confirm])

    def compare(self) -> None:
        """Examine the states that were taken. The kernel may be running meanwhile."""
        if self.owes:
            self._spend(_steps_of(self.owes), _OWED_SECONDS)
        if self._waiting and self._credit > 0:
            self._credit = self._spend(_steps_of(self._waiting), self._credit)

    def remember(self, loop: Watched) -> None:
        """Keep what a loop says of its last states, in case the search ends with them."""
        self.take_covering(loop)
        end = perf_counter() + self._at_ends / 4
        last: list[Observation] = []
        for sample in islice(loop.samples(latest=True), _LAST_STATES):
            last += filter(None, [loop.inspect(sample)])
            if perf_counter() > end:
                break
        self._last.extendleft(reversed(last))

    def conclude(self) -> None:
        """Examine the last states. Nothing that compiled code found is reported before this."""
        self.races, self._slow_streak = False, 0
        while self.owes and not self.is_overdue():
            self._spend(_steps_of(self.owes), _OWED_SECONDS)
        self.is_overdue = lambda: False
        steps = (step for seen in self._last for step in self._compare(seen))
        self._spend(steps, self._at_ends)
        self.compare()

    def follow(self, loop: Watched, root: bytes, indices: Sequence[int]) -> None:
        """Examine every state along a path, however long that takes."""
        self.races, sample, ahead = False, Sample(root, self.rules.root_cost), iter(indices)
        state = self.rules.root
        while seen := loop.inspect(sample):
            deque(self._compare(seen), maxlen=0)
            if (index := next(ahead, len(seen.children))) >= len(seen.children):
                return
            move, child = next(islice(self._pairs(state, seen), index, None), (None, None))
            if not (move and child):
                return
            state, sample = move[1], Sample(*child[:2])

    def _pairs(self, state: Any, seen: Observation) -> Iterator[tuple[Any, Child | None]]:
        """Each of Python's moves with the compiled one that should be the same."""
        moves: Iterable[Any] = islice(self.rules.each_child(state, seen.sample.backward), MOST_MOVES)
        moves = list(moves) if self.shares_scratch_space else moves
        if not self.unordered:
            yield from zip_longest(moves, seen.children)
            return
        unpaired: dict[Any, list[Child]] = {}
        for child in seen.children:
            unpaired.setdefault(seen.unpack(child.state), []).append(child)
        strays = []
        for move in moves:
            cost, alike = seen.sample.cost + self.rules.sign * move[2], unpaired.get(move[1], [])
            if same := next((child for child in alike if is_close(cost, child.cost)), None):
                alike.remove(same)
                yield move, same
            else:
                strays.append(move)
        if len(seen.children) < MOST_MOVES:  # or else each side has shown only some
            yield from zip_longest(strays, chain.from_iterable(unpaired.values()))

    def _spend(self, steps: Iterator[None], seconds: float) -> float:
        """Take one step, and more while the time lasts. Returns the time that is left."""
        end = perf_counter() + seconds

        def take_steps() -> None:
            for _ in steps if self.attends else ():
                if perf_counter() >= end and not self._slow_streak:
                    break

        with suppress(Cancelled):
            until_overdue(take_steps, lambda: perf_counter() > end + _LONGEST_STEP or self.is_overdue())
        return end - perf_counter()

    def _first_states(self, loop: Watched, root: bytes) -> Iterator[None]:
        max_depth = INFINITY if self.rules.max_depth is None else self.rules.max_depth
        waiting, met = deque([(Sample(root, self.rules.root_cost), 0)]), {root}
        while waiting and waiting[0][1] < max_depth:
            sample, depth = waiting.popleft()
            if seen := loop.inspect(sample):
                yield from self._compare(seen)
                fresh = {
                    c.state: c.cost for c in seen.children if c.state not in met and c.f_value < INFINITY
                }
                met.update(fresh)
                waiting += [(Sample(*child), depth + 1) for child in fresh.items()]
            yield

    def _compare(self, seen: Observation) -> Iterator[None]:
        """Compare the moves from a state, and all that is said of the states that they lead to."""
        self._examined.add(hash(seen.sample.state))
        packed, cost, in_python = seen.sample.state, seen.sample.cost, 0.0
        state = self._own[packed] if packed in self._own else seen.unpack(packed)
        if len(self._own) > _MOST_KEPT:
            self._own, self._bytes_of = {}, {}
        try:
            started = perf_counter()
            if seen.own:
                self._compare_state(state, seen.own, cost, seen.informed)
            for number, (move, child) in enumerate(
                self._pairs(state, seen) if seen.sample.expands else (), 1
            ):
                self._compare_move(state, number, move, child, seen)
                assert child
                self._own[child.state] = move[1]
                self._compare_state(move[1], child, cost + self.rules.sign * move[2], seen.informed)
                if (spent := perf_counter() - started) > KNOWN_CODE_SECONDS and number < len(seen.children):
                    in_python += spent
                    yield
                    started = perf_counter()
        except Fault as fault:
            raise _missed(fault, fault.state) from fault
        in_python += perf_counter() - started
        self._seconds_a_state += (in_python - self._seconds_a_state) / 4
        self._race(seen.seconds, in_python)
        yield

    def _compare_move(
        self, state: Any, number: int, move: Any, child: Child | None, seen: Observation
    ) -> None:
        sign, cost, reached = self.rules.sign, seen.sample.cost, child and seen.unpack(child.state)
        if move and child and move[1] == reached and is_close(cost + sign * move[2], child.cost):
            if seen.keeps_classes and (classes := _other_classes(held_by(move[1]), held_by(reached))):
                raise self.differ(state, f"the class of a value after move {number}", *classes)
            if seen.may_differ and self._bytes_of.setdefault(move[1], child.state) != child.state:
                raise self.differ(move[1], "whether it equals an earlier state", "True", "False")
            return
        python = f"{brief(move[1], 1000)}, with the value {show(move[2])}" if move else "no such move"
        compiled = child and f"{brief(reached, 1000)}, with the value {show(sign * (child.cost - cost))}"
        what = f"move {number}" + (", after `canonical`" if self.rules.canonical else "")
        raise self.differ(state, what, python, compiled or "no such move")

    def _compare_state(self, state: Any, said: Child, cost: float, informed: bool) -> None:
        rules = self.rules
        ending, to_come = rules.ending(state), rules.estimate(state) if informed else rules.unbounded
        if (ending < INFINITY) != (said.total < INFINITY):
            raise self.differ(state, "the goal test", str(ending < INFINITY), str(said.total < INFINITY))
        if not is_close(cost + ending, said.total):
            values = (show(rules.sign * value) for value in (ending, said.total - cost))
            raise self.differ(state, "the final value", *values)
        if not is_close(cost + to_come, said.f_value):
            values = (
                "DEAD_END" if c == INFINITY else show(rules.sign * c) for c in (to_come, said.f_value - cost)
            )
            raise self.differ(state, "the bound", *values)
        if said.table_index is not None and (index := rules.table_index(state)) != said.table_index:
            raise self.differ(state, "`index`", str(index), str(said.table_index))

    def differ(self, state: Any, what: str, *results: str) -> Disagreement:
        python, compiled = results
        order = "depend on the order of a set, or " if self.unordered else ""
        return Disagreement(
            f"Python and the compiled code disagree on {what}\n"
            f"in the state {brief(state, 1000)}\n"
            f"    Python:   {python}\n"
            f"    compiled: {compiled}\n"
            f"Unless the rules {order}use something that changes as they run, this is a fault in statesearch"
        )

    def _race(self, in_machine_code: float, in_python: float) -> None:
        """Both have just done the same work, which makes this the fairest timing to be had."""
        slower = self.races and in_machine_code > 1.5 * in_python + 1e-4
        self._slow_streak = self._slow_streak + 1 if slower else 0
        if self._slow_streak >= _SLOW_STREAK:
            raise SlowerThanPython("these rules run slower compiled")


def _steps_of(comparisons: deque[Iterator[None]]) -> Iterator[None]:
    while comparisons:
        for _ in comparisons[0]:  # `yield from` would close it when the time runs out
            yield
        comparisons.popleft()


def _other_classes(ours: Any, theirs: Any) -> tuple[str, str] | None:
    """The first two classes in which equal values differ, outside their sets and dicts."""
    if type(ours) is not type(theirs) and not isinstance(ours, list | set | frozenset):
        return type(ours).__name__, type(theirs).__name__
    pairs = (
        zip(members(ours) or (), members(theirs) or (), strict=False)
        if not isinstance(ours, set | frozenset | dict)
        else ()
    )
    return next(filter(None, starmap(_other_classes, pairs)), None)


def is_close(a: float, b: float) -> bool:
    """Ints must be equal. Floats may differ by rounding, as a library's function does between versions."""
    exact = (isinstance(a, int) and isinstance(b, int)) or INFINITY in (abs(a), abs(b))
    return a == b or (not exact and abs(a - b) <= min(0.5, NOISE * max(abs(a), abs(b))))


def _missed(fault: Fault, state: Any) -> MissedError:
    return MissedError(
        f"{fault}\nin the state {brief(state, 1000)}\n"
        "Python and the compiled code disagree here: only Python fails"
    )
