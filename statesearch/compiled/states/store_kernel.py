"""The store: nodes under integer ids, found by open addressing.

A node is the first `header` bytes of a `Stored`, its cost in as few bytes as all costs need, and its key.
A slot is 32 bits: a node's id plus one, and in the bits that the id does not need, more of the hash.
"""

from __future__ import annotations

from statesearch.compiled.states.codec import Codec
from statesearch.compiler.machine import (
    CANCELLED,
    U32,
    Bytes,
    Halves,
    Struct,
    Words,
    Workspace,
    move_bytes,
    prefetch,
    shift_down,
    shift_up,
)

CLOSED = BREAKS_TIES = 1 << 31
NO_NODE = CLOSED - 1
_AHEAD = 32
_BEYOND_CACHE = 19  # bits of a slot's number, from which the slots no longer fit the nearer caches


class Stored(Struct):
    link: U32
    """The parent's id, and the flag CLOSED."""
    depth: U32
    """The node's depth, with the flag BREAKS_TIES among its bits."""
    older: U32
    """The next in its Pareto front."""
    index: U32
    f_value: int
    hint: int
    """What the guide says, or else the bound."""

    @property
    def parent(self) -> int:
        return self.link & NO_NODE

    @property
    def closed(self) -> bool:
        return self.link >= CLOSED

    def close(self) -> None:
        self.link |= CLOSED


class Store(Codec):
    nodes: Bytes
    stride: int
    header: int
    key_at: int
    cost_shift: int
    """The bits of a word that a cost leaves unused."""
    count: int
    room: int
    slots: Halves
    slot_bits: int
    hashes: Words
    """Room for a few, for `rehash`."""
    state: Bytes
    """Where `state_of` puts its result."""
    overflowing_state: Bytes
    overflowing_cost: int

    def node(self, node: int) -> Stored:
        return Stored.at(self.nodes + node * self.stride)

    def key_of(self, node: int) -> Words:
        return Words.at(self.nodes + node * self.stride + self.key_at)

    def state_of(self, node: int) -> Bytes:
        self.unpack(self.key_of(node), self.state)
        return self.state

    def _cost_word(self, node: int) -> Words:
        return Words.at(self.nodes + node * self.stride + self.header)

    def cost_of(self, node: int) -> int:
        return self._cost_word(node)[0] << self.cost_shift >> self.cost_shift

    def set_cost(self, node: int, cost: int) -> None:
        word = self._cost_word(node)
        word[0] ^= shift_down(0, (word[0] ^ cost) << self.cost_shift, self.cost_shift)

    def holds_cost(self, cost: int) -> bool:
        if cost << self.cost_shift >> self.cost_shift == cost:
            return True
        self.overflowing_cost = cost
        return False

    def make_key(self, state: Bytes, key: Words) -> bool:
        if self.pack(state, key):
            return True
        self.overflowing_state = state
        return False

    def _home(self, hashed: int) -> int:
        return shift_up(0, hashed, self.slot_bits)

    @property
    def is_beyond_cache(self) -> bool:
        return self.slot_bits >= _BEYOND_CACHE

    def expect(self, hashed: int) -> None:
        """Start to fetch the slot that `find` will look at first."""
        prefetch(self.slots + self._home(hashed))

    def expect_node(self, hashed: int) -> None:
        """Start to fetch the node that `find` is likely to compare. A branch here would be hard to guess."""
        ids, slot = (1 << self.slot_bits) - 1, self._home(hashed)
        tag, first, second = hashed & 0xFFFFFFFF & ~ids, self.slots[slot], self.slots[(slot + 1) & ids]
        held = first * (first & ~ids == tag) | second * (second & ~ids == tag)
        prefetch(self.key_of((held & ids) - 1))

    def find(self, key: Words, hashed: int) -> tuple[int, int]:
        """The slot for a key, and the id that it holds, or -1."""
        ids = (1 << self.slot_bits) - 1
        tag, slot = hashed & 0xFFFFFFFF & ~ids, self._home(hashed)
        while held := self.slots[slot]:
            if held & ~ids == tag and self.same_core(key, self.key_of((held & ids) - 1)):
                break
            slot = (slot + 1) & ids
        return slot, (held & ids) - 1

    def _point(self, slot: int, hashed: int, node: int) -> None:
        self.slots[slot] = hashed >> self.slot_bits << self.slot_bits | node + 1

    def add(self, key: Words, cost: int, slot: int, hashed: int) -> int:
        """Each write spills into what is written next, and the last into the next node's place."""
        node = self.count
        self.count += 1
        self._cost_word(node)[0] = cost
        target = self.key_of(node)
        for position in range(self.last_word + 1):
            target[position] = key[position]
        self._point(slot, hashed, node)
        return node

    def rehash(self, owner: Workspace) -> int:
        """Fill empty slots from the nodes. A later node for the same state takes over its slot."""
        for ahead in range(self.count + _AHEAD):
            waiting, node = self.hashes + ahead % _AHEAD, ahead - _AHEAD
            if node >= 0:
                self._point(self.find(self.key_of(node), waiting[0])[0], waiting[0], node)
            if ahead < self.count:
                waiting[0] = self.hash(self.key_of(ahead))
                self.expect(waiting[0])
            if owner.cancelled:
                return CANCELLED
        return 0

    def clear_slots(self) -> None:
        for position in range(1 << self.slot_bits - 1):
            Words.at(self.slots)[position] = 0

    def relink(self) -> None:
        """Fill empty slots, and chain the Pareto fronts anew."""
        for node in range(self.count):
            hashed = self.hash(self.key_of(node))
            slot, older = self.find(self.key_of(node), hashed)
            self.node(node).older = older & NO_NODE
            self._point(slot, hashed, node)

    def repack(self, old: Store, spare: Stored) -> int:
        """Rewrite the nodes of a narrower store in place, last first."""
        for node in range(self.count - 1, -1, -1):
            move_bytes(spare, old.node(node), self.header)
            Words.at(Bytes.at(spare) + self.header)[0] = old.cost_of(node)
            self.pack(old.state_of(node), Words.at(Bytes.at(spare) + self.key_at))
            move_bytes(self.node(node), spare, self.stride)
        return 0

    def locate(self, state: Bytes, key: Words) -> int:
        """A state's node, or -1."""
        return self.find(key, self.hash(key))[1] if self.pack(state, key) else -1

    def export(self, first: int, end: int, states: Bytes, costs: Words) -> int:
        for node in range(first, end):
            costs[node - first] = self.cost_of(node)
            self.unpack(self.key_of(node), states + 8 * self.state_words * (node - first))
        return 0

    def read_state(self, node: int) -> int:
        self.state_of(node)
        return 0
