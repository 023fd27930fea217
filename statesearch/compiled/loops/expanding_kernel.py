"""What the kernels that expand stored nodes share. They expand several before they store any child, so that
the children's slots are fetched from memory together."""

from __future__ import annotations

from collections.abc import Iterator

from statesearch.compiled.costs import NEVER
from statesearch.compiled.loops.kernel import Move
from statesearch.compiled.loops.pareto_kernel import ParetoKernel
from statesearch.compiled.rule_calls import children, f_value_of, guess_of, total_of
from statesearch.compiled.states.store_kernel import NO_NODE
from statesearch.compiler.machine import CALLER_FULL, Bytes, Routine, Struct, Words, start_records, take_bytes


class Child(Move):
    step: int
    key: Words
    hash: int
    guess: int
    """What the guide says, as the key of a float."""
    is_assessed: bool
    """By a worker, ahead of its turn."""


class Member(Struct):
    """A node of the batch."""

    node: int
    tie: int
    cost: int
    first: Child
    count: int
    """The number of its children; -1 until it is expanded."""


class ExpandingKernel(ParetoKernel):
    expand: Routine
    assess: Routine
    moves: Child
    keyed: Child
    """The moves before this one have their keys."""
    free_move: Child
    records: Bytes
    free_top: Bytes
    top: Bytes
    """Where the states end that `expand` made last."""
    batch: Member
    parent: int
    """The node that is being expanded."""
    nearest: int
    """The parent of the state that `is_nearest`."""
    depth: int
    position: int
    layer_end: int
    step: int
    equal_steps: bool
    path_room: int
    improved: bool
    best_parent: int
    best_index: int
    pool: Bytes
    """Workers that make children ahead of their turn, or null."""
    fetch: Routine

    def expand_node(self, node: int, cost: int) -> int:
        """`expand`, unless the workers have done it."""
        if self.pool and (count := self.fetch(self.pool, node, cost)) >= 0:
            return count
        return self.expand(self, self.store.state_of(node), cost)

    def write_moves(self, state: Bytes, cost: int) -> int:
        """Compiled with the rules, as `expand`. It writes in the free space, and counts the moves."""
        start_records(self.free_top)
        return self.write(children(state, cost))

    def write(self, moves: Iterator[tuple[Bytes, int, int]]) -> int:
        move, count = self.free_move, 0
        for reached, reached_cost, step in moves:
            if move >= self.moves_end:
                return CALLER_FULL
            move.state, move.index, move.cost, move.step = reached, count, reached_cost, step
            move.key, move.is_assessed = Words.at(take_bytes(self.state_bytes + 8)), False
            move, count = move + 1, count + 1
        self.top = take_bytes(0)
        return count

    def assess_move(self, state: Bytes, move: Child) -> int:
        """Compiled with the rules, as `assess`."""
        start_records(self.free_top)
        move.total = total_of(state, move.cost)
        move.to_come, move.f_value = f_value_of(state, move.cost, self.informed)
        move.guess = guess_of(state, self.guided)
        return 0

    def clear_moves(self) -> None:
        self.free_move = self.keyed = self.moves
        self.free_top = self.records

    def keep_moves(self, count: int) -> None:
        self.free_move, self.free_top = self.free_move + count, self.top

    def make_keys(self) -> bool:
        """False if a state needs wider keys."""
        store, move = self.store, self.keyed
        while move < self.free_move and store.make_key(move.state, move.key):
            move += 1
        fetched, self.keyed = self.keyed, move
        while fetched < move:  # back to back, so that their misses in the TLB overlap too
            fetched.hash = store.hash(fetched.key)
            store.expect(fetched.hash)
            fetched += 1
        return move == self.free_move

    def offer(self, move: Child, parent: int) -> None:
        """Keep it as the best solution, if it is."""
        if self.less(move.total, self.best):
            self.best, self.best_parent, self.best_index, self.improved = move.total, parent, move.index, True

    def note_step(self, step: int) -> None:
        if step != self.step:
            self.equal_steps, self.step = self.equal_steps and self.step == NEVER, step

    def trace(self, node: int) -> int:
        """Write the move indices from a node back to the root, as far as there is room, and count them.

        Nodes do not store their move: it is found by expanding the parent again.
        """
        store, steps = self.store, 0
        has_costs = store.key_at > store.header
        while (parent := store.node(node).parent) != NO_NODE:
            if steps < self.path_room:
                count = self.expand(self, store.state_of(parent), store.cost_of(parent) if has_costs else 0)
                if count < 0:
                    return count
                for index in range(count - 1, -1, -1):
                    move = self.free_move + index
                    same = store.pack(move.state, move.key) and store.same(move.key, store.key_of(node))
                    if same and (not has_costs or move.cost == store.cost_of(node)):
                        self.indices[steps] = index
            node, steps = parent, steps + 1
        return steps
