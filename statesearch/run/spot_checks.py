"""Testing `canonical`, `acyclic`, the backward moves and the states' equality on a sample of states."""

from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from random import Random
from time import perf_counter, thread_time
from typing import Any, NamedTuple

from statesearch.core.errors import FaultKind, RuleError, brief
from statesearch.core.values import INFINITY
from statesearch.interpreted.base import size_of
from statesearch.run.paths import Path, in_words
from statesearch.run.promises import Move, Moves, backward_fault, canonical_fault, difference_between
from statesearch.run.session import Session
from statesearch.search.contents import contents, has_own_equality, hides_a_field
from statesearch.search.loops import Cancelled
from statesearch.search.rules import Fault, Rules
from statesearch.search.watchdog import until_overdue

SHARE = 0.015
"""The part of a search's time that is spent here."""
_LEAST_MOVES = 1000  # however short the search, for what could make its verdict wrong
_LEAST_MOVES_FOR_CYCLES = 50  # a cycle that matters makes the search long, which earns a larger sample
_AMPLE, _BRIEF = 0.05, 0.003  # seconds for those, after a search in Python and after a compiled one
_LEAST_TURN = 0.001  # seconds, since even one step takes a part of that
_MOST_STATES = 200_000
_MOST_VARIANTS = 4  # of one state, that are equal and yet hold different things
_PATIENCE = 1.0  # seconds, since the rules may never end at a state that the search does not expand


class _Refuted(Exception):
    def __init__(self, error: RuleError) -> None:
        self.error = error


class _Visit(NamedTuple):
    state: Any
    before: "_Visit | None"

    def passed(self, state: Any) -> bool:
        visit = self.before
        while visit and visit.state != state:
            visit = visit.before
        return visit is not None


class SpotChecks:
    """A depth-first walk over real states in a shuffled order, which goes on as the search does."""

    def __init__(self, rules: Rules, session: Session) -> None:
        self.session = session
        self.compares = session.audits and has_own_equality(rules.initial)
        self.is_wide = self.compares and hides_a_field(rules.initial)
        """Equal states hold different things. That is rare and dangerous, so it earns a wider look."""
        can_mislead = rules.canonical or rules.goals or self.compares
        self.least = _LEAST_MOVES if can_mislead else _LEAST_MOVES_FOR_CYCLES
        self.is_over = not (session.audits and (can_mislead or rules.acyclic))
        self.rules = rules if self.is_over else copy(rules)  # since `Rules` counts its expansions
        self.moves, self.seconds = 0, 0.0
        self._reach = INFINITY
        """No state at this cost or more can bear on the verdict, and its rules may never end."""
        self._seen: dict[Any, _Visit] = {}
        self._costs: dict[Any, float] = {}
        self._variants: dict[Any, list[Any]] = {}
        self._steps = iter(()) if self.is_over else self._walk()

    def conclude(self, search_seconds: float, generated: int, is_compiled: bool, best: float) -> None:
        """Take the rest of the sample, once the search has ended. Raises a `RuleError` as `keep_up` does."""
        share, self._reach = self.session.sample_share, best if self.rules.sign > 0 else INFINITY
        self.keep_up(search_seconds, self.least * share, _BRIEF if is_compiled else _AMPLE)
        if self.is_wide:  # after a search in Python, its count of moves is limit enough
            seconds = min(_PATIENCE, 2 * _AMPLE + 10 * search_seconds) if is_compiled else _PATIENCE
            self.keep_up(search_seconds, (self.least + 3 * generated) * share, seconds)
        if self.seconds > SHARE * search_seconds:
            self.session.sample_share = share / 2

    def keep_up(self, search_seconds: float, moves: float = 0, seconds: float = 0) -> None:
        """Take the share of a search's time, and go on to so many `moves` if that takes under `seconds`.

        Raises a `RuleError` if a promise is refuted.
        """
        if self.is_over or (moves < self.moves + 1 and SHARE * search_seconds < self.seconds + _LEAST_TURN):
            return
        started, worked = perf_counter(), thread_time()
        end = started + SHARE * search_seconds - self.seconds

        def is_due() -> bool:
            # A busy machine hardly shrinks the sample, but rules that wait for something do.
            spent = max(thread_time() - worked, (perf_counter() - started) / 4)
            return perf_counter() < end or (self.moves < moves and spent < seconds)

        def work() -> None:
            while not self.is_over and is_due():
                self.is_over = next(self._steps, True)

        try:
            until_overdue(work, lambda: perf_counter() > max(end, started + _PATIENCE) + _PATIENCE)
        except _Refuted as refuted:
            raise refuted.error from None
        except (Cancelled, MemoryError):
            self.is_over = True
        self.seconds += perf_counter() - started

    def _walk(self) -> Iterator[bool]:
        rules, random, path = self.rules, Random(0), Path.start(self.rules)
        largest = (1 << 15) + 16 * size_of(rules.initial)
        stack: list[tuple[Moves, Any, _Visit]] = []  # along the path: the moves still to make, and the class
        depths: dict[Any, int] = {}
        visit = self._seen[rules.initial] = _Visit(rules.initial, None)
        while len(self._seen) < _MOST_STATES:
            moves, twin = Moves(), None
            # The search need not come here, and the rules may count on that.
            with suppress(Fault, RuleError, TypeError):
                if len(stack) % 4 != 3 or size_of(visit.state) <= largest:
                    moves, twin = self._examine(path, visit, depths)
            random.shuffle(moves)
            stack.append((moves, twin, visit))
            depths.setdefault(twin, len(stack) - 1)
            yield False
            while not (step := self._next_move(stack[-1][0], stack[-1][2], path.totals[len(stack) - 1])):
                if depths.get(twin := stack.pop()[1]) == len(stack):
                    del depths[twin]
                if not stack:
                    return
            move, visit = step
            path.shorten(len(stack) - 1)
            path.extend(move)

    def _next_move(self, moves: Moves, before: _Visit, total: float) -> tuple[Move, _Visit] | None:
        while moves:
            _, state, value = move = moves.pop()
            visit, cost = _Visit(state, before), self.rules.sign * (total + value)
            with suppress(Exception):  # the search reports a state that cannot be hashed
                known = self._seen.setdefault(state, visit)
                is_nearer = self._reach < INFINITY and cost < self._costs.get(state, -INFINITY)
                if known is visit or is_nearer:
                    self._costs[state] = cost
                if cost < self._reach and (known is visit or is_nearer or self._is_new(state, known.state)):
                    return move, visit
        return None

    def _is_new(self, state: Any, known: Any) -> bool:
        """Does the state hold something else than the states that it equals?"""
        variants = self._variants.get(known, [])
        if not self.compares or len(variants) >= _MOST_VARIANTS:
            return False
        if (held := contents(state)) == contents(known) or held in variants:
            return False
        self._variants[known], self.is_wide = [*variants, held], True
        return True

    def _examine(self, path: Path, visit: _Visit, depths: dict[Any, int]) -> tuple[Moves, Any]:
        rules, state, first = self.rules, visit.state, self._seen[visit.state]

        def is_needless(child: Any) -> bool:
            """No cheapest path goes back on itself, so the rules may remember where they have been."""
            return rules.sign > 0 and (visit.passed(child) or first.passed(child))

        is_last = len(path.actions) >= (INFINITY if rules.max_depth is None else rules.max_depth)
        moves, twin = [] if is_last else rules.moves(state), rules.representative(state)
        children = [(action, rules.representative(child), value) for action, child, value in moves]
        self.moves += 1 + len(moves)
        compared = None if is_last else children
        if (known := first.state) is not state and (
            difference := difference_between(rules, state, known, compared, is_needless)
        ):
            message = f"this state equals {brief(known, 300)}, but {difference}. "
            self._refute(path, "hashing", message + "Equality must compare all that the rules look at")
        if rules.canonical and (fault := canonical_fault(rules, state, twin, compared)):
            self._refute(path, "canonical", fault)
        if rules.goals and (fault := backward_fault(rules, state, rules.goals, children)):
            self._refute(path, "backward", fault)
        for action, child, value in children if rules.acyclic else ():
            if (start := len(path.actions) if child == twin else depths.get(child)) is not None:
                path.extend((action, child, value))
                same = "this state, or an equivalent one" if rules.canonical else "this state"
                cycle = in_words(path.safe_labels(start))
                path.shorten(start)
                self._refute(
                    path, "acyclic", f"`acyclic` is true, but these moves lead back to {same}: {cycle}"
                )
        return list(moves), twin

    @staticmethod
    def _refute(path: Path, kind: FaultKind, message: str) -> None:
        raise _Refuted(path.error(Fault(message, kind=kind)))
