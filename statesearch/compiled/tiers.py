"""The rules as machine code in two tiers: quick code runs at once, and optimized code takes its place.

Quick code has a probe in every block. Optimized code has one only where the witness has not yet been.
"""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress

from statesearch.compiler.llvm import native
from statesearch.compiler.machine import Routine
from statesearch.core import cache as disk
from statesearch.core.values import INFINITY

QUICK_SECONDS = 0.05
"""The time that a search runs in quick code before optimizing is worth a try."""
_MANY_BLOCKS = 500
_STALE_SECONDS = 0.3  # after which probes that have done their work are compiled away, ever more seldom
_known: dict[tuple[str, str], "Tiers"] = {}
Writer = Callable[[bytes], str]
"""It gives the text of the rules with probes in these blocks."""


class Tiers:
    """It lasts as long as the process, so it keeps no IR: a program passes its own `Writer`."""

    def __init__(self, identity: str, names: Sequence[str], blocks: int, only: str) -> None:
        """`only` names a tier to keep to, or is empty."""
        self.identity, self.names = identity, names
        self._record = f"rules-{disk.key_of(identity)}.blocks"
        earlier = bytes(blocks) if only == "optimized" else None if only else disk.read(self._record)
        self.is_quick = earlier is None
        self.unchecked = self._probes = b"\1" * blocks if earlier is None else earlier
        """A byte for each block: 1 until Python has checked a state that reached it."""
        self.routines: dict[str, Routine] = {}
        self.seconds = 0.0
        # LLVM can load nothing else while it optimizes, so large code lets `auto`'s other loops go first.
        self._delay = QUICK_SECONDS * max(1, blocks / _MANY_BLOCKS) ** 2
        self._due = INFINITY if only else max(self._delay, 0 if self.is_quick else _STALE_SECONDS)

    def avoid_waiting(self) -> None:
        """Start in quick code if the cache lacks the optimized. Python could win the race against that in
        every run, and so leave it unmade."""
        is_chosen = self.routines or self.is_quick or self._due == INFINITY
        if not (is_chosen or native.is_cached("rules", self._identity(self._probes, is_quick=False))):
            self.is_quick, self._probes, self._due = (
                True,
                b"\1" * len(self._probes),
                self._delay - QUICK_SECONDS,
            )

    def _identity(self, probes: bytes, is_quick: bool) -> str:
        return disk.key_of(self.identity, probes, str(is_quick))

    def module(self, write: Writer) -> native.Module:
        return self._module(write, self._probes, self.is_quick)

    def _module(self, write: Writer, probes: bytes, is_quick: bool) -> native.Module:
        identity = self._identity(probes, is_quick)
        return native.Module("rules", identity, lambda: write(probes), "quick" if is_quick else "rules")

    def confirm(self, unreached: bytes) -> None:
        """Python has checked all but these blocks."""
        self.unchecked = (int.from_bytes(self.unchecked) & int.from_bytes(unreached)).to_bytes(len(unreached))

    def due(self, write: Writer) -> Callable[[], None] | None:
        """The work of optimizing, if now is the time for it. It may run on any thread."""
        probes = self.unchecked
        if self.seconds < self._due or (probes == self._probes and not self.is_quick):
            return None
        if self.is_quick:  # should this process end first, the next one optimizes from the start
            disk.write(self._record, probes)
        due, self._due = 4 * self.seconds + _STALE_SECONDS, INFINITY

        def optimize() -> None:
            with suppress(RuntimeError):  # the code that runs is right, and only slower
                self.routines = self._module(write, probes, is_quick=False).load(self.names)
                self._probes, self.is_quick, self._due = probes, False, due
                disk.write(self._record, probes)

        return optimize


def tiers_of(identity: str, names: Sequence[str], blocks: int, witnessed: bool) -> Tiers:
    """The searches of a process share what is known of the same code."""
    only = os.environ.get("STATESEARCH_TIER", "" if witnessed else "optimized")
    if (identity, only) not in _known:
        _known[identity, only] = Tiers(identity, names, blocks, only)
    return _known[identity, only]
