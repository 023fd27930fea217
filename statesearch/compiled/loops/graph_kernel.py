"""What the best-first and layered kernels share: taking a node's children into the store."""

from __future__ import annotations

from statesearch.compiled.costs import NEVER
from statesearch.compiled.loops.expanding_kernel import Child, ExpandingKernel, Member
from statesearch.compiled.loops.kernel import (
    GAINING_CYCLE,
    GO_ON,
    NEEDS_BITS,
    NEEDS_NODES,
    NEEDS_ROOM,
    PAUSED,
)
from statesearch.compiled.loops.pareto_kernel import COVERED, MUST_TAKE_CARE, Claim
from statesearch.compiled.loops.queue_kernel import Queue
from statesearch.compiled.states.store_kernel import BREAKS_TIES, NO_NODE
from statesearch.compiler.machine import Words, move_bytes, prefetch
from statesearch.search.loops import BATCH_AFTER, THOROUGH

DUPLICATE, NEW_NODE, IN_PLACE, NOT_REOPENED, GAINS, TIE_BREAKER = range(6)
GOAL_LOG = 1024


class GraphKernel(ExpandingKernel):
    keeps_fronts: bool
    queue: Queue
    batch_next: Member
    batch_end: Member
    cursor: Child
    """The children of `parent` from here to `cursor_end` are yet to be taken in. They have depth `depth`."""
    cursor_end: Child
    parent_f_value: int
    let_go: int
    """The least f-value of a node that was not opened again."""
    least_step: int
    goal_log: Words
    """If there is one, each goal's node and total go there, and none becomes the best."""
    goal_count: int

    def past(self, cost: int) -> int:
        """`Ledger.past`, on keys. A sum that wraps is only a weaker bound."""
        is_known = self.least_step and self.expanded >= BATCH_AFTER and cost != NEVER
        return self.plus(cost, self.least_step) if is_known else cost

    def choose_node(self) -> int:
        """Give the next node to `begin`, or say why not."""
        raise NotImplementedError

    def fate_of(self, move: Child, known: int) -> int:
        """What to do about a child whose state was met before, where each state has one node."""
        raise NotImplementedError

    def enlist(self, move: Child, node: int) -> None:
        """Make a stored child wait for its turn."""
        raise NotImplementedError

    def run(self) -> int:
        status = GO_ON
        while status == GO_ON:
            status = self._absorb() if self.cursor < self.cursor_end else self.choose_node()
        return status

    def can_queue(self, count: int) -> bool:
        return self.queue.has_room(count)

    def fate_by_ancestors(self, move: Child) -> int:
        """Is it cheaper than its own ancestor? By more than rounding, that is an error."""
        store, ancestor, least, most, moves = self.store, self.parent, move.cost, move.cost, 0
        is_worth_a_look = self.sign < 0 and not self.acyclic and (self.floats or not self.depth_matters)
        while is_worth_a_look and ancestor != NO_NODE:
            cost = store.cost_of(ancestor)
            least, most, moves = min(least, cost), max(most, cost), moves + 1
            if store.same(store.key_of(ancestor), move.key):
                if self.is_real_gain(cost, move.cost, least, most, moves):
                    return NEW_NODE if self.depth_matters else GAINS
                return DUPLICATE if move.cost < cost else NEW_NODE
            ancestor = store.node(ancestor).parent
        return NEW_NODE

    def _fate_in_front(self, move: Child, head: int) -> int:
        store, parent = self.store, self.parent
        is_free = store.dominates and parent != NO_NODE and self.is_free(store.cost_of(parent), move.cost)
        claim = Claim(move.key, move.cost, self.depth, is_free and store.node(parent).depth >= BREAKS_TIES)
        if (standing := self.standing(store, head, claim, is_free)) == COVERED:
            return DUPLICATE
        fate = NEW_NODE if head < 0 else self.fate_by_ancestors(move)
        return TIE_BREAKER if fate == NEW_NODE and standing == MUST_TAKE_CARE else fate

    def _absorb(self) -> int:
        """Take in the children of an expansion. After a fault it goes on where it stopped."""
        if self.keyed < self.cursor_end and not self.make_keys():
            return NEEDS_BITS
        while self.cursor < self.cursor_end:
            if (status := self.absorb_child(self.cursor)) != GO_ON:
                return status
            self.cursor += 1
        return PAUSED if self.improved and self.eager else GO_ON

    def absorb_child(self, move: Child) -> int:
        store = self.store
        if self.goal_count == GOAL_LOG:
            return PAUSED
        slot, node = store.find(move.key, move.hash)
        if self.keeps_fronts:
            fate = self._fate_in_front(move, node)
        else:
            fate = NEW_NODE if node < 0 else self.fate_of(move, node)
        if fate == GAINS:
            return GAINING_CYCLE
        if fate == DUPLICATE:
            return self._assess(move) if self.informed and self.expanded <= THOROUGH else GO_ON
        if not store.holds_cost(move.cost):
            return NEEDS_BITS
        if store.count >= store.room:
            self.wanted = 1
            return NEEDS_NODES
        if fault := self._assess(move):
            return fault
        if self.is_nearest(move):
            self.nearest = self.parent
        if fate == NOT_REOPENED:
            self.let_go = min(self.let_go, move.f_value)
            return GO_ON
        if fate == IN_PLACE:
            store.set_cost(node, move.cost)
        elif self.keeps_fronts:
            self.distinct += 1
            claim = Claim(move.key, move.cost, self.depth, fate == TIE_BREAKER)
            node = self.enter(store, claim, slot, node, move.hash)
        else:
            self.distinct += node < 0
            node = store.add(move.key, move.cost, slot, move.hash)
        store.node(node).link = self.parent
        if not self.goal_log:
            self.offer(move, self.parent)
        elif move.total < self.best:
            self.goal_log[2 * self.goal_count], self.goal_log[2 * self.goal_count + 1] = node, move.total
            self.goal_count += 1
        self.enlist(move, node)
        return GO_ON

    def _assess(self, move: Child) -> int:
        fault = 0 if move.is_assessed else self.assess(self, move.state, move)
        if not fault and self.parent != NO_NODE and self.is_suspect(self.parent_f_value, move):
            move_bytes(self.suspect, self.store.state_of(self.parent), self.state_bytes)
        return fault

    def add_to_batch(self, node: int, tie: int) -> None:
        member = self.batch_end
        member.node, member.tie, member.count, self.batch_end = node, tie, -1, member + 1
        prefetch(self.store.node(node))

    def _prepare(self, member: Member) -> int:
        """Expand a member of the batch ahead of its turn. The search is unchanged."""
        store, cost = self.store, self.store.cost_of(member.node)
        if (count := self.expand_node(member.node, cost)) >= 0:
            member.cost, member.first, member.count = cost, self.free_move, count
            self.keep_moves(count)
            prefetch(
                store.node(store.node(member.node).parent)
            )  # most moves can be undone, so it will be met
        return count

    def prepare_batch(self) -> None:
        """A fault here is met again when that node's turn comes."""
        self.clear_moves()
        member = self.batch
        while member < self.batch_end and (self.store.node(member.node).closed or self._prepare(member) >= 0):
            member += 1
        self.make_keys()
        move = self.moves
        while self.store.is_beyond_cache and move < self.keyed:
            self.store.expect_node(move.hash)
            move += 1

    def begin(self, member: Member) -> int:
        """Hand a node's children to `_absorb`, if there is room for them. Otherwise nothing changes."""
        store = self.store
        if self.expanded >= self.until:
            return PAUSED
        self.parent = member.node
        stale = member.count < 0 or member.cost != store.cost_of(member.node)
        if stale and (fault := self._prepare(member)) < 0:
            return fault
        self.wanted = member.count
        if store.count + member.count > store.room:
            return NEEDS_NODES
        if not self.can_queue(member.count):
            return NEEDS_ROOM
        store.node(member.node).close()
        self.cursor, self.cursor_end, self.improved = member.first, member.first + member.count, False
        self.expanded += 1
        self.generated += member.count
        self.batch_next += 1
        return GO_ON
