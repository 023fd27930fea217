"""Testing `canonical`, `acyclic`, the backward moves and the states' equality on a sample of states."""

from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from random import Random
from time import perf_counter, thread_time
from typing import Any

from statesearch.core.errors import FaultKind, RuleError, brief
from statesearch.core.values import INFINITY
from statesearch.interpreted.base import size_of
from statesearch.run.paths import Path, in_words
from statesearch.run.promises import Moves, backward_fault, canonical_fault, difference_between
from statesearch.run.session import Session
from statesearch.search.contents import contents, has_own_equality, hides_a_field
from statesearch.search.loops import Cancelled
from statesearch.search.rules import Fault, Rules
from statesearch.search.watchdog import until_overdue

SHARE = 0.015
"""Of a search's time."""
_LEAST_MOVES = 1000  # however short the search, for what could make its verdict wrong
_LEAST_MOVES_FOR_CYCLES = 50  # a cycle that matters makes the search long, which earns a larger sample
_AMPLE, _BRIEF = 0.05, 0.003  # seconds for those, after a search in Python and after a compiled one
_MOST_STATES = 200_000
_MOST_VARIANTS = 4  # of one state, that are equal and yet hold different things
_PATIENCE = 1.0  # seconds, since the rules may never end at a state that the search does not expand


class _Refuted(Exception):
    def __init__(self, error: RuleError) -> None:
        self.error = error


class SpotChecks:
    """A depth-first walk over real states in a shuffled order, which goes on as the search does."""

    def __init__(self, rules: Rules, session: Session) -> None:
        self.rules, self.session = copy(rules), session  # a copy, since `Rules` counts its expansions
        self.compares = session.audits and has_own_equality(rules.initial)
        self.is_wide = self.compares and hides_a_field(rules.initial)
        """Equal states hold different things. That is rare and dangerous, so it earns a wider look."""
        can_mislead = rules.canonical or rules.goals or self.compares
        self.least = _LEAST_MOVES if can_mislead else _LEAST_MOVES_FOR_CYCLES
        self.is_over = not (session.audits and (can_mislead or rules.acyclic))
        self.moves, self.seconds = 0, 0.0
        self._seen: dict[Any, Any] = {}
        self._variants: dict[Any, list[Any]] = {}
        self._steps = self._walk()

    def conclude(self, search_seconds: float, generated: int, is_compiled: bool) -> None:
        """Take the rest of the sample, once the search has ended. Raises a `RuleError` as `keep_up` does."""
        share = self.session.audit_share
        self.keep_up(search_seconds, self.least * share, _BRIEF if is_compiled else _AMPLE)
        if self.is_wide:
            self.keep_up(search_seconds, (self.least + 3 * generated) * share, _PATIENCE)

    def keep_up(self, search_seconds: float, moves: float = 0, seconds: float = 0) -> None:
        """Take the share of a search's time, and go on to so many `moves` if that takes under `seconds`.

        Raises a `RuleError` if a promise is refuted.
        """
        if self.is_over:
            return
        started, worked = perf_counter(), thread_time()
        end = started + SHARE * search_seconds - self.seconds

        def is_due() -> bool:
            return perf_counter() < end or (self.moves < moves and thread_time() < worked + seconds)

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
        stack: list[tuple[Moves, Any]] = []  # for each state of the path: its moves still to make, its class
        depths: dict[Any, int] = {}
        self._seen[rules.initial] = rules.initial
        while len(self._seen) < _MOST_STATES:
            moves, twin = Moves(), None
            # The search need not come here, and the rules may count on that.
            with suppress(Fault, RuleError, TypeError):
                if len(stack) % 4 != 3 or size_of(path.states[-1]) <= largest:
                    moves, twin = self._examine(path, depths)
            random.shuffle(moves)
            stack.append((moves, twin))
            depths.setdefault(twin, len(stack) - 1)
            yield False
            while not (move := self._next_move(stack[-1][0])):
                if depths.get(twin := stack.pop()[1]) == len(stack):
                    del depths[twin]
                if not stack:
                    return
            path.shorten(len(stack) - 1)
            path.extend(move)

    def _next_move(self, moves: Moves) -> tuple[Any, Any, float] | None:
        while moves:
            state, size = (move := moves.pop())[1], len(self._seen)
            with suppress(Exception):  # the search reports a state that cannot be hashed
                known = self._seen.setdefault(state, state)
                if len(self._seen) > size:
                    return move
                variants = self._variants.get(known, [])
                if self.compares and len(variants) < _MOST_VARIANTS:
                    held = contents(state)
                    if held != contents(known) and held not in variants:
                        self._variants[known], self.is_wide = [*variants, held], True
                        return move
        return None

    def _examine(self, path: Path, depths: dict[Any, int]) -> tuple[Moves, Any]:
        rules, state = self.rules, path.states[-1]
        is_last = len(path.actions) >= (INFINITY if rules.max_depth is None else rules.max_depth)
        moves, twin = [] if is_last else rules.moves(state), rules.representative(state)
        children = [(action, rules.representative(child), value) for action, child, value in moves]
        self.moves += 1 + len(moves)
        compared = None if is_last else children
        if (known := self._seen[state]) is not state and (
            difference := difference_between(rules, state, known, compared)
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
