"""The kernel behind `count`. `indices` holds the id at which each finished layer ends."""

from __future__ import annotations

from statesearch.compiled.costs import NEVER
from statesearch.compiled.loops.expanding_kernel import Child, ExpandingKernel, Member
from statesearch.compiled.loops.kernel import (
    DONE,
    GO_ON,
    NEEDS_BITS,
    NEEDS_LIMBS,
    NEEDS_NODES,
    NEEDS_ROOM,
    PAUSED,
)
from statesearch.compiled.rule_calls import index_of
from statesearch.compiled.states.store_kernel import NO_NODE
from statesearch.compiler.machine import Bytes, Octets, Routine, Words, start_records

SWEEP_BATCH = 32
LIMB_BITS = 62


class SweepKernel(ExpandingKernel):
    has_parents: bool
    counts_paths: bool
    limbs: int
    """The words of a number of paths, which ends a node's header."""
    best_paths: Words
    graded: bool
    """No move leads to its own layer or an earlier one."""
    ending: Child
    layer_cost: int
    next_cost: int
    goals: int
    dead_ends: int
    index: Routine
    table_size: int

    def run(self) -> int:
        store = self.store
        if not store.count:
            self._add_root(self.moves)
        while self.position < store.count:
            if self.position == self.layer_end:
                if self.depth >= self.path_room:
                    return NEEDS_ROOM
                self.indices[self.depth], self.layer_end = self.layer_end, store.count
                self.depth, self.layer_cost = self.depth + 1, self.next_cost
            room = (
                min(SWEEP_BATCH, self.until - self.expanded) if self.depth < self.max_depth else SWEEP_BATCH
            )
            if room <= 0:
                return PAUSED
            end, status = self._gather(min(self.position + room, self.layer_end))
            if not self.make_keys():
                return NEEDS_BITS
            if not self._commit(end):
                return NEEDS_LIMBS
            # A buffer that filled in mid-batch is grown too, or batches would stay short for good.
            if status < 0 or end == self.batch:
                self.parent = self.position
                return status
        return DONE

    def _add_root(self, root: Child) -> None:
        self.make_keys()
        self.store.add(root.key, 0, self.store.find(root.key, root.hash)[0], root.hash)
        if self.has_parents:
            self.store.node(0).link = NO_NODE
        if self.counts_paths:
            self._paths(0)[0] = 1

    def _gather(self, last: int) -> tuple[Member, int]:
        """Expand nodes from `position`, and note each one's total as its `cost`."""
        store, member = self.store, self.batch
        self.clear_moves()
        self.ending.cost, self.wanted = self.layer_cost, 0
        for node in range(self.position, last):
            state = store.state_of(node)
            if fault := self.assess(self, state, self.ending):
                return member, fault
            count = 0
            if self.depth < self.max_depth:
                cost = self.layer_cost
                count = self.expand_node(node, cost) if self.pool else self.expand(self, state, cost)
            self.wanted += count
            if count < 0 or not self.has_room(count):
                return member, count if count < 0 else NEEDS_NODES
            member.first, member.count, member.cost = self.free_move, count, self.ending.total
            if count:
                self.keep_moves(count)
            member += 1
        return member, GO_ON

    def has_room(self, count: int) -> bool:
        """For the batch so far, whose last node has just made `count` moves."""
        return self.store.count + self.wanted <= self.store.room

    def note_move(self, move: Child, child: int) -> None:
        """For a sweep that keeps its moves."""

    def note_node(self, ending: int) -> None:
        """For a sweep that keeps its moves: those of the node at `position` are all noted."""

    def _commit(self, end: Member) -> bool:
        store, member = self.store, self.batch
        while member < end:
            for index in range(member.count):
                move = member.first + index
                self.note_step(move.step)
                slot, child = store.find(move.key, move.hash)
                if fresh := child < 0:
                    child = store.add(move.key, 0, slot, move.hash)
                    if self.has_parents:
                        store.node(child).link = self.position
                self.note_move(move, child)
                if self.counts_paths and not self._count_paths(move, child, fresh):
                    return False
            if member.cost != NEVER and not self._count_goal(member.cost):
                return False
            if self.depth < self.max_depth:
                self.dead_ends += member.count == 0 and member.cost == NEVER
                self.expanded += 1
                self.generated += member.count
            self.note_node(member.cost)
            self.position += 1
            member += 1
        return True

    def _paths(self, node: int) -> Words:
        return self.store.key_of(node) - self.limbs

    def _add_paths(self, target: Words, fresh: bool) -> bool:
        """Add the paths to the node at `position` to a long number, or to zero. False if it overflows."""
        carry, source = 0, self._paths(self.position)
        for limb in range(self.limbs):
            carry += source[limb] + (0 if fresh else target[limb])
            target[limb] = carry & (1 << LIMB_BITS) - 1
            carry >>= LIMB_BITS
        return carry == 0

    def _count_paths(self, move: Child, child: int, fresh: bool) -> bool:
        self.next_cost = move.cost
        self.graded &= child >= self.layer_end
        return child < self.layer_end or not self.equal_steps or self._add_paths(self._paths(child), fresh)

    def _count_goal(self, total: int) -> bool:
        self.goals += 1
        if not (self.counts_paths and self.equal_steps) or self.clearly_less(self.best, total):
            return True
        if fresh := self.clearly_less(total, self.best):
            self.best = total
        return self._add_paths(self.best_paths, fresh)

    def index_state(self, state: Bytes) -> int:
        """Compiled with the rules, as `index`."""
        start_records(self.free_top)
        return index_of(state, self.table_size)

    def fill(self, table: Octets, start: int, end: int, depth: int) -> int:
        for node in range(start, end):
            if (index := self.index(self, self.store.state_of(node))) < 0:
                return index
            table[index] = depth
        return DONE
