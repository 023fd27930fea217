"""The states from which a layout is read: the root, those of some random walks, and any that did not fit."""

import random
import threading
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from time import perf_counter
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from statesearch.core import cache as disk
from statesearch.core.record import Record
from statesearch.search.contents import members
from statesearch.search.loops import Cancelled
from statesearch.search.rules import Fault, Rules
from statesearch.search.watchdog import until_overdue

_EXPANSIONS, _HURRIED_EXPANSIONS = 300, 30
_SECONDS, _SECONDS_FOR_AN_OUTLIER = 0.02, 2.0
_LONGEST_WALK, _MOST_MOVES, _KEPT_MOVES, _MOST_MET = 60, 2000, 4, 12


class Sampled(NamedTuple):
    needed: list[Any]
    """The root, any goals to search from, and the faulty states with their children."""
    walked: list[Any]
    faulty: list[Any]
    met: list[Any]
    """The children in the walks, equal ones too."""


def _size(value: Any) -> int:
    if isinstance(value, int):
        return 1 + value.bit_length() // 4
    if isinstance(value, str | bytes):
        return len(value)
    return 1 + sum(map(_size, members(value) or ()))


def _keeps_its_shape(state: Any) -> bool:
    """Most records do, but what a set may come to hold has to be seen."""
    return isinstance(state, Record) and not any(
        isinstance(getattr(state, n), frozenset) for n in state._fields
    )


class Samples:
    def __init__(self, rules: Rules) -> None:
        root, goals, cls = rules.root, list(rules.goals), type(rules.problem)
        name = disk.key_of(cls.__module__, cls.__qualname__, str(getattr(cls, "_family", "")))
        self.root, self._record = root, f"rules-{name}.walk"
        self._steps = self.earlier_steps = int(disk.read(self._record) or 0)
        """How far the first walks went when these rules were last compiled, or 0. Going just as far again
        gives the same layout, whose code the cache has."""
        self._needed, self._walked, self._faulty = [root, *goals], dict[Any, None](), list[Any]()
        self._unseen, self._met = list[Any](), list[Any]()
        self._starts = [] if _keeps_its_shape(root) else [root, *goals[:2]]
        self._random = random.Random(0)
        self.has_float_costs = isinstance(rules.root_cost, float)
        """As far as the walks show, so that LLVM can start on a kernel before the rules are read."""

    def so_far(self) -> Sampled:
        return Sampled(list(self._needed), list(self._walked), list(self._faulty), list(self._met))

    def add_faulty(self, state: Any) -> None:
        """A state with a child that did not fit."""
        self._unseen.append(state)

    def gather(self, rules: Rules, is_hurried: bool = False) -> None:
        """Run the rules for what is still to be seen."""
        while self._unseen:
            self._faulty.append(state := self._unseen.pop())
            self._starts, self._needed = [*self._starts, state], [*self._needed, state]
            _within(_SECONDS_FOR_AN_OUTLIER, lambda: self._needed.extend(self._children(rules, state, None)))
        if starts := self._starts:
            most = _HURRIED_EXPANSIONS if is_hurried else _EXPANSIONS
            steps, self._starts = islice(self._walks(rules, starts), most), []
            is_first = not (self._faulty or is_hurried)
            _within(6 * _SECONDS, lambda: self._take(steps, is_first))

    def _children(self, rules: Rules, state: Any, most: int | None) -> Iterator[Any]:
        """The search will report a fault of the rules, if it comes to this state at all."""
        for backward in (False, True) if rules.goals and rules.predecessors else (False,):
            with suppress(Fault):
                for _, child, value in islice(rules.each_child(state, backward), most):
                    self.has_float_costs |= isinstance(value, float)
                    yield child

    def _take(self, steps: Iterator[None], is_first: bool) -> None:
        started, earlier = perf_counter(), self.earlier_steps if is_first else 0
        for step, _ in enumerate(steps, 1):
            if is_first:
                self._steps = step
            # An earlier walk that now takes much less than its time was cut short by a stall.
            seconds = _SECONDS / 4 if step == earlier else _SECONDS
            if perf_counter() - started > seconds and step >= earlier:
                break

    def remember(self) -> None:
        """The rules have been compiled."""
        if self.earlier_steps < (steps := self._steps or 1):
            self.earlier_steps = steps
            disk.write(self._record, b"%d" % steps)

    def _walks(self, rules: Rules, starts: list[Any]) -> Iterator[None]:
        while True:
            state = start = self._random.choice(starts)
            largest = 4 * _size(start) + 128  # a walk can go where a state grows without end
            for _ in range(min(_LONGEST_WALK, max(1, rules.max_depth or _LONGEST_WALK))):
                children = list(self._children(rules, state, _MOST_MOVES))
                self._met += children[:_MOST_MET]
                yield
                chosen = self._random.sample(children, min(len(children), _KEPT_MOVES))
                state = next(
                    (child for child in chosen if child not in self._walked), chosen[0] if chosen else start
                )
                if state is start or _size(state) > largest:
                    break
                self._walked.update(dict.fromkeys(chosen))


def _within(seconds: float, work: Any) -> None:
    end = perf_counter() + seconds
    with suppress(Cancelled):
        until_overdue(work, lambda: perf_counter() > end)


_samples: WeakKeyDictionary[Rules, Samples] = WeakKeyDictionary()
_lock = threading.Lock()


def samples_of(rules: Rules) -> Samples:
    with _lock:  # the watchdog's thread may ask too
        if rules not in _samples or _samples[rules].root is not rules.root:
            _samples[rules] = Samples(rules)
        return _samples[rules]
