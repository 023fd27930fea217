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
    float_of,
    key_of,
)
from statesearch.compiled.loops.pareto_kernel import COVERED, MUST_TAKE_CARE, Claim, ParetoKernel
from statesearch.compiled.rule_calls import children, f_value_of, is_same_state, kept, total_of
from statesearch.compiled.states.codec import same_words
from statesearch.compiler.machine import (
    CALLER_FULL,
    Bytes,
    Room,
    Routine,
    Words,
    mix,
    move_bytes,
    start_records,
    take_bytes,
)
from statesearch.search.transpositions import DEPTHS, REVIEW, shifted, table_depth

_SPREAD = 0x1E3779B97F4A7C15
_MOST_SKIMMED = 1 << 14
_SHIFTABLE = 1 << 61  # three ints below this add up without overflow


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
    backed_up: int
    """The least f-value or total that has been met at it and below it."""
    entry: int
    """Its id in the store, or -1."""
    room: Room
    """Where a small state is, which saves waiting for `state`."""


class DepthFirstKernel(ParetoKernel):
    prune: bool
    promising_first: bool
    remembers: bool
    backs_up: bool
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
    open: Node
    """The deepest whose value has not been backed up."""
    table_depth: int
    until_review: int
    expansions: Words
    """For each depth, since the last review."""
    lookups: int
    hits: int
    reopened: int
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
    met_cycle: bool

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
            elif not entered and self.backs_up and not self.informed and self._skims(node):
                node = node.next
            elif not entered and (status := self._accepts(node)) != GO_ON:
                if status == SKIP:
                    self._back_up(node.parent, node.backed_up)
                    node, status = node.next, GO_ON
            elif not entered and self.less(node.total, self.best):
                entered, status = True, self._improve(node)
            elif self.prune and not self.less(node.f_value, self.best):
                self._back_up(node, node.f_value)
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
                if self.backs_up:
                    self._count(node.depth)
                node, entered = self._descend(node), False
        self.node, self.entered = node, entered
        return status

    def _skims(self, root: Node) -> bool:
        """Search a subtree below the table in any order, and with no test for cycles.

        If that ends soon and improves on nothing, it has made the very expansions that `run` would have.
        Otherwise it leaves no trace, and `run` does the work.
        """
        if root.depth != self.table_depth + 1 or self.met_cycle or self.depth_matters or self.sign > 0:
            return False
        self._close_below(root.parent)
        self._unlink_below(root.parent)
        node, end, least, best = root, root.next, NEVER, self.best
        budget = min(_MOST_SKIMMED, self.until - self.expanded, self.until_review - 1)
        expanded = generated = 0
        while node != end:
            least, first = min(least, node.total), node.parent.children_end
            if least < best or expanded >= budget:
                return False
            if (count := self.expand(self, node.room if self.small_states else node.state, node)) < 0:
                return False
            expanded, generated = expanded + 1, generated + count
            following = node.next  # read once, so that no branch has to guess `count`
            (first + count - 1 if count else node).next = following
            node = first if count else following
        self.expanded, self.generated, self.last = self.expanded + expanded, self.generated + generated, root
        self.expansions[root.depth] += expanded
        self.until_review -= expanded
        self._back_up(root.parent, least)
        return True

    def _back_up(self, node: Node, f_value: int) -> None:
        if self.backs_up:
            node.backed_up = min(node.backed_up, f_value)

    def _backed_up_at(self, entry: int) -> Words:
        """It ends an entry's header."""
        return Words.at(Bytes.at(self.store.node(entry)) + self.store.header) - 1

    def _close_below(self, ancestor: Node) -> None:
        node, store = self.open, self.store
        while node != ancestor:
            # Under a depth limit, a descendant in the same state may have taken the entry over.
            if node.entry >= 0 and (not self.depth_matters or store.node(node.entry).depth == node.depth):
                self._backed_up_at(node.entry)[0] = node.backed_up
            self._back_up(node.parent, node.backed_up)
            node = node.parent
        self.open = node

    def _accepts(self, node: Node) -> int:
        if self.backs_up:
            self._close_below(node.parent)
            node.backed_up, node.entry = node.f_value, -1
        status = self._examine(node)
        if self.backs_up and status == GO_ON:
            self.open, node.backed_up = node, node.total
        return status

    def _examine(self, node: Node) -> int:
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
        return self._check_repeat(node) if self.remembers and node.depth <= self.table_depth else GO_ON

    def _head(self, node: Node) -> Words:
        return self.heads + (node.hash & self.head_mask)

    def _hash(self, node: Node) -> None:
        """Its products do not wait for each other, which makes it quicker than the store's hash."""
        hashed, factor = 0, _SPREAD
        for position in range(self.state_bytes // 8):
            word, factor = Words.at(node.state)[position], factor + 2 * _SPREAD
            hashed += (word ^ word >> 29) * factor
        node.hash = mix(hashed)

    def _link(self, node: Node) -> None:
        node.older, self._head(node)[0], self.path = Node(self._head(node)[0]), node.address, node

    def _unlink_below(self, ancestor: Node) -> None:
        while self.tracks_path and self.path != ancestor:
            self._head(self.path)[0] = self.path.older.address
            self.path = self.path.parent

    def _check_cycle(self, node: Node) -> int:
        self._unlink_below(node.parent)
        self._hash(node)
        twin, last_word = Node(self._head(node)[0]), self.state_bytes // 8 - 1
        while twin:
            if twin.hash == node.hash and same_words(Words.at(twin.state), Words.at(node.state), last_word):
                self.met_cycle = True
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
        is_hit = twin >= 0 and (not self.depth_matters or store.node(twin).depth <= node.depth)
        if twin < 0 and store.count >= store.room and not self.store_full:
            self.wanted = 1
            return NEEDS_NODES
        self.lookups, self.hits = self.lookups + 1, self.hits + is_hit
        if is_hit and self._is_covered(node, twin):
            return SKIP
        if twin >= 0:
            store.set_cost(twin, node.cost)
            self.reopened += is_hit
        elif store.count < store.room:
            twin = store.add(self.key, node.cost, slot, hashed)
            self.distinct += 1
        else:
            return GO_ON
        if self.depth_matters:
            store.node(twin).depth = node.depth
        if self.backs_up:
            node.entry, self._backed_up_at(twin)[0] = twin, -NEVER
        return GO_ON

    def _is_covered(self, node: Node, twin: int) -> bool:
        cost = self.store.cost_of(twin)
        if self.backs_up:
            node.backed_up = max(node.backed_up, self._shifted(self._backed_up_at(twin)[0], cost, node.cost))
        is_cheaper = not self.ignores_cost and node.cost < cost
        return not is_cheaper or (self.backs_up and not self.less(node.backed_up, self.best))

    def _shifted(self, backed_up: int, old_cost: int, cost: int) -> int:
        if self.floats:
            return key_of(shifted(float_of(backed_up), float_of(old_cost), float_of(cost)))
        if abs(backed_up) | abs(old_cost) | abs(cost) < _SHIFTABLE:
            return backed_up + cost - old_cost
        return NEVER if backed_up == NEVER else -NEVER

    def _count(self, depth: int) -> None:
        self.expansions[min(depth, self.table_depth + 1, DEPTHS - 1)] += 1
        self.until_review -= 1
        if not self.until_review:
            self.table_depth = table_depth(self.table_depth, self.expansions, self.lookups, self.hits)
            self.lookups, self.hits, self.until_review = 0, 0, REVIEW
            for level in range(DEPTHS):
                self.expansions[level] = 0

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
        # The children's slots are fetched together, and then their entries, so that few wait for memory.
        is_far = self.remembers and node.depth < self.table_depth and self.store.is_beyond_cache
        if is_far:
            self._expect_slots(first, node.children_end)
        if self.promising_first:
            self._sort(first, node.children_end)
        child = first
        while is_far and child < node.children_end:
            self.store.expect_node(child.hash)
            child += 1
        if self.tracks_path:
            self._link(node)
        (node.children_end - 1).next = node.next
        return first

    def _expect_slots(self, child: Node, end: Node) -> None:
        store = self.store
        while child < end:
            is_wanted = not self.prune or self.less(child.f_value, self.best)
            child.hash = store.hash(self.key) if is_wanted and store.pack(child.state, self.key) else 0
            store.expect(child.hash)
            child += 1

    def _comes_after(self, a: Node, b: Node) -> bool:
        ours, theirs = (a.f_value, b.f_value) if self.informed else (a.cost, b.cost)
        return (ours, self.sign * a.to_come, a.index) > (theirs, self.sign * b.to_come, b.index)

    def _sort(self, first: Node, end: Node) -> None:
        """Shell sort: an insertion sort for a few moves, and still quick for many thousands."""
        gap = 1
        while first + 16 * gap < end:
            gap = 3 * gap + 1
        while gap > 1:
            self._sort_by_gap(first, end, gap)
            gap //= 3
        self._sort_by_gap(first, end, 1)

    def _sort_by_gap(self, first: Node, end: Node, gap: int) -> None:
        unsorted = first + gap
        while unsorted < end:
            at = unsorted
            while at - gap >= first and self._comes_after(at - gap, at):
                at.swap(at - gap)
                at -= gap
            unsorted += 1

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
            self.open, node.entry = node, -1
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
