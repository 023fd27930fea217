"""The beam kernel. Its states are not packed, so that the threads of a team can read each other's."""

from __future__ import annotations

from statesearch.compiled.costs import NEVER
from statesearch.compiled.loops.expanding_kernel import Child, ExpandingKernel
from statesearch.compiled.loops.kernel import (
    DONE,
    GAINING_CYCLE,
    GO_ON,
    NEEDS_NODES,
    NEEDS_ROOM,
    PAUSED,
    SKIP,
)
from statesearch.compiled.loops.pareto_kernel import COVERED, MUST_TAKE_CARE, Claim, claim_of
from statesearch.compiled.loops.steps_kernel import Step, mark_steps, move_steps, moved_step, renumber_steps
from statesearch.compiled.states.store_kernel import BREAKS_TIES, NO_NODE, Store, Stored
from statesearch.compiler.machine import Bytes, Halves, Words, move_bytes
from statesearch.search.loops import THOROUGH

EXPAND, ABSORB, NARROW, TURN, REST = range(5)


class Kept(Stored):
    """A node, which its state follows. Its `link` is its parent's step; in a layer, its own."""

    cost: int

    @property
    def state(self) -> Bytes:
        return Bytes.at(self + 1)


def parent_of(move: Child) -> Kept:
    """The node that a move was made from, which is kept where other kernels keep the move's key."""
    return Kept(move.key[0])


class BeamKernel(ExpandingKernel):
    """`store` holds the candidates for the next layer, which have the depth `depth`."""

    remembers: bool
    phase: int
    after_narrowing: int
    width: int
    most_candidates: int
    layer: Bytes
    layer_room: int
    absorbed: int
    """The children of the layer's nodes before this one have all been taken in."""
    expanding: Kept
    cursor: Child
    cursor_end: Child
    past: Store
    past_room: int
    steps: Step
    next_step: int
    step_room: int
    order: Halves
    """Room for the id of each candidate."""
    threshold_first: int
    threshold_second: int
    is_narrowed: bool
    discarded: int
    least_cost: int
    most_cost: int
    nearest_state: Bytes
    team_size: int
    """In a team, the host starts each phase, and a kernel takes only the states that hash to its `seat`."""
    seat: int
    round_end: Child

    def run(self) -> int:
        status = GO_ON
        while status == GO_ON:
            if self.phase == EXPAND:
                status = self._expand_next()
            elif self.phase == ABSORB:
                status = self._absorb()
            elif self.phase == NARROW:
                self._narrow()
            else:
                status = self._turn_layer() if self.phase == TURN else DONE
        return status

    def _kept(self, nodes: Bytes, number: int) -> Kept:
        return Kept.at(nodes + number * self.store.stride)

    def _expand_next(self) -> int:
        is_alone = self.team_size == 1
        if is_alone:
            self.absorbed = self.position
            if not self.less(self.lower_bound, self.best) or (self.first and self.solved):
                return DONE
            self.clear_moves()
        elif self.position == self.layer_end or self.free_move >= self.round_end:
            return DONE
        node = self._kept(self.layer, self.position)
        if self.position == self.layer_end:
            self.phase, self.after_narrowing = NARROW, TURN
        elif not self.less(node.f_value, self.best):
            self.position += 1
        elif self.expanded >= self.until:
            return PAUSED
        elif is_alone and self.store.count >= self.most_candidates:
            self.phase, self.after_narrowing = NARROW, EXPAND
        else:
            return self._expand(node)
        return GO_ON

    def _expand(self, node: Kept) -> int:
        self.expanding = node
        if (count := self.expand(self, node.state, node.cost)) < 0:
            return count
        for index in range(count):
            move = self.free_move + index
            move.key[0], move.hash = node.address, self.store.hash(Words.at(move.state))
            self.store.expect(move.hash)
            if self.remembers:
                self.past.expect(move.hash)
        self.keep_moves(count)
        self.expanded, self.generated = self.expanded + 1, self.generated + count
        self.position += 1
        if self.team_size == 1:
            self.phase, self.cursor, self.cursor_end, self.improved = (
                ABSORB,
                self.moves,
                self.free_move,
                False,
            )
        return GO_ON

    def _absorb(self) -> int:
        """Take in the children of an expansion. After a fault it goes on where it stopped."""
        while (move := self.cursor) < self.cursor_end:
            if (move.hash & 511) * self.team_size >> 9 == self.seat:
                if self.team_size > 1 and self.store.count >= self.most_candidates:
                    self.phase, self.after_narrowing = NARROW, ABSORB
                    return GO_ON
                if (status := self._admit(move)) not in (GO_ON, SKIP):
                    self.expanding = parent_of(move)
                    return status
            self.cursor += 1
        if self.team_size > 1:
            return DONE
        self.phase, self.absorbed = EXPAND, self.position
        return PAUSED if self.improved and self.eager else GO_ON

    def _admit(self, move: Child) -> int:
        store, parent, key = self.store, parent_of(move), Words.at(move.state)
        is_free = store.dominates and self.is_free(parent.cost, move.cost)
        breaks_ties, past_head = is_free and parent.depth >= BREAKS_TIES, -1
        if self.remembers:
            past_head = self.past.find(key, move.hash)[1]
            standing = self.standing(
                self.past, past_head, Claim(key, move.cost, self.depth, breaks_ties), is_free
            )
            if standing == COVERED:
                return self._drop(move)
            breaks_ties = standing == MUST_TAKE_CARE
        slot, head = store.find(key, move.hash)
        standing = self.standing(store, head, Claim(key, move.cost, self.depth, breaks_ties), is_free)
        if standing == COVERED:
            return self._drop(move)
        may_gain = self.remembers and self.sign < 0
        if may_gain and (status := self._check_cycle(move, past_head)) != GO_ON:
            return status
        if store.count >= store.room:
            self.wanted = 1
            return NEEDS_NODES
        if fault := self._assess(move):
            return fault
        if self._can_matter(move, parent):
            claim = Claim(key, move.cost, self.depth, standing == MUST_TAKE_CARE)
            node = store.node(self.enter(store, claim, slot, head, move.hash))
            node.link, node.index, node.f_value = parent.link, move.index, move.f_value
            node.hint = move.guess if self.guided else move.to_come
        return GO_ON

    def _drop(self, move: Child) -> int:
        return (self._assess(move) if self.informed and self.expanded <= THOROUGH else 0) or SKIP

    def _assess(self, move: Child) -> int:
        fault = self.assess(self, move.state, move)
        if not fault and self.depth and self.is_suspect(parent_of(move).f_value, move):
            move_bytes(self.suspect, parent_of(move).state, self.state_bytes)
        return fault

    def _can_matter(self, move: Child, parent: Kept) -> bool:
        if self.is_nearest(move) and self.depth:
            move_bytes(self.nearest_state, parent.state, self.state_bytes)
        self.offer(move, parent.link)
        if not self.less(move.f_value, self.best) or self.depth >= self.max_depth:
            return False
        rank = self._rank(move.cost, move.f_value, move.guess if self.guided else move.to_come)
        if self.is_narrowed and rank >= (self.threshold_first, self.threshold_second):
            self.discarded = min(self.discarded, move.f_value)
            return False
        return True

    def _check_cycle(self, move: Child, past_head: int) -> int:
        past, twin = self.past, past_head & NO_NODE
        least = self.least_cost = min(self.least_cost, move.cost)
        most = self.most_cost = max(self.most_cost, move.cost)
        while twin != NO_NODE:
            _, cost, depth, _ = claim_of(past, twin)
            is_real = self.is_real_gain(cost, move.cost, least, most, self.depth - depth)
            is_suspect = move.cost < cost and not (is_real and self.depth_matters)
            if is_suspect and past.same(past.key_of(twin), Words.at(move.state)):
                step = parent_of(move).link
                while step != NO_NODE and step > past.node(twin).link:
                    step = (self.steps + step).parent
                if step == past.node(twin).link:
                    return GAINING_CYCLE if is_real else SKIP
            twin = past.node(twin).older
        return GO_ON

    def _rank(self, cost: int, f_value: int, hint: int) -> tuple[int, int]:
        prospect = f_value if self.informed else cost
        return (hint, prospect) if self.guided else (prospect, self.sign * hint)

    def _place(self, number: int) -> tuple[int, int, int]:
        """A candidate's rank, and then its age."""
        node = self._kept(self.store.nodes, number)
        first, second = self._rank(node.cost, node.f_value, node.hint)
        return first, second, number

    def _last_in_beam(self, count: int) -> int:
        """The worst candidate that fits the beam, of the first `count` in `order`, by Hoare's selection."""
        order, wanted, low, high = self.order, self.width - 1, 0, count - 1
        while low < high:
            pivot, left, right = self._place(order[(low + high) >> 1]), low, high
            while left <= right:
                while self._place(order[left]) < pivot:
                    left += 1
                while pivot < self._place(order[right]):
                    right -= 1
                if left <= right:
                    order[left], order[right] = order[right], order[left]
                    left, right = left + 1, right - 1
            if right < wanted:
                low = left
            if wanted < left:
                high = right
        return order[wanted]

    def _narrow(self) -> None:
        store, alive, kept = self.store, 0, 0
        self.distinct = max(
            self.distinct, store.count + (self.past.count if self.remembers else self.layer_end)
        )
        for number in range(store.count):
            self.order[alive] = number
            alive += not store.node(number).closed
        last = self._place(self._last_in_beam(alive)) if alive > self.width else (NEVER, NEVER, NEVER)
        if alive > self.width:
            self.is_narrowed, self.threshold_first, self.threshold_second = True, last[0], last[1]
        for number in range(store.count):
            node = store.node(number)
            if not node.closed and last < self._place(number):
                self.discarded = min(self.discarded, node.f_value)
            elif not node.closed:
                move_bytes(store.node(kept), node, store.stride)
                kept += 1
        store.count, self.phase = kept, self.after_narrowing
        store.clear_slots()
        if self.phase in (EXPAND, ABSORB):
            store.relink()

    def _turn_layer(self) -> int:
        store, past, size = self.store, self.past, self.store.count
        is_full = self.remembers and past.count + size > min(past.room, self.past_room)
        if is_full or size > self.layer_room or self.next_step + size > self.step_room:
            return NEEDS_ROOM
        for number in range(size):
            node, step = store.node(number), self.steps + self.next_step
            step.parent, step.index, step.moved_to, node.link = node.link, node.index, 0, self.next_step
            self.next_step += 1
            if self.remembers:
                claim = claim_of(store, number)
                hashed = past.hash(claim.key)
                slot, head = past.find(claim.key, hashed)
                past.node(self.enter(past, claim, slot, head, hashed)).link = node.link
        move_bytes(self.layer, store.nodes, size * store.stride)
        self.layer_end, self.position, self.absorbed, store.count = size, 0, 0, 0
        self.phase, self.depth, self.is_narrowed = EXPAND, self.depth + 1, False
        return GO_ON if size and self.team_size == 1 else DONE

    def hash_root(self) -> int:
        self.moves.hash = self.store.hash(Words.at(self.moves.state))
        return 0

    def mark(self) -> int:
        """Before `collect`: the steps that lead to the candidates, and to the best, are still needed."""
        mark_steps(self.steps, self.best_parent)
        for number in range(self.store.count):
            mark_steps(self.steps, self.store.node(number).link)
        return 0

    def renumber(self, count: int) -> int:
        renumber_steps(self.steps, count)
        return 0

    def follow(self) -> int:
        """Between `renumber` and `collect`."""
        self.best_parent = moved_step(self.steps, self.best_parent)
        for number in range(self.store.count):
            self.store.node(number).link = moved_step(self.steps, self.store.node(number).link)
        return 0

    def collect(self, count: int) -> int:
        return move_steps(self.steps, count)

    def trace(self, node: int) -> int:
        """Write the move indices from a step back to the root, as far as there is room, and count them."""
        step, count = self.steps + node, 0
        while step.parent != NO_NODE:
            if count < self.path_room:
                self.indices[count] = step.index
            step, count = self.steps + step.parent, count + 1
        return count

    def survey(self) -> int:
        """The least f-value among the nodes that wait, or were discarded."""
        least = self.discarded
        for number in range(self.absorbed, self.layer_end):
            least = min(least, self._kept(self.layer, number).f_value)
        for number in range(self.store.count):
            if not self.store.node(number).closed:
                least = min(least, self.store.node(number).f_value)
        return least if self.depth or self.phase != ABSORB else -NEVER
