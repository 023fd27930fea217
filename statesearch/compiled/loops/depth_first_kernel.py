"""The depth-first kernel. A node's children lie together on a stack, and the waiting nodes form a list."""

from __future__ import annotations

from statesearch.compiled.costs import NEVER
from statesearch.compiled.loops.kernel import (
    DONE,
    GAINING_CYCLE,
    GO_ON,
    NEEDS_BITS,
    NEEDS_NODES,
    PAUSED,
    SKIP,
    Move,
)
from statesearch.compiled.loops.pareto_kernel import COVERED, MUST_TAKE_CARE, Claim, ParetoKernel
from statesearch.compiled.rule_calls import children, f_value_of, is_same_state, kept, total_of
from statesearch.compiled.states.codec import hash_words, same_words
from statesearch.compiler.machine import (
    CALLER_FULL,
    Bytes,
    Room,
    Routine,
    Words,
    move_bytes,
    start_records,
    take_bytes,
)

_BEYOND_CACHE = 19  # bits of a slot's number, from which the slots no longer fit the nearer caches


class Node(Move):
    depth: int
    parent: Node
    next: Node
    """The node that waits behind this one."""
    children_end: Node
    """Once it is expanded: where its children end, and their states."""
    records_end: Bytes
    hash: int
    older: Node
    """The next node of the path whose hash has the same head."""
    breaks_ties: bool
    room: Room
    """Where a small state is, which saves waiting for `state`."""


class DepthFirstKernel(ParetoKernel):
    prune: bool
    promising_first: bool
    remembers: bool
    dominates: bool
    tracks_path: bool
    probing: bool
    """A large pass of `idastar`: the only cycle is back to the parent, so children are sifted at birth."""
    limit: int
    trusted_depth: int
    expand: Routine
    node: Node
    """The first that waits."""
    entered: bool
    """The current node is accepted, and about to be expanded."""
    last: Node
    """The last that was expanded, or the stand-in for the root's parent."""
    path: Node
    """The deepest that is in `heads`."""
    heads: Words
    head_mask: int
    key: Words
    store_full: bool
    nearest: Bytes
    """A copy of the parent of the state that `is_nearest`."""
    route_length: int
    route: Words
    """The path to the subtree that is to be searched."""
    root_breaks_ties: bool
    unchanged: int
    """Down to this depth, the path is still that of `indices`."""
    best_depth: int
    beyond: int
    long_cycles: int
    deepest: int
    gave_up: bool

    def push_children(self, state: Bytes, node: Node) -> int:
        """Compiled with the rules. It gives the number of moves, and a fault leaves all as it was."""
        above = node.parent
        start_records(above.records_end)
        child, count, depth, before = above.children_end, 0, node.depth + 1, above.state
        beyond = self.beyond
        for reached, cost, _ in children(state, node.cost):
            count += 1
            to_come, f_value = f_value_of(reached, cost, self.informed)
            if self.probing:
                if is_same_state(reached, before) and depth > 1:
                    continue
                if f_value > self.limit:
                    beyond = min(beyond, f_value)
                    continue
            if child >= self.moves_end:
                return CALLER_FULL
            child.state, child.index = kept(reached, child.room), count - 1
            child.cost, child.f_value, child.total = cost, f_value, total_of(reached, cost)
            if not self.probing:
                child.to_come = to_come
            child.depth, child.parent, child.next = depth, node, child + 1
            child += 1
        if self.probing:
            self.beyond = beyond
        node.children_end, node.records_end = child, take_bytes(0)
        return count

    def run(self) -> int:
        status = self._follow_route() if self.route_length else GO_ON
        node, entered = self.node, self.entered
        deepest_allowed = min(self.max_depth, self.trusted_depth) if self.probing else self.max_depth
        while status == GO_ON:
            if not node:
                status = DONE
            elif not entered and (status := self._accepts(node)) != GO_ON:
                if status == SKIP:
                    node, status = node.next, GO_ON
            elif not entered and self.less(node.total, self.best):
                entered, status = True, self._improve(node)
            elif self.prune and not self.less(node.f_value, self.best):
                node, entered = node.next, False
            elif node.depth >= deepest_allowed:
                self.gave_up = node.depth < self.max_depth
                node, entered, status = node.next, False, DONE if self.gave_up else GO_ON
            elif self.expanded >= self.until:
                entered, status = True, PAUSED
            elif (count := self.expand(self, node.room if self.small_states else node.state, node)) < 0:
                entered, status = True, count
            else:
                self.expanded += 1
                self.generated += count
                node, entered = self._descend(node), False
        self.node, self.entered = node, entered
        return status

    def _accepts(self, node: Node) -> int:
        if not self.probing:
            self.unchanged = min(self.unchanged, node.depth - 1)
            if self.dominates:
                node.breaks_ties = node.parent.breaks_ties and self.is_free(node.parent.cost, node.cost)
            if node.depth and self.is_nearest(node):
                move_bytes(self.nearest, node.parent.state, self.state_bytes)
            if self.tracks_path and (status := self._check_cycle(node)) != GO_ON:
                return status
            if node.f_value > self.limit:
                self.beyond = min(self.beyond, node.f_value)
                return SKIP
        if self.prune and not self.less(node.f_value, self.best):
            return SKIP
        return self._check_repeat(node) if self.remembers else GO_ON

    def _head(self, node: Node) -> Words:
        return self.heads + (node.hash & self.head_mask)

    def _hash(self, node: Node) -> None:
        node.hash = hash_words(Words.at(node.state), self.state_bytes // 8 - 1)

    def _link(self, node: Node) -> None:
        node.older, self._head(node)[0], self.path = Node(self._head(node)[0]), node.address, node

    def _check_cycle(self, node: Node) -> int:
        while self.path != node.parent:
            self._head(self.path)[0] = self.path.older.address
            self.path = self.path.parent
        self._hash(node)
        twin, last_word = Node(self._head(node)[0]), self.state_bytes // 8 - 1
        while twin:
            if twin.hash == node.hash and same_words(Words.at(twin.state), Words.at(node.state), last_word):
                if not self.ignores_cost and self._gains(node, twin):
                    return GO_ON if self.depth_matters else GAINING_CYCLE
                is_tie = self.ignores_cost or not self.clearly_less(twin.cost, node.cost)
                if self.dominates and is_tie and not twin.breaks_ties:
                    node.breaks_ties = True
                    return GO_ON
                self.long_cycles += twin.depth != node.depth - 2
                return SKIP
            twin = twin.older
        return GO_ON

    def _gains(self, node: Node, ancestor: Node) -> bool:
        if node.cost >= ancestor.cost:
            return False
        least, most, step = ancestor.cost, ancestor.cost, node
        while step != ancestor:
            least, most, step = min(least, step.cost), max(most, step.cost), step.parent
        return self.is_real_gain(ancestor.cost, node.cost, least, most, node.depth - ancestor.depth)

    def _check_repeat(self, node: Node) -> int:
        """A full store only costs repeated work."""
        store = self.store
        if not (store.make_key(node.state, self.key) and store.holds_cost(node.cost)):
            return GO_ON if self.store_full else NEEDS_BITS
        hashed = store.hash(self.key)
        slot, twin = store.find(self.key, hashed)
        if self.dominates:
            return self._contend(node, slot, twin, hashed)
        if twin >= 0:
            cheaper = not self.ignores_cost and node.cost < store.cost_of(twin)
            if not cheaper and (not self.depth_matters or store.node(twin).depth <= node.depth):
                return SKIP
            store.set_cost(twin, node.cost)
        elif store.count < store.room:
            twin = store.add(self.key, node.cost, slot, hashed)
            self.distinct += 1
        else:
            self.wanted = 1
            return GO_ON if self.store_full else NEEDS_NODES
        if self.depth_matters:
            store.node(twin).depth = node.depth
        return GO_ON

    def _contend(self, node: Node, slot: int, head: int, hashed: int) -> int:
        store, is_free = self.store, self.is_free(node.parent.cost, node.cost)
        standing = self.standing(
            store, head, Claim(self.key, node.cost, node.depth, node.breaks_ties), is_free
        )
        if standing == COVERED:
            return SKIP
        node.breaks_ties = standing == MUST_TAKE_CARE
        if store.count >= store.room:
            self.wanted = 1
            return GO_ON if self.store_full else NEEDS_NODES
        self.enter(store, Claim(self.key, node.cost, node.depth, node.breaks_ties), slot, head, hashed)
        self.distinct += 1
        return GO_ON

    def _improve(self, node: Node) -> int:
        """Note a better solution. Only the part of its path that differs from the last one's is copied."""
        self.best, self.best_depth, step = node.total, node.depth, node
        while step.depth > (0 if self.probing else max(0, self.unchanged)):
            self.indices[step.depth - 1], step = step.index, step.parent
        self.unchanged = node.depth
        if self.first or (self.prune and not self.less(self.lower_bound, self.best)):
            return DONE
        return PAUSED if self.eager else GO_ON

    def _descend(self, node: Node) -> Node:
        """Put the children of an expanded node at the front of those that wait."""
        first, self.last = node.parent.children_end, node
        if not self.probing:
            self.deepest = max(self.deepest, node.depth)
        if first == node.children_end:
            return node.next
        child = first
        while self.informed and not self.probing and child < node.children_end:
            if self.is_suspect(node.f_value, child):
                move_bytes(self.suspect, node.state, self.state_bytes)
            child += 1
        if self.promising_first:
            self._sort(first, node.children_end)
        if self.remembers and self.store.slot_bits >= _BEYOND_CACHE and first + 1 < node.children_end:
            self._expect(first, node.children_end)
        if self.tracks_path:
            self._link(node)
        (node.children_end - 1).next = node.next
        return first

    def _expect(self, child: Node, end: Node) -> None:
        """Fetch the slots of all the children together, so that only the first waits for memory."""
        store = self.store
        while child < end:
            if (not self.prune or self.less(child.f_value, self.best)) and store.pack(child.state, self.key):
                store.expect(store.hash(self.key))
            child += 1

    def _comes_after(self, a: Node, b: Node) -> bool:
        ours, theirs = (a.f_value, b.f_value) if self.informed else (a.cost, b.cost)
        return (ours, self.sign * a.to_come, a.index) > (theirs, self.sign * b.to_come, b.index)

    def _sort(self, first: Node, end: Node) -> None:
        """Shell sort: an insertion sort for a few moves, and still quick for many thousands."""
        gap = 1
        while first + 4 * (gap + 1) < end + 1:
            gap = 3 * gap + 1
        while gap:
            unsorted = first + gap
            while unsorted < end:
                at = unsorted
                while at - gap >= first and self._comes_after(at - gap, at):
                    at.swap(at - gap)
                    at -= gap
                unsorted += 1
            gap //= 3

    def _follow_route(self) -> int:
        """Walk down to a subtree. This is not part of the search, so it is not counted."""
        while (node := self.node) and node.depth < self.route_length:
            if (count := self._enter_route(node)) < 0:
                return count
        self.route_length = 0
        return GO_ON

    def _enter_route(self, node: Node) -> int:
        if (count := self.expand(self, node.state, node)) >= 0:
            self._hash(node)
            node.breaks_ties = self.root_breaks_ties and node.depth + 1 == self.route_length
            self.node, child = Node(), self._descend(node)
            while child:
                if child.index == self.route[node.depth]:
                    self.node, child.next = child, Node()
                child = child.next
        return count

    def relink(self) -> int:
        """Fill empty heads from the path, root first. A node on the path has no more use for its `next`."""
        node, below = self.path, Node()
        while node.depth >= 0:
            node.next, below, node = below, node, node.parent
        while below:
            self._link(below)
            below = below.next
        return DONE

    def survey(self) -> int:
        """The least f-value among the nodes that wait."""
        least, node = NEVER, self.node
        while node:
            least, node = min(least, node.f_value), node.next
        return least
