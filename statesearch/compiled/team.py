"""One depth-first search on several threads, each with a compiled loop that runs without the GIL."""

import threading
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from statesearch.compiled.loops.depth_first import DepthFirst
from statesearch.compiled.threaded_loop import ThreadedLoop
from statesearch.core.values import INFINITY
from statesearch.search.loops import DepthFirstPlan, Ledger, PassReport, Subtree

_LONG_TASK = 1_000_000  # moves after which a subtree is split even though no worker is waiting


class Team(ThreadedLoop[DepthFirst]):
    """Workers take subtrees from one queue, and refill it from the bottom of their own stacks.

    They take the leftmost subtree first, and split any that proves long. So they stay near the order of one
    worker, and meet its goal without first searching what lies beyond it.
    """

    def __init__(
        self, make: Callable[[Ledger], DepthFirst], plan: DepthFirstPlan, ledger: Ledger, size: int
    ) -> None:
        share = replace(ledger, memory_limit=ledger.memory_limit // size, expanded=0, generated=0)
        super().__init__([make(replace(share)) for _ in range(size)], ledger)
        self.plan = plan
        self.busy: set[DepthFirst] = set()
        self.earned = dict.fromkeys(self.loops, 0)
        self.queue = [Subtree((), -INFINITY)]  # the next one is last
        self.changed = threading.Condition()
        self.allowance = self.running = self.smallest_share = 0

    def advance(self, until: int) -> bool:
        self.allowance = until - self.ledger.expanded
        self.smallest_share = self.allowance // (64 * len(self.loops)) + 1
        self.run_slice(partial(self.at_once, self._work, self.loops))
        return self._is_over()

    def _is_over(self) -> bool:
        settled = self.plan.prune and self.ledger.meets_lower_bound
        return settled or not (self.queue or self.busy) or any(loop.kernel.gave_up for loop in self.loops)

    def _work(self, loop: DepthFirst) -> None:
        while (share := self._take(loop)) is not None:
            own, finished, failed = loop.ledger, False, True
            own.expanded = own.generated = 0
            try:
                finished, failed = loop.advance_here(share), False
            finally:
                with self.changed:
                    self._hand_in(loop, share, finished, failed)
                    self.changed.notify_all()
            if not share and not finished:
                return

    def _take(self, loop: DepthFirst) -> int | None:
        """The expansions that this worker may make next; None when its part of the slice is over."""
        with self.changed:
            while (
                not (loop in self.busy or self.queue or self.halted or self._is_over())
                and self.busy
                and (self.allowance or self.running)
            ):
                self.changed.wait(0.1)  # `_cancel` takes no lock, as Ctrl-C could leave it held
            if self.halted or self._is_over() or not (loop in self.busy or self.queue):
                return None
            if loop not in self.busy:
                loop.start(self.queue[-1].indices, self.queue[-1].breaks_ties)
                self.queue.pop()
                self.earned[loop] = 0
                self.busy.add(loop)
            # Shares shrink as the slice runs out, so that the workers end it together.
            share = self.allowance // (4 * len(self.loops)) if self.queue else 0
            share = min(self.allowance, max(share, self.smallest_share))
            self.allowance -= share
            self.running += 1
            loop.ledger.best = self.ledger.best
            return share

    def _hand_in(self, loop: DepthFirst, share: int, finished: bool, failed: bool) -> None:
        own = loop.ledger
        self.running -= 1
        self.allowance += share - own.expanded
        self.halted |= self.collect(own) and self.ledger.eager
        self.halted |= failed or not (share or finished)
        if finished:
            self.busy.discard(loop)
        elif not failed:
            # Whoever takes a subtree must first walk down to it, so a loop gives only what it has earned.
            self.earned[loop] += own.generated
            most = min(64, self.earned[loop] // (2 * loop.stack_size))
            if most and (len(self.queue) < len(self.loops) or self.earned[loop] > _LONG_TASK):
                self.queue = sorted([*self.queue, *loop.give_away(most)], reverse=True)
                self.earned[loop] = 0

    def frontier(self) -> float:
        f_values = [*(subtree.f_value for subtree in self.queue), *(loop.frontier() for loop in self.busy)]
        return min(f_values, default=INFINITY)

    @property
    def report(self) -> PassReport:
        report = PassReport()
        for loop in self.loops:
            report.absorb(loop.report)
        return report
