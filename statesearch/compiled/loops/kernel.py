"""What all kernels share: their moves, their statuses, and comparing costs."""

from __future__ import annotations

from math import inf

from statesearch.compiled.costs import NEVER
from statesearch.compiled.states.store_kernel import Store
from statesearch.compiler.machine import Bytes, Struct, Words, Workspace, bits_as_float, float_as_bits
from statesearch.core.values import NOISE, ROUNDING, path_error

# What a kernel gives its host. A negative number is a fault of the rules, as `machine` defines them.
GO_ON, SKIP, PAUSED, DONE, GAINING_CYCLE, NEEDS_NODES, NEEDS_BITS, NEEDS_ROOM, NEEDS_LIMBS = range(9)
NEEDS_NOVELTY, UNLISTED_GOAL = range(9, 11)


def float_of(key: int) -> float:
    if abs(key) == NEVER:
        return inf if key > 0 else -inf
    return bits_as_float(key) if key >= 0 else -bits_as_float(-key)


def key_of(number: float) -> int:
    magnitude = NEVER if abs(number) == inf else float_as_bits(abs(number))
    return -magnitude if number < 0 else magnitude


def less_float(a: float, b: float, tolerance: float = ROUNDING) -> bool:
    return b - a > min(0.5, tolerance * abs(b))


class Move(Struct):
    """A state that the rules reached, and what they say of it."""

    state: Bytes
    index: int
    """Its place among its parent's moves."""
    cost: int
    f_value: int
    total: int
    """The cost of stopping here."""
    to_come: int

    def swap(self, other: Move) -> None:
        self.state, other.state = other.state, self.state
        self.index, other.index = other.index, self.index
        self.cost, other.cost = other.cost, self.cost
        self.f_value, other.f_value = other.f_value, self.f_value
        self.total, other.total = other.total, self.total
        self.to_come, other.to_come = other.to_come, self.to_come


class Kernel(Workspace):
    """All that a loop knows. Its host reads and writes it between slices."""

    floats: bool
    small_states: bool
    informed: bool
    """It uses the problem's bound."""
    guided: bool
    sign: int
    acyclic: bool
    max_depth: int
    depth_matters: bool
    first: bool
    eager: bool
    lower_bound: int
    cutoff: int
    best: int
    until: int
    expanded: int
    generated: int
    moves_end: Bytes
    """The last place where a move may start."""
    indices: Words
    store: Store
    distinct: int
    least_to_come: int
    suspect: Bytes
    """A copy of the state that `is_suspect`."""
    suspect_distance: int
    wanted: int
    """After NEEDS_NODES or NEEDS_ROOM: how many."""

    @property
    def solved(self) -> bool:
        return self.best < self.cutoff

    def is_nearest(self, move: Move) -> bool:
        """Does the bound put this state nearer to a goal than any before?"""
        nearer = self.informed and self.sign * move.to_come < self.least_to_come and move.to_come != NEVER
        if nearer:
            self.least_to_come = self.sign * move.to_come
        return nearer

    def is_suspect(self, f_value: int, child: Move) -> bool:
        """Is the bound inconsistent at the parent that has this f-value, and nearer to a goal than before?"""
        if not (self.informed and self.clearly_less(child.f_value, f_value)):
            return False
        distance = min(self.sign * child.to_come, NEVER - 1)
        nearer, self.suspect_distance = distance < self.suspect_distance, min(distance, self.suspect_distance)
        return nearer

    def number_of(self, key: int) -> float:
        return float_of(key) if self.floats or abs(key) == NEVER else float(key)

    def less(self, a: int, b: int) -> bool:
        """`values.less`, on keys."""
        return a < b and (not self.floats or less_float(float_of(a), float_of(b)))

    def clearly_less(self, a: int, b: int) -> bool:
        return a < b and (not self.floats or less_float(float_of(a), float_of(b), NOISE))

    def plus(self, a: int, b: int) -> int:
        """A sum that the rules have already checked for overflow."""
        return key_of(float_of(a) + float_of(b)) if self.floats else a + b

    def is_real_gain(self, before: int, after: int, least: int, most: int, moves: int) -> bool:
        """`values.is_real_gain`, on keys."""
        return after < before and (
            not self.floats
            or float_of(before) - float_of(after) > path_error(float_of(least), float_of(most), moves)
        )
