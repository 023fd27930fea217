"""One pass of a beam on several threads. Each owns the states that hash to it, and its share of the width."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from statesearch.compiled.loops.beam import Beam, prepare_turn
from statesearch.compiled.loops.beam_kernel import ABSORB, EXPAND, NARROW, REST, TURN
from statesearch.compiled.loops.expanding_kernel import Child
from statesearch.compiled.threaded_loop import ThreadedLoop
from statesearch.search.loops import BeamPlan, Ledger

LEAST_WIDTH = 1024
"""For each thread. A narrower layer is not worth the waiting for each other."""
MOST_THREADS = 64
_ROUND_MOVES = 16_000


class BeamTeam(ThreadedLoop[Beam]):
    """In a *round* each expands part of its layer, and then each takes its own from the moves of all.

    Rounds do not depend on the slices, so a run with as many threads can be repeated.
    """

    def __init__(
        self, make: Callable[[BeamPlan, Ledger], Beam], plan: BeamPlan, ledger: Ledger, size: int
    ) -> None:
        share = replace(ledger, memory_limit=ledger.memory_limit // size, eager=False)
        widths = [(plan.width + seat) // size for seat in range(size)]
        loops = [make(replace(plan, width=width), replace(share)) for width in widths]
        super().__init__(loops, ledger)
        move_bytes = Child.size + 2 * loops[0].kernel.state_bytes + 16
        round_moves = max(16, min(_ROUND_MOVES, share.memory_limit // 16 // move_bytes))
        for seat, loop in enumerate(loops):
            kernel = loop.kernel
            kernel.team_size, kernel.seat, kernel.steps = size, seat, loops[0].kernel.steps
            kernel.round_end, kernel.past_room = kernel.moves + round_moves, loops[0].kernel.past_room
        for loop in loops[1:]:
            loop.kernel.free_move = loop.kernel.moves  # one root is enough
        self.expanding: list[Beam] = []

    def advance(self, until: int) -> bool:
        return self.run_slice(partial(self._work, until))

    def _work(self, until: int) -> bool:
        ledger, loops = self.ledger, self.loops
        while not (ledger.is_settled or self.halted):
            if self.expanding and not self._expand(until):
                return False
            best = ledger.best.cost
            self._together(self._absorb, loops)
            for loop in loops:
                kernel = loop.kernel
                kernel.free_move, kernel.free_top, kernel.absorbed = (
                    kernel.moves,
                    kernel.records,
                    kernel.position,
                )
            is_layer_done = all(loop.kernel.position == loop.kernel.layer_end for loop in loops)
            if is_layer_done and not self._turn_layer():
                return True
            self.expanding = list(loops)
            if ledger.eager and ledger.best.cost != best:
                return False
        return ledger.is_settled

    def _expand(self, until: int) -> bool:
        """False if the slice ends before the round does."""
        while self.expanding:
            allowance, count = max(0, until - self.ledger.expanded), len(self.expanding)
            shares = {loop: (allowance + seat) // count for seat, loop in enumerate(self.expanding)}
            ended = self._together(partial(self._expand_share, shares), self.expanding)
            self.expanding = [loop for loop, over in zip(self.expanding, ended, strict=True) if not over]
            if not allowance:
                break
        return not self.expanding

    def _expand_share(self, shares: dict[Beam, int], loop: Beam) -> bool:
        loop.kernel.phase = EXPAND
        return loop.advance_here(shares[loop])

    def _absorb(self, loop: Beam) -> bool:
        kernel = loop.kernel
        for source in self.loops:
            kernel.phase, kernel.cursor, kernel.cursor_end = (
                ABSORB,
                source.kernel.moves,
                source.kernel.free_move,
            )
            loop.advance_here(0)
        return True

    def _turn_layer(self) -> bool:
        """False if the next is empty."""
        self._together(partial(self._run_phase, NARROW), self.loops)
        prepare_turn(self.loops)
        self._together(partial(self._run_phase, TURN), self.loops)
        return any(loop.kernel.layer_end for loop in self.loops)

    def _run_phase(self, phase: int, loop: Beam) -> bool:
        loop.kernel.phase, loop.kernel.after_narrowing = phase, REST
        return loop.advance_here(0)

    def _together(self, work: Callable[[Beam], bool], loops: list[Beam]) -> list[bool]:
        ledger = self.ledger
        for loop in loops:
            own = loop.ledger
            own.best, own.expanded, own.generated = ledger.best, 0, 0
            own.memory_limit = ledger.memory_limit // len(self.loops)
        try:
            return self.at_once(work, loops)
        finally:
            for loop in loops:
                self.collect(loop.ledger)

    def frontier(self) -> float:
        return min(loop.frontier() for loop in self.loops)
